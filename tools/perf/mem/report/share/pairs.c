// SPDX-License-Identifier: GPL-2.0
/* How much each pair of processes shares. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/share/share.h"

struct peer {
	struct mem_process *process;
	u64 total;		/* its samples in lines that it shares with another */
	u32 rank;
	/* In the line at hand: */
	u64 samples;
	bool writes;
};

struct pairing {
	struct share *share;
	struct peer *peers;	/* by process */
	struct peer **present;
	u32 nr_peers;
};

/* Lists the processes of a proven @line in @p->present. The caller clears their samples. */
static u32 find_present(struct pairing *p, const struct share_line *line)
{
	const struct share *share = p->share;
	u32 nr = 0;

	if (line->doubt)
		return 0;

	share_line__for_each_sample(line, share, sample) {
		struct mem_process *process = share_sample__thread(sample, share)->process;
		struct peer *peer = &p->peers[process->id];

		if (!peer->samples) {
			peer->process = process;
			peer->writes = false;
			p->present[nr++] = peer;
		}
		peer->samples++;
		peer->writes |= sample->writes;
	}
	return nr;
}

static int by_total(const void *left, const void *right)
{
	const struct peer *a = *(void * const *)left, *b = *(void * const *)right;

	return mem_compare(b->total, a->total) ?: mem_compare((uintptr_t)a, (uintptr_t)b);
}

/* Returns how many processes take part. */
static u32 rank_peers(struct pairing *p)
{
	u32 nr_ranked = 0;

	if (p->nr_peers <= SHARE_MAX_PAIRED) {
		for (u32 i = 0; i < p->nr_peers; i++)
			p->peers[i].rank = i;
		return p->nr_peers;
	}

	for (size_t l = 0; l < p->share->nr_lines; l++) {
		u32 nr = find_present(p, &p->share->lines[l]);

		for (u32 i = 0; i < nr; i++) {
			p->present[i]->total += nr > 1 ? p->present[i]->samples : 0;
			p->present[i]->samples = 0;
		}
	}

	for (u32 i = 0; i < p->nr_peers; i++) {
		p->present[i] = &p->peers[i];
		nr_ranked += !!p->peers[i].total;
	}
	qsort(p->present, p->nr_peers, sizeof(*p->present), by_total);
	for (u32 i = 0; i < p->nr_peers; i++)
		p->present[i]->rank = i;
	return nr_ranked;
}

static void add_to_pair(struct share_pair *pairs, const struct peer *a, const struct peer *b)
{
	u32 low = min(a->rank, b->rank), high = max(a->rank, b->rank);
	struct share_pair *pair = &pairs[high * (high - 1) / 2 + low];

	/* Before and after an exec, or two holders of a pid: they never ran together. */
	if (a->process->pid == b->process->pid)
		return;

	pair->a = a < b ? a->process : b->process;
	pair->b = a < b ? b->process : a->process;
	pair->samples += a->samples + b->samples;
	pair->lines++;
	pair->written += a->writes || b->writes;
}

static void add_line(struct pairing *p, const struct share_line *line)
{
	u32 nr_present = find_present(p, line), nr = 0;

	for (u32 i = 0; i < nr_present; i++) {
		if (p->present[i]->rank < SHARE_MAX_PAIRED)
			p->present[nr++] = p->present[i];
		else
			p->present[i]->samples = 0;
	}
	for (u32 i = 0; i < nr; i++) {
		for (u32 j = i + 1; j < nr; j++)
			add_to_pair(p->share->pairs, p->present[i], p->present[j]);
		p->present[i]->samples = 0;
	}
}

static int by_amount(const void *left, const void *right)
{
	const struct share_pair *a = left, *b = right;

	return mem_compare(!!b->written, !!a->written) ?: mem_compare(b->samples, a->samples) ?:
	       mem_compare(a->a->id, b->a->id) ?: mem_compare(a->b->id, b->b->id);
}

int share__find_pairs(struct share *share)
{
	struct pairing p = { .share = share };
	u32 nr_ranked, nr_paired, nr_pairs;
	int err = -ENOMEM;

	p.nr_peers = share->reader->tasks.processes.nr;
	p.peers = calloc(p.nr_peers + 1, sizeof(*p.peers));
	p.present = calloc(p.nr_peers + 1, sizeof(*p.present));
	if (!p.peers || !p.present)
		goto out;

	nr_ranked = rank_peers(&p);
	nr_paired = min_t(u32, nr_ranked, SHARE_MAX_PAIRED);
	nr_pairs = nr_paired * (nr_paired - 1) / 2;
	share->nr_unpaired = nr_ranked - nr_paired;
	share->pairs = calloc(nr_pairs + 1, sizeof(*share->pairs));
	if (!share->pairs)
		goto out;

	for (size_t l = 0; l < share->nr_lines; l++)
		add_line(&p, &share->lines[l]);
	for (u32 i = 0; i < nr_pairs; i++) {
		if (share->pairs[i].lines)
			share->pairs[share->nr_pairs++] = share->pairs[i];
	}
	qsort(share->pairs, share->nr_pairs, sizeof(*share->pairs), by_amount);
	err = 0;
out:
	free(p.peers);
	free(p.present);
	return err;
}
