// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include "mem/resolve/code/flow-state.h"

#define POINTER_SIZE	8
/* How much of the stack an access of unknown size, or a callee with its address, may change. */
#define REACH		32

void flow_state__init(struct flow_state *state, const struct step_arch *arch)
{
	*state = (struct flow_state){};
	for (int i = 0; i < NR_REGS; i++)
		state->regs[i] = VALUE_UNKNOWN;
	for (int i = 0; i < NR_ARGS; i++)
		state->regs[arch->args[i]].arg = i + 1;
	state->regs[arch->sp] = (struct value){
		.base = VALUE_FRAME,
		.offset = -arch->pushed_by_call,
	};
}

static bool is_slot(const struct value *address)
{
	return value__in_frame(address) && !address->stride;
}

static const struct value *find_slot(const struct flow_state *state, enum value_base frame,
				     s64 offset)
{
	for (int i = 0; i < state->nr_slots; i++) {
		if (state->slots[i].frame == frame && state->slots[i].offset == offset)
			return &state->slots[i].value;
	}
	return NULL;
}

static void remove_slot(struct flow_state *state, int index)
{
	state->nr_slots--;
	memmove(&state->slots[index], &state->slots[index + 1],
		(state->nr_slots - index) * sizeof(*state->slots));
}

static void forget_slots(struct flow_state *state, const struct value *address, u64 size)
{
	for (int i = state->nr_slots - 1; is_slot(address) && i >= 0; i--) {
		u64 last = (u64)state->slots[i].offset + POINTER_SIZE - 1 - address->offset;

		if (state->slots[i].frame == address->base && last < size + POINTER_SIZE - 1)
			remove_slot(state, i);
	}
}

bool flow_state__merge(struct flow_state *state, const struct flow_state *other,
		       const struct step_arch *arch, bool loop)
{
	const struct value *sp = &state->regs[arch->sp], *other_sp = &other->regs[arch->sp];
	bool changed = false;

	/* No real path does this: it came from a call that never returns. */
	if (!loop && is_slot(sp) && is_slot(other_sp) && sp->offset != other_sp->offset)
		return false;

	for (int i = 0; i < NR_REGS; i++)
		changed |= value__merge(&state->regs[i], &other->regs[i], loop);

	for (int i = state->nr_slots - 1; i >= 0; i--) {
		struct flow_slot *slot = &state->slots[i];
		const struct value *value = find_slot(other, slot->frame, slot->offset);

		if (!value)
			remove_slot(state, i);
		changed |= !value || value__merge(&slot->value, value, loop);
	}
	return changed;
}

static struct value reg_value(const struct flow_state *state, u8 reg)
{
	if (reg == NO_REG)
		return value__constant(0);
	return reg < NR_REGS ? state->regs[reg] : VALUE_UNKNOWN;
}

static struct value operand_address(const struct flow_state *state, const struct instruction *insn,
				    const struct memsample_operand *operand)
{
	struct value base = operand->base == MEMSAMPLE_REG_IP ? value__constant(insn->addr) :
								reg_value(state, operand->base);
	struct value index = value__times(reg_value(state, operand->index), 1 << operand->shift);

	if (operand->segment != NO_REG || operand->width != MEMSAMPLE_U64)
		return VALUE_UNKNOWN;
	return value__add(value__add(base, index), value__constant(operand->disp));
}

struct value flow_state__address(const struct flow_state *state, const struct instruction *insn)
{
	if (insn->decoded.nr_operands != 1)
		return VALUE_UNKNOWN;
	return operand_address(state, insn, insn->decoded.operand);
}

/* @nth is 1 for the second register of a pair. */
static struct value load(const struct flow_state *state, const struct instruction *insn, int nth,
			 struct flow_typing *typing)
{
	struct value from = value__add(flow_state__address(state, insn),
				       value__constant(nth * POINTER_SIZE));
	const struct value *slot = is_slot(&from) ? find_slot(state, from.base, from.offset) : NULL;
	struct value value = slot ? *slot : VALUE_UNKNOWN;

	if (typing)
		typing->kept(typing, insn->addr, state, &from, &value);
	return value;
}

static void update_copy(struct value *copy, const struct value *value)
{
	if (value->arg && copy->arg == value->arg && copy->arg_offset == value->arg_offset)
		*copy = *value;
}

/* Unoptimised Rust puts an argument in its variable, and then works with other copies of it. */
static void learn_type(struct flow_state *state, u64 addr, const struct value *to,
		       struct value *value, struct flow_typing *typing)
{
	if (!typing || value->base != VALUE_NUMBER || !value->arg)
		return;
	typing->kept(typing, addr, state, to, value);
	if (value->base == VALUE_NUMBER)
		return;

	for (int i = 0; i < NR_REGS; i++)
		update_copy(&state->regs[i], value);
	for (int i = 0; i < state->nr_slots; i++)
		update_copy(&state->slots[i].value, value);
}

static void store(struct flow_state *state, const struct instruction *insn, int nth, u8 reg,
		  struct flow_typing *typing)
{
	struct value to = value__add(flow_state__address(state, insn),
				     value__constant(nth * POINTER_SIZE));
	struct value *value;

	if (!is_slot(&to) || reg == NO_REG)
		return;
	value = &state->regs[reg];
	learn_type(state, insn->addr, &to, value, typing);
	if (value->base == VALUE_NUMBER && !value->arg)
		return;

	if (state->nr_slots == NR_SLOTS)
		remove_slot(state, 0);
	state->slots[state->nr_slots++] = (struct flow_slot){ to.base, to.offset, *value };
}

/* Numbers what is unknown, so that x + 2 * x is seen to be a multiple of 3. */
static struct value input(struct flow_state *state, const struct memsample_step *step, u8 reg)
{
	if (reg < NR_REGS && !state->regs[reg].number)
		state->regs[reg].number = ++state->last_number;
	if (step->narrow && reg_value(state, reg).base != VALUE_NUMBER)
		return VALUE_UNKNOWN;
	return reg_value(state, reg);
}

static struct value product(struct value b, struct value c)
{
	if (value__is_constant(&b))
		return value__times(c, b.offset);
	return value__is_constant(&c) ? value__times(b, c.offset) : VALUE_UNKNOWN;
}

static struct value result(struct flow_state *state, const struct instruction *insn,
			   struct flow_typing *typing)
{
	const struct memsample_step *step = &insn->step;
	struct value a = step->a == FROM_MEMORY ? load(state, insn, 0, typing) :
						  input(state, step, step->a);
	struct value b = input(state, step, step->b);

	if (step->kind == STEP_SUM)
		return value__add(value__add(a, value__times(b, step->times)),
				  value__constant(step->constant));
	if (step->kind == STEP_PRODUCT)
		return value__add(a, product(b, input(state, step, step->c)));
	if (step->kind == STEP_CHOICE) {
		value__merge(&a, &b, /*loop=*/false);
		return a;
	}
	if (a.base == VALUE_FRAME)
		return (struct value){ .base = VALUE_ALIGNED_FRAME };
	return value__times(VALUE_UNKNOWN, (u64)step->constant & -(u64)step->constant);
}

static void clobber(struct flow_state *state, u64 regs)
{
	for (int i = 0; i < NR_REGS; i++) {
		if (regs & BIT_ULL(i))
			state->regs[i] = VALUE_UNKNOWN;
	}
}

static void call(struct flow_state *state, const struct instruction *insn,
		 const struct step_arch *arch, struct flow_typing *typing)
{
	for (int i = 0; i < NR_ARGS; i++)
		forget_slots(state, &state->regs[arch->args[i]], REACH);
	clobber(state, arch->call_clobbers);
	if (typing && instruction__target(insn))
		typing->returned(typing, instruction__target(insn), &state->regs[RESULT_REG]);
}

static void write_memory(struct flow_state *state, const struct instruction *insn,
			 struct flow_typing *typing)
{
	for (int i = 0; i < insn->decoded.nr_operands; i++) {
		const struct memsample_operand *operand = &insn->decoded.operand[i];
		struct value address = operand_address(state, insn, operand);

		if (operand->op & MEMSAMPLE_STORE)
			forget_slots(state, &address, insn->effects.size[i] ?: REACH);
	}
	if (insn->step.kind == STEP_STORE) {
		store(state, insn, 0, insn->step.a, typing);
		store(state, insn, 1, insn->step.b, typing);
	}
}

void flow_state__execute(struct flow_state *state, const struct instruction *insn,
			 const struct step_arch *arch, struct flow_typing *typing)
{
	const struct memsample_effects *effects = &insn->effects;
	const struct memsample_step *step = &insn->step;
	u8 to[2] = { NO_REG, NO_REG };
	struct value values[2] = {};

	if (instruction__is_call(insn)) {
		call(state, insn, arch, typing);
		return;
	}

	if (step->kind == STEP_LOAD) {
		to[0] = step->a;
		to[1] = step->b;
		for (int i = 0; i < 2 && to[i] != NO_REG; i++)
			values[i] = load(state, insn, i, typing);
	} else if (step->kind >= STEP_SUM && step->kind <= STEP_CHOICE) {
		to[0] = step->to;
		values[0] = result(state, insn, typing);
		if (step->narrow)
			values[0].arg = 0;
	}
	write_memory(state, insn, typing);

	clobber(state, effects->clobbered);
	if (effects->moved < NR_REGS)
		state->regs[effects->moved] = value__add(state->regs[effects->moved],
							 value__constant(effects->by));
	for (int i = 0; i < 2 && to[i] != NO_REG; i++)
		state->regs[to[i]] = values[i];
}
