/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_SETUP_H
#define __PERF_HEAP_SETUP_H

#include "send.h"

extern bool library_is_set_up __hidden;

void set_up_library(void);

/*
 * Each hook starts with this, since the constructors of other libraries run before
 * ours. If it is false, the hook jumps to its next function and leaves no frame.
 */
static __always_inline bool is_tracing(void)
{
	if (unlikely(!library_is_set_up))
		set_up_library();
	return send__is_on;
}

#endif /* __PERF_HEAP_SETUP_H */
