// SPDX-License-Identifier: GPL-2.0
/*
 * Counts samples in cells. Neither the addresses nor the length of a stream are
 * known beforehand, so cells start small and double whenever there are too many.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "util/util.h"
#include "mem/report/heatmap/heatmap.h"
#include "mem/model/totals.h"

#define FIRST_SHIFT	6
#define MAX_COLUMNS	256
/* A full band has at least 256 rows, which is more than a picture gives it. */
#define MAX_CELLS	(256 * MAX_COLUMNS)

void mem_heatmap__init(struct mem_heatmap *map, bool virtual, struct perf_env *env,
		       struct mem_totals *totals)
{
	*map = (struct mem_heatmap){
		.env = env, .totals = totals, .virtual = virtual, .first_clock = ~0ULL,
	};
	mem_areas__init(&map->areas);
	mem_set__init(&map->places, sizeof(struct heat_place), sizeof(struct heat_place));
	mem_set__init(&map->overlaps, sizeof(struct mem_overlap),
		      offsetof(struct mem_overlap, samples));
}

void mem_heatmap__exit(struct mem_heatmap *map)
{
	for (size_t i = 0; i < map->nr_bands; i++) {
		mem_set__exit(&map->bands[i].cells);
		free(map->bands[i].row_starts);
	}
	free(map->bands);
	mem_areas__exit(&map->areas);
	mem_set__exit(&map->places);
	mem_set__exit(&map->overlaps);
}

static void init_cells(struct mem_set *cells)
{
	mem_set__init(cells, sizeof(struct mem_heat), offsetof(struct mem_heat, samples));
}

int mem_band__count(struct mem_band *band, u64 row, u64 column, u64 samples)
{
	struct mem_heat key = { .row = row, .column = column };
	struct mem_heat *cell = mem_set__findnew(&band->cells, &key);

	if (IS_ERR(cell))
		return PTR_ERR(cell);
	cell->samples += samples;
	return 0;
}

int mem_band__coarsen(struct mem_band *band, const struct mem_heatmap *map, u8 shift)
{
	struct mem_set old = band->cells;
	int err = 0;

	init_cells(&band->cells);
	for (u32 i = 0; !err && i < old.nr; i++) {
		const struct mem_heat *cell = mem_set__entry(&old, i);

		err = mem_band__count(band, cell->row >> (shift - band->shift),
				      cell->column >> (map->time_shift - band->time_shift),
				      cell->samples);
	}
	band->shift = shift;
	band->time_shift = map->time_shift;
	mem_set__exit(&old);
	return err;
}

void mem_heatmap__limit_columns(struct mem_heatmap *map, u32 nr)
{
	while ((map->last_clock >> map->time_shift) - (map->first_clock >> map->time_shift) >= nr)
		map->time_shift++;
}

static int find_place(struct mem_heatmap *map, u64 paddr)
{
	const struct mem_layout *layout = perf_env__mem_layout(map->env);
	struct heat_place key = { MEM_LAYOUT_UNKNOWN, MEM_LAYOUT_UNKNOWN, MEM_KIND_UNKNOWN };
	const struct phys_range *range;
	struct heat_place *place;

	if (!layout)
		return -ENODATA;

	range = mem_layout__find(layout, paddr);
	if (range)
		key = (struct heat_place){ range->node, range->tier, range->kind };
	place = mem_set__findnew(&map->places, &key);
	return IS_ERR(place) ? PTR_ERR(place) : (int)mem_set__index(&map->places, place);
}

static int count_overlap(struct mem_heatmap *map, u32 area, u32 place)
{
	struct mem_overlap key = { .area = area, .place = place };
	struct mem_overlap *overlap = mem_set__findnew(&map->overlaps, &key);

	if (IS_ERR(overlap))
		return PTR_ERR(overlap);
	overlap->samples++;
	return 0;
}

static int count_in_band(struct mem_heatmap *map, size_t index, u64 addr, u64 clock)
{
	struct mem_band *band;
	int err = 0;

	if (realloc_array_as_needed(map->bands, map->max_bands, index, NULL))
		return -ENOMEM;

	band = &map->bands[index];
	if (index == map->nr_bands) {
		band->index = map->nr_bands++;
		band->shift = FIRST_SHIFT;
		init_cells(&band->cells);
	}

	if (band->time_shift != map->time_shift)
		err = mem_band__coarsen(band, map, band->shift);
	while (!err && band->cells.nr >= MAX_CELLS)
		err = mem_band__coarsen(band, map, band->shift + 1);

	band->samples++;
	return err ?: mem_band__count(band, addr >> band->shift, clock >> band->time_shift, 1);
}

int mem_heatmap__add(const struct mem_access *access, void *priv)
{
	struct mem_heatmap *map = priv;
	u64 addr = map->virtual ? access->vaddr : access->paddr;
	int area, place;

	if (!addr) {
		map->totals->excluded[map->virtual ? MEM_REASON_NO_ADDRESS : access->no_paddr]++;
		return 0;
	}

	area = mem_areas__findnew(&map->areas, access->mapping);
	place = find_place(map, access->paddr);
	if (area < 0 || place < 0)
		return min(area, place);

	map->samples++;
	map->untimed |= access->clock != access->time;
	map->first_clock = min(map->first_clock, access->clock);
	map->last_clock = max(map->last_clock, access->clock);
	mem_heatmap__limit_columns(map, MAX_COLUMNS);

	return count_overlap(map, area, place) ?:
	       count_in_band(map, map->virtual ? area : place, addr, access->clock);
}
