// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <api/fs/fs.h>
#include <linux/fs.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <sys/ioctl.h>
#include "util/mem/residency/record/smaps.h"

/* For each process. A VMA whose runs don't fit has only its sums. */
#define MAX_RUNS	32768

struct probe {
	struct resident_vmas *vmas;
	struct vma_facts common;
	struct resident_vma vma;
	bool private_file;
	FILE *pagemap;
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
	const char *size = "hugepages-2048kB/";

	return (struct thp_modes){
		.anon	= read_mode(size, "enabled") ?: read_mode("", "enabled"),
		.shmem	= read_mode(size, "shmem_enabled") ?: read_mode("", "shmem_enabled"),
	};
}

static FILE *open_proc(pid_t pid, pid_t tid, const char *name)
{
	char path[PATH_MAX];

	scnprintf(path, sizeof(path), "%s/%d/task/%d/%s", procfs__mountpoint(), pid, tid, name);
	return fopen(path, "re");
}

static u64 process_flags(pid_t pid, pid_t tid)
{
	FILE *status = open_proc(pid, tid, "status");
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
	if (probe->private_file || !probe->pagemap)
		return 0;

	nr = ioctl(fileno(probe->pagemap), PAGEMAP_SCAN, &arg);
	if (nr <= 0 || (size_t)nr >= probe->runs_left)
		return 0;

	/* It may have been unmapped since smaps told of it. */
	for (int i = 0; i < nr; i++)
		found += probe->regions[i].end - probe->regions[i].start;
	return found >= facts->resident - facts->resident / 16 ? nr : 0;
}

static int end_vma(struct probe *probe)
{
	struct resident_vma *vma = &probe->vma;
	struct vma_facts *facts = &vma->facts;

	if (!facts->resident)
		return 0;

	/* A stack or a heap may have changed while the kernel counted. */
	facts->resident = min(facts->resident, facts->end - facts->start);
	facts->huge = min(facts->huge, facts->resident);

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

static int start_vma(struct probe *probe, char *line)
{
	struct resident_vma *vma = &probe->vma;
	char access[5];
	int name = 0;
	u64 inode;

	resident_vma__exit(vma);
	*vma = (struct resident_vma){ .facts = probe->common };
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %*s %*s %" SCNu64 " %n", &vma->facts.start,
		   &vma->facts.end, access, &inode, &name) != 4)
		return 0;

	probe->private_file = inode && access[3] == 'p';
	if (!strstarts(line + name, "[anon"))
		return 0;
	vma->name = strdup(strim(line + name));
	return vma->name ? 0 : -ENOMEM;
}

static int read_line(struct probe *probe, char *line)
{
	struct vma_facts *facts = &probe->vma.facts;
	char *value = strchr(line, ':');
	u64 bytes;

	if (!isupper(line[0]) || !value)
		return start_vma(probe, line);

	*value++ = '\0';
	bytes = strtoull(value, NULL, 10) * SZ_1K;
	if (!strcmp(line, "Rss") || strstr(line, "_Hugetlb"))
		facts->resident += bytes;
	if (!strcmp(line, "AnonHugePages") || strstr(line, "PmdMapped") || strstr(line, "_Hugetlb"))
		facts->huge += bytes;
	if (strcmp(line, "VmFlags"))
		return 0;

	/* This is a VMA's last line. */
	facts->flags |= strstr(value, " hg") ? VMA_ADVISED : 0;
	facts->flags |= strstr(value, " nh") ? VMA_DECLINED : 0;
	return end_vma(probe);
}

int resident_vmas__probe(struct resident_vmas *vmas, pid_t pid, pid_t tid, u64 time)
{
	struct probe probe = { .vmas = vmas, .runs_left = MAX_RUNS };
	FILE *smaps = open_proc(pid, tid, "smaps");
	char *line = NULL;
	size_t size;
	int err;

	if (!smaps)
		return 0;

	probe.common = (struct vma_facts){
		.pid = pid, .time = time, .flags = process_flags(pid, tid)
	};
	probe.pagemap = open_proc(pid, tid, "pagemap");
	probe.regions = malloc(MAX_RUNS * sizeof(*probe.regions));
	err = probe.regions ? 0 : -ENOMEM;
	while (!err && getline(&line, &size, smaps) > 0)
		err = read_line(&probe, line);

	free(line);
	free(probe.regions);
	resident_vma__exit(&probe.vma);
	if (probe.pagemap)
		fclose(probe.pagemap);
	fclose(smaps);
	return err;
}
