// SPDX-License-Identifier: GPL-2.0
/*
 * What a change is worth.
 *
 * On one CPU no cache line moves, so there a sharing's instructions take what they
 * would take without it. Their excess on all CPUs is the gain. The rest of the
 * program is the check: what it loses too may be the same misses felt later, or
 * competition for caches that no fix removes, so that widens the range.
 *
 * The range is that, and on each side the noise: Student's interval over the rounds.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "mem/report/advise/estimate.h"

/* Where a host moves the CPUs about, fewer rounds may agree by chance. */
#define MIN_ROUNDS	5
/* So many are enough to see that there can be no figure. */
#define SURE_ROUNDS	3
/* In points. Rounds go on until the noise is below the first; above the second it is no figure. */
#define TIGHT		3
#define TOO_NOISY	15
/* A fix also moves code and data, and the machine's speed drifts for longer than we watch. */
#define UNSEEN		2
/* A trial's time should be steady. It is odd if it is off its median by this factor. */
#define ODD		1.3
/* Runs that end by the clock differ by less. */
#define SAME_TIME	0.03
/* The part of the time that must be free of sharing, to tell how much work was done. */
#define YARDSTICK	0.15
/* The part of the time that a program must lose on one CPU to be taken for spinning. */
#define SPINNING	0.25
/* A run is of no use if others took this part of its time. /proc/stat counts that coarsely. */
#define CROWDED		0.15
#define JIFFIES		0.02

#define VARIES		"the command's time varies too much from run to run"
#define FEW_ROUNDS	"the budget is too small for a command whose time varies so much"
#define FIXED_TIME	"the command runs for a fixed time, and nothing tells how much work it did"
#define SPINS		"its threads spin while they wait, so a run on one CPU is no control"
#define POLLED		"its threads spin on that line, where padding may gain much or cost time"
#define BUSY		"other programs kept the CPUs busy"

/* Adds @value up over the rounds. It may use i, plain and trial. */
#define SUM(rounds, value) ({							\
	const struct advise_rounds *__all = (rounds);				\
	const struct advise_timing *plain = __all->plain, *trial = __all->trial;\
	double __sum = 0;							\
										\
	for (unsigned int i = 0; i < __all->nr; i++, plain++, trial++)		\
		__sum += (value);						\
	__sum;									\
})

/* Whether @condition holds in most rounds. One that was disturbed must not decide. */
#define MOSTLY(rounds, condition)	(SUM(rounds, (condition) ? 1 : -1) > 0)

/* For 95%, though the range claims 90%: stopping when the noise looks small makes it too small. */
static double student(unsigned int freedom)
{
	static const double few[] = { INFINITY, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31 };

	return freedom < ARRAY_SIZE(few) ? few[freedom] : 1.96 + 2.7 / freedom;
}

/* @saved has seconds for each round. */
static struct advise_gain gain_of(const double *saved, const struct advise_rounds *rounds)
{
	double total = SUM(rounds, plain->cpu), ratio = SUM(rounds, saved[i]) / total;
	double squares = SUM(rounds, pow(saved[i] - ratio * plain->cpu, 2));
	double error = sqrt(squares * rounds->nr / max(rounds->nr - 1, 1U)) / total;

	return (struct advise_gain){
		100 * ratio, 100 * ratio, 100 * ratio, 100 * error * student(rounds->nr - 1)
	};
}

static void widen(struct advise_gain *gain, double percent)
{
	gain->low = fmin(gain->low, percent);
	gain->high = fmax(gain->high, percent);
}

static bool give_up(struct advise_action *action, const char *why)
{
	action->measured = false;
	action->why_unmeasured = why;
	return true;
}

static const char *why_noisy(const struct advise_rounds *rounds)
{
	return rounds->nr < MIN_ROUNDS ? FEW_ROUNDS : VARIES;
}

static bool conclude(struct advise_action *action, struct advise_gain gain,
		     const struct advise_rounds *rounds)
{
	if (rounds->nr < 2)
		return !give_up(action, "the budget is too small for two rounds");
	if (!(gain.noise <= TOO_NOISY))
		return !give_up(action, why_noisy(rounds));

	gain.low -= gain.noise + UNSEEN;
	gain.high = fmin(gain.high + gain.noise + UNSEEN, 100);
	action->gain = gain;
	action->measured = true;
	action->why_unmeasured = NULL;
	return rounds->nr >= MIN_ROUNDS && gain.noise <= TIGHT;
}

/* On one CPU it had half the time or less, and yet was done at the same moment. */
static bool ends_by_the_clock(const struct advise_rounds *rounds)
{
	return MOSTLY(rounds, fabs(trial->elapsed / plain->elapsed - 1) <= SAME_TIME &&
			      trial->cpu >= 0.8 * trial->elapsed && plain->cpu >= 1.3 * trial->cpu);
}

static double at_any(const struct advise *advise, const struct advise_timing *timing)
{
	double sum = 0;

	for (size_t i = 0; i < advise->nr; i++)
		sum += timing->spent[i].at;
	return sum;
}

/* The time in user mode that is far from any sharing. */
static double elsewhere(const struct advise *advise, const struct advise_timing *timing)
{
	double rest = timing->cpu - timing->system;

	for (size_t i = 0; i < advise->nr; i++)
		rest -= timing->spent[i].at + timing->spent[i].around;
	return rest;
}

static bool has_spun(const struct advise *advise, const struct advise_timing *plain,
		     const struct advise_timing *trial)
{
	double relief = fmax(at_any(advise, plain) - at_any(advise, trial), 0);

	return trial->cpu - (plain->cpu - relief) > SPINNING * plain->cpu;
}

/* A thread that finds a lock taken goes to sleep, so the locks answer for the kernel's time. */
static double part_of_kernel(const struct advise *advise, size_t index,
			     const struct advise_rounds *rounds)
{
	double locks = 0;

	for (size_t lock = 0; lock < advise->nr; lock++)
		locks += advise->actions[lock].is_lock ? SUM(rounds, plain->spent[lock].at) : 0;
	return advise->actions[index].is_lock ? SUM(rounds, plain->spent[index].at) / locks : 0;
}

/* The excess at data that is handed over. */
static double at_hand_overs(const struct advise *advise, const struct advise_rounds *rounds)
{
	double sum = 0;

	for (size_t each = 0; each < advise->nr; each++) {
		if (advise->actions[each].is_partial && !advise->actions[each].is_lock)
			sum += SUM(rounds, plain->spent[each].at - trial->spent[each].at);
	}
	return fmax(sum, 0);
}

/* How many times the trial's work the plain run did, going by the time outside all sharing. */
static double work_ratio(const struct advise *advise, const struct advise_timing *plain,
			 const struct advise_timing *trial)
{
	return (plain->cpu - at_any(advise, plain)) / (trial->cpu - at_any(advise, trial));
}

static bool estimate_by_shares(struct advise *advise, size_t index,
			       const struct advise_rounds *rounds)
{
	struct advise_action *action = &advise->actions[index];
	double saved[ADVISE_MAX_ROUNDS];
	struct advise_gain gain;

	if (SUM(rounds, at_any(advise, trial)) > (1 - YARDSTICK) * SUM(rounds, trial->cpu))
		return give_up(action, FIXED_TIME) && rounds->nr >= SURE_ROUNDS;

	SUM(rounds, saved[i] = plain->spent[index].at -
			       trial->spent[index].at * work_ratio(advise, plain, trial));
	gain = gain_of(saved, rounds);
	/* The yardstick is taken on trust here, so allow for its being out by a quarter. */
	widen(&gain, gain.percent - (100 - gain.percent) / 4);
	widen(&gain, gain.percent + (100 - gain.percent) / 4);
	return conclude(action, gain, rounds);
}

/* The two ends of a queue poll each other. Parted, they have two lines to move in place of one. */
void advise__note_spin(struct advise *advise, size_t index, const struct advise_timing *trial)
{
	struct advise_action *action = &advise->actions[index];
	double on_its_line = 0;

	for (size_t i = 0; i < advise->nr; i++) {
		if (!strcmp(advise->actions[i].where, action->where))
			on_its_line += trial->spent[i].at;
	}
	action->may_cost = action->kind == ADVISE_FALSE_SHARING &&
			   on_its_line > SPINNING * trial->cpu;
	give_up(action, action->may_cost ? POLLED : SPINS);
}

static bool estimate_sharing(struct advise *advise, size_t index,
			     const struct advise_rounds *rounds)
{
	struct advise_action *action = &advise->actions[index];
	double point = SUM(rounds, plain->cpu) / 100, saved[ADVISE_MAX_ROUNDS];
	double all = SUM(rounds, plain->cpu - trial->cpu) / point;
	double at_all = SUM(rounds, at_any(advise, plain) - at_any(advise, trial)) / point;
	double at = SUM(rounds, plain->spent[index].at - trial->spent[index].at) / point;
	double part = SUM(rounds, plain->spent[index].at) / SUM(rounds, at_any(advise, plain));
	double rest = SUM(rounds, elsewhere(advise, plain) - elsewhere(advise, trial)) / point;
	double kernel = part_of_kernel(advise, index, rounds), later = 0;
	bool spins = MOSTLY(rounds, has_spun(advise, plain, trial));
	struct advise_gain gain;

	if (!SUM(rounds, plain->spent[index].at))
		return give_up(action, "its instructions were not seen in the other runs");
	if (SUM(rounds, trial->cpu) > 1.2 * SUM(rounds, trial->elapsed))
		return give_up(action, "the command can't be kept on one CPU");
	if (ends_by_the_clock(rounds))
		return estimate_by_shares(advise, index, rounds);
	if (spins && at <= 0) {
		if (rounds->nr < SURE_ROUNDS)
			return !give_up(action, SPINS);
		advise__note_spin(advise, index, rounds->trial);
		return true;
	}

	/*
	 * An atomic instruction waits for its line. A plain store goes on, and holds up
	 * later ones, also in other functions. That is believed up to its own excess.
	 */
	if (!action->is_atomic && rest > 0 && at > 0)
		later = part * fmin(at / (part * rest), 1);

	for (unsigned int i = 0; i < rounds->nr; i++) {
		const struct advise_timing *plain = &rounds->plain[i], *trial = &rounds->trial[i];

		saved[i] = plain->spent[index].at - trial->spent[index].at;
		/* Time that is burnt in waiting says nothing of the sharing. */
		if (!spins)
			saved[i] += plain->spent[index].around - trial->spent[index].around +
				    kernel * (plain->system - trial->system) +
				    later * (elsewhere(advise, plain) - elsewhere(advise, trial));
	}
	gain = gain_of(saved, rounds);
	pr_debug("%s: %.1f%%, noise %.1f; at it %.1f%%, at all sharing %.1f%%, in all %.1f%%\n",
		 action->where, gain.percent, gain.noise, at, at_all, all);

	widen(&gain, at);
	widen(&gain, spins ? 1.5 * at : at + part * (all - at_all));
	/*
	 * What a thread has to itself need not be atomic or locked, and so may cost nothing.
	 * And once the ends of a queue are parted, they may drift apart and meet less in it.
	 */
	if (action->kind == ADVISE_TRUE_SHARING)
		widen(&gain, gain.percent + SUM(rounds, trial->spent[index].at) / point);
	else
		widen(&gain, gain.percent + at_hand_overs(advise, rounds) / point);
	/* The other data that its instructions touch may be shared too, and would stay so. */
	widen(&gain, gain.percent * (1 - action->foreign_part));
	if (action->is_partial)
		widen(&gain, 0);
	return conclude(action, gain, rounds);
}

static bool estimate_huge_pages(struct advise_action *action, const struct advise_rounds *rounds)
{
	double came = SUM(rounds, (double)trial->huge_bytes - plain->huge_bytes) / rounds->nr;
	double saved[ADVISE_MAX_ROUNDS];

	/* The memory may have been looked at only while it was filling. */
	if (came < action->huge_bytes / 4.0)
		return give_up(action, "no huge pages came when it ran with that environment") &&
		       rounds->nr >= SURE_ROUNDS;

	/* They change how much it gets done, which we can't see, and not how long it takes. */
	if (!SUM(rounds, fabs(trial->elapsed / plain->elapsed - 1) > SAME_TIME / 6))
		return give_up(action, FIXED_TIME) && rounds->nr >= MIN_ROUNDS;

	SUM(rounds, saved[i] = plain->cpu - trial->cpu);
	return conclude(action, gain_of(saved, rounds), rounds);
}

/* Then the threads took turns in the plain run too, and shared less than they would. */
static bool was_crowded(const struct advise_timing *plain)
{
	return plain->others > CROWDED * plain->cpu + JIFFIES && plain->idle < plain->cpu / 4;
}

static int compare_seconds(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static double median_trial(const struct advise_rounds *rounds)
{
	double seconds[ADVISE_MAX_ROUNDS];

	SUM(rounds, seconds[i] = trial->cpu);
	qsort(seconds, rounds->nr, sizeof(*seconds), compare_seconds);
	return seconds[(rounds->nr - 1) / 2];
}

bool advise__estimate(struct advise *advise, size_t index, const struct advise_rounds *rounds)
{
	struct advise_timing plain[ADVISE_MAX_ROUNDS], trial[ADVISE_MAX_ROUNDS];
	struct advise_action *action = &advise->actions[index];
	bool is_sharing = advise_action__is_sharing(action);
	struct advise_rounds fair = { plain, trial, 0 };
	double median = median_trial(rounds);
	unsigned int nr_odd = 0;

	for (unsigned int i = 0; i < rounds->nr; i++) {
		bool is_odd = fabs(log(rounds->trial[i].cpu / median)) > log(ODD);

		plain[fair.nr] = rounds->plain[i];
		trial[fair.nr] = rounds->trial[i];
		nr_odd += is_odd;
		fair.nr += !is_odd && !(is_sharing && was_crowded(&rounds->plain[i]));
	}

	/* An odd run now and then is an accident. If there are many, the work itself differs. */
	if (4 * nr_odd > rounds->nr)
		return give_up(action, why_noisy(rounds)) && nr_odd >= MIN_ROUNDS;
	if (fair.nr < min(rounds->nr, 2U))
		return give_up(action, BUSY) && rounds->nr >= 2 * MIN_ROUNDS;
	return is_sharing ? estimate_sharing(advise, index, &fair) :
			    estimate_huge_pages(action, &fair);
}
