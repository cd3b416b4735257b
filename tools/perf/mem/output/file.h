/* SPDX-License-Identifier: GPL-2.0 */
/* An output file that takes the place of an older one only if the command succeeds. */
#ifndef __PERF_MEM_OUTPUT_H
#define __PERF_MEM_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct mem_output {
	FILE *file;
	const char *name;	/* for messages */
	char *path;		/* at the end of any symbolic links */
	char *draft;		/* NULL for a stream or a device, which is written directly */
	bool replaces;
};

/* Makes a file that is still empty, as after the shell's ">", no more readable than @input. */
void mem_output__protect(int fd, const char *input);

/*
 * The @name "-" is standard output. Refuses to harm @input or any recording, and
 * makes the file no more readable than @input. Says why it fails.
 */
int mem_output__open(struct mem_output *output, const char *name, const char *input);
/* Returns 0, or a negative errno value after saying that a write failed. */
int mem_output__check(const struct mem_output *output);

/*
 * @err is that of writing the report, and @status the command's. The report of a
 * recording that was read only in part is kept unless it would take an older
 * one's place. Returns @status, or an error of its own.
 */
int mem_output__close(struct mem_output *output, int err, int status);

#endif /* __PERF_MEM_OUTPUT_H */
