// SPDX-License-Identifier: GPL-2.0
/* The frame and the size of a page, from /proc/PID/pagemap. */
#include <errno.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/bits.h>
#include <linux/fs.h>
#include <linux/kernel-page-flags.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <sys/ioctl.h>
#include "util/mem/record/ticks/access.h"

#define PAGEMAP_FRAME		GENMASK_ULL(54, 0)
#define PAGEMAP_EXCLUSIVE	BIT_ULL(56)
#define PAGEMAP_FILE		BIT_ULL(61)
#define PAGEMAP_PRESENT		BIT_ULL(63)

/* A fault on a file maps the cached pages around it too. */
#define FAULT_AROUND_BYTES	SZ_64K

static u64 huge_page_size(void)
{
	return page_size / sizeof(u64) * page_size;
}

static bool read_word(int fd, u64 index, u64 *word)
{
	return pread(fd, word, sizeof(*word), index * sizeof(*word)) == sizeof(*word);
}

bool tick_pages__has_frames(void)
{
	int fd = mem_proc__open(getpid(), "pagemap");
	u64 entry = 0;

	if (fd < 0)
		return false;
	read_word(fd, (unsigned long)&entry / page_size, &entry);
	close(fd);
	return entry & PAGEMAP_FRAME;
}

/* Returns 0 where the kernel can't tell. */
static u64 size_of_page(struct tick_process *process, struct proc_mapping *mapping, u64 addr)
{
	struct page_region region;
	struct pm_scan_arg scan = {
		.size		= sizeof(scan),
		.start		= addr - addr % page_size,
		.end		= addr - addr % page_size + page_size,
		.vec		= (unsigned long)&region,
		.vec_len	= 1,
		.category_mask	= PAGE_IS_PRESENT,
		.return_mask	= PAGE_IS_HUGE,
	};
	struct tick_mappings *mappings = &process->mappings;
	bool scanned = ioctl(process->pagemap, PAGEMAP_SCAN, &scan) == 1;

	if (scanned && !(region.categories & PAGE_IS_HUGE))
		return page_size;
	/* Only a file can be on hugetlbfs, whose pages have other sizes. */
	if (scanned && !mapping->inode)
		return huge_page_size();

	if (!mapping->page_size && !mappings->needs_sizes) {
		mappings->needs_sizes = true;
		mappings->smaps_cost = 0;
		tick_mappings__find(mappings, process->tid, addr, mapping, NULL);
	}
	if (mapping->page_size != page_size)
		return mapping->page_size;
	if (scanned)
		return huge_page_size();

	/* Before Linux 6.7, only a mapping with pages of one size gives an answer. */
	if (!mapping->resident)
		return 0;
	if (!mapping->huge)
		return page_size;
	return mapping->huge == mapping->resident ? huge_page_size() : 0;
}

/* How many entries arm64 can join into one page, which takes one place in the TLB. */
static unsigned int contiguous_entries(void)
{
#ifdef __aarch64__
	return page_size == SZ_16K ? 128 : page_size == SZ_64K ? 32 : 16;
#else
	return 1;
#endif
}

/* The kernel joins the entries of an aligned block if they map one folio, in order. */
static bool is_contiguous(int pagemap, int flags, u64 addr)
{
	u64 nr = contiguous_entries(), first = round_down(addr / page_size, nr), frame, word;

	if (nr == 1 || !read_word(pagemap, first, &frame))
		return false;
	frame &= PAGEMAP_FRAME;

	/* Folios are aligned, so one that has this page as a tail is large enough. */
	if (frame % nr || !read_word(flags, frame + nr / 2, &word) ||
	    !(word & BIT_ULL(KPF_COMPOUND_TAIL)))
		return false;

	for (u64 i = 0; i < nr; i++) {
		if (!read_word(pagemap, first + i, &word) || !(word & PAGEMAP_PRESENT) ||
		    (word & PAGEMAP_FRAME) != frame + i)
			return false;
	}
	return true;
}

/* One fault maps all of a large folio, whatever the size of its page table entries. */
static u64 fault_reach(int flags, u64 entry, u64 size)
{
	const u64 compound = BIT_ULL(KPF_COMPOUND_HEAD) | BIT_ULL(KPF_COMPOUND_TAIL);
	u64 page_flags;

	if (size > page_size)
		return size;
	if (!read_word(flags, entry & PAGEMAP_FRAME, &page_flags) || (page_flags & compound))
		return huge_page_size();
	return entry & PAGEMAP_FILE ? max_t(u64, FAULT_AROUND_BYTES, page_size) : page_size;
}

/* A thread that has yet to make its store may not have had the fault that copies the page. */
static bool will_be_copied(const struct tick_access *access, const struct proc_mapping *mapping,
			   u64 entry)
{
	return access->place.is_ahead && (access->place.access.op & MEMSAMPLE_STORE) &&
	       !mapping->shared &&
	       (entry & (PAGEMAP_EXCLUSIVE | PAGEMAP_FILE)) != PAGEMAP_EXCLUSIVE;
}

void tick_access__find_page(struct tick_access *access, struct tick_process *process, int flags,
			    bool frames)
{
	struct proc_mapping mapping = {};
	u64 entry;

	if (!process->is_open || !read_word(process->pagemap, access->addr / page_size, &entry)) {
		access->page = TICK_PAGE_EXITED;
		return;
	}
	if (!(entry & PAGEMAP_PRESENT)) {
		access->page = TICK_PAGE_ABSENT;
		return;
	}

	if (!tick_mappings__find(&process->mappings, process->tid, access->addr, &mapping, NULL))
		access->page_size = size_of_page(process, &mapping, access->addr);
	if (!frames)
		return;

	access->phys_addr = (entry & PAGEMAP_FRAME) * page_size + access->addr % page_size;
	access->reach = fault_reach(flags, entry, access->page_size);
	/* Linux joins entries since 6.9, so on one that may be older the size is unknown. */
	if (access->page_size == page_size && is_contiguous(process->pagemap, flags, access->addr))
		access->page_size *= process->mappings.old_kernel ? 0 : contiguous_entries();
	if (will_be_copied(access, &mapping, entry))
		access->page = TICK_PAGE_CHANGED;
}
