// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/base/array.h"
#include "util/debug.h"
#include "util/mem/format/carrier.h"
#include "util/mem/format/residency.h"
#include "util/util.h"

/* The kernel allows 80 bytes, and puts "[anon_shmem:" and "]" around them. */
#define NAME_WORDS	16
#define RUNS_PER_ENTRY	(MEM_CARRIER_MAX_ENTRY / sizeof(struct resident_run))

enum entry_kind {
	ENTRY_MODES = 1,
	ENTRY_VMA,
	/* These two are of the VMA before them. */
	ENTRY_NAME,
	ENTRY_RUNS,
};

const char *thp_mode__name(enum thp_mode mode)
{
	static const char * const names[THP_MODE_MAX] = {
		[THP_NEVER]	= "never",
		[THP_MADVISE]	= "madvise",
		[THP_ALWAYS]	= "always",
	};

	return names[mode];
}

void resident_vma__exit(struct resident_vma *vma)
{
	zfree(&vma->name);
	zfree(&vma->runs);
}

int resident_vmas__add(struct resident_vmas *vmas, struct resident_vma *vma)
{
	int err = realloc_array_as_needed(vmas->entries, vmas->max, vmas->nr, NULL);

	if (err)
		resident_vma__exit(vma);
	else
		vmas->entries[vmas->nr++] = *vma;
	*vma = (struct resident_vma){};
	return err ? -ENOMEM : 0;
}

size_t resident_vmas__search(const struct resident_vma *vmas, size_t nr, u64 address)
{
	return mem_search(i, nr, vmas[i].facts.end <= address);
}

void resident_vmas__exit(struct resident_vmas *vmas)
{
	for (size_t i = 0; i < vmas->nr; i++)
		resident_vma__exit(&vmas->entries[i]);
	free(vmas->entries);
	*vmas = (struct resident_vmas){};
}

void thp_modes__write(const struct thp_modes *modes, struct mem_carrier *carrier)
{
	mem_carrier__add(carrier, ENTRY_MODES, modes, sizeof(*modes));
}

static void write_name(const char *name, struct mem_carrier *carrier)
{
	u64 words[NAME_WORDS] = {};
	size_t nr;

	scnprintf((char *)words, sizeof(words), "%s", name);
	nr = strlen((char *)words) / sizeof(u64) + 1;
	for (size_t i = 0; i < nr; i++)
		words[i] = le64toh(words[i]);
	mem_carrier__add(carrier, ENTRY_NAME, words, nr * sizeof(u64));
}

void resident_vmas__write(const struct resident_vmas *vmas, struct mem_carrier *carrier)
{
	for (size_t i = 0; i < vmas->nr; i++) {
		const struct resident_vma *vma = &vmas->entries[i];

		mem_carrier__add(carrier, ENTRY_VMA, &vma->facts, sizeof(vma->facts));
		if (vma->name)
			write_name(vma->name, carrier);
		for (size_t run = 0; run < vma->nr_runs; run += RUNS_PER_ENTRY) {
			size_t nr = min(vma->nr_runs - run, RUNS_PER_ENTRY);

			mem_carrier__add(carrier, ENTRY_RUNS, &vma->runs[run],
					 nr * sizeof(*vma->runs));
		}
	}
}

static int read_modes(struct thp_modes *modes, const u64 *words, size_t size)
{
	u64 known[sizeof(*modes) / sizeof(u64)] = {};

	if (size < offsetof(struct thp_modes, anon_2m))
		return -EBADMSG;

	for (size_t i = 0; i < ARRAY_SIZE(known) && i < size / sizeof(u64); i++)
		known[i] = words[i] < THP_MODE_MAX ? words[i] : THP_UNKNOWN;
	memcpy(modes, known, sizeof(*modes));
	return 0;
}

static int read_vma(struct resident_vmas *vmas, const struct vma_facts *facts, size_t size)
{
	if (size < sizeof(*facts) || facts->pid > INT_MAX || facts->start >= facts->end ||
	    facts->resident > facts->end - facts->start || facts->huge > facts->resident)
		return -EBADMSG;

	return resident_vmas__add(vmas, &(struct resident_vma){ .facts = *facts });
}

static int read_name(struct resident_vma *vma, const u64 *words, u32 nr)
{
	u64 text[NAME_WORDS];

	if (!vma || vma->name || !nr || nr > NAME_WORDS)
		return -EBADMSG;

	for (u32 i = 0; i < nr; i++)
		text[i] = htole64(words[i]);
	vma->name = strndup((char *)text, nr * sizeof(u64));
	return vma->name ? 0 : -ENOMEM;
}

static int read_runs(struct resident_vma *vma, const struct resident_run *runs, size_t size)
{
	size_t nr = size / sizeof(*runs);
	struct resident_run *all;

	if (!vma || !nr || size % sizeof(*runs))
		return -EBADMSG;

	all = reallocarray(vma->runs, vma->nr_runs + nr, sizeof(*all));
	if (!all)
		return -ENOMEM;
	vma->runs = all;

	for (const struct resident_run *run = runs; run < runs + nr; run++) {
		u64 floor = vma->nr_runs ? all[vma->nr_runs - 1].end : vma->facts.start;

		if (run->start < floor || run->start >= run->end || run->end > vma->facts.end)
			return -EBADMSG;
		all[vma->nr_runs++] = *run;
	}
	return 0;
}

static int read_entry(void *priv, u32 kind, const u64 *words, u32 nr)
{
	struct residency *residency = priv;
	struct resident_vmas *vmas = &residency->vmas;
	struct resident_vma *last = vmas->nr ? &vmas->entries[vmas->nr - 1] : NULL;

	switch (kind) {
	case ENTRY_MODES:
		return read_modes(&residency->modes, words, nr * sizeof(u64));
	case ENTRY_VMA:
		return read_vma(vmas, (const void *)words, nr * sizeof(u64));
	case ENTRY_NAME:
		return read_name(last, words, nr);
	case ENTRY_RUNS:
		return read_runs(last, (const void *)words, nr * sizeof(u64));
	default:
		return 0;
	}
}

int residency__read(struct residency *residency, const union perf_event *event)
{
	int got;

	if (residency->refused)
		return 0;

	got = mem_carrier__read(event, RESIDENCY_TAG, RESIDENCY_VERSION, read_entry, residency);
	residency->recorded |= got > 0;
	if (got >= 0 || got == -ENOMEM)
		return min(got, 0);

	pr_err("The recording's resident sizes %s. They are left out.\n",
	       got == -EPROTO ? "need a newer perf" : "are damaged");
	resident_vmas__exit(&residency->vmas);
	*residency = (struct residency){ .refused = true };
	return 0;
}
