// SPDX-License-Identifier: GPL-2.0
/*
 * memsample's samples are exact, nearly every tick in a loop gives one, and
 * they are shared out by time. memsample_forms.h describes the workload.
 *
 * usage: memsample_exact [PERIOD]
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <asm/prctl.h>
#endif

#include "../kselftest.h"
#include "memsample_forms.h"
#include "sampler.h"

#define DEFAULT_PERIOD	500000
#define TOTAL_SAMPLES	10000
#define SPLIT_SAMPLES	1000
#define YIELD_TICKS	400
#define NEVER		(24 * 3600 * 1000000000ULL)
#define SKIPPED_TICKS	50
#define MAX_SITES	3
#define ITERATIONS	200000
/* A form that has given too little after so many ticks never will. */
#define MAX_TICKS	20000
#define STATS		"/sys/bus/event_source/devices/memsample/stats/"
#define SPLIT_STRIDE	0x1000

static char *areas[NR_AREAS];
static struct sampler sampler;
static __u64 period = DEFAULT_PERIOD;
static long total_samples, total_wrong;
static int ticks_fd, kernel_ticks_fd;

static long counter(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), STATS "%s", name);
	return read_number(path);
}

/* One system call: a tick that lands just after one gives no sample, and lowers a yield. */
static long reread(int fd)
{
	char digits[24] = "";

	if (pread(fd, digits, sizeof(digits) - 1, 0) <= 0)
		ksft_exit_fail_perror("reading a counter");
	return atol(digits);
}

/* A tick in the kernel is not in the loop. */
static long user_ticks(void)
{
	return reread(ticks_fd) - reread(kernel_ticks_fd);
}

/* Trying is surest: arm64 can run instructions that its kernel does not advertise. */
static bool can_run(const struct form *form)
{
	int status;

	if (!*form->need)
		return true;
	if (!fork()) {
		prctl(PR_SET_DUMPABLE, 0);
		form->run(1);
		_exit(0);
	}
	if (wait(&status) < 0)
		ksft_exit_fail_perror("trying an instruction");
	return !WIFSIGNALED(status) || WTERMSIG(status) != SIGILL;
}

static void prepare_areas(void)
{
	areas[AREA_DATA] = data_area;
	areas[AREA_TLS] = tls_area;
	areas[AREA_LOW] = mmap((void *)LOW_ADDRESS, AREA_BYTES, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	for (int i = 0; i < NR_AREAS; i++) {
		if (areas[i] == MAP_FAILED || mlock(areas[i], AREA_BYTES))
			ksft_exit_fail_perror("mapping the workload's memory");
		memset(areas[i], 0, AREA_BYTES);
	}
#ifdef __x86_64__
	if (syscall(SYS_arch_prctl, ARCH_SET_GS, data_area))
		ksft_exit_fail_perror("arch_prctl");
#endif
}

static unsigned long operation(const struct sample *sample)
{
	union perf_mem_data_src source = { .val = sample->data_src };

	return (source.mem_op & PERF_MEM_OP_LOAD ? OP_LOAD : 0) |
	       (source.mem_op & PERF_MEM_OP_STORE ? OP_STORE : 0) |
	       (source.mem_lock & PERF_MEM_LOCK_LOCKED ? OP_LOCK : 0);
}

static bool is_of_site(const struct sample *sample, const struct site *site)
{
	unsigned long beyond = sample->addr - (unsigned long)(areas[site->area] + site->offset);

	return sample->ip == site->ip && operation(sample) == site->op &&
	       beyond % sizeof(long) == 0 && beyond / sizeof(long) < site->count;
}

static bool has_right_page(const struct sample *sample)
{
	return sample->phys_addr && sample->data_page_size == getpagesize() &&
	       sample->phys_addr == pagemap_phys((void *)(unsigned long)sample->addr);
}

static const struct site *find_site(const struct form *form, const struct sample *sample)
{
	for (const struct site *site = form->sites; site < form->sites_end; site++) {
		if (is_of_site(sample, site))
			return site;
	}
	return NULL;
}

/* The code around the loop makes accesses too, and no table describes those. */
static bool is_in_loop(const struct form *form, const struct sample *sample)
{
	return sample->ip >= (unsigned long)form->loop && sample->ip < (unsigned long)form->end;
}

struct tally {
	long right, wrong;
	long by_site[MAX_SITES];
};

static void take_samples(const struct form *form, struct tally *tally)
{
	struct sample sample;

	while (sampler_next(&sampler, &sample)) {
		const struct site *site = find_site(form, &sample);

		if (!is_in_loop(form, &sample))
			continue;
		if (site && has_right_page(&sample)) {
			tally->right++;
			tally->by_site[site - form->sites]++;
		} else if (!tally->wrong++) {
			ksft_print_msg("wrong: loop+%#llx, op %lu at data+%#llx, physical %#llx\n",
				       sample.ip - (unsigned long)form->loop, operation(&sample),
				       sample.addr - (unsigned long)data_area, sample.phys_addr);
		}
	}
}

static bool saw_every_site(const struct form *form, const struct tally *tally)
{
	for (int i = 0; i < form->sites_end - form->sites; i++) {
		if (!tally->by_site[i])
			return false;
	}
	return true;
}

static void run_sampled(void (*run)(long times), long times)
{
	ioctl(sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
	run(times);
	ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
}

static void test_exact(const struct form *form, long wanted)
{
	long first_tick = user_ticks(), ticks = 0;
	struct tally tally = {};
	bool enough = false;

	while (!enough && !tally.wrong && ticks < MAX_TICKS) {
		run_sampled(form->run, ITERATIONS);
		take_samples(form, &tally);
		enough = tally.right >= wanted && saw_every_site(form, &tally);
		ticks = user_ticks() - first_tick;
	}

	total_samples += tally.right + tally.wrong;
	total_wrong += tally.wrong;
	ksft_test_result(enough && !tally.wrong, "%s: %ld right and %ld wrong from %ld ticks\n",
			 form->name, tally.right, tally.wrong, ticks);
}

static void test_skipped(const struct form *form)
{
	long first_tick = user_ticks(), before = counter(form->skipped_as), counted = 0;
	struct tally tally = {};

	while (counted < SKIPPED_TICKS && user_ticks() - first_tick < MAX_TICKS) {
		run_sampled(form->run, ITERATIONS);
		take_samples(form, &tally);
		counted = counter(form->skipped_as) - before;
	}

	total_wrong += tally.wrong;
	ksft_test_result(counted >= SKIPPED_TICKS && !tally.wrong,
			 "%s: %ld samples, and %ld ticks counted as %s\n",
			 form->name, tally.wrong, counted, form->skipped_as);
}

static void test_forms(void)
{
	const struct form *form;
	long nr_exact = 0;

	for (form = __start_forms; form < __stop_forms; form++)
		nr_exact += form->can_run && !*form->skipped_as;

	for (form = __start_forms; form < __stop_forms; form++) {
		if (!form->can_run)
			ksft_test_result_skip("%s: needs %s\n", form->name, form->need);
		else if (*form->skipped_as)
			test_skipped(form);
		else
			test_exact(form, TOTAL_SAMPLES / nr_exact + 1);
	}

	ksft_test_result(total_samples >= TOTAL_SAMPLES && !total_wrong,
			 "%ld wrong among %ld samples\n", total_wrong, total_samples);
}

static bool is_split_within(const long seen[3], long sum, int points)
{
	static const int percent[] = { 70, 20, 10 };

	for (int i = 0; i < ARRAY_SIZE(percent); i++) {
		if (labs(100 * seen[i] - percent[i] * sum) > points * sum)
			return false;
	}
	return sum >= SPLIT_SAMPLES;
}

static void test_split(const char *name, void (*run)(long times))
{
	long first_tick = user_ticks(), seen[3] = {}, sum = 0;
	struct sample sample;

	/* A close result takes so many samples that chance has no say in it. */
	while (!is_split_within(seen, sum, 3) && user_ticks() - first_tick < MAX_TICKS / 2) {
		run_sampled(run, ITERATIONS / 200);
		while (sampler_next(&sampler, &sample)) {
			unsigned long offset = sample.addr - (unsigned long)data_area;

			if (offset / SPLIT_STRIDE < ARRAY_SIZE(seen)) {
				seen[offset / SPLIT_STRIDE]++;
				sum++;
			}
		}
	}

	ksft_test_result(is_split_within(seen, sum, 5),
			 "a 70/20/10 split of time %s: %.1f/%.1f/%.1f in %ld samples\n", name,
			 100.0 * seen[0] / sum, 100.0 * seen[1] / sum, 100.0 * seen[2] / sum, sum);
}

static void run_forms(long times)
{
	for (const struct form *form = __start_forms; form < __stop_forms; form++) {
		if (form->can_run && !*form->skipped_as)
			form->run(500 * times);
	}
}

static int compare_words(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(int));
}

/* Here the picker has to find its way through branches and calls. */
static void sort_words(long times)
{
	int words[200];

	while (times--) {
		for (int i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = random();
		qsort(words, ARRAY_SIZE(words), sizeof(*words), compare_words);
	}
}

static void set_period(__u64 interval)
{
	if (ioctl(sampler.fd, PERF_EVENT_IOC_PERIOD, &interval))
		ksft_exit_fail_perror("setting the period");
}

/* Works until the first tick in user mode, then once more with none. Returns how many came. */
static long run_past_a_tick(void (*run)(long times), __u64 interval)
{
	long first_tick = user_ticks();

	set_period(interval);
	while (user_ticks() <= first_tick)
		run(1);
	set_period(NEVER);
	run(1);
	return user_ticks() - first_tick;
}

/*
 * A pick is lost if the next tick comes before the task has run again, which is up
 * to the machine's speed and load. So judge only ticks that came alone, and steer
 * the period so that most do.
 */
static void test_yield(const char *name, void (*run)(long times))
{
	long ticks = 0, samples = 0;
	__u64 shortest = period;
	struct sample sample;

	/* Each restart of the event would use up one of a pick's few time slices. */
	set_period(NEVER);
	ioctl(sampler.fd, PERF_EVENT_IOC_ENABLE, 0);

	/* A close result takes more ticks, so that chance has little say in it. */
	while (ticks < (100 * samples >= 92 * ticks ? YIELD_TICKS : 5 * YIELD_TICKS)) {
		/* The spread puts the tick anywhere in the workload. */
		bool alone = run_past_a_tick(run, shortest + random() % (3 * shortest)) == 1;
		bool sampled = false;

		while (sampler_next(&sampler, &sample))
			sampled = true;
		ticks += alone;
		samples += alone && sampled;
		if (!alone)
			shortest += shortest / 4;
		else if (shortest > 2 * period)
			shortest -= shortest / 64;
	}
	ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
	ksft_test_result(100 * samples >= 90 * ticks, "%s: %.1f%% of ticks gave a sample\n", name,
			 100.0 * samples / ticks);
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr = sampler_attr(pmu_type("memsample"), 0,
						   PERF_SAMPLE_IP | PERF_SAMPLE_DATA_SRC |
						   SAMPLE_PAGE_FIELDS);

	ksft_print_header();
	if (pmu_type("memsample") < 0 || geteuid())
		ksft_exit_skip("needs CONFIG_PERF_MEMSAMPLE and root\n");
	ticks_fd = open(STATS "ticks", O_RDONLY);
	kernel_ticks_fd = open(STATS "kernel_mode", O_RDONLY);
	ksft_set_plan(__stop_forms - __start_forms + 5);

	for (struct form *form = __start_forms; form < __stop_forms; form++)
		form->can_run = can_run(form);
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	prepare_areas();
	if (argc > 1)
		period = atol(argv[1]);
	attr.sample_period = period;
	attr.disabled = 1;
	errno = -sampler_open(&sampler, &attr, 0, -1, 64);
	if (errno)
		ksft_exit_fail_perror("opening the event");

	test_forms();
	test_split("by accesses", split_by_accesses);
	test_split("by computing", split_by_computing);
	test_yield("the forms", run_forms);
	test_yield("qsort", sort_words);
	ksft_finished();
}
