// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include "util/base/array.h"
#include "util/mem/record/residency/history.h"

#define MAX_PAST	32

/* Whether @look has about as much resident at the addresses of @old. */
static bool supersedes(const struct resident_vmas *look, const struct vma_facts *old)
{
	u64 resident = 0;

	for (size_t i = resident_vmas__search(look->entries, look->nr, old->start);
	     i < look->nr && look->entries[i].facts.start < old->end; i++)
		resident += look->entries[i].facts.resident;
	return resident >= old->resident - old->resident / 16;
}

static int keep_unless_superseded(struct resident_vmas *past, struct resident_vmas *old,
				  const struct resident_vmas *look)
{
	int err = 0;

	for (size_t i = 0; !err && i < old->nr; i++) {
		if (!supersedes(look, &old->entries[i].facts))
			err = resident_vmas__add(past, &old->entries[i]);
	}
	return err;
}

static int compare_resident(const void *a, const void *b)
{
	const struct resident_vma *left = a, *right = b;

	return mem_compare(right->facts.resident, left->facts.resident);
}

int resident_history__add(struct resident_history *history, struct resident_vmas *look)
{
	struct resident_vmas past = {};
	int err = keep_unless_superseded(&past, &history->past, look) ?:
		  keep_unless_superseded(&past, &history->latest, look);

	if (past.nr > MAX_PAST)
		qsort(past.entries, past.nr, sizeof(*past.entries), compare_resident);
	while (past.nr > MAX_PAST)
		resident_vma__exit(&past.entries[--past.nr]);

	resident_history__exit(history);
	*history = (struct resident_history){ .latest = *look, .past = past };
	*look = (struct resident_vmas){};
	return err;
}

void resident_history__exit(struct resident_history *history)
{
	resident_vmas__exit(&history->latest);
	resident_vmas__exit(&history->past);
}
