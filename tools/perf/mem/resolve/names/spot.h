/* SPDX-License-Identifier: GPL-2.0 */
/* The question that names.h answers, and the answers. */
#ifndef __PERF_MEM_NAMES_SPOT_H
#define __PERF_MEM_NAMES_SPOT_H

#include "mem/model/access.h"
#include "mem/resolve/types/layout.h"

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

enum mem_atomic {
	MEM_ATOMIC_NONE,
	MEM_ATOMIC_ADD,			/* or a subtraction */
	MEM_ATOMIC_OTHER,
};

struct mem_extent {
	u32 size;			/* bytes accessed; 0 if unknown */
	enum mem_atomic atomic;
	bool is_stack_operation;	/* a push, a pop, a call or a return */
	bool on_stack;			/* it goes by the stack pointer */
	bool in_spin;			/* a load in a loop that only waits for it to change */
	bool is_copied;			/* a load whose value is stored in the same object */
	bool takes_spinlock;		/* an atomic in a loop that only tries it again */
	bool in_lock;			/* a lock function's access to its lock */
	u32 lock_offset, lock_size;	/* of the access in the lock; a size of 0 is unknown */
	const char *lock_type;
};

/* An access through the same pointer as another, less than MEM_NEARBY bytes from it. */
struct mem_nearby {
	s32 delta;
	u32 size;
	bool store, atomic;		/* a call of a lock function is both */
};

#define MEM_NEARBY	4096

#define MEM_NAME_SIZE	256

/* What tells an object from others of its type. */
enum mem_reach {
	MEM_REACH_TYPE,			/* nothing */
	MEM_REACH_LOCAL,		/* it is a variable on a stack */
	MEM_REACH_POINTER,		/* the variable or member that points to it */
	MEM_REACH_VARIABLE,		/* it is a global variable */
};

struct mem_name {
	char text[MEM_NAME_SIZE];	/* "stats[3].hits"; empty if only the extent is known */
	char key[MEM_NAME_SIZE];	/* "stats[].hits" */
	char member[MEM_NAME_SIZE];	/* "hits" */
	u64 start, size;		/* of the member */
	bool whole;			/* a library's object, which the user can't split */
	bool is_lock;
	bool is_reference_count;	/* of a shared_ptr or an Arc */
	const char *type;		/* the user's innermost structure around it, or NULL */
	const char *element;		/* of the innermost array around it, or NULL */

	/*
	 * The object, as the code reached it: "config", "item_locks[]", "*stats",
	 * "struct dict.table[]", or only its type. Equal names are one pointer.
	 */
	const char *object;
	enum mem_reach reach;
	struct mem_decl decl;		/* of that variable or member, or else of the type */

	/* From the object's type, or that of its elements, down to the member. */
	struct mem_hop hops[MEM_MAX_HOPS];
	int nr_hops;			/* at least 1 */
	/* The hop to pool by: the outermost structure with named members, or else the last. */
	int record;
};

struct mem_line {
	const char *function, *srcline;	/* either may be NULL */
	bool own;			/* in the user's own code */
	const char *file;		/* the whole path, or NULL */
	u32 number;
	enum mem_language language;
};

/* The mapping at @ip in the process of @access, or NULL. */
typedef struct mem_mapping *(*mem_code_fn)(void *priv, const struct mem_access *access, u64 ip);

#endif /* __PERF_MEM_NAMES_SPOT_H */
