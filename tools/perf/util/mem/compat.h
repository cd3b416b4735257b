/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one place where the memory code knows which perf it is built into. That
 * code is written for mainline, and this gives Linux 6.12 the same interface.
 *
 * HAS_* are for #if, so that a file which forgets this header does not build.
 */
#ifndef __PERF_MEM_COMPAT_H
#define __PERF_MEM_COMPAT_H

#include <stdlib.h>
#include "util/callchain.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/hist.h"
#include "util/map.h"
#include "util/mem-events.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/synthetic-events.h"
#include "util/thread_map.h"

#if defined(HAVE_LIBDW_SUPPORT) || defined(HAVE_DWARF_SUPPORT)
#define HAS_LIBDW	1
#else
#define HAS_LIBDW	0
#endif

#if defined(PERF_ATTR_SIZE_VER9) || defined(HAVE_AUXTRACE_SUPPORT)
#define HAS_AUXTRACE	1
#else
#define HAS_AUXTRACE	0
#endif

/* perf_sample__regs() may be NULL. A late 6.12.y took mainline's samples, with that file. */
#if __has_include("util/sample.c")
#define perf_sample__regs(sample)		((sample)->user_regs)
#else
/* A function, so that no compiler calls a test of its result needless. */
static inline struct regs_dump *perf_sample__regs(const struct perf_sample *sample)
{
	return (struct regs_dump *)&sample->user_regs;
}

#define perf_sample__init(sample, all)		((void)(all), *(sample) = (struct perf_sample){})
#define perf_sample__exit(sample)		((void)(sample))
#endif

#ifdef PERF_ATTR_SIZE_VER9	/* mainline */

/* Makes fn_op, for perf_tool's sample, out of @fn(tool, sample, evsel, machine). */
#define DEFINE_SAMPLE_OP(fn)								\
static int fn##_op(const struct perf_tool *tool, union perf_event *event __maybe_unused,\
		   struct perf_sample *sample, struct machine *machine)			\
{											\
	return fn(tool, sample, sample->evsel, machine);				\
}

/* A callback for zstd_compress_stream_to_records() that adds nothing. */
static inline ssize_t zstd_no_header(void *record __maybe_unused, size_t room __maybe_unused,
				     size_t increment __maybe_unused)
{
	return 0;
}

#define hist_entry_iter__evsel(iter)		((iter)->sample->evsel)
#define perf_sample__weight3(sample)		((sample)->weight3)
#define TARGET_ANY_USER

static inline bool perf_sample__is_merged(const struct perf_sample *sample)
{
	return sample->merged_callchain;
}

static inline void perf_mem_events__free_args(const char **args __maybe_unused,
					      int nr __maybe_unused, char *storage)
{
	free(storage);
}

static inline struct perf_thread_map *thread_map__new_processes(const struct target *target)
{
	return thread_map__new_str(target->pid ?: target->tid, NULL, false);
}

/* What -d does. */
static inline void record_opts__sample_addresses(struct record_opts *opts)
{
	opts->sample_address = true;
	opts->sample_data_src = true;
	opts->record_data_mmap |= !opts->record_data_mmap_set;
}

#else	/* Linux 6.12 */

#define DEFINE_SAMPLE_OP(fn)								\
static int fn##_op(const struct perf_tool *tool, union perf_event *event __maybe_unused,\
		   struct perf_sample *sample, struct evsel *evsel, struct machine *machine)\
{											\
	return fn(tool, sample, evsel, machine);					\
}

static inline size_t zstd_no_header(void *record __maybe_unused, size_t increment)
{
	return increment;
}

#define hist_entry_iter__evsel(iter)		((iter)->evsel)
#define perf_sample__weight3(sample)		((sample)->p_stage_cyc)
#define TARGET_ANY_USER				.uid = UINT_MAX

static inline bool perf_sample__is_merged(const struct perf_sample *sample __maybe_unused)
{
	return false;
}

static inline void perf_mem_events__free_args(const char **args, int nr,
					      char *storage __maybe_unused)
{
	for (int i = 1; i < nr; i += 2)
		free((char *)args[i]);
}

static inline struct perf_thread_map *thread_map__new_processes(const struct target *target)
{
	return thread_map__new_str(target->pid ?: target->tid, NULL, target->uid, false);
}

static inline void record_opts__sample_addresses(struct record_opts *opts)
{
	opts->sample_address = true;
}

/* The rest are mainline's own names. */

static inline int evlist__do_mmap(struct evlist *evlist, unsigned int pages)
{
	return evlist__mmap(evlist, pages);
}

/* The others are the end marker, and those of a later perf. */
static inline int process_known_feature(struct perf_session *session, union perf_event *event)
{
	if (event->feat.feat_id < HEADER_LAST_FEATURE)
		return perf_event__process_feature(session, event);
	return 0;
}

#define PERF_CONTEXT_USER_DEFERRED		((u64)-640)
#define dso_id_empty				((struct dso_id){})

#define dso__data_get_fd(dso, machine, fd)	((*(fd) = dso__data_get_fd(dso, machine)) >= 0)
#define evlist__core(evlist)			(&(evlist)->core)
#define evlist__first_sample_time(evlist)	((evlist)->first_sample_time)
#define evlist__last_sample_time(evlist)	((evlist)->last_sample_time)
#define evlist__mmap(evlist)			((evlist)->mmap)
#define evlist__put				evlist__delete
#define evlist__stats(evlist)			(&(evlist)->stats)
#define evlist__workload_pid(evlist)		((evlist)->workload.pid)
#define evsel__put				evsel__delete
#define perf_event__process_feature		process_known_feature
#define perf_hpp__cancel_cumulate(evlist)	((void)(evlist), perf_hpp__cancel_cumulate())
#define symbol__type(symbol)			((symbol)->type)

#define map__new(machine, start, len, pgoff, id, prot, flags, name, thread) \
	map__new(machine, start, len, pgoff, id, prot, flags, NULL, name, thread)
#define perf_event__sample_event_size(sample, type, read_format, branch_type) \
	((void)(branch_type), perf_event__sample_event_size(sample, type, read_format))
#define perf_event__synthesize_sample(event, type, read_format, branch_type, sample) \
	((void)(branch_type), perf_event__synthesize_sample(event, type, read_format, sample))
#define perf_mem_events__record_args(args, nr, storage) \
	((void)(storage), perf_mem_events__record_args(args, nr))

#endif

#endif /* __PERF_MEM_COMPAT_H */
