/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ARM_SPE_FRAMING_H
#define __PERF_ARM_SPE_FRAMING_H

#include <stdbool.h>
#include <stddef.h>

/* What was skipped. */
struct arm_spe_damage {
	size_t bad_packets;	/* bytes that start no packet */
	size_t cut_packets;	/* packets that run past the end of their buffer */
	size_t records;		/* records that are incomplete or can't be trusted */
};

/*
 * Advances @buf and @len to the next record that is safe to decode: one that
 * ends inside the buffer, and whose bad bytes, if any, can be stepped over.
 * Returns false, with @len zero, if there is none.
 */
bool arm_spe_find_record(const unsigned char **buf, size_t *len, struct arm_spe_damage *damage);

void arm_spe_damage__warn(const struct arm_spe_damage *damage);

#endif /* __PERF_ARM_SPE_FRAMING_H */
