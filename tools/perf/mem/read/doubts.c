// SPDX-License-Identifier: GPL-2.0
#include "mem/read/doubts.h"

static const struct {
	const char *name, *text;
} doubts[MEM_DOUBT_MAX] = {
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

const char *mem_doubt__name(enum mem_doubt doubt)
{
	return doubts[doubt].name;
}

const char *mem_doubt__text(enum mem_doubt doubt)
{
	return doubts[doubt].text;
}

bool mem_stays__have(const struct mem_stays *stays, enum mem_match match)
{
	for (u32 i = 0; i < stays->all.nr && match != MEM_MATCH_PAGE; i++) {
		const struct mem_identity *identity = &stays->identities[i];

		if ((match == MEM_MATCH_COMMON ? identity->common : identity->suspect) != MEM_NONE)
			return true;
	}
	return match == MEM_MATCH_PAGE;
}

enum mem_doubt mem_stays__doubt(const struct mem_stays *stays, u32 page, bool two_processes)
{
	const struct mem_stay *stay = mem_stays__at(stays, page);

	if (stay->key.space == MEM_SPACE_PHYSICAL)
		return MEM_DOUBT_NO_MAPPING;
	if (stay->key.space == MEM_SPACE_KERNEL)
		return mem_symbols__is_static(&stays->reader->symbols,
					      stay->key.index << MEM_SMALL_SHIFT) ?
		       MEM_PROVEN : MEM_DOUBT_KERNEL;
	if (two_processes && !stay->confirmed)
		return MEM_DOUBT_LOST;
	if (stays->identities[page].moved && !stays->identities[page].met)
		return MEM_DOUBT_MOVED;
	return MEM_PROVEN;
}
