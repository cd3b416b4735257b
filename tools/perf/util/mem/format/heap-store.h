/* SPDX-License-Identifier: GPL-2.0 */
/* The heap objects of a recording, and which of them a sample is in. */
#ifndef __PERF_HEAP_STORE_H
#define __PERF_HEAP_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/rbtree.h>
#include "util/base/pool.h"
#include "util/mem/format/heap.h"

struct perf_session;
union perf_event;

struct stored_stack {
	u32 id, nr;
	void *priv;
	u64 ips[];			/* return addresses, innermost first */
};

struct stored_object {
	u32 id;
	s32 tid;
	struct rb_node node;
	u64 start, size;
	u64 born, died;
	u64 lineage;
	struct stored_stack *stack;	/* may be NULL */
	void *priv;
};

/* Zeroed, it is empty. */
struct heap_store {
	bool recorded;			/* with --heap */
	bool damaged;			/* and so it finds nothing more */
	bool read_ahead;
	struct heap_losses losses;
	struct mem_pool processes, stacks, objects;
	struct mem_set by_pid;		/* to the latest process */
};

/*
 * Call this before the session's records are processed, and give each
 * PERF_RECORD_EVENT_UPDATE to the next. Both return 0 or -ENOMEM. Data that is
 * damaged, or of a newer version, gets a message and sets @store->damaged.
 */
int heap_store__read_ahead(struct heap_store *store, struct perf_session *session);
int heap_store__process(struct heap_store *store, const union perf_event *event);

/* Samples should come in order of time: one that comes late may find nothing. */
struct stored_object *heap_store__find(struct heap_store *store, s32 pid, u64 vaddr, u64 time);

void heap_store__exit(struct heap_store *store);

#endif /* __PERF_HEAP_STORE_H */
