// SPDX-License-Identifier: GPL-2.0
/*
 * Do the workers use a line at the same time, or one after the other?
 *
 * Take the gap between two samples of one worker. If its rivals use the line all
 * along, their rate tells how often one of their samples should fall into such a
 * gap. If they take turns, none falls into a gap that is shorter than a turn.
 * Samples are sparse, so workers are together unless the recording shows that they
 * are not. It can show that in three ways, each of which has a function below.
 */
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/share/judge.h"

#define ABOUT_ONE	1.25
/* So many gaps in a row with a rival in each are a fight, however calm the rest is. */
#define FIGHT		12
/* Even workers that take turns may meet once in so many times. */
#define EXCEPTION	12
/* Odds of 8 to 1 outweigh a few conflicts, and odds of 256 to 1 any number. */
#define LEAST_BITS	3
#define AMPLE_BITS	8

/* What one worker does in the line at hand. */
struct share_worker {
	u32 samples, writes, late;
	const struct share_sample *latest;
	u32 rivals;			/* their samples, up to the latest */
	u32 seen, run;
};

struct share_worker *share_workers__new(const struct share *share)
{
	return calloc(mem_jobs__nr_workers(&share->jobs) + 1, sizeof(struct share_worker));
}

static void add_gap(struct share_gaps *gaps, bool entered, double due)
{
	gaps->entered += entered;
	gaps->expected += 1 - exp(-due);
}

static void count_gap(struct share_timing *timing, struct share_worker *worker,
		      const struct share_sample *sample, bool entered, double rate, double late)
{
	double due = (sample->busy - worker->latest->busy) * rate;
	/* A period is time that the thread ran, so a gap no longer than that had no pause. */
	bool no_pause = sample->time - worker->latest->time <= sample->cost * ABOUT_ONE;

	timing->gaps++;
	/* The part of the rivals' samples that is @late may need a pause, for the recorder. */
	if (no_pause && sample[-1].access.thread != sample->access.thread)
		add_gap(&timing->abreast, entered, due * (1 - late));
	if (due <= ABOUT_ONE)
		add_gap(&timing->brief, entered, due);
	worker->run = entered ? worker->run + (due <= ABOUT_ONE) : 0;
	timing->longest_run = max(timing->longest_run, worker->run);
}

static void count_gaps(const struct share_line *line, const struct share *share,
		       struct share_worker *workers, struct share_timing *timing)
{
	struct share_sample **samples = share->in_order + line->first;
	double span = samples[line->nr - 1]->busy - samples[0]->busy + 1.0;
	u32 all = 0, all_writes = 0, all_late = 0, seen = 0, seen_writes = 0;

	share_line__for_each_sample(line, share, sample) {
		if (sample->is_repeat)
			continue;
		workers[sample->worker].samples++;
		workers[sample->worker].writes += sample->writes;
		workers[sample->worker].late += sample->is_late;
		all++;
		all_late += sample->is_late;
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
				  (worker->writes ? all - worker->samples : all_writes) / span,
				  (all_late - worker->late) / fmax(all - worker->samples, 1));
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

/* The next two weigh turns against chance, in bits: each makes them twice as likely. */
static double bits_of_empty_gaps(const struct share_gaps *gaps)
{
	if (gaps->entered * SHARE_SELDOM >= gaps->expected)
		return 0;
	return gaps->expected * (1 - 1.0 / EXCEPTION) * M_LOG2E - gaps->entered * log2(EXCEPTION);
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

	if (!share->is_timed || timing->locks || timing->gaps < SHARE_PLENTY ||
	    timing->abreast.entered * 50 > timing->gaps || !timing->first)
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
	double empty = fmax(bits_of_empty_gaps(&timing->brief),
			    bits_of_empty_gaps(&timing->abreast));

	/* The hardware saw the line move, or a worker waits on it for another. */
	if (timing->hitm * 2 * SHARE_SELDOM >= timing->samples ||
	    timing->spins * SHARE_SELDOM >= timing->samples)
		return 0;

	if (empty >= needed && timing->longest_run < FIGHT)
		return empty;
	if (timing->conflicts <= 2 * finding->nr_lines && bits_of_one_way(timing) >= SHARE_ENOUGH)
		return bits_of_one_way(timing);
	return never_overlap(timing, finding, share) ? timing->gaps : 0;
}

bool share_timing__is_on_one_cpu(const struct share_timing *timing, bool has_turns,
				 const struct share *share)
{
	/* A rival that is away may only be waiting for the CPU, unless it ran on elsewhere. */
	bool may_be_slices = has_turns && !bits_of_empty_gaps(&timing->abreast);

	return timing->moves * (may_be_slices ? 2 : 2 * SHARE_SELDOM) < timing->conflicts &&
	       (timing->conflicts >= SHARE_ENOUGH || !share->cpu_changes);
}

double share_timing__together(const struct share_timing *timing)
{
	if (timing->brief.expected < SHARE_PLENTY || !timing->brief.entered)
		return 1;
	return fmin(2 * timing->brief.entered / timing->brief.expected, 1);
}
