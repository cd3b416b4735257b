/* SPDX-License-Identifier: GPL-2.0 */
/*
 * memsample's forms, and those that tempt a recorder to trust a tick's registers.
 * In each of ours a jump arrives just below an access, with another address in
 * that access's register.
 */
	.text
	/* Without unwind tables the recorder would not even try the registers. */
	.cfi_startproc
#include "memsample_forms.S"

#ifdef __x86_64__
.macro access_above
	lea	0x600(%r8), %rax
	expect	OP_STORE, 0x600
	movq	$1, (%rax)
.endm

/* The loop's body is long, so the picker does not see that it is one. */
.macro mislead
	lea	0x700(%r8), %rax
	.nops	24, 1
.endm

form "a loop's head, reached by a jump and from above"
repeat
	access_above
1:	mislead
	/* Ticks land on the target of a branch that the CPU did not foresee. */
	imul	$0x41c64e6d, %ecx, %ecx
	add	$12345, %ecx
	js	1b
end

form "a load just above a string instruction that changes its register"
repeat
	lea	0x2000(%r8), %rdi
	mov	$4096, %ecx
	expect	OP_LOAD, 0x2000
	mov	(%rdi), %rax
	expect	OP_STORE, 0x2000, count=4096
	rep stosq
end

form "an address that is stepped after the access"
repeat
	lea	0x640(%r8), %rax
	expect	OP_ATOMIC, 0x640
	lock incq (%rax)
	add	$8, %rax
	sub	$16, %rax
	expect	OP_STORE, 0x638
	movq	$1, (%rax)
end
	.cfi_endproc

	.cfi_startproc
form "a case that is reached through a table and from above"
	lea	2f(%rip), %rdx
	movslq	(%rdx), %rsi
	add	%rsi, %rdx
repeat
	mov	$20, %ecx
	access_above
1:	mislead
	dec	%ecx
	jz	3f
	jmp	*%rdx
3:
end
	.pushsection .rodata
2:	.long	1b - 2b
	.popsection
#else
form "a loop's head, reached by a jump and from above"
repeat
	mov	x1, 3
	point	x0, 0x600
	expect	OP_STORE, 0x600
	str	x1, [x0]
1:	point	x0, 0x700
	.rept	24
	nop
	.endr
	subs	x1, x1, 1
	b.ne	1b
end
#endif
	.cfi_endproc
