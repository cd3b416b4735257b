/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_ADVISE_CONFINE_H
#define __PERF_MEM_ADVISE_CONFINE_H

/* How many CPUs this thread may run on. */
int confine__nr_cpus(void);

/*
 * For good, keeps the calling thread and all that it starts on one of its CPUs:
 * the next one for each @turn. Returns a descriptor, or a negative errno value.
 * Whenever that can be read, a thread that is not confined has to answer.
 */
int confine__enter(unsigned int turn);
void confine__answer(int listener);

#endif /* __PERF_MEM_ADVISE_CONFINE_H */
