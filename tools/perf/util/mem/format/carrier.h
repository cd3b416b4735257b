/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How data of our own travels in a perf.data. It follows the string of a
 * PERF_RECORD_EVENT_UPDATE that restates the first event's unit, where no other
 * perf looks. From the next multiple of 8 bytes, all is little-endian 64-bit
 * words: a tag, a version, and entries up to the end of the record. An entry's
 * first word has its kind in the low half, and in the high half how many follow.
 */
#ifndef __PERF_MEM_CARRIER_H
#define __PERF_MEM_CARRIER_H

#include <linux/sizes.h>
#include <linux/types.h>
#include "util/strbuf.h"

#define MEM_CARRIER_MAX_ENTRY	SZ_16K

union perf_event;

/* Gathers entries into records. Set the first three members, and zero the rest. */
struct mem_carrier {
	u64 tag, version;
	const char *unit;
	struct strbuf records;		/* to be written, and then emptied */
	size_t last_record;		/* its offset, if there is any */
	int err;
};

/* Needed only for a record that may get no entry. */
void mem_carrier__start_record(struct mem_carrier *carrier);
void mem_carrier__add(struct mem_carrier *carrier, u32 kind, const void *words, size_t size);

/* Gets an entry's @nr words in this machine's order. Returns 0 to go on. */
typedef int (*mem_carried_fn)(void *priv, u32 kind, const u64 *words, u32 nr);

/*
 * Returns 0 if @event does not have @tag, and 1 once its entries are read. Fails
 * with -EPROTO for a version above @version, with -EBADMSG, or as @fn does.
 */
int mem_carrier__read(const union perf_event *event, u64 tag, u64 version, mem_carried_fn fn,
		      void *priv);

#endif /* __PERF_MEM_CARRIER_H */
