// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which stays are the same memory. Neither half of a stay's key settles
 * that: a page may be in several frames, and a frame may hold several pages,
 * one after the other or, until one is written, at once.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "util/util.h"
#include "util/base/groups.h"
#include "mem/read/stays.h"

/* A tenant is a stay of a user page in the frame that is being examined. */
struct tenant {
	const struct mem_stay *stay;
	struct mem_identity *identity;
	const struct mem_mapping *mapping;
	/* What the page was before any copy on write. Only equal ones can share a frame. */
	struct content {
		enum { FROM_OBJECT, FROM_MMAP, FROM_FAMILY, FROM_UNKNOWN } from;
		u32 source;
		u64 index;
	} content;
	u64 until;	/* by when it must have left the frame */
};

/* A bond notes that two pages shared a frame, to know them again after migration. */
struct bond {
	struct {
		u32 a, b;
	} pair;
	u32 group;
};

struct identifier {
	struct mem_stays *stays;
	u32 *successors;	/* by stay: that of the page's next frame, or 0 */
	struct mem_set bonds;
	struct tenant *tenants;
	size_t max_tenants;
};

static u32 index_of(const struct mem_stays *stays, const struct mem_stay *stay)
{
	return stay - mem_stays__at(stays, 0);
}

static struct mem_identity *identity_of(const struct mem_stays *stays, const struct mem_stay *stay)
{
	return &stays->identities[index_of(stays, stay)];
}

static bool page_key(void *priv __maybe_unused, const void *entry, struct mem_group_key *key)
{
	const struct mem_stay_key *stay = entry;
	u64 process = stay->space <= MEM_SPACE_PRIVATE ? stay->process : 0;

	key->high = (process << 2 | stay->space) << 32 | stay->holder;
	key->low = stay->index;
	return true;
}

/* No page is in two frames at once: these are two objects that look alike. */
static bool are_namesakes(const struct mem_stay *earlier, const struct mem_stay *later)
{
	return later->key.space == MEM_SPACE_OBJECT && later->first < earlier->last &&
	       !later->key.frame == !earlier->key.frame &&
	       !(later->processes & earlier->processes);
}

/* After a loss of records, another frame may as well be another mapping. */
static bool may_be_replaced(const struct mem_stay *stay)
{
	return !stay->confirmed && stay->key.space <= MEM_SPACE_PRIVATE;
}

static void suspect_replaced(struct mem_stays *stays, void **members, u32 nr)
{
	for (u32 i = 0; i < nr; i++) {
		identity_of(stays, members[i])->suspect = index_of(stays, members[0]);
		identity_of(stays, members[i])->doubt = MEM_DOUBT_LOST;
	}
}

static int follow_page(void *priv, void **members, u32 nr)
{
	struct identifier *id = priv;
	struct mem_stays *stays = id->stays;
	const struct mem_stay *previous = members[0];
	struct mem_identity *head = identity_of(stays, previous);
	bool replaced = false;

	for (u32 i = 1; i < nr; i++) {
		const struct mem_stay *stay = members[i];

		if (are_namesakes(previous, stay))
			continue;
		if (may_be_replaced(previous) || may_be_replaced(stay)) {
			replaced = true;
			continue;
		}

		identity_of(stays, stay)->page = head->page;
		identity_of(stays, stay)->grouped = true;
		head->grouped = true;
		head->met |= stay->met;
		/* A sample whose frame is unknown is of this page, and tells no more. */
		if (stays->physical && !stay->key.frame)
			continue;
		if (previous->key.frame && stay->key.frame != previous->key.frame) {
			head->moved = true;
			if (stay->first >= previous->last)
				id->successors[index_of(stays, previous)] = index_of(stays, stay);
		}
		previous = stay;
	}
	if (replaced)
		suspect_replaced(stays, members, nr);
	return 0;
}

static struct content content_of(const struct mem_stay *stay, const struct mem_mapping *mapping)
{
	u64 index = stay->key.index;

	if (stay->key.space == MEM_SPACE_OBJECT)
		return (struct content){ FROM_OBJECT, stay->key.holder, index };
	if (mapping->object->kind == MEM_OBJECT_UNKNOWN)
		return (struct content){ FROM_UNKNOWN, mapping->process->id, index };

	if (mapping->object->kind != MEM_OBJECT_ANON) {
		index = mem_mapping__offset(mapping, index << MEM_SMALL_SHIFT) >> MEM_SMALL_SHIFT;
		return (struct content){ FROM_OBJECT, mapping->object->id, index };
	}
	/* The fork() that passed on a mapping older than the recording is not in it. */
	if (!mapping->time)
		return (struct content){ FROM_FAMILY, mapping->process->family->id, index };
	return (struct content){ FROM_MMAP, mapping->origin, index };
}

static struct tenant new_tenant(const struct identifier *id, const struct mem_stay *stay)
{
	const struct mem_mapping *mapping = mem_reader__mapping(id->stays->reader, stay->mapping);
	u32 successor = id->successors[index_of(id->stays, stay)];
	u64 until = stay->key.space == MEM_SPACE_OBJECT ? ULLONG_MAX : mapping->process->end;

	if (successor)
		until = min(until, mem_stays__at(id->stays, successor)->first);

	return (struct tenant){
		.stay		= stay,
		.identity		= identity_of(id->stays, stay),
		.mapping	= mapping,
		.content	= content_of(stay, mapping),
		.until		= max(until, stay->last),
	};
}

static bool is_private(const struct tenant *tenant)
{
	return tenant->stay->key.space == MEM_SPACE_PRIVATE;
}

static bool same_content(const struct tenant *a, const struct tenant *b)
{
	return a->content.from == b->content.from && a->content.source == b->content.source &&
	       a->content.index == b->content.index;
}

/* A frame has many lives, so a group is named after one of its own stays, not after the frame. */
static void suspect(const struct mem_stays *stays, struct tenant *a, struct tenant *b,
		    enum mem_doubt doubt)
{
	struct mem_identity *identities[] = { a->identity, b->identity };
	u32 group = min(a->identity->suspect, b->identity->suspect);

	if (group == MEM_NONE)
		group = index_of(stays, a->stay);

	for (size_t i = 0; i < ARRAY_SIZE(identities); i++) {
		if (!identities[i]->doubt) {
			identities[i]->suspect = group;
			identities[i]->doubt = doubt;
		}
	}
}

/* With no mapping to go by, whatever else lived at the time may be the same. */
static void suspect_unmapped(const struct mem_stays *stays, struct tenant *tenants, u32 nr)
{
	struct tenant *longest = NULL, *unmapped = NULL;

	for (struct tenant *t = tenants; t < tenants + nr; t++) {
		bool unknown = t->content.from == FROM_UNKNOWN;
		struct tenant *other = unknown ? longest : unmapped;

		if (other && t->stay->first < other->until)
			suspect(stays, other, t, MEM_DOUBT_NO_MAPPING);
		if (!longest || t->until > longest->until)
			longest = t;
		if (unknown && (!unmapped || t->until > unmapped->until))
			unmapped = t;
	}
}

static u64 last_clean(const struct tenant *tenant)
{
	return min(tenant->stay->last, tenant->stay->dirtied);
}

/* A frame that is reused has its pages in turn. These have it at the same time. */
static void suspect_interleaved(const struct mem_stays *stays, struct tenant *tenants, u32 nr)
{
	struct tenant *longest = NULL, *filled = NULL;

	for (struct tenant *t = tenants; t < tenants + nr; t++) {
		if (t->content.from == FROM_UNKNOWN)
			continue;
		if (!t->stay->was_clean) {
			if (!filled || t->stay->last > filled->stay->last)
				filled = t;
			continue;
		}

		/* KSM leaves one of the pages in the frame in which it was written. */
		if (filled && is_private(t) && t->stay->first > filled->stay->dirtied &&
		    t->stay->first < filled->stay->last && !same_content(filled, t))
			suspect(stays, filled, t, MEM_DOUBT_MERGED);
		if (longest && t->stay->first < last_clean(longest) && !same_content(longest, t))
			suspect(stays, longest, t, is_private(longest) && is_private(t) ?
						   MEM_DOUBT_MERGED : MEM_DOUBT_ALIASED);
		if (!longest || last_clean(t) > last_clean(longest))
			longest = t;
	}
}

static struct mem_links common_links(struct mem_identity *identities)
{
	return (struct mem_links){ &identities->common, sizeof(*identities) };
}

static void unite(struct mem_identity *identities, u32 a, u32 b)
{
	if (identities[a].common == MEM_NONE)
		identities[a].common = a;
	if (identities[b].common == MEM_NONE)
		identities[b].common = b;
	mem_links__join(common_links(identities), a, b);
}

/* A private page is shared only while in this frame; an object's page in any frame. */
static u32 common_member(const struct mem_stays *stays, const struct tenant *tenant)
{
	return is_private(tenant) ? index_of(stays, tenant->stay) : tenant->identity->page;
}

static int make_common(struct identifier *id, const struct tenant *a, const struct tenant *b)
{
	struct bond key = { .pair = { min(a->identity->page, b->identity->page),
				      max(a->identity->page, b->identity->page) } };
	u32 member = common_member(id->stays, a), nr = id->bonds.nr;
	struct bond *bond = mem_set__findnew(&id->bonds, &key);

	if (IS_ERR(bond))
		return PTR_ERR(bond);

	unite(id->stays->identities, member, common_member(id->stays, b));
	/* The same two pages in another frame have migrated together. */
	if (id->bonds.nr == nr)
		unite(id->stays->identities, member, bond->group);
	bond->group = member;
	return 0;
}

/* Without the flags of a mapping, a store may have gone to the file itself. */
static bool may_be_shared(const struct tenant *tenants, u32 nr)
{
	for (const struct tenant *t = tenants; t < tenants + nr; t++) {
		if (t->content.from == FROM_OBJECT && t->mapping->no_flags && is_private(t) &&
		    t->stay->written_in)
			return true;
	}
	return false;
}

static u64 common_until(const struct tenant *tenant)
{
	return min(tenant->until, tenant->stay->dirtied);
}

static void suspect_flagless(const struct mem_stays *stays, struct tenant *tenants, u32 nr)
{
	struct tenant *longest = tenants;

	for (struct tenant *t = tenants + 1; t < tenants + nr; t++) {
		if (t->stay->first < longest->until)
			suspect(stays, longest, t, MEM_DOUBT_NO_FLAGS);
		else
			t->identity->reused = true;
		if (t->until > longest->until)
			longest = t;
	}
}

static int relate_readers(struct identifier *id, struct tenant *holder, struct tenant *next)
{
	if (is_private(holder) && next->stay->first >= common_until(holder)) {
		if (!holder->stay->written_in && !next->stay->written_in)
			suspect(id->stays, holder, next, MEM_DOUBT_NOT_CONCURRENT);
	} else if (may_be_replaced(holder->stay) || may_be_replaced(next->stay)) {
		suspect(id->stays, holder, next, MEM_DOUBT_LOST);
	} else {
		return make_common(id, holder, next);
	}
	return 0;
}

/*
 * @tenants started out as one page. They still are while neither is written and
 * both hold the frame. Later, it may as well be a copy that got the same frame.
 */
static int relate_copies(struct identifier *id, struct tenant *tenants, u32 nr)
{
	struct tenant *holder = NULL, *longest = tenants;
	int err = 0;

	if (may_be_shared(tenants, nr)) {
		suspect_flagless(id->stays, tenants, nr);
		return 0;
	}

	for (struct tenant *t = tenants; t < tenants + nr && !err; t++) {
		t->identity->copied = true;
		if (t > tenants && t->stay->first >= longest->until) {
			t->identity->reused = true;
			longest->identity->reused = true;
		}
		if (t->until > longest->until)
			longest = t;
		if (!t->stay->was_clean)
			continue;

		if (holder)
			err = relate_readers(id, holder, t);

		if (!holder || (is_private(holder) && common_until(t) > common_until(holder)))
			holder = t;
	}
	return err;
}

/* An object's own page comes before its private mappings, and the rest by time. */
static int by_content(const void *left, const void *right)
{
	const struct tenant *a = left, *b = right;

	return mem_compare(a->content.from, b->content.from) ?:
	       mem_compare(a->content.source, b->content.source) ?:
	       mem_compare(a->content.index, b->content.index) ?:
	       mem_compare(is_private(a), is_private(b)) ?:
	       mem_compare((uintptr_t)a->stay, (uintptr_t)b->stay);
}

static int relate_tenants(struct identifier *id, struct tenant *tenants, u32 nr)
{
	int err = 0;

	suspect_unmapped(id->stays, tenants, nr);
	suspect_interleaved(id->stays, tenants, nr);
	qsort(tenants, nr, sizeof(*tenants), by_content);

	for (u32 first = 0, past; first < nr && !err; first = past) {
		past = first + 1;
		while (past < nr && same_content(&tenants[first], &tenants[past]))
			past++;
		if (past - first > 1)
			err = relate_copies(id, tenants + first, past - first);
		for (u32 i = first; i < past && past - first < nr; i++)
			tenants[i].identity->reused =
				tenants[i].identity->doubt != MEM_DOUBT_MERGED;
	}
	return err;
}

/*
 * The kernel reaches a user's page through its own mapping of the frame, as for
 * read() of a file, but also clears the frame for its next user. Its access counts
 * for the page only if that was in the frame before and after, and never moved.
 */
static void relate_kernel(struct mem_stays *stays, const struct mem_stay *kernel,
			  struct tenant *user, bool alone)
{
	struct mem_identity *identity = identity_of(stays, kernel);
	struct mem_identity *head = &stays->identities[user->identity->page];
	const struct mem_stay *stay = user->stay;
	const struct mem_process *process = user->mapping->process;
	bool during = (kernel->first > stay->first && kernel->first < stay->last) ||
		      (kernel->last > stay->first && kernel->last < stay->last);

	if (!during) {
		identity->reused |= !alone;
	} else if (alone && !head->moved && user->content.from != FROM_UNKNOWN &&
		   !(is_private(user) && process->nr_forks)) {
		identity->page = user->identity->page;
		identity->grouped = true;
		user->identity->grouped = true;
	} else {
		suspect(stays, user, &(struct tenant){ .identity = identity }, MEM_DOUBT_ALIASED);
	}
}

static bool frame_key(void *priv __maybe_unused, const void *entry, struct mem_group_key *key)
{
	const struct mem_stay_key *stay = entry;

	*key = (struct mem_group_key){ .low = stay->frame };
	return stay->frame;
}

static int examine_frame(void *priv, void **members, u32 nr)
{
	struct identifier *id = priv;
	u32 nr_tenants = 0, latest = 0;

	if (realloc_array_as_needed(id->tenants, id->max_tenants, (size_t)nr, NULL))
		return -ENOMEM;

	for (u32 i = 0; i < nr; i++) {
		const struct mem_stay *stay = members[i];

		if (stay->key.space != MEM_SPACE_KERNEL)
			id->tenants[nr_tenants++] = new_tenant(id, stay);
	}

	for (u32 i = 0; i < nr && nr_tenants; i++) {
		const struct mem_stay *stay = members[i];

		while (latest + 1 < nr_tenants && id->tenants[latest + 1].stay < stay)
			latest++;
		if (stay->key.space == MEM_SPACE_KERNEL)
			relate_kernel(id->stays, stay, &id->tenants[latest], nr_tenants == 1);
	}
	return nr_tenants > 1 ? relate_tenants(id, id->tenants, nr_tenants) : 0;
}

static void start_identities(struct mem_stays *stays)
{
	for (u32 i = 0; i < stays->all.nr; i++) {
		const struct mem_stay *stay = mem_stays__at(stays, i);
		struct mem_mapping *mapping = mem_reader__mapping(stays->reader, stay->mapping);
		enum mem_object_kind kind = mapping->object->kind;

		stays->identities[i] = (struct mem_identity){
			.page		= i,
			.common		= MEM_NONE,
			.suspect	= MEM_NONE,
			.met		= stay->met,
			.copied		= kind != MEM_OBJECT_ANON && kind != MEM_OBJECT_UNKNOWN,
		};
	}
}

static void settle_common(struct mem_stays *stays)
{
	struct mem_identity *identities = stays->identities;

	for (u32 i = 0; i < stays->all.nr; i++) {
		bool private = mem_stays__at(stays, i)->key.space == MEM_SPACE_PRIVATE;
		u32 member = private ? i : identities[i].page;

		if (identities[member].common != MEM_NONE)
			identities[i].common = mem_links__leader(common_links(identities), member);
	}
}

int mem_stays__identify(struct mem_stays *stays)
{
	struct identifier id = { .stays = stays };
	int err = -ENOMEM;

	mem_set__init(&id.bonds, sizeof(struct bond), sizeof(u64));
	stays->identities = mem_array__new(stays->all.nr, sizeof(*stays->identities));
	id.successors = mem_array__new(stays->all.nr, sizeof(*id.successors));
	if (!stays->identities || !id.successors)
		goto out;

	start_identities(stays);
	err = mem_set__visit_by_key(&stays->all, page_key, follow_page, &id);
	if (!err && stays->physical)
		err = mem_set__visit_by_key(&stays->all, frame_key, examine_frame, &id);
	if (!err && id.bonds.nr)
		settle_common(stays);
out:
	mem_set__exit(&id.bonds);
	mem_array__free(id.successors);
	free(id.tenants);
	return err;
}
