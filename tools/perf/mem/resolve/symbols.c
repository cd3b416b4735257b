// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>
#include "util/debuginfo.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/session.h"
#include "util/srcline.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "mem/resolve/symbols.h"

#define MAX_SEGMENTS	16

/* An object that may have symbols. perf keeps those by their offset in the file. */
struct mem_binary {
	struct mem_binary *next;
	struct map *map;	/* NULL if it has none */
	bool has_debug_info;	/* in the file itself */
	int nr_segments;
	struct segment {
		u64 vaddr, offset, file_size, size;
	} segments[MAX_SEGMENTS];
};

static struct machine *host(struct mem_symbols *symbols)
{
	return &symbols->session->machines.host;
}

#ifdef HAVE_LIBELF_SUPPORT
/* perf's file__read_maps() cuts a segment off where the file ends, and so loses .bss. */
static void read_elf(struct mem_binary *binary, int fd)
{
	Elf *elf = elf_begin(fd, PERF_ELF_C_READ_MMAP, NULL);
	GElf_Ehdr ehdr;
	GElf_Phdr phdr;
	GElf_Shdr shdr;

	binary->has_debug_info = gelf_getehdr(elf, &ehdr) &&
				 elf_section_by_name(elf, &ehdr, &shdr, ".debug_info", NULL);
	for (int i = 0; binary->nr_segments < MAX_SEGMENTS && gelf_getphdr(elf, i, &phdr); i++) {
		if (phdr.p_type == PT_LOAD)
			binary->segments[binary->nr_segments++] = (struct segment){
				phdr.p_vaddr, phdr.p_offset, phdr.p_filesz, phdr.p_memsz
			};
	}
	elf_end(elf);
}
#else
static void read_elf(struct mem_binary *binary __maybe_unused, int fd __maybe_unused)
{
}
#endif

static void load(struct mem_binary *binary, struct machine *machine,
		 const struct mem_mapping *mapping)
{
	struct mem_object *object = mapping->object;
	struct dso_id id = { object->major, object->minor, object->inode, object->generation };
	struct thread *thread;
	struct dso *dso;
	int fd;

	/* Its namespaces tell where a container's files are. */
	thread = machine__findnew_thread(machine, mapping->process->pid, mapping->process->pid);
	if (!thread)
		return;
	binary->map = map__new(machine, mapping->start, mapping->end - mapping->start,
			       mapping->pgoff, &id, mapping->prot, 0, &object->build_id,
			       object->path, thread);
	thread__put(thread);

	if (!binary->map || map__load(binary->map)) {
		map__zput(binary->map);
		return;
	}

	dso = map__dso(binary->map);
	fd = dso__data_get_fd(dso, machine);
	if (fd >= 0) {
		read_elf(binary, fd);
		dso__data_put_fd(dso);
	}
}

static struct mem_binary *binary_of(struct mem_symbols *symbols, const struct mem_mapping *mapping)
{
	struct mem_object *object = mapping->object;

	if (object->kind != MEM_OBJECT_FILE && object->kind != MEM_OBJECT_POSIX &&
	    strcmp(object->path, "[vdso]"))
		return NULL;

	if (!object->binary) {
		object->binary = zalloc(sizeof(*object->binary));
		if (!object->binary)
			return NULL;
		object->binary->next = symbols->binaries;
		symbols->binaries = object->binary;
		load(object->binary, host(symbols), mapping);
	}
	return object->binary->map ? object->binary : NULL;
}

struct debug_file {
	u64 dso;
	struct debuginfo *info;
};

void mem_symbols__init(struct mem_symbols *symbols, struct perf_session *session)
{
	*symbols = (struct mem_symbols){ .session = session };
	mem_set__init(&symbols->debug_files, sizeof(struct debug_file), sizeof(u64));
}

void mem_symbols__exit(struct mem_symbols *symbols)
{
	struct debug_file *files = symbols->debug_files.entries;

	heap_sites__exit(&symbols->heap_sites);
	for (u32 i = 0; i < symbols->debug_files.nr; i++)
		debuginfo__delete(files[i].info);
	mem_set__exit(&symbols->debug_files);

	for (struct mem_binary *binary = symbols->binaries, *next; binary; binary = next) {
		next = binary->next;
		map__put(binary->map);
		free(binary);
	}
	map__put(symbols->kernel_map);
}

struct debuginfo *mem_symbols__debug_info(struct mem_symbols *symbols, struct dso *dso)
{
	u32 nr = symbols->debug_files.nr;
	struct debug_file *file = mem_set__findnew(&symbols->debug_files, &(u64){ (uintptr_t)dso });

	if (IS_ERR(file))
		return NULL;
	/* The symbols came from a file with the recorded build id. */
	if (symbols->debug_files.nr > nr)
		file->info = debuginfo__new(dso__symsrc_filename(dso) ?: dso__long_name(dso));
	return file->info;
}

/* A place in a binary. The map is borrowed from the binary or from mem_symbols. */
struct place {
	struct map *map;
	u64 addr;
};

/* Most kernel addresses are of allocations, and not worth reading kallsyms for. */
static bool is_near_image(struct map *kernel, u64 vaddr)
{
	return !map__start(kernel) || vaddr - map__start(kernel) < SZ_256M;
}

static struct symbol *kernel_symbol(struct mem_symbols *symbols, u64 vaddr, struct place *place)
{
	struct map *kernel = machine__kernel_map(host(symbols));

	/* Loading may split the kernel's map, and stretches it over the data. */
	if (!kernel || (is_near_image(kernel, vaddr) && map__load(kernel)))
		return NULL;

	place->map = maps__find(machine__kernel_maps(host(symbols)), vaddr);
	map__put(symbols->kernel_map);
	symbols->kernel_map = place->map;
	if (!place->map)
		return NULL;
	place->addr = map__map_ip(place->map, vaddr);
	return map__find_symbol(place->map, place->addr);
}

static struct symbol *mapped_symbol(struct mem_symbols *symbols, const struct mem_mapping *mapping,
				    u64 vaddr, struct place *place)
{
	struct mem_binary *binary;

	if (mapping->object->kind == MEM_OBJECT_KERNEL)
		return kernel_symbol(symbols, vaddr, place);

	binary = binary_of(symbols, mapping);
	if (!binary)
		return NULL;
	place->map = binary->map;
	place->addr = mem_mapping__offset(mapping, vaddr);
	return map__find_symbol(place->map, place->addr);
}

/* What was added to the addresses in @binary when it was loaded as @code. */
static bool load_bias(const struct mem_binary *binary, const struct mem_mapping *code, u64 *bias)
{
	u64 end = mem_mapping__offset(code, code->end), most = 0;

	/* A page at either end may hold part of another segment. */
	for (int i = 0; i < binary->nr_segments; i++) {
		const struct segment *s = &binary->segments[i];
		u64 from = max(s->offset, code->pgoff), to = min(s->offset + s->file_size, end);

		if (to > from && to - from > most) {
			most = to - from;
			*bias = code->start - code->pgoff - (s->vaddr - s->offset);
		}
	}
	return most;
}

/*
 * Goes by the address in the loaded program. That finds .bss, which is not in
 * the file, and variables over which the program has mapped shared memory.
 */
static struct symbol *loaded_symbol(struct mem_symbols *symbols, const struct mem_mapping *code,
				    u64 vaddr, struct place *place)
{
	struct mem_binary *binary = code ? binary_of(symbols, code) : NULL;
	u64 bias = 0;

	if (!binary || !load_bias(binary, code, &bias))
		return NULL;

	for (int i = 0; i < binary->nr_segments; i++) {
		const struct segment *s = &binary->segments[i];

		if (vaddr - bias - s->vaddr < s->size) {
			place->map = binary->map;
			place->addr = vaddr - bias - s->vaddr + s->offset;
			return map__find_symbol(place->map, place->addr);
		}
	}
	return NULL;
}

/* perf stretches a symbol that has no size, such as _end, up to the next one. */
static bool is_label(const struct symbol *symbol)
{
	static const char * const markers[] = {
		"_DYNAMIC", "__dso_handle", "__FRAME_END__", "__TMC_END__",
	};

	for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
		if (!strcmp(symbol->name, markers[i]))
			return true;
	}
	return symbol->type == STT_NOTYPE;
}

const char *mem_symbols__variable(struct mem_symbols *symbols, struct mem_mapping *mapping,
				  u64 vaddr, u64 *offset)
{
	struct symbol *symbol;
	struct place place;

	symbol = loaded_symbol(symbols, mapping->image, vaddr, &place) ?:
		 mapped_symbol(symbols, mapping, vaddr, &place);
	if (!symbol || (mapping->object->kind != MEM_OBJECT_KERNEL && is_label(symbol)))
		return NULL;
	*offset = place.addr - symbol->start;
	return symbol->name;
}

const char *mem_symbols__function(struct mem_symbols *symbols, struct mem_mapping *code, u64 ip)
{
	struct place place;
	struct symbol *symbol = mapped_symbol(symbols, code, ip, &place);

	return symbol ? symbol->name : NULL;
}

struct symbol *mem_symbols__locate(struct mem_symbols *symbols, struct mem_mapping *code, u64 ip,
				   struct map **map, u64 *addr)
{
	struct place place = {};
	struct symbol *symbol = mapped_symbol(symbols, code, ip, &place);

	*map = place.map;
	*addr = place.addr;
	return symbol;
}

bool mem_symbols__has_debug_info(struct mem_symbols *symbols, struct mem_mapping *code)
{
	struct mem_binary *binary = binary_of(symbols, code);

	return binary && binary->has_debug_info;
}

#ifdef HAVE_DWARF_SUPPORT
/* clang leaves its units out of .debug_aranges. */
static bool find_unit(Dwarf *dwarf, u64 addr, Dwarf_Die *unit)
{
	Dwarf_CU *next = NULL;

	if (dwarf_addrdie(dwarf, addr, unit))
		return true;

	while (!dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL)) {
		if (dwarf_haspc(unit, addr) > 0)
			return true;
	}
	return false;
}

/* perf's cu_find_lineinfo() moves to a statement or a declaration; this is the exact line. */
static char *dwarf_srcline(struct debuginfo *debug, u64 addr)
{
	const char *file, *slash;
	Dwarf_Line *line;
	Dwarf_Die unit;
	char *srcline;
	int number;

	if (!find_unit(debug->dbg, addr, &unit))
		return NULL;

	line = dwarf_getsrc_die(&unit, addr);
	file = dwarf_linesrc(line, NULL, NULL);
	if (!file || dwarf_lineno(line, &number))
		return NULL;

	slash = strrchr(file, '/');
	return asprintf(&srcline, "%s:%d", slash ? slash + 1 : file, number) < 0 ? NULL : srcline;
}
#else
static char *dwarf_srcline(struct debuginfo *debug __maybe_unused, u64 addr __maybe_unused)
{
	return NULL;
}
#endif

const char *mem_symbols__srcline(struct mem_symbols *symbols, struct mem_mapping *code, u64 ip)
{
	struct place place;
	struct symbol *symbol = mapped_symbol(symbols, code, ip, &place);
	struct dso *dso;
	char *srcline;

	if (!symbol)
		return NULL;

	dso = map__dso(place.map);
	srcline = srcline__tree_find(dso__srclines(dso), place.addr);
	if (!srcline) {
		u64 addr = map__rip_2objdump(place.map, place.addr);
		struct debuginfo *debug = NULL;

		if (binary_of(symbols, code))
			debug = mem_symbols__debug_info(symbols, dso);
		/* addr2line is far slower, but knows the kernel and more places to look. */
		if (debug)
			srcline = dwarf_srcline(debug, addr);
		else
			srcline = get_srcline(dso, addr, NULL, /*show_sym=*/false,
					      /*show_addr=*/false, place.addr);
		if (!srcline)
			return NULL;
		srcline__tree_insert(dso__srclines(dso), place.addr, srcline);
	}
	return srcline == SRCLINE_UNKNOWN || !strncmp(srcline, "??", 2) ? NULL : srcline;
}

bool mem_symbols__is_static(struct mem_symbols *symbols, u64 vaddr)
{
	struct map *map = maps__find(machine__kernel_maps(host(symbols)), vaddr);
	/* With kptr_restrict, the kernel's map is said to be all of memory. */
	bool found = map && map__start(map) && map__end(map) != ~0ULL;
	struct place place;

	map__put(map);
	return found || kernel_symbol(symbols, vaddr, &place);
}
