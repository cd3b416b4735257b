/* SPDX-License-Identifier: GPL-2.0 */
/* The question that names.h answers, and the answers. */
#ifndef __PERF_MEM_NAMES_SPOT_H
#define __PERF_MEM_NAMES_SPOT_H

#include "mem/model/access.h"

struct mem_heap_object;

/* One access, as a report kept it. */
struct mem_spot {
	struct mem_mapping *code;
	u64 ip;
	bool exact;			/* mem_access__has_exact_ip() */
	u32 chain;			/* mem_names__chain() */
	struct mem_mapping *mapping;
	u64 vaddr;
	const struct mem_heap_object *heap;	/* or NULL */
};

struct mem_extent {
	u32 size;			/* bytes accessed; 0 if unknown */
	bool in_lock;			/* a lock function's access to its lock */
	u32 lock_offset, lock_size;	/* of the access in the lock; a size of 0 is unknown */
};

#define MEM_NAME_SIZE	256

struct mem_name {
	char text[MEM_NAME_SIZE];	/* "stats[3].hits"; empty if only the extent is known */
	char key[MEM_NAME_SIZE];	/* "stats[].hits" */
	char member[MEM_NAME_SIZE];	/* "hits" */
	u64 start, size;		/* of the member */
	bool whole;			/* a library's object, which the user can't split */
	bool is_lock;
	const char *type;		/* the user's innermost structure around it, or NULL */
	u64 type_size, type_start;
	const char *element;		/* of the innermost array around it, or NULL */
	u64 element_size, element_start;
};

struct mem_line {
	const char *function, *srcline;	/* either may be NULL */
	bool own;			/* in the user's own code */
};

/* The mapping at @ip in the process of @access, or NULL. */
typedef struct mem_mapping *(*mem_code_fn)(void *priv, const struct mem_access *access, u64 ip);

#endif /* __PERF_MEM_NAMES_SPOT_H */
