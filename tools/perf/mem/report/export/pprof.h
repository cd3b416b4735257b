/* SPDX-License-Identifier: GPL-2.0 */
/* A profile in pprof's format: the messages of its profile.proto, compressed with gzip. */
#ifndef __PERF_MEM_EXPORT_PPROF_H
#define __PERF_MEM_EXPORT_PPROF_H

#include <stdio.h>
#include "util/base/set.h"
#include "util/strbuf.h"

#define PPROF_MAX_FRAMES	12

struct pprof_frame {
	const char *name;
	const char *file;		/* or NULL */
	u32 line;
};

struct pprof_sample {
	struct pprof_frame frames[PPROF_MAX_FRAMES];	/* the leaf first */
	int nr_frames;
	const char *comm, *op;		/* labels; either may be NULL */
	double cost;
};

struct pprof {
	struct strbuf bytes;		/* of the Profile so far */
	struct mem_set strings, functions, locations, samples;
	int err;
};

void pprof__init(struct pprof *pprof);
void pprof__exit(struct pprof *pprof);
/* Samples with the same frames and labels become one. */
int pprof__add(struct pprof *pprof, const struct pprof_sample *sample);
/* The costs are of @type, such as "time", in @unit. Write errors stay in ferror(). */
int pprof__write(struct pprof *pprof, const char *type, const char *unit, u64 duration, FILE *out);

#endif /* __PERF_MEM_EXPORT_PPROF_H */
