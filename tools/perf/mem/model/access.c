// SPDX-License-Identifier: GPL-2.0
/* The names that reports print. Those in JSON and CSV are an interface. */
#include "mem/model/access.h"

const char *mem_object_kind__name(enum mem_object_kind kind)
{
	static const char * const names[] = {
		[MEM_OBJECT_UNKNOWN]	 = "unknown",
		[MEM_OBJECT_ANON]	 = "anon",
		[MEM_OBJECT_FILE]	 = "file",
		[MEM_OBJECT_SYSV]	 = "sysv",
		[MEM_OBJECT_POSIX]	 = "posix",
		[MEM_OBJECT_MEMFD]	 = "memfd",
		[MEM_OBJECT_SHARED_ANON] = "shared_anon",
		[MEM_OBJECT_SPECIAL]	 = "special",
		[MEM_OBJECT_KERNEL]	 = "kernel",
	};

	return names[kind];
}

const char *mem_op__name(enum mem_op op)
{
	static const char * const names[] = {
		[MEM_OP_UNKNOWN]	= "unknown",
		[MEM_OP_LOAD]		= "load",
		[MEM_OP_STORE]		= "store",
	};

	return names[op];
}

static const struct {
	const char *name, *text;
} reasons[MEM_REASON_MAX] = {
	[MEM_REASON_NONE] = { "none", "" },
	[MEM_REASON_FILTERED] = {
		"filtered", "outside --pid, --tid, --comm, --cpu, --time or --type" },
	[MEM_REASON_OTHER_EVENT] = { "other_event", "from an event that records no address" },
	[MEM_REASON_NO_ADDRESS] = { "no_address", "no data address" },
	[MEM_REASON_GUEST] = { "guest", "taken in a guest" },
	[MEM_REASON_PADDR_NOT_RECORDED] = {
		"paddr_not_recorded", "from an event that records no physical address" },
	[MEM_REASON_PADDR_UNKNOWN] = {
		"paddr_unknown", "no physical address: the page was absent or not translated" },
	[MEM_REASON_PADDR_BOGUS] = {
		"paddr_bogus", "bogus physical address: below 4096, with no virtual one" },
	[MEM_REASON_NO_MAPPING] = { "no_mapping", "in no recorded mapping" },
	[MEM_REASON_KERNEL] = { "kernel", "in the kernel's own memory" },
	[MEM_REASON_NO_NODE] = { "no_node", "in no single node of the recorded layout" },
	[MEM_REASON_NOT_SHARED] = { "not_shared", "touched by one thread only" },
	[MEM_REASON_FRAME_REUSED] = { "frame_reused", "a frame that was freed and used again" },
	[MEM_REASON_PRIVATE_COPY] = {
		"private_copy", "a page of private memory that one process has to itself" },
	[MEM_REASON_ZERO_PAGE] = { "zero_page", "the zero page" },
	[MEM_REASON_HEAP_TRACING] = { "heap_tracing", "made by the library that --heap loads" },
};

const char *mem_reason__name(enum mem_reason reason)
{
	return reasons[reason].name;
}

const char *mem_reason__text(enum mem_reason reason)
{
	return reasons[reason].text;
}
