// SPDX-License-Identifier: GPL-2.0
/* An access as an ordinary sample record. */
#include <errno.h>
#include <limits.h>
#include <linux/bits.h>
#include "util/callchain.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/format/ticks.h"
#include "util/mem/record/ticks/access.h"
#include "util/sample.h"
#include "util/strbuf.h"
#include "util/synthetic-events.h"

static u64 data_source(unsigned int op)
{
	union perf_mem_data_src source = { .val = PERF_MEM_DATA_SRC_NONE };

	source.mem_op = (op & MEMSAMPLE_LOAD ? PERF_MEM_OP_LOAD : 0) |
			(op & MEMSAMPLE_STORE ? PERF_MEM_OP_STORE : 0) |
			(op & MEMSAMPLE_PREFETCH ? PERF_MEM_OP_PFETCH : 0);
	source.mem_lock = op & MEMSAMPLE_LOCK ? PERF_MEM_LOCK_LOCKED : 0;
	return source.val;
}

static void keep_registers(struct regs_dump *regs, u64 wanted)
{
	unsigned int from = 0, to = 0;

	for (int bit = 0; bit < 64; bit++) {
		if (wanted & BIT_ULL(bit))
			regs->regs[to++] = regs->regs[from];
		from += !!(regs->mask & BIT_ULL(bit));
	}
	regs->mask = wanted;
}

/* The tick and its pick are in one function, so the callers are the same. */
static void move_leaf(struct ip_callchain *chain, u64 from, u64 to)
{
	for (u64 i = 0; chain && i < chain->nr; i++) {
		if (chain->ips[i] < PERF_CONTEXT_MAX) {
			if (chain->ips[i] == from)
				chain->ips[i] = to;
			return;
		}
	}
}

static void fill(struct perf_sample *sample, const struct tick_access *access)
{
	static u8 flags[2][sizeof(u32)] = { [true] = { TICK_SAMPLE_BREAKPOINT } };
	const struct tick_event *event = access->event;

	move_leaf(sample->callchain, sample->ip, access->place.pick.ip);
	keep_registers(perf_sample__regs(sample), event->evsel->core.attr.sample_regs_user);
	sample->user_stack.size -= sample->user_stack.size % sizeof(u64);

	sample->raw_data = flags[access->is_hit];
	sample->raw_size = sizeof(*flags);
	sample->id = access->id;
	sample->ip = access->place.pick.ip;
	sample->addr = access->addr;
	sample->period = access->load.weight;
	/* As with hardware, a read-modify-write is just a store to an event for stores. */
	sample->data_src = data_source(access->place.access.op & (event->want | ~MEMSAMPLE_MODIFY));
	sample->phys_addr = access->page ? 0 : access->phys_addr;
	sample->data_page_size = access->page ? 0 : access->page_size;
}

int tick_access__write(const struct tick_access *access, union perf_event *raw, struct strbuf *out)
{
	const struct perf_event_attr *attr = &access->event->evsel->core.attr;
	struct perf_sample sample;
	union perf_event *event;
	size_t size;
	int err;

	perf_sample__init(&sample, false);
	err = evsel__parse_sample(access->event->raw, raw, &sample);
	if (err)
		goto out;

	fill(&sample, access);
	size = perf_event__sample_event_size(&sample, attr->sample_type, attr->read_format,
					     attr->branch_sample_type);
	err = size > USHRT_MAX ? -E2BIG : strbuf_grow(out, size);
	if (err)
		goto out;

	event = (union perf_event *)(out->buf + out->len);
	event->header = raw->header;
	event->header.misc |= PERF_RECORD_MISC_EXACT_IP;
	event->header.size = size;
	err = perf_event__synthesize_sample(event, attr->sample_type, attr->read_format,
					    attr->branch_sample_type, &sample) ?:
	      strbuf_setlen(out, out->len + size);
out:
	perf_sample__exit(&sample);
	return err;
}
