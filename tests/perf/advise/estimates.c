// SPDX-License-Identifier: GPL-2.0
/*
 * usage: estimates CASE
 *
 * Gives perf's own estimate.o simulated runs, in which the fix saves a known 40%, and
 * stops when it says so, as perf does. Of 1,000 seeded experiments, it prints how
 * many had a gain, had it within 10 points, had the truth in their range and were
 * offered; and then why the last of the others had no gain.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "mem/report/advise/estimate.h"

#define EXPERIMENTS	1000

/* What the two objects need of perf. */
int verbose;

int eprintf(int level, int var, const char *format, ...)
{
	return 0;
}

int do_realloc_array_as_needed(void **array, size_t *max, size_t index, size_t size,
			       const void *init)
{
	abort();
}

static const char *name;

static bool is(const char *which)
{
	return !strcmp(name, which);
}

/* A factor whose logarithm is normal. */
static double jitter(double deviation)
{
	return exp(deviation * sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48()));
}

/* Without its sharing, the program takes 0.1 s at each of two findings and 0.2 s elsewhere. */
static struct advise_timing run(struct advise_spent *spent, bool on_one_cpu, unsigned int round)
{
	bool varies = is("varying") || is("hurried");
	double speed = jitter(is("noisy") || is("harmless") ? 0.1 : varies ? 0.7 : 0.02);
	double cost = is("harmless") || on_one_cpu ? 0 : 1, rest = 0.2;
	bool crowded = is("busy") || (is("disturbed") && round % 2);
	struct advise_timing timing = { .spent = spent };

	/* The host moves the virtual CPUs about. */
	if (is("moving"))
		cost *= drand48() < 0.5 ? 0.5 : 1.5;
	if (on_one_cpu && is("accident") && round == 1)
		speed *= 3;
	if (crowded)
		cost /= 10;
	if (on_one_cpu && is("spinning"))
		rest += 2;

	spent[0] = (struct advise_spent){ (0.1 + 0.4 * cost) * speed, 0 };
	spent[1] = (struct advise_spent){ (0.1 + 0.2 * cost) * speed, 0 };
	timing.cpu = spent[0].at + spent[1].at + rest * speed;
	timing.elapsed = on_one_cpu ? timing.cpu : timing.cpu / 2;
	timing.others = crowded ? timing.cpu : 0;

	/* It ends after 1 s, however much it has done. Once it is held up. */
	for (int i = 0; is("timed") && i < 2; i++)
		spent[i].at /= timing.elapsed;
	if (is("timed")) {
		timing.cpu /= timing.elapsed;
		timing.elapsed = on_one_cpu && round == 2 ? 1.1 : 1;
	}
	return timing;
}

static struct advise_action experiment(void)
{
	struct advise_action actions[2] = {
		{ .advice = "pad", .where = "first", .time_percent = 50 }, { .where = "second" }
	};
	unsigned int budget = is("hurried") ? 2 : ADVISE_MAX_ROUNDS;
	struct advise_timing plain[ADVISE_MAX_ROUNDS], trial[ADVISE_MAX_ROUNDS];
	struct advise_spent spent[ADVISE_MAX_ROUNDS][2][2];
	struct advise advise = { .actions = actions, .nr = 2 };
	struct advise_rounds rounds = { plain, trial, 0 };

	actions[0].is_partial = is("partial");
	actions[1].is_partial = is("queue");
	actions[0].foreign_part = is("foreign") ? 0.5 : 0;
	do {
		plain[rounds.nr] = run(spent[rounds.nr][0], false, rounds.nr);
		trial[rounds.nr] = run(spent[rounds.nr][1], true, rounds.nr);
		rounds.nr++;
	} while (!advise__estimate(&advise, 0, &rounds) && rounds.nr < budget);
	return actions[0];
}

int main(int argc, char **argv)
{
	int measured = 0, near = 0, within = 0, offered = 0;
	const char *why = "-";
	double truth;

	name = argv[argc - 1];
	truth = is("harmless") ? 0 : 40;
	/* The fix removes only half of what its instructions lose, or the other finding too. */
	if (is("partial") || is("foreign") || is("queue"))
		truth = is("queue") ? 60 : 20;
	srand48(1);
	for (int i = 0; i < EXPERIMENTS; i++) {
		struct advise_action action = experiment();

		if (!action.measured) {
			why = action.why_unmeasured;
			continue;
		}
		measured++;
		near += fabs(action.gain.percent - truth) <= 10;
		within += truth >= action.gain.low && truth <= action.gain.high;
		offered += advise_action__is_offered(&action);
	}
	printf("%d %d %d %d %s\n", measured, near, within, offered, why);
	return 0;
}
