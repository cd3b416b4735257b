// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>
#include "util/base/set.h"
#include "util/debuginfo.h"
#include "util/dso.h"
#include "util/symbol.h"
#include "util/util.h"
#include "mem/resolve/debug-files.h"
#include "mem/resolve/units.h"
#include "mem/resolve/unnamed.h"

/* Of the units that mention an address, how many are read in search of its variable. */
#define MAX_MENTIONS	8

struct span {
	u64 start, end;
	union {
		void *die;		/* Dwarf_Die::addr */
		struct unit *unit;
	};
};

struct spans {
	struct span *entries;
	size_t nr, max;
};

struct unit {
	struct unit *next;
	Dwarf_Die die;
	bool is_listed, is_read;
	struct spans functions, variables;
};

struct units {
	struct dso *dso;
	struct mem_unnamed *unnamed;	/* NULL once it has been told */
	struct debuginfo *file;
	Dwarf *dwarf;
	struct unit *first;
	struct spans by_code;
	struct spans mentions;		/* of addresses that may be variables' */
	bool has_mentions;
};

static void spans__add(struct spans *spans, struct span span)
{
	/* The linker leaves 0 or 1 for what it discarded. */
	if (span.start > 1 && !realloc_array_as_needed(spans->entries, spans->max, spans->nr, NULL))
		spans->entries[spans->nr++] = span;
}

static void spans__add_code(struct spans *spans, Dwarf_Die *die, struct span span)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		span.start = start;
		span.end = end;
		if (end > start)
			spans__add(spans, span);
	}
}

static void spans__sort(struct spans *spans)
{
	if (spans->nr)
		qsort(spans->entries, spans->nr, sizeof(*spans->entries), mem_compare_keys);
}

/* The last that starts at or before @addr. */
static const struct span *spans__find(const struct spans *spans, u64 addr)
{
	size_t past = mem_search(i, spans->nr, spans->entries[i].start <= addr);

	return past ? &spans->entries[past - 1] : NULL;
}

/* Returns 0 unless it is at a fixed address. */
static u64 address_of(Dwarf_Die *variable)
{
	Dwarf_Attribute attr, entry;
	Dwarf_Addr addr = 0;
	Dwarf_Op *ops;
	size_t nr;

	if (!die__expression(variable, DW_AT_location, &attr) ||
	    dwarf_getlocation(&attr, &ops, &nr) || !nr || nr > 2 ||
	    (nr == 2 && ops[1].atom != DW_OP_plus_uconst))
		return 0;

	if (ops->atom == DW_OP_addr)
		addr = ops->number;
	else if ((ops->atom == DW_OP_addrx || ops->atom == DW_OP_GNU_addr_index) &&
		 !dwarf_getlocation_attr(&attr, ops, &entry))
		dwarf_formaddr(&entry, &addr);
	return addr && nr == 2 ? addr + ops[1].number : addr;
}

static void read_children(struct unit *unit, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end; end = die__next(&die)) {
		struct span span = { .die = die.addr };
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			spans__add_code(&unit->functions, &die, span);
		if (tag == DW_TAG_variable) {
			span.start = address_of(&die);
			spans__add(&unit->variables, span);
		}
		if (tag != DW_TAG_inlined_subroutine && depth < DIE_MAX_DEPTH)
			read_children(unit, &die, depth + 1);
	}
}

static struct unit *read_unit(struct units *units, struct unit *unit)
{
	Dwarf_Die split = {};
	u8 type = 0;

	if (unit->is_read)
		return unit;
	unit->is_read = true;

	if (!dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL))
		read_children(unit, split.addr ? &split : &unit->die, 0);
	if (type == DW_UT_skeleton && !split.addr && units->unnamed) {
		mem_unnamed__add(units->unnamed, MEM_UNNAMED_NO_SPLIT_UNIT,
				 dso__long_name(units->dso));
		units->unnamed = NULL;
	}
	spans__sort(&unit->functions);
	spans__sort(&unit->variables);
	return unit;
}

/* Asking a unit for its ranges reads all its abbreviations. This table is far quicker. */
static void list_aranges(struct units *units, const struct mem_set *by_offset)
{
	Dwarf_Aranges *table;
	size_t nr;

	if (dwarf_getaranges(units->dwarf, &table, &nr))
		return;

	for (size_t i = 0; i < nr; i++) {
		Dwarf_Off offset = 0;
		Dwarf_Addr start;
		Dwarf_Word size;
		struct unit *unit;

		dwarf_getarangeinfo(dwarf_onearange(table, i), &start, &size, &offset);
		unit = mem_kept__data(by_offset, offset);
		if (unit && size) {
			spans__add(&units->by_code,
				   (struct span){ start, start + size, .unit = unit });
			unit->is_listed = true;
		}
	}
}

static void list_units(struct units *units)
{
	struct mem_set by_offset = {};
	Dwarf_CU *cu = NULL;
	struct unit *unit;
	Dwarf_Die die;
	u8 type;

	while (!dwarf_get_units(units->dwarf, cu, &cu, NULL, &type, &die, NULL)) {
		struct mem_kept *kept;

		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		kept = mem_kept__findnew(&by_offset, dwarf_dieoffset(&die));
		unit = kept ? zalloc(sizeof(*unit)) : NULL;
		if (!unit)
			break;
		unit->die = die;
		unit->next = units->first;
		units->first = unit;
		kept->data = unit;
	}
	list_aranges(units, &by_offset);
	/* clang and Go leave their units out of it. */
	for (u32 i = 0; i < by_offset.nr; i++) {
		unit = ((struct mem_kept *)by_offset.entries)[i].data;
		if (unit && !unit->is_listed)
			spans__add_code(&units->by_code, &unit->die, (struct span){ .unit = unit });
	}
	mem_set__exit(&by_offset);
	spans__sort(&units->by_code);
}

struct units *units__new(struct dso *dso, struct mem_unnamed *unnamed)
{
	bool exists = false;
	struct debuginfo *file = mem_debug_file__open(dso, &exists);
	struct units *units = file ? zalloc(sizeof(*units)) : NULL;

	if (units) {
		units->dso = dso;
		units->unnamed = unnamed;
		units->file = file;
		units->dwarf = file->dbg;
		list_units(units);
	} else {
		debuginfo__delete(file);
	}
	/* libdw passes over a section that it can't decompress. */
	if (exists && !(units && units->first))
		mem_unnamed__add(unnamed, MEM_UNNAMED_UNREADABLE, dso__long_name(dso));
	return units;
}

void units__delete(struct units *units)
{
	if (!units)
		return;
	for (struct unit *unit = units->first, *next; unit; unit = next) {
		next = unit->next;
		free(unit->functions.entries);
		free(unit->variables.entries);
		free(unit);
	}
	debuginfo__delete(units->file);
	free(units->by_code.entries);
	free(units->mentions.entries);
	free(units);
}

static struct unit *unit_at(struct units *units, u64 addr)
{
	const struct span *span = units ? spans__find(&units->by_code, addr) : NULL;

	return span && addr < span->end ? span->unit : NULL;
}

bool units__function(struct units *units, u64 addr, Dwarf_Die *function)
{
	struct unit *unit = unit_at(units, addr);
	const struct span *span = NULL;

	if (unit)
		span = spans__find(&read_unit(units, unit)->functions, addr);
	return span && addr < span->end && dwarf_die_addr_die(units->dwarf, span->die, function);
}

static bool real_type(Dwarf_Die *die, Dwarf_Die *type)
{
	return die__follow(die, DW_AT_type, type) && !dwarf_peel_type(type, type);
}

/* Such as "void *xmalloc(size_t)", or "template <class T> T *make()". */
static bool allocates(Dwarf_Die function)
{
	Dwarf_Die target, type, die;
	bool is_void, is_raw;

	if (!real_type(&function, &type) || dwarf_tag(&type) != DW_TAG_pointer_type)
		return false;
	is_void = !real_type(&type, &target);
	is_raw = is_void ||
		 (dwarf_tag(&target) == DW_TAG_base_type && dwarf_bytesize(&target) == 1);

	/* The children of an inlined or cloned function are with the original. */
	for (int i = 0; i < 4 && dwarf_hasattr(&function, DW_AT_abstract_origin); i++)
		die__follow(&function, DW_AT_abstract_origin, &function);

	for (int end = dwarf_child(&function, &die); !end; end = die__next(&die)) {
		if (!real_type(&die, &type))
			continue;
		if (!is_void && dwarf_tag(&die) == DW_TAG_template_type_parameter &&
		    type.addr == target.addr)
			return true;
		if (is_raw && dwarf_tag(&die) == DW_TAG_formal_parameter &&
		    dwarf_tag(&type) == DW_TAG_base_type && dwarf_bytesize(&type) >= 4)
			return true;
	}
	return false;
}

/* Puts the functions around @addr into @nest, outermost first, and returns how many. */
static int list_inlined(Dwarf_Die *nest, u64 addr)
{
	Dwarf_Die die;
	int nr = 1;

	for (int end = dwarf_child(nest, &die); !end && nr < MAX_SCOPES;) {
		int tag = dwarf_tag(&die);

		if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
		    dwarf_haspc(&die, addr) <= 0) {
			end = die__next(&die);
			continue;
		}
		if (tag == DW_TAG_inlined_subroutine)
			nest[nr++] = die;
		end = dwarf_child(&die, &die);
	}
	return nr;
}

/* perf's cu_find_lineinfo() moves to a statement or a declaration; this is the exact line. */
int units__scopes(struct units *units, u64 addr, struct scope *scopes, int max)
{
	struct unit *unit = unit_at(units, addr);
	Dwarf_Line *exact = unit ? dwarf_getsrc_die(&unit->die, addr) : NULL;
	const char *file = dwarf_linesrc(exact, NULL, NULL);
	Dwarf_Die nest[MAX_SCOPES];
	int nr = 0, number = 0;
	u64 line;

	dwarf_lineno(exact, &number);
	line = number;
	scopes[0] = (struct scope){ .file = file, .line = line };
	if (max && units__function(units, addr, nest))
		nr = list_inlined(nest, addr);

	for (int i = 0; i < min(nr, max); i++) {
		Dwarf_Die *function = &nest[nr - 1 - i];

		scopes[i] = (struct scope){
			file, line, dwarf_diename(function), die_get_linkage_name(function),
			die__file(function, DW_AT_decl_file), allocates(*function),
		};
		file = die__file(function, DW_AT_call_file);
		line = 0;
		die__number(function, DW_AT_call_line, &line);
	}
	return min(nr, max) ?: !!exact;
}

static void mention(struct units *units, struct unit *unit, const u8 *bytes)
{
	spans__add(&units->mentions,
		   (struct span){ .start = get_unaligned_le64(bytes), .unit = unit });
}

/* A location is nearly always "9 bytes: DW_OP_addr". Finding those needs no parsing. */
static void mention_inline(struct units *units, struct unit *unit)
{
	Dwarf_Off offset = dwarf_dieoffset(&unit->die), next;
	const u8 *at = unit->die.addr, *end;

	if (dwarf_nextcu(units->dwarf, offset - dwarf_cuoffset(&unit->die), &next, NULL, NULL, NULL,
			 NULL) || !dwarf_offdie(units->dwarf, next - 1, &(Dwarf_Die){}))
		return;

	for (end = at + (next - offset) - 9; at < end && (at = memchr(at, 9, end - at)); at++) {
		/* The top of an address is all zeros or all ones. */
		if (at[1] == DW_OP_addr && at[7] == at[9] && at[8] == at[9] && (u8)(at[9] + 1) <= 1)
			mention(units, unit, at + 2);
	}
}

/*
 * clang and -gsplit-dwarf keep the addresses in a table. The list has the last unit
 * first, so this one's part ends at @end, where the one before in the list began.
 */
static u64 mention_table(struct units *units, struct unit *unit, const u8 *table, u64 end)
{
	Dwarf_Attribute attr;
	Dwarf_Word start;

	if (dwarf_formudata(dwarf_attr(&unit->die, DW_AT_addr_base, &attr) ?:
			    dwarf_attr(&unit->die, DW_AT_GNU_addr_base, &attr), &start) ||
	    start > end)
		return end;
	for (u64 at = start; at + sizeof(u64) <= end; at += sizeof(u64))
		mention(units, unit, table + at);
	return start;
}

/* DWARF has no index of variables by address, and reading every unit takes seconds. */
static void list_mentions(struct units *units)
{
	Elf *elf = dwarf_getelf(units->dwarf);
	Elf_Data *table = elf_getdata(mem_elf__section(elf, ".debug_addr"), NULL);
	u64 end = table && table->d_buf ? table->d_size : 0;

	for (struct unit *unit = units->first; unit; unit = unit->next) {
		mention_inline(units, unit);
		if (end)
			end = mention_table(units, unit, table->d_buf, end);
	}
	spans__sort(&units->mentions);
	units->has_mentions = true;
}

bool units__variable(struct units *units, u64 addr, u64 *start, Dwarf_Die *variable)
{
	const struct span *nearest;

	if (!units || !units->first)
		return false;
	if (!units->has_mentions)
		list_mentions(units);

	nearest = spans__find(&units->mentions, addr);
	for (int i = 0; nearest && i < MAX_MENTIONS; i++) {
		const struct span *span = spans__find(&read_unit(units, nearest->unit)->variables,
						      addr);

		if (span && span->start >= nearest->start) {
			*start = span->start;
			return dwarf_die_addr_die(units->dwarf, span->die, variable);
		}
		nearest = nearest > units->mentions.entries ? nearest - 1 : NULL;
	}
	return false;
}

/* Counts the definitions of a class with @name in @parent and its namespaces. */
static int find_class(Dwarf_Die *parent, const char *name, Dwarf_Die *class, int depth)
{
	Dwarf_Die die;
	int found = 0;

	for (int end = dwarf_child(parent, &die); !end; end = die__next(&die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_namespace && depth < DIE_MAX_DEPTH) {
			found += find_class(&die, name, class, depth + 1);
		} else if ((tag == DW_TAG_class_type || tag == DW_TAG_structure_type) &&
			   dwarf_hasattr(&die, DW_AT_byte_size) &&
			   !strcmp(dwarf_diename(&die) ?: "", name)) {
			*class = die;
			found++;
		}
	}
	return found;
}

/* A compiler describes a class beside its constructor or destructor, which have symbols. */
void units__define(struct units *units, Dwarf_Die *class)
{
	const char *name = dwarf_diename(class), *first = NULL;
	struct debuginfo *file = units ? units->file : NULL;
	Dwarf_Die definition = {};
	char mangled[128];
	size_t length;

	if (!file || !name || dwarf_cu_getdwarf(class->cu) != units->dwarf)
		return;
	length = scnprintf(mangled, sizeof(mangled), "%zu%s", strlen(name), name);

	for (int i = dwfl_module_getsymtab(file->mod); --i > 0;) {
		const char *symbol, *at;
		struct unit *unit;
		GElf_Addr addr;
		GElf_Sym sym;

		symbol = dwfl_module_getsym_info(file->mod, i, &sym, &addr, NULL, NULL, NULL);
		at = symbol && strstarts(symbol, "_ZN") ? strstr(symbol, mangled) : NULL;
		if (!at || (at[length] != 'C' && at[length] != 'D') || !isdigit(at[length + 1]))
			continue;
		/* Two namespaces have a class of that name. */
		if (first && strncmp(first, symbol, at + length - symbol))
			return;
		first = symbol;
		unit = definition.addr ? NULL : unit_at(units, addr - file->bias);
		if (unit && find_class(&unit->die, name, &definition, 0) > 1)
			return;
	}
	if (definition.addr)
		*class = definition;
}
