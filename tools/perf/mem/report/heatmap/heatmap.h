/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf mem heatmap: samples by address and time. The map is a stack of bands,
 * one for each node or for each mapping, and each has a scale of its own.
 */
#ifndef __PERF_MEM_HEATMAP_H
#define __PERF_MEM_HEATMAP_H

#include <stdio.h>
#include "util/mem/format/layout.h"
#include "mem/model/areas.h"

struct mem_totals;

/* A place is all the physical memory that has one node, tier and kind. */
struct heat_place {
	s32 node, tier;
	u64 kind;
};

/* How many samples of an area were in a place. Both are indexes. */
struct mem_overlap {
	u32 area, place;
	u64 samples;
};

struct mem_heat {
	u64 row, column;	/* an address and a time, shifted right */
	u64 samples;
};

#define MEM_ROW_GAP	(~0ULL)

struct mem_band {
	u32 index;		/* of its area or its place */
	u32 nr_merged;		/* not 0 in the band that sums up the coldest ones */
	u8 shift, time_shift;
	u64 samples;
	struct mem_set cells;

	/* Set by mem_heatmap__finish(), which also makes the cells count from 0. */
	u64 *row_starts;	/* an address, or MEM_ROW_GAP for a folded gap */
	u32 nr_rows;
	u32 max_rows;		/* its share of the picture */
	const struct mem_overlap *overlaps;	/* most samples first */
	u32 nr_overlaps;
};

struct mem_heatmap {
	struct perf_env *env;
	struct mem_totals *totals;
	bool virtual;
	bool untimed;		/* the clock counts samples */
	struct mem_areas areas;
	struct mem_set places, overlaps;
	struct mem_band *bands;
	size_t nr_bands, max_bands;
	u64 samples;
	u64 first_clock, last_clock;
	u8 time_shift;

	/* Set by mem_heatmap__finish(). */
	u32 nr_columns;
	u64 hottest;		/* the most samples in a cell */
};

void mem_heatmap__init(struct mem_heatmap *map, bool virtual, struct perf_env *env,
		       struct mem_totals *totals);
void mem_heatmap__exit(struct mem_heatmap *map);
/* A mem_access_fn. */
int mem_heatmap__add(const struct mem_access *access, void *priv);
/* Makes the cells of @band as coarse as @shift and the map's time_shift say. */
int mem_band__coarsen(struct mem_band *band, const struct mem_heatmap *map, u8 shift);
int mem_band__count(struct mem_band *band, u64 row, u64 column, u64 samples);
void mem_heatmap__limit_columns(struct mem_heatmap *map, u32 nr);

/* arrange.c: fits the counts to the size of a picture. */
int mem_heatmap__finish(struct mem_heatmap *map);

/* svg.c */
int mem_heatmap__draw(const struct mem_heatmap *map, FILE *out);

#endif /* __PERF_MEM_HEATMAP_H */
