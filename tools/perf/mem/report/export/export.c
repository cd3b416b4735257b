// SPDX-License-Identifier: GPL-2.0
/* What each column of an exported row holds. What a sample doesn't tell is null. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include "util/event.h"
#include "util/evsel.h"
#include "util/mem/format/layout.h"
#include "util/mem/sample.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/util.h"
#include "mem/output/columns.h"
#include "mem/report/export/export.h"
#include "mem/structures/structures.h"
#include "mem/resolve/heap-sites.h"
#include "util/base/set.h"
#include "util/mem/compat.h"

struct mem_export {
	struct mem_structures *structures;
	struct mem_output *output;
	bool json, has_rows;
	char *callchain;		/* of the latest row */
	size_t max_callchain;
};

/* A sample, and what has been looked up about it. */
struct exported {
	const struct mem_access *access;
	const struct perf_sample *sample;
	const struct perf_env *env;
	const struct mem_layout *layout;
	const struct phys_range *range;
	const struct heap_origin *origin;
	const struct mem_source_words *words;
	struct mem_mapping *code, *data;
	const char *function, *variable, *callchain;
	struct mem_place place;
	u64 fields, variable_offset;
};

/* For CPUs, tasks, nodes and tiers, where -1 means none. */
static struct mem_cell id(s32 number)
{
	return mem_if(number >= 0, mem_uint(number));
}

static struct mem_cell nonzero(u64 number)
{
	return mem_if(number, mem_uint(number));
}

static const char *name_of(const struct mem_mapping *mapping)
{
	return mapping->object->kind == MEM_OBJECT_UNKNOWN ? NULL : mapping->object->name;
}

/* Their order is an interface: add at the end. */
static void sample_columns(struct mem_row *row, void *priv __maybe_unused, const void *entry)
{
	const struct exported *e = entry;
	const struct mem_access *access = e->access;
	const struct perf_sample *sample = e->sample;
	const struct perf_env *env = e->env;
	const struct phys_range *range = e->range;
	const struct mem_mapping *data = e->data;
	const struct mem_field *field = e->place.field;
	bool typed = field && field->structure->type;
	bool timed = e->fields & PERF_SAMPLE_TIME;

	MEM_COLUMN(row, "host", mem_text(env->hostname));
	MEM_COLUMN(row, "event", mem_text(evsel__name(access->evsel)));
	MEM_COLUMN(row, "source", mem_text(mem_source__name(access->source)));
	MEM_COLUMN(row, "time", mem_if(timed, mem_uint(access->time)));
	MEM_COLUMN(row, "wall_time",
		   mem_if(timed && env->clock.enabled,
			  mem_uint(access->time - env->clock.clockid_ns + env->clock.tod_ns)));
	MEM_COLUMN(row, "cpu", id(access->cpu));
	MEM_COLUMN(row, "cpu_node", id(mem_layout__cpu_node(e->layout, access->cpu)));
	MEM_COLUMN(row, "pid", id(sample->pid));
	MEM_COLUMN(row, "tid", id(sample->tid));
	MEM_COLUMN(row, "comm", mem_text(access->thread->comm));
	MEM_COLUMN(row, "mode",
		   mem_text(access->kernel_mode ? "kernel" :
			    sample->cpumode == PERF_RECORD_MISC_USER ? "user" : NULL));
	MEM_COLUMN(row, "ip", mem_if(e->fields & PERF_SAMPLE_IP, mem_hex(access->ip)));
	MEM_COLUMN(row, "symbol", mem_text(e->function));
	MEM_COLUMN(row, "dso", mem_text(name_of(e->code)));

	MEM_COLUMN(row, "vaddr", mem_if(access->vaddr, mem_hex(access->vaddr)));
	MEM_COLUMN(row, "paddr", mem_if(access->paddr, mem_hex(access->paddr)));
	MEM_COLUMN(row, "paddr_unknown",
		   mem_text(access->paddr ? NULL :
			    mem_unknown__name(sample__phys_unknown(sample, access->evsel))));
	MEM_COLUMN(row, "page_size", nonzero(access->page_size));
	MEM_COLUMN(row, "code_page_size", nonzero(sample->code_page_size));
	MEM_COLUMN(row, "node", mem_if(range, id(range->node)));
	MEM_COLUMN(row, "node_kind",
		   mem_if(range && range->kind, mem_text(mem_kind__name(range->kind))));
	MEM_COLUMN(row, "tier", mem_if(range, id(range->tier)));
	MEM_COLUMN(row, "mapping", mem_text(name_of(data)));
	MEM_COLUMN(row, "mapping_kind",
		   mem_if(name_of(data), mem_text(mem_object_kind__name(data->object->kind))));
	MEM_COLUMN(row, "mapping_start", mem_if(data->end, mem_hex(data->start)));
	MEM_COLUMN(row, "mapping_end", mem_if(data->end, mem_hex(data->end)));
	MEM_COLUMN(row, "offset",
		   mem_if(data->end, mem_hex(mem_mapping__offset(data, access->vaddr))));
	MEM_COLUMN(row, "variable", mem_text(e->variable));
	MEM_COLUMN(row, "variable_offset", mem_if(e->variable, mem_uint(e->variable_offset)));

	MEM_COLUMN(row, "period", nonzero(access->period));
	MEM_COLUMN(row, "weight", nonzero(access->weight));
	MEM_COLUMN(row, "weight2", nonzero(sample->ins_lat));
	MEM_COLUMN(row, "weight3", nonzero(perf_sample__weight3(sample)));
	MEM_COLUMN(row, "data_src",
		   mem_if(e->fields & PERF_SAMPLE_DATA_SRC, mem_hex(access->data_src.val)));
	MEM_COLUMN(row, "op", mem_if(access->op, mem_text(mem_op__name(access->op))));
	MEM_COLUMN(row, "level", mem_text(e->words->level));
	MEM_COLUMN(row, "snoop", mem_text(e->words->snoop));
	MEM_COLUMN(row, "tlb", mem_text(e->words->tlb));
	MEM_COLUMN(row, "locked",
		   mem_if(!(access->data_src.mem_lock & PERF_MEM_LOCK_NA),
			  mem_uint(!!(access->data_src.mem_lock & PERF_MEM_LOCK_LOCKED))));
	MEM_COLUMN(row, "blocked", mem_text(e->words->blocked));
	MEM_COLUMN(row, "cgroup", mem_if(e->fields & PERF_SAMPLE_CGROUP, mem_uint(sample->cgroup)));
	MEM_COLUMN(row, "transaction",
		   mem_if(e->fields & PERF_SAMPLE_TRANSACTION, mem_hex(sample->transaction)));
	MEM_COLUMN(row, "callchain", mem_text(e->callchain));
	MEM_COLUMN(row, "mapping_label", mem_if(name_of(data), mem_text(mem_mapping__label(data))));

	MEM_COLUMN(row, "alloc_site", mem_if(e->origin, mem_text(e->origin->site->name)));
	MEM_COLUMN(row, "alloc_function", mem_if(e->origin, mem_text(e->origin->site->function)));
	MEM_COLUMN(row, "alloc_srcline", mem_if(e->origin, mem_text(e->origin->site->srcline)));
	MEM_COLUMN(row, "alloc_id", mem_if(e->origin, mem_uint(access->heap->id)));
	MEM_COLUMN(row, "alloc_size", mem_if(e->origin, mem_uint(access->heap->size)));
	MEM_COLUMN(row, "alloc_offset",
		   mem_if(e->origin, mem_uint(access->vaddr - access->heap->start)));

	MEM_COLUMN(row, "object", mem_if(access->vaddr, mem_text(field->structure->name)));
	MEM_COLUMN(row, "type", mem_if(typed, mem_nonempty(field->structure->type->name)));
	MEM_COLUMN(row, "member", mem_if(typed, mem_nonempty(field->name->member)));
	MEM_COLUMN(row, "type_offset", mem_if(typed, mem_uint(access->vaddr - e->place.element)));
}

/* Returns the length of the text. */
static int fill_callchain(struct mem_export *export, const struct perf_sample *sample)
{
	const struct ip_callchain *chain = sample->callchain;
	size_t len = 0;

	for (u64 i = 0; chain && i < chain->nr; i++) {
		/* Until the user's part is merged in, a cookie stands in its place. */
		if (chain->ips[i] == PERF_CONTEXT_USER_DEFERRED && !perf_sample__is_merged(sample))
			break;
		if (chain->ips[i] >= PERF_CONTEXT_MAX)
			continue;
		if (realloc_array_as_needed(export->callchain, export->max_callchain,
					    len + sizeof(" 0xffffffffffffffff"), NULL))
			return -ENOMEM;
		len += sprintf(export->callchain + len, "%s0x%" PRIx64, len ? " " : "",
			       chain->ips[i]);
	}
	return len;
}

static int look_up(struct mem_export *export, const struct mem_access *access, struct exported *e)
{
	struct mem_reader *reader = export->structures->reader;
	struct perf_env *env = &reader->session->header.env;
	int len = fill_callchain(export, access->sample);
	struct mem_sample sample;

	*e = (struct exported){
		.access		= access,
		.sample		= access->sample,
		.env		= env,
		.layout		= perf_env__mem_layout(env),
		.words		= mem_reader__words(reader, access->data_src.val),
		.code		= mem_reader__code(reader, access),
		.data		= access->mapping,
		.callchain	= len > 0 ? export->callchain : NULL,
		.fields		= access->evsel->core.attr.sample_type,
	};
	if (!e->layout)
		return -ENODATA;

	e->range = mem_layout__find(e->layout, access->paddr);
	e->function = mem_symbols__function(&reader->symbols, e->code, access->ip);
	if (access->vaddr)
		e->variable = mem_symbols__variable(&reader->symbols, e->data, access->vaddr,
						    &e->variable_offset);
	if (access->heap)
		e->origin = mem_heap__origin(&reader->symbols, access->heap);
	if (len < 0 || !e->words || (access->heap && !e->origin))
		return -ENOMEM;

	mem_sample__init(&sample, access, reader, export->structures->names);
	return mem_structures__find(export->structures, &sample, &e->place);
}

/* @e is NULL for the header. */
static void write_row(struct mem_export *export, const struct exported *e)
{
	const struct mem_table table = { .columns = sample_columns, .entry_size = sizeof(*e) };
	struct mem_json json = { .out = export->output->file, .compact = true };

	if (!export->json)
		mem_table__csv_row(&table, e, json.out);
	else if (e)
		mem_table__json_row(&table, e, &json);
}

static int add_row(const struct mem_access *access, void *priv)
{
	struct mem_export *export = priv;
	struct exported e;
	int err = look_up(export, access, &e);

	if (err)
		return err;

	if (!export->has_rows)
		write_row(export, NULL);
	export->has_rows = true;
	write_row(export, &e);
	return mem_output__check(export->output);
}

int mem_export__rows(struct mem_structures *structures, struct mem_output *output, bool json)
{
	struct mem_export export = { .structures = structures, .output = output, .json = json };
	int err = mem_reader__run(structures->reader, add_row, &export);

	if (!err && !export.has_rows)
		write_row(&export, NULL);
	free(export.callchain);
	return err;
}
