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

static int compare(const struct mem_cmd *cmd, struct mem_data *data)
{
	struct mem_cmd baseline;
	struct mem_data before;
	int err;

	if (mem_cmd__open_baseline(cmd, &baseline))
		return -EINVAL;

	err = count(&baseline, &before) ?: mem_data__compare(&before, data, data->changes) ?:
	      mem_data__print(data, &cmd->view);
	mem_data__exit(&before);
	return mem_reader__close(baseline.reader, err) ? -EINVAL : 0;
}

int cmd_mem_data(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem data [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *mem, .has_tables = true, .has_baseline = true };
	const struct option options[] = { OPT_END() };
	struct mem_data_changes changes = {};
	struct mem_data data;
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (mem_cmd__open(&cmd))
		return -EINVAL;

	err = count(&cmd, &data);
	data.changes = cmd.baseline ? &changes : NULL;
	if (!err)
		err = cmd.baseline ? compare(&cmd, &data) : mem_data__print(&data, &cmd.view);
	mem_changes__exit(&changes.changes);
	mem_data__exit(&data);
	return mem_reader__close(cmd.reader, err);
}
