/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf mem advise: the changes that the other reports suggest, and what each is worth.
 *
 *	cmd/advise-gather.c	makes the list of actions from a recording
 *	experiments.c		runs the command in rounds: as it is, and once for each trial
 *	run.c			one run; confine.c keeps it on one CPU, and profile.c samples it
 *	estimate.c		from the rounds to a gain and its range, or to why there is none
 *	text.c			the screen, and JSON
 */
#ifndef __PERF_MEM_ADVISE_ACTIONS_H
#define __PERF_MEM_ADVISE_ACTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

enum advise_kind {
	ADVISE_FALSE_SHARING,
	ADVISE_TRUE_SHARING,
	ADVISE_LAYOUT,
	ADVISE_HUGE_PAGES,
	ADVISE_NODES,
	ADVISE_KINDS,
};

/* In percent of the command's CPU time. */
struct advise_gain {
	double percent, low, high;
	double noise;			/* the part of the range that more rounds would shrink */
};

struct advise_action {
	enum advise_kind kind;
	char *advice;			/* NULL for sharing that only has to be told apart */
	char *where;
	double time_percent;		/* its share of the recording */
	bool is_lock;			/* so it also costs time in the kernel */
	bool is_atomic;			/* or else its stores may miss without waiting */
	bool may_cost;			/* no trial can show that, so it is not offered */
	bool is_partial;		/* a change may remove only some of it */
	double foreign_part;		/* of its instructions' samples: those of no finding */

	/* Of huge pages. */
	char *environment;		/* "NAME=value ...", if that follows the advice */
	char *setting;			/* the command that root must run first, or NULL */
	u64 huge_bytes;			/* that should come */

	bool measured;
	struct advise_gain gain;
	const char *why_unmeasured;
};

/* An instruction of a sharing. Addresses change from run to run; offsets in a file don't. */
struct advise_instruction {
	char *file;			/* without its folder; "" for generated code */
	u64 offset;
	u32 skid;			/* a tick up to so many bytes later is its own */
	u32 action;			/* an index */
	double weight;			/* shares it out, if it is in several actions */
};

/* Ticks, or seconds, of one action. */
struct advise_spent {
	double at;			/* its instructions */
	double around;			/* those near them */
};

/* Start zeroed. */
struct advise {
	struct advise_action *actions;
	size_t nr, max;
	struct advise_instruction *instructions;
	size_t nr_instructions, max_instructions;

	const char *recording;
	u64 samples;
	char *gaps[ADVISE_KINDS];	/* why the recording can't show that kind, or NULL */
	const char *no_use;		/* or why it can show none */
	unsigned int runs;		/* of the command, with the recorded one */
};

/* Copies the texts. Returns NULL if memory runs out, and else what is valid until the next. */
struct advise_action *advise__add(struct advise *advise, enum advise_kind kind, const char *advice,
				  const char *where, double time_percent);
/* To the latest action. @path is NULL for generated code. */
int advise__add_instruction(struct advise *advise, const char *path, u64 offset, u32 skid,
			    double weight);
void advise__drop_latest(struct advise *advise);
void advise__exit(struct advise *advise);

const char *advise__file_name(const char *path);
bool advise_action__is_sharing(const struct advise_action *action);
/* Whether there is advice, about enough of the time to be tried. */
bool advise_action__matters(const struct advise_action *action);
bool advise_action__is_offered(const struct advise_action *action);
/* Measured gains first, and then by share of time. Instructions lose their meaning. */
void advise__sort(struct advise *advise);

/* text.c */
void advise__print(const struct advise *advise, bool all);
void advise__print_json(const struct advise *advise);

#endif /* __PERF_MEM_ADVISE_ACTIONS_H */
