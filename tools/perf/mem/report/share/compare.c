// SPDX-License-Identifier: GPL-2.0
/* Matches the findings of two recordings by name, since no address holds from run to run. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "mem/report/share/compare.h"

struct candidate {
	u64 hash;
	struct share_subject *subject;
};

void share_comparison__init(struct share_comparison *comparison, const char *baseline)
{
	*comparison = (struct share_comparison){ .baseline = baseline };
	mem_set__init(&comparison->subjects, sizeof(struct share_subject), sizeof(u64));
}

void share_comparison__exit(struct share_comparison *comparison)
{
	struct share_subject *subjects = comparison->subjects.entries;

	for (u32 i = 0; i < comparison->subjects.nr; i++) {
		free(subjects[i].owner);
		free(subjects[i].member);
	}
	mem_set__exit(&comparison->subjects);
}

static u64 hash_text(u64 hash, const char *text)
{
	do {
		hash = mem_hash(hash, (u8)*text + 1);
	} while (*text++);
	return hash;
}

static const char *field_key(const struct share_row *row, const struct share_field *field)
{
	if (field->name.key[0])
		return field->name.key;
	return mem_names__line(row->share->names, &field->writer->spot).function ?: "";
}

/* By name rather than by cost, which may be equal but for chance. Rare writes don't count. */
static const struct share_field *main_field(const struct share_row *row)
{
	const struct share_field *f, *past = row->fields + row->nr_fields, *first = NULL;
	double most = 0;

	for (f = row->fields; f < past; f++)
		most = f->writer ? max(most, f->counts.cost) : most;
	for (f = row->fields; f < past; f++) {
		if (f->writer && f->counts.cost >= most / 8 &&
		    (!first || strcmp(field_key(row, f), field_key(row, first)) < 0))
			first = f;
	}
	return first;
}

static struct share_subject *find_subject(struct mem_set *subjects, const struct share_row *row)
{
	const struct share_field *field = main_field(row);
	const struct mem_spot *spot = &field->writer->spot;
	const char *member = field_key(row, field), *owner, *loose;
	struct share_subject *subject;
	u64 hash, offset;

	if (spot->heap) {
		const struct heap_site *site = share_row__origin(row, spot->heap)->site;

		owner = site->name;
		loose = site->function ?: owner;
	} else {
		loose = mem_symbols__variable(&row->share->reader->symbols, spot->mapping,
					      spot->vaddr, &offset);
		owner = loose ?: mem_mapping__label(row->mapping);
	}

	hash = hash_text(hash_text(0, owner), member);
	subject = mem_set__findnew(subjects, &hash);
	if (IS_ERR(subject) || subject->owner)
		return subject;

	subject->owner = strdup(owner);
	subject->member = strdup(member);
	subject->loose_hash = hash_text(hash_text(0, loose ?: owner), member);
	subject->owner_hash = loose ? hash_text(0, owner) : 0;
	return subject->owner && subject->member ? subject : ERR_PTR(-ENOMEM);
}

int share_comparison__add(struct share_comparison *comparison, struct share_row *row, int which)
{
	const struct share *share = row->share;

	comparison->is_timed[which] = share->is_timed;
	comparison->false_percent[which] = share->false_percent;

	for (size_t i = 0; i < share->nr_findings; i++) {
		const struct share_finding *finding = &share->findings[i];
		const struct share_line *line = &share->lines[finding->line];
		struct share_subject *subject;
		struct share_side *side;

		if (line->doubt || !share_verdict__is_contended(line->verdict))
			break;

		share_row__load(row, line);
		share_row__load_fields(row);
		subject = find_subject(&comparison->subjects, row);
		if (IS_ERR(subject))
			return PTR_ERR(subject);

		side = &subject->sides[which];
		side->verdict = side->nr_lines ? side->verdict : line->verdict;
		side->nr_lines += finding->nr_lines;
		side->percent += share__cost_percent(share, finding->cost);
	}
	return 0;
}

static bool is_only_in(const struct share_subject *subject, int side)
{
	return subject->sides[side].nr_lines && !subject->sides[!side].nr_lines;
}

/* Joins subjects that seem gone with those that seem new, if the hash at @member agrees. */
static int match_again(struct share_comparison *comparison, size_t member)
{
	struct share_subject *s, *subjects = comparison->subjects.entries;
	struct candidate *gone = NULL;
	struct mem_set candidates;

	mem_set__init(&candidates, sizeof(struct candidate), sizeof(u64));
	for (s = subjects; s < subjects + comparison->subjects.nr && !IS_ERR(gone); s++) {
		const u64 *hash = (void *)s + member;

		if (*hash && is_only_in(s, SHARE_BEFORE)) {
			gone = mem_set__findnew(&candidates, hash);
			if (!IS_ERR(gone) && !gone->subject)
				gone->subject = s;
		} else if (*hash && is_only_in(s, SHARE_NOW)) {
			/* The baseline was added first, so all candidates are known. */
			gone = mem_set__find(&candidates, hash);
			if (gone && gone->subject) {
				s->sides[SHARE_BEFORE] = gone->subject->sides[SHARE_BEFORE];
				gone->subject->sides[SHARE_BEFORE].nr_lines = 0;
				gone->subject = NULL;
			}
		}
	}
	mem_set__exit(&candidates);
	return PTR_ERR_OR_ZERO(gone);
}

static double weight_of(const struct share_subject *subject)
{
	const struct share_side *before = &subject->sides[SHARE_BEFORE];
	const struct share_side *now = &subject->sides[SHARE_NOW];

	return before->nr_lines || now->nr_lines ? max(before->percent, now->percent) : -1;
}

static int by_weight(const void *left, const void *right)
{
	const struct share_subject *a = left, *b = right;

	return (weight_of(a) < weight_of(b)) - (weight_of(a) > weight_of(b)) ?:
	       strcmp(a->owner, b->owner) ?: strcmp(a->member, b->member);
}

int share_comparison__finish(struct share_comparison *comparison)
{
	struct share_subject *subjects = comparison->subjects.entries;
	int err = match_again(comparison, offsetof(struct share_subject, loose_hash)) ?:
		  match_again(comparison, offsetof(struct share_subject, owner_hash));

	if (err || !comparison->subjects.nr)
		return err;

	mem_set__seal(&comparison->subjects);
	qsort(subjects, comparison->subjects.nr, sizeof(*subjects), by_weight);
	for (u32 i = 0; i < comparison->subjects.nr; i++)
		comparison->nr_subjects += weight_of(&subjects[i]) >= 0;
	return 0;
}
