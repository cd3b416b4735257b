// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/nodes/nodes.h"

static int check_sites(const struct mem_cmd *cmd, enum mem_grouping grouping)
{
	if (grouping != MEM_BY_SITE || cmd->reader->totals.heap.recorded)
		return 0;

	pr_err("The %s has no allocation sites. Record with --heap.\n",
	       cmd->is_baseline ? "baseline" : "recording");
	return -ENODATA;
}

static int count(struct mem_cmd *cmd, struct mem_nodes *nodes, enum mem_grouping grouping)
{
	mem_nodes__init(nodes, cmd->reader, grouping, cmd->baseline);
	return mem_cmd__read(cmd, mem_nodes__add, nodes) ?: check_sites(cmd, grouping) ?:
	       mem_nodes__finish(nodes);
}

static int print_compared(const struct mem_cmd *cmd, struct mem_nodes *nodes)
{
	struct mem_changes changes = {};
	struct mem_cmd baseline;
	struct mem_nodes before;
	int err;

	if (mem_cmd__open_baseline(cmd, &baseline))
		return -EINVAL;

	nodes->comparison.changes = &changes;
	err = count(&baseline, &before, nodes->grouping) ?:
	      mem_attribution__compare(&before.attribution, &nodes->attribution, &changes) ?:
	      mem_nodes__print(nodes, &cmd->view);
	nodes->comparison.changes = NULL;
	mem_changes__exit(&changes);
	mem_nodes__exit(&before);
	return mem_reader__close(baseline.reader, err) ? -EINVAL : 0;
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
	struct mem_cmd cmd = {
		.input		= { .mem = *mem, .need_paddr = true },
		.has_tables	= true,
		.has_baseline	= true,
	};
	enum mem_grouping grouping = MEM_BY_NODE;
	const struct option options[] = {
		OPT_CALLBACK(0, "by", &grouping, "node|thread|site",
			     "also group by thread, or by allocation site", parse_by),
		OPT_END()
	};
	struct mem_nodes nodes;
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (mem_cmd__open(&cmd))
		return -EINVAL;

	err = count(&cmd, &nodes, grouping);
	if (!err)
		err = cmd.baseline ? print_compared(&cmd, &nodes) :
				     mem_nodes__print(&nodes, &cmd.view);
	mem_nodes__exit(&nodes);
	return mem_reader__close(cmd.reader, err);
}
