/* SPDX-License-Identifier: GPL-2.0 */
/* The names that a script may use in place of numbers. */
#ifndef MKDATA_NAMES_H
#define MKDATA_NAMES_H

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "line.h"

#define DEFAULT_SAMPLE_TYPE							\
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |	\
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT |		\
	 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

static const struct named_bits sample_type_names[] = {
	{ "default",		DEFAULT_SAMPLE_TYPE },
	{ "ip",			PERF_SAMPLE_IP },
	{ "tid",		PERF_SAMPLE_TID },
	{ "time",		PERF_SAMPLE_TIME },
	{ "addr",		PERF_SAMPLE_ADDR },
	{ "id",			PERF_SAMPLE_ID },
	{ "identifier",		PERF_SAMPLE_IDENTIFIER },
	{ "cpu",		PERF_SAMPLE_CPU },
	{ "period",		PERF_SAMPLE_PERIOD },
	{ "callchain",		PERF_SAMPLE_CALLCHAIN },
	{ "raw",		PERF_SAMPLE_RAW },
	{ "weight",		PERF_SAMPLE_WEIGHT },
	{ "weight_struct",	PERF_SAMPLE_WEIGHT_STRUCT },
	{ "data_src",		PERF_SAMPLE_DATA_SRC },
	{ "phys",		PERF_SAMPLE_PHYS_ADDR },
	{ "page_size",		PERF_SAMPLE_DATA_PAGE_SIZE },
	{ "code_page_size",	PERF_SAMPLE_CODE_PAGE_SIZE },
	{}
};

#define DATA_SRC_NA								\
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) |	\
	 PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA))

static const struct named_bits data_src_names[] = {
	{ "na",		DATA_SRC_NA },
	{ "load",	PERF_MEM_S(OP, LOAD) },
	{ "store",	PERF_MEM_S(OP, STORE) },
	{ "hit",	PERF_MEM_S(LVL, HIT) },
	{ "miss",	PERF_MEM_S(LVL, MISS) },
	{ "l1",		PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1) },
	{ "lfb",	PERF_MEM_S(LVL, LFB) | PERF_MEM_S(LVLNUM, LFB) },
	{ "l2",		PERF_MEM_S(LVL, L2) | PERF_MEM_S(LVLNUM, L2) },
	{ "l3",		PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3) },
	{ "ram",	PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVLNUM, RAM) },
	{ "remote_ram",	PERF_MEM_S(LVL, REM_RAM1) | PERF_MEM_S(LVLNUM, RAM) |
			PERF_MEM_S(REMOTE, REMOTE) },
	{ "pmem",	PERF_MEM_S(LVLNUM, PMEM) },
	{ "cxl",	PERF_MEM_S(LVLNUM, CXL) },
	{ "remote",	PERF_MEM_S(REMOTE, REMOTE) },
	{ "hitm",	PERF_MEM_S(SNOOP, HITM) },
	{ "locked",	PERF_MEM_S(LOCK, LOCKED) },
	{ "atomic",	PERF_MEM_S(OP, LOAD) | PERF_MEM_S(OP, STORE) | PERF_MEM_S(LOCK, LOCKED) },
	{ "peer",	PERF_MEM_S(SNOOPX, PEER) },
	{ "tlb_hit",	PERF_MEM_S(TLB, HIT) | PERF_MEM_S(TLB, L1) },
	{ "tlb_miss",	PERF_MEM_S(TLB, MISS) | PERF_MEM_S(TLB, L2) },
	{}
};

static const struct named_bits breakpoint_names[] = {
	{ "r",	HW_BREAKPOINT_R },
	{ "w",	HW_BREAKPOINT_W },
	{ "rw",	HW_BREAKPOINT_RW },
	{ "x",	HW_BREAKPOINT_X },
	{}
};

static const struct named_bits callchain_names[] = {
	{ "kernel",	PERF_CONTEXT_KERNEL },
	{ "user",	PERF_CONTEXT_USER },
	{ "deferred",	(__u64)-640 },	/* PERF_CONTEXT_USER_DEFERRED, which older headers lack */
	{}
};

#endif /* MKDATA_NAMES_H */
