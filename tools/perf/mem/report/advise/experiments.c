// SPDX-License-Identifier: GPL-2.0
/*
 * One trial serves all sharing: a run on one CPU. Each advice on huge pages that
 * needs no rebuild has a trial of its own. A machine's speed drifts, and in a guest
 * so does what sharing costs. So a round has each trial beside a plain run, and
 * every other round goes backwards.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "mem/report/advise/confine.h"
#include "mem/report/advise/estimate.h"
#include "mem/report/advise/experiments.h"
#include "mem/report/advise/run.h"

#define MAX_TRIALS	4
/* A run on one CPU that takes this many times the plain run's CPU time is spinning. */
#define PATIENCE	4
/* If the budget ends the first such run, this many are enough. */
#define SUSPICION	1.25
/* A log has a line for one round in this many. */
#define LOGGED		4

struct trial {
	struct advise_action *huge;	/* or NULL for the one of sharing */
	bool is_over;
	struct advise_timing timings[ADVISE_MAX_ROUNDS];
};

struct experiments {
	struct advise *advise;
	const char * const *argv;
	double left;			/* of the budget */
	bool counts_huge;
	struct trial plain, trials[MAX_TRIALS];
	unsigned int nr_trials, round;
};

static bool is_in(const struct advise_action *action, const struct trial *trial)
{
	if (trial->huge)
		return action == trial->huge;
	return advise_action__is_sharing(action) && advise_action__matters(action) &&
	       !action->may_cost;
}

static void mark_unmeasured(struct advise *advise, const struct trial *trial, const char *why)
{
	for (size_t i = 0; i < advise->nr; i++) {
		struct advise_action *each = &advise->actions[i];

		if (is_in(each, trial) && !each->measured)
			each->why_unmeasured = why;
	}
}

static void plan(struct experiments *all)
{
	struct advise *advise = all->advise;
	bool has_sharing = false;

	for (size_t i = 0; i < advise->nr; i++) {
		struct advise_action *each = &advise->actions[i];

		has_sharing |= is_in(each, &all->plain);
		if (each->environment && !each->setting && advise_action__matters(each) &&
		    all->nr_trials < MAX_TRIALS - 1) {
			all->trials[all->nr_trials++].huge = each;
			all->counts_huge = true;
		}
	}
	if (has_sharing && confine__nr_cpus() > 1)
		all->nr_trials++;
	else
		mark_unmeasured(advise, &all->plain, "perf has only one CPU to run it on");

	for (unsigned int i = 0; i < all->nr_trials; i++)
		mark_unmeasured(advise, &all->trials[i], "the budget is too small for two rounds");
}

static void show_progress(const struct experiments *all, const struct trial *trial)
{
	const char *how = trial == &all->plain ? "as it is" :
			  trial->huge ? "with huge pages" : "on one CPU";

	if (isatty(STDERR_FILENO) && verbose <= 0)
		fprintf(stderr, "\r\033[KRun %u, %s; at most %.0f s more", all->advise->runs, how,
			all->left);
	else if (verbose > 0 || (trial == &all->plain && all->round % LOGGED == 0))
		fprintf(stderr, "Run %u, %s; at most %.0f s more\n", all->advise->runs, how,
			all->left);
}

static void end_progress(void)
{
	if (isatty(STDERR_FILENO) && verbose <= 0)
		fputs("\r\033[K", stderr);
}

static int time_run(struct experiments *all, struct advise_run *run, struct advise_timing *timing)
{
	struct profile profile;
	int err;

	timing->spent = calloc(all->advise->nr, sizeof(*timing->spent));
	if (!timing->spent)
		return -ENOMEM;

	run->profile = &profile;
	err = profile__open(&profile, all->advise, timing->spent) ?: advise_run__execute(run);
	run->profile = NULL;
	*timing = (struct advise_timing){
		run->elapsed, run->user + run->system, run->system, run->idle, run->others,
		run->huge_bytes, timing->spent,
	};
	for (size_t i = 0; profile.ticks && i < all->advise->nr; i++) {
		timing->spent[i].at *= run->user / profile.ticks;
		timing->spent[i].around *= run->user / profile.ticks;
	}
	profile__close(&profile);
	pr_debug("  %.3f s, %.3f in user mode, %.3f in the kernel; %.3f idle, %.3f of others\n",
		 run->elapsed, run->user, run->system, run->idle, run->others);
	for (size_t i = 0; i < all->advise->nr; i++) {
		if (timing->spent[i].at)
			pr_debug("    %.3f at and %.3f around %s\n", timing->spent[i].at,
				 timing->spent[i].around, all->advise->actions[i].where);
	}
	return err;
}

/* Returns 0, 1 if there is no more time, or a negative errno value. */
static int try(struct experiments *all, struct trial *trial)
{
	const struct advise_timing *first = all->plain.timings;
	double patience = first->elapsed + PATIENCE * first->cpu + 1;
	struct advise_run run = {
		.argv		= all->argv,
		.environment	= trial->huge ? trial->huge->environment : NULL,
		.confined	= trial != &all->plain && !trial->huge,
		.turn		= all->round,
		.counts_huge	= all->counts_huge,
		.limit_signal	= SIGKILL,
	};
	bool may_spin = run.confined && patience < all->left;
	int err;

	if (all->left <= 0 || advise_interrupted)
		return 1;

	run.limit = may_spin ? patience : all->left;
	all->advise->runs++;
	show_progress(all, trial);
	err = time_run(all, &run, &trial->timings[all->round]);
	all->left -= run.elapsed;
	may_spin |= run.confined && !all->round && run.user > SUSPICION * first->cpu;

	if (advise_interrupted || (run.over_limit && !may_spin))
		return 1;
	if (!err && !run.status)
		return 0;

	end_progress();
	if (trial == &all->plain) {
		if (err)
			pr_err("Can't time the command: %s.\n", strerror(-err));
		else
			advise_run__explain("When it was run again, the command", run.status,
					    run.errors);
		return -EINVAL;
	}

	trial->is_over = true;
	for (size_t i = 0; i < all->advise->nr; i++) {
		struct advise_action *action = &all->advise->actions[i];

		if (!is_in(action, trial))
			continue;
		action->measured = false;
		action->why_unmeasured = "the command did not run in the trial";
		if (run.over_limit)
			advise__note_spin(all->advise, i, &trial->timings[all->round]);
	}
	if (err)
		pr_warning("Can't set the trial up: %s.\n", strerror(-err));
	else if (!run.over_limit)
		advise_run__explain(run.confined ? "On one CPU, the command" :
				    "With huge pages, the command", run.status, run.errors);
	return 0;
}

static void estimate(struct experiments *all, struct trial *trial)
{
	const struct advise_rounds rounds = { all->plain.timings, trial->timings, all->round + 1 };

	trial->is_over = true;
	for (size_t i = 0; i < all->advise->nr; i++) {
		if (is_in(&all->advise->actions[i], trial))
			trial->is_over &= advise__estimate(all->advise, i, &rounds);
	}
}

/* Returns as try() does, and also 1 when all trials are over. */
static int play_round(struct experiments *all)
{
	bool backwards = all->round % 2;
	int over = 1, ret = backwards ? 0 : try(all, &all->plain);

	for (unsigned int i = 0; !ret && i < all->nr_trials; i++) {
		struct trial *trial = &all->trials[backwards ? all->nr_trials - 1 - i : i];

		ret = trial->is_over ? 0 : try(all, trial);
	}
	if (!ret && backwards)
		ret = try(all, &all->plain);

	for (unsigned int i = 0; !ret && i < all->nr_trials; i++) {
		if (!all->trials[i].is_over)
			estimate(all, &all->trials[i]);
		over &= all->trials[i].is_over;
	}
	return ret ?: over;
}

int advise__experiment(struct advise *advise, const char * const *argv, double budget)
{
	struct experiments all = { .advise = advise, .argv = argv, .left = budget };
	int ret = 0;

	plan(&all);
	if (!all.nr_trials)
		return 0;

	advise__sort_instructions(advise);
	fprintf(stderr, "Measuring the gains, for at most %.0f s. Ctrl-C ends that early.\n",
		budget);
	for (; !ret && all.round < ADVISE_MAX_ROUNDS; all.round++) {
		double before = all.left;

		ret = play_round(&all);
		/* A run that is cut short is of no use, and may leave its files half written. */
		if (!ret && all.left < 1.25 * (before - all.left))
			ret = 1;
	}
	end_progress();
	for (unsigned int i = 0; advise_interrupted && i < all.nr_trials; i++) {
		if (!all.trials[i].is_over)
			mark_unmeasured(advise, &all.trials[i], "perf was interrupted");
	}

	for (unsigned int round = 0; round < all.round; round++) {
		free(all.plain.timings[round].spent);
		for (unsigned int i = 0; i < all.nr_trials; i++)
			free(all.trials[i].timings[round].spent);
	}
	return min(ret, 0);
}
