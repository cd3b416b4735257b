// SPDX-License-Identifier: GPL-2.0
/*
 * A long report repeats a few values in most of its columns, so a cell is
 * formatted once and then copied.
 */
#include <string.h>
#include <linux/hash.h>
#include <linux/zalloc.h>
#include "../../util/hist.h"
#include "cell-cache.h"

#define CACHE_BITS	11

struct cell {
	const struct perf_hpp_fmt	*fmt;
	u64				text_id;
	u8				len;
	char				text[111];
};

struct cell_cache {
	struct cell cells[1 << CACHE_BITS];
};

/* Returns NULL for a table that is too short to gain. Release it with free(). */
struct cell_cache *cell_cache__new(struct hists *hists)
{
	return hists->nr_entries < 1 << CACHE_BITS ? NULL : zalloc(sizeof(struct cell_cache));
}

static void format_cell(struct hist_entry *he, struct perf_hpp *hpp, struct perf_hpp_fmt *fmt)
{
	int len;

	if (perf_hpp__use_color() && fmt->color)
		len = fmt->color(fmt, hpp, he);
	else
		len = fmt->entry(fmt, hpp, he);

	len = hist_entry__snprintf_alignment(he, hpp, fmt, len);
	advance_hpp(hpp, len);
}

/* Appends the padded text of column @fmt to @hpp. @cache may be NULL. */
void hist_entry__append_cell(struct hist_entry *he, struct perf_hpp *hpp,
			     struct perf_hpp_fmt *fmt, struct cell_cache *cache)
{
	u64 text_id = cache && fmt->text_id ? fmt->text_id(fmt, he) : HPP_NO_TEXT_ID;
	char *start = hpp->buf;
	struct cell *cell;

	/* Near the end of the line the text may be cut short. */
	if (text_id == HPP_NO_TEXT_ID || hpp->size <= sizeof(cell->text)) {
		format_cell(he, hpp, fmt);
		return;
	}

	cell = &cache->cells[hash_64(text_id * GOLDEN_RATIO_64 + (uintptr_t)fmt, CACHE_BITS)];
	if (cell->fmt == fmt && cell->text_id == text_id) {
		/* For a short but unknown length, GCC would use the slow "rep movs". */
		memcpy(start, cell->text, sizeof(cell->text));
		advance_hpp(hpp, cell->len);
		return;
	}

	format_cell(he, hpp, fmt);
	if ((size_t)(hpp->buf - start) < sizeof(cell->text)) {
		cell->fmt = fmt;
		cell->text_id = text_id;
		cell->len = hpp->buf - start;
		memcpy(cell->text, start, sizeof(cell->text));
	}
}
