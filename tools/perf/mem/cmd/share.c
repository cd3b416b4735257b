// SPDX-License-Identifier: GPL-2.0
/* perf mem share: the memory that two or more threads touch. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/share/print.h"
#include "mem/report/share/results.h"

/* No error of perf's has this status. */
#define STATUS_OVER_LIMIT	2

/* OPT_UINTEGER would take 0 for the default, and cut a number to 32 bits. */
static int parse_line_size(const struct option *opt, const char *text, int unset)
{
	unsigned long size = 0;
	char *end;

	if (!unset) {
		size = strtoul(text, &end, 10);
		if (*end || !share__is_line_size(size)) {
			pr_err("--line-size is a power of 2 from %d to %llu, not '%s'.\n",
			       SHARE_MIN_LINE_SIZE, MEM_SMALL_PAGE, text);
			return -1;
		}
	}
	*(unsigned int *)opt->value = size;
	return 0;
}

static int parse_percent(const struct option *opt, const char *text, int unset)
{
	double percent = NAN;
	char *end;

	if (!unset) {
		percent = strtod(text, &end);
		if (end == text || end[*end == '%'] || !(percent >= 0 && percent <= 100)) {
			pr_err("--max-false is a percentage from 0 to 100, not '%s'.\n", text);
			return -1;
		}
	}
	*(double *)opt->value = percent;
	return 0;
}

static unsigned int verdict_bit(const char *text, size_t len)
{
	for (int i = 0; i <= SHARE_VERDICT_MAX; i++) {
		const char *name = i < SHARE_VERDICT_MAX ? share_verdict__name(i) : "unproven";

		if (strlen(name) == len && !strncmp(name, text, len))
			return BIT(i);
	}
	return 0;
}

static int parse_verdicts(const struct option *opt, const char *text, int unset)
{
	unsigned int *verdicts = opt->value;

	if (unset) {
		*verdicts = 0;
		return 0;
	}

	do {
		int len = strcspn(text, ",");

		if (!verdict_bit(text, len)) {
			pr_err("'%.*s' is none of false, mixed, true, read-only, unknown, handoff and unproven.\n",
			       len, text);
			return -1;
		}
		*verdicts |= verdict_bit(text, len);
		text += len;
	} while (*text++);
	return 0;
}

static int analyse(struct share *share, struct share_row *row, struct mem_cmd *cmd)
{
	return share__start(share, cmd->reader) ?: mem_cmd__read(cmd, share__add, share) ?:
	       share__analyse(share) ?: share_row__init(row, share);
}

/* @share has only the options. */
static int read_baseline(struct share share, struct mem_cmd *cmd,
			 struct share_comparison *comparison)
{
	struct share_row row = {};
	struct mem_cmd before;
	int err;

	if (mem_cmd__open_baseline(cmd, &before))
		return -EINVAL;

	err = analyse(&share, &row, &before) ?:
	      share_comparison__add(comparison, &row, MEM_BEFORE);
	share_row__exit(&row);
	share__exit(&share);
	return mem_reader__close(before.reader, err);
}

static int print(struct share_row *row, const struct share_comparison *comparison,
		 const struct mem_view_opts *opts)
{
	if (!opts->json && !opts->csv)
		return share__show(row, comparison, opts);

	share__print_notes(row->share, stderr);
	if (opts->json)
		share__json(row, comparison);
	else
		share__csv(row, comparison);
	return 0;
}

/* A gate that passed for want of evidence would be worse than none. */
static int check_limit(const struct share *share, double limit)
{
	double percent = share__time_percent(share, share->false_cost);
	const char *doubt;

	if (isnan(limit))
		return 0;

	fflush(stdout);
	if (percent > limit) {
		pr_err("False sharing takes %.2f%% of the time, which is more than %g%%.\n",
		       percent, limit);
		return STATUS_OVER_LIMIT;
	}

	doubt = share__too_little(share, limit);
	if (doubt)
		pr_err("--max-false can't judge this recording. %s\n", doubt);
	return doubt ? -EINVAL : 0;
}

static int report(struct share *share, struct mem_cmd *cmd, double limit)
{
	struct share_comparison comparison = { .baseline = cmd->baseline, .changes.min_cost = 1 };
	struct share_row row = {};
	int err = 0;

	if (cmd->baseline)
		err = read_baseline(*share, cmd, &comparison);
	err = err ?: analyse(share, &row, cmd);
	if (!err && cmd->baseline)
		err = share_comparison__add(&comparison, &row, MEM_AFTER);
	mem_changes__finish(&comparison.changes);
	err = err ?: print(&row, cmd->baseline ? &comparison : NULL, &cmd->view) ?:
	      check_limit(share, limit);

	mem_changes__exit(&comparison.changes);
	share_row__exit(&row);
	share__exit(share);
	return err;
}

int cmd_mem_share(int argc, const char **argv, struct mem_options *common)
{
	static const char * const usage[] = { "perf mem share [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *common, .has_tables = true };
	struct share share = { .names_members = true };
	double limit = NAN;
	bool pages = false;
	const struct option options[] = {
		OPT_BOOLEAN(0, "page", &pages, "one row for each 4K page, not each cache line"),
		OPT_CALLBACK(0, "line-size", &share.line_size, "n",
			     "bytes in a cache line (default: as recorded, or 64)",
			     parse_line_size),
		OPT_CALLBACK(0, "verdict", &share.verdicts, "verdict[,verdict...]",
			     "only show lines with these verdicts", parse_verdicts),
		OPT_CALLBACK(0, "max-false", &limit, "percent",
			     "fail if false sharing takes more of the time", parse_percent),
		OPT_BOOLEAN('T', "type-profile", &share.names_members,
			    "name members from debug information (default)"),
		OPT_END()
	};

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (pages && share.line_size)
		usage_with_options_msg(usage, options, "--page and --line-size exclude each other");
	if (pages)
		share.line_size = MEM_SMALL_PAGE;

	if (mem_cmd__open(&cmd))
		return -1;
	return mem_reader__close(cmd.reader, report(&share, &cmd, limit));
}
