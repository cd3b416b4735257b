// SPDX-License-Identifier: GPL-2.0
/* Finds the function's blocks, and runs them until what they start with stops changing. */
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/symbol.h"
#include "mem/resolve/code/flow.h"

#define MAX_INSTRUCTIONS	50000

struct node {
	struct instruction insn;	/* starts with the key */
	bool is_valid, goes_on;
	bool starts_block, in_table;
	struct block *block;
};

struct block {
	struct code_range range;
	bool in_table;			/* nothing leads here but perhaps a computed jump */
	bool reached, changed;
	struct flow_state state;
};

struct run {
	struct flow *flow;
	const struct step_arch *arch;
	struct mem_set nodes;
	struct block *blocks;
	size_t nr_blocks;
	bool has_table;
};

static bool is_inside(const struct flow *flow, u64 addr)
{
	for (size_t i = 0; i < flow->nr_ranges; i++) {
		if (code_range__has(&flow->ranges[i], addr))
			return true;
	}
	return flow->leaves;
}

/* What follows a call to one of these has nothing to do with it. */
static bool never_returns(struct code *code, u64 function)
{
	static const char * const prefixes[] = {
		"__assert_fail", "__GI___assert_fail", "__stack_chk_fail", "__libc_fatal",
		"__GI___libc_fatal", "abort@", "exit@", "_Unwind_Resume", "__cxa_throw",
		"std::__throw_", "std::terminate", "core::panicking::",
	};
	struct symbol *symbol = code__symbol(code, function, NULL);

	for (size_t i = 0; symbol && i < ARRAY_SIZE(prefixes); i++) {
		if (strstarts(symbol->name, prefixes[i]))
			return true;
	}
	return false;
}

static bool goes_on(struct code *code, const struct instruction *insn)
{
	if (insn->decoded.flow == MEMSAMPLE_FLOW_CALL)
		return !never_returns(code, instruction__target(insn));
	return insn->decoded.flow != MEMSAMPLE_FLOW_JUMP &&
	       insn->decoded.flow != MEMSAMPLE_FLOW_END;
}

static u64 jump_target(const struct instruction *insn)
{
	return instruction__is_call(insn) ? 0 : instruction__target(insn);
}

static u64 end_of(const struct instruction *insn)
{
	return insn->addr + insn->decoded.length;
}

static struct node *add_node(struct run *run, u64 addr)
{
	struct node *node = mem_set__findnew(&run->nodes, &addr);

	return IS_ERR(node) || run->nodes.nr > MAX_INSTRUCTIONS ? NULL : node;
}

/* Decodes the nodes from index @next on, and adds those that they lead to. */
static bool discover(struct run *run, u32 next)
{
	struct flow *flow = run->flow;

	for (; next < run->nodes.nr; next++) {
		struct node *node = mem_set__entry(&run->nodes, next);
		u64 target, end;
		bool on;

		node->is_valid = code__decode(flow->code, node->insn.addr, &node->insn);
		if (!node->is_valid)
			continue;
		run->has_table |= node->insn.effects.computed_jump;
		target = jump_target(&node->insn);
		end = end_of(&node->insn);
		on = goes_on(flow->code, &node->insn) && is_inside(flow, end);
		node->goes_on = on;

		if (on && !add_node(run, end))
			return false;
		if (target && is_inside(flow, target)) {
			node = add_node(run, target);
			if (!node)
				return false;
			node->starts_block = true;
		}
	}
	return true;
}

static bool is_padding(const struct instruction *insn)
{
	return insn->decoded.flow == MEMSAMPLE_FLOW_NEXT && !insn->decoded.nr_operands &&
	       !insn->effects.clobbered && insn->effects.moved == NO_REG;
}

/* The cases of a switch are whatever nothing else leads to. */
static bool discover_cases(struct run *run, const struct code_range *range)
{
	struct instruction insn;

	for (u64 addr = range->start; addr < range->end; addr = end_of(&insn)) {
		struct node *node;

		if (!code__decode(run->flow->code, addr, &insn))
			break;
		if (is_padding(&insn) || mem_set__find(&run->nodes, &addr))
			continue;
		node = add_node(run, addr);
		if (!node)
			return false;
		node->starts_block = true;
		node->in_table = true;
		if (!discover(run, run->nodes.nr - 1))
			return false;
	}
	return true;
}

static struct node *node_at(struct run *run, u64 addr)
{
	return mem_set__find(&run->nodes, &addr);
}

/* The next in the same block, or NULL. */
static struct node *node_after(struct run *run, const struct node *node)
{
	struct node *next = node->goes_on ? node_at(run, end_of(&node->insn)) : NULL;

	return next && !next->starts_block ? next : NULL;
}

static bool make_blocks(struct run *run)
{
	struct node *nodes = run->nodes.entries;
	u64 *starts = calloc(run->nodes.nr, sizeof(*starts));

	if (!starts)
		return false;
	for (u32 i = 0; i < run->nodes.nr; i++) {
		if (nodes[i].starts_block)
			starts[run->nr_blocks++] = nodes[i].insn.addr;
	}
	qsort(starts, run->nr_blocks, sizeof(*starts), mem_compare_keys);

	run->blocks = calloc(run->nr_blocks, sizeof(*run->blocks));
	for (size_t i = 0; run->blocks && i < run->nr_blocks; i++) {
		struct node *node = node_at(run, starts[i]);

		node->block = &run->blocks[i];
		run->blocks[i].in_table = node->in_table;
		run->blocks[i].range.start = starts[i];
		for (; node; node = node_after(run, node))
			run->blocks[i].range.end = end_of(&node->insn);
	}
	free(starts);
	return run->blocks;
}

static void flow_into(struct run *run, struct block *block, const struct flow_state *state,
		      u64 from)
{
	if (block->reached) {
		block->changed |= flow_state__merge(&block->state, state, run->arch,
						    /*loop=*/block->range.start <= from);
		return;
	}
	block->state = *state;
	block->reached = true;
	block->changed = true;
	flow_state__merge(&block->state, state, run->arch, /*loop=*/false);
}

static void pass_on(struct run *run, const struct node *node, const struct flow_state *state)
{
	const struct instruction *insn = &node->insn;
	struct node *next = jump_target(insn) ? node_at(run, jump_target(insn)) : NULL;

	if (next && next->block)
		flow_into(run, next->block, state, insn->addr);

	next = node->goes_on ? node_at(run, end_of(insn)) : NULL;
	if (next && next->block)
		flow_into(run, next->block, state, insn->addr);

	for (size_t i = 0; insn->effects.computed_jump && i < run->nr_blocks; i++) {
		if (run->blocks[i].in_table)
			flow_into(run, &run->blocks[i], state, 0);
	}
}

static void run_block(struct run *run, struct block *block, bool settled)
{
	struct node *node = node_at(run, block->range.start);
	struct flow_state state = block->state;
	struct flow *flow = run->flow;

	block->changed = false;
	flow->run = block->range.start;
	if (flow->typing)
		flow->typing->enter(flow->typing, &block->range);

	for (; node && node->is_valid; node = node_after(run, node)) {
		if (flow->typing)
			flow->typing->before(flow->typing, node->insn.addr, &state);
		if (settled)
			flow->visit(flow, &node->insn, &state);
		flow_state__execute(&state, &node->insn, run->arch, flow->typing);
		if (!settled)
			pass_on(run, node, &state);
	}
}

static void settle(struct run *run)
{
	struct flow_state start;
	bool again = true;

	flow_state__init(&start, run->arch);
	flow_into(run, node_at(run, run->flow->entry)->block, &start, 0);

	/* A merge only ever forgets, so this ends. */
	while (again) {
		again = false;
		for (size_t i = 0; i < run->nr_blocks; i++) {
			if (run->blocks[i].changed) {
				run_block(run, &run->blocks[i], /*settled=*/false);
				again = true;
			}
		}
	}
}

void flow__run(struct flow *flow)
{
	struct run run = { .flow = flow, .arch = flow->arch ?: flow->code->codes->arch };
	struct node *first;
	bool found;

	if (!run.arch)
		return;
	mem_set__init(&run.nodes, sizeof(struct node), sizeof(u64));
	first = add_node(&run, flow->entry);
	if (first)
		first->starts_block = true;

	found = first && discover(&run, 0);
	for (size_t i = 0; found && run.has_table && i < flow->nr_ranges; i++)
		found = discover_cases(&run, &flow->ranges[i]);

	if (found && make_blocks(&run)) {
		settle(&run);
		for (size_t i = 0; i < run.nr_blocks; i++) {
			if (run.blocks[i].reached)
				run_block(&run, &run.blocks[i], /*settled=*/true);
		}
	}
	free(run.blocks);
	mem_set__exit(&run.nodes);
}
