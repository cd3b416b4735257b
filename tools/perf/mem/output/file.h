/* SPDX-License-Identifier: GPL-2.0 */
/* An output file that takes the place of an older one only once it is whole. */
#ifndef __PERF_MEM_OUTPUT_H
#define __PERF_MEM_OUTPUT_H

#include <stdio.h>

struct mem_output {
	FILE *file;
	const char *name;	/* for messages */
	char *path, *draft;	/* NULL for a stream or a device, which is written directly */
};

/* The @path "-" is standard output. Refuses to replace @input. Says why it fails. */
int mem_output__open(struct mem_output *output, const char *path, const char *input);
/* Returns 0, or a negative errno value after saying that a write failed. */
int mem_output__check(const struct mem_output *output);
/* Keeps what was written only if @err is 0. Returns @err, or an error of its own. */
int mem_output__close(struct mem_output *output, int err);

#endif /* __PERF_MEM_OUTPUT_H */
