// SPDX-License-Identifier: GPL-2.0
/* The event queue is a stable sort by time, however its input is cut into runs. */
#include <stdlib.h>
#include <linux/kernel.h>
#include "tests.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/ordered-events.h"

#define NR_ROUNDS	20
#define ROUND_TIME	1000

struct delivery {
	u64	count;
	u64	time, serial;	/* of the last event */
	u64	misplaced;
};

static int deliver(struct ordered_events *oe, struct ordered_event *event)
{
	struct delivery *seen = oe->data;

	if (event->timestamp < seen->time ||
	    (event->timestamp == seen->time && event->file_offset <= seen->serial))
		seen->misplaced++;
	seen->time = event->timestamp;
	seen->serial = event->file_offset;
	seen->count++;
	return 0;
}

/* Each buffer runs on into the time of the next round, as when it is read late. */
static int check_queue(int nr_buffers, int max_step)
{
	static union perf_event event;
	struct ordered_events oe = {};
	struct delivery seen = {};
	u64 queued = 0, before_final;
	int err = 0;

	ordered_events__init(&oe, deliver, &seen);
	for (u64 start = 1; start < NR_ROUNDS * ROUND_TIME; start += ROUND_TIME) {
		u64 end = start + ROUND_TIME * 3 / 2;

		for (int buffer = 0; buffer < nr_buffers; buffer++) {
			for (u64 time = start; (time += random() % max_step) < end;)
				err |= ordered_events__queue(&oe, &event, time, ++queued, NULL);
		}
		err |= ordered_events__flush(&oe, OE_FLUSH__ROUND);
	}
	before_final = seen.count;
	err |= ordered_events__flush(&oe, OE_FLUSH__FINAL);
	ordered_events__free(&oe);

	TEST_ASSERT_VAL("queueing failed", !err);
	TEST_ASSERT_VAL("rounds deliver nothing", before_final > queued / 2);
	TEST_ASSERT_VAL("rounds deliver too much", before_final < queued);
	TEST_ASSERT_VAL("events were lost", seen.count == queued);
	TEST_ASSERT_VAL("events are out of order", !seen.misplaced);
	return TEST_OK;
}

static int test__ordered_events(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	srandom(1);
	return check_queue(1, 3) ?: check_queue(7, 10) ?: check_queue(300, 2 * ROUND_TIME);
}

DEFINE_SUITE("Merge of the event queue", ordered_events);
