// SPDX-License-Identifier: GPL-2.0
/*
 * Joins the lines that one change would cure into a finding. Two members of one
 * structure that are ever in one line belong together, with all the lines that
 * hold either. Where no member has a name, the instruction stands for it, since
 * an instruction finds the same member wherever it goes.
 */
#include <errno.h>
#include <linux/kernel.h>
#include "util/base/groups.h"
#include "mem/report/share/share.h"

/*
 * All locks have the same instructions. Nameless ones count as one array, but those
 * with so many samples can be judged alone, and go only with others in their page.
 */
#define HOT_LOCK	64
#define MAX_OWNED	64

/* A member, in whatever finding. Those that belong together make a group. */
struct node {
	u64 what;
	u32 field;
	u32 is_written;			/* its line: those that are only read need no cure */
	u32 link;			/* see struct mem_links */
	/* The rest is of its group, and counts in the group's leader. */
	u32 finding;			/* plus 1 */
	const struct mem_structure *structure;	/* NULL while none has a name */
	double cost;
};

static const struct mem_field *field_of(const struct share *share,
					const struct share_sample *sample)
{
	return share->structures.fields.items[sample->member];
}

/* A long, or a library's type, that is known by nothing but its type could be anything. */
static bool is_one_structure(const struct mem_field *field)
{
	if (field->structure->kind == MEM_STRUCTURE_TYPE)
		return field->name->reach != MEM_REACH_TYPE || field->structure->type->decl.is_own;
	return field->structure->kind < MEM_STRUCTURE_TYPE;
}

static bool is_one_member(const struct mem_field *field)
{
	return field->name && is_one_structure(field);
}

/* Tells the members of a field apart, if it has no name. */
static u64 what_of(const struct share *share, const struct share_line *line,
		   const struct share_sample *sample)
{
	const struct mem_stay *stay = share__stay(share, sample->stay);
	struct mem_spot spot;

	if (is_one_member(field_of(share, sample)))
		return 0;
	if (!sample->access.ip)
		return mem_hash(mem_hash(0, share->stays.identities[sample->stay].page),
				(sample->access.vaddr + sample->skipped) % MEM_SMALL_PAGE /
				share->line_size);
	if (sample->in_lock && is_one_structure(field_of(share, sample)))
		return 0;
	if (sample->in_lock)
		return mem_hash(mem_hash(0, stay->key.holder),
				line->nr < HOT_LOCK ? 0 : stay->key.index);

	spot = share_sample__spot(sample, share);
	return mem_hash(mem_hash(0, spot.code->object->id),
			mem_mapping__offset(spot.code, spot.ip));
}

static struct mem_links links_of(const struct mem_set *nodes)
{
	return (struct mem_links){ &((struct node *)nodes->entries)->link, sizeof(struct node) };
}

static struct node *leader_of(const struct mem_set *nodes, u32 index)
{
	return mem_set__entry(nodes, mem_links__leader(links_of(nodes), index));
}

/* Two structures that are neighbours by chance stay apart, or a heap would be one finding. */
static void join(const struct mem_set *nodes, u32 one, u32 other)
{
	struct node *a = leader_of(nodes, one), *b = leader_of(nodes, other), *both;

	if (a == b || (a->structure && b->structure && a->structure != b->structure))
		return;

	mem_links__join(links_of(nodes), one, other);
	both = leader_of(nodes, one);
	both->cost = a->cost + b->cost;
	both->structure = a->structure ?: b->structure;
}

/* Leaves the index of its node in share_sample::member. */
static int add_nodes(struct share *share, struct mem_set *nodes, const struct share_line *line)
{
	const struct share_sample *first = share->in_order[line->first], *previous = first;

	share_line__for_each_sample(line, share, sample) {
		const struct mem_field *field = field_of(share, sample);
		struct node *node, key = {
			.what		= what_of(share, line, sample),
			.field		= sample->member,
			.is_written	= line->is_written,
		};
		u32 nr = nodes->nr;

		node = mem_set__findnew(nodes, &key);
		if (IS_ERR(node))
			return PTR_ERR(node);
		if (nodes->nr > nr) {
			node->link = nr;
			node->structure = is_one_structure(field) ? field->structure : NULL;
		}

		sample->member = node - (struct node *)nodes->entries;
		leader_of(nodes, sample->member)->cost += sample->cost;
		if (!line->doubt) {
			join(nodes, first->member, sample->member);
			join(nodes, previous->member, sample->member);
		}
		previous = sample;
	}
	return 0;
}

/* A line that holds several structures goes with the costliest. */
static u32 choose_finding(struct share *share, struct mem_set *nodes, const struct share_line *line)
{
	struct node *best = NULL;

	if (!line->is_named || line->doubt)
		return share->nr_findings++;

	share_line__for_each_sample(line, share, sample) {
		struct node *group = leader_of(nodes, sample->member);

		best = best && best->cost >= group->cost ? best : group;
	}
	best->finding = best->finding ?: ++share->nr_findings;
	return best->finding - 1;
}

/* Returns a bit for each offset of @line that has plenty of samples, all of one worker. */
static u64 find_owned(const struct share *share, const struct share_line *line)
{
	u32 owners[MAX_OWNED], looks[MAX_OWNED] = {};
	u64 often = 0, mingled = 0;

	share_line__for_each_sample(line, share, sample) {
		u32 at = sample->first % MAX_OWNED;

		if (looks[at] && owners[at] != sample->worker)
			mingled |= BIT_ULL(at);
		owners[at] = sample->worker;
		looks[at] += !sample->is_repeat || !looks[at];
		often |= looks[at] >= SHARE_PLENTY ? BIT_ULL(at) : 0;
	}
	return often & ~mingled;
}

/*
 * One instruction may serve several nameless members, as a helper does: the offset
 * tells. And where an array has elements that workers keep to themselves, those are
 * one member and the rest another, so that neither hides the other.
 */
static int add_members(struct share *share, const struct mem_set *nodes,
		       const struct share_line *line)
{
	u64 owned = find_owned(share, line);

	share_line__for_each_sample(line, share, sample) {
		const struct node *node = mem_set__entry(nodes, sample->member);
		const struct mem_field *field = share->structures.fields.items[node->field];
		bool is_owned = owned & BIT_ULL(sample->first % MAX_OWNED);
		struct share_member_key key = {
			.what = is_one_member(field) ? is_owned : node->what + sample->first,
			.finding = line->finding,
			.field = field->id,
		};
		struct share_member *member = mem_set__findnew(&share->members, &key);

		if (IS_ERR(member))
			return PTR_ERR(member);
		sample->member = member - share__member(share, 0);
	}
	return 0;
}

void share__chain_lines(struct share *share)
{
	for (size_t i = 0; i < share->nr_findings; i++) {
		share->findings[i].line = MEM_NONE;
		share->findings[i].nr_lines = 0;
	}

	for (size_t i = share->nr_lines; i-- > 0;) {
		struct share_finding *finding = &share->findings[share->lines[i].finding];

		share->lines[i].next = finding->line;
		finding->line = i;
		finding->nr_lines++;
	}
}

const struct mem_structure *share_finding__structure(const struct share_finding *finding,
						     const struct share *share)
{
	const struct mem_structure *best = NULL;
	double most = 0;

	share_finding__for_each_member(finding, share, member) {
		const struct mem_field *field = share->structures.fields.items[member->key.field];

		if (field->name && member->cost > most) {
			most = member->cost;
			best = field->structure;
		}
	}
	return best;
}

static int sum_up(struct share *share, const struct mem_set *nodes, struct share_finding *finding)
{
	bool is_written = false;
	int err = 0;

	share_finding__for_each_line(finding, share, line) {
		finding->samples += line->samples;
		finding->cost += line->cost;
		is_written |= line->is_written;
	}

	/* Only what is written has members, so that nothing else takes time or room. */
	finding->first_member = share->members.nr;
	share_finding__for_each_line(finding, share, line)
		err = err ?: is_written ? add_members(share, nodes, line) : 0;
	finding->nr_members = share->members.nr - finding->first_member;
	return err;
}

int share__find_findings(struct share *share)
{
	struct mem_set nodes;
	int err = 0;

	mem_set__init(&nodes, sizeof(struct node), offsetof(struct node, link));
	for (size_t i = 0; i < share->nr_lines && !err; i++)
		err = share->lines[i].is_named ? add_nodes(share, &nodes, &share->lines[i]) : 0;
	for (size_t i = 0; i < share->nr_lines && !err; i++)
		share->lines[i].finding = choose_finding(share, &nodes, &share->lines[i]);

	share->findings = mem_array__new(share->nr_findings, sizeof(*share->findings));
	err = err ?: share->findings ? 0 : -ENOMEM;
	if (!err)
		share__chain_lines(share);
	for (size_t i = 0; i < share->nr_findings && !err; i++)
		err = sum_up(share, &nodes, &share->findings[i]);
	mem_set__exit(&nodes);
	return err;
}
