// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/nodes/nodes.h"

static int count(struct mem_cmd *cmd, struct mem_nodes *nodes, enum mem_grouping grouping)
{
	mem_nodes__init(nodes, cmd->reader, grouping, cmd->baseline);
	return mem_cmd__read(cmd, mem_nodes__add, nodes) ?:
	       (grouping == MEM_BY_SITE ? mem_cmd__need_sites(cmd) : 0) ?: mem_nodes__finish(nodes);
}

static int parse_by(const struct option *option, const char *word, int unset)
{
	static const char * const words[] = {
		[MEM_BY_NODE] = "node", [MEM_BY_THREAD] = "thread", [MEM_BY_SITE] = "site",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		*(enum mem_grouping *)option->value = i;
		if (unset || !strcmp(word, words[i]))
			return 0;
	}
	pr_err("--by takes node, thread or site, not '%s'.\n", word);
	return -EINVAL;
}

int cmd_mem_nodes(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem nodes [<options>]", NULL };
	struct mem_cmd cmd = { .input = { .mem = *mem, .need_paddr = true }, .has_tables = true };
	enum mem_grouping grouping = MEM_BY_NODE;
	const struct option options[] = {
		OPT_CALLBACK(0, "by", &grouping, "node|thread|site",
			     "also group by thread, or by allocation site", parse_by),
		OPT_END()
	};
	struct mem_nodes nodes, before = {};
	struct mem_cmd baseline = {};
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (mem_cmd__open(&cmd))
		return -EINVAL;

	err = count(&cmd, &nodes, grouping);
	if (!err && cmd.baseline) {
		nodes.comparison.changes = &cmd.changes;
		err = mem_cmd__open_baseline(&cmd, &baseline) ?:
		      count(&baseline, &before, grouping) ?:
		      mem_attribution__compare(&before.attribution, &nodes.attribution,
					       &cmd.changes);
	}
	err = err ?: mem_nodes__print(&nodes, &cmd.view);
	mem_nodes__exit(&before);
	mem_nodes__exit(&nodes);
	return mem_cmd__close(&cmd, &baseline, err);
}
