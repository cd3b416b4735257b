// SPDX-License-Identifier: GPL-2.0
/*
 * Reading smaps keeps the process from changing its mappings while the kernel walks all
 * the pages of one, which takes some milliseconds for each GiB. So a large process is
 * scanned in small steps instead. Only smaps tells of madvise(), so what is known of
 * that then dates from when the process was small.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/fs.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <sys/ioctl.h>
#include "util/mem/record/proc.h"
#include "util/mem/record/residency/smaps.h"

/* For each process. A VMA whose runs don't fit has only its sums. */
#define MAX_RUNS	32768
#define LARGE_PROCESS	SZ_1G
#define PAGES_A_STEP	16384
#define PAUSE_US	50
#define RUNS_A_STEP	512

struct probe {
	struct resident_vmas *vmas;
	const struct resident_vmas *earlier;
	struct vma_facts common;
	struct resident_vma vma;
	bool is_large;
	int pagemap;
	struct page_region *regions;
	size_t runs_left;
};

static enum thp_mode read_mode(const char *size, const char *knob)
{
	enum thp_mode mode = THP_UNKNOWN;
	char path[PATH_MAX], *text;
	size_t length;

	scnprintf(path, sizeof(path), "kernel/mm/transparent_hugepage/%s%s", size, knob);
	if (sysfs__read_str(path, &text, &length))
		return THP_UNKNOWN;

	if (strstr(text, "[never]") || strstr(text, "[deny]"))
		mode = THP_NEVER;
	else if (strstr(text, "advise]"))
		mode = THP_MADVISE;
	else if (!strstr(text, "[inherit]"))
		mode = THP_ALWAYS;
	free(text);
	return mode;
}

struct thp_modes thp_modes__probe(void)
{
	struct thp_modes modes = {
		.anon_2m	= read_mode("hugepages-2048kB/", "enabled"),
		.shmem_2m	= read_mode("hugepages-2048kB/", "shmem_enabled"),
	};
	unsigned long long size = SZ_2M;

	/* With 16K or 64K pages, 2M is only one of the lesser sizes, and off by default. */
	sysfs__read_ull("kernel/mm/transparent_hugepage/hpage_pmd_size", &size);
	modes.anon = (size == SZ_2M ? modes.anon_2m : 0) ?: read_mode("", "enabled");
	modes.shmem = (size == SZ_2M ? modes.shmem_2m : 0) ?: read_mode("", "shmem_enabled");
	return modes;
}

static u64 process_flags(pid_t tid)
{
	int fd = mem_proc__open(tid, "status");
	FILE *status = fd < 0 ? NULL : fdopen(fd, "r");
	char line[64];
	u64 flags = 0;

	if (!status)
		return 0;
	while (fgets(line, sizeof(line), status))
		flags |= strcmp(line, "THP_enabled:\t0\n") ? 0 : VMA_PROCESS_DECLINED;
	fclose(status);
	return flags;
}

static bool is_large(pid_t tid)
{
	unsigned long pages = 0;
	char text[128];

	return mem_proc__read(tid, "statm", text, sizeof(text)) &&
	       sscanf(text, "%*u %lu", &pages) == 1 && pages > LARGE_PROCESS / page_size;
}

/* Returns how many regions there are with @region. Those that don't fit are only counted. */
static size_t add_region(struct probe *probe, size_t nr, const struct page_region *region)
{
	struct page_region *last = nr && nr <= probe->runs_left ? &probe->regions[nr - 1] : NULL;

	if (last && last->end == region->start && last->categories == region->categories) {
		last->end = region->end;
		return nr;
	}
	if (nr < probe->runs_left)
		probe->regions[nr] = *region;
	return nr + 1;
}

/* Adds up the pages of @found. Returns how many regions they make, or 0 if that is not known. */
static size_t scan(struct probe *probe, struct proc_mapping *found)
{
	struct page_region step[RUNS_A_STEP];
	struct pm_scan_arg arg = {
		.size			= sizeof(arg),
		.start			= found->start,
		.end			= found->end,
		.vec			= (unsigned long)step,
		.vec_len		= RUNS_A_STEP,
		.max_pages		= PAGES_A_STEP,
		.category_mask		= PAGE_IS_PRESENT | PAGE_IS_PFNZERO,
		.category_inverted	= PAGE_IS_PFNZERO,
		.return_mask		= PAGE_IS_HUGE,
	};
	u64 next_pause = PAGES_A_STEP * page_size;
	size_t nr = 0;

	found->resident = 0;
	found->huge = 0;
	for (; arg.start < arg.end; arg.start = arg.walk_end) {
		int got = ioctl(probe->pagemap, PAGEMAP_SCAN, &arg);

		if (got <= 0)
			break;
		for (int i = 0; i < got; i++) {
			found->resident += step[i].end - step[i].start;
			found->huge += step[i].categories ? step[i].end - step[i].start : 0;
			nr = add_region(probe, nr, &step[i]);
		}
		/* Or this would take the lock again before a writer that waits for it has woken. */
		if (found->resident - found->huge >= next_pause) {
			next_pause += PAGES_A_STEP * page_size;
			usleep(PAUSE_US);
		}
	}
	return nr <= probe->runs_left ? nr : 0;
}

/* Fills in the sums of a large process's @mapping, and returns the number of its regions. */
static size_t find_regions(struct probe *probe, struct proc_mapping *mapping)
{
	bool is_private_file = mapping->inode && !mapping->shared;
	size_t nr = probe->is_large ? scan(probe, mapping) : 0;
	struct proc_mapping found = *mapping;

	if (!mapping->resident || !probe->runs_left)
		return 0;
	if (mapping->resident >= mapping->end - mapping->start &&
	    (!mapping->huge || mapping->huge >= mapping->resident)) {
		probe->regions[0] = (struct page_region){ found.start, found.end, found.huge };
		return 1;
	}
	if (is_private_file)
		return 0;

	nr = probe->is_large ? nr : scan(probe, &found);
	/* It may have been unmapped since smaps told of it. */
	return found.resident >= mapping->resident - mapping->resident / 16 ? nr : 0;
}

/* Mappings that differ in this never merge, so one that has grown is still the same. */
static u64 earlier_advice(const struct resident_vmas *earlier, const struct proc_mapping *mapping)
{
	size_t i = resident_vmas__search(earlier->entries, earlier->nr, mapping->start);

	if (i == earlier->nr || earlier->entries[i].facts.start < mapping->start ||
	    earlier->entries[i].facts.end > mapping->end)
		return VMA_ADVICE_UNKNOWN;
	return earlier->entries[i].facts.flags & (VMA_ADVISED | VMA_DECLINED | VMA_ADVICE_UNKNOWN);
}

static int add_vma(const struct proc_mapping *listed, const char *name, void *priv)
{
	struct probe *probe = priv;
	struct resident_vma *vma = &probe->vma;
	struct vma_facts *facts = &vma->facts;
	struct proc_mapping mapping = *listed;
	size_t nr_runs = find_regions(probe, &mapping);

	if (!mapping.resident)
		return 0;

	resident_vma__exit(vma);
	*vma = (struct resident_vma){ .facts = probe->common };
	facts->start = mapping.start;
	facts->end = mapping.end;
	facts->flags |= (mapping.advised ? VMA_ADVISED : 0) | (mapping.declined ? VMA_DECLINED : 0);
	facts->flags |= probe->is_large ? earlier_advice(probe->earlier, &mapping) : 0;
	/* A stack or a heap may have changed while the kernel counted. */
	facts->resident = min(mapping.resident, facts->end - facts->start);
	facts->huge = min(mapping.huge, facts->resident);
	if (strstarts(name, "[anon")) {
		vma->name = strdup(name);
		if (!vma->name)
			return -ENOMEM;
	}

	vma->nr_runs = nr_runs;
	if (vma->nr_runs) {
		vma->runs = calloc(vma->nr_runs, sizeof(*vma->runs));
		if (!vma->runs)
			return -ENOMEM;
	}
	for (size_t i = 0; i < vma->nr_runs; i++) {
		const struct page_region *region = &probe->regions[i];

		vma->runs[i] = (struct resident_run){
			region->start, region->end, !!region->categories
		};
	}
	probe->runs_left -= vma->nr_runs;
	return resident_vmas__add(probe->vmas, vma);
}

int resident_vmas__probe(struct resident_vmas *vmas, const struct resident_vmas *earlier,
			 pid_t pid, pid_t tid, u64 time)
{
	struct probe probe = {
		.vmas		= vmas,
		.earlier	= earlier,
		.is_large	= is_large(tid),
		.common		= { .pid = pid, .time = time, .flags = process_flags(tid) },
		.pagemap	= mem_proc__open(tid, "pagemap"),
		.regions	= malloc(MAX_RUNS * sizeof(*probe.regions)),
		.runs_left	= MAX_RUNS,
	};
	const char *file = probe.is_large ? "maps" : "smaps";
	int err = probe.regions ? mem_proc__mappings(tid, file, add_vma, &probe) : -ENOMEM;

	free(probe.regions);
	resident_vma__exit(&probe.vma);
	if (probe.pagemap >= 0)
		close(probe.pagemap);
	return err;
}
