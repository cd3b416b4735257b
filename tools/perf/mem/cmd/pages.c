// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/pages/pages.h"

static int count(struct mem_cmd *cmd, struct mem_pages *pages, bool by_site)
{
	mem_pages__init(pages, cmd->reader);
	return mem_cmd__read(cmd, mem_pages__add, pages) ?: mem_cmd__need_vaddr(cmd) ?:
	       mem_cmd__need(cmd, PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_PHYS_ADDR, "page sizes",
			     "--page-size or --phys-data") ?:
	       (by_site ? mem_cmd__need_sites(cmd) : 0) ?: mem_pages__finish(pages);
}

static int parse_by(const struct option *option, const char *word, int unset)
{
	*(bool *)option->value = !unset && !strcmp(word, "site");
	if (unset || !strcmp(word, "site") || !strcmp(word, "mapping"))
		return 0;

	pr_err("--by takes mapping or site, not '%s'.\n", word);
	return -EINVAL;
}

int cmd_mem_pages(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem pages [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *mem, .has_tables = true };
	bool by_site = false;
	const struct option options[] = {
		OPT_CALLBACK(0, "by", &by_site, "mapping|site", "what the rows of the CSV are",
			     parse_by),
		OPT_END()
	};
	struct mem_pages pages, before = {};
	struct mem_cmd baseline = {};
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (mem_cmd__open(&cmd))
		return -EINVAL;

	err = count(&cmd, &pages, by_site);
	if (!err && cmd.baseline) {
		pages.comparison.changes = &cmd.changes;
		err = mem_cmd__open_baseline(&cmd, &baseline) ?:
		      count(&baseline, &before, by_site) ?:
		      mem_attribution__compare(&before.attribution, &pages.attribution,
					       &cmd.changes);
	}
	err = err ?: mem_pages__print(&pages, &cmd.view, by_site);
	mem_pages__exit(&before);
	mem_pages__exit(&pages);
	return mem_cmd__close(&cmd, &baseline, err);
}
