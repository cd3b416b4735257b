// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "util/session.h"
#include "mem/cmd/commands.h"
#include "mem/report/nodes/nodes.h"
#include "mem/read/reader.h"

int cmd_mem_nodes(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem nodes [<options>]", NULL };
	struct mem_report_opts opts = { .mem = *mem, .has_tables = true, .need_paddr = true };
	const struct option options[] = {
		OPT_END()
	};
	struct mem_reader *reader;
	struct mem_nodes nodes;
	int err;

	mem_report_opts__parse(&opts, argc, argv, options, usage);
	reader = mem_reader__new(&opts);
	if (!reader)
		return -EINVAL;

	mem_nodes__init(&nodes, &mem_reader__session(reader)->header.env,
			mem_reader__totals(reader));
	err = mem_reader__run(reader, mem_nodes__add, &nodes) ?:
	      mem_nodes__finish(&nodes) ?:
	      mem_nodes__print(&nodes, &opts);
	mem_nodes__exit(&nodes);
	return mem_reader__close(reader, err);
}
