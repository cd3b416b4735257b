// SPDX-License-Identifier: GPL-2.0
/*
 * Where one run spends its time: at the instructions of a sharing, around them, or
 * elsewhere. The recording has told which those are, so a bare timer is enough.
 * It costs far less than the recorder, needs no PMU and writes no file.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/time64.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include "util/mem/record/proc.h"
#include "mem/report/advise/profile.h"

/* A prime, so as to be out of step with the program. */
#define FREQUENCY	1499
#define RING_PAGES	32
/* A store that misses holds up later instructions, anywhere in its loop. In bytes of code: */
#define LOOP		512

struct tick {
	u64 ip;
	u32 pid, tid;
};

/* A mapping of code, and the instructions that are in its file. */
struct code {
	u64 start, end, offset;
	const struct advise_instruction *first, *past;
	struct code *older;
};

struct process {
	u64 pid;
	u32 parent;
	bool ticked;
	struct code *code;
};

static int compare_instructions(const void *a, const void *b)
{
	const struct advise_instruction *left = a, *right = b;

	return strcmp(left->file, right->file) ?: mem_compare(left->offset, right->offset);
}

void advise__sort_instructions(struct advise *advise)
{
	if (advise->nr_instructions)
		qsort(advise->instructions, advise->nr_instructions, sizeof(*advise->instructions),
		      compare_instructions);
}

int profile__open(struct profile *profile, const struct advise *advise, struct advise_spent *spent)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.sample_period	= NSEC_PER_SEC / FREQUENCY,
		.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_TID,
		.disabled	= 1,
		.enable_on_exec	= 1,
		.inherit	= 1,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
		.mmap		= 1,
		.task		= 1,
	};
	struct perf_thread_map *self = perf_thread_map__new_array(1, &(pid_t){ 0 });
	struct perf_cpu_map *cpus = perf_cpu_map__new_online_cpus();
	struct perf_evlist *events = self && cpus ? perf_evlist__new() : NULL;
	struct perf_evsel *clock = events ? perf_evsel__new(&attr) : NULL;
	int err = -ENOMEM;

	*profile = (struct profile){ .advise = advise, .spent = spent, .events = events };
	mem_set__init(&profile->processes, sizeof(struct process), sizeof(u64));
	mem_set__init(&profile->pending, sizeof(struct tick), sizeof(struct tick));
	if (clock) {
		perf_evlist__add(events, clock);
		perf_evlist__set_maps(events, cpus, self);
		err = perf_evlist__open(events) ?: perf_evlist__mmap(events, RING_PAGES);
	}
	perf_cpu_map__put(cpus);
	perf_thread_map__put(self);
	return err;
}

void profile__close(struct profile *profile)
{
	for (u32 i = 0; i < profile->processes.nr; i++) {
		struct process *process = mem_set__entry(&profile->processes, i);

		for (struct code *code = process->code, *older; code; code = older) {
			older = code->older;
			free(code);
		}
	}
	mem_set__exit(&profile->processes);
	mem_set__exit(&profile->pending);
	perf_evlist__delete(profile->events);
}

static int add_code(struct profile *profile, const struct perf_record_mmap *mmap)
{
	struct process *process = mem_set__findnew(&profile->processes, &(u64){ mmap->pid });
	const struct advise_instruction *at = profile->advise->instructions;
	const struct advise_instruction *end = at + profile->advise->nr_instructions;
	const char *file = advise__file_name(mmap->filename);
	struct code *code = IS_ERR(process) ? NULL : malloc(sizeof(*code));

	if (!code)
		return -ENOMEM;

	while (at < end && strcmp(at->file, file))
		at++;
	*code = (struct code){
		mmap->start, mmap->start + mmap->len, mmap->pgoff, at, at, process->code
	};
	while (code->past < end && !strcmp(code->past->file, file))
		code->past++;
	process->code = code;
	return 0;
}

static int add_record(struct profile *profile, const union perf_event *event)
{
	struct process *child;

	if (event->header.type == PERF_RECORD_SAMPLE)
		return PTR_ERR_OR_ZERO(mem_set__append(&profile->pending, event->sample.array));
	if (event->header.type == PERF_RECORD_MMAP)
		return add_code(profile, &event->mmap);
	if (event->header.type != PERF_RECORD_FORK || event->fork.pid == event->fork.ppid)
		return 0;

	child = mem_set__findnew(&profile->processes, &(u64){ event->fork.pid });
	if (!IS_ERR(child))
		child->parent = event->fork.ppid;
	return PTR_ERR_OR_ZERO(child);
}

static const struct code *find_code(const struct profile *profile, const struct process *process,
				    u64 ip)
{
	/* Pids that were used again could make a circle. */
	for (u32 left = profile->processes.nr; process && left; left--) {
		for (const struct code *code = process->code; code; code = code->older) {
			if (ip >= code->start && ip < code->end)
				return code;
		}
		process = mem_set__find(&profile->processes, &(u64){ process->parent });
	}
	return NULL;
}

/* Shares a tick out among the actions that have the instruction at @offset. */
static void charge(struct profile *profile, const struct code *code, u64 offset, bool is_at)
{
	const struct advise_instruction *each;
	double total = 0;

	for (each = code->first; each < code->past; each++)
		total += each->offset == offset ? each->weight : 0;
	for (each = code->first; each < code->past; each++) {
		struct advise_spent *spent = &profile->spent[each->action];

		if (each->offset == offset)
			*(is_at ? &spent->at : &spent->around) += each->weight / total;
	}
}

static void count_tick(struct profile *profile, const struct code *code, u64 ip)
{
	const struct advise_instruction *next = code->first;
	u64 offset = ip - code->start + code->offset, back, ahead;
	bool is_skid;

	if (!*next->file) {
		charge(profile, code, 0, true);
		return;
	}

	while (next < code->past && next->offset < offset)
		next++;
	back = next > code->first ? offset - next[-1].offset : ~0ULL;
	ahead = next < code->past ? next->offset - offset : ~0ULL;
	is_skid = next > code->first && back <= next[-1].skid;

	if (is_skid || (back <= ahead && back <= LOOP))
		charge(profile, code, offset - back, is_skid);
	else if (ahead <= LOOP)
		charge(profile, code, offset + ahead, !ahead);
}

int profile__read(struct profile *profile)
{
	struct perf_mmap *ring;
	union perf_event *event;
	int err = 0;

	/* A tick's mapping may be in another CPU's ring, so the ticks wait for all rings. */
	perf_evlist__for_each_mmap(profile->events, ring, false) {
		if (perf_mmap__read_init(ring) < 0)
			continue;
		while (!err && (event = perf_mmap__read_event(ring))) {
			err = add_record(profile, event);
			perf_mmap__consume(ring);
		}
		perf_mmap__read_done(ring);
	}

	for (u32 i = 0; i < profile->pending.nr; i++) {
		const struct tick *tick = mem_set__entry(&profile->pending, i);
		struct process *process = mem_set__find(&profile->processes, &(u64){ tick->pid });
		const struct code *code = find_code(profile, process, tick->ip);

		if (process)
			process->ticked = true;
		if (code && code->first != code->past)
			count_tick(profile, code, tick->ip);
	}
	profile->ticks += profile->pending.nr;
	profile->pending.nr = 0;
	return err;
}

static int add_huge(const struct proc_mapping *mapping, const char *name __maybe_unused, void *sum)
{
	*(u64 *)sum += mapping->huge;
	return 0;
}

u64 profile__huge_bytes(const struct profile *profile)
{
	u64 sum = 0;

	for (u32 i = 0; i < profile->processes.nr; i++) {
		const struct process *process = mem_set__entry(&profile->processes, i);

		if (process->ticked)
			mem_proc__mappings(process->pid, "smaps", add_huge, &sum);
	}
	return sum;
}
