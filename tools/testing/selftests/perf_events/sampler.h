/* SPDX-License-Identifier: GPL-2.0 */
/* Opens a sampling event and parses its samples, for the memory sampling tests. */
#ifndef SELFTESTS_PERF_SAMPLER_H
#define SELFTESTS_PERF_SAMPLER_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define SAMPLE_PAGE_FIELDS \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

/* Fields that the event did not ask for are 0. */
struct sample {
	struct perf_event_header header;
	/* The bytes that the fields account for: header.size in a sound record */
	size_t parsed;
	__u64 identifier, ip;
	__u32 pid, tid;
	__u64 time, addr, id, stream_id, cpu, period;
	/* PERF_SAMPLE_READ, for a read_format of 0 */
	__u64 count;
	/* Valid until the next sampler_next() */
	const __u64 *callchain;
	__u64 callchain_length;
	__u64 weight, data_src, transaction;
	__u64 phys_addr, cgroup, data_page_size, code_page_size;
};

struct sampler {
	int fd;
	__u64 sample_type;
	struct perf_event_mmap_page *ring;
	size_t mapped;
	/* Counted from the records that sampler_next() has passed over */
	__u64 lost, throttles;
	__u64 record[65536 / sizeof(__u64)];
};

/* A user-mode event that takes a sample at every occurrence */
struct perf_event_attr sampler_attr(__u32 type, __u64 config, __u64 sample_type);

/* Returns the descriptor, or -errno. */
int open_event(struct perf_event_attr *attr, pid_t pid, int cpu);

/* The type of the PMU of that name in sysfs, or -1 */
int pmu_type(const char *name);

/* @pages is the ring's size, a power of two. Returns 0 or -errno. */
int sampler_open(struct sampler *sampler, struct perf_event_attr *attr, pid_t pid, int cpu,
		 size_t pages);
void sampler_close(struct sampler *sampler);

/* Returns false when the ring is empty. */
bool sampler_next(struct sampler *sampler, struct sample *sample);
__u64 sampler_id(const struct sampler *sampler);
__u64 sampler_count(const struct sampler *sampler);

/* What /proc/self/pagemap says; 0 if the page is not resident, or without privilege */
__u64 pagemap_phys(const void *addr);

/* For one-number files in /proc and /sys. read_number() gives -1 on failure. */
long read_number(const char *path);
bool write_number(const char *path, long value);

#endif /* SELFTESTS_PERF_SAMPLER_H */
