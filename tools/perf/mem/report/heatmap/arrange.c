// SPDX-License-Identifier: GPL-2.0
/* Chooses the bands of a heat map and their scales, and folds their gaps. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/heatmap/heatmap.h"

#define MAX_BANDS	20
#define MIN_ROWS	12
/* Shared out among the bands, on top of MIN_ROWS each. */
#define SPARE_ROWS	200
#define MIN_COLUMNS	16
#define MAX_COLUMNS	256
/* A gap of more rows than this is folded. */
#define LONGEST_GAP	3

static int compare_samples(const void *a, const void *b)
{
	const struct mem_band *left = a, *right = b;

	return mem_compare(right->samples, left->samples) ?: mem_compare(left->index, right->index);
}

static int compare_position(const void *a, const void *b, void *priv)
{
	const struct mem_band *left = a, *right = b;
	const struct mem_heatmap *map = priv;
	const struct mem_mapping *first, *second;

	if (left->nr_merged || right->nr_merged)
		return mem_compare(left->nr_merged, right->nr_merged);

	if (!map->virtual) {
		const struct heat_place *places = map->places.entries;

		return mem_compare((u32)places[left->index].node, (u32)places[right->index].node) ?:
		       mem_compare(places[left->index].kind, places[right->index].kind);
	}

	first = map->areas.entries[left->index].mapping;
	second = map->areas.entries[right->index].mapping;
	/* Those with no bounds, such as the kernel, go last. */
	return mem_compare(!first->end, !second->end) ?:
	       mem_compare(first->process->id, second->process->id) ?:
	       mem_compare(first->start, second->start) ?: mem_compare(left->index, right->index);
}

static int compare_rows(const void *a, const void *b)
{
	const struct mem_heat *left = a, *right = b;

	return mem_compare(left->row, right->row) ?: mem_compare(left->column, right->column);
}

static u32 band_of(const struct mem_heatmap *map, const struct mem_overlap *overlap)
{
	return map->virtual ? overlap->area : overlap->place;
}

static int compare_overlaps(const void *a, const void *b, void *map)
{
	const struct mem_overlap *left = a, *right = b;

	return mem_compare(band_of(map, left), band_of(map, right)) ?:
	       mem_compare(right->samples, left->samples) ?:
	       mem_compare(left->area, right->area) ?: mem_compare(left->place, right->place);
}

static void attach_overlaps(struct mem_heatmap *map)
{
	struct mem_overlap *overlaps = map->overlaps.entries;

	mem_set__seal(&map->overlaps);
	qsort_r(overlaps, map->overlaps.nr, sizeof(*overlaps), compare_overlaps, map);
	for (u32 i = 0; i < map->overlaps.nr; i++) {
		struct mem_band *band = &map->bands[band_of(map, &overlaps[i])];

		if (!band->nr_overlaps++)
			band->overlaps = &overlaps[i];
	}
}

/* Sums up all but the hottest bands in one that has a single row. */
static int merge_cold_bands(struct mem_heatmap *map)
{
	struct mem_band *cold = &map->bands[MAX_BANDS - 1];
	struct mem_band rest = { .time_shift = map->time_shift };
	int err = 0;

	if (map->nr_bands <= MAX_BANDS)
		return 0;

	qsort(map->bands, map->nr_bands, sizeof(*map->bands), compare_samples);
	mem_set__init(&rest.cells, cold->cells.entry_size, cold->cells.key_size);
	for (struct mem_band *band = cold; band < map->bands + map->nr_bands; band++) {
		u8 by = map->time_shift - band->time_shift;

		for (u32 i = 0; !err && i < band->cells.nr; i++) {
			const struct mem_heat *cell = mem_set__entry(&band->cells, i);

			err = mem_band__count(&rest, 0, cell->column >> by, cell->samples);
		}
		rest.samples += band->samples;
		rest.nr_merged++;
		mem_set__exit(&band->cells);
	}
	*cold = rest;
	map->nr_bands = MAX_BANDS;
	return err;
}

static void sort_cells(struct mem_band *band)
{
	mem_set__seal(&band->cells);
	qsort(band->cells.entries, band->cells.nr, sizeof(struct mem_heat), compare_rows);
}

/* The rows that the sorted cells would fill if each were 2^@by times as high. */
static u32 count_rows(const struct mem_band *band, u8 by)
{
	const struct mem_heat *cells = band->cells.entries;
	u32 nr = 1;

	for (u32 i = 1; i < band->cells.nr; i++) {
		u64 step = (cells[i].row >> by) - (cells[i - 1].row >> by);

		nr += step > LONGEST_GAP + 1 ? 2 : step;
	}
	return nr;
}

static void number_rows(struct mem_heatmap *map, struct mem_band *band)
{
	struct mem_heat *cells = band->cells.entries;
	u64 next = cells[0].row;

	for (struct mem_heat *cell = cells; cell < cells + band->cells.nr; cell++) {
		if (cell->row > next + LONGEST_GAP) {
			band->row_starts[band->nr_rows++] = MEM_ROW_GAP;
			next = cell->row;
		}
		while (next <= cell->row)
			band->row_starts[band->nr_rows++] = next++ << band->shift;

		cell->row = band->nr_rows - 1;
		cell->column -= map->first_clock >> map->time_shift;
		/* The one row that sums up many would make all others look cold. */
		if (!band->nr_merged)
			map->hottest = max(map->hottest, cell->samples);
	}
}

static int arrange_band(struct mem_heatmap *map, struct mem_band *band)
{
	u8 by = 0;
	int err;

	sort_cells(band);
	while (count_rows(band, by) > band->max_rows)
		by++;
	err = mem_band__coarsen(band, map, band->shift + by);
	if (err)
		return err;

	band->row_starts = calloc(band->max_rows, sizeof(*band->row_starts));
	if (!band->row_starts)
		return -ENOMEM;
	sort_cells(band);
	number_rows(map, band);
	return 0;
}

int mem_heatmap__finish(struct mem_heatmap *map)
{
	double roots = 0;
	int err;

	if (!map->samples)
		return 0;

	/* Far more cells than samples would draw dust. Hence the square roots. */
	mem_heatmap__limit_columns(map, fmin(MIN_COLUMNS + sqrt(map->samples), MAX_COLUMNS));
	map->nr_columns = (map->last_clock >> map->time_shift) -
			  (map->first_clock >> map->time_shift) + 1;

	attach_overlaps(map);
	err = merge_cold_bands(map);
	qsort_r(map->bands, map->nr_bands, sizeof(*map->bands), compare_position, map);

	for (size_t i = 0; i < map->nr_bands; i++)
		roots += sqrt(map->bands[i].samples);
	for (size_t i = 0; !err && i < map->nr_bands; i++) {
		struct mem_band *band = &map->bands[i];

		band->max_rows = MIN_ROWS + sqrt(band->samples) * min(1.0, SPARE_ROWS / roots);
		err = arrange_band(map, band);
	}
	return err;
}
