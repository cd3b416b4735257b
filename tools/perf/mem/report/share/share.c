// SPDX-License-Identifier: GPL-2.0
/* The steps from the samples that were collected to ranked findings. */
#include <stdlib.h>
#include "mem/report/share/share.h"

int share__analyse(struct share *share)
{
	int err = share__finish(share) ?: share__identify(share) ?: share__sift_firsts(share) ?:
		  share__find_lines(share) ?: share__judge_lines(share) ?:
		  share__find_findings(share);

	if (err)
		return err;
	share->false_percent = share__false_percent(share);
	share__filter_lines(share);
	return share__find_pairs(share) ?: share__rank(share);
}

void share__exit(struct share *share)
{
	mem_names__delete(share->names);
	mem_set__exit(&share->stays);
	mem_set__exit(&share->touches);
	mem_set__exit(&share->firsts);
	mem_set__exit(&share->actors);
	mem_set__exit(&share->jobs);
	mem_set__exit(&share->tallies);
	mem_array__free(share->fates);
	mem_array__free(share->members);
	mem_array__free(share->lines);
	mem_array__free(share->findings);
	free(share->backlog);
	free(share->seats);
	free(share->task_costs);
	free(share->task_clocks);
	free(share->in_lines);
	free(share->pairs);
}
