/* SPDX-License-Identifier: GPL-2.0 */
/* From the return addresses of an allocation to the line of the user's own that asked for it. */
#ifndef __PERF_HEAP_SITE_H
#define __PERF_HEAP_SITE_H

#include <stdbool.h>
#include <linux/types.h>

struct debuginfo;
struct hashmap;
struct map;

#define HEAP_MAX_CALLERS	4

struct heap_site {
	u32 id;				/* dense; the same wherever the name is */
	/* "main (stats.cc:41)"; or else "make_table+0x1d", "libx.so+0x1234" or "unknown" */
	const char *name;
	const char *function;		/* or NULL */
	const char *srcline;		/* or NULL */
};

struct heap_origin {
	const struct heap_site *site;
	u32 nr_callers;
	const struct heap_site *callers[HEAP_MAX_CALLERS];	/* innermost first */
	/* A Dwarf_Die of what the code says that it allocates, or NULL. */
	const void *type;
};

/* A call instruction. */
struct heap_frame {
	const char *path;		/* of its file; NULL if that is unknown */
	u64 offset;			/* in the file */
	/* These may be NULL, and are not needed if heap_file__is_runtime(). */
	struct map *map;
	struct debuginfo *debug;
};

/* Zeroed, it is empty. It owns the sites, and needs each frame's map and debug to outlive it. */
struct heap_sites {
	struct hashmap *by_name, *calls;
};

/* The C and C++ libraries, an allocator, or our own library. */
bool heap_file__is_runtime(const char *path);
bool heap_file__is_ours(const char *path);

/* @frames are innermost first. Returns 0 or -ENOMEM. */
int heap_sites__find(struct heap_sites *sites, const struct heap_frame *frames, unsigned int nr,
		     struct heap_origin *origin);
void heap_sites__exit(struct heap_sites *sites);

#endif /* __PERF_HEAP_SITE_H */
