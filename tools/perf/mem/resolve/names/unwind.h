/* SPDX-License-Identifier: GPL-2.0 */
/* Return addresses from a sample's registers and stack, as --call-graph dwarf records them. */
#ifndef __PERF_MEM_NAMES_UNWIND_H
#define __PERF_MEM_NAMES_UNWIND_H

#include "util/mem/compat.h"
#include "mem/resolve/code/code.h"

struct unwind {
	struct codes *codes;
	const struct perf_sample *sample;
	u64 stack_start;
	u64 ip, sp, fp, link;	/* 0 if unknown */
	bool in_caller;
};

#if HAS_LIBDW
bool unwind__start(struct unwind *unwind, struct codes *codes, const struct perf_sample *sample);
/* Moves to the caller. @mapping is that of the present IP. */
bool unwind__step(struct unwind *unwind, struct mem_mapping *mapping);
void unwinder__delete(struct unwinder *unwinder);
#else
static inline bool unwind__start(struct unwind *unwind __maybe_unused,
				 struct codes *codes __maybe_unused,
				 const struct perf_sample *sample __maybe_unused)
{
	return false;
}

static inline bool unwind__step(struct unwind *unwind __maybe_unused,
				struct mem_mapping *mapping __maybe_unused)
{
	return false;
}

static inline void unwinder__delete(struct unwinder *unwinder __maybe_unused)
{
}
#endif

#endif /* __PERF_MEM_NAMES_UNWIND_H */
