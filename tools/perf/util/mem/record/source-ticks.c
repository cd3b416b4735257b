// SPDX-License-Identifier: GPL-2.0
/* Timer ticks as a source: the event's name and syntax, and what it can't be combined with. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/callchain.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/format/ticks.h"
#include "util/mem/record/source.h"
#include "util/mem/record/ticks/access.h"
#include "util/mem/record/ticks/ticks.h"
#include "util/record.h"
#include "util/strbuf.h"

#define NAME		"ticks"

static bool ticks_has(struct evsel *evsel, const char *pmu __maybe_unused)
{
	return tick_attr__is_ticks(&evsel->core.attr);
}

static int operation_named(const char *name, size_t length)
{
	for (int op = MEM_OPERATION_LOAD; op <= MEM_OPERATION_ANY; op++) {
		if (strlen(mem_operation__name(op)) == length &&
		    strstarts(name, mem_operation__name(op)))
			return op;
	}
	return 0;
}

/* Copies the terms up to the closing slash, and returns what follows it. */
static const char *expand_terms(struct strbuf *out, const char *terms)
{
	while (*terms && *terms != '/') {
		int length = strcspn(terms, ",/"), op = operation_named(terms, length);

		if (op)
			strbuf_addf(out, ",config1=%#llx", TICKS_EVENT_TAG | op);
		else
			strbuf_addf(out, ",%.*s", length, terms);
		terms += length + (terms[length] == ',');
	}
	return terms + !!*terms;
}

char *mem_ticks__expand(const char *list)
{
	struct strbuf out;

	if (strbuf_init(&out, strlen(list) + 1))
		return NULL;

	for (const char *next = list; *next;) {
		if ((next != list && !strchr(",{", next[-1])) || !strstarts(next, NAME) ||
		    !strchr("/:,}", next[strlen(NAME)])) {
			strbuf_addch(&out, *next++);
			continue;
		}

		next += strlen(NAME);
		strbuf_addf(&out, "cpu-clock/config1=%#llx", TICKS_EVENT_TAG | MEM_OPERATION_ANY);
		if (*next == '/')
			next = expand_terms(&out, next + 1);
		strbuf_addch(&out, '/');
		next += *next == ':';
	}
	return strbuf_detach(&out, NULL);
}

static const char *ticks_lacks(const struct mem_choice *choice)
{
	const struct record_opts *opts = choice->opts;

	if (!opts)
		return mem_ticks__unsupported();
	if (opts->all_kernel)
		return "ticks sample user mode only";
	if (opts->overwrite)
		return "ticks must be read at once, which --overwrite prevents";
	if (opts->branch_stack || callchain_param.record_mode == CALLCHAIN_LBR)
		return "ticks have no branch stack";
	if (opts->user_interval < MEM_TICKS_MIN_PERIOD_NS)
		return "the period of ticks is in nanoseconds, and at least 100000";
	if (opts->user_freq != UINT_MAX && opts->user_freq > NSEC_PER_SEC / MEM_TICKS_MIN_PERIOD_NS)
		return "the frequency of ticks is at most 10000";
	return mem_ticks__unsupported();
}

static void ticks_default_rate(struct evsel *evsel, bool chosen __maybe_unused)
{
	evsel->core.attr.freq = 1;
	evsel->core.attr.sample_freq = MEM_TICKS_DEFAULT_FREQ;
}

static bool has_only_ticks(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!ticks_has(evsel, NULL))
			return false;
	}
	return true;
}

static int ticks_start(struct evlist *evlist, struct record_opts *opts)
{
	const char *why = ticks_lacks(&(struct mem_choice){ .opts = opts });
	bool has_frames = tick_pages__has_frames();

	if (why) {
		pr_err("failed: can't sample with %s: %s\n", NAME, why);
		return -EOPNOTSUPP;
	}

	if (opts->sample_phys_addr && !has_frames)
		pr_warning("Recording no physical addresses: ticks find them in /proc/PID/pagemap, which needs CAP_SYS_ADMIN (or root).\n");
	/* Other events would ask the kernel for these, and it may refuse. */
	if (has_only_ticks(evlist)) {
		opts->sample_phys_addr = false;
		opts->sample_data_page_size = false;
		opts->user_callchains = true;
	}
	/* This also makes perf record note the zero pages. */
	opts->sample_phys_addr |= has_frames;
	record_opts__sample_addresses(opts);
	opts->sample_cpu = true;
	return 0;
}

static void ticks_add(struct evsel *evsel, const struct record_opts *opts)
{
	int operation = evsel->core.attr.config1 & MEM_OPERATION_ANY;
	char *name;

	if ((!evsel->name || strstarts(evsel->name, "cpu-clock")) &&
	    asprintf(&name, NAME "/%s/", mem_operation__name(operation)) >= 0) {
		free(evsel->name);
		evsel->name = name;
	}
	evsel->core.attr.exclude_kernel = 1;
	evsel->core.attr.exclude_hv = 1;
	evsel->core.attr.exclude_callchain_kernel = 1;
	evsel__set_sample_bit(evsel, TIME);
	evsel__set_sample_bit(evsel, PERIOD);
	evsel__set_sample_bit(evsel, RAW);
	evsel__set_sample_bit(evsel, DATA_PAGE_SIZE);
	evsel__sample_job_regs(evsel, opts);
}

const struct mem_source_ops mem_source_ticks = {
	.name		= NAME,
	.has		= ticks_has,
	.sees		= "user-mode accesses, from timer ticks",
	.no_cache_info	= true,
	.period_is_time	= true,
	.lacks		= ticks_lacks,
	.default_rate	= ticks_default_rate,
	.start		= ticks_start,
	.add		= ticks_add,
};
