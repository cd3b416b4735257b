// SPDX-License-Identifier: GPL-2.0
/* The records, laid out as perf_event_open(2) describes them. */
#include <sys/mman.h>

#include "internal.h"

static __u64 sample_type(const struct recording *rec, const struct origin *origin)
{
	if (origin->event >= rec->nr_events)
		errx(1, "there is no event %u", origin->event);
	return rec->events[origin->event].attr.sample_type;
}

static inline void put_field(struct buffer *buf, bool present, __u64 value)
{
	if (present)
		put_u64(buf, value);
}

static inline void put_pair(struct buffer *buf, bool present, __u32 first, __u32 second)
{
	if (present) {
		put_u32(buf, first);
		put_u32(buf, second);
	}
}

void put_sample_id(const struct recording *rec, struct buffer *buf, const struct origin *origin)
{
	__u64 type = sample_type(rec, origin), id = event_id(rec, origin->event, origin->cpu);

	put_pair(buf, type & PERF_SAMPLE_TID, origin->pid, origin->tid);
	put_field(buf, type & PERF_SAMPLE_TIME, origin->time);
	put_field(buf, type & PERF_SAMPLE_ID, id);
	put_field(buf, type & PERF_SAMPLE_STREAM_ID, id);
	put_pair(buf, type & PERF_SAMPLE_CPU, origin->cpu, 0);
	put_field(buf, type & PERF_SAMPLE_IDENTIFIER, id);
}

static void put_regs(struct buffer *buf, const __u64 *regs, __u64 mask)
{
	put_u64(buf, regs ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_NONE);
	for (int reg = 0; regs && reg < 64; reg++) {
		if (mask >> reg & 1)
			put_u64(buf, regs[reg]);
	}
}

static void put_stack(struct buffer *buf, const __u64 *words, unsigned int nr)
{
	put_u64(buf, nr * sizeof(*words));
	for (unsigned int i = 0; i < nr; i++)
		put_u64(buf, words[i]);
	put_field(buf, nr, nr * sizeof(*words));
}

void record_sample(struct recording *rec, const struct sample *sample)
{
	const struct origin *origin = &sample->origin;
	__u16 misc = origin->cpumode | (sample->exact_ip ? PERF_RECORD_MISC_EXACT_IP : 0);
	struct buffer *buf = record_begin(rec, PERF_RECORD_SAMPLE, misc);
	__u64 type = sample_type(rec, origin), id = event_id(rec, origin->event, origin->cpu);

	if (type & PERF_SAMPLE_READ)
		errx(1, "PERF_SAMPLE_READ needs a raw record");

	put_field(buf, type & PERF_SAMPLE_IDENTIFIER, id);
	put_field(buf, type & PERF_SAMPLE_IP, sample->ip);
	put_pair(buf, type & PERF_SAMPLE_TID, origin->pid, origin->tid);
	put_field(buf, type & PERF_SAMPLE_TIME, origin->time);
	put_field(buf, type & PERF_SAMPLE_ADDR, sample->addr);
	put_field(buf, type & PERF_SAMPLE_ID, id);
	put_field(buf, type & PERF_SAMPLE_STREAM_ID, id);
	put_pair(buf, type & PERF_SAMPLE_CPU, origin->cpu, 0);
	put_field(buf, type & PERF_SAMPLE_PERIOD, sample->period);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		put_u64(buf, sample->callchain_depth);
		for (unsigned int i = 0; i < sample->callchain_depth; i++)
			put_u64(buf, sample->callchain[i]);
	}
	put_pair(buf, type & PERF_SAMPLE_RAW, 4, sample->raw);
	/* The fields that struct sample lacks are written empty. */
	put_field(buf, type & PERF_SAMPLE_BRANCH_STACK, 0);
	if (type & PERF_SAMPLE_REGS_USER)
		put_regs(buf, sample->regs, rec->events[origin->event].attr.sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		put_stack(buf, sample->stack, sample->stack_words);
	put_field(buf, type & PERF_SAMPLE_WEIGHT_TYPE, sample->weight);
	put_field(buf, type & PERF_SAMPLE_DATA_SRC, sample->data_src);
	put_field(buf, type & PERF_SAMPLE_TRANSACTION, 0);
	put_field(buf, type & PERF_SAMPLE_REGS_INTR, PERF_SAMPLE_REGS_ABI_NONE);
	put_field(buf, type & PERF_SAMPLE_PHYS_ADDR, sample->phys_addr);
	put_field(buf, type & PERF_SAMPLE_CGROUP, 0);
	put_field(buf, type & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	put_field(buf, type & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	put_field(buf, type & PERF_SAMPLE_AUX, 0);
	recording_emit(rec, origin->cpu);
}

void record_end(struct recording *rec, const struct origin *origin)
{
	if (origin)
		put_sample_id(rec, &rec->record, origin);
	recording_emit(rec, origin ? origin->cpu : 0);
}

void record_comm(struct recording *rec, const struct origin *origin, const char *comm, bool exec)
{
	struct buffer *buf = record_begin(rec, PERF_RECORD_COMM,
					  exec ? PERF_RECORD_MISC_COMM_EXEC : 0);

	put_u32(buf, origin->pid);
	put_u32(buf, origin->tid);
	put_name(buf, comm);
	record_end(rec, origin);
}

static void record_task(struct recording *rec, __u32 type, const struct origin *task,
			__u32 ppid, __u32 ptid)
{
	struct buffer *buf = record_begin(rec, type, 0);
	struct origin running = *task;

	put_u32(buf, task->pid);
	put_u32(buf, ppid);
	put_u32(buf, task->tid);
	put_u32(buf, ptid);
	put_u64(buf, task->time);
	if (type == PERF_RECORD_FORK) {
		running.pid = ppid;
		running.tid = ptid;
	}
	record_end(rec, &running);
}

void record_fork(struct recording *rec, const struct origin *child, __u32 ppid, __u32 ptid)
{
	record_task(rec, PERF_RECORD_FORK, child, ppid, ptid);
}

void record_exit(struct recording *rec, const struct origin *task, __u32 ppid, __u32 ptid)
{
	record_task(rec, PERF_RECORD_EXIT, task, ppid, ptid);
}

static void put_file_identity(struct buffer *buf, const struct mapping *map)
{
	if (map->build_id.size) {
		put_bytes(buf, &map->build_id.size, 1);
		put_zeros(buf, 3);
		put_bytes(buf, map->build_id.bytes, sizeof(map->build_id.bytes));
	} else {
		put_u32(buf, map->major);
		put_u32(buf, map->minor);
		put_u64(buf, map->inode);
		put_u64(buf, map->generation);
	}
}

void record_mmap(struct recording *rec, const struct origin *origin, const struct mapping *map)
{
	__u16 misc = origin->cpumode | (map->prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
		     (map->build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
	struct buffer *buf = record_begin(rec, PERF_RECORD_MMAP2, misc);

	put_u32(buf, origin->pid);
	put_u32(buf, origin->tid);
	put_u64(buf, map->start);
	put_u64(buf, map->len);
	put_u64(buf, map->pgoff);
	put_file_identity(buf, map);
	put_u32(buf, map->prot);
	put_u32(buf, map->flags);
	put_name(buf, map->name);
	record_end(rec, origin);
}

void record_lost(struct recording *rec, const struct origin *origin, __u64 records)
{
	struct buffer *buf = record_begin(rec, PERF_RECORD_LOST, 0);

	put_u64(buf, event_id(rec, origin->event, origin->cpu));
	put_u64(buf, records);
	record_end(rec, origin);
}

void record_lost_samples(struct recording *rec, const struct origin *origin, __u64 samples)
{
	put_u64(record_begin(rec, PERF_RECORD_LOST_SAMPLES, 0), samples);
	record_end(rec, origin);
}

void record_round(struct recording *rec)
{
	/* The files of a folder are written independently, so it has no rounds. */
	if (rec->format.threads)
		return;
	record_begin(rec, RECORD_FINISHED_ROUND, 0);
	record_end(rec, NULL);
}

void record_bytes(struct recording *rec, const struct buffer *buf)
{
	output_write(&rec->main, buf->bytes, buf->size);
}

void record_auxtrace(struct recording *rec, const struct aux_chunk *chunk)
{
	struct buffer *buf = record_begin(rec, RECORD_AUXTRACE, 0);
	size_t padding = -chunk->size % 8;

	put_u64(buf, chunk->size + padding);
	put_u64(buf, chunk->offset);
	put_u64(buf, chunk->reference);
	put_u32(buf, chunk->index);
	put_u32(buf, chunk->tid);
	put_u32(buf, chunk->cpu);
	put_u32(buf, 0);
	record_end(rec, NULL);

	rec->aux_index.nr++;
	rec->aux_index.entries.swap = rec->format.swap;
	put_u64(&rec->aux_index.entries, rec->main.written - buf->size);
	put_u64(&rec->aux_index.entries, buf->size);

	output_write(&rec->main, chunk->bytes, chunk->size);
	output_write(&rec->main, "\0\0\0\0\0\0\0", padding);
}
