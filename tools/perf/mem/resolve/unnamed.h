/* SPDX-License-Identifier: GPL-2.0 */
/* Why code has no names, collected so as to say each cause once. */
#ifndef __PERF_MEM_UNNAMED_H
#define __PERF_MEM_UNNAMED_H

#include <stdio.h>
#include "util/strbuf.h"

enum mem_unnamed_cause {
	MEM_NAMED,
	MEM_UNNAMED_NOT_FOUND,
	MEM_UNNAMED_OTHER_BUILD,
	MEM_UNNAMED_OTHER_FILE,
	MEM_UNNAMED_SEVERAL_BUILDS,
	MEM_UNNAMED_STRIPPED,
	MEM_UNNAMED_UNREADABLE,
	MEM_UNNAMED_NO_SPLIT_UNIT,
	MEM_UNNAMED_NO_JIT_MAP,
	MEM_UNNAMED_OTHER_KERNEL,
	MEM_UNNAMED_NO_KERNEL_SYMBOLS,
	MEM_UNNAMED_MAX,
};

struct mem_unnamed {
	struct {
		struct strbuf names;
		unsigned int nr;
	} causes[MEM_UNNAMED_MAX];
};

void mem_unnamed__add(struct mem_unnamed *unnamed, enum mem_unnamed_cause cause, const char *name);
void mem_unnamed__print(const struct mem_unnamed *unnamed, FILE *out);
void mem_unnamed__exit(struct mem_unnamed *unnamed);

#endif /* __PERF_MEM_UNNAMED_H */
