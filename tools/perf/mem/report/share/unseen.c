// SPDX-License-Identifier: GPL-2.0
/*
 * A block that lives for less than a period seldom has two samples, so most of the
 * time of such a structure is in lines that don't look shared. Whether they are
 * shows in the moments at which two workers were both sampled in the structure:
 * if they were then in one line nine times in ten, so they are the rest of the time.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/share/judge.h"

/* An instruction of a finding. */
struct user {
	u64 ip, code;
	u32 finding;
};

struct estimate {
	double window;			/* the mean time between two samples that conflict */
	double cost;			/* of its instructions, in all memory of its kind */
	const struct share_sample *latest;
	u32 pairs, in_one_line;		/* of rivals' samples that were as close as that */
};

static int add_users(struct share *share, struct mem_set *users, u32 index, struct estimate *e)
{
	const struct share_finding *finding = &share->findings[index];
	u32 conflicts = 0;

	share_finding__for_each_line(finding, share, line) {
		struct share_conflict c = {};

		while (share_line__next_conflict(line, share, &c)) {
			if (share_conflict__is_close(&c, share)) {
				e->window += c.later->time - c.earlier->time;
				conflicts++;
			}
		}

		share_line__for_each_sample(line, share, sample) {
			struct user *user, key = { .ip = sample->access.ip, .code = sample->access.code };

			user = mem_set__findnew(users, &key);
			if (IS_ERR(user))
				return PTR_ERR(user);
			user->finding = index;
		}
	}
	e->window /= conflicts ?: 1;
	return 0;
}

static bool are_in_one_line(const struct share_sample *a, const struct share_sample *b,
			    const struct share *share)
{
	return share->stays.identities[a->stay].page == share->stays.identities[b->stay].page &&
	       (a->access.vaddr ^ b->access.vaddr) % MEM_SMALL_PAGE < share->line_size;
}

static void count(struct estimate *e, const struct share_sample *sample, const struct share *share)
{
	if (e->latest && sample->time - e->latest->time <= e->window &&
	    share_samples__are_rivals(e->latest, sample, share)) {
		e->pairs++;
		e->in_one_line += are_in_one_line(e->latest, sample, share);
	}
	e->latest = sample;
	e->cost += sample->cost;
}

static bool is_candidate(const struct share_finding *finding)
{
	return finding->verdict == SHARE_FALSE && finding->false_cost && finding->nr_lines > 1;
}

int share__add_unseen(struct share *share)
{
	struct estimate *estimates = mem_array__new(share->nr_findings, sizeof(*estimates));
	int err = estimates ? 0 : -ENOMEM;
	struct mem_set users;

	mem_set__init(&users, sizeof(struct user), offsetof(struct user, finding));
	for (u32 i = 0; i < share->nr_findings && !err; i++) {
		if (share->is_timed && is_candidate(&share->findings[i]))
			err = add_users(share, &users, i, &estimates[i]);
	}

	for (u32 i = 0; i < share->samples.nr && users.nr && !err; i++) {
		struct share_sample *sample = share__sample(share, i);
		struct user key = { .ip = sample->access.ip, .code = sample->access.code };
		const struct user *user = sample->skipped ? NULL : mem_set__find(&users, &key);

		if (user)
			count(&estimates[user->finding], sample, share);
	}

	for (u32 i = 0; i < share->nr_findings && users.nr && !err; i++) {
		struct share_finding *finding = &share->findings[i];
		const struct estimate *e = &estimates[i];

		/* One pair more, as if it had missed, keeps a few lucky ones from saying "all". */
		finding->unseen_cost = fmax(e->cost * e->in_one_line / (e->pairs + 1) -
					    finding->cost, 0);
		finding->cost += finding->unseen_cost;
		finding->false_cost += finding->unseen_cost;
	}

	mem_set__exit(&users);
	mem_array__free(estimates);
	return err;
}
