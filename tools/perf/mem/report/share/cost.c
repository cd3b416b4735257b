// SPDX-License-Identifier: GPL-2.0
/* What a sample stands for, and what curing a finding could gain. */
#include <errno.h>
#include <math.h>
#include <linux/kernel.h>
#include "util/evsel.h"
#include "util/util.h"
#include "mem/report/share/parties.h"

/* In cycles, for a sample without a latency: most likely it hit the first-level cache. */
#define LEAST_LATENCY	4
/* No unit joins time and counts. Where a recording has both, time alone decides. */
#define UNTIMED		(1.0f / (1ULL << 63))

static bool is_timed(const struct mem_access *access)
{
	if (access->source == MEM_SOURCE_MEMSAMPLE || access->source == MEM_SOURCE_TICKS)
		return true;
	return access->evsel->core.attr.type == PERF_TYPE_SOFTWARE &&
	       evsel__is_clock(access->evsel);
}

int share__charge(struct share *share, const struct mem_access *access, float *cost)
{
	u32 task = access->thread->task;

	*cost = access->period ?: 1;
	if (is_timed(access))
		share->is_timed = true;
	else
		*cost *= max_t(u64, access->weight, LEAST_LATENCY) * UNTIMED;

	share->cost += *cost;
	if (share->physical && !access->paddr)
		return 0;

	if (realloc_array_as_needed(share->task_costs, share->max_tasks, (size_t)task, NULL))
		return -ENOMEM;
	share->task_costs[task] += *cost;
	share->busiest_cost = max(share->busiest_cost, share->task_costs[task]);
	share->placed_cost += *cost;
	return 0;
}

double share__cost_percent(const struct share *share, double cost)
{
	return share->cost ? min(100 * cost / share->cost, 100.0) : 0;
}

double share__time_percent(const struct share *share, double cost)
{
	return share->is_timed ? share__cost_percent(share, cost) : NAN;
}

/*
 * The cost of stores that would miss anyway, as others read what they write. Each
 * such load, as of a queue's head, answers for about as much of them as it costs.
 */
static double polled_cost(const struct share *share, const struct share_line *line)
{
	struct share_touch **touch = share->members + line->first, **past = touch + line->nr;
	double polled = 0;

	while (touch < past) {
		unsigned int offset = share_touch__offset(*touch, share);
		double writer = 0, readers = 0;

		for (; touch < past && share_touch__offset(*touch, share) == offset; touch++) {
			if ((*touch)->is_victim && (*touch)->stores)
				writer += (*touch)->cost;
			else if (!(*touch)->is_victim && !(*touch)->stores)
				readers += (*touch)->cost;
		}
		polled += fmin(writer, readers);
	}
	return polled;
}

/*
 * In a mixed line, the bytes that are truly shared go on missing the cache. The
 * victims stop doing so, and each of their misses caused at most one more.
 */
static double false_cost(const struct share *share, const struct share_line *line)
{
	double victims = 0;

	if (line->verdict != SHARE_MIXED)
		return line->verdict == SHARE_FALSE ? line->cost : 0;

	for (u32 i = line->first; i < line->first + line->nr; i++)
		victims += share->members[i]->is_victim ? share->members[i]->cost : 0;
	return fmax(fmin(2 * victims, line->cost) - 2 * polled_cost(share, line), 0);
}

double share_finding__false_cost(const struct share_finding *finding, const struct share *share)
{
	const struct share_line *line;
	double cost = 0;

	for (line = share->lines + finding->line; line; line = share__next(share, line))
		cost += line->doubt ? 0 : false_cost(share, line);
	return cost;
}

double share__false_percent(const struct share *share)
{
	double cost = 0;

	for (size_t i = 0; i < share->nr_lines; i++)
		cost += share->lines[i].doubt ? 0 : false_cost(share, &share->lines[i]);
	return share__time_percent(share, cost);
}

/*
 * A run may wait for just one of its threads, and it lasts at least as long as
 * the busiest. So it can gain more than the finding's share of all CPU time.
 * Samples whose frame is unknown are taken to be like the rest.
 */
double share_finding__gain(const struct share_finding *finding, const struct share *share,
			   const struct share_parties *parties)
{
	double curable = share_finding__false_cost(finding, share), most = 0;

	if (!share->is_timed || !finding->cost)
		return NAN;

	for (u32 i = 0; i < parties->nr; i++)
		most = max(most, parties->all[i].cost);

	most = fmin(fmin(most, curable) / share->busiest_cost, 1);
	return 100 * fmax(most, fmin(curable / share->placed_cost, 1));
}
