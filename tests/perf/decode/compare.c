// SPDX-License-Identifier: GPL-2.0
/*
 * usage: objdump ... | compare [-v]
 *
 * Decodes each instruction of a listing, with random registers, and compares
 * its length, accesses, control flow and effects with what the listing's text
 * says. Prints the disagreements, with -v the skipped instructions too, and then
 * the numbers of instructions, of those that name memory, of those that were
 * decoded exactly, of those with a size, of instructions with known effects,
 * and of disagreements.
 */
#include <inttypes.h>
#include <stdio.h>

#include "arch.h"
#include "random.h"
#include "reference.h"

struct totals {
	unsigned long insns, memory, exact, sized, known, disagreements;
};

static bool has_access(const struct reference *ref, const struct memsample_access *access, u16 size)
{
	for (unsigned int i = 0; i < ref->nr_accesses; i++) {
		if (ref->access[i].addr == access->addr && ref->access[i].op == access->op &&
		    (!ref->size[i] || !size || ref->size[i] == size))
			return true;
	}
	return false;
}

static const char *compare_accesses(const struct reference *ref, const struct memsample_insn *insn,
				    const struct memsample_effects *effects,
				    const struct memsample_regs *regs)
{
	if (ref->inexact || ref->nr_accesses != insn->nr_operands)
		return "number of accesses";
	if (ref->repeat != insn->repeat)
		return "repetition";

	for (unsigned int turn = 0; turn < insn->nr_operands; turn++) {
		struct memsample_access access;

		if (arch->resolve(insn, regs, MEMSAMPLE_MODIFY, turn, &access) ||
		    !has_access(ref, &access, 0))
			return "address or operation";
		if (!has_access(ref, &access, effects->size[turn]))
			return "size";
	}
	return NULL;
}

static bool names_memory(const struct reference *ref)
{
	return ref->nr_accesses || ref->inexact;
}

static bool is_direct(enum memsample_flow flow)
{
	return flow == MEMSAMPLE_FLOW_BRANCH || flow == MEMSAMPLE_FLOW_JUMP ||
	       flow == MEMSAMPLE_FLOW_CALL;
}

static const char *compare_effects(const struct reference *ref,
				   const struct memsample_effects *effects)
{
	u64 written = effects->clobbered;

	if (written == ~0ULL)
		return NULL;
	if (effects->computed_jump != ref->computed_jump)
		return "computed jump";
	if (effects->moved != MEMSAMPLE_REG_NONE) {
		if (effects->moved != ref->moved || effects->by != ref->by)
			return "moved register";
		written |= 1ULL << effects->moved;
	}
	if (ref->written & ~written)
		return "written registers";
	return written == ref->written || ref->writes_more ? NULL : "unwritten registers";
}

/* Crosses off the offset that @priv points to. */
static void cross_off(s64 offset, void *priv)
{
	s64 *wanted = priv;

	if (offset == *wanted)
		*wanted = INT64_MIN;
}

static bool scan_finds(const struct listed_insn *listed, u64 target)
{
	s64 wanted = target - listed->addr;

	/* The scan is not meant to find x86's short branches. */
	if (arch->insn_align == 1 &&
	    wanted == (s64)listed->length + (s8)listed->code[listed->length - 1])
		return true;
	arch->scan_targets(listed->code, listed->length, cross_off, &wanted);
	return wanted == INT64_MIN;
}

/* Returns what the two disagree about, if anything. */
static const char *compare(const struct listed_insn *listed, const struct reference *ref,
			   const struct memsample_insn *insn, enum memsample_skip skip,
			   const struct memsample_effects *effects,
			   const struct memsample_regs *regs)
{
	if (insn->length && insn->length != listed->length)
		return "length";
	if (skip == MEMSAMPLE_SKIP_UNKNOWN)
		return NULL;
	if (insn->flow != ref->flow)
		return "flow";
	if (is_direct(ref->flow) && listed->addr + insn->target != ref->target)
		return "target";
	if ((is_direct(ref->flow) || ref->takes_address) && !scan_finds(listed, ref->target))
		return "scan for targets";
	if (compare_effects(ref, effects))
		return compare_effects(ref, effects);
	if (skip == MEMSAMPLE_EXACT)
		return compare_accesses(ref, insn, effects, regs);
	return names_memory(ref) == (skip == MEMSAMPLE_SKIP_NO_ACCESS) ? "use of memory" : NULL;
}

/* An instruction's line is "address:\tcode\ttext". */
static bool read_line(struct listed_insn *listed, char *line)
{
	char *hex;

	*listed = (struct listed_insn) { .addr = strtoull(line, &hex, 16) };
	if (strncmp(hex, ":\t", 2))
		return false;
	listed->text = strchr(hex + 2, '\t');
	if (!listed->text++)
		return false;
	listed->text[strcspn(listed->text, "\n")] = '\0';
	read_code(listed, hex + 2);
	return true;
}

static void check_line(const char *line, struct memsample_regs *regs, struct totals *totals,
		       bool verbose)
{
	struct reference ref = { .repeat = MEMSAMPLE_REG_NONE, .moved = MEMSAMPLE_REG_NONE };
	struct memsample_effects effects;
	struct listed_insn listed;
	struct memsample_insn insn;
	enum memsample_skip skip;
	const char *difference;

	if (!read_line(&listed, strdupa(line)))
		return;
	regs->reg[random_below(MEMSAMPLE_NR_REGS)] = random_u64();
	regs->reg[MEMSAMPLE_REG_IP] = listed.addr;
	if (!read_reference(&ref, &listed, regs))
		return;

	/* The decoder gets more bytes than it needs, as it does in the kernel. */
	skip = arch->decode(&insn, listed.code, MEMSAMPLE_INSN_MAX);
	arch->effects(&effects, listed.code, MEMSAMPLE_INSN_MAX);
	difference = compare(&listed, &ref, &insn, skip, &effects, regs);

	totals->insns++;
	totals->memory += names_memory(&ref);
	totals->exact += skip == MEMSAMPLE_EXACT;
	totals->sized += !!effects.size[0];
	totals->known += effects.clobbered != ~0ULL;
	totals->disagreements += !!difference;
	if (difference)
		printf("%s: %s", difference, line);
	else if (verbose && skip && names_memory(&ref))
		printf("skipped for reason %d: %s", skip, line);
	else if (verbose && effects.clobbered == ~0ULL)
		printf("unknown effects: %s", line);
}

int main(int argc, char **argv)
{
	bool verbose = argc > 1 && !strcmp(argv[1], "-v");
	struct memsample_regs regs;
	struct totals totals = {};
	char *line = NULL;
	size_t size;

	random_regs(&regs);
	while (getline(&line, &size, stdin) > 0)
		check_line(line, &regs, &totals, verbose);
	free(line);

	printf("%lu %lu %lu %lu %lu %lu\n", totals.insns, totals.memory, totals.exact,
	       totals.sized, totals.known, totals.disagreements);
	return totals.disagreements || !totals.insns;
}
