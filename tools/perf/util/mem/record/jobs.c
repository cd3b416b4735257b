// SPDX-License-Identifier: GPL-2.0
/*
 * The registers that tell one job from another, where threads take turns to run them.
 *
 * Outside Go's own code the goroutine's register holds anything, a secret too. So it
 * is written as half of a hash, under a random key that is never stored.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/bits.h>
#include <sys/random.h>
#include "util/debug.h"
#include "util/env.h"
#include "util/mem/compat.h"
#include "util/mem/record/jobs.h"
#include "util/mem/record/part.h"

struct job_hasher {
	const struct mem_recording *recording;
	u64 bit;			/* of the register, in a mask */
	u64 key[4];
};

/* Go keeps the address of the running goroutine in r14, and on arm64 in x28. */
const struct mem_job_regs *mem_job_regs__find(struct perf_env *env)
{
	static const struct mem_job_regs x86 = { .sp = 7, .goroutine = 22 };
	static const struct mem_job_regs arm64 = { .sp = 31, .goroutine = 28 };
	const char *arch = perf_env__arch(env) ?: "";

	return !strcmp(arch, "x86") ? &x86 : !strcmp(arch, "arm64") ? &arm64 : NULL;
}

void evsel__sample_job_regs(struct evsel *evsel, const struct record_opts *opts)
{
	const struct mem_job_regs *regs = mem_job_regs__find(NULL);

	if (!regs || opts->sample_user_regs)
		return;
	evsel->core.attr.sample_regs_user |= BIT_ULL(regs->sp) | BIT_ULL(regs->goroutine);
	evsel__set_sample_bit(evsel, REGS_USER);
}

static int jobs_create(void **part, struct mem_recording *recording)
{
	const struct mem_job_regs *regs = mem_job_regs__find(NULL);
	struct job_hasher *hasher;
	struct evsel *evsel;
	u64 ours = 0;

	/* The user's own choice of registers has not got to the events yet. */
	evlist__for_each_entry(recording->evlist, evsel)
		ours |= evsel->core.attr.sample_regs_user;
	if (!regs || !(ours & BIT_ULL(regs->goroutine)))
		return 0;

	hasher = malloc(sizeof(*hasher));
	if (!hasher || getrandom(hasher->key, sizeof(hasher->key), 0) != sizeof(hasher->key)) {
		pr_err("Can't get a random key: %m\n");
		free(hasher);
		return -EIO;
	}
	hasher->recording = recording;
	hasher->bit = BIT_ULL(regs->goroutine);
	*part = hasher;
	return 0;
}

static u64 hash(const struct job_hasher *hasher, u64 value)
{
	for (size_t i = 0; i < ARRAY_SIZE(hasher->key); i++) {
		value = (value ^ hasher->key[i]) * 0x9e3779b97f4a7c15ULL;
		value ^= value >> 29;
	}
	return value >> 32 ?: 1;
}

static int jobs_see_records(void *part, void *records, size_t size)
{
	const struct job_hasher *hasher = part;
	union perf_event *event;

	mem_records__for_each(event, records, size) {
		const struct regs_dump *dump;
		struct perf_sample sample;

		if (event->header.type != PERF_RECORD_SAMPLE)
			continue;
		perf_sample__init(&sample, /*all=*/true);
		evlist__parse_sample(hasher->recording->evlist, event, &sample);
		dump = perf_sample__regs(&sample);

		/* Who asks for a copy of the stack needs the registers to unwind it. */
		if (dump && dump->abi && (dump->mask & hasher->bit) && !sample.user_stack.offset) {
			u64 *value = &dump->regs[hweight64(dump->mask & (hasher->bit - 1))];

			*value = *value ? hash(hasher, *value) : 0;
		}
		perf_sample__exit(&sample);
	}
	return 0;
}

const struct mem_part_ops mem_part_jobs = {
	.create		= jobs_create,
	.see_records	= jobs_see_records,
	.destroy	= free,
};
