// SPDX-License-Identifier: GPL-2.0
/* The steps from samples to ranked findings, and whether the samples were enough. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"
#include "mem/report/share/share.h"

/* What takes a share s of the time has 3 / s samples in it, nineteen times in twenty. */
#define SAMPLES_TO_NOTICE	3
/* A lower limit asks for no more samples than this one, or a limit of 0 could never pass. */
#define LEAST_PERCENT		1
#define LEAST_SAMPLES		30

int share__start(struct share *share, struct mem_reader *reader)
{
	share->reader = reader;
	share->totals = &reader->totals;
	share->names = mem_names__new(&reader->symbols);
	mem_structures__init(&share->structures, reader, share->names);
	share->structures.no_members = !share->names_members;
	mem_set__init(&share->samples, sizeof(struct share_sample), sizeof(u64));
	mem_set__init(&share->members, sizeof(struct share_member),
		      sizeof(struct share_member_key));
	mem_jobs__init(&share->jobs, reader);
	return share->names ? share__start_collecting(share) : -ENOMEM;
}

int share__analyse(struct share *share)
{
	int err = share__finish(share) ?: mem_stays__identify(&share->stays) ?:
		  share__find_lines(share) ?: share__fold_blocks(share) ?:
		  share__find_findings(share) ?: share__judge(share);

	if (err)
		return err;

	for (struct share_finding *f = share->findings; f < share->findings + share->nr_findings;
	     f++) {
		if (share_finding__has_few_samples(f))
			share->doubtful_cost += f->false_cost;
		else if (!f->on_one_cpu)
			share->false_cost += f->false_cost;
		if (f->on_one_cpu && share_verdict__has_false(f->verdict))
			share->one_cpu_cost += f->cost;
	}
	share__count_left_out(share);
	share__rank(share);
	return share__find_pairs(share);
}

static bool samples_only_loads(const struct share *share)
{
	struct evsel *evsel;

	evlist__for_each_entry(share->reader->session->evlist, evsel) {
		if (!evsel__is_dummy_event(evsel) && !strstr(evsel__name(evsel), "loads"))
			return false;
	}
	return true;
}

/* Threads that have long turns by design would not meet on two CPUs either. */
static bool took_time_slices(const struct share *share)
{
	return share->cpu_changes * 2 * SHARE_SELDOM < share->thread_changes &&
	       share->cost / share->thread_changes < SHARE_LONG_TURN;
}

const char *share__too_little(const struct share *share, double percent)
{
	const struct mem_totals *totals = share->totals;
	double needed = fmax(100 * SAMPLES_TO_NOTICE / fmax(percent, LEAST_PERCENT), LEAST_SAMPLES);

	if (!share->is_timed && share->samples.nr)
		return "It needs samples that stand for time: use -e ticks or -e memsample.";
	if (totals->lost > totals->samples || tick_totals__mostly_lost(&totals->ticks))
		return "Most samples were lost: see what perf mem record said, or try a lower -F.";
	if (share->samples.nr * share->ticks_per_sample < needed)
		return "There are too few samples: record for longer, or with a higher -F.";
	if (share->one_cpu_online || took_time_slices(share) ||
	    share__cost_percent(share, share->one_cpu_cost) > fmax(percent, LEAST_PERCENT))
		return "The threads ran on a single CPU, where no cache line moves: give them two.";
	if (!share->has_writes && share->nr_lines && samples_only_loads(share))
		return "It needs stores, and the events sample only loads.";
	if (share__cost_percent(share, share->false_cost) <= percent &&
	    share__cost_percent(share, share->false_cost + share->doubtful_cost) >
	    fmax(percent, LEAST_PERCENT))
		return "What may be false sharing has too few samples: record for longer.";
	return NULL;
}

void share__exit(struct share *share)
{
	share__stop_collecting(share);
	mem_structures__exit(&share->structures);
	mem_names__delete(share->names);
	mem_set__exit(&share->samples);
	mem_stays__exit(&share->stays);
	mem_jobs__exit(&share->jobs);
	mem_set__exit(&share->members);
	mem_array__free(share->in_order);
	mem_array__free(share->lines);
	mem_array__free(share->findings);
	free(share->thread_in);
	free(share->pairs);
}
