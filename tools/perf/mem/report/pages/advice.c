// SPDX-License-Identifier: GPL-2.0
/* What keeps a candidate on small pages, and so what to do. */
#include <string.h>
#include "mem/read/reader.h"
#include "mem/report/pages/pages.h"
#include "mem/resolve/heap-sites.h"

#define THP_FOLDER	"/sys/kernel/mm/transparent_hugepage/"
#define TUNABLE		"GLIBC_TUNABLES=glibc.malloc.hugetlb=1"
#define MADVISE		"madvise(MADV_HUGEPAGE) on it before it is first touched"

enum action {
	ACTION_ALLOW_PROCESS,
	ACTION_ALLOW,
	ACTION_COLLAPSE,
	ACTION_SHMEM,
	ACTION_TMPFS,
	ACTION_JAVA,
	ACTION_MALLOC,
	ACTION_STACK,
	ACTION_VARIABLE,
	ACTION_MADVISE,
};

static const struct mem_advice actions[] = {
	[ACTION_ALLOW_PROCESS] = {
		"allow_process",
		"The process, or what started it, turned huge pages off. Remove that prctl(PR_SET_THP_DISABLE), and record again.",
	},
	[ACTION_ALLOW] = {
		"allow",
		"It is marked MADV_NOHUGEPAGE, as MAP_STACK also does. Give it MADV_HUGEPAGE instead, before it is first touched.",
	},
	[ACTION_COLLAPSE] = {
		"collapse",
		"It may have huge pages, but got none: it was touched before it was advised, or moved, or none was free. Call madvise(MADV_COLLAPSE) on it once it is filled.",
	},
	[ACTION_SHMEM] = {
		"shmem",
		"Call " MADVISE
		". Or reserve huge pages, and create it with MAP_HUGETLB, SHM_HUGETLB or MFD_HUGETLB.",
	},
	[ACTION_TMPFS] = {
		"tmpfs",
		"Mount its tmpfs with huge=advise, and call " MADVISE ".",
	},
	[ACTION_JAVA] = {
		"java",
		"Run java with -XX:+UseTransparentHugePages.",
	},
	[ACTION_MALLOC] = {
		"malloc",
		"Run with " TUNABLE
		" (glibc 2.35 on), or with your allocator's own option for huge pages.",
	},
	[ACTION_STACK] = {
		"stack",
		"Move the large array off the stack, and call " MADVISE ".",
	},
	[ACTION_VARIABLE] = {
		"variable",
		"Align the variable to 2M, and call " MADVISE ".",
	},
	[ACTION_MADVISE] = {
		"madvise",
		"Call " MADVISE ". If it is from malloc(), run with " TUNABLE " instead.",
	},
};

static bool is_java(const struct mem_process *process)
{
	const char *slash = process->program ? strrchr(process->program->object->path, '/') : NULL;

	return slash && !strcmp(slash, "/java");
}

static enum action choose(const struct mem_pages_row *row, enum thp_mode mode, bool has_site)
{
	const struct mem_mapping *mapping = row->area->mapping;
	const char *name = mapping->object->name;
	u64 flags = row->resident.flags;

	if (flags & VMA_PROCESS_DECLINED)
		return ACTION_ALLOW_PROCESS;
	if (mapping->use == MEM_USE_THREAD_STACK || !strcmp(name, "[stack]"))
		return ACTION_STACK;
	if (flags & VMA_DECLINED)
		return ACTION_ALLOW;
	if (mapping->object->kind == MEM_OBJECT_POSIX)
		return ACTION_TMPFS;
	if (mode == THP_ALWAYS || (mode == THP_MADVISE && (flags & VMA_ADVISED)))
		return ACTION_COLLAPSE;
	if (mapping->object->kind != MEM_OBJECT_ANON)
		return ACTION_SHMEM;
	if (has_site || mapping->use == MEM_USE_MALLOC_ARENA || !strcmp(name, "[heap]"))
		return ACTION_MALLOC;
	if (mapping->use == MEM_USE_BSS)
		return ACTION_VARIABLE;
	return is_java(mapping->process) ? ACTION_JAVA : ACTION_MADVISE;
}

struct mem_advice mem_pages__advise(const struct mem_pages *pages, const struct mem_pages_row *row)
{
	const struct mem_portion *portion = pages->attribution.attributed[row->index].top_portion;
	struct mem_reader *reader = pages->attribution.reader;
	struct mem_mapping *mapping = mem_reader__mapping(reader, row->area->mapping->id);
	bool anon = mapping->object->kind == MEM_OBJECT_ANON;
	enum thp_mode mode = anon ? reader->residency.modes.anon : reader->residency.modes.shmem;
	enum action action = choose(row, mode, portion);
	struct mem_advice advice = actions[action];
	u64 offset;

	/* A mounted tmpfs has a mode of its own. */
	if (mode == THP_NEVER && action != ACTION_TMPFS)
		advice.setting = anon ? "echo madvise >" THP_FOLDER "enabled" :
					"echo advise >" THP_FOLDER "shmem_enabled";
	if (portion)
		advice.alloc_site = portion->site->name;
	if (mapping->use == MEM_USE_BSS)
		advice.variable = mem_symbols__variable(&reader->symbols, mapping,
							row->huge.busiest + MEM_REGION_SIZE / 2,
							&offset);
	return advice;
}
