// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "../../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/map.h"
#include "util/mem/compat.h"
#include "util/mem/own-code.h"
#include "util/session.h"
#include "util/symbol.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/code/code.h"

enum { AX, CX, DX, BX, SP, BP, SI, DI, R11 = 11 };
enum { ARM64_FP = 29, ARM64_LINK, ARM64_SP, ARM64_PC };

static u8 x86_from_dwarf(unsigned int reg)
{
	static const u8 first[] = { AX, DX, CX, BX, SI, DI, BP, SP };

	return reg < ARRAY_SIZE(first) ? first[reg] : reg < 16 ? reg : NO_REG;
}

static const struct step_arch step_x86 = {
	.from_dwarf		= x86_from_dwarf,
	.call_clobbers		= GENMASK_ULL(DX, AX) | GENMASK_ULL(R11, SI),
	.syscall_clobbers	= BIT_ULL(AX) | BIT_ULL(CX) | BIT_ULL(R11),
	.args			= { DI, SI, DX, CX },
	.go_args		= { AX, BX, CX, DI },
	.sp			= SP,
	.fp			= BP,
	.link			= NO_REG,
	.perf_sp		= PERF_REG_X86_SP,
	.perf_fp		= PERF_REG_X86_BP,
	.perf_ip		= PERF_REG_X86_IP,
	.pushed_by_call		= 8,
	.mutex_size		= 40,
};

static u8 arm64_from_dwarf(unsigned int reg)
{
	return reg <= ARM64_SP ? reg : NO_REG;
}

static const struct step_arch step_arm64 = {
	.from_dwarf		= arm64_from_dwarf,
	.call_clobbers		= GENMASK_ULL(18, 0) | BIT_ULL(ARM64_LINK),
	.syscall_clobbers	= BIT_ULL(0),
	.args			= { 0, 1, 2, 3 },
	.go_args		= { 0, 1, 2, 3 },
	.sp			= ARM64_SP,
	.fp			= ARM64_FP,
	.link			= ARM64_LINK,
	.perf_sp		= ARM64_SP,
	.perf_fp		= ARM64_FP,
	.perf_ip		= ARM64_PC,
	.mutex_size		= 48,
};

void codes__init(struct codes *codes, struct mem_symbols *symbols)
{
	*codes = (struct codes){ .symbols = symbols };
}

void codes__exit(struct codes *codes)
{
	for (struct code *code = codes->first, *next; code; code = next) {
		next = code->next;
		dso__put(code->dso);
		free(code);
	}
	mem_kept__exit(&codes->handed);
}

static struct machine *host(const struct codes *codes)
{
	return &codes->symbols->session->machines.host;
}

/* A pipe tells the architecture only once it is being read. */
const struct step_arch *codes__arch(struct codes *codes)
{
	if (codes->arch)
		return codes->arch;
	codes->decoder = memsample_arch_find(perf_env__arch(&codes->symbols->session->header.env));
	if (codes->decoder)
		codes->arch = strcmp(codes->decoder->name, "arm64") ? &step_x86 : &step_arm64;
	return codes->arch;
}

/* The symbols may come from a debug file that matches, while the program was rebuilt. */
static bool is_recorded(struct code *code)
{
	struct build_id id;
	char path[32];
	bool same;
	int fd;

	if (!dso__data_get_fd(code->dso, host(code->codes), &fd))
		return false;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	same = !dso__has_build_id(code->dso) ||
	       (filename__read_build_id(path, &id) > 0 && dso__build_id_equal(code->dso, &id));
	dso__data_put_fd(code->dso);
	return same;
}

struct code *codes__find(struct codes *codes, struct mem_mapping *mapping, u64 ip, u64 *addr)
{
	struct mem_map_place place = {};
	struct code *code;
	struct dso *dso;

	if (mapping)
		mem_symbols__locate(codes->symbols, mapping, ip, &place);
	if (!place.map)
		return NULL;

	/* A module's addresses are not settled until it is loaded. */
	dso = map__dso(place.map);
	if (dso__rel(dso) || !dso__is_64_bit(dso))
		return NULL;

	*addr = map__rip_2objdump(place.map, place.addr);
	for (code = codes->first; code; code = code->next) {
		if (RC_CHK_EQUAL(code->dso, dso))
			return code;
	}

	code = zalloc(sizeof(*code));
	if (!code)
		return NULL;
	codes__arch(codes);
	code->codes = codes;
	code->dso = dso__get(dso);
	code->to_file = place.addr - *addr;
	code->is_recorded = is_recorded(code);
	code->is_own = own_code__is_binary(mapping->object->path);
	code->next = codes->first;
	codes->first = code;
	return code;
}

size_t code__read(struct code *code, u64 addr, u8 *bytes, size_t size)
{
	ssize_t got = 0;

	if (code->is_recorded)
		got = dso__data_read_offset(code->dso, host(code->codes), addr + code->to_file,
					    bytes, size);
	return got > 0 ? got : 0;
}

static bool decode(struct code *code, u64 addr, struct instruction *insn)
{
	const struct codes *codes = code->codes;
	u8 bytes[MEMSAMPLE_INSN_MAX];
	size_t size = code__read(code, addr, bytes, sizeof(bytes));

	if (!size || !codes->decoder || addr % codes->decoder->insn_align)
		return false;

	insn->addr = addr;
	codes->decoder->decode(&insn->decoded, bytes, size);
	if (!insn->decoded.length)
		return false;
	codes->decoder->effects(&insn->effects, bytes, size);
	insn->step = codes->decoder->step(bytes, size, addr);
	if (insn->step.kind == STEP_SYSCALL) {
		insn->effects.clobbered = codes->arch->syscall_clobbers;
		insn->decoded.flow = MEMSAMPLE_FLOW_NEXT;
	}
	return true;
}

bool code__decode(struct code *code, u64 addr, struct instruction *insn)
{
	struct instruction *recent = &code->recent[addr / 2 % NR_RECENT];

	if (recent->addr == addr && recent->decoded.length)
		*insn = *recent;
	else if (decode(code, addr, insn))
		*recent = *insn;
	else
		return false;
	return true;
}

struct units *code__units(struct code *code)
{
	return mem_symbols__units(code->codes->symbols, code->dso);
}

struct symbol *code__symbol(struct code *code, u64 addr, struct code_range *range)
{
	struct symbol *symbol = dso__find_symbol(code->dso, addr + code->to_file);

	if (symbol && range) {
		range->start = symbol->start - code->to_file;
		range->end = symbol->end - code->to_file;
	}
	return symbol;
}
