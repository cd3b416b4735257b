/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes perf.data files for tests and benchmarks. It shares no code with
 * perf, so a mistake in perf's reader can't hide behind the same one here.
 *
 * Open a recording, describe its events and its machine, write records, and
 * close it. The description must be complete before the first record, and its
 * strings must last until the close. Any error ends the program.
 */
#ifndef MKDATA_RECORDING_H
#define MKDATA_RECORDING_H

#include <linux/perf_event.h>

#include "buffer.h"

/* The record types that the tool, not the kernel, writes. */
enum {
	RECORD_ATTR		= 64,
	RECORD_BUILD_ID		= 67,
	RECORD_FINISHED_ROUND	= 68,
	RECORD_AUXTRACE_INFO	= 70,
	RECORD_AUXTRACE		= 71,
	RECORD_EVENT_UPDATE	= 78,
	RECORD_TIME_CONV	= 79,
	RECORD_FEATURE		= 80,
	RECORD_COMPRESSED	= 81,
	RECORD_FINISHED_INIT	= 82,
	RECORD_COMPRESSED2	= 83,
};

enum {
	FEATURE_BUILD_ID	= 2,
	FEATURE_HOSTNAME	= 3,
	FEATURE_OSRELEASE	= 4,
	FEATURE_ARCH		= 6,
	FEATURE_NRCPUS		= 7,
	FEATURE_CPUID		= 9,
	FEATURE_EVENT_DESC	= 12,
	FEATURE_NUMA_TOPOLOGY	= 14,
	FEATURE_PMU_MAPPINGS	= 16,
	FEATURE_AUXTRACE	= 18,
	FEATURE_MEM_TOPOLOGY	= 22,
	FEATURE_DIR_FORMAT	= 24,
	FEATURE_COMPRESSED	= 27,
	FEATURE_PMU_CAPS	= 31,
	FEATURE_FIRST_UNKNOWN	= 32,	/* to perf 6.12 */
	FEATURE_BITS		= 256,
};

/* All zeros is a plain file, as perf 6.12 writes it on this machine. */
struct recording_format {
	bool pipe;		/* as "perf record -o -" */
	bool swap;		/* the other byte order */
	bool long32;		/* bitmaps are made of 32-bit words */
	bool killed;		/* the header is never completed */
	bool no_features;	/* the header is complete, but names none */
	unsigned int attr_size;	/* 136 unless given */
	unsigned int compress;	/* RECORD_COMPRESSED or RECORD_COMPRESSED2 */
	unsigned int threads;	/* a folder with this many data files */
};

/* NULL or 0 leaves a feature out. */
struct recording_machine {
	const char *arch;	/* "x86_64" unless changed */
	const char *cpuid;
	const char *release;	/* of the kernel */
	unsigned int nr_cpus;	/* 4 unless changed */
	unsigned int nr_offline;
	__u64 block_size;	/* of memory blocks; 128 MiB unless changed */
};

struct recording_node {
	__u32 id;
	const char *cpus;	/* a list such as "0-3,8", or "" */
	const char *blocks;	/* a list of its memory blocks, or NULL */
	__u64 total_kb;
};

/* What every record of the kernel's says about where it came from. */
struct origin {
	unsigned int event;	/* as recording_event() returned it */
	__u32 pid, tid, cpu;
	__u16 cpumode;		/* PERF_RECORD_MISC_USER, _KERNEL, ... */
	__u64 time;
};

/* Only the fields in the event's sample_type are written. */
struct sample {
	struct origin origin;
	__u64 ip, addr, period, weight, data_src, raw;
	__u64 phys_addr, data_page_size, code_page_size;
	const __u64 *callchain;
	unsigned int callchain_depth;
	const __u64 *regs;	/* the user registers, by perf's numbers; or NULL */
	const __u64 *stack;	/* the top of the user stack */
	unsigned int stack_words;
	bool exact_ip;
};

struct build_id {
	unsigned char bytes[20], size;
};

struct mapping {
	const char *name;
	__u64 start, len, pgoff;
	__u32 major, minor;
	__u64 inode, generation;
	__u32 prot, flags;	/* PROT_* and MAP_* */
	struct build_id build_id;	/* if it has a size, replaces the device and inode */
};

/* One piece of a hardware trace. */
struct aux_chunk {
	__u32 index, cpu, tid;	/* of its buffer; -1 for any CPU or thread */
	__u64 offset, reference;
	const void *bytes;
	size_t size;		/* padded with zeros to 8 bytes when written */
};

struct recording;

/* The path "-" is standard output. */
struct recording *recording_open(const char *path, const struct recording_format *format);
void recording_close(struct recording *rec);

/*
 * Returns the event's index. Sets sample_id_all, and in a recording of several
 * events adds PERF_SAMPLE_IDENTIFIER to those that lack PERF_SAMPLE_ID.
 */
unsigned int recording_event(struct recording *rec, const char *name,
			     const struct perf_event_attr *attr);
struct recording_machine *recording_machine(struct recording *rec);
void recording_node(struct recording *rec, const struct recording_node *node);
void recording_build_id(struct recording *rec, const char *path, const struct build_id *id,
			bool kernel);
void recording_pmu(struct recording *rec, const char *name, __u32 type);
/* @caps holds @nr pairs of a name and a value. */
void recording_pmu_caps(struct recording *rec, const char *pmu, const char *const *caps,
			unsigned int nr);
/*
 * Turns a feature on, and returns a buffer for bytes that follow what the
 * library puts in that section, or with @replace take its place.
 */
struct buffer *recording_feature(struct recording *rec, unsigned int feature, bool replace);

void record_sample(struct recording *rec, const struct sample *sample);
void record_comm(struct recording *rec, const struct origin *origin, const char *comm, bool exec);
void record_fork(struct recording *rec, const struct origin *child, __u32 ppid, __u32 ptid);
void record_exit(struct recording *rec, const struct origin *task, __u32 ppid, __u32 ptid);
void record_mmap(struct recording *rec, const struct origin *origin, const struct mapping *map);
void record_lost(struct recording *rec, const struct origin *origin, __u64 records);
void record_lost_samples(struct recording *rec, const struct origin *origin, __u64 samples);
void record_round(struct recording *rec);
/* Bytes that follow one of the tool's records without being part of it. */
void record_bytes(struct recording *rec, const struct buffer *buf);
/* Also lists the chunk in FEATURE_AUXTRACE. */
void record_auxtrace(struct recording *rec, const struct aux_chunk *chunk);

/*
 * Any other record: put its body in the buffer that record_begin() returns.
 * With an @origin, record_end() appends the sample_id fields.
 */
struct buffer *record_begin(struct recording *rec, __u32 type, __u16 misc);
void record_end(struct recording *rec, const struct origin *origin);

#endif /* MKDATA_RECORDING_H */
