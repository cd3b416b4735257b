// SPDX-License-Identifier: GPL-2.0
/* perf report's support for the memory sort keys. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include "data.h"
#include "debug.h"
#include "evlist.h"
#include "mem-view.h"
#include "session.h"
#include "sort.h"
#include "strbuf.h"
#include "symbol_conf.h"

static int add_entry_by_period(struct hist_entry_iter *iter, struct addr_location *al)
{
	iter->he = hists__add_entry(evsel__hists(iter->evsel), al, iter->parent, NULL, iter->mi,
				    NULL, iter->sample, true);
	return iter->he ? 0 : -ENOMEM;
}

int mem_view__check(struct evlist *evlist)
{
	u64 missing = sort__mem_keys.needed & ~__evlist__combined_sample_type(evlist);

	if (missing & PERF_SAMPLE_PHYS_ADDR)
		return evlist__require_phys_addr(evlist);

	if (missing & PERF_SAMPLE_DATA_SRC) {
		ui__error("The recording has no data addresses. Record with -d.\n");
		return -ENODATA;
	}
	return 0;
}

int mem_view__init(struct mem_view *view, struct perf_session *session)
{
	memset(view, 0, sizeof(*view));
	view->iter_ops = hist_iter_mem;
	view->iter_ops.add_single_entry = add_entry_by_period;

	/* A caller has no data address to accumulate under. */
	if (sort__mem_keys.needed && symbol_conf.cumulate_callchain) {
		symbol_conf.cumulate_callchain = false;
		perf_hpp__cancel_cumulate();
	}

	/* More events may yet arrive. */
	if (perf_data__is_pipe(session->data) ||
	    perf_header__has_feat(&session->header, HEADER_AUXTRACE))
		return 0;

	return mem_view__check(session->evlist);
}

void mem_view__count(struct mem_view *view, const struct perf_sample *sample, struct evsel *evsel)
{
	if (sort__mem_keys.explained & PERF_SAMPLE_PHYS_ADDR)
		view->paddr_samples[sample__phys_unknown(sample, evsel)]++;
	if (sort__mem_keys.explained & PERF_SAMPLE_DATA_PAGE_SIZE)
		view->page_size_samples[sample__page_size_unknown(sample, evsel)]++;
}

struct notes {
	struct strbuf	text;
	const char	*before, *after;
};

static void note_unknown(struct notes *notes, const char *what, const char *option,
			 const u64 *samples)
{
	for (int why = MEM_KNOWN + 1; why < MEM_UNKNOWN_MAX; why++) {
		if (!samples[why])
			continue;

		strbuf_addf(&notes->text, "%s%s unknown in %" PRIu64 " sample%s: %s",
			    notes->before, what, samples[why], samples[why] == 1 ? "" : "s",
			    mem_unknown__reason(why));
		if (why == MEM_UNKNOWN_NOT_RECORDED)
			strbuf_addf(&notes->text, " (record with %s)", option);
		strbuf_addf(&notes->text, ".%s", notes->after);
	}
}

char *mem_view__notes(const struct mem_view *view, struct evlist *evlist, const char *before,
		      const char *after)
{
	struct notes notes = { STRBUF_INIT, before, after };

	if ((sort__mem_keys.needed || sort__mode == SORT_MODE__MEMORY) &&
	    evlist__has_faults(evlist))
		strbuf_addf(&notes.text, "%s%s%s", before, MEM_FIRST_TOUCH_NOTE, after);

	note_unknown(&notes, "Physical address", "--phys-data", view->paddr_samples);
	note_unknown(&notes, "Page size", "--page-size", view->page_size_samples);

	return strbuf_detach(&notes.text, NULL);
}
