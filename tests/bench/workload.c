// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>

#include "workload.h"

#define KIB		1024ULL
#define MIB		(1024 * KIB)
#define NR_PROCESSES	16
#define NR_THREADS	4		/* in each process */
#define FIRST_PID	2000
#define NR_SITES	4096		/* instructions that are ever sampled */
#define MAX_OBJECTS	8
#define TIME_SLICE	4000000		/* ns */
#define KERNEL_TEXT	0xffffffff81000000ULL
#define DIRECT_MAP	0xffff888000000000ULL

enum owner { PRIVATE, SHARED_FILE, KERNEL };

static const struct region {
	const char *name;
	enum owner owner;
	unsigned int percent;		/* of the samples */
	unsigned int store_percent;
	unsigned int flags;
	__u64 start, size, page_size;
} regions[] = {
	{ "[heap]", PRIVATE, 30, 30, MAP_PRIVATE, 0x560000000000, 32 * MIB, 4 * KIB },
	{ "//anon", PRIVATE, 20, 30, MAP_PRIVATE, 0x7e0000000000, 256 * MIB, 2 * MIB },
	{ "[stack]", PRIVATE, 3, 50, MAP_PRIVATE, 0x7f8000000000, 16 * KIB, 4 * KIB },
	{ "/dev/shm/buffers", SHARED_FILE, 30, 20, MAP_SHARED, 0x7c0000000000, 512 * MIB, 4 * KIB },
	{ "/dev/shm/locks", SHARED_FILE, 4, 50, MAP_SHARED, 0x7d0000000000, 4 * KIB, 4 * KIB },
	{ "/srv/db/index", SHARED_FILE, 8, 0, MAP_PRIVATE, 0x7b0000000000, 128 * MIB, 4 * KIB },
	{ NULL, KERNEL, 5, 30, 0, DIRECT_MAP, 64 * MIB, 2 * MIB },
};

#define HIT(level)	(PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level))
#define NUMBER(level)	PERF_MEM_S(LVLNUM, level)
#define NO_SNOOP	PERF_MEM_S(SNOOP, NONE)

static const struct source {
	unsigned int percent;
	unsigned int latency;		/* the least, in cycles */
	__u64 data_src;
} load_sources[] = {
	{ 25, 30, HIT(L1) | NUMBER(L1) | NO_SNOOP },
	{ 15, 40, HIT(LFB) | NUMBER(LFB) | NO_SNOOP },
	{ 10, 35, HIT(L2) | NUMBER(L2) | NO_SNOOP },
	{ 17, 70, HIT(L3) | NUMBER(L3) | NO_SNOOP },
	{ 3, 110, HIT(L3) | NUMBER(L3) | PERF_MEM_S(SNOOP, HITM) },
	{ 30, 220, 0 },			/* memory, near or far */
};

struct object {
	const char *path;
	__u64 start, size, offset;
};

struct workload {
	__u64 random;
	unsigned int nr_cpus, nr_objects;
	struct object objects[MAX_OBJECTS];
	__u64 sites[NR_SITES];
	/* The first page of each region, before pages are scattered. */
	__u64 first_page[ARRAY_SIZE(regions)];
};

static __u64 scramble(__u64 value)
{
	value *= 0x9e3779b97f4a7c15;
	value ^= value >> 32;
	value *= 0x9e3779b97f4a7c15;
	return value ^ value >> 29;
}

__u64 workload_random(struct workload *work, __u64 limit)
{
	return scramble(++work->random) % limit;
}

static bool chance(struct workload *work, unsigned int percent)
{
	return workload_random(work, 100) < percent;
}

/* Low numbers are the likelier. */
static __u64 skewed_random(struct workload *work, __u64 limit)
{
	return workload_random(work, workload_random(work, limit) + 1);
}

/* The code is this program's libraries, so that reports have real symbols to load. */
static int add_object(struct dl_phdr_info *info, size_t size, void *data)
{
	struct workload *work = data;

	for (int i = 0; i < info->dlpi_phnum && info->dlpi_name[0] == '/'; i++) {
		typeof(info->dlpi_phdr) segment = &info->dlpi_phdr[i];

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) ||
		    work->nr_objects == MAX_OBJECTS)
			continue;
		work->objects[work->nr_objects] = (struct object) {
			.path = info->dlpi_name,
			.start = 0x7f0000000000 + work->nr_objects * 64 * MIB,
			.size = segment->p_memsz,
			.offset = segment->p_offset,
		};
		work->nr_objects++;
	}
	return 0;
}

/* As with address space randomisation, processes map a file at different addresses. */
static __u64 displacement(unsigned int process)
{
	return process * 1024 * MIB;
}

static void start_process(struct workload *work, struct recording *rec, unsigned int process)
{
	__u32 pid = FIRST_PID + process * NR_THREADS;
	struct origin task = { .pid = pid, .tid = pid, .cpumode = PERF_RECORD_MISC_USER };
	const char *comm = process % 4 ? "db-worker" : "db-writer";

	record_comm(rec, &task, comm, false);
	for (unsigned int i = 0; i < work->nr_objects; i++) {
		const struct object *object = &work->objects[i];

		record_mmap(rec, &task, &(struct mapping) {
			.name = object->path, .start = object->start + displacement(process),
			.len = object->size, .pgoff = object->offset, .major = 8, .inode = 100 + i,
			.prot = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE,
		});
	}
	for (const struct region *region = regions; region->owner != KERNEL; region++) {
		bool file = region->owner == SHARED_FILE;

		record_mmap(rec, &task, &(struct mapping) {
			.name = region->name, .start = region->start + displacement(process),
			.len = region->size, .minor = file ? 25 : 0,
			.inode = file ? 200 + (region - regions) : 0, .flags = region->flags,
			.prot = PROT_READ | (region->store_percent ? PROT_WRITE : 0),
		});
	}
	while (++task.tid < pid + NR_THREADS) {
		record_fork(rec, &task, pid, pid);
		record_comm(rec, &task, comm, false);
	}
}

struct workload *workload_start(struct recording *rec, unsigned int nr_cpus)
{
	struct workload *work = calloc(1, sizeof(*work));
	struct origin kernel = { .pid = -1, .cpumode = PERF_RECORD_MISC_KERNEL };
	__u64 small_pages = 0, huge_pages = 0;

	if (!work)
		err(1, "calloc");
	work->nr_cpus = nr_cpus;

	dl_iterate_phdr(add_object, work);
	if (!work->nr_objects)
		errx(1, "this program must be linked dynamically");
	for (unsigned int i = 0; i < NR_SITES; i++) {
		const struct object *object = &work->objects[i % work->nr_objects];

		work->sites[i] = object->start + workload_random(work, object->size);
	}

	for (unsigned int i = 0; i < ARRAY_SIZE(regions); i++) {
		__u64 *used = regions[i].page_size == 4 * KIB ? &small_pages : &huge_pages;

		work->first_page[i] = *used;
		*used += regions[i].size / regions[i].page_size *
			 (regions[i].owner == PRIVATE ? NR_PROCESSES : 1);
	}

	record_mmap(rec, &kernel, &(struct mapping) {
		.name = "[kernel.kallsyms]_text", .start = KERNEL_TEXT, .len = 16 * MIB,
		.pgoff = KERNEL_TEXT, .prot = PROT_READ | PROT_EXEC,
	});
	for (unsigned int process = 0; process < NR_PROCESSES; process++)
		start_process(work, rec, process);
	return work;
}

/*
 * Small pages lie in the second quarter of a node, and huge ones in the third.
 * Multiplying by an odd number scatters them there without a collision.
 */
static __u64 physical_address(struct workload *work, const struct region *region,
			      unsigned int process, __u64 offset)
{
	__u64 size = region->page_size, quarter = NODE_SIZE / 4;
	__u64 page = work->first_page[region - regions] + offset / size;
	unsigned int node = scramble(page) % NR_NODES;

	if (region->owner == PRIVATE) {
		page += process * (region->size / size);
		/* Most private memory is on its process's node. */
		node = (process + (scramble(page) % 8 == 0)) % NR_NODES;
	}
	return node * NODE_SIZE + (size == 4 * KIB ? 1 : 2) * quarter +
	       page * 2654435761 % (quarter / size) * size + offset % size;
}

static void describe_load(struct workload *work, struct sample *sample, bool local)
{
	const struct source *source = load_sources;
	unsigned int latency;

	for (int left = workload_random(work, 100); (left -= source->percent) >= 0; source++)
		;
	latency = source->latency;
	sample->data_src = PERF_MEM_S(OP, LOAD) | source->data_src;
	if (!source->data_src) {
		sample->data_src |= NUMBER(RAM) | PERF_MEM_S(SNOOP, MISS);
		sample->data_src |= local ? HIT(LOC_RAM) :
					    HIT(REM_RAM1) | PERF_MEM_S(REMOTE, REMOTE);
		latency += local ? 0 : 150;
	}
	sample->weight = latency + skewed_random(work, chance(work, 3) ? 10 * latency : latency);
}

static void describe_access(struct workload *work, struct sample *sample,
			    const struct region *region, bool local)
{
	if (chance(work, region->store_percent)) {
		sample->origin.event = EVENT_STORES;
		sample->data_src = PERF_MEM_S(OP, STORE) | PERF_MEM_S(SNOOP, NA) |
				   PERF_MEM_S(LVL, L1) | NUMBER(L1);
		sample->data_src |= chance(work, 70) ? PERF_MEM_S(LVL, HIT) : PERF_MEM_S(LVL, MISS);
	} else {
		sample->origin.event = EVENT_LOADS;
		describe_load(work, sample, local);
	}

	sample->data_src |= PERF_MEM_S(TLB, L2) | PERF_MEM_S(BLK, NA) |
			    (chance(work, 10) ? PERF_MEM_S(TLB, MISS) :
						PERF_MEM_S(TLB, L1) | PERF_MEM_S(TLB, HIT));
	if (region->size == 4 * KIB && chance(work, 25))
		sample->data_src |= PERF_MEM_S(LOCK, LOCKED);
}

/* Each site has one chain of callers. */
static void describe_code(struct workload *work, struct sample *sample, __u64 *callchain,
			  unsigned int process, bool kernel)
{
	unsigned int site = skewed_random(work, skewed_random(work, NR_SITES) + 1);

	sample->origin.cpumode = kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	sample->callchain = callchain;
	callchain[sample->callchain_depth++] = kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	for (; sample->callchain_depth < MAX_CALLCHAIN; site /= 8) {
		callchain[sample->callchain_depth++] = kernel ?
			KERNEL_TEXT + scramble(site) % (8 * MIB) :
			work->sites[site] + displacement(process);
		if (!site)
			break;
	}
	sample->ip = callchain[1];
}

void workload_sample(struct workload *work, struct sample *sample, __u64 *callchain)
{
	struct origin *origin = &sample->origin;
	unsigned int node = origin->cpu * NR_NODES / work->nr_cpus;
	__u64 slice = scramble(origin->time / TIME_SLICE * work->nr_cpus + origin->cpu);
	unsigned int process = slice % (NR_PROCESSES / NR_NODES) * NR_NODES + node;
	const struct region *region = regions;
	__u64 offset;

	for (int left = workload_random(work, 100); (left -= region->percent) >= 0; region++)
		;
	origin->pid = FIRST_PID + process * NR_THREADS;
	origin->tid = origin->pid + slice / NR_PROCESSES % NR_THREADS;
	describe_code(work, sample, callchain, process, region->owner == KERNEL);

	offset = skewed_random(work, region->size / 8) * 8;
	sample->phys_addr = physical_address(work, region, process, offset);
	sample->addr = region->start + (region->owner == KERNEL ? sample->phys_addr :
								  displacement(process) + offset);
	sample->data_page_size = region->page_size;
	sample->period = 5000 + workload_random(work, 10000);
	describe_access(work, sample, region, sample->phys_addr / NODE_SIZE == node);

	/* Now and then the page has gone by the time that the kernel looks. */
	if (!workload_random(work, 200)) {
		sample->phys_addr = 0;
		sample->data_page_size = 0;
	}
}
