// SPDX-License-Identifier: GPL-2.0
/* The names of the verdicts and doubts, and what they mean. */
#include "mem/report/share/share.h"

struct word {
	const char *name, *text;
};

static const struct word verdicts[SHARE_VERDICT_MAX] = {
	[SHARE_FALSE] = {
		"false", "a thread's bytes are beside those that another writes: part them" },
	[SHARE_MIXED] = {
		"mixed", "both false and true, as with a lock beside per-thread counters" },
	[SHARE_TRUE] = {
		"true", "a thread writes bytes that another uses: padding won't help" },
	[SHARE_READ_ONLY] = {
		"read-only", "no store was sampled, and the code that reads it has none" },
	[SHARE_UNKNOWN] = {
		"unknown", "the samples don't tell loads from stores, as with page faults" },
	[SHARE_HANDOFF] = {
		"handoff", "written, but threads have it one after the other: no contention" },
};

static const struct word doubts[MEM_DOUBT_MAX] = {
	[MEM_DOUBT_MERGED] = {
		"merged", "unrelated private pages read in one frame: KSM, or the zero page" },
	[MEM_DOUBT_NOT_CONCURRENT] = {
		"in_turn", "one page until written, but never held at once: may be two copies" },
	[MEM_DOUBT_MOVED] = {
		"moved", "one address, but no two threads in one frame: migrated, or replaced" },
	[MEM_DOUBT_ALIASED] = {
		"aliased", "different objects in one frame at the same time" },
	[MEM_DOUBT_NO_MAPPING] = {
		"unmapped", "one frame, but no mapping was recorded to confirm it" },
	[MEM_DOUBT_NO_FLAGS] = {
		"no_flags", "a written file, but the recording lacks MAP_SHARED or MAP_PRIVATE" },
	[MEM_DOUBT_KERNEL] = {
		"kernel", "allocated kernel memory, which is freed and reused without a record" },
	[MEM_DOUBT_LOST] = {
		"lost", "records were lost, and with them perhaps a change of the mapping" },
};

const char *share_doubt__name(enum mem_doubt doubt)
{
	return doubts[doubt].name;
}

const char *share_doubt__text(enum mem_doubt doubt)
{
	return doubts[doubt].text;
}

const char *share_verdict__name(enum share_verdict verdict)
{
	return verdicts[verdict].name;
}

const char *share_verdict__text(enum share_verdict verdict)
{
	return verdicts[verdict].text;
}
