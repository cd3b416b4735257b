// SPDX-License-Identifier: GPL-2.0
/* Each contended finding as its false and its true part, with their instructions. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "mem/report/share/advice.h"
#include "mem/report/share/results.h"

/* A recording that can't show so much false sharing, in percent, shows too little. */
#define NOTABLE		5

struct share *share__new(struct mem_reader *reader)
{
	struct share *share = zalloc(sizeof(*share));

	if (!share)
		return NULL;
	share->names_members = true;
	share->results = zalloc(sizeof(*share->results));
	if (!share->results) {
		free(share);
		return NULL;
	}
	if (!share__start(share, reader))
		return share;
	share__delete(share);
	return NULL;
}

void share__delete(struct share *share)
{
	if (!share)
		return;

	for (size_t i = 0; i < share->results->nr; i++)
		mem_array__free(share->results->all[i].instructions);
	free(share->results->all);
	free(share->results);
	share__exit(share);
	free(share);
}

/* A fix relieves the victims, and whoever harms them unless that is shared anyway. */
static bool is_in_false_part(const struct share_sample *sample,
			     const struct share_finding *finding, const struct share *share)
{
	if (finding->verdict != SHARE_MIXED)
		return finding->verdict == SHARE_FALSE;
	return share_sample__is_victim(sample, share) ||
	       !share__member(share, sample->member)->is_shared;
}

static int add_result(struct share *share, const struct share_finding *finding,
		      const struct share_advice *advice, bool is_false)
{
	struct share_result *result = &share->results->all[share->results->nr++];
	const char *text = is_false ? advice->fix : advice->cure;
	double cost = is_false ? finding->false_cost : finding->cost - finding->false_cost;
	struct mem_symbols *symbols = &share->reader->symbols;
	struct mem_set codes;

	*result = (struct share_result){
		.is_false	= is_false,
		.is_lock	= !is_false && advice->kind && !strcmp(advice->kind, "lock"),
		.why_no_fix	= is_false ? advice->why_no_fix : NULL,
		.kind		= is_false ? NULL : advice->kind,
		.may_cost	= is_false && advice->may_cost,
		.few_samples	= share_finding__has_few_samples(finding),
		.advice		= *text ? mem_symbols__text(symbols, "%s", text) : NULL,
		.where		= mem_symbols__text(symbols, "%s", advice->name),
		.time_percent	= share__cost_percent(share, cost),
	};
	if (!result->where || (*text && !result->advice))
		return -ENOMEM;

	mem_set__init(&codes, sizeof(struct share_code), offsetof(struct share_code, time_percent));
	share_finding__for_each_line(finding, share, line) {
		share_line__for_each_sample(line, share, sample) {
			struct share_code *code, key;

			if (sample->skipped || is_in_false_part(sample, finding, share) != is_false)
				continue;
			memset(&key, 0, sizeof(key));
			key.code = share_sample__spot(sample, share).code;
			key.ip = sample->access.ip;
			code = mem_set__findnew(&codes, &key);
			if (IS_ERR(code)) {
				mem_set__exit(&codes);
				return PTR_ERR(code);
			}
			code->time_percent += share__cost_percent(share, sample->cost);
			code->samples++;
		}
	}
	mem_set__seal(&codes);
	result->instructions = codes.entries;
	result->nr_instructions = codes.nr;
	return 0;
}

static int by_time(const void *left, const void *right)
{
	const struct share_result *a = left, *b = right;

	return share_cost__compare(a->time_percent, b->time_percent);
}

int share__results(struct share *share, const struct share_results **results)
{
	int err = share__analyse(share);
	struct share_advice advice;

	if (err)
		return err;
	*results = share->results;
	if (share->is_timed)
		share->results->too_little = share__too_little(share, NOTABLE);
	else if (!share->has_writes)
		share->results->too_little = "No store was sampled.";
	share->results->all = calloc(2 * share->nr_findings + 1, sizeof(struct share_result));
	if (!share->results->all)
		return -ENOMEM;

	for (size_t i = 0; i < share__nr_proven_findings(share) && !err; i++) {
		const struct share_finding *finding = &share->findings[i];

		if (!share_verdict__is_contended(finding->verdict) || finding->on_one_cpu)
			continue;
		share_finding__advise(finding, share, &advice);
		if (finding->verdict & SHARE_FALSE)
			err = add_result(share, finding, &advice, true);
		if (finding->verdict & SHARE_TRUE)
			err = err ?: add_result(share, finding, &advice, false);
	}
	qsort(share->results->all, share->results->nr, sizeof(struct share_result), by_time);
	return err;
}
