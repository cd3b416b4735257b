// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/share/row.h"

int share_row__init(struct share_row *row, const struct share *share)
{
	size_t most = share->max_members + 1, nr_threads = share->reader->tasks.threads.nr + 1;

	*row = (struct share_row){
		.share	= share,
		.uses	= calloc(most, sizeof(*row->uses)),
		.pids	= calloc(max(most, nr_threads), sizeof(*row->pids)),
		.tids	= calloc(most, sizeof(*row->tids)),
		.paddrs	= calloc(most, sizeof(*row->paddrs)),
		.blocks	= calloc(most, sizeof(*row->blocks)),
		.fields	= calloc(min_t(size_t, most, share->line_size), sizeof(*row->fields)),
		.roles	= calloc(nr_threads, sizeof(*row->roles)),
	};
	if (!row->uses || !row->pids || !row->tids || !row->paddrs || !row->blocks ||
	    !row->fields || !row->roles)
		return -ENOMEM;
	if (share_parties__init(&row->parties, share))
		return -ENOMEM;
	row->parties.of_threads = true;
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
	share_parties__exit(&row->parties);
}

void share_counts__add(struct share_counts *counts, const struct share_counts *more)
{
	counts->samples += more->samples;
	counts->loads += more->loads;
	counts->stores += more->stores;
	counts->hitm += more->hitm;
	counts->weight += more->weight;
	counts->weighted += more->weighted;
	counts->cost += more->cost;
}

static void add_counts(struct share_counts *counts, const struct share_touch *touch)
{
	share_counts__add(counts, &(struct share_counts){
		.samples	= touch->samples,
		.loads		= touch->loads,
		.stores		= touch->stores,
		.hitm		= touch->hitm,
		.weight		= touch->weight,
		.weighted	= touch->weighted,
		.cost		= touch->cost,
	});
}

double share_counts__latency(const struct share_counts *counts)
{
	return counts->weighted ? (double)counts->weight / counts->weighted : NAN;
}

static bool is_same_use(const struct share_use *a, const struct share_use *b)
{
	return a->thread == b->thread && a->offset == b->offset && a->spot.vaddr == b->spot.vaddr &&
	       a->spot.heap == b->spot.heap;
}

/* A thread has a touch for each frame that the line was in, and for each call chain. */
static void add_touch(struct share_row *row, const struct share_touch *touch)
{
	const struct share *share = row->share;
	struct share_use *use = row->nr_uses ? &row->uses[row->nr_uses - 1] : NULL;
	struct share_use new = {
		.thread		= share_touch__thread(touch, share),
		.spot		= share_touch__spot(touch, share),
		.offset		= share_touch__offset(touch, share),
		.skipped	= touch->skipped,
	};

	if (share__stay(share, touch->key.stay)->key.space == SHARE_SPACE_PHYSICAL)
		new.spot.vaddr = 0;

	if (!use || !is_same_use(use, &new)) {
		use = &row->uses[row->nr_uses++];
		*use = new;
	}
	if (touch->stores > use->counts.stores ||
	    (!use->counts.stores && touch->samples > use->counts.samples))
		use->spot = new.spot;
	use->is_victim |= touch->is_victim;
	add_counts(&use->counts, touch);
	if (!touch->skipped)
		add_counts(&row->counts, touch);
}

static int ascending(const void *a, const void *b)
{
	return mem_compare(*(const u64 *)a, *(const u64 *)b);
}

static size_t sort_unique(u64 *values, size_t nr)
{
	size_t kept = 0;

	qsort(values, nr, sizeof(*values), ascending);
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
	row->counts = (struct share_counts){};
	row->nr_uses = 0;

	for (u32 i = 0; i < line->nr; i++) {
		const struct share_touch *touch = share->members[line->first + i];
		u64 frame = share__stay(share, touch->key.stay)->key.frame;

		add_touch(row, touch);
		row->paddrs[i] = frame << SHARE_PAGE_SHIFT | line->paddr % SHARE_PAGE_SIZE;
	}
	row->nr_paddrs = share->physical ? sort_unique(row->paddrs, line->nr) : 0;
	list_tasks(row);
	list_blocks(row);
	find_object(row);
}

void share_row__sum(struct share_row *row, const struct share_finding *finding)
{
	const struct share *share = row->share;
	const struct share_line *line;

	row->sum = (struct share_counts){};
	share_parties__clear(&row->parties);
	for (line = share->lines + finding->line; line; line = share__next(share, line)) {
		struct share_touch **touches = share->members + line->first;

		share_parties__add(&row->parties, touches, line->nr);
		for (u32 i = 0; i < line->nr; i++) {
			if (!touches[i]->skipped)
				add_counts(&row->sum, touches[i]);
		}
	}

	for (u32 i = 0; i < row->parties.nr; i++) {
		u32 task = row->parties.all[i].id;

		/* A task's first process may be the one that it left with exec(). */
		row->pids[i] = mem_reader__thread(share->reader, task)->process->pid;
	}
	row->sum_processes = sort_unique(row->pids, row->parties.nr);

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
