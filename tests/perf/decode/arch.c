// SPDX-License-Identifier: GPL-2.0
#include "arch.h"
#include "encodings.h"

const struct memsample_arch *arch;

static void __attribute__((constructor)) find_arch(void)
{
	arch = memsample_arch_find(encodings_machine);
}
