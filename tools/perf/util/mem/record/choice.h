/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_CHOICE_H
#define __PERF_MEM_CHOICE_H

#include <stdbool.h>
#include "util/mem/record/source.h"

struct evlist;
struct option;
struct record_opts;

/* What the user asked for. mem_choice__make() completes it. */
struct mem_choice {
	enum mem_source	source;		/* MEM_SOURCE_OTHER for events of the user's own */
	bool		named;		/* by -e */
	bool		tagged;		/* -e has set perf_mem_record[] */
	int		operation;	/* MEM_OPERATION_* bits */
	bool		all_user;
	bool		all_kernel;
	bool		has_ldlat;	/* --ldlat was given */
	/* NULL until perf record has parsed its own options */
	const struct record_opts *opts;

	char		*events;	/* for perf record -e */
	bool		weight;		/* they report a latency */
	char		*why;		/* no better source was taken; or NULL */
};

/* The callbacks of -e and --ldlat. The option's value points to the choice. */
int mem_choice__parse_event(const struct option *opt, const char *str, int unset);
int mem_choice__parse_ldlat(const struct option *opt, const char *str, int unset);

/* Like parse_event(), but it knows the ticks events too. */
int mem_choice__parse_events(struct evlist *evlist, const char *list);

/* Chooses by what the machine lists. */
int mem_choice__make(struct mem_choice *choice);

/*
 * Once @choice->opts is set: moves on to the best source that suits them and, if
 * @probe, that the kernel opens. Returns 1 if that changed the events.
 */
int mem_choice__settle(struct mem_choice *choice, bool probe);
/* Opens and closes the events. Returns 0 or a negative errno value. */
int mem_choice__probe(const struct mem_choice *choice);

void mem_choice__announce(const struct mem_choice *choice, struct evlist *evlist);
void mem_choice__exit(struct mem_choice *choice);

int mem_choice__add_events(struct mem_choice *choice, const char *events);

/* "loads", "stores" or "accesses"; and back, or 0. */
const char *mem_operation__name(int operation);
int mem_operation__named(const char *name, size_t length);

#endif /* __PERF_MEM_CHOICE_H */
