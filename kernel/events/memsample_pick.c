// SPDX-License-Identifier: GPL-2.0
/*
 * From a timer tick to an instruction, and from an instruction to an address.
 *
 * A CPU takes an interrupt once the oldest instruction has retired, so a tick
 * lands just after the access that stalled. The picker prefers that access,
 * and otherwise follows the code to the next one. A prefetch counts only if it
 * is what stalled. After a slow instruction, the time is no access's.
 *
 * Picking is guesswork. That is safe, because the address comes from decoding
 * again where the breakpoint fires. A breakpoint inside an instruction, or on
 * a path that is not taken, loses a sample and cannot make a false one.
 *
 * A pick "misses" if it has not run by the next tick. One that keeps missing
 * "rests": for some ticks, it is chosen only if there is nothing else.
 */
#include <linux/kernel.h>
#include <linux/math.h>
#include <linux/memsample_decode.h>
#include <linux/string.h>

#define READ_BOUNDARY	4096
#define WINDOW_BYTES	192
/* These bound the time spent in the interrupt. */
#define LOOP_INSNS	16
#define AHEAD_INSNS	128
#define AHEAD_BRANCHES	16

/* The search for one tick. Address 0 stands for no instruction. */
struct search {
	struct memsample_picker *picker;
	const struct memsample_regs *regs;
	unsigned int want;
	u64 ip;
	u64 resting;			/* the first candidate passed over for resting */
	enum memsample_skip skip;	/* the reason to give if nothing is found */
	/* A copy of some of the code */
	u64 window_start;
	size_t window_size;
	u8 window[WINDOW_BYTES];
};

/* A decoded instruction and its address. */
struct step {
	u64 addr;
	struct memsample_insn insn;
	enum memsample_skip skip;
};

static u64 narrow(u64 value, enum memsample_width width)
{
	if (width == MEMSAMPLE_S32)
		return (s32)value;
	return width == MEMSAMPLE_U32 ? (u32)value : value;
}

static u64 reg_value(const struct memsample_regs *regs, u8 reg)
{
	return reg == MEMSAMPLE_REG_NONE ? 0 : regs->reg[reg];
}

static const struct memsample_operand *wanted_operand(const struct memsample_insn *insn,
						      unsigned int want, unsigned int turn)
{
	for (unsigned int i = 0; i < insn->nr_operands; i++) {
		const struct memsample_operand *operand;

		operand = &insn->operand[(turn + i) % insn->nr_operands];
		if (operand->op & want & MEMSAMPLE_MODIFY)
			return operand;
	}
	return NULL;
}

static bool is_wanted_prefetch(const struct memsample_insn *insn, unsigned int want)
{
	return (want & MEMSAMPLE_LOAD) && memsample_insn_prefetches(insn);
}

enum memsample_skip memsample_resolve(const struct memsample_insn *insn,
				      const struct memsample_regs *regs, unsigned int want,
				      unsigned int turn, struct memsample_access *access)
{
	const struct memsample_operand *operand = wanted_operand(insn, want, turn);
	u64 index, offset;

	if (is_wanted_prefetch(insn, want))
		operand = &insn->operand[0];
	if (!operand)
		return MEMSAMPLE_SKIP_NO_ACCESS;
	if (insn->repeat != MEMSAMPLE_REG_NONE && !narrow(regs->reg[insn->repeat], operand->width))
		return MEMSAMPLE_SKIP_NO_ACCESS;

	index = narrow(reg_value(regs, operand->index), operand->index_width);
	offset = reg_value(regs, operand->base) + (index << operand->shift) + operand->disp;
	access->addr = reg_value(regs, operand->segment) + narrow(offset, operand->width);
	access->op = operand->op;
	return MEMSAMPLE_EXACT;
}

static struct memsample_miss *find_miss(struct memsample_picker *picker, u64 addr)
{
	for (size_t i = 0; i < ARRAY_SIZE(picker->missed); i++) {
		if (picker->missed[i].addr == addr)
			return &picker->missed[i];
	}
	return NULL;
}

/*
 * A pick that keeps missing rests for more and more ticks, so that a wrong
 * guess does not blind us to a loop. One miss is free: every loop ends.
 */
static void note_miss(struct memsample_picker *picker, u64 addr)
{
	static const u8 rest_ticks[] = { 0, 16, 64, 255 };
	struct memsample_miss *miss = find_miss(picker, addr);
	u8 strikes = 0;

	if (miss)
		strikes = min_t(u8, miss->strikes + 1, ARRAY_SIZE(rest_ticks) - 1);
	else
		miss = &picker->missed[ARRAY_SIZE(picker->missed) - 1];

	/* Newest first, so that the oldest is replaced. */
	memmove(&picker->missed[1], &picker->missed[0], (miss - picker->missed) * sizeof(*miss));
	picker->missed[0] = (struct memsample_miss) { addr, strikes, rest_ticks[strikes] };
}

static void start_tick(struct memsample_picker *picker)
{
	for (size_t i = 0; i < ARRAY_SIZE(picker->missed); i++) {
		if (picker->missed[i].rest)
			picker->missed[i].rest--;
	}
	if (picker->pending)
		note_miss(picker, picker->pending);
	picker->pending = 0;
}

void memsample_pick_done(struct memsample_picker *picker)
{
	struct memsample_miss *miss = find_miss(picker, picker->pending);

	if (miss)
		*miss = (struct memsample_miss) {};
	picker->pending = 0;
}

static void move_window(struct search *s, u64 addr)
{
	size_t first = min_t(size_t, WINDOW_BYTES, READ_BOUNDARY - addr % READ_BOUNDARY);

	s->window_start = addr;
	s->window_size = 0;
	if (!s->picker->read(s->picker, s->window, addr, first))
		return;
	s->window_size = first;
	if (first < WINDOW_BYTES &&
	    s->picker->read(s->picker, s->window + first, addr + first, WINDOW_BYTES - first))
		s->window_size = WINDOW_BYTES;
}

/* Returns whether the instruction's length is known. */
static bool step_to(struct search *s, u64 addr, struct step *step)
{
	u64 offset = addr - s->window_start;

	/* A short window ends where the readable code does. */
	if (offset >= s->window_size || offset > WINDOW_BYTES - MEMSAMPLE_INSN_MAX) {
		move_window(s, addr);
		offset = 0;
	}
	step->addr = addr;
	step->skip = memsample_decode(&step->insn, s->window + offset, s->window_size - offset);
	return step->insn.length;
}

static u64 next_addr(const struct step *step)
{
	return step->addr + step->insn.length;
}

static u64 target_addr(const struct step *step)
{
	return step->addr + step->insn.target;
}

static bool is_wanted(const struct search *s, const struct step *step)
{
	return !step->insn.slow && wanted_operand(&step->insn, s->want, 0);
}

/* The instruction accesses memory, or may, but its address can't be computed. */
static bool is_inexact(enum memsample_skip skip)
{
	return skip > MEMSAMPLE_SKIP_HINT;
}

static bool is_resting(struct search *s, u64 addr)
{
	struct memsample_miss *miss = find_miss(s->picker, addr);

	if (!miss || !miss->rest)
		return false;
	s->resting = s->resting ?: addr;
	return true;
}

/* What the code before the IP holds. */
struct behind {
	struct step last;	/* it ends at the IP, or at a conditional branch that does */
	u64 access;		/* the nearest wanted access, however far back */
	bool slow;		/* such an instruction leads to the IP, with no access between */
};

/* A few quick instructions may retire together with the slow one. */
static bool leaves_slow(const struct step *step, bool was_slow)
{
	return step->insn.slow || (was_slow && step->skip == MEMSAMPLE_SKIP_NO_ACCESS &&
				   step->insn.flow <= MEMSAMPLE_FLOW_BRANCH);
}

/*
 * Variable-length code can't be decoded backwards. But decoding forwards from
 * any byte soon falls into step, and it has if it arrives exactly at the IP.
 */
static bool sweep(struct search *s, u64 addr, struct behind *behind)
{
	u64 own_page = round_down(s->ip, READ_BOUNDARY);
	struct step step;

	*behind = (struct behind) {};
	while ((s64)(s->ip - addr) > 0) {
		if (!step_to(s, addr, &step)) {
			if (s->window_size)
				addr += memsample_insn_align;
			else
				addr = addr < own_page ? own_page : s->ip;
			*behind = (struct behind) {};
			continue;
		}
		addr = next_addr(&step);
		/* A compare and its branch retire as one, so the compare counts as last. */
		if (step.insn.flow != MEMSAMPLE_FLOW_BRANCH || addr != s->ip)
			behind->last = step;
		if (is_wanted(s, &step))
			behind->access = step.addr;
		behind->slow = leaves_slow(&step, behind->slow);
	}
	return addr == s->ip;
}

static void look_behind(struct search *s, struct behind *behind)
{
	static const u8 distances[] = { 48, 31, 22, 13 };

	for (size_t i = 0; i < ARRAY_SIZE(distances); i++) {
		u64 distance = round_down(distances[i], memsample_insn_align);

		if (s->ip >= distance && sweep(s, s->ip - distance, behind))
			return;
	}
	*behind = (struct behind) {};
}

/* At the head of a short loop, what ran last is the loop's end and not the code above. */
static void look_around_loop(struct search *s, struct behind *behind)
{
	struct step step, last = {};
	u64 addr = s->ip;
	bool slow = false;

	for (int i = 0; i < LOOP_INSNS && step_to(s, addr, &step); i++) {
		bool jump = step.insn.flow == MEMSAMPLE_FLOW_JUMP;

		if ((jump || step.insn.flow == MEMSAMPLE_FLOW_BRANCH) &&
		    target_addr(&step) <= s->ip) {
			if (target_addr(&step) == s->ip) {
				behind->last = last;
				behind->slow = slow;
			}
			return;
		}
		if (jump || step.insn.flow == MEMSAMPLE_FLOW_END)
			return;
		last = step;
		slow = leaves_slow(&step, slow);
		addr = next_addr(&step);
	}
}

/* The branches that a walk has met, and the ways that it has yet to try. */
struct paths {
	u64 met[AHEAD_BRANCHES];
	u64 untried[AHEAD_BRANCHES];
	unsigned int nr_met, nr_untried;
	bool called;
};

static u64 backtrack(struct paths *paths)
{
	return paths->nr_untried ? paths->untried[--paths->nr_untried] : 0;
}

static u64 fork_path(struct paths *paths, u64 likely, u64 unlikely)
{
	paths->untried[paths->nr_untried++] = unlikely;
	return likely;
}

/* Returns where to look after @step. */
static u64 follow(const struct search *s, struct paths *paths, const struct step *step)
{
	u64 next = next_addr(step), target = target_addr(step);

	if (step->insn.flow == MEMSAMPLE_FLOW_NEXT ||
	    step->insn.flow == MEMSAMPLE_FLOW_CALL_INDIRECT)
		return next;

	for (unsigned int i = 0; i < paths->nr_met; i++) {
		if (paths->met[i] != step->addr)
			continue;
		/* A loop. If its accesses are inexact, don't charge their time to later code. */
		return is_inexact(s->skip) ? 0 : backtrack(paths);
	}
	if (paths->nr_met == AHEAD_BRANCHES)
		return backtrack(paths);
	paths->met[paths->nr_met++] = step->addr;

	switch (step->insn.flow) {
	case MEMSAMPLE_FLOW_BRANCH:
		/* Compilers lay code out so that loops go back and other branches are rare. */
		if (target < next)
			return fork_path(paths, target, next);
		return fork_path(paths, next, target);
	case MEMSAMPLE_FLOW_CALL:
		paths->called = true;
		return fork_path(paths, target, next);
	case MEMSAMPLE_FLOW_JUMP:
		return target;
	default:
		if (paths->called)
			return backtrack(paths);
		/* A leaf function's return address is still in its register. */
		return reg_value(s->regs, step->insn.link) ?: backtrack(paths);
	}
}

static u64 look_ahead(struct search *s)
{
	struct paths paths = {};
	u64 addr = s->ip;
	struct step step;

	for (int i = 0; i < AHEAD_INSNS && addr; i++) {
		bool known = step_to(s, addr, &step);

		if (is_wanted(s, &step) && (addr == s->ip || !is_resting(s, addr)))
			return addr;
		if (step.skip > s->skip && !is_inexact(s->skip))
			s->skip = step.skip;
		/* If an access on this path is resting, the path is not being taken. */
		addr = known && !is_wanted(s, &step) ? follow(s, &paths, &step) : backtrack(&paths);
	}
	return 0;
}

/* A string instruction is interrupted part of the way, so the time is its own. */
static bool is_repeating(struct search *s)
{
	struct memsample_access access;
	struct step step;

	return step_to(s, s->ip, &step) && step.insn.repeat != MEMSAMPLE_REG_NONE &&
	       !memsample_resolve(&step.insn, s->regs, s->want, 0, &access);
}

static u64 choose(struct search *s)
{
	struct behind behind;
	u64 ahead;

	look_behind(s, &behind);
	if (is_repeating(s))
		return s->ip;
	look_around_loop(s, &behind);
	if (behind.slow)
		return 0;

	if (behind.last.insn.flow == MEMSAMPLE_FLOW_NEXT) {
		bool wanted = is_wanted(s, &behind.last) ||
			      is_wanted_prefetch(&behind.last.insn, s->want);

		if (wanted && !is_resting(s, behind.last.addr))
			return behind.last.addr;
		/* Don't charge a gather's time to some other access. */
		if (is_inexact(behind.last.skip) && behind.last.skip != MEMSAMPLE_SKIP_UNKNOWN) {
			s->skip = behind.last.skip;
			return 0;
		}
	}

	ahead = look_ahead(s);
	if (ahead || is_inexact(s->skip))
		return ahead ?: s->resting;
	if (behind.access && !is_resting(s, behind.access))
		return behind.access;
	return s->resting;
}

enum memsample_skip memsample_pick(struct memsample_picker *picker,
				   const struct memsample_regs *regs, unsigned int want, u64 *pick)
{
	struct search s = {
		.picker = picker,
		.regs = regs,
		.want = want,
		.ip = regs->reg[MEMSAMPLE_REG_IP],
		.skip = MEMSAMPLE_SKIP_NO_ACCESS,
	};

	start_tick(picker);
	*pick = choose(&s);
	if (!*pick)
		return s.skip;
	if (*pick != s.ip)
		picker->pending = *pick;
	return MEMSAMPLE_EXACT;
}
