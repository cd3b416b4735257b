// SPDX-License-Identifier: GPL-2.0
/* perf mem share: the memory that two or more threads touch. */
#include <stdlib.h>
#include <string.h>
#include <linux/log2.h>
#include "util/env.h"
#include "util/session.h"
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/resolve/members.h"
#include "mem/report/share/row.h"

#define USUAL_LINE_SIZE	64
#define MIN_LINE_SIZE	8

static bool is_line_size(unsigned long size)
{
	return is_power_of_2(size) && size >= MIN_LINE_SIZE && size <= SHARE_PAGE_SIZE;
}

/* OPT_UINTEGER would take 0 for the default, and cut a number to 32 bits. */
static int parse_line_size(const struct option *opt, const char *text, int unset)
{
	unsigned long size = 0;
	char *end;

	if (!unset) {
		size = strtoul(text, &end, 10);
		if (*end || !is_line_size(size)) {
			pr_err("--line-size is a power of 2 from %d to %llu, not '%s'.\n",
			       MIN_LINE_SIZE, SHARE_PAGE_SIZE, text);
			return -1;
		}
	}
	*(unsigned int *)opt->value = size;
	return 0;
}

/* That of the machine that made the recording. */
static unsigned int recorded_line_size(const struct perf_session *session)
{
	const struct perf_env *env = &session->header.env;

	for (int i = 0; env->caches && i < env->caches_cnt; i++) {
		const struct cpu_cache_level *cache = &env->caches[i];

		if (cache->level == 1 && strcmp(cache->type, "Instruction") &&
		    is_line_size(cache->line_size))
			return cache->line_size;
	}
	return USUAL_LINE_SIZE;
}

static int print(const struct share *share, const struct mem_view_opts *opts)
{
	struct share_row row;
	int err = share_row__init(&row, share);

	if (!err && !opts->json && !opts->csv) {
		err = share__show(&row, opts);
	} else if (!err) {
		share__print_notes(share, stderr);
		if (opts->json)
			share__json(&row);
		else
			share__csv(&row);
	}
	share_row__exit(&row);
	return err;
}

static int report(struct share *share, struct mem_cmd *cmd)
{
	int err = share__start(share) ?: mem_cmd__read(cmd, share__add, share) ?:
		  share__finish(share);

	if (err)
		return err;
	if (!share->line_size)
		share->line_size = recorded_line_size(share->reader->session);

	return share__identify(share) ?: share__sift_firsts(share) ?: share__find_lines(share) ?:
	       share__find_pairs(share) ?: share__rank_lines(share) ?: print(share, &cmd->view);
}

int cmd_mem_share(int argc, const char **argv, struct mem_options *common)
{
	static const char * const usage[] = { "perf mem share [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *common, .has_tables = true };
	struct share share = {};
	bool pages = false, types = true, types_given = false;
	struct mem_members members;
	const struct option options[] = {
		OPT_BOOLEAN(0, "page", &pages, "one row for each 4K page, not each cache line"),
		OPT_CALLBACK(0, "line-size", &share.line_size, "n",
			     "bytes in a cache line (default: as recorded, or 64)",
			     parse_line_size),
		OPT_BOOLEAN_SET('T', "type-profile", &types, &types_given,
				"name members also from separate debug files"),
		OPT_END()
	};
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (pages && share.line_size)
		usage_with_options_msg(usage, options, "--page and --line-size exclude each other");
	if (pages)
		share.line_size = SHARE_PAGE_SIZE;

	if (mem_members__init(&members, /*everywhere=*/types_given))
		return -1;
	share.types = types ? &members : NULL;

	if (mem_cmd__open(&cmd))
		return -1;
	share.reader = cmd.reader;
	share.totals = &share.reader->totals;
	err = report(&share, &cmd);

	mem_members__exit(&members);
	mem_set__exit(&share.stays);
	mem_set__exit(&share.touches);
	mem_set__exit(&share.firsts);
	mem_array__free(share.fates);
	mem_array__free(share.members);
	mem_array__free(share.lines);
	free(share.backlog);
	free(share.in_lines);
	free(share.pairs);
	return mem_reader__close(share.reader, err);
}
