// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/bits.h>
#include "util/util.h"
#include "mem/resolve/names/loops.h"
#include "mem/resolve/names/state.h"

/* How many instructions may lie between a loop's counter and an address that is made of it. */
#define MAX_STEPS	6

enum motion {
	MOTION_NONE,
	MOTION_STEADY,
	MOTION_ANY,
};

struct listing {
	struct instruction *insns;
	size_t nr, max;
};

static int list_code(struct listing *listing, struct code *code, const struct code_range *range)
{
	struct instruction insn;

	for (u64 addr = range->start; addr < range->end && code__decode(code, addr, &insn);
	     addr += insn.decoded.length) {
		if (realloc_array_as_needed(listing->insns, listing->max, listing->nr, NULL))
			return -ENOMEM;
		listing->insns[listing->nr++] = insn;
	}
	return 0;
}

/*
 * Shrinks @range to the shortest span of a backward branch that has @addr in it.
 * Returns whether there is such a branch anywhere.
 */
static bool narrow_to_loop(struct code_range *range, const struct listing *listing, u64 addr)
{
	u64 entry = range->start;
	bool found = false;

	for (const struct instruction *insn = listing->insns; insn < listing->insns + listing->nr;
	     insn++) {
		u64 start = instruction__is_call(insn) ? 0 : instruction__target(insn);
		u64 end = insn->addr + insn->decoded.length;

		if (start < entry || start >= end)
			continue;
		found = true;
		if (start <= addr && addr < end && end - start < range->end - range->start)
			*range = (struct code_range){ start, end };
	}
	return found;
}

static bool has_same_registers(const struct memsample_operand *a, const struct memsample_operand *b)
{
	return a->base == b->base && a->base != MEMSAMPLE_REG_IP && a->segment == b->segment &&
	       a->index == b->index && a->shift == b->shift;
}

static void relate(struct mem_loop_access *access, const struct instruction *insn,
		   const struct instruction *sampled)
{
	const struct memsample_operand *own = insn->decoded.operand;
	const struct instruction *from = insn < sampled ? insn : sampled;
	const struct instruction *to = insn < sampled ? sampled : insn;
	u64 changed = 0;

	for (; from < to; from++) {
		if (from->decoded.flow != MEMSAMPLE_FLOW_NEXT)
			return;
		changed |= from->effects.clobbered | BIT_ULL(from->effects.moved);
	}
	access->is_sure = true;
	access->has_distance = sampled->decoded.nr_operands == 1 &&
			       has_same_registers(own, sampled->decoded.operand) &&
			       !(changed & ~BIT_ULL(NO_REG) &
				 (BIT_ULL(own->base) | BIT_ULL(own->index)));
	access->distance = own->disp - sampled->decoded.operand->disp;
}

/* How @reg, as the instruction at index @at finds it, changes from one round to the next. */
static enum motion motion_of(const struct listing *body, size_t at, u8 reg, int steps)
{
	for (size_t back = 1; reg < NR_REGS && back <= body->nr; back++) {
		size_t i = (at + body->nr - back) % body->nr;
		const struct instruction *insn = &body->insns[i];
		const struct memsample_step *step = &insn->step;
		enum motion a, b;

		if (insn->effects.moved == reg)
			return MOTION_STEADY;
		if (!(insn->effects.clobbered & BIT_ULL(reg)))
			continue;
		if (step->kind != STEP_SUM || step->to != reg || steps == MAX_STEPS)
			return MOTION_ANY;

		b = step->b == reg && i == at ? MOTION_ANY : motion_of(body, i, step->b, steps + 1);
		/* An instruction that finds its own result adds to that of the last round. */
		if (i == at && step->a == reg)
			return b == MOTION_NONE ? MOTION_STEADY : MOTION_ANY;
		a = motion_of(body, i, step->a, steps + 1);
		return a > b ? a : b;
	}
	return reg == FROM_MEMORY ? MOTION_ANY : MOTION_NONE;
}

static bool is_scan(const struct listing *body, const struct instruction *sampled)
{
	const struct memsample_operand *operand = sampled->decoded.operand;
	enum motion base, index;

	if (sampled->decoded.nr_operands != 1 || operand->base == MEMSAMPLE_REG_IP)
		return false;
	base = motion_of(body, sampled - body->insns, operand->base, 0);
	index = motion_of(body, sampled - body->insns, operand->index, 0);
	return (base > index ? base : index) == MOTION_STEADY;
}

static int list_accesses(struct mem_loop *loop, struct listing body,
			 const struct instruction *sampled, u64 ip)
{
	int nr_calls = 0;

	for (; body.insns->addr < loop->start; body.nr--)
		body.insns++;
	while (body.insns[body.nr - 1].addr >= loop->end)
		body.nr--;

	loop->is_scan = is_scan(&body, sampled);
	loop->accesses = calloc(body.nr, sizeof(*loop->accesses));
	if (!loop->accesses)
		return -ENOMEM;

	for (const struct instruction *insn = body.insns; insn < body.insns + body.nr; insn++) {
		struct mem_loop_access *access = &loop->accesses[loop->nr];

		if (insn->decoded.flow == MEMSAMPLE_FLOW_CALL && nr_calls < MEM_LOOP_CALLS)
			loop->calls[nr_calls++] = instruction__target(insn);
		if (insn->decoded.nr_operands != 1)
			continue;
		access->ip = ip + insn->addr - sampled->addr;
		access->size = insn->effects.size[0];
		access->is_store = insn->decoded.operand->op & MEMSAMPLE_STORE;
		relate(access, insn, sampled);
		loop->nr++;
	}
	return 0;
}

int mem_names__loop(struct mem_names *names, const struct mem_spot *spot, struct mem_loop *loop)
{
	struct code_key key = code_key(spot->code, spot->ip);
	struct listing listing = {};
	struct code_range range;
	struct code *code;
	u64 addr = 0;
	int err;

	*loop = (struct mem_loop){ .object = key.object, .start = key.offset, .end = key.offset };
	code = spot->exact ? codes__find(&names->codes, spot->code, spot->ip, &addr) : NULL;
	if (!code || !code__symbol(code, addr, &range))
		return 0;

	err = list_code(&listing, code, &range);
	for (size_t i = 0; !err && i < listing.nr; i++) {
		if (listing.insns[i].addr != addr)
			continue;
		loop->is_straight = !narrow_to_loop(&range, &listing, addr);
		loop->start = range.start;
		loop->end = range.end;
		err = list_accesses(loop, listing, &listing.insns[i], spot->ip);
	}
	free(listing.insns);
	return err;
}
