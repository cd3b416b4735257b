// SPDX-License-Identifier: GPL-2.0
#include "symbols.h"
#include "system.h"

#define OLD_VERSION	0x8000

/* The first is glibc's, and the second musl's. */
#pragma weak _r_debug
extern struct r_debug *_dl_debug_addr __weak;

struct link_map *symbols__program(void)
{
	return &_r_debug ? _r_debug.r_map : _dl_debug_addr->r_map;
}

struct link_map *symbols__ours(void)
{
	struct link_map *file = symbols__program();

	while (file->l_ld != _DYNAMIC)
		file = file->l_next;
	return file;
}

uintptr_t symbols__number(const Elf64_Dyn *dynamic, long tag)
{
	for (; dynamic && dynamic->d_tag != DT_NULL; dynamic++) {
		if (dynamic->d_tag == tag)
			return dynamic->d_un.d_val;
	}
	return 0;
}

void *symbols__table(const Elf64_Dyn *dynamic, uintptr_t base, long tag)
{
	uintptr_t address = symbols__number(dynamic, tag);

	/* glibc has added the base to most of them, and musl to none. */
	return (void *)(address && address < base ? base + address : address);
}

static void *table_of(const struct link_map *file, long tag)
{
	return symbols__table(file->l_ld, file->l_addr, tag);
}

/* Returns the better of @best and the symbol with that @index. */
static Elf64_Sym *consider(const struct link_map *file, const char *name, uint32_t index,
			   Elf64_Sym *best)
{
	Elf64_Sym *symbol = (Elf64_Sym *)table_of(file, DT_SYMTAB) + index;
	const char *rest = after_prefix(table_of(file, DT_STRTAB) + symbol->st_name, name);
	const uint16_t *versions = table_of(file, DT_VERSYM);

	if (!rest || *rest || symbol->st_shndx == SHN_UNDEF)
		return best;
	return best && versions && (versions[index] & OLD_VERSION) ? best : symbol;
}

static Elf64_Sym *by_gnu_hash(const struct link_map *file, const uint32_t *table, const char *name)
{
	uint32_t nr_buckets = table[0], first_hashed = table[1], hash = 5381;
	const uint32_t *buckets = table + 4 + table[2] * (sizeof(long) / sizeof(*table));
	Elf64_Sym *best = NULL;

	for (const char *letter = name; *letter; letter++)
		hash = hash * 33 + *letter;

	for (uint32_t index = buckets[hash % nr_buckets]; index; index++) {
		uint32_t its_hash = buckets[nr_buckets + index - first_hashed];

		if ((its_hash | 1) == (hash | 1))
			best = consider(file, name, index, best);
		/* The last of its bucket */
		if (its_hash & 1)
			break;
	}
	return best;
}

static Elf64_Sym *by_sysv_hash(const struct link_map *file, const uint32_t *table, const char *name)
{
	const uint32_t *buckets = table + 2, *chain = buckets + table[0];
	Elf64_Sym *best = NULL;
	uint32_t hash = 0;

	for (const char *letter = name; *letter; letter++) {
		hash = hash * 16 + *letter;
		hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
	}
	for (uint32_t index = buckets[hash % table[0]]; index; index = chain[index])
		best = consider(file, name, index, best);
	return best;
}

Elf64_Sym *symbols__entry(const struct link_map *file, const char *name)
{
	const uint32_t *table = table_of(file, DT_GNU_HASH);

	if (table)
		return *table ? by_gnu_hash(file, table, name) : NULL;
	table = table_of(file, DT_HASH);
	return table && *table ? by_sysv_hash(file, table, name) : NULL;
}

struct link_map *symbols__next_file(const char *name)
{
	struct link_map *file = symbols__ours()->l_next;

	while (file && !symbols__entry(file, name))
		file = file->l_next;
	return file;
}

uintptr_t symbols__auxiliary(unsigned long type)
{
	const struct link_map *libc = symbols__next_file("getauxval");
	uintptr_t (*get)(unsigned long type);

	if (!libc)
		return 0;
	get = (void *)(libc->l_addr + symbols__entry(libc, "getauxval")->st_value);
	return get(type);
}

static void *address_in(const struct link_map *file, const char *name)
{
	const Elf64_Sym *symbol = file ? symbols__entry(file, name) : NULL;
	void *(*address)(uintptr_t hwcap);

	if (!symbol)
		return NULL;
	address = (void *)(file->l_addr + symbol->st_value);
	if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		return address(symbols__auxiliary(AT_HWCAP));
	return address;
}

void *symbols__next(const char *name)
{
	return address_in(symbols__next_file(name), name);
}

void *symbols__in_libc(const char *name)
{
	return address_in(symbols__next_file("getauxval"), name) ?: symbols__next(name);
}
