/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions of a binary. Addresses are the linker's, as in its debug information. */
#ifndef __PERF_MEM_NAMES_CODE_H
#define __PERF_MEM_NAMES_CODE_H

#include <memsample/memsample.h>
#include "util/base/set.h"
#include "mem/model/access.h"

struct mem_symbols;
struct symbol;

/* Of a call's arguments, only the first few are followed. */
#define NR_ARGS		4
#define RESULT_REG	0

/* An architecture's calling convention. Registers have libmemsample's numbers. */
struct step_arch {
	u8 (*from_dwarf)(unsigned int reg);
	u64 call_clobbers, syscall_clobbers;
	u8 args[NR_ARGS], go_args[NR_ARGS];
	u8 sp, fp, link;
	u8 perf_sp, perf_fp, perf_ip;	/* in a sample's registers */
	u8 pushed_by_call;
	u8 mutex_size;			/* of glibc's pthread_mutex_t */
};

/* All the binaries that were asked about. */
struct codes {
	struct mem_symbols *symbols;
	const struct memsample_arch *decoder;	/* NULL on another architecture */
	const struct step_arch *arch;
	struct code *first;
	struct mem_set handed;			/* handed.c's answers */
	u64 scanned;				/* and how many bytes it has read for them */
	struct types *types;			/* of all of them; made at its first use */
};

struct instruction {
	u64 addr;
	struct memsample_insn decoded;
	struct memsample_effects effects;
	struct memsample_step step;
};

#define NR_RECENT	1024

struct code {
	struct code *next;
	struct codes *codes;
	struct dso *dso;
	u64 to_file;			/* added to an address, gives its offset */
	bool is_recorded;		/* the file is the one that ran */
	bool is_own;			/* not the C library or the like */

	/* Each is made at its first use, by the file of that name. */
	struct locks *locks;
	struct pointers *pointers;
	struct unwinder *unwinder;
	/* By address. Several searches go over the code around each sample. */
	struct instruction recent[NR_RECENT];
};

struct code_range {
	u64 start, end;
};

static inline bool code_range__has(const struct code_range *range, u64 addr)
{
	return addr >= range->start && addr < range->end;
}

/* The same for an instruction in every process, and needs no file. */
struct code_key {
	u64 object, offset;
};

static inline struct code_key code_key(const struct mem_mapping *mapping, u64 ip)
{
	return (struct code_key){ mapping->object->id, mem_mapping__offset(mapping, ip) };
}

static inline bool instruction__is_call(const struct instruction *insn)
{
	return insn->decoded.flow == MEMSAMPLE_FLOW_CALL ||
	       insn->decoded.flow == MEMSAMPLE_FLOW_CALL_INDIRECT;
}

/* Of a direct call or jump; else 0. */
static inline u64 instruction__target(const struct instruction *insn)
{
	u8 flow = insn->decoded.flow;

	return flow == MEMSAMPLE_FLOW_CALL || flow == MEMSAMPLE_FLOW_JUMP ||
	       flow == MEMSAMPLE_FLOW_BRANCH ? insn->addr + insn->decoded.target : 0;
}

void codes__init(struct codes *codes, struct mem_symbols *symbols);
void codes__exit(struct codes *codes);
/* NULL if there is no decoder for the recording. */
const struct step_arch *codes__arch(struct codes *codes);
/* The binary that @mapping has at @ip, and in @addr the address there. NULL if it has no file. */
struct code *codes__find(struct codes *codes, struct mem_mapping *mapping, u64 ip, u64 *addr);

/* Returns how many bytes it could read. */
size_t code__read(struct code *code, u64 addr, u8 *bytes, size_t size);
bool code__decode(struct code *code, u64 addr, struct instruction *insn);
struct units *code__units(struct code *code);
/* The symbol around @addr, or NULL. @range may be NULL. */
struct symbol *code__symbol(struct code *code, u64 addr, struct code_range *range);

#endif /* __PERF_MEM_NAMES_CODE_H */
