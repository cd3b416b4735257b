/* SPDX-License-Identifier: GPL-2.0 */
/* Whole records, out of the bytes that perf record takes from a ring buffer. */
#ifndef __PERF_MEM_PUSHED_H
#define __PERF_MEM_PUSHED_H

#include <stddef.h>

union perf_event;

/* A record that wraps around its buffer comes in two parts. Keep one for each thread. */
struct cut_record {
	void *bytes;
	size_t size;
};

/* Calls @see for each record that ends in @data. Returns 0 or -ENOMEM. */
int pushed_records__walk(struct cut_record *cut, const void *data, size_t size,
			 void (*see)(void *priv, union perf_event *event), void *priv);

#endif /* __PERF_MEM_PUSHED_H */
