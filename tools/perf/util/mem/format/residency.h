/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the kernel said of the sampled processes' memory, and its entries in
 * util/mem/format/carrier.h. Each field is a word, and each end is exclusive.
 *
 *   1 modes	struct thp_modes, as they were when the recording ended
 *   2 mapping	struct vma_facts: of the mapping that was at those addresses at that time
 *   3 name	that of the mapping before it: up to 16 words of text, padded with zeros
 *   4 runs	struct resident_run for the mapping before it; they may take several entries
 *
 * A reader skips kinds that it doesn't know, and further words in kinds 1 and 2.
 * After a later version or a damaged entry, it leaves all out, says so, and fails.
 */
#ifndef __PERF_RESIDENCY_FORMAT_H
#define __PERF_RESIDENCY_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/bits.h>
#include <linux/types.h>

#define RESIDENCY_TAG		0x5444535246524550ULL	/* "PERFRSDT" */
#define RESIDENCY_VERSION	1

struct mem_carrier;
union perf_event;

/* These values, and the layouts of the next three structs, are written to perf.data. */
enum thp_mode {
	THP_UNKNOWN,
	THP_NEVER,
	THP_MADVISE,
	THP_ALWAYS,
	THP_MODE_MAX,
};

#define VMA_ADVISED		BIT(0)	/* MADV_HUGEPAGE */
#define VMA_DECLINED		BIT(1)	/* MADV_NOHUGEPAGE */
#define VMA_PROCESS_DECLINED	BIT(2)	/* PR_SET_THP_DISABLE */
#define VMA_ADVICE_UNKNOWN	BIT(3)	/* the process was too large to ask for the first two */

struct thp_modes {
	u64 anon, shmem;
	/* Later additions: those of the knobs for 2M pages alone, unless they inherit. */
	u64 anon_2m, shmem_2m;
};

struct vma_facts {
	u64 pid;
	u64 time;		/* of the latest record that perf had read before it looked */
	u64 start, end;
	u64 resident, huge;	/* bytes */
	u64 flags;
};

/* Addresses that are all resident. */
struct resident_run {
	u64 start, end;
	u64 huge;		/* 1 or 0 */
};

/* One mapping as the kernel counts them: it merges neighbours that are alike. */
struct resident_vma {
	struct vma_facts facts;
	char *name;			/* from PR_SET_VMA, or NULL */
	struct resident_run *runs;	/* ascending; none if only the sums are known */
	size_t nr_runs;
};

struct resident_vmas {
	struct resident_vma *entries;
	size_t nr, max;
};

/* Start zeroed. */
struct residency {
	struct thp_modes modes;
	struct resident_vmas vmas;
	bool recorded;
	bool refused;			/* damaged or too new, and reported as such */
};

const char *thp_mode__name(enum thp_mode mode);

void resident_vma__exit(struct resident_vma *vma);
/* Takes what @vma owns, even if it fails. */
int resident_vmas__add(struct resident_vmas *vmas, struct resident_vma *vma);
/* The index of the first of @nr ascending VMAs that ends above @address, or @nr. */
size_t resident_vmas__search(const struct resident_vma *vmas, size_t nr, u64 address);
/* Leaves @vmas empty. */
void resident_vmas__exit(struct resident_vmas *vmas);

void thp_modes__write(const struct thp_modes *modes, struct mem_carrier *carrier);
void resident_vmas__write(const struct resident_vmas *vmas, struct mem_carrier *carrier);
/* For each PERF_RECORD_EVENT_UPDATE. Returns 0 or -ENOMEM. */
int residency__read(struct residency *residency, const union perf_event *event);

#endif /* __PERF_RESIDENCY_FORMAT_H */
