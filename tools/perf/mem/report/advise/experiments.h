/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_ADVISE_EXPERIMENTS_H
#define __PERF_MEM_ADVISE_EXPERIMENTS_H

#include "mem/report/advise/actions.h"

/*
 * Runs @argv for at most @budget seconds in all, to measure what can be of the
 * actions. Fails, after saying why, if it does not work as it did when recorded.
 */
int advise__experiment(struct advise *advise, const char * const *argv, double budget);

#endif /* __PERF_MEM_ADVISE_EXPERIMENTS_H */
