// SPDX-License-Identifier: GPL-2.0
/* Makes each finding's verdict and cost of what bytes.c and timing.c have counted. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/share/judge.h"

const struct share_verdict_words share_verdicts[SHARE_VERDICT_MAX] = {
	[SHARE_FALSE] = {
		"false", "a thread's bytes are beside those that another writes: part them" },
	[SHARE_MIXED] = {
		"mixed", "both false and true, as with a lock beside per-thread counters" },
	[SHARE_TRUE] = {
		"true", "a thread writes bytes that another uses: padding won't help" },
	[SHARE_READ_ONLY] = {
		"read-only", "no store was sampled, and the code that reads it has none" },
	[SHARE_UNKNOWN] = {
		"unknown", "the samples don't tell loads from stores, as with page faults" },
	[SHARE_HANDOFF] = {
		"handoff", "written, but threads have it one after the other: no contention" },
};

static void judge_unwritten(struct share_finding *finding, const struct share *share)
{
	finding->verdict = SHARE_READ_ONLY;
	finding->support = finding->samples / 2.0f;
	share_finding__for_each_line(finding, share, line) {
		share_line__for_each_sample(line, share, sample) {
			if (sample->access.op == MEM_OP_UNKNOWN)
				finding->verdict = SHARE_UNKNOWN;
		}
	}
}

/*
 * A worker that has a line nearly to itself misses it only after a guest's visit, and
 * about as long as the guest did. The rest of its time it would spend anyway. But a
 * guest's plain store waits in a buffer, and so its samples tell nothing.
 */
static double most_that_guests_cost(const struct share_line *line, const struct share *share)
{
	u32 host = 0, votes = 0;
	double guests = 0;

	share_line__for_each_sample(line, share, sample) {
		host = votes ? host : sample->worker;
		votes += sample->worker == host ? 1 : -1;
	}
	share_line__for_each_sample(line, share, sample) {
		if (sample->worker == host)
			continue;
		guests += sample->writes && !sample->access.atomic ? INFINITY : sample->cost;
	}
	return SHARE_SELDOM * guests;
}

/*
 * In a mixed line, what is truly shared goes on missing the cache. The victims stop
 * doing so, and each of their misses caused at most one more. But where others read
 * what a victim writes, each such load makes about as much of its time stay.
 */
static double false_cost(const struct share_line *line, const struct share *share)
{
	double victims = 0, readers = 0;

	if (!line->has_conflict || line->doubt)
		return 0;
	if (line->verdict == SHARE_FALSE)
		return fmin(line->cost, most_that_guests_cost(line, share));

	share_line__for_each_sample(line, share, sample) {
		if (share_sample__is_victim(sample, share))
			victims += sample->cost;
		else if (share__member(share, sample->member)->is_victim)
			readers += sample->cost;
	}
	return fmax(fmin(2 * victims, line->cost) - 2 * fmin(readers, victims), 0);
}

static void judge_written(struct share_finding *finding, const struct share *share,
			  const struct share_timing *timing)
{
	double turns = share_timing__turns(timing, finding, share);

	finding->verdict = share_finding__judge_bytes(finding, share);
	finding->support += timing->hitm;
	finding->on_one_cpu = share_timing__is_on_one_cpu(timing, turns, share);

	/* On one CPU all take turns. The layout is worth noting, as a second CPU would show it. */
	if (finding->on_one_cpu && share_verdict__has_false(finding->verdict) &&
	    !(share->is_timed && finding->cost / timing->conflicts > SHARE_LONG_TURN) &&
	    timing->conflicts > finding->nr_lines)
		turns = 0;

	if (finding->verdict == SHARE_HANDOFF) {
		finding->support = fmax(turns, finding->samples / 2.0);
	} else if (turns) {
		finding->verdict = SHARE_HANDOFF;
		finding->support = turns;
	}

	share_finding__for_each_member(finding, share, member)
		member->is_victim &= share_verdict__has_false(finding->verdict);
}

int share__judge(struct share *share)
{
	const struct share_sample **latest = calloc(share->line_size, sizeof(*latest));
	struct share_worker *workers = share_workers__new(share);

	for (size_t i = 0; i < share->nr_findings && latest && workers; i++) {
		struct share_finding *finding = &share->findings[i];
		struct share_timing timing = {};

		if (finding->nr_members) {
			share_finding__for_each_line(finding, share, line) {
				share_line__count_bytes(line, share, latest);
				share_line__count_timing(line, share, workers, &timing);
			}
			judge_written(finding, share, &timing);
		} else {
			judge_unwritten(finding, share);
		}

		share_finding__for_each_line(finding, share, line) {
			line->verdict = finding->verdict;
			if (share_verdict__has_false(line->verdict) && !finding->on_one_cpu)
				finding->false_cost += false_cost(line, share) *
						       share_timing__together(&timing);
		}
	}

	free(latest);
	free(workers);
	return latest && workers ? 0 : -ENOMEM;
}
