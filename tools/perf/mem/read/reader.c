// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/err.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/mem-events.h"
#include "util/mem-info.h"
#include "util/mem/arm-spe-events.h"
#include "util/data/decomp-release.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/sample.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/util.h"
#include "mem/read/reader.h"

#define ADDRESS_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR)

/* What is worked out once for each event. */
struct event_info {
	bool known;
	bool repeat;	/* another event has the same accesses */
	enum mem_source source;
};

static struct mem_reader *reader_of(const struct perf_tool *tool)
{
	return container_of(tool, struct mem_reader, tool);
}

/* Returning the error instead would have the session blame the file. */
static int stop_on(struct mem_reader *reader, int err)
{
	if (err && !reader->err) {
		reader->err = err;
		session_done = 1;
	}
	return 0;
}

static u64 tick(struct mem_reader *reader, const struct perf_sample *sample)
{
	return sample->time != ULLONG_MAX ? sample->time : reader->clock;
}

static int learn_event(struct mem_reader *reader, struct evsel *evsel)
{
	struct perf_env *env = &reader->session->header.env;
	u64 sample_type = evsel->core.attr.sample_type;
	struct event_info *info;
	struct evsel *other;

	if (realloc_array_as_needed(reader->events, reader->max_events, (size_t)evsel->core.idx,
				    NULL))
		return -ENOMEM;

	info = &reader->events[evsel->core.idx];
	info->known = true;
	info->repeat = evsel__repeats_arm_spe(evsel);
	info->source = evsel__mem_source(evsel, env);
	reader->arm64 = !strcmp(perf_env__arch(env), "arm64");

	evlist__for_each_entry(reader->session->evlist, other)
		reader->has_data_maps |= other->core.attr.mmap_data;

	if (mem_operation__of_event(&evsel->core.attr))
		sample_type |= PERF_SAMPLE_DATA_SRC;
	return sample_type & ADDRESS_FIELDS ? mem_filter__check(&reader->filter, sample_type) : 0;
}

static enum mem_op op_of(const struct perf_sample *sample, const struct evsel *evsel)
{
	int operation = mem_operation__of(sample->data_src, &evsel->core.attr);

	if (operation & MEM_OPERATION_STORE)
		return MEM_OP_STORE;
	return operation ? MEM_OP_LOAD : MEM_OP_UNKNOWN;
}

static const enum mem_reason paddr_reasons[MEM_UNKNOWN_MAX] = {
	[MEM_UNKNOWN_NOT_RECORDED]	= MEM_REASON_PADDR_NOT_RECORDED,
	[MEM_UNKNOWN_NO_ADDRESS]	= MEM_REASON_PADDR_UNKNOWN,
	[MEM_UNKNOWN_UNRESOLVED]	= MEM_REASON_PADDR_UNKNOWN,
	[MEM_UNKNOWN_BOGUS]		= MEM_REASON_PADDR_BOGUS,
};

static struct mem_thread *find_thread(struct mem_reader *reader, const struct mem_access *access)
{
	const struct perf_sample *sample = access->sample;

	/* A trace is decoded late, so it may speak of a thread that has exited. */
	return mem_tasks__thread(&reader->tasks, sample->pid, sample->tid,
				 sample->cpumode == PERF_RECORD_MISC_USER &&
				 access->source != MEM_SOURCE_SPE, access->clock);
}

static bool passes_filter(struct mem_reader *reader, const struct mem_access *access)
{
	struct mem_thread *thread = reader->filter.comms ? find_thread(reader, access) : NULL;

	return mem_filter__passes(&reader->filter, access->sample, &access->evsel->core.attr,
				  thread ? thread->comm : "", thread ? thread->process->comm : "");
}

static enum mem_reason why_dropped(struct mem_reader *reader, const struct mem_access *access)
{
	const struct perf_sample *sample = access->sample;

	if (reader->filter.any && !passes_filter(reader, access))
		return MEM_REASON_FILTERED;
	if (sample->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    sample->cpumode == PERF_RECORD_MISC_GUEST_USER)
		return MEM_REASON_GUEST;
	if (access->vaddr || access->paddr || reader->opts.all_samples)
		return MEM_REASON_NONE;
	if (!(access->evsel->core.attr.sample_type & ADDRESS_FIELDS))
		return MEM_REASON_OTHER_EVENT;
	if (access->no_paddr == MEM_REASON_PADDR_BOGUS)
		return MEM_REASON_PADDR_BOGUS;
	return MEM_REASON_NO_ADDRESS;
}

static struct mem_mapping *find_mapping(struct mem_reader *reader, struct mem_thread *thread,
					u64 vaddr)
{
	return mem_process__find(thread->process, &reader->tasks.mappings, vaddr,
				 vaddr >= reader->kernel_start);
}

static struct mem_mapping *find_data(struct mem_reader *reader, const struct mem_access *access)
{
	struct mem_mapping *mapping = find_mapping(reader, access->thread, access->vaddr);

	if (!mapping || mapping->prot)
		return mapping;

	/* A page that is present, where nothing was mapped or nothing may be accessed. */
	if (reader->has_data_maps && access->vaddr && (access->paddr || access->page_size))
		return mem_mapping__remapped(mapping, &reader->tasks.mappings, access->vaddr,
					     access->clock);
	return mapping;
}

static int deliver(struct mem_reader *reader, struct evsel *evsel, enum mem_source source,
		   const struct perf_sample *sample)
{
	enum mem_reason no_paddr = paddr_reasons[sample__phys_unknown(sample, evsel)], dropped;
	struct mem_totals *totals = &reader->totals;
	/* With a member left out, the compiler would first clear it all, slowly. */
	struct mem_access access = {
		.thread		= NULL,
		.mapping	= NULL,
		.heap		= NULL,
		.time		= sample->time != ULLONG_MAX ? sample->time : 0,
		.clock		= tick(reader, sample),
		.ip		= sample->ip,
		.vaddr		= mem_untag(sample->addr, reader->arm64),
		.paddr		= no_paddr ? 0 : sample->phys_addr,
		.page_size	= sample->data_page_size,
		.weight		= sample->weight,
		.period		= sample->period,
		.data_src.val	= sample->data_src,
		.op		= op_of(sample, evsel),
		.cpu		= sample->cpu,
		.source		= source,
		.no_paddr	= no_paddr,
		.kernel_mode	= sample->cpumode == PERF_RECORD_MISC_KERNEL,
		.mapping_in_doubt = false,
		.evsel		= evsel,
		.sample		= sample,
	};

	totals->samples++;
	dropped = why_dropped(reader, &access);
	if (dropped) {
		totals->excluded[dropped]++;
		return 0;
	}

	access.thread = find_thread(reader, &access);
	access.mapping = access.thread ? find_data(reader, &access) : NULL;
	if (!access.mapping)
		return -ENOMEM;
	access.mapping_in_doubt = mem_mapping__in_doubt(access.mapping, &reader->tasks.mappings);

	if (reader->heap.store.recorded) {
		if (mem_heap__is_tracing(&access, &reader->tasks.mappings)) {
			totals->excluded[MEM_REASON_HEAP_TRACING]++;
			return 0;
		}
		if (mem_heap__find(&reader->heap, &access, &reader->tasks.mappings))
			return -ENOMEM;
	}

	totals->sources[source]++;
	totals->with_paddr += !no_paddr;
	if (access.time && (!totals->first_time || access.time < totals->first_time))
		totals->first_time = access.time;
	totals->last_time = max(totals->last_time, access.time);
	return reader->fn(&access, reader->priv);
}

static int read_sample(const struct perf_tool *tool, struct perf_sample *sample,
		       struct evsel *evsel, struct machine *machine __maybe_unused)
{
	struct mem_reader *reader = reader_of(tool);
	size_t idx = evsel->core.idx;

	if (idx >= reader->max_events || !reader->events[idx].known)
		stop_on(reader, learn_event(reader, evsel));
	if (reader->err || reader->events[idx].repeat)
		return 0;

	reader->clock++;
	return stop_on(reader, deliver(reader, evsel, reader->events[idx].source, sample));
}

DEFINE_SAMPLE_OP(read_sample)

/* The machine gets these too: trace decoders look threads up in it. */
static int process_task(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct mem_reader *reader = reader_of(tool);

	reader->tasks.late_samples = reader->session->auxtrace;
	stop_on(reader, mem_tasks__process_event(&reader->tasks, event, tick(reader, sample)));
	return reader->session->auxtrace ? machine__process_event(machine, event, sample) : 0;
}

static int process_mmap(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct mem_reader *reader = reader_of(tool);

	switch (sample->cpumode) {
	case PERF_RECORD_MISC_KERNEL:
		/* Where a 32-bit kernel starts depends on its configuration. */
		if (event->mmap.start >= SZ_1G && event->mmap.start <= UINT_MAX)
			reader->kernel_start = min_t(u64, reader->kernel_start,
						     round_down(event->mmap.start, SZ_256M));
		return machine__process_event(machine, event, sample);
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return 0;
	default:
		return stop_on(reader, mem_tasks__process_event(&reader->tasks, event,
								tick(reader, sample)));
	}
}

static int process_update(const struct perf_tool *tool, union perf_event *event,
			  struct evlist **evlist __maybe_unused)
{
	struct mem_reader *reader = reader_of(tool);

	stop_on(reader, heap_store__process(&reader->heap.store, event));
	stop_on(reader, residency__read(&reader->residency, event));
	if (tick_totals__read(event, &reader->totals.ticks) < 0)
		reader->totals.ticks = (struct tick_totals){};
	reader->totals.heap.recorded = reader->heap.store.recorded;
	return 0;
}

static void init_tool(struct perf_tool *tool)
{
	mem_tool__init(tool);
	tool->sample		= read_sample_op;
	tool->mmap		= process_mmap;
	tool->mmap2		= process_mmap;
	tool->comm		= process_task;
	tool->fork		= process_task;
	tool->exit		= process_task;
	tool->event_update	= process_update;
	tool->finished_round	= perf_event__finish_round_and_release;
	tool->ordering_requires_timestamps = true;
}

static int open_session(struct mem_reader *reader)
{
	struct perf_session *session;

	init_tool(&reader->tool);
	session = mem_options__open(&reader->opts.mem, &reader->data, &reader->tool);
	if (IS_ERR(session))
		return -EINVAL;
	reader->session = session;
	reader->tasks.mappings.lost = &evlist__stats(session->evlist)->total_lost;
	mem_symbols__init(&reader->symbols, session);
	reader->symbols.builds.trusted = reader->opts.has_symfs;

	symbol_conf.force = reader->opts.mem.force;
	if (symbol__init(&session->header.env) < 0)
		return -EINVAL;
	return mem_filter__init(&reader->filter, &reader->opts.mem, session);
}

struct mem_reader *mem_reader__new(const struct mem_input *opts)
{
	struct mem_reader *reader = zalloc(sizeof(*reader));
	int err;

	if (!reader) {
		pr_err("Not enough memory.\n");
		return NULL;
	}
	reader->opts = *opts;
	reader->kernel_start = BIT_ULL(63);

	err = mem_objects__init(&reader->tasks.mappings.objects) ?: open_session(reader);
	if (err) {
		mem_reader__close(reader, err);
		return NULL;
	}
	return reader;
}

static int check_fields(struct mem_reader *reader)
{
	struct evlist *evlist = reader->session->evlist;

	if (reader->opts.need_paddr)
		return evlist__require_phys_addr(evlist);
	if (reader->opts.all_samples || (__evlist__combined_sample_type(evlist) & ADDRESS_FIELDS))
		return 0;

	pr_err("The recording has no data addresses. Record with --phys-data, or with -d.\n");
	return -ENODATA;
}

static const char *why_empty(struct mem_reader *reader)
{
	const struct mem_totals *totals = &reader->totals;

	for (int i = 0; i < MEM_SOURCE_MAX; i++) {
		if (totals->sources[i])
			return NULL;
	}
	if (!totals->samples)
		return MEM_NO_SAMPLES_NOTE;
	if (mem_filter__why_none(&reader->filter, reader->why_filtered))
		return reader->why_filtered;
	if (totals->excluded[MEM_REASON_GUEST] + totals->excluded[MEM_REASON_FILTERED] ==
	    totals->samples)
		return "All samples were taken in a guest. Record in the guest instead.";
	return "No sample has a data address. 'perf mem record' chooses an event that gives them.";
}

int mem_reader__run(struct mem_reader *reader, mem_access_fn fn, void *priv)
{
	struct perf_session *session = reader->session;
	struct mem_totals *totals = &reader->totals;
	const struct events_stats *stats;

	/* A pipe, or a trace, tells its events only as it is read. */
	if (!perf_data__is_pipe(&reader->data) && !evlist__find_arm_spe(session->evlist) &&
	    check_fields(reader))
		return -ENODATA;

	if (heap_store__read_ahead(&reader->heap.store, session))
		return -ENOMEM;

	reader->fn = fn;
	reader->priv = priv;
	reader->read_err = perf_session__process_events(session);
	if (reader->err)
		return reader->err;
	if (reader->read_err == -ENOMEM || (reader->read_err && !totals->samples))
		return reader->read_err;

	if (mem_tasks__finish(&reader->tasks))
		return -ENOMEM;

	totals->heap = mem_heap__totals(&reader->heap);
	residency__finish(&reader->residency, &reader->tasks.mappings.pool);
	if ((reader->heap.store.damaged || reader->residency.refused) && !reader->read_err)
		reader->read_err = -EBADMSG;

	/* perf record sums the LOST records up again in LOST_SAMPLES. */
	stats = evlist__stats(session->evlist);
	totals->lost = max(stats->total_lost, stats->total_lost_samples);
	totals->samples += stats->nr_unknown_id;
	totals->excluded[MEM_REASON_OTHER_EVENT] += stats->nr_unknown_id;
	totals->why_empty = why_empty(reader);
	reader->symbols.builds.last_time = totals->last_time;

	return check_fields(reader) ?: mem_filter__check_ops(&reader->filter);
}

int mem_reader__close(struct mem_reader *reader, int err)
{
	if (err == -ENOMEM)
		pr_err("Not enough memory. Narrow the report with --pid, --cpu or --time.\n");
	else if (err == -E2BIG)
		pr_err("More than %u distinct keys. Narrow the report with --pid, --cpu or --time.\n",
		       MEM_SET_MAX);
	else if (!err)
		mem_unnamed__print(&reader->symbols.unnamed, stderr);
	err = err ?: reader->read_err;

	mem_symbols__exit(&reader->symbols);
	mem_heap__exit(&reader->heap);
	resident_vmas__exit(&reader->residency.vmas);
	mem_filter__exit(&reader->filter);
	mem_tasks__exit(&reader->tasks);
	perf_session__delete(reader->session);
	mem_kept__exit(&reader->words);
	free(reader->events);
	free(reader);
	return err;
}

struct mem_mapping *mem_reader__code(struct mem_reader *reader, const struct mem_access *access)
{
	return find_mapping(reader, access->thread, access->ip) ?: access->mapping;
}

static const char *word(struct mem_reader *reader, const struct mem_info *info,
			typeof(perf_mem__lvl_scnprintf) print)
{
	char buffer[256] = "", *text;

	print(buffer, sizeof(buffer), info);
	text = strim(buffer);
	return strcmp(text, "N/A") ? mem_symbols__text(&reader->symbols, "%s", text) : NULL;
}

const struct mem_source_words *mem_reader__words(struct mem_reader *reader, u64 data_src)
{
	struct mem_kept *kept = mem_kept__findnew(&reader->words, data_src);
	struct mem_info *info = kept && !kept->data ? mem_info__new() : NULL;

	if (info) {
		mem_info__data_src(info)->val = data_src;
		kept->data = memdup(&(struct mem_source_words){
			.level	 = word(reader, info, perf_mem__lvl_scnprintf),
			.snoop	 = word(reader, info, perf_mem__snp_scnprintf),
			.tlb	 = word(reader, info, perf_mem__tlb_scnprintf),
			.blocked = word(reader, info, perf_mem__blk_scnprintf),
		}, sizeof(struct mem_source_words));
		mem_info__put(info);
	}
	return kept ? kept->data : NULL;
}
