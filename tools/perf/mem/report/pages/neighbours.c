// SPDX-License-Identifier: GPL-2.0
/*
 * The reader keeps each mmap() apart, but the kernel merges neighbours that are
 * alike, and a huge page may lie across them. A table in slabs of 1M is one table.
 * So a run of small neighbours is counted as one mapping, as /proc would show it.
 * It may have small holes, as a block leaves them that grows while the table fills.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "mem/read/reader.h"
#include "mem/report/pages/pages.h"

/* Smaller mappings are the loader's odds and ends. */
#define MIN_PIECE	SZ_64K
/* From this size on, a mapping holds an aligned 2M wherever it lies. */
#define LARGE		(2 * MEM_REGION_SIZE)

const char * const mem_neighbours__label = "[small mappings]";

struct mem_run {
	u64 start, end;
};

/* Where a piece starts or ends. Address 0 stands for the latest piece. */
struct edge {
	struct edge_key {
		u64 space, address;
	} key;
	u32 run;
};

/* A run in one process: children inherit it. */
struct stand_in {
	struct stand_in_key {
		u64 process, run;
	} key;
	struct mem_mapping *mapping;
};

void mem_neighbours__init(struct mem_neighbours *neighbours, struct mem_reader *reader)
{
	*neighbours = (struct mem_neighbours){ .mappings = &reader->tasks.mappings.pool };
	mem_set__init(&neighbours->edges, sizeof(struct edge), sizeof(struct edge_key));
	mem_set__init(&neighbours->stand_ins, sizeof(struct stand_in), sizeof(struct stand_in_key));
}

void mem_neighbours__exit(struct mem_neighbours *neighbours)
{
	mem_set__exit(&neighbours->edges);
	mem_set__exit(&neighbours->stand_ins);
	free(neighbours->runs);
	free(neighbours->run_of);
}

static bool is_piece(const struct mem_mapping *mapping)
{
	u64 size = mapping->end - mapping->start;

	return mem_mapping__is_plain(mapping) && !mapping->label && (mapping->prot & PROT_WRITE) &&
	       size >= MIN_PIECE && size < LARGE;
}

/* A child's copy of a mapping is made only when it is sampled, so its parent's edges count. */
static u32 address_space(const struct mem_process *process)
{
	while (process->parent)
		process = process->parent;
	return process->id;
}

static bool is_near(const struct mem_run *run, const struct mem_mapping *piece)
{
	u64 size = piece->end - piece->start;

	return run->start - piece->end < size || piece->start - run->end < size;
}

static int add_piece(struct mem_neighbours *neighbours, const struct mem_mapping *piece)
{
	struct edge_key keys[] = {
		{ address_space(piece->process), piece->start },
		{ address_space(piece->process), piece->end },
		{ address_space(piece->process), 0 },
	};
	struct edge *latest = mem_set__find(&neighbours->edges, &keys[2]);
	struct edge *edge = mem_set__find(&neighbours->edges, &keys[1]) ?:
			    mem_set__find(&neighbours->edges, &keys[0]);
	struct mem_run *run;
	u32 number;

	if (!edge && latest && is_near(&neighbours->runs[latest->run], piece))
		edge = latest;
	number = edge ? edge->run : ++neighbours->nr_runs;
	if (realloc_array_as_needed(neighbours->runs, neighbours->max_runs, (size_t)number, NULL) ||
	    realloc_array_as_needed(neighbours->run_of, neighbours->max_ids, (size_t)piece->id,
				    NULL))
		return -ENOMEM;

	neighbours->run_of[piece->id] = number;
	run = &neighbours->runs[number];
	run->start = min(run->start ?: piece->start, piece->start);
	run->end = max(run->end, piece->end);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		edge = mem_set__findnew(&neighbours->edges, &keys[i]);
		if (IS_ERR(edge))
			return PTR_ERR(edge);
		edge->run = number;
	}
	return 0;
}

static struct mem_mapping *stand_in_for(struct mem_neighbours *neighbours,
					const struct mem_mapping *piece, u32 run)
{
	struct stand_in_key key = { piece->process->id, run };
	struct stand_in *stand_in = mem_set__findnew(&neighbours->stand_ins, &key);
	struct mem_mapping *mapping;

	if (IS_ERR(stand_in))
		return ERR_CAST(stand_in);
	if (stand_in->mapping)
		return stand_in->mapping;

	mapping = mem_pool__new(neighbours->mappings, sizeof(*mapping));
	if (!mapping)
		return ERR_PTR(-ENOMEM);
	*mapping = *piece;
	mapping->id = neighbours->mappings->nr - 1;
	mapping->replaced = 0;
	mapping->label = mem_neighbours__label;
	stand_in->mapping = mapping;
	return mapping;
}

struct mem_mapping *mem_neighbours__join(struct mem_neighbours *neighbours,
					 struct mem_mapping *mapping)
{
	u32 run;

	while (neighbours->nr_seen < neighbours->mappings->nr) {
		const struct mem_mapping *new = neighbours->mappings->items[neighbours->nr_seen++];
		int err = is_piece(new) ? add_piece(neighbours, new) : 0;

		if (err)
			return ERR_PTR(err);
	}

	run = mapping->id < neighbours->max_ids ? neighbours->run_of[mapping->id] : 0;
	if (!run || neighbours->runs[run].end - neighbours->runs[run].start < LARGE)
		return mapping;
	return stand_in_for(neighbours, mapping, run);
}

void mem_neighbours__finish(struct mem_neighbours *neighbours)
{
	for (u32 i = 0; i < neighbours->stand_ins.nr; i++) {
		const struct stand_in *stand_in = mem_set__entry(&neighbours->stand_ins, i);

		if (!stand_in->mapping)
			continue;
		stand_in->mapping->start = neighbours->runs[stand_in->key.run].start;
		stand_in->mapping->end = neighbours->runs[stand_in->key.run].end;
	}
}
