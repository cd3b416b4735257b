// SPDX-License-Identifier: GPL-2.0
/* The list of actions, and which of them are worth a user's time. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "util/util.h"
#include "mem/report/advise/actions.h"

/* In percent. A smaller gain does not pay for the change, and can't be told from noise. */
#define MIN_GAIN	3
/* A change saves only a part of the time that it is about, so an untried one needs more. */
#define MIN_UNTRIED	5

struct advise_action *advise__add(struct advise *advise, enum advise_kind kind, const char *advice,
				  const char *where, double time_percent)
{
	struct advise_action *action;

	if (realloc_array_as_needed(advise->actions, advise->max, advise->nr, NULL))
		return NULL;

	action = &advise->actions[advise->nr++];
	*action = (struct advise_action){
		.kind		= kind,
		.advice		= advice ? strdup(advice) : NULL,
		.where		= strdup(where),
		.time_percent	= time_percent,
	};
	return action->where && (action->advice || !advice) ? action : NULL;
}

const char *advise__file_name(const char *path)
{
	/* The kernel calls memory with no file "//anon". */
	if (!path || path[0] != '/' || path[1] == '/')
		return "";
	return strrchr(path, '/') + 1;
}

int advise__add_instruction(struct advise *advise, const char *path, u64 offset, u32 skid,
			    double weight)
{
	char *file = strdup(advise__file_name(path));

	if (!file || realloc_array_as_needed(advise->instructions, advise->max_instructions,
					     advise->nr_instructions, NULL)) {
		free(file);
		return -ENOMEM;
	}
	/* Generated code lies elsewhere in each run, so it all counts as one instruction. */
	advise->instructions[advise->nr_instructions++] = (struct advise_instruction){
		file, *file ? offset : 0, skid, advise->nr - 1, weight
	};
	return 0;
}

void advise__drop_latest(struct advise *advise)
{
	struct advise_action *action = &advise->actions[--advise->nr];

	free(action->advice);
	free(action->where);
	free(action->environment);
	free(action->setting);
}

void advise__exit(struct advise *advise)
{
	while (advise->nr)
		advise__drop_latest(advise);
	for (size_t i = 0; i < advise->nr_instructions; i++)
		free(advise->instructions[i].file);
	for (int kind = 0; kind < ADVISE_KINDS; kind++)
		free(advise->gaps[kind]);
	free(advise->actions);
	free(advise->instructions);
}

bool advise_action__is_sharing(const struct advise_action *action)
{
	return action->kind == ADVISE_FALSE_SHARING || action->kind == ADVISE_TRUE_SHARING;
}

bool advise_action__matters(const struct advise_action *action)
{
	return action->advice && action->time_percent >= MIN_GAIN;
}

bool advise_action__is_offered(const struct advise_action *action)
{
	if (!advise_action__matters(action) || action->may_cost)
		return false;
	if (action->measured)
		return action->gain.percent >= MIN_GAIN &&
		       action->gain.percent > action->gain.noise;
	return action->time_percent >= MIN_UNTRIED;
}

static double worth(const struct advise_action *action)
{
	return action->measured ? action->gain.percent : action->time_percent;
}

static int compare_actions(const void *a, const void *b)
{
	const struct advise_action *left = a, *right = b;

	return right->measured - left->measured ?:
	       (worth(left) < worth(right)) - (worth(left) > worth(right)) ?:
	       (int)left->kind - (int)right->kind ?: strcmp(left->where, right->where);
}

void advise__sort(struct advise *advise)
{
	if (advise->nr)
		qsort(advise->actions, advise->nr, sizeof(*advise->actions), compare_actions);
}
