/* SPDX-License-Identifier: GPL-2.0 */
/* Which build of a binary, and of the kernel, a recording speaks of. */
#ifndef __PERF_MEM_BUILDS_H
#define __PERF_MEM_BUILDS_H

#include "mem/model/access.h"
#include "mem/resolve/unnamed.h"

struct dso;
struct perf_session;

struct mem_builds {
	struct perf_session *session;
	bool trusted;			/* the user has said where the files are */
	u64 last_time;			/* of the samples, once they have been read */

	/* The rest is private, and read when it is first needed. */
	bool ready;
	struct strlist *ambiguous;	/* paths with several build ids in the header */
	u64 created, finished;		/* the recording's file, in wall time; 0 if unknown */
};

void mem_builds__exit(struct mem_builds *builds);

/*
 * Gives @dso the build id of @object, so that perf loads no other. Returns why
 * it can't, and then nothing must be loaded. Else sets @if_missing to the cause
 * to give should the load fail.
 */
enum mem_unnamed_cause mem_builds__identify(struct mem_builds *builds,
					    const struct mem_object *object, struct dso *dso,
					    enum mem_unnamed_cause *if_missing);

/* Whether the running kernel may stand in for the recorded one, which has no build id. */
bool mem_builds__is_this_kernel(const struct mem_builds *builds);

#endif /* __PERF_MEM_BUILDS_H */
