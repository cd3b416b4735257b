// SPDX-License-Identifier: GPL-2.0
/* Tables in perf's slang browser. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ttydefaults.h>
#include <linux/kernel.h>
#include "ui/browser.h"
#include "ui/helpline.h"
#include "ui/keysyms.h"
#include "ui/libslang.h"
#include "ui/ui.h"
#include "ui/util.h"
#include "util/data/damage.h"
#include "mem/model/totals.h"
#include "mem/output/browser.h"
#include "mem/output/columns.h"
#include "mem/output/outline.h"

#define HELP									\
	"UP/DOWN/PGUP/PGDN/SPACE  Navigate\n"					\
	"ENTER, +, e              Open or close the row\n"			\
	"RIGHT, LEFT              Open, close the row\n"			\
	"C                        Close all rows\n"				\
	"/, n                     Search rows and details, find the next\n"	\
	"s, r                     Sort by a column, reverse the order\n"	\
	"v                        What the verdicts and columns mean\n"		\
	"TAB                      Next table, or the notes and totals\n"	\
	"i                        The notes and totals\n"			\
	"<, >                     Scroll sideways, to see more of a name\n"	\
	"q/ESC/CTRL+C             Exit\n"

#define HELPLINE	"ENTER: open  /: search  s: sort  v: legend  TAB: next  ?: help  q: exit"
#define MARGIN		2
#define SCROLL_STEP	16
#define MAX_SCROLL	4096
#define MAX_ORDERS	32
/* A search looks for a key press after this many rows. */
#define SEARCH_BATCH	1024
/* The most that ui_browser__input_window() writes. */
#define WORD_SIZE	50

struct table_browser {
	struct ui_browser b;
	const struct mem_view *view;
	struct mem_outline outline;
	bool is_legend;
	int room;		/* that the open rows were rendered for */
	char word[WORD_SIZE];
};

static void write_text(const char *text, const char *end)
{
	for (; text < end; text = mem_text__next(text)) {
		int width = mem_text__first_width(text);

		/* Outside a UTF-8 locale, slang would spell out each byte. */
		if (width >= 0 && (SLsmg_is_utf8_mode() || !(*text & 0x80)))
			SLsmg_write_nchars(text, mem_text__next(text) - text);
		else
			SLsmg_write_nchars("??", abs(width));
	}
}

static void write_line(struct ui_browser *b, char mark, const char *text)
{
	int hidden = b->horiz_scroll, room = max(b->width - MARGIN, 2), spare;
	const char *end;

	ui_browser__printf(b, "%c ", mark);
	text = mem_text__skip(text, &hidden);
	if (*text && hidden) {
		/* The edge runs through a wide character. */
		text = mem_text__next(text);
		SLsmg_write_char(' ');
		room--;
	}

	spare = room;
	end = mem_text__skip(text, &spare);
	if (!end[strspn(end, " ")]) {
		write_text(text, end);
		ui_browser__write_nstring(b, "", spare);
		return;
	}

	/* Mark the cut, or "line 123" would read as "line 12". */
	spare = room - 1;
	write_text(text, mem_text__skip(text, &spare));
	ui_browser__write_nstring(b, ">", spare + 1);
}

static void write_header(struct ui_browser *b, int row, const char *text)
{
	ui_browser__gotorc_title(b, row, 0);
	ui_browser__set_color(b, HE_COLORSET_ROOT);
	write_line(b, ' ', text);
	/* A menu leaves its scroll bar here. */
	SLsmg_erase_eol();
}

static void write_entry(struct table_browser *tb, size_t index)
{
	struct mem_position at = mem_outline__locate(&tb->outline, index);
	char *text = mem_outline__line(&tb->outline, at);

	write_line(&tb->b, mem_outline__mark(&tb->outline, at), text ?: "");
	free(text);
}

/* Puts the cursor at @at, and scrolls no further than it must. */
static void move_to(struct table_browser *tb, struct mem_position at)
{
	struct ui_browser *b = &tb->b;

	b->nr_entries = tb->outline.nr_lines;
	b->index = mem_outline__index(&tb->outline, at);
	if (b->index >= b->top_idx + b->rows)
		b->top_idx = b->index + 1 - b->rows;
	b->top_idx = min(b->top_idx, b->index);
}

/* What scrolls out on the left is room for names on the right. */
static void fit_screen(struct table_browser *tb)
{
	struct mem_position at = mem_outline__locate(&tb->outline, tb->b.index);
	int room = tb->b.width - MARGIN + tb->b.horiz_scroll;

	mem_view__set_columns(room);
	if (room != tb->room)
		mem_outline__refit(&tb->outline);
	tb->room = room;
	move_to(tb, at);
}

static unsigned int refresh(struct ui_browser *b)
{
	struct table_browser *tb = container_of(b, struct table_browser, b);
	const struct mem_table *table = tb->outline.table;
	char *header = mem_table__render(table, MEM_HEADER, false, true), *rest = header;
	unsigned int row;

	fit_screen(tb);
	write_header(b, 0, strsep(&rest, "\n") ?: "");
	free(header);
	if (table->details_header)
		write_header(b, 1, table->details_header);

	for (row = 0; row < b->rows && b->top_idx + row < b->nr_entries; row++) {
		ui_browser__gotorc(b, row, 0);
		ui_browser__set_color(b, ui_browser__is_current_entry(b, row) ?
					 HE_COLORSET_SELECTED : HE_COLORSET_NORMAL);
		write_entry(tb, b->top_idx + row);
	}
	return row;
}

/* top_idx is all the position that there is. */
static void seek(struct ui_browser *b __maybe_unused, off_t offset __maybe_unused,
		 int whence __maybe_unused)
{
}

static int show(struct table_browser *tb)
{
	const struct mem_outline *outline = &tb->outline;
	const struct mem_view *view = tb->view;
	char title[256];

	/* The notes are a key away, but these two change what every row means. */
	snprintf(title, sizeof(title), "%s: %s%s%s%s%s%s", view->title, outline->table->title,
		 outline->order ? ", by " : "",
		 outline->order ? mem_table__order_name(outline->table, outline->order - 1) : "",
		 outline->reversed ? ", reversed" : "",
		 data_damage__seen() ? " [truncated]" : "",
		 view->totals->sources[MEM_SOURCE_FAULT] ? " [first touches, not accesses]" : "");
	return ui_browser__show(&tb->b, title, tb->is_legend ? "q: back" : HELPLINE) ? -ENOMEM : 0;
}

/* Brings as much of it into view as fits. */
static int open_row(struct table_browser *tb, struct mem_position at)
{
	ssize_t last = mem_outline__open(&tb->outline, at);

	if (last < 0)
		return last;
	move_to(tb, (struct mem_position){ at.rank, last });
	move_to(tb, at);
	return 0;
}

/* Starts at @at, and goes round to it again. */
static int search(struct table_browser *tb, struct mem_position at)
{
	size_t nr_rows = tb->outline.table->nr_rows;

	for (size_t i = 1; i <= nr_rows + 1; i++) {
		int found = mem_outline__match(&tb->outline, tb->word, &at);

		if (found > 0 && at.line)
			return open_row(tb, at);
		if (found > 0)
			move_to(tb, at);
		if (found)
			return min(found, 0);

		at = (struct mem_position){ .rank = (at.rank + 1) % nr_rows };
		if (i % SEARCH_BATCH)
			continue;
		ui_helpline__fpush("Searched %zu of %zu rows. Any key stops.", i, nr_rows);
		if (SLang_input_pending(0) > 0) {
			SLang_flush_input();
			return 0;
		}
	}
	return -ENOENT;
}

static int ask_and_search(struct table_browser *tb, struct mem_position at)
{
	char word[WORD_SIZE];
	int key = ui_browser__input_window("Search", "Text to find in the rows and their details:",
					   word, "ENTER: search, ESC: cancel", 0);

	if (key != K_ENTER || !word[0])
		return 0;
	memcpy(tb->word, word, sizeof(word));
	return search(tb, at);
}

static int sort(struct table_browser *tb, int order, bool reversed)
{
	int err = mem_outline__sort(&tb->outline, order, reversed);

	move_to(tb, (struct mem_position){});
	return err;
}

static int ask_and_sort(struct table_browser *tb)
{
	const char *names[MAX_ORDERS + 1] = { "The report's own order" };
	int nr = 0, choice;

	while (nr < MAX_ORDERS && (names[nr + 1] = mem_table__order_name(tb->outline.table, nr)))
		nr++;

	choice = ui__popup_menu(nr + 1, (char * const *)names, NULL);
	return choice < 0 ? 0 : sort(tb, choice, false);
}

static int browse_text(const struct mem_view *view, bool is_legend);

/* Returns a negative errno value, which is -ENOENT if a search found nothing, or 0. */
static int handle_key(struct table_browser *tb, int key)
{
	struct mem_outline *outline = &tb->outline;
	struct mem_position at = mem_outline__locate(outline, tb->b.index);

	if (key == K_ENTER || key == '+' || key == 'e')
		key = mem_outline__mark(outline, at) == '+' ? K_RIGHT : K_LEFT;

	switch (key) {
	case K_RIGHT:
		return open_row(tb, at);
	case K_LEFT:
		mem_outline__close(outline, at);
		move_to(tb, at);
		return 0;
	case 'C':
		tb->b.top_idx = mem_outline__locate(outline, tb->b.top_idx).rank;
		mem_outline__close_all(outline);
		move_to(tb, at);
		return 0;
	case '>':
		tb->b.horiz_scroll = min(tb->b.horiz_scroll + SCROLL_STEP, MAX_SCROLL);
		return 0;
	case '<':
		tb->b.horiz_scroll = max(tb->b.horiz_scroll - SCROLL_STEP, 0);
		return 0;
	case '/':
		return ask_and_search(tb, at);
	case 'n':
		at.line++;
		return tb->word[0] ? search(tb, at) : ask_and_search(tb, at);
	case 's':
		return ask_and_sort(tb);
	case 'r':
		return sort(tb, outline->order, !outline->reversed);
	case 'v':
		return min(browse_text(tb->view, true), 0);
	case K_F1:
	case 'h':
	case '?':
		ui_browser__help_window(&tb->b, HELP);
		return 0;
	default:
		return 0;
	}
}

/* Returns the key that left the table, or a negative errno value. */
static int run(struct table_browser *tb)
{
	int err = 0;

	while (!err || err == -ENOENT) {
		int key;

		if (show(tb))
			return -ENOMEM;
		if (err)
			ui_helpline__fpush("Not found: %s", tb->word);

		key = ui_browser__run(&tb->b, 0);
		if (key == K_TAB || key == 'i' || (key == 'v' && tb->is_legend))
			return key;
		if (key < 0 || key == K_ESC || key == CTRL('c') || key == 'q')
			return 'q';
		err = handle_key(tb, key);
	}
	return err;
}

static int browse_table(const struct mem_view *view, const struct mem_table *table, bool is_legend)
{
	struct table_browser tb = {
		.b = {
			.refresh = refresh,
			.seek = seek,
			.nr_entries = table->nr_rows,
			.extra_title_lines = table->details_header ? 2 : 1,
		},
		.view = view,
		.outline = { .table = table, .nr_lines = table->nr_rows },
		.is_legend = is_legend,
	};
	int key;

	if (!table->nr_rows)
		return K_TAB;

	key = run(&tb);
	ui_browser__hide(&tb.b);
	mem_outline__exit(&tb.outline);
	return key;
}

static void print_text_line(void *text, size_t row, FILE *out)
{
	const char *line = mem_text__skip_lines(text, row);

	if (line[0] == '#')
		line += line[1] == ' ' ? 2 : 1;
	fprintf(out, "%.*s\n", (int)strcspn(line, "\n"), line);
}

static void print_notes(const struct mem_view *view, FILE *out)
{
	view->head(view->priv, out);
	fputc('\n', out);
	view->foot(view->priv, out);
}

/* The legend, or else the notes and totals. */
static int browse_text(const struct mem_view *view, bool is_legend)
{
	char *text = mem_text__capture(out, is_legend ? view->legend(view->priv, out) :
							print_notes(view, out));
	struct mem_table table = {
		.title	 = is_legend ? "Legend" : "Notes and totals",
		.row	 = print_text_line,
		.nr_rows = text ? mem_text__count_lines(text) : 0,
		.priv	 = text,
	};
	int key = text ? browse_table(view, &table, is_legend) : -ENOMEM;

	free(text);
	return key;
}

int mem_view__browse(const struct mem_view *view)
{
	size_t i = 0;
	int key = 0;

	/* Have CTRL+C come as a key, as it does in perf report. */
	SLang_reset_tty();
	SLang_init_tty(0, 0, 0);
	SLtty_set_suspend_state(true);

	while (key >= 0 && key != 'q') {
		if (i < view->nr_tables) {
			key = browse_table(view, &view->tables[i], false);
			i = key == 'i' ? view->nr_tables : i + 1;
		} else {
			key = browse_text(view, false);
			i = 0;
		}
	}
	return min(key, 0);
}
