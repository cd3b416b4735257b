// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "util/evlist.h"
#include "util/session.h"
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/pages/pages.h"

static int check_fields(struct evlist *evlist)
{
	u64 fields = __evlist__combined_sample_type(evlist);

	if (!(fields & PERF_SAMPLE_ADDR))
		pr_err("The recording has no virtual data addresses. Record with -d.\n");
	else if (!(fields & (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_PHYS_ADDR)))
		pr_err("The recording has no page sizes. Record with --data-page-size or --phys-data.\n");
	else
		return 0;
	return -ENODATA;
}

int cmd_mem_pages(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = { "perf mem pages [<options>]", NULL };
	struct mem_cmd cmd = { .input.mem = *mem, .has_tables = true };
	const struct option options[] = { OPT_END() };
	struct mem_pages pages;
	int err;

	mem_cmd__parse(&cmd, argc, argv, options, usage);
	if (mem_cmd__open(&cmd))
		return -EINVAL;

	mem_pages__init(&pages);
	err = mem_cmd__read(&cmd, mem_pages__add, &pages) ?:
	      check_fields(cmd.reader->session->evlist) ?:
	      mem_pages__finish(&pages) ?:
	      mem_pages__print(&pages, &cmd.reader->totals, &cmd.view);
	mem_pages__exit(&pages);
	return mem_reader__close(cmd.reader, err);
}
