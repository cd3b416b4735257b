// SPDX-License-Identifier: GPL-2.0
/* Walks a stack without frame pointers, at the cost of one cached rule for each frame. */
#include <errno.h>
#include "cfi.h"
#include "symbols.h"
#include "unwind.h"

#define CACHE_BITS	13
#define MAX_FRAME_SIZE	(1024 * 1024)
#define MAX_FILES	512
#define MIN_PAGE_SIZE	4096UL
/* So close to the top of a thread's own stack, there is no other. */
#define MAIN_STACK_SIZE		(8 * 1024 * 1024)
#define THREAD_STACK_SIZE	(64 * 1024)

/* A struct frame_rule in one word. With no ra_slot, the stack ends here. */
union packed_rule {
	uint64_t word;
	struct {
		uint32_t cfa_offset : 30;
		uint32_t from_fp : 1;
		uint32_t is_code : 1;
		uint16_t ra_slot, fp_slot;	/* in words below the CFA */
	};
};

/* Threads write these without a lock. Halves that don't belong together fail the check. */
static struct cached_rule {
	uint64_t pc_xor_rule, rule;
} cache[1 << CACHE_BITS];

/* Those that the program starts with, which are never unloaded. */
static struct file {
	uintptr_t start, end;
	const void *eh_frame_hdr;
} files[MAX_FILES];
static unsigned int nr_files;

/* For the others, since glibc 2.35. dl_iterate_phdr() takes a lock that fork() may leave held. */
struct found_object {
	uint64_t flags;
	const void *start, *end, *link_map, *eh_frame_hdr;
	uint64_t reserved[7];
};

static int (*find_object)(uintptr_t pc, struct found_object *object);
static uintptr_t main_thread, main_stack_top;

static int add_file(struct dl_phdr_info *info, size_t size, void *priv)
{
	struct file *file = &files[nr_files++];

	for (int i = 0; i < info->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_GNU_EH_FRAME) {
			file->eh_frame_hdr = (void *)start;
		} else if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
			file->start = file->start ?: start;
			file->end = start + segment->p_memsz;
		}
	}
	return nr_files == MAX_FILES;
}

void unwind__init(void)
{
	typeof(dl_iterate_phdr) *for_each_file = symbols__in_libc("dl_iterate_phdr");

	for_each_file(add_file, NULL);
	find_object = symbols__next("_dl_find_object");
	main_thread = thread_pointer();
	main_stack_top = symbols__auxiliary(AT_RANDOM);
}

static const void *eh_frame_hdr_of(uintptr_t pc)
{
	struct found_object object;

	for (const struct file *file = files; file < files + nr_files; file++) {
		if (pc >= file->start && pc < file->end)
			return file->eh_frame_hdr;
	}
	return find_object && !find_object(pc, &object) ? object.eh_frame_hdr : NULL;
}

static bool is_slot(int64_t offset)
{
	return offset % 8 == 0 && -offset / 8 <= UINT16_MAX;
}

static union packed_rule learn_rule(struct cached_rule *entry, uintptr_t pc)
{
	/* A call that does not return may be the last instruction of its function. */
	const void *eh_frame_hdr = eh_frame_hdr_of(pc - 1);
	union packed_rule packed = { .is_code = !!eh_frame_hdr };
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

/* The end of the memory from @sp on that is sure to be there. */
static uintptr_t known_end(uintptr_t sp)
{
	if (main_stack_top - sp < MAIN_STACK_SIZE)
		return main_stack_top;
	/* The C library puts a thread's own data right above its stack. */
	if (thread_pointer() != main_thread && thread_pointer() - sp < THREAD_STACK_SIZE)
		return thread_pointer();
	return (sp | (MIN_PAGE_SIZE - 1)) + 1;
}

/*
 * Code that switches to a stack of its own seldom says so, and then its rule leads past
 * the top. So ask the kernel, which reads a signal mask before it refuses the request.
 */
static bool can_read(const uintptr_t *word, uintptr_t end)
{
	return (uintptr_t)(word + 1) <= end ||
	       (!system_calls_are_filtered &&
		SYSTEM_CALL(rt_sigprocmask, -1, word, NULL, sizeof(*word)) == -EINVAL);
}

static bool same_page(const void *a, const void *b)
{
	return ((uintptr_t)a ^ (uintptr_t)b) < MIN_PAGE_SIZE;
}

void unwind(const struct frame *from, struct walk *walk)
{
	const uintptr_t *proven = (uintptr_t *)from->sp - 1, *saved_fp = NULL;
	uintptr_t pc = without_signature(from->pc), sp = from->sp, end = known_end(sp - 1);
	union packed_rule rule = rule_at(pc);

	walk->pcs[0] = pc;
	walk->nr_pcs = 1;
	walk->nr_reads = 0;
	walk->used_fp = false;
	walk->repeatable = true;

	while (rule.ra_slot && walk->nr_pcs < HEAP_MAX_FRAMES) {
		const uintptr_t *saved_pc;
		uintptr_t cfa = sp;

		if (rule.from_fp && saved_fp) {
			if (!same_page(saved_fp, proven) && !can_read(saved_fp, end))
				goto unrepeatable;
			walk->reads[walk->nr_reads++] = saved_fp;
			cfa = *saved_fp;
		} else if (rule.from_fp) {
			walk->used_fp = true;
			cfa = from->fp;
		}
		cfa += rule.cfa_offset;
		/* Read nothing but the frame that starts at the stack pointer. */
		if (cfa % 8 || cfa - sp > MAX_FRAME_SIZE ||
		    cfa - sp < rule.ra_slot * 8UL || cfa - sp < rule.fp_slot * 8UL)
			goto unrepeatable;

		sp = cfa;
		saved_pc = (uintptr_t *)cfa - rule.ra_slot;
		if (rule.fp_slot)
			saved_fp = (uintptr_t *)cfa - rule.fp_slot;
		if (!same_page(saved_pc, proven) && !can_read(saved_pc, end))
			goto unrepeatable;

		walk->reads[walk->nr_reads++] = saved_pc;
		pc = without_signature(*saved_pc);
		rule = rule_at(pc);
		/* Only a return address shows that the stack really goes on to this page. */
		walk->repeatable &= rule.is_code || same_page(saved_pc, proven);
		proven = saved_pc;
		if (pc)
			walk->pcs[walk->nr_pcs++] = pc;
	}
	return;

unrepeatable:
	walk->repeatable = false;
}

void unwind__forget(void)
{
	for (size_t i = 0; i < 1 << CACHE_BITS; i++) {
		if (__atomic_load_n(&cache[i].pc_xor_rule, __ATOMIC_RELAXED))
			__atomic_store_n(&cache[i].pc_xor_rule, 0, __ATOMIC_RELAXED);
	}
}
