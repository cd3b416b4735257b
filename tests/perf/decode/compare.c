// SPDX-License-Identifier: GPL-2.0
/*
 * usage: objdump ... | compare [-v]
 *
 * Decodes each instruction of a listing, with random registers, and compares
 * its length, accesses and control flow with what the listing's text says.
 * Prints the disagreements, with -v the skipped instructions too, and then the
 * numbers of instructions, of those that name memory, of those that were
 * decoded exactly, and of disagreements.
 */
#include <inttypes.h>
#include <stdio.h>

#include "random.h"
#include "reference.h"

struct totals {
	unsigned long insns, memory, exact, disagreements;
};

static bool has_access(const struct reference *ref, const struct memsample_access *access)
{
	for (unsigned int i = 0; i < ref->nr_accesses; i++) {
		if (ref->access[i].addr == access->addr && ref->access[i].op == access->op)
			return true;
	}
	return false;
}

static const char *compare_accesses(const struct reference *ref, const struct memsample_insn *insn,
				    const struct memsample_regs *regs)
{
	if (ref->inexact || ref->nr_accesses != insn->nr_operands)
		return "number of accesses";
	if (ref->repeat != insn->repeat)
		return "repetition";

	for (unsigned int turn = 0; turn < insn->nr_operands; turn++) {
		struct memsample_access access;

		if (memsample_resolve(insn, regs, MEMSAMPLE_MODIFY, turn, &access) ||
		    !has_access(ref, &access))
			return "address or operation";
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

/* Returns what the two disagree about, if anything. */
static const char *compare(const struct listed_insn *listed, const struct reference *ref,
			   const struct memsample_insn *insn, enum memsample_skip skip,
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
	if (skip == MEMSAMPLE_EXACT)
		return compare_accesses(ref, insn, regs);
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
	struct reference ref = { .repeat = MEMSAMPLE_REG_NONE };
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
	skip = memsample_decode(&insn, listed.code, MEMSAMPLE_INSN_MAX);
	difference = compare(&listed, &ref, &insn, skip, regs);

	totals->insns++;
	totals->memory += names_memory(&ref);
	totals->exact += skip == MEMSAMPLE_EXACT;
	totals->disagreements += !!difference;
	if (difference)
		printf("%s: %s", difference, line);
	else if (verbose && skip && names_memory(&ref))
		printf("skipped for reason %d: %s", skip, line);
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

	printf("%lu %lu %lu %lu\n", totals.insns, totals.memory, totals.exact,
	       totals.disagreements);
	return totals.disagreements || !totals.insns;
}
