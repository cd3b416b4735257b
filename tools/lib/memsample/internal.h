/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __LIBMEMSAMPLE_INTERNAL_H
#define __LIBMEMSAMPLE_INTERNAL_H

#include <linux/bits.h>

#include "memsample.h"

#define ALL_REGS	(~0ULL)

extern const struct memsample_arch memsample_arm64, memsample_x86;

static inline void effects_init(struct memsample_effects *effects)
{
	*effects = (struct memsample_effects) { .moved = MEMSAMPLE_REG_NONE };
}

static inline void effects_move(struct memsample_effects *effects, u8 reg, s64 by)
{
	effects->moved = reg;
	effects->by = by;
}

/* A register that is both moved and overwritten, as by "pop %rsp", is unknown. */
static inline void effects_finish(struct memsample_effects *effects, u64 clobbered)
{
	effects->clobbered = clobbered;
	if (clobbered & BIT_ULL(effects->moved))
		effects_move(effects, MEMSAMPLE_REG_NONE, 0);
}

#endif /* __LIBMEMSAMPLE_INTERNAL_H */
