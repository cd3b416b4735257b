// SPDX-License-Identifier: GPL-2.0
/* perf mem pages as JSON and CSV. */
#include <inttypes.h>
#include <math.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "mem/output/format.h"
#include "mem/output/totals.h"
#include "mem/read/reader.h"
#include "mem/report/pages/pages.h"
#include "mem/resolve/heap-sites.h"

static void json_sizes(struct mem_json *json, const struct mem_pages *pages, const u64 *by_size)
{
	mem_json__object(json, "page_sizes");
	for (u32 i = 0; i < pages->nr_ordered; i++) {
		u32 size = pages->order[i];
		char key[24];

		snprintf(key, sizeof(key), "%" PRIu64, pages->sizes[size]);
		if (by_size[size])
			mem_json__uint(json, size ? key : "unknown", by_size[size]);
	}
	mem_json__end(json);
}

static void json_uint_if(struct mem_json *json, const char *key, bool known, u64 value)
{
	if (known)
		mem_json__uint(json, key, value);
	else
		mem_json__null(json, key);
}

static void json_candidate(struct mem_json *json, const struct mem_pages *pages,
			   const struct mem_pages_row *row)
{
	const struct mem_candidate *huge = &row->huge;
	struct mem_advice advice;

	if (!huge->rank) {
		mem_json__null(json, "candidate");
		return;
	}
	mem_json__object(json, "candidate");
	mem_json__uint(json, "rank", huge->rank);
	mem_json__real(json, "gain", huge->gain);
	mem_json__uint(json, "regions", huge->regions);
	mem_json__uint(json, "extra_bytes", huge->extra_bytes);
	mem_json__uint(json, "max_extra_bytes", huge->max_extra_bytes);
	mem_json__uint(json, "min_extra_bytes", huge->min_extra_bytes);
	mem_json__bool(json, "estimated", !huge->measured);

	advice = mem_pages__advise(pages, row);
	mem_json__text(json, "action", advice.action);
	mem_json__text(json, "advice", advice.text);
	mem_json__text(json, "setting", advice.setting);
	mem_json__text(json, "alloc_site", advice.alloc_site);
	mem_json__text(json, "variable", advice.variable);
	mem_json__end(json);
}

static void json_row(struct mem_json *json, const struct mem_pages *pages,
		     const struct mem_pages_row *row)
{
	const struct mem_user *user = mem_attribution__user(&pages->attribution, row->index);
	const struct mem_mapping *mapping = row->area->mapping;
	const struct mem_resident *resident = &row->resident;

	mem_json__object(json, NULL);
	mem_json__hex(json, "start", mapping->start);
	mem_json__hex(json, "end", mapping->end);
	mem_json__text(json, "name", mapping->object->name);
	mem_json__text(json, "kind", mem_object_kind__name(mapping->object->kind));
	mem_json__text(json, "comm", mapping->process->comm);
	mem_json__array(json, "pids");
	for (u32 i = 0; i < row->area->nr_pids; i++)
		mem_json__int(json, NULL, row->area->pids[i]);
	mem_json__end(json);
	mem_json__uint(json, "samples", row->samples);
	json_sizes(json, pages, row->by_size);
	mem_json__uint(json, "tlb_samples", row->tlb_known);
	json_uint_if(json, "tlb_misses", row->tlb_known, row->tlb_misses);
	mem_json__uint(json, "pages", row->pages);
	mem_json__uint(json, "regions", row->regions);
	json_candidate(json, pages, row);
	mem_json__text(json, "label", mem_mapping__label(mapping));
	mem_json__text(json, "verdict", mem_pages_verdict__name(row->verdict));
	json_uint_if(json, "resident_bytes", resident->known, resident->bytes);
	json_uint_if(json, "huge_bytes", resident->known, resident->huge_bytes);
	mem_json__bool(json, "resident_outdated", resident->outdated);
	mem_json__text(json, "top_function", user->function);
	mem_json__text(json, "top_binary", user->binary);
	mem_json__end(json);
}

static void json_site(struct mem_json *json, const struct mem_pages_site *site)
{
	mem_json__object(json, NULL);
	mem_json__text(json, "alloc_site", site->site->name);
	mem_json__uint(json, "samples", site->marks.samples);
	mem_json__uint(json, "known", site->marks.known);
	mem_json__uint(json, "huge", site->marks.marked);
	mem_json__uint(json, "blocks", site->blocks);
	mem_json__uint(json, "bytes", site->bytes);
	json_uint_if(json, "rank", site->rank, site->rank);
	mem_json__end(json);
}

void mem_pages__print_json(const struct mem_pages *pages)
{
	const struct mem_reader *reader = pages->attribution.reader;
	struct mem_json json = { .out = stdout };

	mem_json__object(&json, NULL);
	mem_totals__json(&reader->totals, &json);
	json_sizes(&json, pages, pages->by_size);
	mem_json__object(&json, "unknown_page_sizes");
	for (int why = 0; why < MEM_UNKNOWN_MAX; why++) {
		if (pages->unknown_sizes[why])
			mem_json__uint(&json, mem_unknown__name(why), pages->unknown_sizes[why]);
	}
	mem_json__end(&json);
	mem_json__text(&json, "gain_unit", pages->by_tlb_misses ? "tlb_misses" : "samples");
	mem_json__array(&json, "mappings");
	for (size_t i = 0; i < pages->nr_rows; i++)
		json_row(&json, pages, &pages->rows[i]);
	mem_json__end(&json);
	mem_json__text(&json, "thp_mode", thp_mode__name(reader->residency.modes.anon));
	mem_json__text(&json, "shmem_thp_mode", thp_mode__name(reader->residency.modes.shmem));
	mem_json__array(&json, "alloc_sites");
	for (size_t i = 0; i < pages->nr_sites; i++)
		json_site(&json, &pages->sites[i]);
	mem_json__end(&json);
	mem_comparison__json(&pages->comparison, &json);
	mem_json__end(&json);
}

/* The columns are the same for every recording, so that files can be joined. */
static const u64 csv_sizes[] = { SZ_4K, SZ_16K, SZ_64K, SZ_2M, SZ_32M, SZ_512M, SZ_1G };

#define CSV_HEADER									\
	"start,end,name,kind,comm,pid,processes,samples,samples_4k,samples_16k,"	\
	"samples_64k,samples_2m,samples_32m,samples_512m,samples_1g,samples_other,"	\
	"samples_unknown,tlb_samples,tlb_misses,pages,regions,rank,gain,"		\
	"candidate_regions,extra_bytes,max_extra_bytes,min_extra_bytes,estimated,"	\
	"action,alloc_site,label,verdict,resident_bytes,huge_bytes,resident_outdated,"	\
	"top_function,top_binary"

static void csv_size_counts(struct mem_csv *csv, const struct mem_pages *pages,
			    const struct mem_pages_row *row)
{
	u64 other = row->samples - row->by_size[0];

	for (size_t i = 0; i < ARRAY_SIZE(csv_sizes); i++) {
		u64 samples = 0;

		for (u32 size = 0; size < pages->nr_sizes; size++)
			samples += pages->sizes[size] == csv_sizes[i] ? row->by_size[size] : 0;
		mem_csv__uint(csv, samples);
		other -= samples;
	}
	mem_csv__uint(csv, other);
	mem_csv__uint(csv, row->by_size[0]);
}

static void csv_uint_if(struct mem_csv *csv, bool known, u64 value)
{
	if (known)
		mem_csv__uint(csv, value);
	else
		mem_csv__text(csv, NULL);
}

static void csv_candidate(struct mem_csv *csv, const struct mem_pages *pages,
			  const struct mem_pages_row *row)
{
	const struct mem_candidate *huge = &row->huge;
	struct mem_advice advice = {};

	if (huge->rank)
		advice = mem_pages__advise(pages, row);

	csv_uint_if(csv, huge->rank, huge->rank);
	mem_csv__real(csv, huge->rank ? huge->gain : NAN);
	csv_uint_if(csv, huge->rank, huge->regions);
	csv_uint_if(csv, huge->rank, huge->extra_bytes);
	csv_uint_if(csv, huge->rank, huge->max_extra_bytes);
	csv_uint_if(csv, huge->rank, huge->min_extra_bytes);
	csv_uint_if(csv, huge->rank, !huge->measured);
	mem_csv__text(csv, advice.action);
	mem_csv__text(csv, advice.alloc_site);
}

static void csv_row(struct mem_csv *csv, const struct mem_pages *pages,
		    const struct mem_pages_row *row)
{
	const struct mem_user *user = mem_attribution__user(&pages->attribution, row->index);
	const struct mem_mapping *mapping = row->area->mapping;
	const struct mem_resident *resident = &row->resident;

	mem_csv__hex(csv, mapping->start);
	mem_csv__hex(csv, mapping->end);
	mem_csv__text(csv, mapping->object->name);
	mem_csv__text(csv, mem_object_kind__name(mapping->object->kind));
	mem_csv__text(csv, mapping->process->comm);
	mem_csv__int(csv, mapping->process->pid);
	mem_csv__uint(csv, row->area->nr_pids);
	mem_csv__uint(csv, row->samples);
	csv_size_counts(csv, pages, row);
	mem_csv__uint(csv, row->tlb_known);
	csv_uint_if(csv, row->tlb_known, row->tlb_misses);
	mem_csv__uint(csv, row->pages);
	mem_csv__uint(csv, row->regions);
	csv_candidate(csv, pages, row);
	mem_csv__text(csv, mem_mapping__label(mapping));
	mem_csv__text(csv, mem_pages_verdict__name(row->verdict));
	csv_uint_if(csv, resident->known, resident->bytes);
	csv_uint_if(csv, resident->known, resident->huge_bytes);
	mem_csv__uint(csv, resident->outdated);
	mem_csv__text(csv, user->function);
	mem_csv__text(csv, user->binary);
	mem_csv__end(csv);
}

static void csv_site(struct mem_csv *csv, const struct mem_pages_site *site)
{
	mem_csv__text(csv, site->site->name);
	mem_csv__uint(csv, site->marks.samples);
	mem_csv__uint(csv, site->marks.known);
	mem_csv__uint(csv, site->marks.marked);
	mem_csv__uint(csv, site->blocks);
	mem_csv__uint(csv, site->bytes);
	csv_uint_if(csv, site->rank, site->rank);
	mem_csv__end(csv);
}

void mem_pages__print_csv(const struct mem_pages *pages, bool by_site)
{
	struct mem_csv csv = { .out = stdout };

	if (pages->comparison.changes) {
		mem_comparison__csv(&pages->comparison, stdout);
	} else if (by_site) {
		mem_csv__header(&csv, "alloc_site,samples,known,huge,blocks,bytes,rank");
		for (size_t i = 0; i < pages->nr_sites; i++)
			csv_site(&csv, &pages->sites[i]);
	} else {
		mem_csv__header(&csv, CSV_HEADER);
		for (size_t i = 0; i < pages->nr_rows; i++)
			csv_row(&csv, pages, &pages->rows[i]);
	}
}
