// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include "util/evlist.h"
#include "util/session.h"
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/heatmap/heatmap.h"
#include "mem/output/file.h"

static int check_virtual(struct evlist *evlist)
{
	if (__evlist__combined_sample_type(evlist) & PERF_SAMPLE_ADDR)
		return 0;

	pr_err("The recording has no virtual data addresses. Record with -d.\n");
	return -ENODATA;
}

static int write_heatmap(struct mem_reader *reader, bool virtual, struct mem_output *output,
			 u64 *drawn)
{
	struct perf_session *session = reader->session;
	struct mem_totals *totals = &reader->totals;
	struct mem_heatmap map;
	int err;

	mem_heatmap__init(&map, virtual, &session->header.env, totals);
	err = mem_reader__run(reader, mem_heatmap__add, &map) ?:
	      (virtual ? check_virtual(session->evlist) : 0) ?:
	      mem_heatmap__finish(&map);
	if (!err) {
		err = mem_heatmap__draw(&map, output->file);
		fflush(output->file);
	}

	err = err ?: mem_output__check(output);
	if (!err) {
		*drawn = map.samples;
		mem_totals__print_notes(totals, stderr);
		if (map.samples < totals->samples)
			mem_totals__print_excluded(totals, stderr);
	}
	mem_heatmap__exit(&map);
	return err;
}

int cmd_mem_heatmap(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem heatmap [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *mem };
	bool physical = false, virtual = false;
	const char *path = NULL;
	const struct option options[] = {
		OPT_STRING('o', "output", &path, "file", "output file name (default: heatmap.svg)"),
		OPT_BOOLEAN(0, "physical", &physical, "plot physical addresses, by node (default)"),
		OPT_BOOLEAN(0, "virtual", &virtual, "plot virtual addresses, by mapping"),
		OPT_END()
	};
	struct mem_output output;
	u64 drawn = 0;
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (physical && virtual)
		usage_with_options_msg(usage, options, "choose --physical or --virtual");

	path = path ?: "heatmap.svg";
	cmd.input.need_paddr = !virtual;
	if (mem_cmd__open(&cmd))
		return -EINVAL;
	if (mem_output__open(&output, path, mem_options__input(&cmd.input.mem)))
		return mem_reader__close(cmd.reader, -EIO);

	err = write_heatmap(cmd.reader, virtual, &output, &drawn);
	err = mem_output__close(&output, err, mem_reader__close(cmd.reader, err));
	if (!err)
		fprintf(stderr, "# Drew %" PRIu64 " samples to %s\n", drawn, output.name);
	return err;
}
