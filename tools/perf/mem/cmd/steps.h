/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps that all subcommands have in common:
 *
 *	mem_cmd__parse(&cmd, argc, argv, options, usage);
 *	if (mem_cmd__open(&cmd))
 *		return -EINVAL;
 *	err = mem_cmd__read(&cmd, count_access, &report) ?: print(&report);
 *	return mem_cmd__close(&cmd, NULL, err);
 */
#ifndef __PERF_MEM_STEPS_H
#define __PERF_MEM_STEPS_H

#include <subcmd/parse-options.h>
#include "mem/model/changes.h"
#include "mem/output/file.h"
#include "mem/output/view.h"
#include "mem/read/reader.h"

struct mem_cmd {
	struct mem_input input;	/* start from the options before the subcommand */
	struct mem_view_opts view;
	bool has_tables;	/* it takes --stdio, --all, --csv, --json and --baseline */
	bool has_command;	/* words may follow the options */
	const char *baseline;	/* its file, or NULL */
	bool is_baseline;
	const char *output_name; /* of a command that writes a file */
	struct mem_reader *reader;
	struct mem_output output;
	struct mem_changes changes;	/* since the baseline */
};

/*
 * Parses a subcommand's own @options and the common ones, and exits if they are
 * wrong. Returns how many words are left in @argv.
 */
int mem_cmd__parse(struct mem_cmd *cmd, int argc, const char **argv,
		   const struct option *options, const char * const *usage);
/* Sets cmd->reader and any output, or fails after saying why. */
int mem_cmd__open(struct mem_cmd *cmd);
/* Makes @baseline a copy of @cmd that has opened cmd->baseline, or fails likewise. */
int mem_cmd__open_baseline(const struct mem_cmd *cmd, struct mem_cmd *baseline);
/* mem_reader__run(). The notes that CSV and JSON have no place for go to standard error. */
int mem_cmd__read(struct mem_cmd *cmd, mem_access_fn fn, void *priv);
/* After the read, these fail unless the recording has one of @fields, or allocation sites. */
int mem_cmd__need(const struct mem_cmd *cmd, u64 fields, const char *what, const char *option);
#define mem_cmd__need_vaddr(cmd) \
	mem_cmd__need(cmd, PERF_SAMPLE_ADDR, "virtual data addresses", "-d")
int mem_cmd__need_sites(const struct mem_cmd *cmd);
/* Returns the command's status. @baseline may be NULL, or still zeroed. */
int mem_cmd__close(struct mem_cmd *cmd, struct mem_cmd *baseline, int err);

#endif /* __PERF_MEM_STEPS_H */
