// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "util/evlist.h"
#include "util/session.h"
#include "util/symbol.h"
#include "mem/cmd/steps.h"
#include "mem/output/progress.h"

static int parse_file(const struct option *opt, const char *path, int unset)
{
	*(const char **)opt->value = unset ? NULL : path;
	if (unset || !access(path, R_OK))
		return 0;

	pr_err("Can't read %s: %m\n", path);
	return -1;
}

static int parse_symfs(const struct option *opt, const char *path, int unset)
{
	struct stat st;

	*(bool *)opt->value = !unset;
	if (unset) {
		symbol_conf.symfs = "";
		return 0;
	}
	if (!stat(path, &st) && S_ISDIR(st.st_mode))
		return symbol__config_symfs(opt, path, unset);

	pr_err("%s is not a directory.\n", path);
	return -1;
}

int mem_cmd__parse(struct mem_cmd *cmd, int argc, const char **argv,
		   const struct option *options, const char * const *usage)
{
	struct mem_options *mem = &cmd->input.mem;
	/* A parent is searched later, so these make no abbreviation ambiguous. */
	const struct option more[] = {
		OPT_CALLBACK(0, "tid", &mem->tids, "tid[,tid...]", "only consider these threads",
			     mem_options__parse_list),
		OPT_CALLBACK(0, "comm", &mem->comms, "name[,name...]",
			     "only consider the threads or processes of these names",
			     mem_options__parse_list),
		OPT_CALLBACK(0, "symfs", &cmd->input.has_symfs, "directory",
			     "look for the recorded files under this directory", parse_symfs),
		OPT_CALLBACK('k', "vmlinux", &symbol_conf.vmlinux_name, "file",
			     "the recorded kernel's image", parse_file),
		OPT_CALLBACK(0, "kallsyms", &symbol_conf.kallsyms_name, "file",
			     "a copy of the recorded kernel's /proc/kallsyms", parse_file),
		OPT_PARENT(options)
	};
	const struct option input[] = {
		OPT_STRING('i', "input", &mem->input_name, "file", "input file name"),
		OPT_BOOLEAN('f', "force", &mem->force, "don't complain, do it"),
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPT_CALLBACK(0, "pid", &mem->pids, "pid[,pid...]", "only consider these processes",
			     mem_options__parse_list),
		OPT_CALLBACK('C', "cpu", &mem->cpu_list, "cpu", "only consider these CPUs",
			     mem_options__parse_list),
		OPT_CALLBACK(0, "time", &mem->time, "str", "time span of interest (start,stop)",
			     mem_options__parse_time),
		OPT_CALLBACK('t', "type", &mem->operation, "type",
			     "only consider these operations (load,store)",
			     mem_options__parse_type),
		OPT_PARENT(more)
	};
	const struct option tables[] = {
		OPT_BOOLEAN(0, "stdio", &cmd->view.stdio, "print a table, even on a terminal"),
		OPT_BOOLEAN(0, "all", &cmd->view.all, "print all rows, not only the top ones"),
		OPT_BOOLEAN(0, "csv", &cmd->view.csv, "print all rows as CSV"),
		OPT_BOOLEAN(0, "json", &cmd->view.json, "print all rows as JSON"),
		OPT_STRING(0, "baseline", &cmd->baseline, "file",
			   "compare with this earlier recording"),
		OPT_PARENT(input)
	};
	const struct option *all = cmd->has_tables ? tables : input;

	argc = parse_options(argc, argv, all, usage,
			     cmd->has_command ? PARSE_OPT_STOP_AT_NON_OPTION : 0);
	if (argc && !cmd->has_command)
		usage_with_options_msg(usage, all, "unexpected argument '%s'", argv[0]);
	if (cmd->view.csv && cmd->view.json)
		usage_with_options_msg(usage, all, "--csv and --json exclude each other");
	return argc;
}

int mem_cmd__open(struct mem_cmd *cmd)
{
	const char *input = mem_options__input(&cmd->input.mem);

	mem_progress__init();
	cmd->reader = mem_reader__new(&cmd->input);
	if (!cmd->reader)
		return -EINVAL;
	if (cmd->has_tables)
		mem_output__protect(STDOUT_FILENO, input);
	if (cmd->output_name && mem_output__open(&cmd->output, cmd->output_name, input))
		return mem_reader__close(cmd->reader, -EIO);
	return 0;
}

int mem_cmd__open_baseline(const struct mem_cmd *cmd, struct mem_cmd *baseline)
{
	if (!*cmd->baseline) {
		pr_err("--baseline needs the name of a recording.\n");
		return -EINVAL;
	}
	if (!strcmp(cmd->baseline, "-") && !strcmp(mem_options__input(&cmd->input.mem), "-")) {
		pr_err("Only one of the two recordings can come from standard input.\n");
		return -EINVAL;
	}

	*baseline = *cmd;
	baseline->input.mem.input_name = cmd->baseline;
	baseline->is_baseline = true;
	return mem_cmd__open(baseline);
}

static void print_baseline_notes(const struct mem_cmd *cmd)
{
	const struct mem_totals *totals = &cmd->reader->totals;

	if (totals->why_empty)
		fprintf(stderr, "# Baseline: %s\n", totals->why_empty);
	if (totals->lost)
		fprintf(stderr, "# Baseline: %" PRIu64 " more samples were lost while recording.\n",
			totals->lost);
}

int mem_cmd__read(struct mem_cmd *cmd, mem_access_fn fn, void *priv)
{
	int err = mem_reader__run(cmd->reader, fn, priv);

	if (err && cmd->is_baseline)
		pr_err("The baseline, %s, can't be used.\n", cmd->baseline);
	else if (cmd->is_baseline)
		print_baseline_notes(cmd);
	else if (!err && (cmd->view.csv || cmd->view.json))
		mem_totals__print_notes(&cmd->reader->totals, stderr);
	return err;
}

int mem_cmd__need(const struct mem_cmd *cmd, u64 fields, const char *what, const char *option)
{
	if (__evlist__combined_sample_type(cmd->reader->session->evlist) & fields)
		return 0;

	pr_err("The %s has no %s. Record with %s.\n", cmd->is_baseline ? "baseline" : "recording",
	       what, option);
	return -ENODATA;
}

int mem_cmd__need_sites(const struct mem_cmd *cmd)
{
	if (cmd->reader->totals.heap.recorded)
		return 0;
	return mem_cmd__need(cmd, 0, "allocation sites", "--heap");
}

int mem_cmd__close(struct mem_cmd *cmd, struct mem_cmd *baseline, int err)
{
	int status;

	mem_changes__exit(&cmd->changes);
	/* An error is explained once. */
	if (baseline && baseline->reader && mem_reader__close(baseline->reader, err))
		err = -EINVAL;
	status = mem_reader__close(cmd->reader, err);
	return cmd->output_name ? mem_output__close(&cmd->output, err, status) : status;
}
