// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/fs.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <sys/ioctl.h>
#include "util/mem/record/proc.h"
#include "util/mem/record/residency/smaps.h"

/* For each process. A VMA whose runs don't fit has only its sums. */
#define MAX_RUNS	32768

struct probe {
	struct resident_vmas *vmas;
	struct vma_facts common;
	struct resident_vma vma;
	bool private_file;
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

/* Returns how many regions the VMA's pages make, or 0 if that can't be known. */
static size_t scan(struct probe *probe)
{
	const struct vma_facts *facts = &probe->vma.facts;
	struct pm_scan_arg arg = {
		.size			= sizeof(arg),
		.start			= facts->start,
		.end			= facts->end,
		.vec			= (unsigned long)probe->regions,
		.vec_len		= probe->runs_left,
		.category_mask		= PAGE_IS_PRESENT | PAGE_IS_PFNZERO,
		.category_inverted	= PAGE_IS_PFNZERO,
		.return_mask		= PAGE_IS_HUGE,
	};
	u64 found = 0;
	int nr;

	if (facts->resident == facts->end - facts->start && facts->huge % facts->resident == 0) {
		probe->regions[0] = (struct page_region){ facts->start, facts->end, facts->huge };
		return 1;
	}
	if (probe->private_file || probe->pagemap < 0)
		return 0;

	nr = ioctl(probe->pagemap, PAGEMAP_SCAN, &arg);
	if (nr <= 0 || (size_t)nr >= probe->runs_left)
		return 0;

	/* It may have been unmapped since smaps told of it. */
	for (int i = 0; i < nr; i++)
		found += probe->regions[i].end - probe->regions[i].start;
	return found >= facts->resident - facts->resident / 16 ? nr : 0;
}

static int add_vma(const struct proc_mapping *mapping, const char *name, void *priv)
{
	struct probe *probe = priv;
	struct resident_vma *vma = &probe->vma;
	struct vma_facts *facts = &vma->facts;

	if (!mapping->resident)
		return 0;

	resident_vma__exit(vma);
	*vma = (struct resident_vma){ .facts = probe->common };
	facts->start = mapping->start;
	facts->end = mapping->end;
	facts->flags |= (mapping->advised ? VMA_ADVISED : 0) |
			(mapping->declined ? VMA_DECLINED : 0);
	/* A stack or a heap may have changed while the kernel counted. */
	facts->resident = min(mapping->resident, facts->end - facts->start);
	facts->huge = min(mapping->huge, facts->resident);
	probe->private_file = mapping->inode && !mapping->shared;
	if (strstarts(name, "[anon")) {
		vma->name = strdup(name);
		if (!vma->name)
			return -ENOMEM;
	}

	vma->nr_runs = probe->runs_left ? scan(probe) : 0;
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

int resident_vmas__probe(struct resident_vmas *vmas, pid_t pid, pid_t tid, u64 time)
{
	struct probe probe = {
		.vmas		= vmas,
		.common		= { .pid = pid, .time = time, .flags = process_flags(tid) },
		.pagemap	= mem_proc__open(tid, "pagemap"),
		.regions	= malloc(MAX_RUNS * sizeof(*probe.regions)),
		.runs_left	= MAX_RUNS,
	};
	int err = probe.regions ? mem_proc__mappings(tid, "smaps", add_vma, &probe) : -ENOMEM;

	free(probe.regions);
	resident_vma__exit(&probe.vma);
	if (probe.pagemap >= 0)
		close(probe.pagemap);
	return err;
}
