// SPDX-License-Identifier: GPL-2.0
/* Tables in perf's slang browser. A row is rendered when it is first on screen. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ttydefaults.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "ui/browser.h"
#include "ui/keysyms.h"
#include "ui/libslang.h"
#include "ui/ui.h"
#include "util/data/damage.h"
#include "util/util.h"
#include "mem/model/totals.h"
#include "mem/output/browser.h"

#define HELP									\
	"UP/DOWN/PGUP/PGDN/SPACE  Navigate\n"					\
	"ENTER, +, e              Open or close the row\n"			\
	"RIGHT, LEFT              Open, close the row\n"			\
	"C                        Close all rows\n"				\
	"TAB                      Next table, or the notes and totals\n"	\
	"i                        The notes and totals\n"			\
	"<, >                     Scroll sideways\n"				\
	"q/ESC/CTRL+C             Exit\n"

#define HELPLINE	"ENTER: open a row  TAB: next table  i: notes and totals  ?: help  q: exit"
#define SCROLL_STEP	16

struct open_row {
	size_t row;
	char *text;
	size_t nr_lines;
};

struct table_browser {
	struct ui_browser b;
	const struct mem_table *table;
	struct open_row *open;		/* by row */
	size_t nr_open, max_open;
};

/* Where a line of the browser is in the table. */
struct position {
	size_t row, line;
	size_t slot;			/* of the row in open[], or where it would go */
	bool is_open;
};

static size_t count_lines(const char *text)
{
	size_t nr = 0;

	for (; (text = strchr(text, '\n')); text++)
		nr++;
	return nr;
}

static const char *skip_lines(const char *text, size_t nr)
{
	while (nr--)
		text = strchr(text, '\n') + 1;
	return text;
}

static struct position locate(const struct table_browser *tb, size_t index)
{
	size_t i;

	for (i = 0; i < tb->nr_open && index >= tb->open[i].row; i++) {
		const struct open_row *open = &tb->open[i];

		if (index < open->row + open->nr_lines)
			return (struct position){ open->row, index - open->row, i, true };
		index -= open->nr_lines - 1;
	}
	return (struct position){ .row = index, .slot = i };
}

static void write_line(struct ui_browser *b, char mark, const char *text)
{
	char *line = strndup(text, strcspn(text, "\n"));
	const char *shown = line && strlen(line) > b->horiz_scroll ? line + b->horiz_scroll : "";

	ui_browser__printf(b, "%c ", mark);
	ui_browser__write_nstring(b, shown, max(b->width - 2, 0));
	free(line);
}

static void write_entry(struct table_browser *tb, size_t index)
{
	struct position at = locate(tb, index);
	char *text;

	if (at.is_open) {
		write_line(&tb->b, at.line ? ' ' : '-',
			   skip_lines(tb->open[at.slot].text, at.line));
		return;
	}
	text = mem_table__render(tb->table, at.row, false, true);
	write_line(&tb->b, tb->table->details ? '+' : ' ', text ?: "");
	free(text);
}

static unsigned int refresh(struct ui_browser *b)
{
	struct table_browser *tb = container_of(b, struct table_browser, b);
	unsigned int row;

	ui_browser__gotorc_title(b, 0, 0);
	ui_browser__set_color(b, HE_COLORSET_ROOT);
	write_line(b, ' ', tb->table->header);
	if (tb->table->details_header) {
		ui_browser__gotorc_title(b, 1, 0);
		write_line(b, ' ', tb->table->details_header);
	}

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

static void close_row(struct table_browser *tb, struct position at)
{
	struct open_row *open = &tb->open[at.slot];

	tb->b.nr_entries -= open->nr_lines - 1;
	tb->b.index -= at.line;
	tb->b.top_idx = min(tb->b.top_idx, tb->b.index);
	free(open->text);
	memmove(open, open + 1, (--tb->nr_open - at.slot) * sizeof(*open));
}

static int open_row(struct table_browser *tb, struct position at)
{
	struct open_row *open;
	char *text;

	if (realloc_array_as_needed(tb->open, tb->max_open, tb->nr_open, NULL))
		return -ENOMEM;
	text = mem_table__render(tb->table, at.row, true, true);
	if (!text)
		return -ENOMEM;

	open = &tb->open[at.slot];
	memmove(open + 1, open, (tb->nr_open++ - at.slot) * sizeof(*open));
	*open = (struct open_row){ at.row, text, count_lines(text) ?: 1 };
	tb->b.nr_entries += open->nr_lines - 1;

	/* Bring as much of it into view as fits. */
	if (tb->b.index + open->nr_lines > tb->b.top_idx + tb->b.rows)
		tb->b.top_idx = min_t(u64, tb->b.index, tb->b.index + open->nr_lines - tb->b.rows);
	return 0;
}

static void close_all(struct table_browser *tb)
{
	tb->b.index = locate(tb, tb->b.index).row;
	tb->b.top_idx = locate(tb, tb->b.top_idx).row;
	tb->b.nr_entries = tb->table->nr_rows;
	while (tb->nr_open)
		free(tb->open[--tb->nr_open].text);
}

/* Returns the key that left the table, or a negative errno value. */
static int run(struct table_browser *tb)
{
	for (;;) {
		int key = ui_browser__run(&tb->b, 0), err = 0;
		struct position at = locate(tb, tb->b.index);

		switch (key) {
		case K_ENTER:
		case K_LEFT:
		case K_RIGHT:
		case '+':
		case 'e':
			if (at.is_open && key != K_RIGHT)
				close_row(tb, at);
			else if (!at.is_open && key != K_LEFT && tb->table->details)
				err = open_row(tb, at);
			break;
		case 'C':
			close_all(tb);
			break;
		case '>':
			if (tb->b.horiz_scroll < MEM_VIEW_COLUMNS)
				tb->b.horiz_scroll += SCROLL_STEP;
			break;
		case '<':
			if (tb->b.horiz_scroll)
				tb->b.horiz_scroll -= SCROLL_STEP;
			break;
		case K_F1:
		case 'h':
		case '?':
			ui_browser__help_window(&tb->b, HELP);
			break;
		case K_TAB:
		case 'i':
			return key;
		case K_ERROR:
		case K_TIMER:
		case K_ESC:
		case CTRL('c'):
		case 'q':
			return 'q';
		default:
			break;
		}
		if (err)
			return err;
	}
}

static int browse_table(const struct mem_view *view, const struct mem_table *table)
{
	struct table_browser tb = {
		.b = {
			.refresh = refresh,
			.seek = seek,
			.nr_entries = table->nr_rows,
			.extra_title_lines = table->details_header ? 2 : 1,
		},
		.table = table,
	};
	char title[256];
	int key;

	/* The notes are a key away, but these two change what every row means. */
	snprintf(title, sizeof(title), "%s: %s%s%s", view->title, table->title,
		 data_damage__seen() ? " [truncated]" : "",
		 view->totals->sources[MEM_SOURCE_FAULT] ? " [first touches, not accesses]" : "");
	if (ui_browser__show(&tb.b, title, "%s", HELPLINE))
		return -ENOMEM;

	key = run(&tb);
	ui_browser__hide(&tb.b);
	close_all(&tb);
	free(tb.open);
	return key;
}

static void print_note(void *notes, size_t row, FILE *out)
{
	const char *line = skip_lines(notes, row);

	line += line[0] == '#';
	line += line[0] == ' ';
	fprintf(out, "%.*s\n", (int)strcspn(line, "\n"), line);
}

static char *collect_notes(const struct mem_view *view)
{
	char *notes = NULL;
	size_t size;
	FILE *out = open_memstream(&notes, &size);

	if (!out)
		return NULL;

	if (view->head)
		view->head(view->priv, out);
	fputc('\n', out);
	if (view->foot)
		view->foot(view->priv, out);
	if (fclose(out))
		zfree(&notes);
	return notes;
}

int mem_view__browse(const struct mem_view *view)
{
	struct mem_table notes = { .title = "Notes and totals", .header = "", .row = print_note };
	size_t i = 0;
	int key = 0;

	notes.priv = collect_notes(view);
	if (!notes.priv)
		return -ENOMEM;
	notes.nr_rows = count_lines(notes.priv);

	/* Have CTRL+C come as a key, as it does in perf report. */
	SLang_reset_tty();
	SLang_init_tty(0, 0, 0);
	SLtty_set_suspend_state(true);

	while (key >= 0 && key != 'q') {
		const struct mem_table *table = i < view->nr_tables ? &view->tables[i] : &notes;

		key = table->nr_rows ? browse_table(view, table) : K_TAB;
		if (table == &notes)
			i = 0;
		else
			i = key == 'i' ? view->nr_tables : i + 1;
	}
	free(notes.priv);
	return min(key, 0);
}
