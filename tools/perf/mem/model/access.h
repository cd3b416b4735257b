/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the reader makes of a sample. The threads, processes, mappings and
 * objects live as long as the reader, and each kind has dense ids from 0.
 */
#ifndef __PERF_MEM_ACCESS_H
#define __PERF_MEM_ACCESS_H

#include <stdbool.h>
#include <linux/perf_event.h>
#include <linux/types.h>
#include "util/build-id.h"
#include "mem/model/heap.h"
#include "util/mem/record/source.h"

struct evsel;
struct mem_binary;
struct mem_range_node;
struct perf_sample;

#define MEM_COMM_LEN	16

/* One address space: an exec, or a pid that is used again, is another one. */
struct mem_process {
	u32 id;
	s32 pid;
	char comm[MEM_COMM_LEN];
	u64 start;			/* by mem_access::clock; 0 if older than the recording */
	u64 end;			/* ULLONG_MAX if it outlived it */
	struct mem_process *parent;	/* forked from; NULL after an exec */
	struct mem_process *family;	/* the same for all that fork() relates; set at the end */
	struct mem_mapping *program;	/* its first executable file mapping */
	u32 nr_forks;			/* so far */

	/* Private to the reader. */
	struct mem_range_node *ranges;
	struct mem_mapping *unknown, *kernel;
	u32 nr_threads;
	s32 ppid;
	bool has_anon, has_shared;	/* what mremap() may have moved */
};

struct mem_thread {
	u32 id;
	u32 task;			/* the id that it had before any exec */
	s32 tid;
	char comm[MEM_COMM_LEN];
	bool exited;
	struct mem_process *process;
	u64 start, end;			/* as a process's; an exec ends it too */

	/* Private to the reader. */
	struct mem_mapping *latest, *guarded;
};

enum mem_object_kind {
	MEM_OBJECT_UNKNOWN,		/* no mapping was recorded there */
	MEM_OBJECT_ANON,		/* private: heap, stack, .bss, mmap() */
	MEM_OBJECT_FILE,
	MEM_OBJECT_SYSV,
	MEM_OBJECT_POSIX,
	MEM_OBJECT_MEMFD,
	MEM_OBJECT_SHARED_ANON,
	MEM_OBJECT_SPECIAL,		/* a device, the vDSO, an anonymous inode */
	MEM_OBJECT_KERNEL,
};

/* What backs a mapping. Anonymous memory has one object for each name. */
struct mem_object {
	u32 id;
	enum mem_object_kind kind;
	char *name;			/* for people: "[heap]", "memfd:ring", a path */
	char *path;			/* as recorded */
	u64 time;			/* when it was first mapped; 0 if before the recording */
	bool replaced;			/* another file took its path during the recording */
	u32 major, minor;
	u64 inode, generation;
	struct build_id build_id;
	struct mem_binary *binary;	/* made by the first symbol look-up */
	bool has_language, is_go;	/* set by mem_symbols__is_go() */
};

/* What anonymous memory is for. */
enum mem_use {
	MEM_USE_OTHER,
	MEM_USE_BSS,
	MEM_USE_THREAD_STACK,
	MEM_USE_MALLOC_ARENA,
	MEM_USE_REMAPPED,		/* by mremap(); its bounds grow with its samples */
};

/*
 * One mmap() of one process. Neighbours that the kernel merged stay apart, and
 * the bounds of a heap or a stack grow. Each process has one mapping of kind
 * MEM_OBJECT_UNKNOWN and one of MEM_OBJECT_KERNEL, with start and end 0.
 */
struct mem_mapping {
	u32 id;
	u32 origin;			/* the id of the mmap(), kept by fork() and mprotect() */
	u64 start, end;
	u64 pgoff;			/* the object's offset at start, in bytes */
	u64 time;			/* of the mmap(); 0 if before the recording */
	u64 replaced;			/* when another mmap() took its first page, or 0 */
	u32 prot;
	bool shared, hugetlb;
	bool was_writable;		/* if private, its pages may be copies */
	bool no_flags;			/* an old record: a file may yet be shared */
	struct mem_process *process;
	struct mem_object *object;
	struct mem_mapping *image;	/* the code of the binary that it may belong to */
	const char *label;		/* see mem_mapping__label() */
	u64 lost;			/* records, before it was announced */
	enum mem_use use;
};

enum mem_op {
	MEM_OP_UNKNOWN,
	MEM_OP_LOAD,
	MEM_OP_STORE,			/* also a read-modify-write */
};

/* Why a report leaves a sample out. */
enum mem_reason {
	MEM_REASON_NONE,
	/* The reader drops these itself. */
	MEM_REASON_FILTERED,
	MEM_REASON_OTHER_EVENT,
	MEM_REASON_NO_ADDRESS,
	MEM_REASON_GUEST,
	/* The values of mem_access::no_paddr. */
	MEM_REASON_PADDR_NOT_RECORDED,
	MEM_REASON_PADDR_UNKNOWN,
	MEM_REASON_PADDR_BOGUS,
	/* For the reports. */
	MEM_REASON_NO_MAPPING,
	MEM_REASON_KERNEL,
	MEM_REASON_NO_NODE,
	MEM_REASON_NOT_SHARED,
	MEM_REASON_FRAME_REUSED,
	MEM_REASON_PRIVATE_COPY,
	MEM_REASON_ZERO_PAGE,
	/* The reader drops this too. */
	MEM_REASON_HEAP_TRACING,
	MEM_REASON_MAX,
};

struct mem_access {
	struct mem_thread *thread;	/* never NULL */
	struct mem_mapping *mapping;	/* never NULL; chosen by address, not by CPU mode */
	struct mem_heap_object *heap;	/* NULL without --heap, or if it is in none for certain */
	u64 time;			/* 0 if not recorded */
	u64 clock;			/* the time, or failing that a sequence number */
	u64 ip;
	u64 vaddr;			/* without its tag; 0 if only paddr is known */
	u64 paddr;			/* 0 if unknown, and no_paddr says why */
	u64 page_size;			/* 0 if unknown */
	u64 weight;			/* 0 if unknown */
	u64 period;
	union perf_mem_data_src data_src;
	s32 cpu;			/* -1 if not recorded */
	enum mem_op op;
	enum mem_source source;
	enum mem_reason no_paddr;
	bool kernel_mode;
	bool mapping_in_doubt;		/* the record of another may be missing */
	struct evsel *evsel;
	const struct perf_sample *sample;
};

/* The offset of @vaddr in the object, or in the mapping if that is anonymous. */
static inline u64 mem_mapping__offset(const struct mem_mapping *mapping, u64 vaddr)
{
	return vaddr - mapping->start + mapping->pgoff;
}

/* For people: "[thread stack]" where the object is only "[anon]". Final after the read. */
static inline const char *mem_mapping__label(const struct mem_mapping *mapping)
{
	return mapping->label ?: mapping->object->name;
}

const char *mem_object_kind__name(enum mem_object_kind kind);
const char *mem_op__name(enum mem_op op);
const char *mem_reason__name(enum mem_reason reason);
const char *mem_reason__text(enum mem_reason reason);

#endif /* __PERF_MEM_ACCESS_H */
