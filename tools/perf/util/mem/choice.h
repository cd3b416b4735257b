/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_CHOICE_H
#define __PERF_MEM_CHOICE_H

#include <stdbool.h>
#include "util/mem/source.h"

struct evlist;
struct option;

/* What the user asked for. mem_choice__make() completes it. */
struct mem_choice {
	enum mem_source	source;		/* MEM_SOURCE_OTHER for events of the user's own */
	bool		named;		/* by -e */
	bool		tagged;		/* -e has set perf_mem_record[] */
	int		operation;	/* MEM_OPERATION_* bits */
	bool		all_user;
	bool		all_kernel;

	char		*events;	/* for perf record -e */
	bool		weight;		/* they report a latency */
	char		*why;		/* no better source was taken; or NULL */
};

/* The callback of -e. The option's value points to the choice. */
int mem_choice__parse_event(const struct option *opt, const char *str, int unset);

int mem_choice__make(struct mem_choice *choice);
void mem_choice__announce(const struct mem_choice *choice, struct evlist *evlist);
void mem_choice__exit(struct mem_choice *choice);

/* For the sources. The last two are for those with loads/, stores/ and accesses/. */
int mem_choice__add_events(struct mem_choice *choice, const char *events);
int mem_choice__add_operation(struct mem_choice *choice);
void mem_choice__list_operations(const char *source);

#endif /* __PERF_MEM_CHOICE_H */
