// SPDX-License-Identifier: GPL-2.0
/* Frees what was decompressed from a "perf record -z" file, once it is delivered. */
#include <limits.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include "util/data.h"
#include "util/data/decomp-release.h"
#include "util/ordered-events.h"
#include "util/session.h"

/* A run is in the order of the file. */
static u64 lowest_queued_offset(const struct ordered_events *oe)
{
	u64 offset = ULLONG_MAX;

	for (size_t i = 0; i < oe->nr_runs; i++)
		offset = min(offset, oe->runs[i].first->file_offset);
	return offset;
}

int perf_event__finish_round_and_release(const struct perf_tool *tool, union perf_event *event,
					 struct ordered_events *oe)
{
	struct perf_session *session = container_of(oe, struct perf_session, ordered_events);
	struct decomp_data *data = session->active_decomp;
	int err = perf_event__process_finished_round(tool, event, oe);
	u64 needed;

	/* The offsets of a folder's files can't be compared. */
	if (err || perf_data__is_dir(session->data))
		return err;

	/* A record has the offset of the block that it came from. The last is still being read. */
	needed = lowest_queued_offset(oe);
	while (data->decomp != data->decomp_last && data->decomp->file_pos < needed) {
		struct decomp *done = data->decomp;

		data->decomp = done->next;
		munmap(done, done->mmap_len);
	}
	return 0;
}
