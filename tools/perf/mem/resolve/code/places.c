// SPDX-License-Identifier: GPL-2.0
/* A pointer goes by a hash of how it was made, so making it again gives the same one. */
#include <string.h>
#include <linux/kernel.h>
#include "mem/resolve/code/places.h"

static struct place made_of(u64 first, u64 second)
{
	return (struct place){ mem_hash(mem_hash(1, first), second) | BIT_ULL(63), 0 };
}

void places__enter(struct places *places, u64 addr)
{
	places->nr_stored = 0;
	for (int i = 0; i < NR_REGS; i++)
		places->regs[i] = made_of(addr, NR_REGS + i);
}

static struct place sum(const struct places *places, struct place a, u8 reg, s64 times,
			s64 constant)
{
	struct place b = reg < NR_REGS ? places->regs[reg] : (struct place){};

	if (b.pointer && (a.pointer || times != 1))
		b.pointer = made_of(a.pointer, b.pointer * times).pointer;
	a.pointer = b.pointer ?: a.pointer;
	a.offset += (u64)b.offset * times + constant;
	return a;
}

struct place places__address(const struct places *places, const struct instruction *insn)
{
	const struct memsample_operand *operand = insn->decoded.operand;
	struct place base = { 0, operand->base == MEMSAMPLE_REG_IP ? insn->addr : 0 };

	if (operand->base < NR_REGS)
		base = places->regs[operand->base];
	if (operand->segment != NO_REG)
		base.pointer = made_of(base.pointer, operand->segment).pointer;
	return sum(places, base, operand->index, 1 << operand->shift, operand->disp);
}

static struct place loaded(const struct places *places, struct place at)
{
	for (unsigned int i = 1; i <= min_t(unsigned int, places->nr_stored, NR_STORED); i++) {
		unsigned int slot = (places->nr_stored - i) % NR_STORED;

		if (!memcmp(&places->stored[slot].at, &at, sizeof(at)))
			return places->stored[slot].value;
	}
	return made_of(at.pointer, at.offset);
}

void places__execute(struct places *places, const struct instruction *insn,
		     const struct step_arch *arch)
{
	const struct memsample_step *step = &insn->step;
	struct place at = places__address(places, insn), value = {};
	u64 clobbered = insn->effects.clobbered;
	u8 to = NO_REG;

	if (instruction__is_call(insn)) {
		clobbered = arch->call_clobbers;
		to = RESULT_REG;
		value.pointer = insn->addr + insn->decoded.length;
	} else if (step->kind == STEP_STORE && step->a < NR_REGS) {
		unsigned int slot = places->nr_stored++ % NR_STORED;

		places->stored[slot].at = at;
		places->stored[slot].value = places->regs[step->a];
	} else if (step->kind == STEP_LOAD) {
		to = step->a;
		value = loaded(places, at);
	} else if (step->kind == STEP_SUM) {
		to = step->to;
		value = step->a == FROM_MEMORY ? loaded(places, at) :
						 sum(places, value, step->a, 1, 0);
		value = sum(places, value, step->b, step->times, step->constant);
	}

	for (int i = 0; i < NR_REGS; i++) {
		if (clobbered & BIT_ULL(i))
			places->regs[i] = made_of(insn->addr, i);
	}
	if (insn->effects.moved < NR_REGS && !instruction__is_call(insn))
		places->regs[insn->effects.moved].offset += (u64)insn->effects.by;
	if (to < NR_REGS)
		places->regs[to] = value;
}
