// SPDX-License-Identifier: GPL-2.0
/* What each column of an exported row holds. What a sample doesn't tell is null. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include "util/event.h"
#include "util/evsel.h"
#include "util/mem-events.h"
#include "util/mem-info.h"
#include "util/mem/format/layout.h"
#include "util/mem/sample.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/util.h"
#include "mem/report/export/export.h"
#include "mem/read/reader.h"
#include "mem/resolve/heap-sites.h"
#include "util/base/set.h"
#include "util/mem/compat.h"

#define COLUMN(name)	(&export->row[MEM_COLUMN_##name])

static void set_text(struct mem_value *value, const char *text)
{
	*value = (struct mem_value){ text ? MEM_VALUE_TEXT : MEM_VALUE_NULL, .text = text };
}

static void set_uint(struct mem_value *value, bool known, u64 number)
{
	*value = (struct mem_value){ known ? MEM_VALUE_UINT : MEM_VALUE_NULL, .number = number };
}

static void set_hex(struct mem_value *value, bool known, u64 number)
{
	*value = (struct mem_value){ known ? MEM_VALUE_HEX : MEM_VALUE_NULL, .number = number };
}

/* For CPUs, tasks, nodes and tiers, where -1 means none. */
static void set_id(struct mem_value *value, s32 id)
{
	set_uint(value, id >= 0, id);
}

static bool has(const struct mem_access *access, u64 fields)
{
	return access->evsel->core.attr.sample_type & fields;
}

static void fill_origin(struct mem_export *export, const struct mem_access *access,
			const struct perf_env *env)
{
	const struct perf_sample *sample = access->sample;
	bool timed = has(access, PERF_SAMPLE_TIME);

	set_text(COLUMN(HOST), env->hostname);
	set_text(COLUMN(EVENT), evsel__name(access->evsel));
	set_text(COLUMN(SOURCE), mem_source__name(access->source));
	set_uint(COLUMN(TIME), timed, access->time);
	set_uint(COLUMN(WALL_TIME), timed && env->clock.enabled,
		 access->time - env->clock.clockid_ns + env->clock.tod_ns);
	set_id(COLUMN(CPU), access->cpu);
	set_id(COLUMN(PID), sample->pid);
	set_id(COLUMN(TID), sample->tid);
	set_text(COLUMN(COMM), access->thread->comm);
	set_text(COLUMN(MODE), access->kernel_mode ? "kernel" :
			       sample->cpumode == PERF_RECORD_MISC_USER ? "user" : NULL);
	set_uint(COLUMN(CGROUP), has(access, PERF_SAMPLE_CGROUP), sample->cgroup);
	set_hex(COLUMN(TRANSACTION), has(access, PERF_SAMPLE_TRANSACTION), sample->transaction);
}

static const char *name_of(const struct mem_mapping *mapping)
{
	return mapping->object->kind == MEM_OBJECT_UNKNOWN ? NULL : mapping->object->name;
}

static void fill_code(struct mem_export *export, const struct mem_access *access)
{
	struct mem_mapping *code = mem_reader__code(export->reader, access);
	u64 page_size = access->sample->code_page_size;

	set_hex(COLUMN(IP), has(access, PERF_SAMPLE_IP), access->ip);
	set_text(COLUMN(SYMBOL), mem_symbols__function(&export->reader->symbols, code, access->ip));
	set_text(COLUMN(DSO), name_of(code));
	set_uint(COLUMN(CODE_PAGE_SIZE), page_size, page_size);
}

static void fill_virtual(struct mem_export *export, const struct mem_access *access)
{
	struct mem_mapping *mapping = access->mapping;
	const char *variable = NULL;
	u64 offset = 0;

	if (access->vaddr)
		variable = mem_symbols__variable(&export->reader->symbols, mapping, access->vaddr,
						 &offset);

	set_hex(COLUMN(VADDR), access->vaddr, access->vaddr);
	set_text(COLUMN(MAPPING), name_of(mapping));
	set_text(COLUMN(MAPPING_LABEL), name_of(mapping) ? mem_mapping__label(mapping) : NULL);
	set_text(COLUMN(MAPPING_KIND),
		 name_of(mapping) ? mem_object_kind__name(mapping->object->kind) : NULL);
	set_hex(COLUMN(MAPPING_START), mapping->end, mapping->start);
	set_hex(COLUMN(MAPPING_END), mapping->end, mapping->end);
	set_hex(COLUMN(OFFSET), mapping->end, mem_mapping__offset(mapping, access->vaddr));
	set_text(COLUMN(VARIABLE), variable);
	set_uint(COLUMN(VARIABLE_OFFSET), variable, offset);
}

static void fill_physical(struct mem_export *export, const struct mem_access *access,
			  const struct mem_layout *layout)
{
	const struct phys_range *range = mem_layout__find(layout, access->paddr);

	set_hex(COLUMN(PADDR), access->paddr, access->paddr);
	set_text(COLUMN(PADDR_UNKNOWN), access->paddr ? NULL :
		 mem_unknown__name(sample__phys_unknown(access->sample, access->evsel)));
	set_uint(COLUMN(PAGE_SIZE), access->page_size, access->page_size);
	set_id(COLUMN(CPU_NODE), mem_layout__cpu_node(layout, access->cpu));
	set_id(COLUMN(NODE), range ? range->node : MEM_LAYOUT_UNKNOWN);
	set_id(COLUMN(TIER), range ? range->tier : MEM_LAYOUT_UNKNOWN);
	set_text(COLUMN(NODE_KIND), range && range->kind ? mem_kind__name(range->kind) : NULL);
}

/* The words are those of "perf mem report". A recording has few distinct values. */
static struct mem_source_texts *source_texts(struct mem_export *export, u64 data_src)
{
	struct mem_source_texts *texts = &export->sources[mem_hash(0, data_src) % MEM_EXPORT_CACHE];
	struct mem_info *info;

	if (texts->filled && texts->data_src == data_src)
		return texts;

	info = mem_info__new();
	if (!info)
		return NULL;

	mem_info__data_src(info)->val = data_src;
	/* perf has no name for the others, and would look past its table for one. */
	if (mem_info__data_src(info)->mem_hops > PERF_MEM_HOPS_3)
		mem_info__data_src(info)->mem_hops = 0;

	*texts = (struct mem_source_texts){ .filled = true, .data_src = data_src };
	perf_mem__lvl_scnprintf(texts->level, sizeof(texts->level), info);
	perf_mem__snp_scnprintf(texts->snoop, sizeof(texts->snoop), info);
	perf_mem__tlb_scnprintf(texts->tlb, sizeof(texts->tlb), info);
	perf_mem__blk_scnprintf(texts->blocked, sizeof(texts->blocked), info);
	mem_info__put(info);
	return texts;
}

static void set_words(struct mem_value *value, char *words)
{
	words = strim(words);
	set_text(value, strcmp(words, "N/A") ? words : NULL);
}

static int fill_source(struct mem_export *export, const struct mem_access *access)
{
	const struct perf_sample *sample = access->sample;
	struct mem_source_texts *texts = source_texts(export, access->data_src.val);
	u64 lock = access->data_src.mem_lock;

	if (!texts)
		return -ENOMEM;

	set_uint(COLUMN(PERIOD), access->period, access->period);
	set_uint(COLUMN(WEIGHT), access->weight, access->weight);
	set_uint(COLUMN(WEIGHT2), sample->ins_lat, sample->ins_lat);
	set_uint(COLUMN(WEIGHT3), perf_sample__weight3(sample), perf_sample__weight3(sample));
	set_hex(COLUMN(DATA_SRC), has(access, PERF_SAMPLE_DATA_SRC), access->data_src.val);
	set_text(COLUMN(OP), access->op ? mem_op__name(access->op) : NULL);
	set_words(COLUMN(LEVEL), texts->level);
	set_words(COLUMN(SNOOP), texts->snoop);
	set_words(COLUMN(TLB), texts->tlb);
	set_words(COLUMN(BLOCKED), texts->blocked);
	set_uint(COLUMN(LOCKED), !(lock & PERF_MEM_LOCK_NA), !!(lock & PERF_MEM_LOCK_LOCKED));
	return 0;
}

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
	set_text(COLUMN(CALLCHAIN), len ? export->callchain : NULL);
	return 0;
}

static int fill_heap(struct mem_export *export, const struct mem_access *access)
{
	const struct mem_heap_object *object = access->heap;
	const struct heap_origin *origin;

	if (!object) {
		for (int i = MEM_COLUMN_ALLOC_SITE; i <= MEM_COLUMN_ALLOC_OFFSET; i++)
			set_text(&export->row[i], NULL);
		return 0;
	}

	origin = mem_heap__origin(&export->reader->symbols, object);
	if (!origin)
		return -ENOMEM;

	set_text(COLUMN(ALLOC_SITE), origin->site->name);
	set_text(COLUMN(ALLOC_FUNCTION), origin->site->function);
	set_text(COLUMN(ALLOC_SRCLINE), origin->site->srcline);
	set_uint(COLUMN(ALLOC_ID), true, object->id);
	set_uint(COLUMN(ALLOC_SIZE), true, object->size);
	set_uint(COLUMN(ALLOC_OFFSET), true, access->vaddr - object->start);
	return 0;
}

int mem_export__fill(struct mem_export *export, const struct mem_access *access)
{
	struct perf_env *env = &export->reader->session->header.env;
	const struct mem_layout *layout = perf_env__mem_layout(env);

	if (!layout)
		return -ENODATA;

	fill_origin(export, access, env);
	fill_code(export, access);
	fill_virtual(export, access);
	fill_physical(export, access, layout);
	return fill_source(export, access) ?: fill_heap(export, access) ?:
	       fill_callchain(export, access->sample);
}

void mem_export__exit(struct mem_export *export)
{
	free(export->callchain);
}
