/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TESTS_DECODE_ARCH_H
#define TESTS_DECODE_ARCH_H

#include <memsample/memsample.h>

/* The architecture under test. Each program is linked once for each that it checks. */
extern const struct memsample_arch *arch;

#endif /* TESTS_DECODE_ARCH_H */
