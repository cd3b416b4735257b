/* SPDX-License-Identifier: GPL-2.0 */
/* Puts messages in the channel's rings. */
#ifndef __PERF_HEAP_RING_H
#define __PERF_HEAP_RING_H

#include "channel.h"
#include "system.h"

/* Words of each ring that are kept for the messages about processes. */
#define RING_RESERVE	1024

#pragma GCC visibility push(hidden)

extern struct ring_writer {
	struct heap_channel *channel;
	size_t size;
	uint32_t nr_cpu_rings;		/* 0 if threads have no restartable sequences */
	ptrdiff_t rseq;			/* from the thread pointer to its struct rseq */
} writer;

/* @name is the value of HEAP_CHANNEL_VARIABLE. Returns false if that leads to no channel. */
bool ring__attach(const char *name);
void ring__detach(void);

uint64_t ring__now(void);
/* Returns false if the message had to be dropped. */
bool ring__send(uint64_t head, const uint64_t *args);

#pragma GCC visibility pop

static inline void ring__always_lock(void)
{
	writer.nr_cpu_rings = 0;
}

/*
 * Writes a message of up to four arguments to the ring of this CPU, with no lock: it
 * would wait for all of the program's stores. The kernel leaves the sequence if the
 * thread is preempted or signalled before the last instruction. glibc has registered
 * each thread for that since 2.35. Returns false if nothing was written.
 */
static __always_inline bool ring__try_own(uint64_t head, const int nr_args, uint64_t a, uint64_t b,
					  uint64_t c, uint64_t d)
{
#ifdef __x86_64__
	struct heap_ring *ring;
	uint32_t cpu;

	/* struct rseq has the CPU at offset 4, and the current sequence at 8. */
	asm volatile("mov %%fs:4(%1), %0" : "=r" (cpu) : "r" (writer.rseq));
	if (unlikely(cpu >= writer.nr_cpu_rings))
		return false;
	ring = &writer.channel->rings[cpu];

	asm goto(".pushsection .data.rel.ro, \"aw\"\n"
		 "	.balign 32\n"
		 "3:	.quad 0, 1f, 2f - 1f, 4f\n"
		 ".popsection\n"
		 "	lea 3b(%%rip), %%rax\n"
		 "	mov %%rax, %%fs:8(%[rseq])\n"
		 "1:	cmp %[cpu], %%fs:4(%[rseq])\n"
		 "	jne %l[failed]\n"
		 "	mov (%[ring]), %%rcx\n"
		 "	mov %%rcx, %%rax\n"
		 "	sub %c[tail](%[ring]), %%rax\n"
		 "	cmp %[room], %%rax\n"
		 "	ja %l[failed]\n"
		 "	rdtsc\n"
		 "	shl $32, %%rdx\n"
		 "	or %%rdx, %%rax\n"
		 "	mov %%ecx, %%edx\n"
		 "	and %[mask], %%edx\n"
		 "	lea %c[words](%[ring], %%rdx, 8), %%rdx\n"
		 /* perf record has read these lines, so its CPU has to give them up. */
		 "	prefetchw 1024(%%rdx)\n"
		 "	mov %%rax, (%%rdx)\n"
		 "	mov %[head], 8(%%rdx)\n"
		 "	movq %[a], 16(%%rdx)\n"
		 ".if %c[nr] > 1\n"
		 "	movq %[b], 24(%%rdx)\n"
		 "	movq %[c], 32(%%rdx)\n"
		 ".endif\n"
		 ".if %c[nr] > 3\n"
		 "	movq %[d], 40(%%rdx)\n"
		 ".endif\n"
		 "	add $2 + %c[nr], %%rcx\n"
		 "	mov %%rcx, (%[ring])\n"
		 "2:\n"
		 ".pushsection .text.unlikely, \"ax\"\n"
		 /* The signature that glibc has registered */
		 "	.long 0x53053053\n"
		 "4:	jmp %l[failed]\n"
		 ".popsection\n"
		 : : [rseq] "r" (writer.rseq), [cpu] "r" (cpu), [ring] "r" (ring),
		     [head] "r" (head), [a] "re" (a), [b] "re" (b), [c] "re" (c), [d] "re" (d),
		     [nr] "i" (nr_args), [room] "i" (HEAP_RING_WORDS - RING_RESERVE),
		     [mask] "i" (HEAP_RING_WORDS - 1),
		     [tail] "i" (offsetof(struct heap_ring, tail)),
		     [words] "i" (offsetof(struct heap_ring, words))
		 : "rax", "rcx", "rdx", "memory", "cc" : failed);
	return true;
failed:
#endif
	return false;
}

#endif /* __PERF_HEAP_RING_H */
