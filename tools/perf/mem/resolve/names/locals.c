// SPDX-License-Identifier: GPL-2.0
#include "mem/resolve/names/locals.h"
#include "mem/resolve/names/path.h"

struct lister {
	struct mem_set *locals;
	struct types *types;
	const struct step_arch *arch;
	u8 frame_base;

	Dwarf_Die *function, *scope, *variable;
	const struct mem_type *type;
	struct code_range range;	/* ends at -1 for the whole scope */
};

static u8 register_of(const struct lister *lister, const Dwarf_Op *op)
{
	if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
		return lister->arch->from_dwarf(op->atom - DW_OP_reg0);
	return NO_REG;
}

static u8 base_of(const struct lister *lister, const Dwarf_Op *op)
{
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return lister->arch->from_dwarf(op->atom - DW_OP_breg0);
	return op->atom == DW_OP_fbreg ? lister->frame_base : NO_REG;
}

static void add_range(struct lister *lister, struct local local, u64 start, u64 end)
{
	struct local *entry = mem_set__extend(lister->locals);

	local.range = (struct code_range){ start, end };
	if (!IS_ERR(entry))
		*entry = local;
}

static void add(struct lister *lister, struct local local)
{
	Dwarf_Addr base, start, end;

	if (local.reg == NO_REG || !local.type)
		return;
	if (lister->range.end != ~0ULL) {
		add_range(lister, local, lister->range.start, lister->range.end);
		return;
	}
	for (ptrdiff_t at = 0; (at = dwarf_ranges(lister->scope, at, &base, &start, &end)) > 0;)
		add_range(lister, local, start, end);
}

static const struct way *way_to_variable(const struct lister *lister)
{
	return path__local(lister->types, lister->variable, lister->function);
}

/* @ops tell where the part of the variable from @offset on is. */
static void add_piece(struct lister *lister, const Dwarf_Op *ops, size_t nr, u64 offset)
{
	struct local local = { .reg = NO_REG };
	struct trail trail;

	if (nr == 1) {
		local.reg = register_of(lister, ops);
	} else if (nr == 2 && ops[1].atom == DW_OP_stack_value) {
		local.reg = base_of(lister, ops);
		local.offset = ops->number;
	}
	if (local.reg != NO_REG && lister->type->kind != MEM_TYPE_SCALAR &&
	    trail__find(&trail, lister->type, offset, 0, sizeof(u64))) {
		local.type = trail__target(&trail, lister->types);
		if (!local.type)
			return;
		if (local.type->kind == MEM_TYPE_SCALAR)
			local.way = way_to_variable(lister);
		if (lister->type->is_slice && way_to_variable(lister))
			local.elements = path__through(lister->types, &trail,
						       way_to_variable(lister), local.type);
		add(lister, local);
	}
}

static void add_location(struct lister *lister, const Dwarf_Op *ops, size_t nr)
{
	size_t first = 0;
	u64 offset = 0;

	if (nr == 1 && base_of(lister, ops) != NO_REG) {
		add(lister, (struct local){
			.reg		= base_of(lister, ops),
			.offset		= ops->number,
			.in_memory	= true,
			.type		= lister->type,
			.way		= way_to_variable(lister),
		});
		return;
	}

	for (size_t i = 0; i < nr; i++) {
		if (ops[i].atom == DW_OP_piece) {
			add_piece(lister, ops + first, i - first, offset);
			offset += ops[i].number;
			first = i + 1;
		}
	}
	if (!first)
		add_piece(lister, ops, nr, 0);
}

static void add_variable(struct lister *lister, Dwarf_Die *variable)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attr;
	ptrdiff_t at = 0;
	Dwarf_Op *ops;
	size_t nr;

	if (!die__expression(variable, DW_AT_location, &attr))
		return;
	lister->variable = variable;
	lister->type = types__of(lister->types, variable);
	if (!lister->type)
		return;

	while ((at = dwarf_getlocations(&attr, at, &base, &start, &end, &ops, &nr)) > 0) {
		lister->range = (struct code_range){ start, end };
		add_location(lister, ops, nr);
	}
}

static void add_scope(struct lister *lister, Dwarf_Die *scope, int depth)
{
	Dwarf_Die *function = dwarf_tag(scope) == DW_TAG_lexical_block ? lister->function : scope;
	Dwarf_Die die;

	for (int end = dwarf_child(scope, &die); !end; end = die__next(&die)) {
		int tag = dwarf_tag(&die);

		lister->function = function;
		lister->scope = scope;
		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			add_variable(lister, &die);
		else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
			 depth < DIE_MAX_DEPTH)
			add_scope(lister, &die, depth + 1);
	}
}

void locals__list(struct mem_set *locals, Dwarf_Die *function, struct types *types,
		  const struct step_arch *arch)
{
	struct lister lister = {
		.locals = locals, .types = types, .arch = arch, .frame_base = NO_REG,
	};
	Dwarf_Attribute attr;
	Dwarf_Op *ops;
	size_t nr;

	if (die__expression(function, DW_AT_frame_base, &attr) &&
	    !dwarf_getlocation(&attr, &ops, &nr) && nr == 1)
		lister.frame_base = ops->atom == DW_OP_call_frame_cfa ? FRAME_START :
									register_of(&lister, ops);
	add_scope(&lister, function, 0);
}
