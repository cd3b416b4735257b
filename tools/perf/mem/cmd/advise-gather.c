// SPDX-License-Identifier: GPL-2.0
/* The one place where the reports meet: their findings become perf mem advise's actions. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/session.h"
#include "mem/cmd/advise-gather.h"
#include "mem/cmd/steps.h"
#include "mem/report/advise/actions.h"
#include "mem/report/data/data.h"
#include "mem/report/nodes/nodes.h"
#include "mem/report/pages/pages.h"
#include "mem/report/share/results.h"

/* With fewer accesses, "nothing would pay" says more of the run than of the program. */
#define FEW_ACCESSES	50

#define NEEDS_REBUILD	"it takes a rebuild to try"
#define NEEDS_ROOT	"it takes a setting of root's to try"
#define UNNAMED_FIX	\
	"give what each thread writes there a cache line of its own. The evidence has the lines of source"
/* A tick comes after the instruction that stalled, by at most so many bytes of code. */
#define MAX_SKID	24

struct instruction {
	u64 ip;
	u64 samples, in_findings;
	bool is_atomic;
};

struct reports {
	struct mem_reader *reader;
	struct share *share;
	struct mem_data data;
	struct mem_pages pages;
	struct mem_nodes nodes;
	bool has_nodes;
	struct mem_set instructions;
};

static int feed(const struct mem_access *access, void *priv)
{
	struct reports *all = priv;
	struct instruction *instruction = mem_set__findnew(&all->instructions, &access->ip);
	const struct mem_layout *layout = NULL;
	bool has_node;

	if (IS_ERR(instruction))
		return -ENOMEM;
	instruction->samples++;
	instruction->is_atomic |= access->data_src.mem_lock & PERF_MEM_LOCK_LOCKED;
	if (access->paddr)
		layout = perf_env__mem_layout(all->nodes.env);
	has_node = layout && layout->nr_ranges;
	all->has_nodes |= has_node;
	return share__add(access, all->share) ?: mem_data__add(access, &all->data) ?:
	       mem_pages__add(access, &all->pages) ?:
	       (has_node ? mem_nodes__add(access, &all->nodes) : 0);
}

static int note_gap(struct advise *advise, enum advise_kind kind, const char *why)
{
	if (!why)
		return 0;

	advise->gaps[kind] = strndup(why, strlen(why) - (why[strlen(why) - 1] == '.'));
	return advise->gaps[kind] ? 0 : -ENOMEM;
}

/* Each thread can have a counter of its own. Locks and data are there for threads to meet at. */
static bool is_partial(const struct share_result *result)
{
	return !result->is_false && (!result->kind || strcmp(result->kind, "counter"));
}

/* No tick slips into the function that happens to lie next. */
static u32 skid_of(struct mem_symbols *symbols, const struct share_code *at)
{
	const char *function = mem_symbols__function(symbols, at->code, at->ip);
	u32 skid = MAX_SKID;

	while (skid && mem_symbols__function(symbols, at->code, at->ip + skid) != function)
		skid--;
	return skid;
}

static int add_sharing(struct advise *advise, const struct share_result *result,
		       const struct reports *all)
{
	const char *fallback = result->is_false && !result->few_samples ? UNNAMED_FIX : NULL;
	struct advise_action *action =
		advise__add(advise, result->is_false ? ADVISE_FALSE_SHARING : ADVISE_TRUE_SHARING,
			    result->advice ?: fallback, result->where, result->time_percent);
	double atomic = 0, foreign = 0;
	int err = 0;

	if (!action)
		return -ENOMEM;
	action->is_lock = result->is_lock;
	action->is_partial = is_partial(result);
	action->may_cost = result->may_cost;
	if (result->may_cost)
		action->why_unmeasured = "only a rebuild can show if it pays";

	for (size_t i = 0; !err && i < result->nr_instructions; i++) {
		const struct share_code *at = &result->instructions[i];
		const struct instruction *seen = mem_set__find(&all->instructions, &at->ip);

		if (!seen || !at->code || at->code->object->kind == MEM_OBJECT_KERNEL)
			continue;
		atomic += seen->is_atomic ? at->time_percent : 0;
		foreign += at->time_percent * (seen->samples - seen->in_findings) / seen->samples;
		err = advise__add_instruction(advise, at->code->object->path,
					      mem_mapping__offset(at->code, at->ip),
					      skid_of(&all->reader->symbols, at), at->time_percent);
	}
	action->is_atomic = atomic >= result->time_percent / 2;
	action->foreign_part = foreign ? foreign / result->time_percent : 0;
	return err;
}

static void count_in_findings(struct mem_set *instructions, const struct share_result *result)
{
	for (size_t i = 0; i < result->nr_instructions; i++) {
		struct instruction *seen = mem_set__find(instructions, &result->instructions[i].ip);

		if (seen)
			seen->in_findings = min(seen->in_findings + result->instructions[i].samples,
						seen->samples);
	}
}

static int gather_sharing(struct advise *advise, struct reports *all)
{
	const struct share_results *results;
	int err = share__results(all->share, &results);

	for (size_t i = 0; !err && i < results->nr; i++)
		count_in_findings(&all->instructions, &results->all[i]);
	for (size_t i = 0; !err && i < results->nr; i++)
		err = add_sharing(advise, &results->all[i], all);
	return err ?: note_gap(advise, ADVISE_FALSE_SHARING, results->too_little);
}

static int gather_layout(struct advise *advise, struct mem_data *data)
{
	int err = mem_data__finish(data);

	for (size_t i = 0; !err && i < data->nr; i++) {
		const struct mem_data_object *object = &data->objects[i];
		struct advise_action *action;

		if (!object->advice.text)
			continue;
		action = advise__add(advise, ADVISE_LAYOUT, object->advice.text,
				     object->structure->name, object->advice_percent);
		if (!action)
			return -ENOMEM;
		action->why_unmeasured = NEEDS_REBUILD;
	}
	return err ?: note_gap(advise, ADVISE_LAYOUT, data->untyped_cost < data->cost ? NULL :
			       "no sampled data has a known type (build with -g)");
}

/* A variable is set once for all mappings, and of two values the longer does more. */
static struct advise_action *same_change(struct advise *advise, const struct advise_action *new)
{
	for (struct advise_action *old = advise->actions; old < new; old++) {
		if (old->kind != ADVISE_HUGE_PAGES || !old->environment != !new->environment)
			continue;
		if (new->environment ? !strncmp(old->environment, new->environment,
						strcspn(new->environment, "=")) :
		    !strcmp(old->advice, new->advice) && !strcmp(old->where, new->where))
			return old;
	}
	return NULL;
}

static void merge_latest(struct advise *advise)
{
	struct advise_action *new = &advise->actions[advise->nr - 1];
	struct advise_action *old = same_change(advise, new);

	if (!old)
		return;

	old->time_percent += new->time_percent;
	if (new->environment && strlen(new->environment) > strlen(old->environment)) {
		struct advise_action shorter = *old;

		old->environment = new->environment;
		old->advice = new->advice;
		new->environment = shorter.environment;
		new->advice = shorter.advice;
	}
	advise__drop_latest(advise);
}

static int add_candidate(struct advise *advise, const struct mem_pages *pages,
			 const struct mem_pages_row *row)
{
	const struct mem_advice *advice = &row->huge.advice;
	const char *link, *name = mem_pages__where(pages, row, &link);
	/* A sample that missed the TLB stands for as much time as any other. */
	double percent = 100 * row->huge.gain / pages->accesses;
	struct advise_action *action;
	char *where;

	if (asprintf(&where, "%s of %s, %.0f MiB%s%s", mem_mapping__label(row->area->mapping),
		     row->area->mapping->process->comm, (double)row->huge.size / SZ_1M, link,
		     name) < 0)
		return -ENOMEM;
	action = advise__add(advise, ADVISE_HUGE_PAGES, advice->text, where, percent);
	free(where);
	if (!action)
		return -ENOMEM;

	action->huge_bytes = row->huge.span_bytes;
	action->environment = advice->environment ? strdup(advice->environment) : NULL;
	action->setting = advice->setting ? strdup(advice->setting) : NULL;
	if (!action->environment != !advice->environment || !action->setting != !advice->setting)
		return -ENOMEM;
	if (advice->setting || !advice->environment)
		action->why_unmeasured = advice->setting ? NEEDS_ROOT : NEEDS_REBUILD;
	merge_latest(advise);
	return 0;
}

static int gather_pages(struct advise *advise, struct mem_pages *pages)
{
	int err = mem_pages__finish(pages);
	const char *gap = NULL;

	for (size_t i = 0; !err && i < pages->nr_candidates; i++)
		err = add_candidate(advise, pages, pages->candidates[i]);
	if (pages->unjudged > pages->accesses / 2)
		gap = "most samples have no page size";
	else if (!pages->nr_candidates && mem_pages__needs_samples(pages))
		gap = "it has too few samples to tell how many pages are in use";
	return err ?: note_gap(advise, ADVISE_HUGE_PAGES, gap);
}

static const struct mem_remote *busiest_remote(const struct mem_nodes *nodes)
{
	const struct mem_remote *remotes = nodes->remotes.entries, *busiest = NULL;

	for (u32 i = 0; i < nodes->remotes.nr; i++) {
		if (!busiest || remotes[i].tally.samples > busiest->tally.samples)
			busiest = &remotes[i];
	}
	return busiest;
}

static int gather_nodes(struct advise *advise, struct mem_nodes *nodes)
{
	const struct mem_remote *busiest;
	struct advise_action *action;
	u64 remote, local;
	char *where;
	int err = mem_nodes__finish(nodes);

	if (err)
		return err;
	remote = mem_nodes__samples(nodes, MEM_REMOTE);
	local = mem_nodes__samples(nodes, MEM_LOCAL);
	busiest = busiest_remote(nodes);
	if (!busiest)
		return note_gap(advise, ADVISE_NODES,
				local ? NULL : "the samples' CPUs are unknown");

	if (asprintf(&where, "mostly %s of %s, on node %u", mem_mapping__label(busiest->mapping),
		     busiest->mapping->process->comm, busiest->node) < 0)
		return -ENOMEM;
	action = advise__add(advise, ADVISE_NODES,
			     "Have each thread first touch the memory that it uses, and keep it on that node. If the program fits one node, run it under numactl --cpunodebind=N --membind=N.",
			     where, 100.0 * remote / (remote + local));
	free(where);
	if (!action)
		return -ENOMEM;
	action->why_unmeasured = "perf does not move a program between nodes";
	return 0;
}

static int gather(struct advise *advise, struct reports *all)
{
	const struct mem_totals *totals = &all->reader->totals;
	u64 accesses = 0;

	advise->samples = totals->samples;
	for (int source = 0; source < MEM_SOURCE_MAX; source++)
		accesses += source == MEM_SOURCE_FAULT ? 0 : totals->sources[source];
	if (accesses < FEW_ACCESSES) {
		if (totals->sources[MEM_SOURCE_FAULT])
			advise->no_use = "It has page faults, which don't show where time goes.";
		else if (totals->why_empty && totals->samples >= FEW_ACCESSES)
			advise->no_use = totals->why_empty;
		else
			advise->no_use = "It has too few samples: give the program more work.";
		return 0;
	}

	return gather_sharing(advise, all) ?: gather_layout(advise, &all->data) ?:
	       gather_pages(advise, &all->pages) ?:
	       (all->has_nodes ? gather_nodes(advise, &all->nodes) :
		note_gap(advise, ADVISE_NODES, totals->with_paddr ? "the recording has no layout" :
			 "it has no physical addresses, which need root"));
}

int advise__gather(struct advise *advise, struct mem_cmd *cmd)
{
	struct reports all = { .reader = cmd->reader, .share = share__new(cmd->reader) };
	int err;

	if (!all.share)
		return -ENOMEM;

	mem_set__init(&all.instructions, sizeof(struct instruction), sizeof(u64));
	mem_pages__init(&all.pages, cmd->reader);
	mem_nodes__init(&all.nodes, cmd->reader, MEM_BY_NODE, /*compared=*/false);
	err = mem_data__init(&all.data, cmd->reader) ?: mem_cmd__read(cmd, feed, &all) ?:
	      gather(advise, &all);

	mem_data__exit(&all.data);
	mem_nodes__exit(&all.nodes);
	mem_pages__exit(&all.pages);
	mem_set__exit(&all.instructions);
	share__delete(all.share);
	return err;
}
