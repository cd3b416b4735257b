// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/resolve/members.h"
#include "mem/report/share/row.h"

int share_row__init(struct share_row *row, const struct share *share)
{
	u32 most = 1;

	for (size_t i = 0; i < share->nr_lines; i++)
		most = max(most, share->lines[i].nr);

	*row = (struct share_row){
		.share	= share,
		.uses	= calloc(most, sizeof(*row->uses)),
		.pids	= calloc(most, sizeof(*row->pids)),
		.tids	= calloc(most, sizeof(*row->tids)),
		.paddrs	= calloc(most, sizeof(*row->paddrs)),
	};
	return row->uses && row->pids && row->tids && row->paddrs ? 0 : -ENOMEM;
}

void share_row__exit(struct share_row *row)
{
	free(row->uses);
	free(row->pids);
	free(row->tids);
	free(row->paddrs);
}

static void add_counts(struct share_counts *counts, const struct share_touch *touch)
{
	counts->samples += touch->samples;
	counts->loads += touch->loads;
	counts->stores += touch->stores;
	counts->hitm += touch->hitm;
	counts->weight += touch->weight;
	counts->weighted += touch->weighted;
}

double share_counts__latency(const struct share_counts *counts)
{
	return counts->weighted ? (double)counts->weight / counts->weighted : NAN;
}

/* A thread has a touch for each frame that the line was in. */
static void add_touch(struct share_row *row, const struct share_touch *touch)
{
	const struct share *share = row->share;
	bool physical = share__stay(share, touch->key.stay)->key.space == SHARE_SPACE_PHYSICAL;
	struct share_use *use = row->nr_uses ? &row->uses[row->nr_uses - 1] : NULL;
	struct share_use new = {
		.thread		= share_touch__thread(touch, share),
		.mapping	= mem_reader__mapping(share->reader, touch->mapping),
		.vaddr		= physical ? 0 : touch->key.vaddr,
		.offset		= share_touch__offset(touch, share),
	};

	if (!use || use->thread != new.thread || use->offset != new.offset ||
	    use->vaddr != new.vaddr) {
		use = &row->uses[row->nr_uses++];
		*use = new;
	}
	if (touch->stores > use->counts.stores ||
	    (!use->counts.stores && touch->samples > use->counts.samples)) {
		use->ip = touch->ip;
		use->code = mem_reader__mapping(share->reader, touch->code);
	}
	add_counts(&use->counts, touch);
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

static bool has_bounds(const struct mem_mapping *mapping)
{
	return mapping->end;
}

static void find_object(struct share_row *row)
{
	const struct share_use *use = row->uses;

	for (size_t i = 1; i < row->nr_uses && !has_bounds(use->mapping); i++)
		use = has_bounds(row->uses[i].mapping) ? &row->uses[i] : use;

	row->object = use->mapping->object;
	row->has_offset = has_bounds(use->mapping);
	row->object_offset = mem_mapping__offset(use->mapping, use->vaddr - use->offset);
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
	find_object(row);
}

static const char *symbol_of(const struct share_row *row, const struct share_use *use, char *name)
{
	u64 offset;
	const char *symbol = mem_symbols__variable(&row->share->reader->symbols, use->mapping,
						   use->vaddr, &offset);

	if (!symbol || !offset)
		return symbol;
	snprintf(name, SHARE_NAME_SIZE, "%.*s+%#" PRIx64, SHARE_NAME_SIZE - 20, symbol, offset);
	return name;
}

const char *share_row__symbol(const struct share_row *row, char name[SHARE_NAME_SIZE])
{
	const char *symbol = NULL;

	for (size_t i = 0; i < row->nr_uses && !symbol; i++)
		symbol = symbol_of(row, &row->uses[i], name);
	return symbol;
}

const char *share_row__variable(const struct share_row *row, const struct share_use *use,
				char name[SHARE_NAME_SIZE])
{
	const struct share *share = row->share;
	const struct mem_member *member = NULL;
	const char *owner;
	u64 offset;

	/* Finding a member is slow, and a line that is only read needs no cure. */
	if (share->types && share_verdict__is_written(row->line->verdict))
		member = mem_members__find(share->types, &share->reader->symbols, use->code,
					   use->ip, use->vaddr - use->mapping->start);
	if (!member)
		return symbol_of(row, use, name);

	owner = mem_symbols__variable(&share->reader->symbols, use->mapping, use->vaddr, &offset);
	if (owner && offset != member->offset)
		return symbol_of(row, use, name);

	snprintf(name, SHARE_NAME_SIZE, "%s%s", owner ?: member->type, member->path);
	return name;
}
