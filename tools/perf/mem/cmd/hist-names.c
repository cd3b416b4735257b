// SPDX-License-Identifier: GPL-2.0
/*
 * perf report's maps forget what was mapped before, and take any file that has
 * the path. So the reader's model follows the same records beside them.
 */
#include <errno.h>
#include <inttypes.h>
#include "util/debug.h"
#include "util/hist.h"
#include "util/machine.h"
#include "util/mem-info.h"
#include "util/mem/compat.h"
#include "util/mem/hist/sort-names.h"
#include "util/mem/sample.h"
#include "util/session.h"
#include "util/sort.h"
#include "util/tool.h"
#include "mem/cmd/hist-names.h"
#include "mem/read/heap.h"
#include "mem/read/tasks.h"
#include "mem/resolve/heap-sites.h"
#include "mem/resolve/symbols.h"

/* A sort key has nowhere else to keep its state. */
static struct {
	bool has_sites;
	struct mem_symbols symbols;
	struct mem_tasks tasks;
	struct mem_heap heap;
} state;

static bool is_shown(const struct sort_entry *entry)
{
	struct perf_hpp_fmt *fmt;

	perf_hpp_list__for_each_format(&perf_hpp_list, fmt) {
		if (fmt->name == entry->se_header)
			return true;
	}
	return false;
}

static u64 clock_of(const struct perf_sample *sample)
{
	return sample->time != ULLONG_MAX ? sample->time : 0;
}

static int process_task(const struct perf_tool *tool __maybe_unused, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	bool is_mmap = event->header.type == PERF_RECORD_MMAP ||
		       event->header.type == PERF_RECORD_MMAP2;
	int err = machine__process_event(machine, event, sample);

	if (err || !machine__is_host(machine) ||
	    (is_mmap && sample->cpumode == PERF_RECORD_MISC_KERNEL))
		return err;
	state.tasks.late_samples = state.symbols.session->auxtrace;
	return mem_tasks__process_event(&state.tasks, event, clock_of(sample));
}

static int process_update(const struct perf_tool *tool, union perf_event *event,
			  struct evlist **evlist)
{
	return perf_event__process_event_update(tool, event, evlist) ?:
	       heap_store__process(&state.heap.store, event);
}

static int resolve(struct mem_info *mi, struct perf_sample *sample)
{
	bool arm64 = !strcmp(perf_env__arch(&state.symbols.session->header.env), "arm64");
	struct mem_access access = {
		.vaddr = mem_untag(sample->addr, arm64), .time = clock_of(sample), .sample = sample,
	};
	const struct heap_origin *origin;

	if ((s64)access.vaddr <= 0)
		return 0;
	access.thread = mem_tasks__thread(&state.tasks, sample->pid, sample->tid,
					  /*running=*/false, access.time);
	if (!access.thread || mem_heap__find(&state.heap, &access, &state.tasks.mappings))
		return -ENOMEM;
	if (!access.heap)
		return 0;

	origin = mem_heap__origin(&state.symbols, access.heap);
	*mem_info__alloc_site(mi) = origin ? origin->site->name : NULL;
	return origin ? 0 : -ENOMEM;
}

int hist_names__init(struct perf_session *session, struct perf_tool *tool)
{
	state.has_sites = is_shown(&sort_mem_alloc_site);
	if (!state.has_sites)
		return 0;

	mem_symbols__init(&state.symbols, session);
	state.symbols.builds.trusted = *symbol_conf.symfs;
	mem_heap__init(&state.heap);
	sort_names__resolve = resolve;
	if (mem_tasks__init(&state.tasks))
		return -ENOMEM;
	state.tasks.mappings.lost = &evlist__stats(session->evlist)->total_lost;

	tool->mmap = process_task;
	tool->mmap2 = process_task;
	tool->comm = process_task;
	tool->fork = process_task;
	tool->exit = process_task;
	tool->event_update = process_update;
	return heap_store__read_ahead(&state.heap.store, session);
}

int hist_names__check(void)
{
	struct mem_heap_totals totals = mem_heap__totals(&state.heap);

	if (!state.has_sites)
		return 0;
	if (!totals.recorded) {
		ui__error("The recording has no heap objects. Record with --heap.\n");
		return -ENODATA;
	}
	if (totals.missed || totals.doubted)
		ui__warning("--heap missed %" PRIu64 " allocations and frees. %" PRIu64
			    " samples have no object, as it could be wrong.\n",
			    totals.missed, totals.doubted);
	return state.heap.store.damaged ? -EBADMSG : 0;
}

void hist_names__exit(void)
{
	if (!sort_names__resolve)
		return;
	sort_names__resolve = NULL;
	mem_symbols__exit(&state.symbols);
	mem_heap__exit(&state.heap);
	mem_tasks__exit(&state.tasks);
	memset(&state, 0, sizeof(state));
}
