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
#include "mem/resolve/names/names.h"
#include "mem/resolve/symbols.h"

/* A sort key has nowhere else to keep its state. */
static struct {
	bool has_sites;
	struct mem_symbols symbols;
	struct mem_tasks tasks;
	struct mem_heap heap;
	struct mem_names *names;	/* if a column has addresses to name */
	struct mem_set known;
	struct evsel *evsel;		/* the latest, and its source */
	enum mem_source source;
} state;

struct known_name {
	struct name_key {
		u64 ip, place;
		u32 code, holder;
	} key;
	const char *name;
};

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

static struct mem_mapping *mapping_at(const struct mem_access *access, u64 addr)
{
	return mem_process__find(access->thread->process, &state.tasks.mappings, addr,
				 /*kernel=*/(s64)addr < 0);
}

/* Few instructions make many samples, so each is asked about once. */
static const char *name_of(const struct mem_access *access)
{
	struct mem_spot spot = {
		.code		= mapping_at(access, access->sample->ip),
		.ip		= access->sample->ip,
		.exact		= mem_access__has_exact_ip(access),
		.mapping	= mapping_at(access, access->vaddr),
		.vaddr		= access->vaddr,
		.heap		= access->heap,
	};
	struct name_key key = { spot.ip, spot.vaddr % MALLOC_ALIGN * 2 + spot.exact, 0, 0 };
	u32 nr = state.known.nr;
	struct known_name *known;
	struct mem_name name;

	if (!spot.code || !spot.mapping || (s64)spot.ip < 0)
		return NULL;
	key.code = spot.code->id;
	key.holder = spot.heap ? spot.heap->id + 1 : 0;
	if (spot.heap ||
	    mem_symbols__variable(&state.symbols, spot.mapping, spot.vaddr, &(u64){ 0 }))
		key.place = spot.vaddr * 2 + spot.exact;

	known = mem_set__findnew(&state.known, &key);
	if (IS_ERR(known))
		return NULL;
	if (state.known.nr > nr && mem_names__find(state.names, &spot, &name))
		known->name = mem_symbols__text(&state.symbols, "%s",
						*name.text ? name.text : name.object);
	return known->name;
}

static int resolve(struct mem_info *mi, struct perf_sample *sample, struct evsel *evsel)
{
	struct perf_env *env = &state.symbols.session->header.env;
	bool arm64 = !strcmp(perf_env__arch(env), "arm64");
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

	if (state.names && !mem_info__daddr(mi)->ms.sym) {
		if (evsel != state.evsel)
			state.source = evsel__mem_source(evsel, env);
		state.evsel = evsel;
		access.source = state.source;
		*mem_info__name(mi) = name_of(&access);
	}
	if (!access.heap || !state.has_sites)
		return 0;

	origin = mem_heap__origin(&state.symbols, access.heap);
	*mem_info__alloc_site(mi) = origin ? origin->site->name : NULL;
	return origin ? 0 : -ENOMEM;
}

int hist_names__init(struct perf_session *session, struct perf_tool *tool, bool mem_mode)
{
	bool has_addresses = mem_mode && is_shown(&sort_mem_daddr_sym);

	state.has_sites = is_shown(&sort_mem_alloc_site);
	if (!state.has_sites && !has_addresses)
		return 0;

	mem_symbols__init(&state.symbols, session);
	state.symbols.builds.trusted = *symbol_conf.symfs;
	mem_set__init(&state.known, sizeof(struct known_name), sizeof(struct name_key));
	state.names = has_addresses ? mem_names__new(&state.symbols) : NULL;
	sort_names__resolve = resolve;
	if (mem_objects__init(&state.tasks.mappings.objects))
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
	mem_set__exit(&state.known);
	mem_names__delete(state.names);
	mem_symbols__exit(&state.symbols);
	mem_heap__exit(&state.heap);
	mem_tasks__exit(&state.tasks);
	memset(&state, 0, sizeof(state));
}
