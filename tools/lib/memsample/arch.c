// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "internal.h"

const struct memsample_arch *memsample_arch_find(const char *machine)
{
	if (!machine)
		return NULL;
	if (!strcmp(machine, "x86_64") || !strcmp(machine, "x86"))
		return &memsample_x86;
	if (!strcmp(machine, "aarch64") || !strcmp(machine, "arm64"))
		return &memsample_arm64;
	return NULL;
}
