/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_SOURCE_H
#define __PERF_MEM_SOURCE_H

#include <stdbool.h>

struct option;

/* Where memory samples come from, the best first. */
enum mem_source {
	MEM_SOURCE_BEST,
	MEM_SOURCE_HARDWARE,
	MEM_SOURCE_MEMSAMPLE,
	MEM_SOURCE_FAULTS,
	MEM_SOURCE_USER,	/* events in perf record's own syntax */
};

/* What the user asked for. mem_choice__make() completes it. */
struct mem_choice {
	enum mem_source	source;
	int		operation;	/* MEM_OPERATION_* bits */
	bool		all_user;
	bool		all_kernel;
	bool		tagged;		/* -e has set perf_mem_record[] */

	char		*events;	/* for perf record -e; free it */
	bool		weight;		/* they report a latency */
	const char	*why;		/* no better source was taken; or NULL */
};

/* The callback of -e. The option's value points to the choice. */
int mem_choice__parse_event(const struct option *opt, const char *str, int unset);

int mem_choice__make(struct mem_choice *choice);

#endif /* __PERF_MEM_SOURCE_H */
