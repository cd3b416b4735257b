// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "util/arm-spe-decoder/arm-spe-decoder.h"
#include "util/arm-spe-decoder/arm-spe-framing.h"
#include "util/mem/record/heap/spe.h"

static int next_spe_buffer(struct arm_spe_buffer *buffer, void *priv)
{
	struct arm_spe_buffer *whole = priv;

	*buffer = *whole;
	whole->len = 0;
	return 0;
}

/* SPE tells no process, so an access counts for each that has a block there. */
void heap_tracker__spe(struct heap_tracker *tracker, const void *data, size_t size)
{
	struct arm_spe_buffer whole = { .buf = data, .len = size };
	struct arm_spe_damage damage = {};
	struct arm_spe_params params = {
		.get_trace	= next_spe_buffer,
		.data		= &whole,
		.damage		= &damage,
	};
	struct arm_spe_decoder *decoder = arm_spe_decoder_new(&params);
	int got;

	if (!decoder) {
		tracker->writer.carrier.err = -ENOMEM;
		return;
	}

	while ((got = arm_spe_decode(decoder))) {
		const struct arm_spe_record *record = &decoder->record;
		u64 time = tsc_to_perf_time(record->timestamp, &tracker->rings.clock.counter);

		if (got > 0 && (s64)record->virt_addr > 0 && record->timestamp)
			heap_tracker__sample(tracker, HEAP_ANY_PID, record->virt_addr, time);
	}
	arm_spe_decoder_free(decoder);
}
