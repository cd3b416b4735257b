// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/report/share/row.h"

int share_row__init(struct share_row *row, const struct share *share)
{
	size_t most = share->max_in_line + 1, nr_threads = share->reader->tasks.threads.nr + 1;

	*row = (struct share_row){
		.share	= share,
		.uses	= calloc(most, sizeof(*row->uses)),
		.pids	= calloc(max(most, nr_threads), sizeof(*row->pids)),
		.sorted	= calloc(most, sizeof(*row->sorted)),
		.tids	= calloc(max(most, nr_threads), sizeof(*row->tids)),
		.paddrs	= calloc(most, sizeof(*row->paddrs)),
		.blocks	= calloc(most, sizeof(*row->blocks)),
		.fields	= calloc(min_t(size_t, most, share->line_size), sizeof(*row->fields)),
		.roles	= calloc(nr_threads, sizeof(*row->roles)),
	};
	if (!row->uses || !row->pids || !row->tids || !row->paddrs || !row->blocks ||
	    !row->fields || !row->roles || !row->sorted)
		return -ENOMEM;
	return 0;
}

void share_row__exit(struct share_row *row)
{
	free(row->uses);
	free(row->pids);
	free(row->tids);
	free(row->paddrs);
	free(row->blocks);
	free(row->fields);
	free(row->roles);
	free(row->sorted);
}

static uintptr_t block_of(const struct share_sample *sample)
{
	return sample->access.heap ? sample->access.heap->id + 1 : 0;
}

static int by_use(const struct share_sample *a, const struct share_sample *b,
		  const struct share *share)
{
	return mem_compare(share_sample__offset(a, share), share_sample__offset(b, share)) ?:
	       mem_compare(a->access.thread, b->access.thread) ?:
	       mem_compare(block_of(a), block_of(b)) ?:
	       mem_compare(b->access.vaddr, a->access.vaddr);
}

static int by_code(const struct share_sample *a, const struct share_sample *b)
{
	return mem_compare(b->access.op == MEM_OP_STORE, a->access.op == MEM_OP_STORE) ?:
	       mem_compare(a->access.ip, b->access.ip) ?:
	       mem_compare(a->access.chain, b->access.chain);
}

static int by_use_and_code(const void *left, const void *right, void *share)
{
	const struct share_sample *a = *(void * const *)left, *b = *(void * const *)right;

	return by_use(a, b, share) ?: by_code(a, b);
}

/* Takes the samples of one use from @samples. Its spot is the commonest store, or else load. */
static u32 add_use(struct share_row *row, struct share_sample **samples, u32 nr)
{
	const struct share_sample *first = samples[0], *shown = first;
	struct share_use *use = &row->uses[row->nr_uses++];
	const struct share *share = row->share;
	bool has_members = share->findings[row->line->finding].nr_members;
	u32 taken, run = 0, longest = 0;

	*use = (struct share_use){
		.thread		= share_sample__thread(first, share),
		.offset		= share_sample__offset(first, share),
		.skipped	= first->skipped,
	};
	for (taken = 0; taken < nr && !by_use(first, samples[taken], share); taken++) {
		const struct share_sample *sample = samples[taken];

		run = taken && !by_code(samples[taken - 1], sample) ? run + 1 : 1;
		if (run > longest && sample->access.op == first->access.op) {
			longest = run;
			shown = sample;
		}
		use->writes |= sample->writes;
		use->is_victim |= has_members && share_sample__is_victim(sample, share);
		mem_counts__add(&use->counts, &sample->access, sample->cost);
	}

	use->spot = share_sample__spot(shown, share);
	if (share__stay(share, shown->stay)->key.space == MEM_SPACE_PHYSICAL)
		use->spot.vaddr = 0;
	if (!use->skipped)
		mem_counts__merge(&row->counts, &use->counts);
	return taken;
}

static size_t sort_unique(u64 *values, size_t nr)
{
	size_t kept = 0;

	qsort(values, nr, sizeof(*values), mem_compare_keys);
	for (size_t i = 0; i < nr; i++) {
		if (!kept || values[i] != values[kept - 1])
			values[kept++] = values[i];
	}
	return kept;
}

static void list_tasks(struct share_row *row)
{
	for (size_t i = 0; i < row->nr_uses; i++) {
		row->pids[i] = row->uses[i].thread->process->id;
		row->tids[i] = row->uses[i].thread->task;
	}
	row->nr_processes = sort_unique(row->pids, row->nr_uses);
	row->nr_threads = sort_unique(row->tids, row->nr_uses);

	for (size_t i = 0; i < row->nr_processes; i++)
		row->pids[i] = mem_reader__process(row->share->reader, row->pids[i])->pid;
	for (size_t i = 0; i < row->nr_threads; i++)
		row->tids[i] = mem_reader__thread(row->share->reader, row->tids[i])->tid;
	row->nr_pids = sort_unique(row->pids, row->nr_processes);
	row->nr_tids = sort_unique(row->tids, row->nr_threads);
}

static int by_address(const void *left, const void *right)
{
	const struct mem_heap_object *a = *(void * const *)left, *b = *(void * const *)right;

	return mem_compare(a->start, b->start) ?: mem_compare(a->id, b->id);
}

static void list_blocks(struct share_row *row)
{
	size_t nr = 0;

	for (size_t i = 0; i < row->nr_uses; i++) {
		if (row->uses[i].spot.heap)
			row->blocks[nr++] = row->uses[i].spot.heap;
	}
	qsort(row->blocks, nr, sizeof(*row->blocks), by_address);

	row->nr_blocks = 0;
	for (size_t i = 0; i < nr; i++) {
		if (!i || row->blocks[i] != row->blocks[i - 1])
			row->blocks[row->nr_blocks++] = row->blocks[i];
	}
}

static bool has_bounds(const struct share_use *use)
{
	return use->spot.mapping->end;
}

static void find_object(struct share_row *row)
{
	const struct share_use *use = row->uses;

	for (size_t i = 1; i < row->nr_uses && !has_bounds(use); i++)
		use = has_bounds(&row->uses[i]) ? &row->uses[i] : use;

	row->mapping = use->spot.mapping;
	row->has_offset = has_bounds(use);
	row->object_offset = mem_mapping__offset(row->mapping, share_use__line(use));
}

void share_row__load(struct share_row *row, const struct share_line *line)
{
	const struct share *share = row->share;

	row->line = line;
	row->counts = (struct mem_counts){};
	row->nr_uses = 0;
	row->nr_paddrs = 0;

	memcpy(row->sorted, share->in_order + line->first, line->nr * sizeof(*row->sorted));
	qsort_r(row->sorted, line->nr, sizeof(*row->sorted), by_use_and_code, (void *)share);
	for (u32 i = 0; i < line->nr;)
		i += add_use(row, row->sorted + i, line->nr - i);

	share_line__for_each_sample(line, share, sample) {
		u64 frame = share__stay(share, sample->stay)->key.frame;
		u64 paddr = frame << MEM_SMALL_SHIFT | line->paddr % MEM_SMALL_PAGE;

		if (frame && (!row->nr_paddrs || row->paddrs[row->nr_paddrs - 1] != paddr))
			row->paddrs[row->nr_paddrs++] = paddr;
	}
	row->nr_paddrs = sort_unique(row->paddrs, row->nr_paddrs);
	list_tasks(row);
	list_blocks(row);
	find_object(row);
}

void share_row__sum(struct share_row *row, const struct share_finding *finding)
{
	const struct share *share = row->share;

	row->sum = (struct mem_counts){};
	row->sum_threads = 0;
	share_finding__for_each_line(finding, share, line) {
		share_line__for_each_sample(line, share, sample) {
			u32 task = share_sample__thread(sample, share)->task;

			if (!row->roles[task])
				row->tids[row->sum_threads++] = task;
			row->roles[task] = true;
			if (!sample->skipped)
				mem_counts__add(&row->sum, &sample->access, sample->cost);
		}
	}

	for (size_t i = 0; i < row->sum_threads; i++) {
		/* A task's first process may be the one that it left with exec(). */
		row->pids[i] = mem_reader__thread(share->reader, row->tids[i])->process->pid;
		row->roles[row->tids[i]] = 0;
	}
	row->sum_processes = sort_unique(row->pids, row->sum_threads);

	share_row__load(row, &share->lines[finding->line]);
	/* A thread that calls exec() is in two. */
	row->sum_processes = finding->nr_lines > 1 ? row->sum_processes : row->nr_processes;
}

const char *share_row__symbol(const struct share_row *row, char name[SHARE_NAME_SIZE])
{
	const char *symbol = NULL;

	for (size_t i = 0; i < row->nr_uses && !symbol; i++)
		symbol = share_row__symbol_of(row, &row->uses[i], name, SHARE_NAME_SIZE);
	return symbol;
}

const char *share_row__symbol_of(const struct share_row *row, const struct share_use *use,
				 char *name, int size)
{
	u64 offset;
	const char *symbol = mem_symbols__variable(&row->share->reader->symbols, use->spot.mapping,
						   use->spot.vaddr, &offset);

	if (!symbol)
		return NULL;
	if (offset)
		snprintf(name, size, "%.*s+%#" PRIx64, size - 20, symbol, offset);
	else
		snprintf(name, size, "%s", symbol);
	return name;
}

s64 share_row__block_offset(const struct share_row *row, const struct mem_heap_object *block)
{
	const struct share_use *use = row->uses;

	while (use->spot.heap != block)
		use++;
	return share_use__line(use) - block->start;
}

const struct heap_origin *share_row__origin(const struct share_row *row,
					    const struct mem_heap_object *block)
{
	static const struct heap_site no_site = { .name = "unknown" };
	static const struct heap_origin no_origin = { .site = &no_site };

	return mem_heap__origin(&row->share->reader->symbols, block) ?: &no_origin;
}
