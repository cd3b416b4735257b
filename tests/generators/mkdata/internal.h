/* SPDX-License-Identifier: GPL-2.0 */
/* What the library's own files share. */
#ifndef MKDATA_INTERNAL_H
#define MKDATA_INTERNAL_H

#include <stdio.h>
#include <zstd.h>

#include "recording.h"

#define MAX_EVENTS	64
#define MAX_RECORD_SIZE	65535
/* No more than this is compressed at a time, as if it were one ring buffer. */
#define RING_SIZE	(512 * 1024)

struct event {
	const char *name;
	struct perf_event_attr attr;
};

/* One file of a recording. */
struct output {
	FILE *file;
	__u64 written;
	struct buffer ring;	/* the kernel's records, not yet written */
	ZSTD_CCtx *zstd;
};

/* The entries of a feature section that starts with their number. */
struct list {
	struct buffer entries;
	unsigned int nr;
};

struct feature {
	struct buffer extra;
	bool wanted, replace;
};

struct recording {
	struct recording_format format;
	struct recording_machine machine;
	struct event events[MAX_EVENTS];
	unsigned int nr_events, ids_per_event;
	struct list cpu_nodes, memory_nodes, pmus, pmu_caps, aux_index;
	struct buffer build_ids;	/* whole records */
	struct feature features[FEATURE_BITS];

	bool started;
	__u64 data_offset;
	struct buffer record;	/* the one being built */
	__u32 record_type;
	struct output main;
	struct output *threads;
};

static inline __u64 event_id(const struct recording *rec, unsigned int event, __u32 cpu)
{
	return 1 + event * rec->ids_per_event + cpu % rec->ids_per_event;
}

void put_attr(const struct recording *rec, struct buffer *buf, unsigned int event);
void put_ids(const struct recording *rec, struct buffer *buf, unsigned int event);
void put_bitmap(const struct recording *rec, struct buffer *buf, const __u64 *words, size_t nr);
bool put_feature(const struct recording *rec, struct buffer *buf, unsigned int feature);
void put_sample_id(const struct recording *rec, struct buffer *buf, const struct origin *origin);
void recording_emit(struct recording *rec, __u32 cpu);
void output_write(struct output *out, const void *bytes, size_t size);

#endif /* MKDATA_INTERNAL_H */
