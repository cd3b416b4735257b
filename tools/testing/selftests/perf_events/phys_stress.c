// SPDX-License-Identifier: GPL-2.0
/*
 * usage: phys_stress [SAMPLES]
 *
 * Samples at the highest rate, per task and system-wide, while everything that
 * the walk and memsample rely on keeps changing. It is for a throw-away guest
 * with two memory nodes and the kernel's checkers on: it takes a CPU offline.
 */

#include <linux/hw_breakpoint.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>

#include "../kselftest.h"
#include "disturbances.h"
#include "mappings.h"
#include "sampler.h"

#define STILL_PAGES		32
#define WORKERS			2
#define PASSES_PER_OPEN		32
#define RING_PAGES		16
#define MEMSAMPLE_MIN_PERIOD	100000
#define MIN_ROUNDS		3
/* Each event walks the tables anew, so copies put more walks into every race. */
#define FAULT_EVENT_COPIES	8
#define EVENTS			(2 * FAULT_EVENT_COPIES + 2)
/* Under the checkers, ticks at the highest rate leave a CPU little time for the rest. */
#define STARTS_PER_MEMSAMPLE	4

enum source { BEFORE_FAULT, AFTER_FAULT, WATCHPOINT, MEMSAMPLE, SOURCES };

static const char * const source_names[] = {
	"page-faults", "minor-faults", "watchpoint", "memsample",
};

/* The events on one task or one CPU */
struct recorder {
	struct sampler samplers[EVENTS];
	enum source sources[EVENTS];
	int count;
	unsigned int starts;
	bool ticking;
	/* Any thread may drain a CPU's recorder. */
	pthread_mutex_t lock;
};

static struct recorder *cpu_recorders;
static int cpus;

/* "still" keeps its frames and entries. "refaulted" is a second view that loses its entries. */
static char *still, *refaulted, *disturbed;
static __u64 still_phys[STILL_PAGES];
static size_t page;
static pid_t our_pid;

static atomic_long total, lost, wrong, opens, taken[SOURCES], checked[SOURCES];
static atomic_bool finished;
static __thread sigjmp_buf *escape;

static struct perf_event_attr source_attr(enum source source)
{
	__u64 fields = SAMPLE_PAGE_FIELDS | PERF_SAMPLE_TID | PERF_SAMPLE_IP |
		       PERF_SAMPLE_CODE_PAGE_SIZE;
	struct perf_event_attr attr = sampler_attr(PERF_TYPE_SOFTWARE, 0, fields);

	attr.exclude_kernel = source == MEMSAMPLE;
	if (source == BEFORE_FAULT) {
		attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	} else if (source == AFTER_FAULT) {
		attr.config = PERF_COUNT_SW_PAGE_FAULTS_MIN;
	} else if (source == WATCHPOINT) {
		attr.type = PERF_TYPE_BREAKPOINT;
		attr.exclude_kernel = 1;
		attr.bp_type = HW_BREAKPOINT_RW;
		attr.bp_addr = (unsigned long)still;
		attr.bp_len = HW_BREAKPOINT_LEN_1;
	} else {
		attr.type = pmu_type("memsample");
		attr.sample_period = MEMSAMPLE_MIN_PERIOD;
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	}
	return attr;
}

static void check(enum source source, const struct sample *sample)
{
	bool in_still = sample->addr - (unsigned long)still < STILL_PAGES * page;
	size_t offset = sample->addr - (unsigned long)(in_still ? still : refaulted);

	if (sample->pid != our_pid || offset >= STILL_PAGES * page ||
	    (!in_still && !sample->phys_addr))
		return;

	checked[source]++;
	if (sample->phys_addr == still_phys[offset / page] + offset % page &&
	    sample->data_page_size == page)
		return;
	if (wrong++ < 10)
		ksft_print_msg("%s: %llx gave %llx, size %llu\n", source_names[source],
			       sample->addr, sample->phys_addr, sample->data_page_size);
}

/* This may fail: the CPU can be offline, or its debug registers taken. */
static bool add_event(struct recorder *recorder, enum source source, pid_t pid, int cpu)
{
	struct perf_event_attr attr = source_attr(source);

	if (sampler_open(&recorder->samplers[recorder->count], &attr, pid, cpu, RING_PAGES))
		return false;

	recorder->sources[recorder->count++] = source;
	opens++;
	return true;
}

static void start(struct recorder *recorder, pid_t pid, int cpu)
{
	pthread_mutex_lock(&recorder->lock);
	for (int copy = 0; copy < FAULT_EVENT_COPIES; copy++) {
		add_event(recorder, BEFORE_FAULT, pid, cpu);
		add_event(recorder, AFTER_FAULT, pid, cpu);
	}
	add_event(recorder, WATCHPOINT, pid, cpu);
	recorder->ticking = !(recorder->starts++ % STARTS_PER_MEMSAMPLE) &&
			    add_event(recorder, MEMSAMPLE, pid, cpu);
	pthread_mutex_unlock(&recorder->lock);
}

static void drain(struct recorder *recorder)
{
	struct sample sample;

	if (pthread_mutex_trylock(&recorder->lock))
		return;

	for (int i = 0; i < recorder->count; i++) {
		while (sampler_next(&recorder->samplers[i], &sample)) {
			total++;
			taken[recorder->sources[i]]++;
			check(recorder->sources[i], &sample);
		}
	}
	pthread_mutex_unlock(&recorder->lock);
}

static void drain_cpus(void)
{
	for (int cpu = 0; cpu < cpus; cpu++)
		drain(&cpu_recorders[cpu]);
}

static void stop(struct recorder *recorder)
{
	drain(recorder);
	pthread_mutex_lock(&recorder->lock);
	while (recorder->count) {
		struct sampler *sampler = &recorder->samplers[--recorder->count];

		lost += sampler->lost;
		sampler_close(sampler);
	}
	pthread_mutex_unlock(&recorder->lock);
}

static void escape_fault(int signal)
{
	if (!escape)
		abort();
	siglongjmp(*escape, 1);
}

/* Takes no global, so that every memsample sample of the loop can be checked. */
static void load_still(const char *pages, size_t page_size, int loads)
{
	for (int i = 0; i < loads; i++)
		load_byte(pages + (1 + i % (STILL_PAGES - 1)) * page_size + i % page_size);
}

static void touch_everything(int loads)
{
	sigjmp_buf here;

	madvise(refaulted, STILL_PAGES * page, MADV_DONTNEED);
	for (int i = 0; i < STILL_PAGES; i++)
		store_byte(refaulted + i * page + i, 1);
	load_byte(still);
	load_still(still, page, loads);

	escape = &here;
	if (!sigsetjmp(here, 1)) {
		for (int i = 0; i < STILL_PAGES; i++)
			load_byte(disturbed + i * page);
	}
	escape = NULL;
}

static void *work(void *unused)
{
	struct recorder *recorder = calloc(1, sizeof(*recorder));

	pthread_mutex_init(&recorder->lock, NULL);
	while (!finished) {
		start(recorder, 0, -1);
		for (int pass = 0; pass < PASSES_PER_OPEN; pass++) {
			touch_everything(recorder->ticking ? 1000000 : 1000);
			drain(recorder);
			/* These rings would overflow during a slow disturbance. */
			drain_cpus();
		}
		stop(recorder);
	}
	free(recorder);
	return NULL;
}

/* A bound policy keeps NUMA balancing away, and a lock keeps compaction away. */
static void map_memory(void)
{
	size_t size = STILL_PAGES * page;
	int fd = memfd_create("still", 0);
	unsigned long node = 1;

	if (ftruncate(fd, size))
		ksft_exit_fail_perror("memfd");
	still = mmap(NULL, size, READ_WRITE, MAP_SHARED, fd, 0);
	refaulted = mmap(NULL, size, READ_WRITE, MAP_SHARED, fd, 0);
	disturbed = map_pmd_range();
	if (syscall(__NR_mbind, still, size, MPOL_BIND, &node, 2, 0) ||
	    syscall(__NR_mbind, refaulted, size, MPOL_BIND, &node, 2, 0) || mlock(still, size) ||
	    !write_number("/proc/sys/vm/compact_unevictable_allowed", 0))
		ksft_exit_fail_perror("cannot hold pages still");

	for (int i = 0; i < STILL_PAGES; i++)
		still_phys[i] = pagemap_phys(still + i * page);
}

/* Runs each disturbance once under a fresh system-wide recording. */
static void run_round(long *effects)
{
	for (int cpu = 0; cpu < cpus; cpu++)
		start(&cpu_recorders[cpu], -1, cpu);
	for (size_t i = 0; i < disturbance_count; i++) {
		effects[i] += disturbances[i].run(disturbed);
		drain_cpus();
	}
	for (int cpu = 0; cpu < cpus; cpu++)
		stop(&cpu_recorders[cpu]);
}

static void report(const long *effects, long rounds)
{
	ksft_print_msg("%ld samples from %ld events in %ld rounds, and %ld lost\n",
		       total, opens, rounds, lost);
	for (enum source source = 0; source < SOURCES; source++)
		ksft_print_msg("%ld of them from %s\n", taken[source], source_names[source]);
	ksft_set_plan(disturbance_count + (SOURCES - AFTER_FAULT) + 1);
	for (size_t i = 0; i < disturbance_count; i++)
		ksft_test_result(effects[i], "%s took effect (%ld times)\n", disturbances[i].name,
				 effects[i]);
	/* Before its fault, a page has an entry only if another thread was quicker. */
	for (enum source source = AFTER_FAULT; source < SOURCES; source++)
		ksft_test_result(checked[source], "%s sampled still pages (%ld times)\n",
				 source_names[source], checked[source]);
	ksft_test_result(!wrong, "no wrong address on a still page\n");
}

int main(int argc, char **argv)
{
	long wanted = argc > 1 ? atol(argv[1]) : 1000000, rounds = 0;
	long *effects = calloc(disturbance_count, sizeof(*effects));
	pthread_t workers[WORKERS];

	ksft_print_header();
	page = getpagesize();
	our_pid = getpid();
	map_memory();
	signal(SIGSEGV, escape_fault);

	cpus = sysconf(_SC_NPROCESSORS_CONF);
	cpu_recorders = calloc(cpus, sizeof(*cpu_recorders));
	for (int cpu = 0; cpu < cpus; cpu++)
		pthread_mutex_init(&cpu_recorders[cpu].lock, NULL);

	for (int i = 0; i < WORKERS; i++) {
		if (pthread_create(&workers[i], NULL, work, NULL))
			ksft_exit_fail_msg("cannot start a thread\n");
	}
	for (; total < wanted || rounds < MIN_ROUNDS; rounds++)
		run_round(effects);
	finished = true;
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);

	report(effects, rounds);
	ksft_finished();
}
