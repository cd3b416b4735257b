// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>
#include "util/evlist.h"
#include "util/session.h"
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/output/file.h"
#include "mem/report/export/export.h"
#include "mem/report/export/profile.h"

static int write_profile(struct mem_cmd *cmd, struct mem_structures *structures,
			 struct mem_output *output)
{
	const struct mem_totals *totals = &cmd->reader->totals;
	struct mem_pprof profile;
	int err;

	mem_pprof__init(&profile, structures);
	err = mem_cmd__read(cmd, mem_pprof__add, &profile) ?:
	      mem_pprof__write(&profile, output->file);
	if (!err)
		mem_totals__print_notes(totals, stderr);
	if (!err && profile.samples.nr < totals->samples)
		mem_totals__print_excluded(totals, stderr);
	mem_pprof__exit(&profile);
	return err;
}

static int write_rows(struct mem_cmd *cmd, struct mem_structures *structures,
		      struct mem_output *output)
{
	struct mem_export export = {
		.reader = cmd->reader, .structures = structures, .output = output,
		.json = cmd->view.json,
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

static int write_output(struct mem_cmd *cmd, struct mem_output *output, bool pprof)
{
	struct mem_names *names = mem_names__new(&cmd->reader->symbols);
	struct mem_structures structures;
	int err;

	if (!names)
		return -ENOMEM;
	mem_structures__init(&structures, cmd->reader, names);
	structures.splits_stacks = true;
	err = (pprof ? write_profile : write_rows)(cmd, &structures, output);
	mem_structures__exit(&structures);
	mem_names__delete(names);
	return err;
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
	struct mem_output output;
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	path = path ?: "-";
	if (pprof && (cmd.view.csv || cmd.view.json))
		usage_with_options_msg(usage, options, "--pprof excludes --csv and --json");
	if (!pprof && !cmd.view.csv && !cmd.view.json) {
		cmd.view.json = has_extension(path, "json");
		pprof = has_extension(path, "pprof") || !fnmatch("*.pb.gz", path, 0);
		cmd.view.csv = !cmd.view.json && !pprof;
	}
	if (pprof && !strcmp(path, "-") && isatty(STDOUT_FILENO)) {
		pr_err("A profile is not text. Name a file for it, as in -o data.pb.gz.\n");
		return -EINVAL;
	}

	cmd.input.all_samples = !pprof;
	if (mem_cmd__open(&cmd))
		return -EINVAL;
	if (mem_output__open(&output, path, mem_options__input(&cmd.input.mem)))
		return mem_reader__close(cmd.reader, -EIO);

	err = write_output(&cmd, &output, pprof);
	return mem_output__close(&output, err, mem_reader__close(cmd.reader, err));
}
