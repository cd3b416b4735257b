/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of perf mem report on a terminal, when it shows addresses or page sizes. */
#ifndef __PERF_MEM_SCREEN_H
#define __PERF_MEM_SCREEN_H

#include <stdbool.h>

struct evlist;
struct mem_options;

/* Call it before there is a pager. */
bool mem_screen__is_wanted(const struct mem_options *opts);
/* The --sort option for that, to be freed; or NULL. */
char *mem_screen__sort_option(const struct mem_options *opts);

/* Once the rows are known, hides and narrows those columns. Leaves any other report alone. */
void mem_screen__fit(struct evlist *evlist);

#endif /* __PERF_MEM_SCREEN_H */
