// SPDX-License-Identifier: GPL-2.0
/* Which samples a memory report takes, and what it must tell about them. */
#include <errno.h>
#include <inttypes.h>
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/mem/compat.h"
#include "util/mem/hist/profile.h"
#include "util/session.h"
#include "util/sort.h"
#include "util/strbuf.h"
#include "util/symbol_conf.h"

static int add_entry_by_period(struct hist_entry_iter *iter, struct addr_location *al)
{
	struct hists *hists = evsel__hists(hist_entry_iter__evsel(iter));

	iter->he = hists__add_entry(hists, al, iter->parent, NULL, iter->mi, NULL, iter->sample,
				    true);
	return iter->he ? 0 : -ENOMEM;
}

int mem_profile__check(const struct mem_profile *profile, struct evlist *evlist)
{
	u64 missing = profile->needed & ~__evlist__combined_sample_type(evlist);
	char why[MEM_FILTER_WHY_LEN];

	if (missing & PERF_SAMPLE_PHYS_ADDR)
		return evlist__require_phys_addr(evlist);

	if (missing & PERF_SAMPLE_DATA_SRC) {
		ui__error("The recording has no data addresses. Record with -d.\n");
		return -ENODATA;
	}
	if (mem_filter__check_ops(&profile->filter))
		return -ENODATA;

	if (mem_filter__why_none(&profile->filter, why))
		ui__warning("%s\n", why);
	return 0;
}

int mem_profile__admit(struct mem_profile *profile, const struct perf_sample *sample,
		       const struct evsel *evsel)
{
	if (!profile->filter.any)
		return 1;
	/* Another event may tell loads from stores: mem_profile__check() decides. */
	if (mem_filter__check(&profile->filter,
			      evsel->core.attr.sample_type | PERF_SAMPLE_DATA_SRC))
		return -ENODATA;
	return mem_filter__passes(&profile->filter, sample, &evsel->core.attr, NULL, NULL);
}

int mem_profile__init(struct mem_profile *profile, struct perf_session *session)
{
	const struct mem_options *opts = profile->opts;

	/* The browser can switch to another recording. */
	mem_filter__exit(&profile->filter);
	*profile = (struct mem_profile){ .opts = opts };
	profile->needed = sort__mem_keys.needed;
	profile->explained = sort__mem_keys.explained;
	profile->about_memory = profile->needed || sort__mode == SORT_MODE__MEMORY;
	profile->iter_ops = hist_iter_mem;
	profile->iter_ops.add_single_entry = add_entry_by_period;

	/* A caller has no data address to accumulate under. */
	if (sort__mem_keys.needed && symbol_conf.cumulate_callchain) {
		symbol_conf.cumulate_callchain = false;
		perf_hpp__cancel_cumulate(session->evlist);
	}

	if (opts && mem_filter__init(&profile->filter, opts, session))
		return -EINVAL;

	/* More events may yet arrive. */
	if (perf_data__is_pipe(session->data) ||
	    perf_header__has_feat(&session->header, HEADER_AUXTRACE))
		return 0;

	return mem_profile__check(profile, session->evlist);
}

void mem_profile__count(struct mem_profile *profile, const struct perf_sample *sample,
			struct evsel *evsel)
{
	if (profile->explained & PERF_SAMPLE_PHYS_ADDR)
		profile->paddr_samples[sample__phys_unknown(sample, evsel)]++;
	if (profile->explained & PERF_SAMPLE_DATA_PAGE_SIZE)
		profile->page_size_samples[sample__page_size_unknown(sample, evsel)]++;
}

static void note_unknown(struct strbuf *text, const char *what, const char *option,
			 const u64 *samples, const char *before, const char *after)
{
	for (int why = MEM_KNOWN + 1; why < MEM_UNKNOWN_MAX; why++) {
		if (!samples[why])
			continue;

		strbuf_addf(text, "%s%s unknown in %" PRIu64 " sample%s: %s",
			    before, what, samples[why], samples[why] == 1 ? "" : "s",
			    mem_unknown__reason(why));
		if (why == MEM_UNKNOWN_NOT_RECORDED)
			strbuf_addf(text, " (record with %s)", option);
		strbuf_addf(text, ".%s", after);
	}
}

char *mem_profile__notes(const struct mem_profile *profile, struct evlist *evlist,
			 const char *before, const char *after)
{
	struct strbuf text = STRBUF_INIT;

	if (profile->about_memory && evlist__has_faults(evlist))
		strbuf_addf(&text, "%s%s%s", before, MEM_FIRST_TOUCH_NOTE, after);

	note_unknown(&text, "Physical address", "--phys-data", profile->paddr_samples,
		     before, after);
	note_unknown(&text, "Page size", "--page-size", profile->page_size_samples,
		     before, after);

	return text.len ? strbuf_detach(&text, NULL) : NULL;
}
