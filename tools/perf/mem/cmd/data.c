// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/data/data.h"

static int count(struct mem_cmd *cmd, struct mem_data *data)
{
	return mem_data__init(data, cmd->reader) ?: mem_cmd__read(cmd, mem_data__add, data) ?:
	       mem_data__finish(data);
}

int cmd_mem_data(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem data [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *mem, .has_tables = true };
	const struct option options[] = { OPT_END() };
	struct mem_data data, before = {};
	struct mem_cmd baseline = {};
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (mem_cmd__open(&cmd))
		return -EINVAL;

	err = count(&cmd, &data);
	if (!err && cmd.baseline)
		err = mem_cmd__open_baseline(&cmd, &baseline) ?: count(&baseline, &before) ?:
		      mem_data__compare(&before, &data, &cmd.changes);
	err = err ?: mem_data__print(&data, &cmd.view);
	mem_data__exit(&before);
	mem_data__exit(&data);
	return mem_cmd__close(&cmd, &baseline, err);
}
