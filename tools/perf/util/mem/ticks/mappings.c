// SPDX-License-Identifier: GPL-2.0
/* The mapping at an address: by PROCMAP_QUERY from Linux 6.11, and from text before. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/fs.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <sys/ioctl.h>
#include "util/mem/ticks/mappings.h"
#include "util/time-utils.h"
#include "util/util.h"

/* Reading smaps walks all page tables. So it then rests for this many times as long, */
#define REST		100
/* or this many if it has no answer. */
#define SHORT_REST	10

int tick_proc__open(pid_t tid, const char *name)
{
	char path[64];
	int fd;

	scnprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	return errno == ENOENT ? -ESRCH : -errno;
}

int tick_mappings__open(struct tick_mappings *mappings, pid_t tid)
{
	*mappings = (struct tick_mappings){ .maps = tick_proc__open(tid, "maps") };
	return min(mappings->maps, 0);
}

void tick_mappings__close(struct tick_mappings *mappings)
{
	if (mappings->maps >= 0)
		close(mappings->maps);
	free(mappings->smaps);
	*mappings = (struct tick_mappings){ .maps = -EBADF };
}

static int query(struct tick_mappings *mappings, u64 addr, struct tick_mapping *mapping, char *name)
{
	struct procmap_query query = {
		.size		= sizeof(query),
		.query_addr	= addr,
		.vma_name_addr	= (unsigned long)name,
		.vma_name_size	= name ? PATH_MAX : 0,
	};

	if (name)
		*name = '\0';
	if (ioctl(mappings->maps, PROCMAP_QUERY, &query))
		return -errno;

	*mapping = (struct tick_mapping){
		.start		= query.vma_start,
		.end		= query.vma_end,
		.offset		= query.vma_offset,
		.inode		= query.inode,
		.page_size	= query.vma_page_size,
		.writable	= query.vma_flags & PROCMAP_QUERY_VMA_WRITABLE,
		.executable	= query.vma_flags & PROCMAP_QUERY_VMA_EXECUTABLE,
		.shared		= query.vma_flags & PROCMAP_QUERY_VMA_SHARED,
	};
	return 0;
}

/* Returns the mapping's name, or NULL if @line does not describe one. */
static const char *parse_mapping(char *line, struct tick_mapping *mapping)
{
	char access[5];
	int name = 0;

	*mapping = (struct tick_mapping){};
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		   &mapping->start, &mapping->end, access, &mapping->offset, &mapping->inode,
		   &name) != 5)
		return NULL;

	mapping->writable = access[1] == 'w';
	mapping->executable = access[2] == 'x';
	mapping->shared = access[3] == 's';
	return strim(line + name);
}

static void parse_size(const char *line, struct tick_mapping *mapping)
{
	u64 bytes = strtoull(line + strcspn(line, " "), NULL, 10) * SZ_1K;

	if (strstarts(line, "KernelPageSize:"))
		mapping->page_size = bytes;
	else if (strstarts(line, "Rss:"))
		mapping->resident = bytes;
	else if (strstarts(line, "AnonHugePages:") || strstr(line, "PmdMapped:"))
		mapping->huge += bytes;
}

static FILE *open_text(pid_t tid, const char *name)
{
	int fd = tick_proc__open(tid, name);

	return fd < 0 ? NULL : fdopen(fd, "r");
}

static int search_maps(pid_t tid, u64 addr, struct tick_mapping *mapping, char *name)
{
	FILE *file = open_text(tid, "maps");
	int err = -ESRCH;
	char *line = NULL;
	size_t size;

	/* The file of a process that has ended is empty. */
	while (file && err && getline(&line, &size, file) > 0) {
		const char *found = parse_mapping(line, mapping);

		err = found && addr >= mapping->start && addr < mapping->end ? 0 : -ENOENT;
		if (!err)
			scnprintf(name, PATH_MAX, "%s", found);
	}
	free(line);
	if (file)
		fclose(file);
	return err;
}

static u64 cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static void read_smaps(struct tick_mappings *m, pid_t tid)
{
	u64 started = cpu_time();
	FILE *file = open_text(tid, "smaps");
	struct tick_mapping mapping;
	char *line = NULL;
	size_t size;

	if (!file)
		return;

	m->nr_smaps = 0;
	while (getline(&line, &size, file) > 0) {
		if (!parse_mapping(line, &mapping)) {
			if (m->nr_smaps)
				parse_size(line, &m->smaps[m->nr_smaps - 1]);
			continue;
		}
		if (realloc_array_as_needed(m->smaps, m->max_smaps, m->nr_smaps, NULL))
			break;
		m->smaps[m->nr_smaps++] = mapping;
	}
	free(line);
	fclose(file);

	m->smaps_cost = cpu_time() - started;
	m->smaps_time = rdclock();
}

static int compare_with_mapping(const void *key, const void *item)
{
	const struct tick_mapping *mapping = item;
	u64 addr = *(const u64 *)key;

	return addr < mapping->start ? -1 : addr >= mapping->end;
}

static const struct tick_mapping *search_smaps(const struct tick_mappings *m, u64 addr)
{
	if (!m->nr_smaps)
		return NULL;
	return bsearch(&addr, m->smaps, m->nr_smaps, sizeof(*m->smaps), compare_with_mapping);
}

int tick_mappings__find(struct tick_mappings *mappings, pid_t tid, u64 addr,
			struct tick_mapping *mapping, char *name)
{
	const struct tick_mapping *found;
	u64 rest;

	if (!mappings->old_kernel) {
		int err = query(mappings, addr, mapping, name);

		if (err != -ENOTTY)
			return err;
		mappings->old_kernel = true;
	}
	if (name)
		return search_maps(tid, addr, mapping, name);

	found = search_smaps(mappings, addr);
	rest = found && found->resident ? REST : SHORT_REST;
	if (rdclock() - mappings->smaps_time >= rest * mappings->smaps_cost) {
		read_smaps(mappings, tid);
		found = search_smaps(mappings, addr);
	}
	if (!found)
		return -ENOENT;
	*mapping = *found;
	return 0;
}
