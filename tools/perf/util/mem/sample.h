/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_SAMPLE_H
#define __PERF_MEM_SAMPLE_H

#include <stdbool.h>
#include <linux/types.h>

struct evlist;
struct evsel;
struct perf_sample;

/* Whether a sample's physical address or page size is known, or why not. */
enum mem_unknown {
	MEM_KNOWN,
	MEM_UNKNOWN_NOT_RECORDED,
	MEM_UNKNOWN_NO_ADDRESS,
	MEM_UNKNOWN_UNRESOLVED,
	MEM_UNKNOWN_BOGUS,		/* physical addresses only */
	MEM_UNKNOWN_SPE,		/* page sizes only */
	MEM_UNKNOWN_MAX,
};

#define MEM_FIRST_TOUCH_NOTE \
	"Page faults are first touches, not accesses: a page counts once, whatever its size or use."

/* Older IBS drivers pass on a page offset for an op that has no address. */
static inline bool phys_addr__is_known(u64 phys_addr, u64 addr)
{
	return phys_addr >= 4096 || (phys_addr && addr);
}

/* Takes off arm64's top byte, or the bits of x86's linear address masking. */
static inline u64 mem_untag(u64 vaddr, bool arm64)
{
	const u64 top_byte = 0xffULL << 56;

	/* Only arm64's kernel has tags, and on x86 its addresses may lack bit 55. */
	return vaddr >> (arm64 ? 55 : 63) & 1 ? vaddr | top_byte : vaddr & ~top_byte;
}

enum mem_unknown sample__phys_unknown(const struct perf_sample *sample, const struct evsel *evsel);
enum mem_unknown sample__page_size_unknown(const struct perf_sample *sample, struct evsel *evsel);

/* A register of 64-bit user code, by perf's number; or 0 if @sample lacks it. */
u64 mem_sample__user_reg(const struct perf_sample *sample, unsigned int reg);

/* An identifier such as "no_address", and a phrase for people. */
const char *mem_unknown__name(enum mem_unknown why);
const char *mem_unknown__reason(enum mem_unknown why);

/* "4K", "1G" or "unknown". @name has room for PAGE_SIZE_NAME_LEN bytes. */
const char *page_size__name(u64 size, char *name);

bool evsel__is_fault(const struct evsel *evsel);
bool evlist__has_faults(struct evlist *evlist);

/*
 * Fails, naming --phys-data, if no event has physical addresses. The events of
 * a pipe, and those decoded from a trace, are known only after it was read.
 */
int evlist__require_phys_addr(struct evlist *evlist);

#endif /* __PERF_MEM_SAMPLE_H */
