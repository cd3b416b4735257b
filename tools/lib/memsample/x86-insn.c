// SPDX-License-Identifier: GPL-2.0
/* insn_decode(), for a program that does not have it already. */
#include "../../arch/x86/lib/inat.c"
#include "../../arch/x86/lib/insn.c"
