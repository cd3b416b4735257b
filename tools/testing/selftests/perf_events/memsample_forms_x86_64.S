/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The x86-64 forms, for memsample_forms.S. %r8 and the GS base point to
 * data_area, and %r9 counts. A form may change %rsp, %rbp and %r13.
 */

.macro enter_form
	mov	%rdi, %r9
	lea	data_area(%rip), %r8
	movq	%rsp, %xmm13
	movq	%rbp, %xmm14
	movq	%r13, %xmm15
.endm

.macro count_down head
	dec	%r9
	jnz	\head
.endm

.macro leave_form
	movq	%xmm13, %rsp
	movq	%xmm14, %rbp
	movq	%xmm15, %r13
	ret
.endm

/* Ends an emulator's block of code, so that the next access gets ticks of its own. */
.macro next_block
	jmp	1f
1:	nop
.endm

form "load through its own destination"
repeat
	lea	0x100(%r8), %rax
	expect	OP_LOAD, 0x100
	mov	(%rax), %rax
end

form "store of a byte, with a negative displacement"
	lea	0x2000(%r8), %rdx
repeat
	expect	OP_STORE, 0x1fff
	movb	$1, -1(%rdx)
end

form "indexed load"
repeat
	mov	$0x321, %ecx
	expect	OP_LOAD, 0x1000+0x321*8
	mov	0x1000(%r8, %rcx, 8), %rcx
end

form "indexed store, with a negative index and high registers"
	lea	0x5000(%r8), %r13
	mov	$-3, %r10
repeat
	expect	OP_STORE, 0x5000-3*4
	mov	%eax, (%r13, %r10, 4)
end

form "index without a base"
repeat
	mov	$0x900, %eax
	expect	OP_LOAD, 0x1200, AREA_LOW
	movzwl	LOW_ADDRESS(, %rax, 2), %eax
end

form "32-bit address"
repeat
	movabs	$0x7700000000 + LOW_ADDRESS, %rax
	expect	OP_LOAD, 0x3008, AREA_LOW
	mov	0x3008(%eax), %eax
end

form "absolute address"
repeat
	expect	OP_STORE, 0x4010, AREA_LOW
	movabs	%rax, LOW_ADDRESS + 0x4010
end

form "RIP-relative load"
repeat
	expect	OP_LOAD, 0x6123
	mov	data_area + 0x6123(%rip), %al
end

form "RIP-relative store of an immediate"
repeat
	expect	OP_STORE, 0x7004
	movl	$0x12345678, data_area + 0x7004(%rip)
end

form "load across two pages"
repeat
	expect	OP_LOAD, 0x8ffd
	mov	0x8ffd(%r8), %rax
end

form "compare and branch"
repeat
	expect	OP_LOAD, 0x208
	cmpq	$1, 0x208(%r8)
	je	1f
1:
end

form "read-modify-write"
repeat
	expect	OP_MODIFY, 0x9010
	addq	$1, 0x9010(%r8)
end

form "load after lea and nop"
repeat
	lea	8(%r8), %rax
	nopl	16(%r8)
	expect	OP_LOAD, 8
	mov	(%rax), %rax
end

form "TLS load"
repeat
	expect	OP_LOAD, 0x2008, AREA_TLS
	mov	%fs:tls_area@tpoff + 0x2008, %rax
end

form "indexed TLS store"
	mov	$tls_area@tpoff, %rax
	mov	$0x601, %ecx
repeat
	expect	OP_STORE, 0x601*8, AREA_TLS
	mov	%rdx, %fs:(%rax, %rcx, 8)
end

form "GS-relative load"
repeat
	mov	$0xa000, %eax
	expect	OP_LOAD, 0xa018
	mov	%gs:0x18(%rax), %rax
end

form "push"
repeat
	lea	0xf000(%r8), %rsp
	expect	OP_STORE, 0xeff8
	push	%rax
end

form "pop"
repeat
	lea	0xf000(%r8), %rsp
	expect	OP_LOAD, 0xf000
	pop	%rax
end

form "push from memory"
repeat
	lea	0xf000(%r8), %rsp
	expect	OP_LOAD, 0xf010
	expect	OP_STORE, 0xeff8
	push	0x10(%rsp)
end

form "pop to the stack"
repeat
	lea	0xf000(%r8), %rsp
	expect	OP_LOAD, 0xf000
	expect	OP_STORE, 0xf018
	pop	0x10(%rsp)
end

form "call and return"
	lea	0xf000(%r8), %rsp
repeat
	expect	OP_STORE, 0xeff8
	call	2f
	jmp	3f
2:	nop
	expect	OP_LOAD, 0xeff8
	ret
3:
end

form "leave"
repeat
	lea	0xf020(%r8), %rbp
	expect	OP_LOAD, 0xf020
	leave
end

form "movs"
repeat
	lea	0x1000(%r8), %rsi
	lea	0xb000(%r8), %rdi
	expect	OP_LOAD, 0x1000
	expect	OP_STORE, 0xb000
	movsq
end

form "cmps"
repeat
	lea	0x1001(%r8), %rsi
	lea	0xb002(%r8), %rdi
	expect	OP_LOAD, 0x1001
	expect	OP_LOAD, 0xb002
	cmpsb
end

form "lods"
repeat
	lea	0x1004(%r8), %rsi
	expect	OP_LOAD, 0x1004
	lodsl
end

form "scas"
repeat
	lea	0xb006(%r8), %rdi
	expect	OP_LOAD, 0xb006
	scasw
end

form "rep movs"
repeat
	lea	0x1fc0(%r8), %rsi
	lea	0xbfc0(%r8), %rdi
	mov	$16, %ecx
	expect	OP_LOAD, 0x1fc0, count=16
	expect	OP_STORE, 0xbfc0, count=16
	rep movsq
end

form "rep stos, backwards"
repeat
	lea	0xc038(%r8), %rdi
	mov	$16, %ecx
	std
	expect	OP_STORE, 0xbfc0, count=16
	rep stosq
	cld
end

form "lock xadd"
repeat
	lea	0xd000(%r8), %rax
	expect	OP_ATOMIC, 0xd000
	lock xadd %rax, (%rax)
end

form "lock cmpxchg"
repeat
	expect	OP_ATOMIC, 0xd008
	lock cmpxchg %ecx, 0xd008(%r8)
end

form "lock cmpxchg16b"
repeat
	expect	OP_ATOMIC, 0xd010
	lock cmpxchg16b 0xd010(%r8)
end

form "xchg, which needs no lock prefix"
repeat
	expect	OP_ATOMIC, 0xd020
	xchg	%rax, 0xd020(%r8)
end

form "x87 store"
repeat
	fldz
	expect	OP_STORE, 0xd100
	fstpl	0xd100(%r8)
end

form "SSE load"
repeat
	expect	OP_LOAD, 0x3010
	paddd	0x3010(%r8), %xmm0
end

form "SSE store"
repeat
	expect	OP_STORE, 0x3021
	movups	%xmm1, 0x3021(%r8)
end

form "RIP-relative SSE load with an immediate"
repeat
	expect	OP_LOAD, 0x3040
	pshufd	$0x1b, data_area + 0x3040(%rip), %xmm0
end

form "AVX load with high registers", AVX2
	mov	$0x30, %r11d
repeat
	expect	OP_LOAD, 0x4020+0x30*2
	vpaddd	0x4020(%r8, %r11, 2), %ymm0, %ymm0
end

form "AVX store", AVX2
	mov	%r8, %rax
repeat
	expect	OP_STORE, 0x4100
	vmovdqu	%ymm0, 0x4100(%rax)
end

form "AVX extract", AVX2
repeat
	expect	OP_STORE, 0x4200
	vextracti128 $1, %ymm0, 0x4200(%r8)
end

form "AVX-512 load with a compressed displacement", AVX-512
repeat
	expect	OP_LOAD, 0x1040
	vpaddd	0x1040(%r8), %zmm16, %zmm16
end

form "AVX-512 broadcast", AVX-512
repeat
	expect	OP_LOAD, 0x1f8
	vpaddq	0x1f8(%r8){1to8}, %zmm16, %zmm16
end

form "AVX-512 narrowing store", AVX-512
	mov	$0x1000, %r10d
repeat
	expect	OP_STORE, 0x2000-0x30
	vpmovdb	%zmm16, -0x30(%r8, %r10, 2)
end

form "pointer chase"
	lea	0x1100(%r8), %rax
	lea	0xe200(%r8), %rcx
	lea	0x5300(%r8), %rdx
	mov	%rcx, (%rax)
	mov	%rdx, (%rcx)
	mov	%rax, (%rdx)
repeat
	expect	OP_LOAD, 0x1100
	mov	(%rax), %rax
	next_block
	expect	OP_LOAD, 0xe200
	mov	(%rax), %rax
	next_block
	expect	OP_LOAD, 0x5300
	mov	(%rax), %rax
end

form "bit number in a register", skipped_as=skip_form
	mov	$0x8000, %eax
repeat
	lock bts %rax, (%r8)
end

form "gather", AVX2, skip_vector
	vpxor	%ymm1, %ymm1, %ymm1
repeat
	vpcmpeqd %ymm2, %ymm2, %ymm2
	vpgatherdd %ymm2, (%r8, %ymm1, 4), %ymm0
end

form "masked AVX store", AVX2, skip_masked
repeat
	vpmaskmovd %ymm0, %ymm1, (%r8)
end

form "masked AVX-512 load", AVX-512, skip_masked
	kxnorw	%k1, %k1, %k1
repeat
	vmovdqu32 (%r8), %zmm16{%k1}
end

.macro spin times, body:vararg
	mov	$\times, %ecx
	.balign	32
1:	.nops	12, 1
	\body
	dec	%ecx
	jnz	1b
.endm

split_by_accesses:
	spin	700, incq data_area(%rip)
	spin	200, incq data_area + 0x1000(%rip)
	spin	100, incq data_area + 0x2000(%rip)
	dec	%rdi
	jnz	split_by_accesses
	ret

split_by_computing:
	spin	700, imul %rax, %rax
	incq	data_area(%rip)
	spin	200, imul %rax, %rax
	incq	data_area + 0x1000(%rip)
	spin	100, imul %rax, %rax
	incq	data_area + 0x2000(%rip)
	dec	%rdi
	jnz	split_by_computing
	ret
