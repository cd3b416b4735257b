/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A workload and a recorder for the tests of the memsample PMU. The tests work
 * until they have the samples that they need, so none depends on timing, and
 * one that gets no samples fails by the harness's time-out.
 */
#ifndef SELFTESTS_PERF_MEMSAMPLE_TEST_H
#define SELFTESTS_PERF_MEMSAMPLE_TEST_H

#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "../kselftest_harness.h"
#include "sampler.h"

/* An emulator on a busy machine is slow. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	90

#define PMU_DIR		"/sys/bus/event_source/devices/memsample/"
#define LOADS		0x1
#define STORES		0x2
#define PERIOD		250000
#define ENOUGH		50
#define ROUND		20000

static inline bool have_memsample(void)
{
	return pmu_type("memsample") >= 0 && !geteuid();
}

static long loaded, stored;
/* Hidden, as the arm64 linker gets local labels wrong in the GOT. */
extern __attribute__((__visibility__("hidden"))) const char the_load[], the_store[];

/* Neither access starts the loop, so that even in an emulator it takes a trap. */
static __attribute__((__noipa__)) void copy(long *to, long *from, long times)
{
#if defined(__x86_64__)
	asm volatile("1: nop\n"
		     "the_load: mov (%2), %%rax\n"
		     "nop\n"
		     "the_store: mov %%rax, (%1)\n"
		     "nop; dec %0; jnz 1b"
		     : "+r" (times) : "r" (to), "r" (from) : "rax", "cc", "memory");
#elif defined(__aarch64__)
	asm volatile("1: nop\n"
		     "the_load: ldr x9, [%2]\n"
		     "nop\n"
		     "the_store: str x9, [%1]\n"
		     "nop; subs %0, %0, 1; b.ne 1b"
		     : "+r" (times) : "r" (to), "r" (from) : "x9", "cc", "memory");
#else
	asm volatile("the_load: the_store:");
#endif
}

static inline void work(void)
{
	copy(&stored, &loaded, ROUND);
}

static inline long pmu_stat(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), PMU_DIR "stats/%s", name);
	return read_number(path);
}

static inline struct perf_event_attr memsample_attr(__u64 config, __u64 more_fields)
{
	struct perf_event_attr attr;

	attr = sampler_attr(pmu_type("memsample"), config,
			    PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_ADDR |
			    PERF_SAMPLE_PERIOD | PERF_SAMPLE_DATA_SRC | more_fields);
	attr.sample_period = PERIOD;
	return attr;
}

static inline struct sampler *record(struct __test_metadata *_metadata,
				     struct perf_event_attr attr, pid_t pid, int cpu)
{
	struct sampler *sampler = malloc(sizeof(*sampler));

	ASSERT_EQ(0, sampler_open(sampler, &attr, pid, cpu, 32));
	return sampler;
}

static inline bool is_of_work(const struct sample *sample)
{
	return sample->ip == (unsigned long)the_load || sample->ip == (unsigned long)the_store;
}

/* Returns the next sample of work(), checked; @meanwhile runs until there is one. */
static inline struct sample next_sample(struct __test_metadata *_metadata,
					struct sampler *sampler, void (*meanwhile)(void))
{
	union perf_mem_data_src source;
	struct sample sample;
	bool load;

	do {
		while (!sampler_next(sampler, &sample))
			meanwhile();
	} while (!is_of_work(&sample));

	source.val = sample.data_src;
	load = sample.ip == (unsigned long)the_load;
	ASSERT_EQ((unsigned long)(load ? &loaded : &stored), sample.addr);
	ASSERT_EQ(load ? PERF_MEM_OP_LOAD : PERF_MEM_OP_STORE, (int)source.mem_op);
	return sample;
}

static inline void expect_samples(struct __test_metadata *_metadata, struct sampler *sampler,
				  void (*meanwhile)(void), pid_t pid)
{
	for (int seen = 0; seen < ENOUGH;)
		seen += next_sample(_metadata, sampler, meanwhile).tid == pid;
}

static inline void drain(struct sampler *sampler)
{
	struct sample sample;

	while (sampler_next(sampler, &sample))
		;
}

static inline void nap(void)
{
	usleep(2000);
}

static inline int pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) ? -1 : cpu;
}

static inline int stay_here(void)
{
	return pin(sched_getcpu());
}

/* Starts a process that repeats @job until it is told to stop, or its parent dies. */
static inline pid_t start(void (*job)(void))
{
	pid_t pid = fork();

	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;)
		job();
}

/* A stray SIGTRAP, or any other end, would show in the status. */
static inline void stop(struct __test_metadata *_metadata, pid_t pid)
{
	int status;

	kill(pid, SIGTERM);
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	EXPECT_EQ(SIGTERM, status);
}

#endif /* SELFTESTS_PERF_MEMSAMPLE_TEST_H */
