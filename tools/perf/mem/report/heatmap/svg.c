// SPDX-License-Identifier: GPL-2.0
/* Draws a heat map as SVG. It has no script and no style sheet, so any viewer will do. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/env.h"
#include "util/event.h"
#include "mem/output/format.h"
#include "mem/output/text.h"
#include "mem/output/totals.h"
#include "mem/report/heatmap/heatmap.h"

/* From left to right: a band's name, its addresses, its cells, and what is in it. */
#define MARGIN		12
#define PLOT_LEFT	385
#define PLOT_WIDTH	720
#define NOTES_LEFT	(PLOT_LEFT + PLOT_WIDTH + 10)
#define WIDTH		(NOTES_LEFT + 290)
#define NAME_CHARS	35
#define NOTE_CHARS	34

#define LINE		14
#define HEAD_HEIGHT	(4 * LINE)
#define BAND_SPACE	8
#define MIN_BAND_HEIGHT	(3 * LINE + 2)
#define MAX_NOTES	8
#define GREY		"#555555"
#define RED		"#a01010"

/* From cold to hot, and ever darker, so that they survive grey print. */
static const char * const colors[] = {
	"#fde3a0", "#fdc272", "#fa9a4e", "#ee6e3b", "#d4443a", "#a82647", "#721751", "#360d45",
};

struct canvas {
	const struct mem_heatmap *map;
	FILE *out;
	/* The fewest samples that get each color. */
	u64 steps[ARRAY_SIZE(colors)];
	u32 nr_steps;
};

/* Whether XML allows the character, and it is visible. */
static bool is_drawable(const char *text)
{
	return mem_utf8_length(text) && (u8)text[0] >= ' ' && text[0] != 0x7f &&
	       strncmp(text, "\xef\xbf\xbe", 3) && strncmp(text, "\xef\xbf\xbf", 3);
}

/* A user's text, without its start if it takes more than @room columns. */
static void put_text(FILE *out, const char *text, int room)
{
	int width = mem_view__width(text);

	if (width > room) {
		fputs("..", out);
		text = mem_text__drop(text, width - room + strlen(".."));
	}

	for (; *text; text = mem_text__next(text)) {
		if (!is_drawable(text))
			fputs("&#xfffd;", out);
		else if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fwrite(text, 1, mem_utf8_length(text), out);
	}
}

static void begin_text(FILE *out, int x, int y, const char *attributes)
{
	fprintf(out, "<text x=\"%d\" y=\"%d\"%s>", x, y, attributes);
}

static void end_text(FILE *out)
{
	fputs("</text>\n", out);
}

static void put_rect(FILE *out, int x, int y, int width, int height, const char *color)
{
	fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n",
		x, y, width, height, color);
}

static void choose_steps(struct canvas *canvas)
{
	u64 hottest = canvas->map->hottest;

	for (size_t i = 0; i < ARRAY_SIZE(colors); i++) {
		u64 step = ceil(pow(hottest + 1, (double)i / ARRAY_SIZE(colors)));

		if (i)
			step = max(step, canvas->steps[i - 1] + 1);
		if (step > hottest)
			break;
		canvas->steps[canvas->nr_steps++] = step;
	}
}

static const char *color_of(const struct canvas *canvas, u64 samples)
{
	u32 step = canvas->nr_steps - 1;

	while (canvas->steps[step] > samples)
		step--;
	/* With few steps, still use the whole range. */
	return colors[(step + 1) * ARRAY_SIZE(colors) / canvas->nr_steps - 1];
}

static int row_height(const struct mem_band *band)
{
	u32 to_fill = DIV_ROUND_UP(MIN_BAND_HEIGHT, band->nr_rows);

	return max(to_fill, min_t(u32, 4 * band->max_rows / band->nr_rows, LINE));
}

static int band_height(const struct mem_band *band)
{
	return band->nr_rows * row_height(band);
}

static int column_left(const struct mem_heatmap *map, u64 column)
{
	return PLOT_LEFT + column * PLOT_WIDTH / map->nr_columns;
}

static void put_place(FILE *out, const struct mem_heatmap *map, u32 index)
{
	const struct heat_place *place = mem_set__entry(&map->places, index);

	if (place->node == MEM_LAYOUT_UNKNOWN)
		fputs("unknown node", out);
	else
		fprintf(out, "node %d", place->node);
	if (place->kind != MEM_KIND_UNKNOWN)
		fprintf(out, ", %s", mem_kind__name(place->kind));
	if (place->tier != MEM_LAYOUT_UNKNOWN)
		fprintf(out, ", tier %d", place->tier);
}

static void put_owner(FILE *out, const struct mem_area *area)
{
	if (area->nr_pids > 1) {
		fprintf(out, "%u processes", area->nr_pids);
		return;
	}
	put_text(out, area->mapping->process->comm, MEM_COMM_LEN);
	fprintf(out, " (%d)", area->mapping->process->pid);
}

static void put_band_name(FILE *out, const struct mem_heatmap *map, const struct mem_band *band,
			  int room)
{
	if (band->nr_merged)
		fprintf(out, "%u other %s", band->nr_merged, map->virtual ? "mappings" : "nodes");
	else if (map->virtual)
		put_text(out, mem_mapping__label(map->areas.entries[band->index].mapping), room);
	else
		put_place(out, map, band->index);
}

static void put_area(FILE *out, const struct mem_area *area)
{
	put_text(out, mem_mapping__label(area->mapping), INT_MAX);
	if (area->mapping->end)
		fprintf(out, " at 0x%" PRIx64 "-0x%" PRIx64, area->mapping->start,
			area->mapping->end);
	fputs(" of ", out);
	put_owner(out, area);
}

/* Says in full what the picture has no room for. */
static void draw_tooltip(const struct canvas *canvas, const struct mem_band *band)
{
	const struct mem_heatmap *map = canvas->map;
	char size[PAGE_SIZE_NAME_LEN];
	FILE *out = canvas->out;

	fputs("<title>", out);
	if (map->virtual && !band->nr_merged)
		put_area(out, &map->areas.entries[band->index]);
	else
		put_band_name(out, map, band, INT_MAX);

	fprintf(out, "\n%" PRIu64 " of %" PRIu64 " samples (%.1f%%)", band->samples, map->samples,
		100.0 * band->samples / map->samples);
	if (!band->nr_merged)
		fprintf(out, ", %s a row from 0x%" PRIx64 " to 0x%" PRIx64,
			get_page_size_name(1ULL << band->shift, size), band->row_starts[0],
			band->row_starts[band->nr_rows - 1] + ((u64)1 << band->shift) - 1);

	for (u32 i = 0; i < min_t(u32, band->nr_overlaps, MAX_NOTES); i++) {
		const struct mem_overlap *overlap = &band->overlaps[i];

		fprintf(out, "\n%.1f%% in ", 100.0 * overlap->samples / band->samples);
		if (map->virtual)
			put_place(out, map, overlap->place);
		else
			put_area(out, &map->areas.entries[overlap->area]);
	}
	if (band->nr_overlaps > MAX_NOTES)
		fprintf(out, "\nand in %u more", band->nr_overlaps - MAX_NOTES);
	fputs("</title>\n", out);
}

static void draw_name(const struct canvas *canvas, const struct mem_band *band, int y)
{
	const struct mem_heatmap *map = canvas->map;
	char size[PAGE_SIZE_NAME_LEN];
	FILE *out = canvas->out;

	begin_text(out, MARGIN, y += LINE - 3, " class=\"name\" font-weight=\"bold\"");
	put_band_name(out, map, band, NAME_CHARS);
	end_text(out);

	if (map->virtual && !band->nr_merged) {
		begin_text(out, MARGIN, y += LINE, "");
		put_owner(out, &map->areas.entries[band->index]);
		end_text(out);
	}

	begin_text(out, MARGIN, y + LINE, " fill=\"" GREY "\"");
	fprintf(out, "%" PRIu64 " sample%s", band->samples, band->samples == 1 ? "" : "s");
	if (!band->nr_merged)
		fprintf(out, ", %s a row", get_page_size_name(1ULL << band->shift, size));
	end_text(out);
}

/* The nodes of a mapping, or the mappings in a node. */
static void draw_overlaps(const struct canvas *canvas, const struct mem_band *band, int y)
{
	const struct mem_heatmap *map = canvas->map;
	u32 room = min(band_height(band) / (map->virtual ? LINE : 2 * LINE), MAX_NOTES);
	FILE *out = canvas->out;

	for (u32 i = 0; i < min(band->nr_overlaps, room); i++) {
		const struct mem_overlap *overlap = &band->overlaps[i];
		const struct mem_area *area = &map->areas.entries[overlap->area];

		begin_text(out, NOTES_LEFT, (y += LINE) - 3, " class=\"note\"");
		fprintf(out, "%.1f%% ", 100.0 * overlap->samples / band->samples);
		if (map->virtual) {
			put_place(out, map, overlap->place);
			end_text(out);
			continue;
		}
		put_text(out, mem_mapping__label(area->mapping), NOTE_CHARS);
		end_text(out);

		begin_text(out, NOTES_LEFT + LINE, (y += LINE) - 3, " fill=\"" GREY "\"");
		put_owner(out, area);
		if (area->mapping->end)
			fprintf(out, " %" PRIx64, area->mapping->start);
		end_text(out);
	}
}

/* Labels the first row of each stretch, and others where a stretch is long. */
static void draw_addresses(const struct canvas *canvas, const struct mem_band *band, int top)
{
	int height = row_height(band), labelled = 0;
	FILE *out = canvas->out;

	for (u32 row = 0; row < band->nr_rows; row++) {
		bool starts = !row || band->row_starts[row - 1] == MEM_ROW_GAP;
		int y = top + row * height;

		if (band->row_starts[row] == MEM_ROW_GAP) {
			put_rect(out, PLOT_LEFT, y, PLOT_WIDTH, height, "white");
			fprintf(out, "<path class=\"gap\" d=\"M%d %d.5h%d\" %s/>\n",
				PLOT_LEFT, y + height / 2, PLOT_WIDTH,
				"stroke=\"#8899aa\" stroke-dasharray=\"5 4\"");
		} else if (y - labelled >= (starts ? LINE - 2 : 3 * LINE) &&
			   y + LINE - BAND_SPACE <= top + band_height(band)) {
			put_rect(out, PLOT_LEFT - 4, y, 4, 1, GREY);
			begin_text(out, PLOT_LEFT - 6, y + 8,
				   " class=\"address\" text-anchor=\"end\" font-size=\"10\"");
			fprintf(out, "0x%" PRIx64, band->row_starts[row]);
			end_text(out);
			labelled = y;
		}
	}
}

static void draw_cells(const struct canvas *canvas, const struct mem_band *band, int top)
{
	const struct mem_heat *cell = band->cells.entries, *end = cell + band->cells.nr;
	int height = row_height(band);

	fputs("<g class=\"cells\">\n", canvas->out);
	while (cell < end) {
		const char *color = color_of(canvas, cell->samples);
		int left = column_left(canvas->map, cell->column);

		while (cell + 1 < end && cell[1].row == cell->row &&
		       cell[1].column == cell->column + 1 &&
		       color_of(canvas, cell[1].samples) == color)
			cell++;
		put_rect(canvas->out, left, top + cell->row * height,
			 column_left(canvas->map, cell->column + 1) - left, height, color);
		cell++;
	}
	fputs("</g>\n", canvas->out);
}

static void draw_band(const struct canvas *canvas, const struct mem_band *band, int y)
{
	fprintf(canvas->out, "<g class=\"band\" data-samples=\"%" PRIu64 "\">\n", band->samples);
	draw_tooltip(canvas, band);
	/* A tooltip shows only over what is painted. */
	put_rect(canvas->out, MARGIN, y, WIDTH - 2 * MARGIN, band_height(band), "white");
	put_rect(canvas->out, MARGIN, y - BAND_SPACE / 2, WIDTH - 2 * MARGIN, 1, "#cccccc");
	put_rect(canvas->out, PLOT_LEFT, y, PLOT_WIDTH, band_height(band), "#eef1f5");
	draw_name(canvas, band, y);
	if (!band->nr_merged)
		draw_addresses(canvas, band, y);
	draw_cells(canvas, band, y);
	draw_overlaps(canvas, band, y);
	fputs("</g>\n", canvas->out);
}

/* The times are those of "perf script" and --time. */
static void draw_time_axis(const struct canvas *canvas, int y)
{
	const struct mem_heatmap *map = canvas->map;
	u64 start = map->first_clock >> map->time_shift << map->time_shift;
	double span = ldexp(map->nr_columns, map->time_shift);
	u64 power = 1, step;
	int decimals = 9;

	for (; span / power > 35; power *= 10)
		decimals--;
	step = power * (span / power > 14 ? 5 : span / power > 7 ? 2 : 1);

	for (u64 offset = (step - start % step) % step; offset < span; offset += step) {
		int x = PLOT_LEFT + offset / span * PLOT_WIDTH;
		u64 tick = start + offset;

		put_rect(canvas->out, x, y, 1, 5, GREY);
		begin_text(canvas->out, x, y + LINE + 3, " class=\"time\" text-anchor=\"middle\"");
		fprintf(canvas->out, "%" PRIu64, map->untimed ? tick : tick / (u64)NSEC_PER_SEC);
		if (!map->untimed && decimals > 0)
			fprintf(canvas->out, ".%0*" PRIu64, decimals,
				tick % (u64)NSEC_PER_SEC / power);
		end_text(canvas->out);
		if (offset + step < offset)
			break;
	}
	begin_text(canvas->out, PLOT_LEFT + PLOT_WIDTH / 2, y + 2 * LINE + 6,
		   " text-anchor=\"middle\" fill=\"" GREY "\"");
	fputs(map->untimed ? "sample number" : "time in seconds", canvas->out);
	end_text(canvas->out);
}

static void draw_legend(const struct canvas *canvas)
{
	const int width = 50, y = LINE;

	for (u32 i = 0; i < canvas->nr_steps; i++) {
		int x = WIDTH - MARGIN - (canvas->nr_steps - i) * width;

		put_rect(canvas->out, x, y + 4, width, 10, color_of(canvas, canvas->steps[i]));
		begin_text(canvas->out, x, y + 2 * LINE, "");
		fprintf(canvas->out, "%" PRIu64, canvas->steps[i]);
		end_text(canvas->out);
	}
	begin_text(canvas->out, WIDTH - MARGIN, y, " text-anchor=\"end\" fill=\"" GREY "\"");
	fputs("samples in a cell", canvas->out);
	end_text(canvas->out);
}

static void draw_head(const struct canvas *canvas)
{
	const struct mem_heatmap *map = canvas->map;
	FILE *out = canvas->out;

	begin_text(out, MARGIN, LINE + 6, " font-size=\"15\" font-weight=\"bold\"");
	fprintf(out, "Samples by %s address and time", map->virtual ? "virtual" : "physical");
	if (map->env->hostname) {
		fputs(" on ", out);
		put_text(out, map->env->hostname, 48);
	}
	end_text(out);

	begin_text(out, MARGIN, 3 * LINE - 3, "");
	fprintf(out, "%" PRIu64 " of %" PRIu64 " samples. A dashed line is a folded gap.",
		map->samples, map->totals->samples);
	end_text(out);
}

static void draw_warnings(FILE *out, char *text)
{
	char *line;

	for (int y = HEAD_HEIGHT - 3; (line = strsep(&text, "\n")) && text; y += LINE) {
		begin_text(out, MARGIN, y, " class=\"warning\" fill=\"" RED "\"");
		put_text(out, line + strspn(line, "# "), INT_MAX);
		end_text(out);
	}
}

int mem_heatmap__draw(const struct mem_heatmap *map, FILE *out)
{
	struct canvas canvas = { .map = map, .out = out };
	/* The picture travels without the command's messages, so it repeats them. */
	char *warnings = mem_text__capture(notes, mem_totals__print_notes(map->totals, notes));
	int y = HEAD_HEIGHT, height;

	if (!warnings)
		return -ENOMEM;

	y += LINE * mem_text__count_lines(warnings);
	height = y + 3 * LINE;
	for (size_t i = 0; i < map->nr_bands; i++)
		height += band_height(&map->bands[i]) + BAND_SPACE;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\"", WIDTH,
		height);
	fprintf(out, " viewBox=\"0 0 %d %d\" font-family=\"monospace\" font-size=\"11\"", WIDTH,
		height);
	fputs(" shape-rendering=\"crispEdges\">\n", out);
	put_rect(out, 0, 0, WIDTH, height, "white");
	draw_head(&canvas);
	draw_warnings(out, warnings);
	free(warnings);

	if (map->samples) {
		choose_steps(&canvas);
		draw_legend(&canvas);
		for (size_t i = 0; i < map->nr_bands; i++) {
			draw_band(&canvas, &map->bands[i], y);
			y += band_height(&map->bands[i]) + BAND_SPACE;
		}
		draw_time_axis(&canvas, y - BAND_SPACE);
	}
	fputs("</svg>\n", out);
	return 0;
}
