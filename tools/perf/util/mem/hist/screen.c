// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hist.h"
#include "util/mem-info.h"
#include "util/mem/options.h"
#include "util/mem/hist/screen.h"
#include "util/mem/record/source.h"
#include "util/sort.h"
#include "util/symbol_conf.h"
#include "util/term.h"

#define NAME_KEYS	"sym,symbol_daddr"
#define CACHE_KEYS	"mem,local_weight,snoop,tlb,locked,blocked,local_ins_lat,local_p_stage_cyc"
#define OBJECT_KEYS	"dso,dso_daddr"

/* A narrower terminal scrolls, as names would be cut to nothing. */
#define MIN_COLUMNS	100
#define GAP		2
#define SCROLL_BAR	1
#define SAMPLES_WIDTH	7
/* Of "[.] 0x00007f0000000000", which stands for a name that is not known. */
#define ADDRESS_WIDTH	22

/* 0 unless this report has our keys. */
static int columns;
static char software_keys[80];

bool mem_screen__is_wanted(const struct mem_options *opts)
{
	return (opts->phys_data || opts->phys_addr || opts->page_size) &&
	       !symbol_conf.field_sep && isatty(STDOUT_FILENO);
}

char *mem_screen__sort_option(const struct mem_options *opts)
{
	struct winsize size;
	char first_keys[64], *option;

	get_term_dimensions(&size);
	columns = max_t(int, size.ws_col, MIN_COLUMNS) - SCROLL_BAR;

	sort_mem_paddr.se_header = "Physical";
	sort_mem_paddr.se_min_width = strlen("0xffffffffffff");
	sort_mem_page_size.se_header = "Page";
	sort_mem_page_size.se_min_width = strlen("unknown");

	scnprintf(first_keys, sizeof(first_keys), "op,%s%s" NAME_KEYS,
		  opts->phys_data || opts->phys_addr ? "symbol_paddr," : "",
		  opts->page_size ? "page_size," : "");
	scnprintf(software_keys, sizeof(software_keys), "%s," OBJECT_KEYS, first_keys);

	/* What the source can't know is found out later: a pipe has yet to name it. */
	if (asprintf(&option, "--sort=%s," CACHE_KEYS "," OBJECT_KEYS, first_keys) < 0)
		return NULL;
	return option;
}

static bool knows_caches(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		enum mem_source source = evsel__mem_source(evsel, evsel__env(evsel));

		if (evsel__hists(evsel)->nr_entries && source != MEM_SOURCE_WATCHPOINT &&
		    !mem_sources[source]->no_cache_info)
			return true;
	}
	return false;
}

static bool knows_ops(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		struct rb_node *node = rb_first_cached(&evsel__hists(evsel)->entries);

		for (; node; node = rb_next(node)) {
			struct hist_entry *he = rb_entry(node, struct hist_entry, rb_node);
			u64 op = mem_info__data_src(he->mem_info)->mem_op;

			if (op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE))
				return true;
		}
	}
	return false;
}

static int width_of(struct perf_hpp_fmt *fmt, struct evlist *evlist)
{
	struct evsel *evsel;
	int width = 0;

	evlist__for_each_entry(evlist, evsel) {
		perf_hpp__reset_width(fmt, evsel__hists(evsel));
		width = max(width, fmt->width(fmt, NULL, evsel__hists(evsel)));
	}
	return width;
}

static int row_width(struct evlist *evlist, const struct perf_hpp_fmt *last)
{
	struct perf_hpp_fmt *fmt;
	int width = 0;

	perf_hpp_list__for_each_format(&perf_hpp_list, fmt) {
		width += fmt->elide ? 0 : GAP + width_of(fmt, evlist);
		if (fmt == last)
			break;
	}
	return width;
}

static struct perf_hpp_fmt *find_column(const char *header)
{
	struct perf_hpp_fmt *fmt;

	perf_hpp_list__for_each_format(&perf_hpp_list, fmt) {
		if (strstarts(fmt->name, header))
			return fmt;
	}
	return NULL;
}

/* Hides the columns after @first and before @end, which may be NULL. */
static void hide_between(struct perf_hpp_fmt *first, struct perf_hpp_fmt *end)
{
	struct perf_hpp_fmt *fmt = first;

	list_for_each_entry_continue(fmt, &perf_hpp_list.fields, list) {
		if (fmt == end)
			break;
		fmt->elide = true;
	}
}

void mem_screen__fit(struct evlist *evlist)
{
	struct perf_hpp_fmt *code, *data;
	int excess;
	bool caches;

	if (!columns || field_order || symbol_conf.report_hierarchy ||
	    symbol_conf.col_width_list_str)
		return;

	code = find_column("Symbol");
	data = find_column("Data Symbol");
	caches = knows_caches(evlist);
	/* Showing groups, even where there is none, keeps this column at its full width. */
	if (!evlist__nr_groups(evlist)) {
		symbol_conf.event_group = false;
		find_column("Samples")->user_len = SAMPLES_WIDTH;
	}
	find_column("Op")->elide = !knows_ops(evlist);

	/* perf report may have added a column for IPC. */
	hide_between(find_column("Data Object"), NULL);
	if (!caches) {
		sort_order = software_keys;
		hide_between(data, find_column("Shared Object"));
		if (row_width(evlist, NULL) > columns)
			hide_between(data, NULL);
	}

	excess = row_width(evlist, data) - columns;
	if (excess > 0) {
		int code_width = width_of(code, evlist), data_width = width_of(data, evlist);
		int room = code_width + data_width - excess;
		int half = max(room / 2, ADDRESS_WIDTH);

		/* A variable's name is never cut, so it may overflow only at the end of a row. */
		data_width = min(data_width, max(room - code_width, half));
		data->user_len = caches ? 0 : data_width;
		code->user_len = min(code_width, max(room - data_width, ADDRESS_WIDTH));
	}
}
