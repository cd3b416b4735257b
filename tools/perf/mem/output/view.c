// SPDX-License-Identifier: GPL-2.0
/* Tables as text. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <linux/kernel.h>
#include "ui/ui.h"
#include "util/term.h"
#include "mem/output/browser.h"
#include "mem/output/columns.h"
#include "mem/output/view.h"

#define MARGIN	"  "

static void print_lines(const char *text)
{
	while (*text) {
		int len, shown;

		text += strspn(text, MEM_VIEW_FOLD);
		len = strcspn(text, "\n");
		shown = len;
		while (shown && text[shown - 1] == ' ')
			shown--;
		printf("%s%.*s\n", shown ? MARGIN : "", shown, text);
		text += len + !!text[len];
	}
}

static int print_table(const struct mem_table *table, bool all)
{
	size_t nr = all ? table->nr_rows : min(table->nr_rows, table->top);

	printf("#\n# %s\n#\n# ", table->title);
	mem_table__print(table, MEM_HEADER, false, all, stdout);
	if (table->details_header)
		printf("# %s\n", table->details_header);
	for (size_t i = 0; i < nr && !ferror(stdout); i++) {
		char *text = mem_table__render(table, i, true, all);

		if (!text)
			return -ENOMEM;
		print_lines(text);
		free(text);
	}
	if (nr < table->nr_rows)
		printf("# %zu more rows: --all shows them.\n", table->nr_rows - nr);
	return 0;
}

static int print_view(const struct mem_view *view, bool all)
{
	printf("# %s\n", view->title);
	view->head(view->priv, stdout);

	for (size_t i = 0; i < view->nr_tables; i++) {
		int err = view->tables[i].nr_rows ? print_table(&view->tables[i], all) : 0;

		if (err)
			return err;
	}

	printf("#\n");
	view->foot(view->priv, stdout);
	return 0;
}

int mem_view__show(const struct mem_view *view, const struct mem_view_opts *opts)
{
	/* Before a pager makes a pipe of it. */
	if (isatty(STDOUT_FILENO)) {
		struct winsize size;

		get_term_dimensions(&size);
		mem_view__set_columns(size.ws_col - (int)strlen(MARGIN));
	}

	/* The browser takes its keys from standard input. */
	if (opts->stdio || !isatty(STDIN_FILENO))
		use_browser = 0;
	setup_browser(/*fallback_to_pager=*/true);

#ifdef HAVE_SLANG_SUPPORT
	if (use_browser == 1) {
		int err = mem_view__browse(view);

		/* Leave now, so that what is said next stays on the screen. */
		ui__exit(/*wait_for_ok=*/false);
		use_browser = 0;
		return err;
	}
#endif
	return print_view(view, opts->all);
}
