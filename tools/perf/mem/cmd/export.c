// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include "util/evlist.h"
#include "util/session.h"
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/output/file.h"
#include "mem/report/export/export.h"

static int write_rows(struct mem_cmd *cmd, struct mem_output *output)
{
	struct mem_export export = {
		.reader = cmd->reader, .output = output, .json = cmd->view.json,
	};
	const struct mem_totals *totals = &cmd->reader->totals;
	int err = mem_cmd__read(cmd, mem_export__add, &export);
	struct evlist *evlist = cmd->reader->session->evlist;

	mem_export__exit(&export);
	if (err)
		return err;

	mem_export__finish(&export);
	if (export.rows < totals->samples)
		mem_totals__print_excluded(totals, stderr);
	if (!(__evlist__combined_sample_type(evlist) & PERF_SAMPLE_PHYS_ADDR))
		pr_warning("The recording has no physical addresses. Record with --phys-data.\n");
	return 0;
}

static bool is_named_json(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && !strchr(dot, '/') && strcasestr(dot, "json");
}

int cmd_mem_export(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem export [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *mem, .input.all_samples = true };
	const char *path = NULL;
	const struct option options[] = {
		OPT_STRING('o', "output", &path, "file", "output file name (default: stdout)"),
		OPT_BOOLEAN(0, "csv", &cmd.view.csv,
			    "write CSV (default, unless -o ends in .jsonl)"),
		OPT_BOOLEAN(0, "json", &cmd.view.json, "write JSON Lines"),
		OPT_BOOLEAN(0, "jsonl", &cmd.view.json, "the same as --json"),
		OPT_END()
	};
	struct mem_output output;
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	path = path ?: "-";
	cmd.view.json |= !cmd.view.csv && is_named_json(path);
	cmd.view.csv = !cmd.view.json;

	if (mem_cmd__open(&cmd))
		return -EINVAL;
	if (mem_output__open(&output, path, mem_options__input(&cmd.input.mem)))
		return mem_reader__close(cmd.reader, -EIO);

	err = write_rows(&cmd, &output);
	return mem_output__close(&output, err, mem_reader__close(cmd.reader, err));
}
