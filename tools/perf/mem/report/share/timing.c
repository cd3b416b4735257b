// SPDX-License-Identifier: GPL-2.0
/*
 * Do the workers use a line at the same time, or one after the other?
 *
 * Take the gap between two samples of one worker. If its rivals use the line all
 * along, their rate tells how often one of their samples should fall into such a
 * gap. If they take turns, none falls into a short one. Samples are sparse, so
 * workers are together unless the recording shows that they are not.
 */
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/share/judge.h"

/* A gap is short if no more of the rivals' samples are expected in it. */
#define SHORT_GAP	1.25
/* So many gaps in a row with a rival in each are a fight, however calm the rest is. */
#define FIGHT		12
#define EXCEPTION	12
/* Odds of 8 to 1 outweigh a few conflicts, and odds of 256 to 1 any number. */
#define LEAST_BITS	3
#define AMPLE_BITS	8

/* What one worker does in the line at hand. */
struct share_worker {
	u32 samples, writes;
	const struct share_sample *latest;
	u32 rivals;			/* their samples, up to the latest */
	u32 seen, run;
};

struct share_worker *share_workers__new(const struct share *share)
{
	return calloc(share__nr_workers(share) + 1, sizeof(struct share_worker));
}

static void count_gap(struct share_timing *timing, struct share_worker *worker,
		      const struct share_sample *sample, bool entered, double rate)
{
	double due = (sample->busy - worker->latest->busy) * rate;

	timing->gaps++;
	/* A period is time that the thread ran, so a gap no longer than that had no pause. */
	timing->overlaps += entered &&
			    sample->time - worker->latest->time <= sample->cost * SHORT_GAP;
	if (due > SHORT_GAP) {
		worker->run = entered && worker->run ? worker->run : 0;
		return;
	}

	timing->expected += 1 - exp(-due);
	timing->entered += entered;
	worker->run = entered ? worker->run + 1 : 0;
	timing->longest_run = max(timing->longest_run, worker->run);
}

static void count_gaps(const struct share_line *line, const struct share *share,
		       struct share_worker *workers, struct share_timing *timing)
{
	struct share_sample **samples = share->in_order + line->first;
	double span = samples[line->nr - 1]->busy - samples[0]->busy + 1.0;
	u32 all = 0, all_writes = 0, seen = 0, seen_writes = 0;

	share_line__for_each_sample(line, share, sample) {
		if (sample->is_repeat)
			continue;
		workers[sample->worker].samples++;
		workers[sample->worker].writes += sample->writes;
		all++;
		all_writes += sample->writes;
	}

	/* A writer's rivals are all the others, and a reader's only the writes. */
	share_line__for_each_sample(line, share, sample) {
		struct share_worker *worker = &workers[sample->worker];
		u32 rivals = worker->writes ? seen - worker->seen : seen_writes;

		if (sample->is_repeat)
			continue;
		if (worker->latest)
			count_gap(timing, worker, sample, rivals > worker->rivals,
				  (worker->writes ? all - worker->samples : all_writes) / span);
		worker->latest = sample;
		worker->rivals = rivals;
		worker->seen++;
		seen++;
		seen_writes += sample->writes;
	}

	share_line__for_each_sample(line, share, sample)
		workers[sample->worker] = (struct share_worker){};
}

void share_line__count_timing(const struct share_line *line, const struct share *share,
			      struct share_worker *workers, struct share_timing *timing)
{
	struct share_conflict c = {};

	count_gaps(line, share, workers, timing);
	while (share_line__next_conflict(line, share, &c)) {
		bool close = share_conflict__is_close(&c, share);

		timing->conflicts++;
		timing->moves += c.earlier->cpu != c.later->cpu;
		timing->close += close;
		timing->rising += !close && c.earlier->worker < c.later->worker;
	}

	share_line__for_each_sample(line, share, sample) {
		timing->samples++;
		timing->hitm += sample->access.hitm;
		timing->spins += sample->spins;
		timing->locks += sample->in_lock;
		if (!sample->skipped && (!timing->first || sample < timing->first))
			timing->first = sample;
		if (!sample->skipped && sample > timing->last)
			timing->last = sample;
	}
}

/*
 * The next two weigh turns against chance, in bits: each makes them twice as likely.
 * Even workers that take turns are allowed an exception in EXCEPTION.
 */
static double bits_of_empty_gaps(const struct share_timing *timing)
{
	return timing->expected * (1 - 1.0 / EXCEPTION) * M_LOG2E -
	       timing->entered * log2(EXCEPTION);
}

/* Each line has few samples, but they always come in one order: a buffer that is handed over. */
static double bits_of_one_way(const struct share_timing *timing)
{
	u32 far = timing->conflicts - timing->close;
	u32 against = min(timing->rising, far - timing->rising) + timing->close;

	return (timing->conflicts - against) * log2(2 - 2.0 / EXCEPTION) -
	       against * log2(EXCEPTION / 2) - 1;
}

/*
 * Turns may be shorter than a period, and then the samples alternate. But the lines
 * are in use most of the time, and yet the program never needs a second CPU.
 */
static bool never_overlap(const struct share_timing *timing, const struct share_finding *finding,
			  const struct share *share)
{
	const struct tick_totals *ticks = &share->totals->ticks;
	double span, cost = 0;

	if (!share->is_timed || timing->locks || timing->gaps < SHARE_ENOUGH * SHARE_SELDOM ||
	    timing->overlaps * 50 > timing->gaps || !timing->first)
		return false;

	span = timing->last->time - timing->first->time;
	if (finding->cost < span * 0.7)
		return false;
	for (const struct share_sample *sample = timing->first; sample < timing->last; sample++)
		cost += sample->cost;
	/* The ticks that gave no sample are CPU time too. */
	if (ticks->sampled)
		cost *= 1 + (double)(ticks->no_access + ticks->lost) / ticks->sampled;
	return cost < span * 1.05;
}

double share_timing__turns(const struct share_timing *timing, const struct share_finding *finding,
			   const struct share *share)
{
	double needed = fmax(fmin(timing->conflicts, AMPLE_BITS), LEAST_BITS);

	/* The hardware saw the line move, or a worker waits on it for another. */
	if (timing->hitm * 2 * SHARE_SELDOM >= timing->samples ||
	    timing->spins * SHARE_SELDOM >= timing->samples)
		return 0;

	if (bits_of_empty_gaps(timing) >= needed && timing->longest_run < FIGHT &&
	    timing->entered * SHARE_SELDOM < timing->expected)
		return bits_of_empty_gaps(timing);
	if (timing->conflicts <= 2 * finding->nr_lines && bits_of_one_way(timing) >= SHARE_ENOUGH)
		return bits_of_one_way(timing);
	return never_overlap(timing, finding, share) ? timing->gaps : 0;
}

double share_timing__together(const struct share_timing *timing)
{
	if (timing->expected < SHARE_ENOUGH * SHARE_SELDOM || !timing->entered)
		return 1;
	return fmin(2 * timing->entered / timing->expected, 1);
}
