// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "mem/cmd/steps.h"
#include "mem/output/progress.h"

void mem_cmd__parse(struct mem_cmd *cmd, int argc, const char **argv,
		    const struct option *options, const char * const *usage)
{
	struct mem_options *mem = &cmd->input.mem;
	const struct option input[] = {
		OPT_STRING('i', "input", &mem->input_name, "file", "input file name"),
		OPT_BOOLEAN('f', "force", &mem->force, "don't complain, do it"),
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPT_STRING(0, "pid", &mem->pids, "pid[,pid...]", "only consider these pids"),
		OPT_STRING('C', "cpu", &mem->cpu_list, "cpu", "only consider these CPUs"),
		OPT_STRING(0, "time", &mem->time, "str", "time span of interest (start,stop)"),
		OPT_CALLBACK('t', "type", &mem->operation, "type",
			     "only consider these operations (load,store)",
			     mem_options__parse_type),
		OPT_PARENT(options)
	};
	const struct option tables[] = {
		OPT_BOOLEAN(0, "stdio", &cmd->view.stdio, "print a table, even on a terminal"),
		OPT_BOOLEAN(0, "all", &cmd->view.all, "print all rows, not only the top ones"),
		OPT_BOOLEAN(0, "csv", &cmd->view.csv, "print all rows as CSV"),
		OPT_BOOLEAN(0, "json", &cmd->view.json, "print all rows as JSON"),
		OPT_PARENT(input)
	};
	const struct option *all = cmd->has_tables ? tables : input;

	if (parse_options(argc, argv, all, usage, 0))
		usage_with_options_msg(usage, all, "unexpected argument '%s'", argv[0]);
	if (cmd->view.csv && cmd->view.json)
		usage_with_options_msg(usage, all, "--csv and --json exclude each other");
}

int mem_cmd__open(struct mem_cmd *cmd)
{
	mem_progress__init();
	cmd->reader = mem_reader__new(&cmd->input);
	return cmd->reader ? 0 : -EINVAL;
}

int mem_cmd__read(struct mem_cmd *cmd, mem_access_fn fn, void *priv)
{
	int err = mem_reader__run(cmd->reader, fn, priv);

	if (!err && (cmd->view.csv || cmd->view.json))
		mem_totals__print_notes(&cmd->reader->totals, stderr);
	return err;
}
