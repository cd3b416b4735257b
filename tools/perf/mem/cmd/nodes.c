// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "util/session.h"
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/nodes/nodes.h"

int cmd_mem_nodes(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem nodes [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *mem, .has_tables = true, .input.need_paddr = true };
	const struct option options[] = { OPT_END() };
	struct mem_nodes nodes;
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (mem_cmd__open(&cmd))
		return -EINVAL;

	mem_nodes__init(&nodes, &cmd.reader->session->header.env, &cmd.reader->totals);
	err = mem_cmd__read(&cmd, mem_nodes__add, &nodes) ?:
	      mem_nodes__finish(&nodes) ?:
	      mem_nodes__print(&nodes, &cmd.view);
	mem_nodes__exit(&nodes);
	return mem_reader__close(cmd.reader, err);
}
