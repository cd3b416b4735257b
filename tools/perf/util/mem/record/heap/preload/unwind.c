// SPDX-License-Identifier: GPL-2.0
/* Walks a stack without frame pointers, at the cost of one cached rule for each frame. */
#include <dlfcn.h>
#include <stddef.h>
#include "cfi.h"
#include "channel.h"
#include "unwind.h"

#define CACHE_BITS	13
#define MAX_FRAME_SIZE	(1024 * 1024)

/* A struct frame_rule in one word. With no ra_slot, the stack ends here. */
union packed_rule {
	uint64_t word;
	struct {
		uint32_t cfa_offset : 31;
		uint32_t from_fp : 1;
		uint16_t ra_slot, fp_slot;	/* in words below the CFA */
	};
};

/* Threads write these without a lock. Halves that don't belong together fail the check. */
static struct cached_rule {
	uint64_t pc_xor_rule, rule;
} cache[1 << CACHE_BITS];

#if defined(DLFO_EH_SEGMENT_TYPE) && (defined(__x86_64__) || defined(__AARCH64EL__))
/* Since glibc 2.35. dl_iterate_phdr() takes a lock, which a fork() may leave held. */
static typeof(_dl_find_object) *find_object;

void unwind__init(void)
{
	find_object = dlsym(RTLD_NEXT, "_dl_find_object");
}

static const void *eh_frame_hdr_of(uintptr_t pc)
{
	struct dl_find_object object;

	return find_object && !find_object((void *)pc, &object) ? object.dlfo_eh_frame : NULL;
}
#else
void unwind__init(void)
{
}

static const void *eh_frame_hdr_of(uintptr_t pc)
{
	return NULL;
}
#endif

static bool is_slot(int64_t offset)
{
	return offset % 8 == 0 && -offset / 8 <= UINT16_MAX;
}

static union packed_rule learn_rule(struct cached_rule *entry, uintptr_t pc)
{
	/* A call that does not return may be the last instruction of its function. */
	const void *eh_frame_hdr = eh_frame_hdr_of(pc - 1);
	union packed_rule packed = {};
	struct frame_rule rule;

	if (eh_frame_hdr && cfi__find_rule(eh_frame_hdr, pc - 1, &rule) &&
	    (uint64_t)rule.cfa_offset < MAX_FRAME_SIZE &&
	    is_slot(rule.ra_offset) && is_slot(rule.fp_offset)) {
		packed.cfa_offset = rule.cfa_offset;
		packed.from_fp = rule.from_fp;
		packed.ra_slot = -rule.ra_offset / 8;
		packed.fp_slot = -rule.fp_offset / 8;
	}
	__atomic_store_n(&entry->rule, packed.word, __ATOMIC_RELAXED);
	__atomic_store_n(&entry->pc_xor_rule, pc ^ heap_hash(packed.word), __ATOMIC_RELAXED);
	return packed;
}

static union packed_rule rule_at(uintptr_t pc)
{
	struct cached_rule *entry = &cache[heap_hash(pc) >> (64 - CACHE_BITS)];
	union packed_rule rule = { __atomic_load_n(&entry->rule, __ATOMIC_RELAXED) };

	if (__atomic_load_n(&entry->pc_xor_rule, __ATOMIC_RELAXED) == (pc ^ heap_hash(rule.word)))
		return rule;
	return learn_rule(entry, pc);
}

static uintptr_t without_signature(uintptr_t pc)
{
#ifdef __aarch64__
	register uintptr_t lr asm("x30") = pc;

	/* XPACLRI, which does nothing on a CPU without pointer authentication */
	asm("hint #7" : "+r" (lr));
	return lr;
#else
	return pc;
#endif
}

unsigned int unwind(const struct frame *from, uint64_t *pcs, unsigned int max)
{
	uintptr_t pc = from->pc, sp = from->sp, fp = from->fp;
	unsigned int nr = 0;

	do {
		union packed_rule rule;
		uintptr_t cfa;

		pc = without_signature(pc);
		pcs[nr++] = pc;
		rule = rule_at(pc);
		cfa = (rule.from_fp ? fp : sp) + rule.cfa_offset;
		/* Read nothing but the frame that starts at the stack pointer. */
		if (!rule.ra_slot || cfa - sp > MAX_FRAME_SIZE ||
		    cfa - sp < rule.ra_slot * 8UL || cfa - sp < rule.fp_slot * 8UL)
			break;

		sp = cfa;
		pc = ((uintptr_t *)cfa)[-rule.ra_slot];
		if (rule.fp_slot)
			fp = ((uintptr_t *)cfa)[-rule.fp_slot];
	} while (pc && nr < max);

	return nr;
}

void unwind__forget(void)
{
	for (size_t i = 0; i < 1 << CACHE_BITS; i++) {
		if (__atomic_load_n(&cache[i].pc_xor_rule, __ATOMIC_RELAXED))
			__atomic_store_n(&cache[i].pc_xor_rule, 0, __ATOMIC_RELAXED);
	}
}
