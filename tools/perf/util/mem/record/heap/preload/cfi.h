/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_CFI_H
#define __PERF_HEAP_CFI_H

#include <stdbool.h>
#include <stdint.h>

/* How to get from a call to the caller's frame. The CFA is the caller's stack pointer. */
struct frame_rule {
	bool	from_fp;	/* the CFA is the frame pointer, not the stack pointer, ... */
	int64_t	cfa_offset;	/* ... plus this */
	int64_t	ra_offset;	/* from the CFA to the return address */
	int64_t	fp_offset;	/* to the caller's frame pointer; 0 if it is unchanged */
};

/* False for the outermost frame, and for one that needs more than such a rule. */
bool cfi__find_rule(const void *eh_frame_hdr, uintptr_t pc, struct frame_rule *rule);

#endif /* __PERF_HEAP_CFI_H */
