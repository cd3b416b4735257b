/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_CHOICE_H
#define __PERF_MEM_CHOICE_H

#include <stdbool.h>
#include "util/mem/record/source.h"

struct evlist;
struct option;

/* The callbacks of -e and --ldlat. The option's value points to the choice. */
int mem_choice__parse_event(const struct option *opt, const char *str, int unset);
int mem_choice__parse_ldlat(const struct option *opt, const char *str, int unset);

/* Chooses by what the machine lists. */
int mem_choice__make(struct mem_choice *choice);

/*
 * Once @choice->opts is set: moves on to the best source that suits them and, if
 * @probe, that the kernel opens. Returns 1 if that changed the events.
 */
int mem_choice__settle(struct mem_choice *choice, bool probe);

void mem_choice__announce(const struct mem_choice *choice, struct evlist *evlist);
void mem_choice__exit(struct mem_choice *choice);

#endif /* __PERF_MEM_CHOICE_H */
