// SPDX-License-Identifier: GPL-2.0
/*
 * From a tick's registers to an access.
 *
 * The picker's choice is a guess. It becomes a sample here only if the thread
 * surely ran from the pick to the tick's IP, or will from the IP to the pick,
 * and the instructions in between leave the address's registers known.
 */
#include <errno.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include "util/mem/record/ticks/code/binary.h"
#include "util/mem/record/ticks/counts.h"
#include "util/mem/record/ticks/code/flow.h"
#include "util/mem/record/ticks/place.h"

#define PATH_BYTES	96

/* The code from the lower of the IP and the pick, up to the end of the other. */
struct path {
	const struct memsample_arch *arch;
	u64 start;
	size_t size;
	u8 code[PATH_BYTES];
};

static bool read_for_picker(struct memsample_picker *picker, void *to, u64 from, size_t size)
{
	struct tick_thread *thread = container_of(picker, struct tick_thread, picker);

	return tick_process__read_code(thread->process, thread->picking, to, from, size);
}

static u64 registers_of(const struct memsample_insn *insn)
{
	u64 used = BIT_ULL(insn->repeat);

	for (int i = 0; i < insn->nr_operands + memsample_insn_prefetches(insn); i++) {
		const struct memsample_operand *operand = &insn->operand[i];

		used |= BIT_ULL(operand->segment) | BIT_ULL(operand->base) |
			BIT_ULL(operand->index);
	}
	return used & ~BIT_ULL(MEMSAMPLE_REG_NONE);
}

/*
 * Turns @regs into those at the other end of the first @size bytes of @path:
 * forwards if @direction is 1, backwards if -1. Fails if any of @needed is lost.
 */
static bool carry_registers(const struct path *path, size_t size, int direction, u64 needed,
			    struct memsample_regs *regs)
{
	struct memsample_effects effects;
	struct memsample_insn insn;
	size_t at;

	for (at = 0; at < size; at += insn.length) {
		path->arch->decode(&insn, path->code + at, path->size - at);
		path->arch->effects(&effects, path->code + at, path->size - at);

		/* Behind, a branch is known not to have been taken. Ahead, it may yet be. */
		if (insn.flow != MEMSAMPLE_FLOW_NEXT &&
		    (direction > 0 || insn.flow != MEMSAMPLE_FLOW_BRANCH))
			return false;
		if (!insn.length || (effects.clobbered & (needed | BIT_ULL(MEMSAMPLE_REG_IP))))
			return false;
		if (effects.moved != MEMSAMPLE_REG_NONE)
			regs->reg[effects.moved] += direction * effects.by;
	}
	return at == size;
}

/* A string instruction or a system call may be at the IP again after it has changed registers. */
static bool may_have_begun(struct tick_thread *thread, const struct memsample_arch *arch, u64 ip)
{
	struct memsample_effects effects;
	struct memsample_insn insn;
	u8 code[MEMSAMPLE_INSN_MAX];

	if (!read_for_picker(&thread->picker, code, ip, sizeof(code)))
		return true;

	arch->decode(&insn, code, sizeof(code));
	arch->effects(&effects, code, sizeof(code));
	return insn.repeat != MEMSAMPLE_REG_NONE || (effects.clobbered & BIT_ULL(MEMSAMPLE_REG_IP));
}

static bool came_from_above(const struct tick_code *code, const struct memsample_arch *arch,
			    u64 pick, u64 ip)
{
	u64 addr;

	return tick_binary__address(code->binary, tick_code__offset(code, pick), &addr) &&
	       tick_flow__has_one_way(code->binary, arch, addr, addr + (ip - pick));
}

/*
 * Whether the process still has these bytes: a debugger or a compiler may have
 * changed them. Where it can't be asked, code from a file is taken to be intact.
 */
static int check_code(struct tick_thread *thread, const struct tick_code *code,
		      const u8 *expected, u64 addr, size_t size)
{
	u8 now[PATH_BYTES];
	int skip = tick_process__read(thread->process, now, addr, size);

	if (skip)
		return code->binary && skip != TICK_SKIP_CODE_CHANGED ? 0 : skip;
	return memcmp(now, expected, size) ? TICK_SKIP_CODE_CHANGED : 0;
}

/* Generated code may have been other code at the tick, so it is never read in hindsight. */
static bool registers_at_pick(struct tick_thread *thread, const struct memsample_arch *arch,
			      const struct tick_pick *pick, u64 needed, struct memsample_regs *regs)
{
	const struct tick_code *code = thread->picking;
	u64 ip = regs->reg[MEMSAMPLE_REG_IP];
	struct path path = { .arch = arch, .start = min(ip, pick->ip) };
	size_t distance = max(ip, pick->ip) - path.start;
	bool ahead = pick->ip >= ip;

	path.size = distance + (ahead ? pick->length : 0);
	if (!code->binary || path.size > PATH_BYTES ||
	    !tick_process__read_code(thread->process, code, path.code, path.start, path.size))
		return false;

	regs->reg[MEMSAMPLE_REG_IP] = pick->ip;
	return carry_registers(&path, distance, ahead ? 1 : -1, needed, regs) &&
	       (ahead || (came_from_above(code, arch, pick->ip, ip) &&
			  !may_have_begun(thread, arch, ip))) &&
	       !check_code(thread, code, path.code, path.start, path.size);
}

static int add_segment_base(struct tick_thread *thread, const struct memsample_arch *arch,
			    u64 needed, struct memsample_regs *regs)
{
	u64 missing = needed & arch->unsampled;

	if (missing == BIT_ULL(MEMSAMPLE_REG_FS_BASE) && tick_thread__add_tls_base(thread, regs))
		return 0;
	if (!missing)
		return 0;
	return thread->process->mem == -EACCES ? TICK_SKIP_FORBIDDEN : TICK_SKIP_SEGMENT;
}

static int resolve(struct tick_thread *thread, const struct memsample_arch *arch,
		   const struct memsample_insn *insn, const struct memsample_regs *regs,
		   unsigned int want, struct tick_place *place)
{
	/* The odd bits of a counter would fall in step with a loop of two instructions. */
	unsigned int turn = thread->turn++ * 0x9e3779b9 >> 31;

	place->exact = true;
	return arch->resolve(insn, regs, want, turn, &place->access);
}

int tick_thread__place_tick(struct tick_thread *thread, const struct memsample_arch *arch,
			    struct memsample_regs *regs, unsigned int want,
			    struct tick_place *place)
{
	u64 ip = regs->reg[MEMSAMPLE_REG_IP];
	struct tick_pick *pick = &place->pick;
	struct memsample_regs at_pick;
	struct memsample_insn insn;
	size_t size;
	int skip;

	*place = (struct tick_place){};
	skip = tick_process__code(thread->process, ip, &thread->picking);
	if (skip)
		return skip;

	thread->picker.read = read_for_picker;
	skip = arch->pick(&thread->picker, regs, want, &pick->ip);
	if (skip == MEMSAMPLE_SKIP_UNKNOWN)
		return tick_process__read(thread->process, pick->code, ip, 1) ?: skip;
	if (skip)
		return skip;

	size = min_t(u64, sizeof(pick->code), thread->picking->mapping.end - pick->ip);
	if (!read_for_picker(&thread->picker, pick->code, pick->ip, size) ||
	    (arch->decode(&insn, pick->code, size) && !memsample_insn_prefetches(&insn)))
		return TICK_SKIP_CODE_CHANGED;
	pick->length = insn.length;

	skip = add_segment_base(thread, arch, registers_of(&insn), regs);
	at_pick = *regs;
	if (skip || !registers_at_pick(thread, arch, pick,
				       registers_of(&insn) & ~BIT_ULL(MEMSAMPLE_REG_IP), &at_pick))
		return skip;

	place->is_ahead = pick->ip >= ip;
	return resolve(thread, arch, &insn, &at_pick, want, place);
}

int tick_thread__place_hit(struct tick_thread *thread, const struct memsample_arch *arch,
			   struct memsample_regs *regs, unsigned int want,
			   struct tick_place *place)
{
	const struct tick_pick *pick = &place->pick;
	const struct tick_code *code;
	struct memsample_insn insn;

	if (regs->reg[MEMSAMPLE_REG_IP] != pick->ip)
		return TICK_SKIP_NOT_REACHED;

	place->is_ahead = true;
	arch->decode(&insn, pick->code, pick->length);
	return tick_process__code(thread->process, pick->ip, &code) ?:
	       check_code(thread, code, pick->code, pick->ip, pick->length) ?:
	       add_segment_base(thread, arch, registers_of(&insn), regs) ?:
	       resolve(thread, arch, &insn, regs, want, place);
}
