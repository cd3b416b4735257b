// SPDX-License-Identifier: GPL-2.0
/*
 * The mapping at an address: by PROCMAP_QUERY from Linux 6.11, and from text before.
 * That is the cheap "maps", which has no sizes of pages, until some page needs them.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/fs.h>
#include <linux/kernel.h>
#include <sys/ioctl.h>
#include "util/mem/record/ticks/mappings.h"
#include "util/time-utils.h"
#include "util/util.h"

/* Reading smaps walks all page tables. So it then rests for this many times as long, */
#define REST		100
/* or this many if it has no answer. */
#define SHORT_REST	10

int tick_mappings__open(struct tick_mappings *mappings, pid_t tid)
{
	*mappings = (struct tick_mappings){ .maps = mem_proc__open(tid, "maps") };
	return min(mappings->maps, 0);
}

void tick_mappings__close(struct tick_mappings *mappings)
{
	if (mappings->maps >= 0)
		close(mappings->maps);
	free(mappings->smaps);
	*mappings = (struct tick_mappings){ .maps = -EBADF };
}

static int query(struct tick_mappings *mappings, u64 addr, struct proc_mapping *mapping, char *name)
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

	*mapping = (struct proc_mapping){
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

struct search {
	u64 addr;
	struct proc_mapping *mapping;
	char *name;
	int err;
};

static int match(const struct proc_mapping *mapping, const char *name, void *priv)
{
	struct search *search = priv;

	search->err = search->addr >= mapping->start && search->addr < mapping->end ? 0 : -ENOENT;
	*search->mapping = *mapping;
	scnprintf(search->name, PATH_MAX, "%s", name);
	return !search->err;
}

static int keep(const struct proc_mapping *mapping, const char *name __maybe_unused, void *priv)
{
	struct tick_mappings *m = priv;

	if (realloc_array_as_needed(m->smaps, m->max_smaps, m->nr_smaps, NULL))
		return -ENOMEM;
	m->smaps[m->nr_smaps++] = *mapping;
	return 0;
}

static void read_smaps(struct tick_mappings *m, pid_t tid)
{
	u64 started = mem_proc__cpu_time();

	m->nr_smaps = 0;
	mem_proc__mappings(tid, m->needs_sizes ? "smaps" : "maps", keep, m);
	m->smaps_cost = mem_proc__cpu_time() - started;
	m->smaps_time = rdclock();
}

static int compare_with_mapping(const void *key, const void *item)
{
	const struct proc_mapping *mapping = item;
	u64 addr = *(const u64 *)key;

	return addr < mapping->start ? -1 : addr >= mapping->end;
}

static const struct proc_mapping *search_smaps(const struct tick_mappings *m, u64 addr)
{
	if (!m->nr_smaps)
		return NULL;
	return bsearch(&addr, m->smaps, m->nr_smaps, sizeof(*m->smaps), compare_with_mapping);
}

int tick_mappings__find(struct tick_mappings *mappings, pid_t tid, u64 addr,
			struct proc_mapping *mapping, char *name)
{
	const struct proc_mapping *found;
	u64 rest;

	if (!mappings->old_kernel) {
		int err = query(mappings, addr, mapping, name);

		if (err != -ENOTTY)
			return err;
		mappings->old_kernel = true;
	}
	if (name) {
		struct search search = { addr, mapping, name, -ESRCH };

		mem_proc__mappings(tid, "maps", match, &search);
		return search.err;
	}

	found = search_smaps(mappings, addr);
	rest = found && (found->resident || !mappings->needs_sizes) ? REST : SHORT_REST;
	if (rdclock() - mappings->smaps_time >= rest * mappings->smaps_cost) {
		read_smaps(mappings, tid);
		found = search_smaps(mappings, addr);
	}
	if (!found)
		return -ENOENT;
	*mapping = *found;
	return 0;
}
