/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tables of memsample_forms.h, and the macros that fill them. A form is
 *
 *	form "name"
 *		instructions that run once
 *	repeat
 *		instructions that access no memory
 *		expect OP, OFFSET
 *		the instruction that does
 *	end
 *
 * Most of these instructions destroy a register of their own address, so a
 * sample that was taken a moment too late would be wrong.
 */
#include "memsample_forms.h"

#define OP_MODIFY	(OP_LOAD | OP_STORE)
#define OP_ATOMIC	(OP_MODIFY | OP_LOCK)

.macro form name, need="", skipped_as=""
	.pushsection .rodata
.Lname\@:
	.asciz	"\name"
.Lneed\@:
	.asciz	"\need"
.Lskipped_as\@:
	.asciz	"\skipped_as"
	.popsection

	.pushsection forms, "aw"
	.balign	8
	.quad	.Lname\@, .Lrun\@, 90f, 91f, .Lsites\@, 92f, .Lneed\@, .Lskipped_as\@, 0
	.popsection

	.pushsection form_sites, "aw"
	.balign	8
.Lsites\@:
	.popsection
.Lrun\@:
	enter_form
.endm

/*
 * In an emulator ticks land on the loop's head, and the nops make the sample
 * take a trap. If it counts instructions, they also make time pass cheaply.
 */
.macro repeat
90:	.rept	16
	nop
	.endr
.endm

.macro expect op, offset, area=AREA_DATA, count=1
	.pushsection form_sites, "aw"
	.quad	.Lsite\@, \op, \area, \offset, \count
	.popsection
.Lsite\@:
.endm

.macro end
	count_down 90b
91:	leave_form
	.pushsection form_sites, "aw"
92:
	.popsection
.endm

	.bss
	.balign	4096
	.globl	data_area
data_area:
	.skip	AREA_BYTES

	.section .tbss, "awT", %nobits
	.balign	64
	.globl	tls_area
	.type	tls_area, %tls_object
tls_area:
	.skip	AREA_BYTES

	.section .note.GNU-stack, "", %progbits

	.text
	.globl	split_by_accesses, split_by_computing
#if defined(__x86_64__)
#include "memsample_forms_x86_64.S"
#elif defined(__aarch64__)
#include "memsample_forms_arm64.S"
#else
split_by_accesses:
split_by_computing:
	.section forms, "aw"
#endif
