// SPDX-License-Identifier: GPL-2.0
/* Which samples a memory report takes, and what it must tell about them. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <perf/cpumap.h>
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/mem/options.h"
#include "util/mem/profile.h"
#include "util/session.h"
#include "util/sort.h"
#include "util/strbuf.h"
#include "util/symbol_conf.h"

const struct mem_options *mem_profile__options;

static int add_entry_by_period(struct hist_entry_iter *iter, struct addr_location *al)
{
	iter->he = hists__add_entry(evsel__hists(iter->evsel), al, iter->parent, NULL, iter->mi,
				    NULL, iter->sample, true);
	return iter->he ? 0 : -ENOMEM;
}

int mem_profile__check(const struct mem_profile *profile, struct evlist *evlist)
{
	u64 missing = profile->needed & ~__evlist__combined_sample_type(evlist);

	if (missing & PERF_SAMPLE_PHYS_ADDR)
		return evlist__require_phys_addr(evlist);

	if (missing & PERF_SAMPLE_DATA_SRC) {
		ui__error("The recording has no data addresses. Record with -d.\n");
		return -ENODATA;
	}

	if (profile->samples_without_op && !profile->samples_with_op) {
		ui__error("The samples don't tell loads from stores, which --type needs.\n");
		return -ENODATA;
	}
	return 0;
}

static int select_cpus(struct mem_profile *profile, const char *list, int nr_recorded)
{
	struct perf_cpu_map *cpus = perf_cpu_map__new(list);
	struct perf_cpu cpu;
	int i, err = -EINVAL;

	if (perf_cpu_map__has_any_cpu_or_is_empty(cpus)) {
		ui__error("Invalid --cpu list: %s\n", list);
	} else if (perf_cpu_map__max(cpus).cpu >= min(nr_recorded ?: MAX_NR_CPUS, MAX_NR_CPUS)) {
		ui__error("The recording has no CPU %d.\n", perf_cpu_map__max(cpus).cpu);
	} else {
		perf_cpu_map__for_each_cpu(cpu, i, cpus)
			__set_bit(cpu.cpu, profile->cpus);
		profile->by_cpu = true;
		err = 0;
	}
	perf_cpu_map__put(cpus);
	return err;
}

int mem_profile__select(struct mem_profile *profile, const struct mem_options *opts,
			struct perf_session *session)
{
	profile->operation = opts->operation;
	profile->by_operation = opts->operation != MEM_OPERATION_ANY;

	if (!opts->cpu_list)
		return 0;
	return select_cpus(profile, opts->cpu_list, session->header.env.nr_cpus_avail);
}

int mem_profile__admit(struct mem_profile *profile, const struct perf_sample *sample,
		       const struct evsel *evsel)
{
	union perf_mem_data_src src = { .val = sample->data_src };

	if (profile->by_cpu) {
		if (!(evsel->core.attr.sample_type & PERF_SAMPLE_CPU)) {
			ui__error("--cpu needs each sample's CPU. Record with --sample-cpu.\n");
			return -ENODATA;
		}
		if (sample->cpu >= MAX_NR_CPUS || !test_bit(sample->cpu, profile->cpus))
			return 0;
	}

	if (!profile->by_operation)
		return 1;

	if (src.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE))
		profile->samples_with_op++;
	else
		profile->samples_without_op++;
	return mem_operation__matches(profile->operation, sample->data_src);
}

int mem_profile__init(struct mem_profile *profile, struct perf_session *session)
{
	memset(profile, 0, sizeof(*profile));
	profile->needed = sort__mem_keys.needed;
	profile->explained = sort__mem_keys.explained;
	profile->about_memory = profile->needed || sort__mode == SORT_MODE__MEMORY;
	profile->iter_ops = hist_iter_mem;
	profile->iter_ops.add_single_entry = add_entry_by_period;

	/* A caller has no data address to accumulate under. */
	if (sort__mem_keys.needed && symbol_conf.cumulate_callchain) {
		symbol_conf.cumulate_callchain = false;
		perf_hpp__cancel_cumulate();
	}

	if (mem_profile__options && mem_profile__select(profile, mem_profile__options, session))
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

char *mem_profile__notes(const struct mem_profile *profile, struct evlist *evlist,
			 const char *before, const char *after)
{
	struct notes notes = { STRBUF_INIT, before, after };

	if (profile->about_memory && evlist__has_faults(evlist))
		strbuf_addf(&notes.text, "%s%s%s", before, MEM_FIRST_TOUCH_NOTE, after);

	note_unknown(&notes, "Physical address", "--phys-data", profile->paddr_samples);
	note_unknown(&notes, "Page size", "--page-size", profile->page_size_samples);

	return notes.text.len ? strbuf_detach(&notes.text, NULL) : NULL;
}
