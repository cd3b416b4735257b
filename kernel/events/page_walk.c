// SPDX-License-Identifier: GPL-2.0
/*
 * The physical address and page size of a sample, from one page-table walk.
 *
 * A sample can interrupt anything, the code that changes these tables too. So
 * the walk takes no lock or reference, writes nothing and never retries: what
 * it can't read in one pass is unknown, and reported as 0.
 */

#include <linux/mm.h>
#include <linux/perf_page_walk.h>
#include <linux/uaccess.h>

#include <asm/perf_page_walk.h>
#include <asm/tlb.h>

#define WALK_LEVELS	5

struct translation {
	u64 phys;
	u64 page_size;
};

#define UNKNOWN		((struct translation){})

/* What a leaf entry has to let user mode do without a fault */
enum walk_need {
	NEED_NOTHING,
	NEED_READ,
	NEED_WRITE,
};

#define allows(entry, need) ({								\
	enum walk_need __need = (need);							\
											\
	__need == NEED_NOTHING || entry##_access_permitted(entry, __need == NEED_WRITE); \
})

/* The entries that have led to the table being read */
struct walk_path {
	const u64 *slot[WALK_LEVELS];
	u64 entry[WALK_LEVELS];
};

/*
 * Disabled interrupts keep a user table from being freed, but not a kernel
 * one. What is read from a kernel table is an entry only if the path to that
 * table still stands afterwards.
 */
static __always_inline bool read_kernel_entry(struct walk_path *path, int level, const u64 *slot)
{
	u64 entry;

	__get_kernel_nofault(&entry, slot, u64, gone);
	path->slot[level] = slot;
	path->entry[level] = entry;

	/* Pairs with the TLB flush between unlinking a table and freeing it. */
	smp_rmb();

	while (level--) {
		__get_kernel_nofault(&entry, path->slot[level], u64, gone);
		if (entry != path->entry[level])
			goto gone;
	}
	return true;
gone:
	return false;
}

/*
 * A plain load, not ptep_get_lockless(): that one waits for a block of
 * contiguous entries to agree, which never happens if the sample has
 * interrupted their update.
 *
 * @path is NULL for user tables.
 */
static __always_inline bool read_entry(struct walk_path *path, int level, void *entry,
				       const void *slot)
{
	u64 value;

	if (!path)
		value = READ_ONCE(*(const u64 *)slot);
	else if (read_kernel_entry(path, level, slot))
		value = path->entry[level];
	else
		return false;

	*(u64 *)entry = value;
	return true;
}

/* The entry maps @span bytes. @page_size is larger if contiguous entries form one page. */
static __always_inline struct translation leaf(unsigned long addr, unsigned long pfn, u64 span,
					       u64 page_size)
{
	return (struct translation){
		.phys = (PFN_PHYS(pfn) & ~(span - 1)) | (addr & (span - 1)),
		.page_size = page_size,
	};
}

static __always_inline struct translation walk(struct mm_struct *mm, unsigned long addr,
					       struct walk_path *path, enum walk_need need)
{
	pgd_t pgd, *pgdp;
	p4d_t p4d, *p4dp;
	pud_t pud, *pudp;
	pmd_t pmd;
	pte_t pte;

	BUILD_BUG_ON(sizeof(pte) != sizeof(u64));

	pgdp = pgd_offset(mm, addr);
	if (!read_entry(path, 0, &pgd, pgdp) || pgd_none(pgd))
		return UNKNOWN;

	p4dp = p4d_offset_lockless(pgdp, pgd, addr);
	if (!read_entry(path, 1, &p4d, p4dp) || !p4d_present(p4d))
		return UNKNOWN;

	pudp = pud_offset_lockless(p4dp, p4d, addr);
	if (!read_entry(path, 2, &pud, pudp) || !perf_walk_pud_present(pud))
		return UNKNOWN;
	if (pud_leaf(pud))
		return allows(pud, need) ?
		       leaf(addr, pud_pfn(pud), PUD_SIZE, pud_leaf_size(pud)) : UNKNOWN;

	if (!read_entry(path, 3, &pmd, pmd_offset_lockless(pudp, pud, addr)) || !pmd_present(pmd))
		return UNKNOWN;
	if (pmd_leaf(pmd))
		return allows(pmd, need) ?
		       leaf(addr, pmd_pfn(pmd), PMD_SIZE, pmd_leaf_size(pmd)) : UNKNOWN;
	if (pmd_bad(pmd))
		return UNKNOWN;

	if (!read_entry(path, 4, &pte, pte_offset_kernel(&pmd, addr)) || !pte_present(pte))
		return UNKNOWN;
	return allows(pte, need) ?
	       leaf(addr, pte_pfn(pte), PAGE_SIZE, __pte_leaf_size(pmd, pte)) : UNKNOWN;
}

static noinline struct translation translate_kernel(unsigned long addr)
{
	struct translation found;
	struct walk_path path;

	pagefault_disable();
	found = walk(&init_mm, addr, &path, NEED_NOTHING);
	pagefault_enable();

	return found;
}

static __always_inline struct translation walk_user(unsigned long addr, enum walk_need need)
{
	/* Holds off the IPI or the grace period that precedes freeing a table. */
	guard(irqsave)();

	/* On x86 that IPI reaches only the CPUs that have the mm loaded. */
	if (!current->mm || !nmi_uaccess_okay())
		return UNKNOWN;

	return walk(current->mm, addr, NULL, need);
}

/*
 * Anybody may ask for page sizes, but those of kernel addresses would reveal the
 * kernel's layout. An event with either setting has passed perf_allow_kernel().
 */
static bool may_see_kernel(const struct perf_event *event)
{
	return !event->attr.exclude_kernel || (event->attr.sample_type & PERF_SAMPLE_PHYS_ADDR);
}

static __always_inline struct translation translate(const struct perf_event *event,
						    unsigned long addr)
{
	/* A guest's address means nothing in the host's tables. */
	if (!addr || perf_guest_state())
		return UNKNOWN;

	/* Before untagging, which on x86 would mangle a kernel address. */
	if (perf_walk_is_kernel(addr))
		return may_see_kernel(event) ? translate_kernel(addr) : UNKNOWN;

	addr = untagged_addr(addr);
	return perf_walk_is_user(addr) ? walk_user(addr, NEED_NOTHING) : UNKNOWN;
}

/* Rarely asked for. Inlined, it would make every sample save more registers. */
static noinline u64 code_page_size(const struct perf_event *event, unsigned long ip)
{
	return translate(event, ip).page_size;
}

/**
 * perf_sample_save_pages - fill in the sample fields that need the page tables
 * @data: the sample, with the addresses that those fields are about
 * @event: the event that it belongs to
 * @fields: the fields that are wanted and that the PMU has not supplied
 *
 * Context: Any, including NMI.
 */
void perf_sample_save_pages(struct perf_sample_data *data, const struct perf_event *event,
			    u64 fields)
{
	if (fields & (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)) {
		struct translation found = translate(event, data->addr);

		if (fields & PERF_SAMPLE_PHYS_ADDR)
			data->phys_addr = found.phys;
		if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
			data->data_page_size = found.page_size;
	}

	if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
		data->code_page_size = code_page_size(event, data->ip);

	data->sample_flags |= fields & PERF_SAMPLE_PAGE_FIELDS;
}

#ifdef CONFIG_PERF_MEMSAMPLE
/**
 * perf_sample_save_pages_ahead - the same, for an access that is yet to be made
 * @data: the sample, whose address is untagged and has passed perf_walk_is_user()
 * @write: whether the access writes
 *
 * The page is unknown if the access is going to fault, as the fault may map another.
 */
void perf_sample_save_pages_ahead(struct perf_sample_data *data, bool write)
{
	struct translation found = walk_user(data->addr, write ? NEED_WRITE : NEED_READ);

	data->phys_addr = found.phys;
	data->data_page_size = found.page_size;
	data->sample_flags |= PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;
}
#endif
