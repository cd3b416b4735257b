/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_PERF_PAGE_WALK_H
#define __ASM_PERF_PAGE_WALK_H

#include <linux/kasan.h>
#include <linux/pgtable.h>

/* PAGE_OFFSET is lower than this when the CPU has fewer address bits than the build. */
static inline bool perf_walk_is_kernel(unsigned long addr)
{
	return (unsigned long)kasan_reset_tag((void *)addr) >= _PAGE_OFFSET(vabits_actual);
}

static inline bool perf_walk_is_user(unsigned long untagged)
{
	return untagged < TASK_SIZE_64;
}

static inline bool perf_walk_pud_present(pud_t pud)
{
	return pud_present(pud);
}

#endif /* __ASM_PERF_PAGE_WALK_H */
