// SPDX-License-Identifier: GPL-2.0
/*
 * A definition that the program would not have had changes it. An operator new
 * here would win over that of a plugin, and a weak reference to mallocx() would say
 * that jemalloc is there. But only at run time do we know which ones it has. So the
 * others are struck from our table of symbols, and what the loader has already
 * bound to them is bound as it would have been.
 */
#include <sys/mman.h>
#include "hooks.h"
#include "symbols.h"

static uintptr_t page_size;

static int protection_of(const struct dl_phdr_info *file, uintptr_t address)
{
	int protection = 0;

	for (int i = 0; i < file->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &file->dlpi_phdr[i];
		uintptr_t start = file->dlpi_addr + segment->p_vaddr;
		uintptr_t end = start + segment->p_memsz;

		if (segment->p_type == PT_GNU_RELRO && address >= (start & -page_size) &&
		    address < (end & -page_size))
			return PROT_READ;
		if (segment->p_type == PT_LOAD && address >= start && address < end)
			protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
				     (segment->p_flags & PF_X ? PROT_EXEC : 0);
	}
	return protection;
}

static bool protect(const void *start, const void *end, int protection)
{
	uintptr_t first = (uintptr_t)start & -page_size;

	return !SYSTEM_CALL(mprotect, first, (uintptr_t)end - first, protection);
}

static void rebind(const struct dl_phdr_info *file, void **slot, const char *name)
{
	int protection = protection_of(file, (uintptr_t)slot);

	for (struct hook *hook = __start_hooks; hook < __stop_hooks; hook++) {
		const char *rest = after_prefix(name, hook->symbol);

		if (hook->withdrawn && rest && !*rest &&
		    protect(slot, slot + 1, protection | PROT_WRITE)) {
			*slot = hook->address;
			protect(slot, slot + 1, protection);
		}
	}
}

static bool binds_an_address(const Elf64_Rela *relocation)
{
	switch (ELF64_R_TYPE(relocation->r_info)) {
#ifdef __aarch64__
	case R_AARCH64_ABS64: case R_AARCH64_GLOB_DAT: case R_AARCH64_JUMP_SLOT:
#else
	case R_X86_64_64: case R_X86_64_GLOB_DAT: case R_X86_64_JUMP_SLOT:
#endif
		return true;
	default:
		return false;
	}
}

static void rebind_table(const struct dl_phdr_info *file, const Elf64_Dyn *dynamic, long tag,
			 long size_tag, size_t first)
{
	const Elf64_Rela *relocations = symbols__table(dynamic, file->dlpi_addr, tag);
	const Elf64_Sym *symbols = symbols__table(dynamic, file->dlpi_addr, DT_SYMTAB);
	const char *names = symbols__table(dynamic, file->dlpi_addr, DT_STRTAB);
	size_t nr = symbols__number(dynamic, size_tag) / sizeof(*relocations);

	for (size_t i = first; i < nr; i++) {
		void **slot = (void **)(file->dlpi_addr + relocations[i].r_offset);

		if (binds_an_address(&relocations[i]) &&
		    *slot > (void *)__ehdr_start && *slot < (void *)_DYNAMIC)
			rebind(file, slot,
			       names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name);
	}
}

static int rebind_file(struct dl_phdr_info *file, size_t size, void *priv)
{
	for (int i = 0; i < file->dlpi_phnum; i++) {
		const Elf64_Dyn *dynamic = (void *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr);

		if (file->dlpi_phdr[i].p_type != PT_DYNAMIC)
			continue;
		/* Those that need no symbol come first, and are by far the most. */
		rebind_table(file, dynamic, DT_RELA, DT_RELASZ,
			     symbols__number(dynamic, DT_RELACOUNT));
		rebind_table(file, dynamic, DT_JMPREL, DT_PLTRELSZ, 0);
	}
	return 0;
}

static void strike_symbols(void)
{
	const struct link_map *ours = symbols__ours();
	/* The linker puts the symbols before their names, and no code on those pages. */
	const void *end = symbols__table(ours->l_ld, ours->l_addr, DT_STRTAB);

	if (!protect(__ehdr_start, end, PROT_READ | PROT_WRITE))
		return;

	for (struct hook *hook = __start_hooks; hook < __stop_hooks; hook++) {
		Elf64_Sym *symbol = symbols__entry(ours, hook->symbol);

		if (hook->withdrawn) {
			symbol->st_shndx = SHN_UNDEF;
			symbol->st_value = 0;
		}
	}
	protect(__ehdr_start, end, PROT_READ);
}

void hooks__resolve(void)
{
	typeof(dl_iterate_phdr) *for_each_file = symbols__in_libc("dl_iterate_phdr");
	const struct link_map *allocator = symbols__next_file("malloc");

	for (struct hook *hook = __start_hooks; hook < __stop_hooks; hook++) {
		hook->address = symbols__next(hook->symbol);
		hook->withdrawn = !hook->address || hook->need == HOOK_UNTIL_SET_UP ||
				  (hook->need == HOOK_IF_ALLOCATORS &&
				   symbols__next_file(hook->symbol) != allocator);
	}
	page_size = symbols__auxiliary(AT_PAGESZ);
	strike_symbols();
	for_each_file(rebind_file, NULL);
}
