// SPDX-License-Identifier: GPL-2.0
/*
 * What keeps a candidate on small pages, and so what to do.
 * tests/perf/huge-advice.sh follows each kind of advice, and sees huge pages come.
 */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/read/reader.h"
#include "mem/report/pages/pages.h"
#include "mem/resolve/heap-sites.h"

#define THP_FOLDER	"/sys/kernel/mm/transparent_hugepage/"
#define THP_2M		THP_FOLDER "hugepages-2048kB/"
#define POOL		"/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages"
#define MADVISE		"madvise(MADV_HUGEPAGE) on it before it is first touched"

/* glibc advises only what it takes from the kernel in pieces of 2M or more. */
#define LARGE_BLOCKS	"GLIBC_TUNABLES=glibc.malloc.hugetlb=1"
/* So a thread's arena must grow in one step, and blocks of middling size come from an arena. */
#define ALL_BLOCKS	LARGE_BLOCKS ":glibc.malloc.top_pad=67108864"	\
			":glibc.malloc.mmap_threshold=33554432"
#define PYTHON		"PYTHONMALLOC=malloc " ALL_BLOCKS
#define JEMALLOC	"MALLOC_CONF=thp:always"
#define MIMALLOC	"MIMALLOC_LARGE_OS_PAGES=1"
#define NEW_GLIBC	" (glibc 2.35 on)."
#define NEW_JEMALLOC	" (jemalloc 5.1 on)."
#define UNASKED		" The process was too large to ask for its flags. If /proc/PID/smaps has nh in this mapping's VmFlags, remove that MADV_NOHUGEPAGE; if hg, it has been advised already, so call madvise(MADV_COLLAPSE) once it is filled."
#define OR_RUN_WITH	"Call " MADVISE ". If it is from malloc(), run with "

enum action {
	ACTION_HUGETLB,
	ACTION_POSTGRES,
	ACTION_ALLOW_PROCESS,
	ACTION_ALLOW,
	ACTION_COLLAPSE,
	ACTION_SHMEM,
	ACTION_TMPFS,
	ACTION_STACK,
	ACTION_VARIABLE,
	ACTION_JAVA,
	ACTION_GO,
	ACTION_PYTHON,
	ACTION_JEMALLOC,
	ACTION_JEMALLOC_JE,
	ACTION_JEMALLOC_RJEM,
	ACTION_MIMALLOC,
	ACTION_MALLOC,
	ACTION_MALLOC_ALL,
	ACTION_MAYBE_MALLOC,
	ACTION_MAYBE_MALLOC_ALL,
	ACTION_PIECES,
	ACTION_MADVISE,
};

static const struct mem_advice actions[] = {
	[ACTION_HUGETLB] = {
		"hugetlb",
		"This kernel has no transparent huge pages. Map it with MAP_HUGETLB, as malloc() does with GLIBC_TUNABLES=glibc.malloc.hugetlb=2 (glibc 2.35 on).",
	},
	[ACTION_POSTGRES] = {
		"postgres",
		"Set huge_pages = on in postgresql.conf, and restart the server.",
	},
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
	[ACTION_STACK] = {
		"stack",
		"Move the large array off the stack, and call " MADVISE ".",
	},
	[ACTION_VARIABLE] = {
		"variable",
		"Align the variable to 2M, and call " MADVISE ".",
	},
	[ACTION_JAVA] = {
		"java",
		"Run java with -XX:+UseTransparentHugePages.",
		"JAVA_TOOL_OPTIONS=-XX:+UseTransparentHugePages",
	},
	[ACTION_GO] = {
		"go",
		"Go has no switch for it. Call syscall.Madvise() with MADV_HUGEPAGE on the bytes of each large slice, right after make().",
	},
	[ACTION_PYTHON] = { "python", "Run with " PYTHON NEW_GLIBC, PYTHON },
	[ACTION_JEMALLOC] = { "jemalloc", "Run with " JEMALLOC NEW_JEMALLOC, JEMALLOC },
	[ACTION_JEMALLOC_JE] = { "jemalloc", "Run with JE_" JEMALLOC NEW_JEMALLOC, "JE_" JEMALLOC },
	[ACTION_JEMALLOC_RJEM] = {
		"jemalloc", "Run with _RJEM_" JEMALLOC NEW_JEMALLOC, "_RJEM_" JEMALLOC
	},
	[ACTION_MIMALLOC] = { "mimalloc", "Run with " MIMALLOC " (for mimalloc).", MIMALLOC },
	[ACTION_MALLOC] = { "malloc", "Run with " LARGE_BLOCKS NEW_GLIBC, LARGE_BLOCKS },
	[ACTION_MALLOC_ALL] = { "malloc", "Run with " ALL_BLOCKS NEW_GLIBC, ALL_BLOCKS },
	[ACTION_MAYBE_MALLOC] = { "madvise", OR_RUN_WITH LARGE_BLOCKS " instead.", LARGE_BLOCKS },
	[ACTION_MAYBE_MALLOC_ALL] = { "madvise", OR_RUN_WITH ALL_BLOCKS " instead.", ALL_BLOCKS },
	[ACTION_PIECES] = {
		"pieces",
		"It is mapped in pieces that are too small for a huge page. Take them from one large mapping, and call "
		MADVISE ".",
	},
	[ACTION_MADVISE] = {
		"madvise",
		"Call " MADVISE ".",
	},
};

/* For private memory that is no stack and no variable. */
static enum action by_allocator(const struct mem_reader *reader, const struct mem_pages_row *row)
{
	const struct mem_mapping *mapping = row->area->mapping;
	bool is_arena = mapping->use == MEM_USE_MALLOC_ARENA;
	bool is_heap = !strcmp(mapping->object->name, "[heap]");
	bool in_pieces = mapping->label == mem_neighbours__label;
	bool from_malloc = row->huge.site || is_arena || is_heap;
	unsigned int runtime = row->huge.runtime;

	if (!from_malloc && (runtime & MEM_RUNTIME_JAVA))
		return ACTION_JAVA;
	if (!from_malloc && (runtime & MEM_RUNTIME_GO))
		return ACTION_GO;
	/* Allocators go by the general mode and size, and know nothing of the knob for 2M. */
	if (reader->residency.modes.anon_2m)
		return in_pieces ? ACTION_PIECES : ACTION_MADVISE;
	if (runtime & MEM_RUNTIME_JEMALLOC) {
		if (runtime & MEM_RUNTIME_PREFIX_RJEM)
			return ACTION_JEMALLOC_RJEM;
		return runtime & MEM_RUNTIME_PREFIX_JE ? ACTION_JEMALLOC_JE : ACTION_JEMALLOC;
	}
	if (runtime & MEM_RUNTIME_MIMALLOC)
		return ACTION_MIMALLOC;
	if (!from_malloc && in_pieces && (runtime & MEM_RUNTIME_PYTHON))
		return ACTION_PYTHON;

	/* --heap sees every block of a program that loads glibc. */
	if ((runtime & MEM_RUNTIME_NO_SWITCH) ||
	    (!from_malloc && reader->totals.heap.recorded && (runtime & MEM_RUNTIME_GLIBC)))
		return in_pieces ? ACTION_PIECES : ACTION_MADVISE;
	if (is_arena || in_pieces)
		return ACTION_MALLOC_ALL;
	if (from_malloc)
		return ACTION_MALLOC;
	/* Of what is older than the recording, /proc does not show the pieces. */
	return mapping->time ? ACTION_MAYBE_MALLOC : ACTION_MAYBE_MALLOC_ALL;
}

/* Whether it helps also where the kernel would give huge pages unasked. */
static bool makes_pieces_larger(enum action action)
{
	return action == ACTION_MALLOC_ALL || action == ACTION_PYTHON || action == ACTION_PIECES;
}

/* Whether choose() could have come to another, had it known of the mapping's madvise(). */
static bool depends_on_flags(enum action action)
{
	return action != ACTION_ALLOW_PROCESS && action != ACTION_STACK && action != ACTION_JAVA &&
	       action != ACTION_GO;
}

static enum action choose(const struct mem_reader *reader, const struct mem_pages_row *row,
			  enum thp_mode mode)
{
	const struct mem_mapping *mapping = row->area->mapping;
	enum mem_object_kind kind = mapping->object->kind;
	u64 flags = row->resident.flags;
	enum action action;

	if ((row->huge.runtime & MEM_RUNTIME_POSTGRES) &&
	    (kind == MEM_OBJECT_SHARED_ANON || kind == MEM_OBJECT_SYSV))
		return ACTION_POSTGRES;
	/* A kernel without them has no mode, and says of every process that it declined. */
	if (flags & VMA_PROCESS_DECLINED)
		return reader->residency.modes.anon ? ACTION_ALLOW_PROCESS : ACTION_HUGETLB;
	if (mapping->use == MEM_USE_THREAD_STACK || !strcmp(mapping->object->name, "[stack]"))
		return ACTION_STACK;
	if (kind == MEM_OBJECT_POSIX && !(flags & VMA_DECLINED))
		return ACTION_TMPFS;

	if (kind == MEM_OBJECT_MEMFD && (row->huge.runtime & MEM_RUNTIME_JAVA))
		action = ACTION_JAVA;		/* ZGC's heap */
	else if (kind != MEM_OBJECT_ANON)
		action = ACTION_SHMEM;
	else if (mapping->use == MEM_USE_BSS && !row->huge.site)
		action = ACTION_VARIABLE;
	else
		action = by_allocator(reader, row);

	/* These runtimes do the advising themselves, and their users can't reach the call. */
	if (action == ACTION_JAVA || action == ACTION_GO)
		return action;
	if (flags & VMA_DECLINED)
		return ACTION_ALLOW;
	if ((mode == THP_ALWAYS && !makes_pieces_larger(action)) ||
	    (mode != THP_NEVER && mode && (flags & VMA_ADVISED)))
		return ACTION_COLLAPSE;
	return action;
}

/* Names the knob that says never, and no other: the rest may be set higher. */
static const char *mode_setting(const struct thp_modes *modes, bool anon)
{
	if ((anon ? modes->anon_2m : modes->shmem_2m) == THP_NEVER)
		return anon ? "echo madvise >" THP_2M "enabled" :
			      "echo advise >" THP_2M "shmem_enabled";
	return anon ? "echo madvise >" THP_FOLDER "enabled" :
		      "echo advise >" THP_FOLDER "shmem_enabled";
}

/* It adds to the pool, which others may be using. */
static char *pool_setting(u64 bytes)
{
	char *command;

	if (asprintf(&command, "echo $(($(cat " POOL ") + %" PRIu64 ")) >" POOL,
		     (u64)DIV_ROUND_UP(bytes, MEM_REGION_SIZE) + 1) < 0)
		return NULL;
	return command;
}

static int advise(struct mem_reader *reader, struct mem_pages_row *row)
{
	struct mem_mapping *mapping = mem_reader__mapping(reader, row->area->mapping->id);
	const struct thp_modes *modes = &reader->residency.modes;
	bool anon = mapping->object->kind == MEM_OBJECT_ANON;
	enum thp_mode mode = anon ? modes->anon_2m ?: modes->anon : modes->shmem_2m ?: modes->shmem;
	enum action action = choose(reader, row, mode);
	struct mem_advice *advice = &row->huge.advice;
	u64 offset;

	*advice = actions[action];
	if (row->huge.site)
		advice->alloc_site = row->huge.site->name;
	if (mapping->use == MEM_USE_BSS)
		advice->variable = mem_symbols__variable(&reader->symbols, mapping,
							 row->huge.busiest + MEM_REGION_SIZE / 2,
							 &offset);

	if (action == ACTION_HUGETLB || action == ACTION_POSTGRES) {
		row->huge.pool_setting = pool_setting(row->huge.size);
		advice->setting = row->huge.pool_setting;
		return advice->setting ? 0 : -ENOMEM;
	}
	if ((row->resident.flags & VMA_ADVICE_UNKNOWN) && depends_on_flags(action)) {
		if (asprintf(&row->huge.hedged_text, "%s" UNASKED, advice->text) < 0) {
			row->huge.hedged_text = NULL;
			return -ENOMEM;
		}
		advice->text = row->huge.hedged_text;
	}
	/* A mounted tmpfs has a mode of its own. */
	if (mode == THP_NEVER && action != ACTION_TMPFS)
		advice->setting = mode_setting(modes, anon);
	return 0;
}

int mem_pages__find_advice(struct mem_pages *pages)
{
	int err = mem_pages__find_runtimes(pages);

	for (size_t i = 0; !err && i < pages->nr_candidates; i++)
		err = advise(pages->attribution.reader, pages->candidates[i]);
	return err;
}

const char *mem_pages__where(const struct mem_pages *pages, const struct mem_pages_row *row,
			     const char **link)
{
	const struct mem_advice *advice = &row->huge.advice;
	const char *user = mem_user__name(mem_attribution__user(&pages->attribution, row->index));

	if (advice->alloc_site)
		*link = " mapped, with the blocks allocated in ";
	else if (advice->variable)
		*link = ", with the variable ";
	else
		*link = user ? ", most used by " : "";
	return advice->alloc_site ?: advice->variable ?: user ?: "";
}
