// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include "util/session.h"
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/heatmap/heatmap.h"

int cmd_mem_heatmap(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem heatmap [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *mem };
	bool physical = false, virtual = false;
	const struct option options[] = {
		OPT_STRING('o', "output", &cmd.output_name, "file",
			   "output file name (default: heatmap.svg)"),
		OPT_BOOLEAN(0, "physical", &physical, "plot physical addresses, by node (default)"),
		OPT_BOOLEAN(0, "virtual", &virtual, "plot virtual addresses, by mapping"),
		OPT_END()
	};
	struct mem_heatmap map;
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (physical && virtual)
		usage_with_options_msg(usage, options, "choose --physical or --virtual");

	cmd.output_name = cmd.output_name ?: "heatmap.svg";
	cmd.input.need_paddr = !virtual;
	if (mem_cmd__open(&cmd))
		return -EINVAL;

	mem_heatmap__init(&map, virtual, &cmd.reader->session->header.env, &cmd.reader->totals);
	err = mem_cmd__read(&cmd, mem_heatmap__add, &map) ?:
	      (virtual ? mem_cmd__need_vaddr(&cmd) : 0) ?:
	      mem_heatmap__finish(&map) ?: mem_heatmap__draw(&map, cmd.output.file);
	fflush(cmd.output.file);
	err = err ?: mem_output__check(&cmd.output);
	if (!err)
		mem_totals__remark(map.totals);
	mem_heatmap__exit(&map);

	err = mem_cmd__close(&cmd, NULL, err);
	if (!err)
		fprintf(stderr, "# Drew %" PRIu64 " samples to %s\n", map.samples, cmd.output.name);
	return err;
}
