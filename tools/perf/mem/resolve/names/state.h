/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_NAMES_STATE_H
#define __PERF_MEM_NAMES_STATE_H

#include "mem/resolve/names/chains.h"
#include "mem/resolve/code/code.h"

struct known_line {
	struct line_key {
		struct code_key code;
		u64 chain;
	} key;
	struct mem_line line;
};

struct mem_names {
	struct codes codes;
	struct chains chains;
	struct mem_set extents;		/* by instruction */
	struct mem_set lines;
};

#endif /* __PERF_MEM_NAMES_STATE_H */
