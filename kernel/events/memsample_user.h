/* SPDX-License-Identifier: GPL-2.0 */
/* Reading current's code, in an interrupt or a debug trap. */
#ifndef _KERNEL_EVENTS_MEMSAMPLE_USER_H
#define _KERNEL_EVENTS_MEMSAMPLE_USER_H

#include <linux/memsample_decode.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

static inline bool memsample_read_user(struct memsample_picker *picker, void *to, u64 from,
				       size_t size)
{
	return from < TASK_SIZE_MAX && !copy_from_user_nofault(to, u64_to_user_ptr(from), size);
}

/* Decodes the instruction at @ip in current's memory. */
static inline enum memsample_skip memsample_decode_user(struct memsample_insn *insn, u64 ip)
{
	u8 code[MEMSAMPLE_INSN_MAX];
	size_t size = min_t(size_t, sizeof(code), SZ_4K - ip % SZ_4K);

	if (!memsample_read_user(NULL, code, ip, size)) {
		memsample_insn_init(insn);
		return MEMSAMPLE_SKIP_UNKNOWN;
	}

	/* The instruction may well end before a page that can't be read. */
	if (size < sizeof(code) &&
	    memsample_read_user(NULL, code + size, ip + size, sizeof(code) - size))
		size = sizeof(code);

	return memsample_decode(insn, code, size);
}

#endif /* _KERNEL_EVENTS_MEMSAMPLE_USER_H */
