/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_PERF_PAGE_WALK_H
#define _ASM_X86_PERF_PAGE_WALK_H

#include <linux/pgtable.h>

/* Below this lie user space, the non-canonical hole and a hypervisor's tables. */
static inline bool perf_walk_is_kernel(unsigned long addr)
{
	return addr >= GUARD_HOLE_END_ADDR;
}

static inline bool perf_walk_is_user(unsigned long untagged)
{
	return untagged < TASK_SIZE_MAX;
}

/* Unlike its PMD and PTE kin, pud_present() is false for a PROT_NONE page. */
static inline bool perf_walk_pud_present(pud_t pud)
{
	return pud_flags(pud) & (_PAGE_PRESENT | _PAGE_PROTNONE);
}

#endif /* _ASM_X86_PERF_PAGE_WALK_H */
