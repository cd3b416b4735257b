/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_ADVISE_RUN_H
#define __PERF_MEM_ADVISE_RUN_H

#include <signal.h>
#include <stdatomic.h>
#include "mem/report/advise/profile.h"

#define ADVISE_ERRORS_SIZE	4096

struct advise_run {
	/* How to run it. All but the first are optional. */
	const char * const *argv;
	const char *environment;	/* "NAME=value ...", added to ours */
	bool keeps_input;		/* or else its standard input is empty */
	bool confined;			/* to one CPU, chosen by @turn */
	unsigned int turn;
	bool counts_huge;
	double limit;			/* in seconds, after which it gets @limit_signal */
	int limit_signal;
	const char *output;		/* @limit counts from when this file is not empty */
	struct profile *profile;

	/* What became of it. */
	int status;			/* as from wait() */
	bool over_limit, read_input;
	double elapsed, user, system;	/* in seconds */
	double idle, others;		/* likewise: the rest of our CPUs' time */
	u64 huge_bytes;			/* the most that were seen */
	char errors[ADVISE_ERRORS_SIZE];	/* the end of its standard error */
};

/* SIGINT, SIGTERM or SIGHUP, once one has come. The running command gets it too. */
extern atomic_int advise_interrupted;

void advise_run__catch_signals(void);
/* Returns a negative errno value if perf could not do its part, and says nothing. */
int advise_run__execute(struct advise_run *run);
/* Says that @what failed, and how, with the last lines of @errors. */
void advise_run__explain(const char *what, int status, const char *errors);

#endif /* __PERF_MEM_ADVISE_RUN_H */
