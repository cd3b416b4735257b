/* SPDX-License-Identifier: GPL-2.0 */
/* What memsample.c uses of later kernels. The Makefile includes this. */
#ifndef _KERNEL_EVENTS_MEMSAMPLE_COMPAT_H
#define _KERNEL_EVENTS_MEMSAMPLE_COMPAT_H

#define hrtimer_setup(timer, callback, clock, mode) do {	\
	struct hrtimer *__timer = (timer);			\
								\
	hrtimer_init(__timer, clock, mode);			\
	__timer->function = (callback);				\
} while (0)

#endif /* _KERNEL_EVENTS_MEMSAMPLE_COMPAT_H */
