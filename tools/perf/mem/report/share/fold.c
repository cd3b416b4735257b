// SPDX-License-Identifier: GPL-2.0
/*
 * A block that lives for less than a period seldom has two samples, so its line
 * doesn't look shared. But a thousand such blocks show it together: the samples
 * advance through memory in one sequence, whichever thread has them, so the threads
 * are in the same blocks; and each thread keeps to its own bytes of them.
 * Such samples are folded into one line, which is then judged like any other.
 */
#include <errno.h>
#include <linux/kernel.h>
#include "util/base/radix.h"
#include "mem/report/share/judge.h"

/* Naming reads debug information, so only instructions with so much of the time are asked. */
#define HOT_PERCENT	1
/* All that is known of a block's start without --heap: allocators align it so. */
#define BLOCK_ALIGN	16
#define LEAST_SEEN	12

struct instruction {
	u64 ip, code;
	double cost;
};

static struct instruction *instruction_of(struct mem_set *set, const struct share_sample *sample)
{
	struct instruction key = { .ip = sample->access.ip, .code = sample->access.code };

	return mem_set__findnew(set, &key);
}

static u64 offset_in_block(const struct share_sample *sample, const struct mem_place *place)
{
	u64 start = sample->access.heap ? sample->access.heap->start :
					  round_down(place->element, BLOCK_ALIGN);

	return sample->access.vaddr - start;
}

/* Lists the lone samples of hot instructions, by structure. Returns how many, or an error. */
static int list_candidates(struct share *share, struct mem_set *set, struct mem_item *items)
{
	u32 nr = 0;

	for (u32 i = 0; i < share->samples.nr; i++) {
		struct instruction *instruction = instruction_of(set, share__sample(share, i));

		if (IS_ERR(instruction))
			return PTR_ERR(instruction);
		instruction->cost += share__sample(share, i)->cost;
	}

	for (u32 i = 0; i < share->samples.nr; i++) {
		struct share_sample *sample = share__sample(share, i);
		struct mem_place place;

		if (sample->in_line || sample->skipped ||
		    share__cost_percent(share, instruction_of(set, sample)->cost) < HOT_PERCENT)
			continue;
		if (mem_structures__find(&share->structures, &sample->access, &place))
			return -ENOMEM;
		if (offset_in_block(sample, &place) >= min(share->line_size, SHARE_MAX_FOLDED))
			continue;
		sample->first = offset_in_block(sample, &place);
		items[nr++] = (struct mem_item){ place.field->structure->id, i };
	}
	return nr;
}

/* Whether a sample that falls between two of rivals does so in memory too: by chance, 1 in 3. */
static bool advance_together(const struct share *share, struct share_sample **samples, u32 nr)
{
	u32 seen = 0, between = 0, same_bytes = 0;

	for (u32 i = 1; i + 1 < nr; i++) {
		const struct share_sample *a = samples[i - 1], *b = samples[i], *c = samples[i + 1];

		if (share_sample__thread(a, share)->process !=
		    share_sample__thread(b, share)->process)
			return false;
		if (share_samples__are_rivals(a, b, share) &&
		    share_samples__are_rivals(b, c, share)) {
			seen++;
			between += (a->access.vaddr < b->access.vaddr) ==
				   (b->access.vaddr < c->access.vaddr);
			same_bytes += a->first == b->first;
		}
	}
	return seen >= LEAST_SEEN && between * 3 > seen * 2 && same_bytes * 2 * SHARE_SELDOM < seen;
}

static int fold_structures(struct share *share, const struct mem_item *items, u32 nr)
{
	struct share_sample **samples = mem_array__new(nr, sizeof(*samples));
	int err = samples ? 0 : -ENOMEM;

	for (u32 first = 0, n; first < nr && !err; first += n) {
		for (n = 0; first + n < nr && items[first + n].key == items[first].key; n++)
			samples[n] = share__sample(share, items[first + n].index);
		if (!advance_together(share, samples, n))
			continue;

		for (u32 i = 0; i < n; i++)
			samples[i]->folded_to = samples[i]->first + 1;
		err = share__add_lines(share, samples, n, MEM_PROVEN);
	}
	mem_array__free(samples);
	return err;
}

int share__fold_blocks(struct share *share)
{
	struct mem_item *items;
	struct mem_set set;
	int ret;

	if (!share->is_timed || !share->thread_changes)
		return 0;
	items = mem_array__new(share->samples.nr, 2 * sizeof(*items));
	if (!items)
		return -ENOMEM;

	mem_set__init(&set, sizeof(struct instruction), offsetof(struct instruction, cost));
	ret = list_candidates(share, &set, items);
	if (ret > 0) {
		mem_radix__sort(items, items + ret, ret);
		ret = fold_structures(share, items + ret, ret);
	}
	mem_set__exit(&set);
	mem_array__free(items);
	return ret;
}
