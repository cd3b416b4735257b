// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/const.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sampler.h"

#define PAGEMAP_PRESENT	_BITULL(63)
#define PAGEMAP_FRAME	((1ULL << 55) - 1)

struct perf_event_attr sampler_attr(__u32 type, __u64 config, __u64 sample_type)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = type,
		.config = config,
		.sample_type = sample_type,
		.sample_period = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
}

int open_event(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd = syscall(__NR_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int pmu_type(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", name);
	return read_number(path);
}

int sampler_open(struct sampler *sampler, struct perf_event_attr *attr, pid_t pid, int cpu,
		 size_t pages)
{
	/* Touches all of it now, so that reading samples causes no page faults. */
	memset(sampler, 0, sizeof(*sampler));
	sampler->sample_type = attr->sample_type;
	sampler->mapped = (pages + 1) * getpagesize();

	sampler->fd = open_event(attr, pid, cpu);
	if (sampler->fd < 0)
		return sampler->fd;

	sampler->ring = mmap(NULL, sampler->mapped, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_POPULATE, sampler->fd, 0);
	if (sampler->ring == MAP_FAILED) {
		int error = errno;

		sampler->ring = NULL;
		close(sampler->fd);
		return -error;
	}
	return 0;
}

void sampler_close(struct sampler *sampler)
{
	if (!sampler->ring)
		return;

	munmap(sampler->ring, sampler->mapped);
	close(sampler->fd);
	sampler->ring = NULL;
}

static bool next_record(struct sampler *sampler, struct perf_event_header *header)
{
	struct perf_event_mmap_page *ring = sampler->ring;
	const __u64 *words = (void *)ring + ring->data_offset;
	__u64 mask = ring->data_size / sizeof(*words) - 1;
	__u64 tail = ring->data_tail, first = tail / sizeof(*words);

	if (tail == __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE))
		return false;

	memcpy(header, &words[first & mask], sizeof(*header));
	for (size_t i = 0; i < header->size / sizeof(*words); i++)
		sampler->record[i] = words[(first + i) & mask];
	__atomic_store_n(&ring->data_tail, tail + header->size, __ATOMIC_RELEASE);
	return true;
}

static __u64 take(const __u64 **cursor, bool present)
{
	return present ? *(*cursor)++ : 0;
}

/* Follows the layout that the uapi header gives for PERF_RECORD_SAMPLE. */
static void parse_sample(const struct sampler *sampler, struct sample *sample)
{
	const __u64 *at = sampler->record + 1;
	__u64 type = sampler->sample_type;

	sample->identifier = take(&at, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take(&at, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID) {
		__u32 ids[2];

		memcpy(ids, at++, sizeof(ids));
		sample->pid = ids[0];
		sample->tid = ids[1];
	}
	sample->time = take(&at, type & PERF_SAMPLE_TIME);
	sample->addr = take(&at, type & PERF_SAMPLE_ADDR);
	sample->id = take(&at, type & PERF_SAMPLE_ID);
	sample->stream_id = take(&at, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU) {
		__u32 cpu;

		memcpy(&cpu, at++, sizeof(cpu));
		sample->cpu = cpu;
	}
	sample->period = take(&at, type & PERF_SAMPLE_PERIOD);
	sample->count = take(&at, type & PERF_SAMPLE_READ);
	sample->callchain_length = take(&at, type & PERF_SAMPLE_CALLCHAIN);
	sample->callchain = at;
	at += sample->callchain_length;
	sample->weight = take(&at, type & PERF_SAMPLE_WEIGHT_TYPE);
	sample->data_src = take(&at, type & PERF_SAMPLE_DATA_SRC);
	sample->transaction = take(&at, type & PERF_SAMPLE_TRANSACTION);
	sample->phys_addr = take(&at, type & PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = take(&at, type & PERF_SAMPLE_CGROUP);
	sample->data_page_size = take(&at, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = take(&at, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	sample->parsed = (at - sampler->record) * sizeof(*at);
}

bool sampler_next(struct sampler *sampler, struct sample *sample)
{
	struct perf_event_header header;

	while (next_record(sampler, &header)) {
		switch (header.type) {
		case PERF_RECORD_SAMPLE:
			*sample = (struct sample){ .header = header };
			parse_sample(sampler, sample);
			return true;
		case PERF_RECORD_LOST:
			sampler->lost += sampler->record[2];
			break;
		case PERF_RECORD_THROTTLE:
			sampler->throttles++;
			break;
		}
	}
	return false;
}

__u64 sampler_id(const struct sampler *sampler)
{
	__u64 id;

	return ioctl(sampler->fd, PERF_EVENT_IOC_ID, &id) ? 0 : id;
}

__u64 sampler_count(const struct sampler *sampler)
{
	__u64 count;

	return read(sampler->fd, &count, sizeof(count)) == sizeof(count) ? count : 0;
}

__u64 pagemap_phys(const void *addr)
{
	unsigned long virt = (unsigned long)addr, page_size = getpagesize();
	int fd = open("/proc/self/pagemap", O_RDONLY);
	__u64 entry;

	if (pread(fd, &entry, sizeof(entry), virt / page_size * sizeof(entry)) != sizeof(entry))
		entry = 0;
	close(fd);

	if (!(entry & PAGEMAP_PRESENT) || !(entry & PAGEMAP_FRAME))
		return 0;
	return (entry & PAGEMAP_FRAME) * page_size + virt % page_size;
}

long read_number(const char *path)
{
	int fd = open(path, O_RDONLY);
	char text[32] = "";
	ssize_t length;

	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	return length > 0 ? strtol(text, NULL, 0) : -1;
}

bool write_number(const char *path, long value)
{
	int fd = open(path, O_WRONLY);
	bool written = dprintf(fd, "%ld", value) > 0;

	close(fd);
	return written;
}
