// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/export/export.h"
#include "mem/structures/structures.h"

static int write_output(struct mem_cmd *cmd, bool pprof)
{
	struct mem_names *names = mem_names__new(&cmd->reader->symbols);
	struct mem_structures structures;
	int err;

	if (!names)
		return -ENOMEM;
	mem_structures__init(&structures, cmd->reader, names);
	structures.splits_stacks = true;
	err = pprof ? mem_export__profile(&structures, cmd->output.file) :
		      mem_export__rows(&structures, &cmd->output, cmd->view.json);
	mem_structures__exit(&structures);
	mem_names__delete(names);
	if (err)
		return err;

	mem_totals__remark(&cmd->reader->totals);
	/* Only a warning: the other columns are of use without. */
	if (!pprof)
		mem_cmd__need(cmd, PERF_SAMPLE_PHYS_ADDR, "physical addresses", "--phys-data");
	return 0;
}

/* ".jsonl" and ".ndjson" both have "json". */
static bool has_extension(const char *path, const char *word)
{
	const char *dot = strrchr(path, '.');

	return dot && !strchr(dot, '/') && strcasestr(dot, word);
}

int cmd_mem_export(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem export [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *mem };
	const char *path = NULL;
	bool pprof = false;
	const struct option options[] = {
		OPT_STRING('o', "output", &path, "file", "output file name (default: stdout)"),
		OPT_BOOLEAN(0, "csv", &cmd.view.csv,
			    "write CSV (default, unless -o ends in .jsonl)"),
		OPT_BOOLEAN(0, "json", &cmd.view.json, "write JSON Lines"),
		OPT_BOOLEAN(0, "jsonl", &cmd.view.json, "the same as --json"),
		OPT_BOOLEAN(0, "pprof", &pprof, "write a profile of the data, for go tool pprof"),
		OPT_END()
	};

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	path = path ?: "-";
	if (pprof && (cmd.view.csv || cmd.view.json))
		usage_with_options_msg(usage, options, "--pprof excludes --csv and --json");
	if (!pprof && !cmd.view.csv && !cmd.view.json) {
		cmd.view.json = has_extension(path, "json");
		pprof = has_extension(path, "pprof") || !fnmatch("*.pb.gz", path, 0);
	}
	if (pprof && !strcmp(path, "-") && isatty(STDOUT_FILENO)) {
		pr_err("A profile is not text. Name a file for it, as in -o data.pb.gz.\n");
		return -EINVAL;
	}

	cmd.output_name = path;
	cmd.input.all_samples = !pprof;
	if (mem_cmd__open(&cmd))
		return -EINVAL;
	return mem_cmd__close(&cmd, NULL, write_output(&cmd, pprof));
}
