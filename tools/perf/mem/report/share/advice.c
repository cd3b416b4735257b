// SPDX-License-Identifier: GPL-2.0
/* Chooses what to advise, and says what a truly shared thing is and how it is usually cured. */
#include <string.h>
#include <linux/kernel.h>
#include "mem/report/share/advice.h"

#define MAX_CALLERS	3
/* So many of a member's samples tell who uses it. */
#define MAX_LOOKS	512

/* The cures that go by how it is used, whatever it is. */
#define CROWDED_CURE \
	"give each element a cache line of its own, as neighbours share one, and use more elements"
#define POLLED_CURE \
	"let its readers keep a private copy and refresh it only when they must, or batch writes"

enum kind { LOCK, SPIN, REFERENCE_COUNT, COUNTER, DATA };

static const struct {
	const char *name, *what, *cure;
} kinds[] = {
	[LOCK] = {
		"lock", "a lock that several threads take",
		"take it less often, split it by key or by thread, or let readers do without it" },
	[SPIN] = {
		"spin", "what threads spin on while they wait for each other",
		"block after a short spin, or hand over more work at a time" },
	[REFERENCE_COUNT] = {
		"reference count", "a reference count that several threads change",
		"don't copy the pointer where a reference will do, or keep a copy per thread" },
	[COUNTER] = {
		"counter", "a counter that several threads update",
		"count per thread and sum up when it is read, or update it in batches" },
	[DATA] = {
		"data", "written by one thread while another uses it",
		"write it less often, hand it over in batches, or give each thread its own copy" },
};

static const struct mem_field *field_of(const struct share_member *member,
					const struct share *share)
{
	return share->structures.fields.items[member->key.field];
}

static bool has_word(const char *text, const char *word)
{
	const char *found = text ? strcasestr(text, word) : NULL;

	/* A block or a clock is no lock, and a template's arguments are not what it is. */
	return found && (found == text || !strchr("bBcC", found[-1])) &&
	       !memchr(text, '<', found - text);
}

/* Whether the member, or a type just around it, has @word in its name. */
static bool is_called(const struct mem_name *name, const char *word)
{
	if (!name)
		return false;

	for (int i = max(name->nr_hops - 3, 0); i < name->nr_hops; i++) {
		if (name->hops[i].size <= sizeof(u64) * 2 &&
		    has_word(name->hops[i].type->name, word))
			return true;
	}
	return has_word(*name->member ? name->member : name->key, word);
}

static enum kind kind_of(const struct share_member *member, const struct share *share)
{
	const struct mem_name *name = field_of(member, share)->name;
	struct mem_spot spot = share_sample__spot(member->example, share);
	struct mem_extent extent = mem_names__extent(share->names, &spot);
	enum mem_atomic atomic = extent.atomic;

	if (member->example->in_lock || extent.takes_spinlock ||
	    (atomic && (is_called(name, "lock") || is_called(name, "mutex"))))
		return LOCK;
	/* A reader that keeps a copy comes back to the original only while it has to wait. */
	if ((member->spins + (member->is_contested ? 0 : member->copies)) * 2 >= member->samples)
		return SPIN;
	if ((name && name->is_reference_count) ||
	    (atomic && (is_called(name, "refc") || is_called(name, "ref_c") ||
			is_called(name, "refs"))))
		return REFERENCE_COUNT;
	return atomic == MEM_ATOMIC_ADD && member->is_contested ? COUNTER : DATA;
}

static void name_member(const struct share_member *member, const struct share *share,
			char text[SHARE_TEXT_SIZE])
{
	const struct mem_field *field = field_of(member, share);
	const struct mem_structure *structure = field->structure;
	struct mem_spot spot = share_sample__spot(member->example, share);
	const struct mem_name *name = field->name;
	struct mem_name local;
	const char *where;

	/* A stack is one structure, but the code knows its variables. */
	if (!name && share->names_members && mem_names__find(share->names, &spot, &local))
		name = &local;
	where = name ? share__where(&name->decl, share) : NULL;

	/* The outermost member that is the user's: those inside may be mere wrappers. */
	for (int i = name ? name->nr_hops - 1 : 0; i > 0; i--) {
		if (name->hops[i].member)
			where = share__where(&name->hops[i].member->decl, share) ?:
				share__where(&name->hops[i - 1].type->decl, share) ?: where;
	}

	if (name && *name->key && (where || !structure->origin))
		scnprintf(text, SHARE_TEXT_SIZE, where ? "%s (%s)" : "%s", name->key, where);
	else if (name && *name->key)
		scnprintf(text, SHARE_TEXT_SIZE, "%s, in a block from %s", name->key,
			  structure->name);
	else
		scnprintf(text, SHARE_TEXT_SIZE, "%s%s",
			  structure->origin ? "a word in a block from " :
			  structure->kind == MEM_STRUCTURE_VARIABLE ? "" :
			  structure->kind == MEM_STRUCTURE_TYPE ? "some " : "a word in ",
			  structure->name);
}

static void describe_user(const struct share_sample *sample, const struct share *share,
			  char text[SHARE_TEXT_SIZE])
{
	struct mem_spot spot = share_sample__spot(sample, share);
	struct mem_line lines[1 + MAX_CALLERS] = { mem_names__line(share->names, &spot) };
	int nr = 1 + mem_names__callers(share->names, &spot, lines + 1, MAX_CALLERS), len = 0;

	/* That a lock is taken in the lock function is no news. */
	*text = '\0';
	if (sample->in_lock && !lines->own && nr == 1)
		return;
	for (int i = 0; i < nr && lines[i].function; i++)
		len += scnprintf(text + len, SHARE_TEXT_SIZE - len,
				 lines[i].srcline ? "%s%s (%s)" : "%s%s", i ? " < " : "",
				 lines[i].function, lines[i].srcline);
}

static int by_cost(const void *left, const void *right)
{
	const struct share_user *a = left, *b = right;

	return share_cost__compare(a->cost, b->cost) ?: strcmp(a->text, b->text);
}

static void find_users(const struct share_finding *finding, const struct share_member *member,
		       const struct share *share, struct share_advice *advice)
{
	struct share_user users[32];
	u32 step = 1 + member->samples / MAX_LOOKS, seen = 0, nr = 0;

	share_finding__for_each_line(finding, share, line) {
		share_line__for_each_sample(line, share, sample) {
			struct share_user *user = users;

			if (share__member(share, sample->member) != member || seen++ % step)
				continue;
			describe_user(sample, share, users[nr].text);
			users[nr].cost = 0;
			while (strcmp(user->text, users[nr].text))
				user++;
			user->cost += (double)sample->cost * step;
			nr += user == users + nr && *user->text && nr + 1 < ARRAY_SIZE(users);
		}
	}

	qsort(users, nr, sizeof(*users), by_cost);
	advice->nr_users = min_t(u32, nr, SHARE_MAX_USERS);
	memcpy(advice->users, users, advice->nr_users * sizeof(*users));
}

static bool is_worthwhile(const struct share *share, double cost)
{
	return share__cost_percent(share, cost) >= SHARE_WORTHWHILE;
}

static bool is_in_packed_element(const struct mem_name *name, const struct share *share)
{
	for (int i = 0; name && i < name->nr_hops; i++) {
		const struct mem_hop *hop = &name->hops[i];

		if (hop->is_element && hop->type->kind == MEM_TYPE_STRUCT &&
		    (hop->type->is_lock || !hop->type->is_whole) && hop->size % share->line_size)
			return true;
	}
	return false;
}

/*
 * Whether it is an array of locks or of shards, in which neighbours get in each other's
 * way. Not all code knows that it is in an array, so any contested member may tell.
 */
static bool is_crowded(const struct share_finding *finding, const struct share *share)
{
	bool is_packed = false;
	u32 harms = 0;

	share_finding__for_each_member(finding, share, member) {
		if (!member->is_contested)
			continue;
		is_packed |= is_in_packed_element(field_of(member, share)->name, share);
		harms += member->harms;
	}
	return is_packed && harms >= SHARE_ENOUGH;
}

static void advise_true(const struct share_finding *finding, const struct share_member *member,
			const struct share *share, struct share_advice *advice)
{
	struct mem_spot spot = share_sample__spot(member->example, share);
	enum kind kind = kind_of(member, share);
	const char *cure = kinds[kind].cure;
	char name[SHARE_TEXT_SIZE];

	advice->kind = kinds[kind].name;
	if (member->clashes < SHARE_ENOUGH || finding->on_one_cpu ||
	    !is_worthwhile(share, member->cost))
		return;

	if (member->is_contested && is_crowded(finding, share))
		cure = CROWDED_CURE;
	else if (!member->is_contested && !member->copies &&
		 mem_names__line(share->names, &spot).own)
		cure = POLLED_CURE;
	name_member(member, share, name);
	scnprintf(advice->cure, SHARE_TEXT_SIZE, "%.400s is %s: %s", name, kinds[kind].what, cure);
	find_users(finding, member, share, advice);
}

/* A line may have several victims, and the finding stays until all are apart. */
static void add_other_fixes(const struct share_finding *finding, const struct share_member *top,
			    const struct share *share, char fix[SHARE_TEXT_SIZE])
{
	share_finding__for_each_member(finding, share, member) {
		char more[SHARE_TEXT_SIZE], change[SHARE_TEXT_SIZE];
		size_t len = strlen(fix);

		if (!member->is_victim || member == top || member->cost * 8 < top->cost ||
		    member->harms < SHARE_ENOUGH || !is_worthwhile(share, member->cost) ||
		    share_member__fix(member, share, more))
			continue;

		/* The same change may come with another reason. */
		scnprintf(change, sizeof(change), "%.*s", (int)strcspn(more, ",("), more);
		if (!strstr(fix, change) && len + strlen(more) < SHARE_TEXT_SIZE * 3 / 4)
			scnprintf(fix + len, SHARE_TEXT_SIZE - len, "; and %s", more);
	}
}

static void advise_false(const struct share_finding *finding, const struct share_member *victim,
			 const struct share *share, struct share_advice *advice)
{
	const struct share_member *harmer = share__member(share, victim->harmer->member);
	size_t len;

	if (finding->on_one_cpu)
		advice->why_no_fix = "the threads ran on one CPU, where this layout costs nothing";
	else if (share_finding__has_few_samples(finding))
		return;
	else if (!is_worthwhile(share, finding->false_cost))
		advice->why_no_fix = "the false sharing takes too little time to be worth one";
	else
		advice->why_no_fix = share_member__fix(victim, share, advice->fix);

	if (*advice->fix)
		add_other_fixes(finding, victim, share, advice->fix);

	/* Its reader would go on taking the line from its writer, and then need two. */
	advice->may_cost = *advice->fix &&
			   (victim->is_handed_over ||
			    (harmer->is_handed_over && victim->writers & harmer->users));
	len = strlen(advice->fix);
	if (advice->may_cost)
		scnprintf(advice->fix + len, SHARE_TEXT_SIZE - len,
			  ". But measure it: this line also hands data over, so parting it may cost time");
}

void share_finding__advise(const struct share_finding *finding, const struct share *share,
			   struct share_advice *advice)
{
	const struct share_member *victim = NULL, *shared = NULL, *top = NULL;
	const struct share_line *line = &share->lines[finding->line];

	memset(advice, 0, offsetof(struct share_advice, users));
	share_finding__for_each_member(finding, share, member) {
		if (member->is_victim && (!victim || member->cost > victim->cost))
			victim = member;
		if (member->is_shared && (!shared || member->cost > shared->cost))
			shared = member;
		top = top && top->cost >= member->cost ? top : member;
	}

	if (top)
		name_member(victim ?: shared ?: top, share, advice->name);
	if (line->doubt || !share_verdict__is_contended(finding->verdict))
		return;
	if (victim)
		advise_false(finding, victim, share, advice);
	if (shared && (finding->verdict & SHARE_TRUE))
		advise_true(finding, shared, share, advice);
}
