/* SPDX-License-Identifier: GPL-2.0 */
/* A tour of an architecture's opcodes, valid or not, with random operands. */
#ifndef TESTS_DECODE_ENCODINGS_H
#define TESTS_DECODE_ENCODINGS_H

#include <linux/types.h>

#define ENCODING_MAX		32
#define ENCODING_PADDING	11	/* x86-64 */

extern const char *const encodings_machine;
extern const unsigned int nr_encodings;

/*
 * Writes the instruction, and any padding that brings a disassembler back into
 * step. Returns their size, which is 0 for a gap in the numbering.
 */
size_t write_encoding(u8 code[ENCODING_MAX], unsigned int number);

/* The same opcode with registers for operands; a gap where it has no such form. */
size_t write_register_form(u8 code[ENCODING_MAX], unsigned int number);

#endif /* TESTS_DECODE_ENCODINGS_H */
