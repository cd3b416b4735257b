// SPDX-License-Identifier: GPL-2.0
/*
 * Sorts histogram entries one column at a time: all of them by the first, each
 * run of ties by the second, and so on. A numeric column is read once for each
 * entry, where comparing whole entries would read it twenty times.
 *
 * The result is the order of the histogram's trees, given that the sort keys
 * pass hists__can_hash(): the greater entry comes first, and entries that tie
 * for output keep their input order.
 */
#include <string.h>
#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include "util/hist.h"
#include "util/hist/sort.h"
#include "util/mem-info.h"
#include "util/symbol_conf.h"

#define RADIX_BITS		8
#define RADIX			BIT(RADIX_BITS)
#define MAX_INSERTION_SORT	32
#define PREFETCH_ROWS		8
#define CACHE_LINE		64

struct column {
	struct hists		*hists;
	struct perf_hpp_fmt	*fmt;	/* NULL after the last column */
	enum hist_order		order;
};

static struct column next_column(struct column column)
{
	struct list_head *head = &column.hists->hpp_list->sorts;
	struct list_head *pos = column.fmt ? column.fmt->sort_list.next : head->next;

	for (; pos != head; pos = pos->next) {
		column.fmt = list_entry(pos, struct perf_hpp_fmt, sort_list);
		if (column.order == HIST_ORDER__INPUT || !column.fmt->elide)
			return column;
	}

	column.fmt = NULL;
	if (column.order == HIST_ORDER__INPUT)
		return column;
	column.order = HIST_ORDER__INPUT;
	return next_column(column);
}

static s64 compare(struct column column, struct hist_entry *a, struct hist_entry *b)
{
	struct perf_hpp_fmt *fmt = column.fmt;

	return column.order == HIST_ORDER__INPUT ? fmt->cmp(fmt, a, b) : fmt->sort(fmt, a, b);
}

static bool is_linear(struct column column)
{
	if (!column.fmt->linear)
		return false;
	if (column.order == HIST_ORDER__INPUT || perf_hpp__is_sort_entry(column.fmt))
		return true;

	/* A group's overhead is compared member by member. */
	return !symbol_conf.group_sort_idx && !evsel__is_group_event(hists_to_evsel(column.hists));
}

static void swap_rows(struct hist_row *a, struct hist_row *b)
{
	struct hist_row saved = *a;

	*a = *b;
	*b = saved;
}

static void insertion_sort(struct hist_row *rows, size_t nr)
{
	for (size_t i = 1; i < nr; i++) {
		struct hist_row row = rows[i];
		size_t j;

		for (j = i; j && rows[j - 1].key > row.key; j--)
			rows[j] = rows[j - 1];
		rows[j] = row;
	}
}

/* In place, from the highest bit in which keys differ. util/base/radix.h compares the two. */
static void sort_by_key(struct hist_row *rows, size_t nr)
{
	u64 lowest = ~0ULL, highest = 0;
	u32 next[RADIX], end[RADIX];
	size_t i, bucket, start;
	int shift;

	if (nr <= MAX_INSERTION_SORT) {
		insertion_sort(rows, nr);
		return;
	}

	for (i = 0; i < nr; i++) {
		lowest = min(lowest, rows[i].key);
		highest = max(highest, rows[i].key);
	}
	if (lowest == highest)
		return;
	shift = max(fls64(highest - lowest) - RADIX_BITS, 0);

	memset(end, 0, sizeof(end));
	for (i = 0; i < nr; i++)
		end[(rows[i].key - lowest) >> shift]++;
	for (bucket = 0, start = 0; bucket < RADIX; start = end[bucket++]) {
		next[bucket] = start;
		end[bucket] += start;
	}

	for (bucket = 0, start = 0; bucket < RADIX; start = end[bucket++]) {
		while (next[bucket] < end[bucket]) {
			struct hist_row *row = &rows[next[bucket]];
			struct hist_row *home = &rows[next[(row->key - lowest) >> shift]++];

			swap_rows(row, home);
		}
		if (shift)
			sort_by_key(rows + start, end[bucket] - start);
	}
}

static void prefetch_range(const void *start, size_t size)
{
	for (size_t offset = 0; offset < size; offset += CACHE_LINE)
		__builtin_prefetch(start + offset);
	__builtin_prefetch(start + size - 1);
	/* Or GCC finds that the function has no effect, and drops its calls. */
	barrier();
}

/*
 * For a pass over sorted rows, whose entries lie all over memory. It takes two
 * steps, because only the entry knows where its mem_info is.
 */
void hist_rows__prefetch(const struct hist_row *rows, size_t nr, size_t current_row)
{
	size_t near = current_row + PREFETCH_ROWS, far = near + PREFETCH_ROWS;

	if (far < nr)
		prefetch_range(rows[far].he, HIST_ENTRY_FLAT_SIZE);
	if (near < nr)
		prefetch_range(rows[near].he->mem_info, sizeof(RC_STRUCT(mem_info)));
}

static void sort_from_column(struct hist_row *rows, size_t nr, struct column column);

static void sort_numbers(struct hist_row *rows, size_t nr, struct column column)
{
	struct column next = next_column(column);
	struct hist_entry *origin = rows[0].he;
	size_t i, end;

	/* The flipped sign bit makes signed distances sort as unsigned keys. */
	for (i = 0; i < nr; i++) {
		hist_rows__prefetch(rows, nr, i);
		rows[i].key = compare(column, origin, rows[i].he) ^ BIT_ULL(63);
	}
	sort_by_key(rows, nr);

	for (i = 0; i < nr; i = end) {
		for (end = i + 1; end < nr && rows[end].key == rows[i].key; end++)
			;
		sort_from_column(rows + i, end - i, next);
	}
}

/* A three-way quicksort: a column of names has few distinct values. */
static void sort_names(struct hist_row *rows, size_t nr, struct column column)
{
	while (nr > 1) {
		struct hist_entry *pivot = rows[nr / 2].he;
		size_t ties = 0, i = 0, lesser = nr;

		while (i < lesser) {
			struct hist_row *row = &rows[i];
			s64 order = compare(column, row->he, pivot);

			/* The next rows come from both ends. */
			if (lesser - i > PREFETCH_ROWS) {
				__builtin_prefetch(&rows[i + PREFETCH_ROWS].he->ms.sym);
				__builtin_prefetch(&rows[lesser - PREFETCH_ROWS].he->ms.sym);
			}
			if (order < 0) {
				swap_rows(row, &rows[--lesser]);
				continue;
			}
			if (order > 0)
				swap_rows(row, &rows[ties++]);
			i++;
		}
		sort_from_column(rows + ties, lesser - ties, next_column(column));

		/* Recursing into the smaller side bounds the depth. */
		if (ties < nr - lesser) {
			sort_names(rows, ties, column);
			rows += lesser;
			nr -= lesser;
		} else {
			sort_names(rows + lesser, nr - lesser, column);
			nr = ties;
		}
	}
}

static void sort_from_column(struct hist_row *rows, size_t nr, struct column column)
{
	if (nr < 2 || !column.fmt)
		return;

	if (is_linear(column))
		sort_numbers(rows, nr, column);
	else
		sort_names(rows, nr, column);
}

/* Returns how many there are. */
static size_t put_filtered_first(struct hist_row *rows, size_t nr)
{
	size_t filtered = 0;

	for (size_t i = 0; i < nr; i++) {
		if (i + PREFETCH_ROWS < nr)
			__builtin_prefetch(&rows[i + PREFETCH_ROWS].he->filtered);
		if (rows[i].he->filtered)
			swap_rows(&rows[i], &rows[filtered++]);
	}
	return filtered;
}

/* Sorts @rows, and makes them the tree of @hists that has that @order. */
void hist_rows__sort_into_tree(struct hist_row *rows, size_t nr, struct hists *hists,
			       enum hist_order order)
{
	struct column before_first = { .hists = hists, .order = order };
	bool input = order == HIST_ORDER__INPUT;
	struct rb_root_cached *tree = input ? hists->entries_in : &hists->entries;
	size_t filtered = HISTS_FILTERED_FIRST ? put_filtered_first(rows, nr) : 0;
	struct rb_node *last = NULL;

	sort_from_column(rows, filtered, next_column(before_first));
	sort_from_column(rows + filtered, nr - filtered, next_column(before_first));

	*tree = RB_ROOT_CACHED;
	for (size_t i = 0; i < nr; i++) {
		struct rb_node *node = input ? &rows[i].he->rb_node_in : &rows[i].he->rb_node;

		if (i + 2 * PREFETCH_ROWS < nr)
			prefetch_range(rows[i + 2 * PREFETCH_ROWS].he, 2 * sizeof(*node));
		rb_link_node(node, last, last ? &last->rb_right : &tree->rb_root.rb_node);
		rb_insert_color_cached(node, tree, !last);
		last = node;
	}
}
