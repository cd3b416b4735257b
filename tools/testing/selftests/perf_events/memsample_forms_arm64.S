/* SPDX-License-Identifier: GPL-2.0 */
/* The A64 forms, for memsample_forms.S. x8 points to data_area, and x9 counts. */

	.arch	armv8.3-a

.macro point register, offset
	adr	\register, data_area + \offset
.endm

.macro enter_form
	mov	x9, x0
	point	x8, 0
	mov	x15, sp
.endm

.macro count_down head
	subs	x9, x9, 1
	b.ne	\head
.endm

.macro leave_form
	mov	sp, x15
	ret
.endm

/* Ends an emulator's block of code, so that the next access gets ticks of its own. */
.macro next_block
	b	1f
1:	nop
.endm

form "load through its own destination"
repeat
	point	x0, 0x100
	expect	OP_LOAD, 0x100
	ldr	x0, [x0]
end

form "store with a scaled offset"
repeat
	expect	OP_STORE, 0x7ff8
	str	x0, [x8, 0x7ff8]
end

form "sign-extending load of a halfword"
repeat
	expect	OP_LOAD, 0x1ffe
	ldrsh	x0, [x8, 0x1ffe]
end

form "unscaled load across two pages"
repeat
	point	x0, 0x9000
	expect	OP_LOAD, 0x8ffd
	ldur	x0, [x0, -3]
end

form "pre-indexed load"
repeat
	point	x0, 0x2000
	expect	OP_LOAD, 0x1fe8
	ldr	x1, [x0, -24]!
end

form "post-indexed store"
repeat
	point	x0, 0x2000
	expect	OP_STORE, 0x2000
	strb	w1, [x0], 255
end

form "pair with an offset"
repeat
	point	x0, 0x3000
	expect	OP_LOAD, 0x30fc
	ldp	w0, w1, [x0, 252]
end

form "sign-extending pair"
repeat
	point	x0, 0x3000
	expect	OP_LOAD, 0x2ff8
	ldpsw	x0, x1, [x0, -8]
end

form "push of a pair"
	point	x0, 0xf000
repeat
	mov	sp, x0
	expect	OP_STORE, 0xefe0
	stp	x29, x30, [sp, -32]!
end

form "pop of a pair"
	point	x0, 0xf000
repeat
	mov	sp, x0
	expect	OP_LOAD, 0xf000
	ldp	x1, x2, [sp], 32
end

form "register offset"
repeat
	mov	x1, 0x321
	expect	OP_LOAD, 0x321*8
	ldr	x1, [x8, x1, lsl 3]
end

form "sign-extended register offset"
	point	x0, 0x5000
	mov	w1, -3
repeat
	expect	OP_STORE, 0x5000-3*4
	str	w2, [x0, w1, sxtw 2]
end

form "zero-extended register offset"
repeat
	mov	x1, 0x6001
	movk	x1, 0x77, lsl 32
	expect	OP_LOAD, 0x6001
	ldrb	w1, [x8, w1, uxtw]
end

form "literal"
repeat
	expect	OP_LOAD, 0x6120
	ldr	x0, data_area + 0x6120
end

form "NEON literal"
repeat
	expect	OP_LOAD, 0x6130
	ldr	q0, data_area + 0x6130
end

form "TLS load"
repeat
	mrs	x0, tpidr_el0
	add	x0, x0, :tprel_hi12:tls_area + 0x2008, lsl 12
	expect	OP_LOAD, 0x2008, AREA_TLS
	ldr	x0, [x0, :tprel_lo12_nc:tls_area + 0x2008]
end

form "tagged pointer"
	orr	x0, x8, 0x3c00000000000000
repeat
	expect	OP_LOAD, 0x7008
	ldr	x1, [x0, 0x7008]
end

form "acquire"
repeat
	point	x0, 0xd000
	expect	OP_LOAD, 0xd000
	ldar	x0, [x0]
end

form "release"
	point	x0, 0xd008
repeat
	expect	OP_STORE, 0xd008
	stlr	w1, [x0]
end

form "exclusives"
	point	x0, 0xd010
repeat
	expect	OP_LOAD|OP_LOCK, 0xd010
	ldaxr	x1, [x0]
	add	x1, x1, 1
	next_block
	expect	OP_STORE|OP_LOCK, 0xd010
	stlxr	w2, x1, [x0]
	cbnz	w2, 90b
end

form "exclusive pairs"
	point	x0, 0xd020
repeat
	expect	OP_LOAD|OP_LOCK, 0xd020
	ldxp	x1, x2, [x0]
	next_block
	expect	OP_STORE|OP_LOCK, 0xd020
	stxp	w3, x2, x1, [x0]
	cbnz	w3, 90b
end

form "LSE add", LSE
repeat
	point	x0, 0xd030
	expect	OP_ATOMIC, 0xd030
	ldaddal	x1, x0, [x0]
end

form "LSE set without a result", LSE
	point	x0, 0xd039
repeat
	expect	OP_ATOMIC, 0xd039
	stsetb	w1, [x0]
end

form "LSE swap", LSE
	point	x0, 0xd040
repeat
	expect	OP_ATOMIC, 0xd040
	swp	w1, w2, [x0]
end

form "LSE compare and swap", LSE
	point	x0, 0xd048
repeat
	expect	OP_ATOMIC, 0xd048
	casal	x1, x2, [x0]
end

form "LSE compare and swap of a pair", LSE
	point	x0, 0xd050
repeat
	expect	OP_ATOMIC, 0xd050
	casp	x2, x3, x4, x5, [x0]
end

form "NEON load with a scaled offset"
repeat
	expect	OP_LOAD, 0xa010
	ldr	q0, [x8, 0xa010]
end

form "NEON store with a register offset"
	mov	x1, 0xb01
repeat
	expect	OP_STORE, 0xb010
	str	q0, [x8, x1, lsl 4]
end

form "NEON pair, pre-indexed"
repeat
	point	x0, 0xc000
	expect	OP_STORE, 0xbc00
	stp	q0, q1, [x0, -1024]!
end

form "NEON structures, post-indexed"
repeat
	point	x0, 0x4000
	expect	OP_LOAD, 0x4000
	ld4	{v0.4s - v3.4s}, [x0], 64
end

form "NEON lane, post-indexed by a register"
	mov	x1, 0x1000
repeat
	point	x0, 0x4102
	expect	OP_STORE, 0x4102
	st1	{v0.h}[5], [x0], x1
end

form "zeroing a block"
	point	x0, 0xc800
repeat
	expect	OP_STORE, 0xc800
	dc	zva, x0
end

form "pointer chase"
	point	x0, 0x1100
	point	x1, 0xe200
	point	x2, 0x5300
	str	x1, [x0]
	str	x2, [x1]
	str	x0, [x2]
repeat
	expect	OP_LOAD, 0x1100
	ldr	x0, [x0]
	next_block
	expect	OP_LOAD, 0xe200
	ldr	x0, [x0]
	next_block
	expect	OP_LOAD, 0x5300
	ldr	x0, [x0]
end

form "SVE load", SVE, skip_masked
	.arch_extension sve
	ptrue	p0.b
repeat
	ld1b	z0.b, p0/z, [x8]
end

form "load through a signed pointer", PAuth, skip_form
	mov	x0, x8
	pacdza	x0
repeat
	ldraa	x1, [x0, 8]
end

.macro spin times, body:vararg
	mov	x1, \times
	.balign	32
1:	.nop	48
	\body
	subs	x1, x1, 1
	b.ne	1b
.endm

split_by_accesses:
	point	x8, 0
	spin	700, str x1, [x8]
	spin	200, str x1, [x8, 0x1000]
	spin	100, str x1, [x8, 0x2000]
	subs	x0, x0, 1
	b.ne	split_by_accesses
	ret

split_by_computing:
	point	x8, 0
	spin	700, mul x2, x2, x2
	str	x2, [x8]
	spin	200, mul x2, x2, x2
	str	x2, [x8, 0x1000]
	spin	100, mul x2, x2, x2
	str	x2, [x8, 0x2000]
	subs	x0, x0, 1
	b.ne	split_by_computing
	ret
