// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include "util/mem/record/heap/programs.h"

#ifdef HAVE_LIBELF_SUPPORT
#include <gelf.h>

static const struct allocator {
	const char *name;
	const char *symbols[4];
	/* For a stripped program. In two parts, or perf would seem to have them all. */
	const char *text[2];
} allocators[] = {
	{ "jemalloc", { "je_malloc", "je_mallocx", "_rjem_malloc", "_rjem_mallocx" },
	  { "<jemalloc>", ": Error" } },
	{ "mimalloc", { "mi_malloc", "mi_malloc_aligned" }, { "mimalloc", ": error: " } },
	{ "tcmalloc", { "tc_malloc", "TCMallocInternalMalloc" }, { "tcmalloc", ": large alloc" } },
	{ "snmalloc", { "sn_malloc", "sn_rust_alloc" }, {} },
	{ "rpmalloc", { "rpmalloc" }, {} },
	{ "dlmalloc", { "dlmalloc" }, {} },
	{ "Go's allocator", { "runtime.mallocgc" }, { "mallocgc called", " with gcphase" } },
	{ "malloc()", { "malloc" }, {} },
};

/* These two return a bit for each of allocators[] that they find. */
static unsigned int by_symbols(Elf *elf, const GElf_Shdr *header, Elf_Data *data)
{
	unsigned int found = 0;
	GElf_Sym symbol;

	for (int index = 0; gelf_getsym(data, index, &symbol); index++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);

		if (!name || symbol.st_shndx == SHN_UNDEF || !strcasestr(name, "alloc"))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(allocators); i++) {
			for (size_t j = 0; j < ARRAY_SIZE(allocators->symbols); j++)
				found |= !strcmp(name, allocators[i].symbols[j] ?: "") << i;
		}
	}
	return found;
}

static unsigned int by_text(const Elf_Data *data)
{
	unsigned int found = 0;
	char text[64];

	for (size_t i = 0; i < ARRAY_SIZE(allocators); i++) {
		const char *const *parts = allocators[i].text;

		if (*parts && memmem(data->d_buf, data->d_size, text,
				     scnprintf(text, sizeof(text), "%s%s", parts[0], parts[1])))
			found |= 1U << i;
	}
	return found;
}

static const char *find_allocator(Elf *elf)
{
	unsigned int found = 0;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;

	while ((section = elf_nextscn(elf, section))) {
		Elf_Data *data = elf_getdata(section, NULL);

		if (!gelf_getshdr(section, &header) || !data || !data->d_buf)
			continue;
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			found |= by_symbols(elf, &header, data);
		else if (!strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".rodata"))
			found |= by_text(data);
	}
	return found ? allocators[ffs(found) - 1].name : NULL;
}

/* The loader itself, run as a command, names none. It is the only such program with a soname. */
static bool uses_loader(Elf *elf)
{
	GElf_Phdr segment;
	GElf_Dyn entry;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		Elf_Data *dynamic = NULL;

		if (segment.p_type == PT_INTERP)
			return true;
		if (segment.p_type == PT_DYNAMIC)
			dynamic = elf_getdata_rawchunk(elf, segment.p_offset, segment.p_filesz,
						       ELF_T_DYN);
		for (int j = 0; gelf_getdyn(dynamic, j, &entry); j++) {
			if (entry.d_tag == DT_SONAME)
				return true;
		}
	}
	return false;
}

static void read_elf(int fd, struct heap_program *program)
{
	Elf *elf = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;

	if (elf_kind(elf) == ELF_K_ELF) {
		program->is_foreign = gelf_getclass(elf) != ELFCLASS64;
		if (program->is_foreign)
			program->obstacle = "is a 32-bit program";
		else if (!uses_loader(elf))
			program->obstacle = "is linked statically";
		else
			program->allocator = find_allocator(elf);
	}
	elf_end(elf);
}
#else
static void read_elf(int fd __maybe_unused, struct heap_program *program __maybe_unused)
{
}
#endif

struct heap_program heap_program__inspect(const char *path)
{
	struct heap_program program = {};
	struct stat status;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return program;

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		read_elf(fd, &program);
		close(fd);
	}
	if (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
	    ((status.st_mode & S_ISGID) && status.st_gid != getgid()))
		program.obstacle = "is setuid or setgid";
	return program;
}
