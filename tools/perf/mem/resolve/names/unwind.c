// SPDX-License-Identifier: GPL-2.0
/* perf's own unwinders need its threads and maps, which the reader does without. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <elfutils/libdw.h>
#include <linux/bits.h>
#include <linux/zalloc.h>
#include "util/dso.h"
#include "util/mem/compat.h"
#include "util/mem/sample.h"
#include "util/sample.h"
#include "util/session.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/names/unwind.h"

/* arm64 may sign a return address in the bits above. */
#define ADDRESS_MASK	GENMASK_ULL(47, 0)

/* How to get from an instruction to its caller. The CFA is the caller's stack pointer. */
struct rule {
	u64 addr;
	bool is_known, cfa_from_fp;
	s64 cfa_offset;
	s64 ip_offset, fp_offset;	/* from the CFA; 0 if still in its register */
};

struct unwinder {
	Elf *elf;
	Dwarf_CFI *cfi;
	struct mem_set rules;
};

static struct unwinder *unwinder__new(struct code *code)
{
	struct unwinder *unwinder = zalloc(sizeof(*unwinder));
	int fd;

	if (!unwinder)
		return NULL;
	mem_set__init(&unwinder->rules, sizeof(struct rule), sizeof(u64));

	/* A separate debug file has no .eh_frame. */
	if (dso__data_get_fd(code->dso, &code->codes->symbols->session->machines.host, &fd)) {
		unwinder->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
		if (!elf_cntl(unwinder->elf, ELF_C_FDREAD))
			unwinder->cfi = dwarf_getcfi_elf(unwinder->elf);
		dso__data_put_fd(code->dso);
	}
	return unwinder;
}

void unwinder__delete(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	dwarf_cfi_end(unwinder->cfi);
	elf_end(unwinder->elf);
	mem_set__exit(&unwinder->rules);
	free(unwinder);
}

static bool saved_at(Dwarf_Frame *frame, int reg, s64 *offset)
{
	Dwarf_Op room[3], *ops;
	size_t nr;

	if (dwarf_frame_register(frame, reg, room, &ops, &nr))
		return false;
	if (nr == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
		*offset = ops[1].number;
	return !nr || *offset;
}

static bool read_rule(struct rule *rule, Dwarf_Frame *frame, const struct step_arch *arch)
{
	int ip = dwarf_frame_info(frame, NULL, NULL, NULL), fp = 0;
	Dwarf_Op *cfa;
	size_t nr;

	if (ip < 0 || dwarf_frame_cfa(frame, &cfa, &nr) || nr != 1 || cfa->atom != DW_OP_bregx)
		return false;
	while (arch->from_dwarf(fp) != arch->fp)
		fp++;

	rule->cfa_from_fp = arch->from_dwarf(cfa->number) == arch->fp;
	rule->cfa_offset = cfa->number2;
	return (rule->cfa_from_fp || arch->from_dwarf(cfa->number) == arch->sp) &&
	       saved_at(frame, ip, &rule->ip_offset) && saved_at(frame, fp, &rule->fp_offset);
}

static const struct rule *find_rule(struct code *code, u64 addr)
{
	Dwarf_Frame *frame;
	struct rule *rule;
	u32 nr;

	if (!code->unwinder && code->is_recorded)
		code->unwinder = unwinder__new(code);
	if (!code->unwinder || !code->unwinder->cfi)
		return NULL;

	nr = code->unwinder->rules.nr;
	rule = mem_set__findnew(&code->unwinder->rules, &addr);
	if (IS_ERR(rule))
		return NULL;
	if (code->unwinder->rules.nr > nr &&
	    !dwarf_cfi_addrframe(code->unwinder->cfi, addr, &frame)) {
		rule->is_known = read_rule(rule, frame, code->codes->arch);
		free(frame);
	}
	return rule->is_known ? rule : NULL;
}

bool unwind__start(struct unwind *unwind, struct codes *codes, const struct perf_sample *sample)
{
	const struct step_arch *arch = codes__arch(codes);

	if (!arch)
		return false;

	/* With frame pointers, perf records arm64's link register alone. */
	*unwind = (struct unwind){
		.codes		= codes,
		.sample		= sample,
		.stack_start	= mem_sample__user_reg(sample, arch->perf_sp),
		.ip		= mem_sample__user_reg(sample, arch->perf_ip) ?: sample->ip,
		.sp		= mem_sample__user_reg(sample, arch->perf_sp),
		.fp		= mem_sample__user_reg(sample, arch->perf_fp),
		.link		= arch->link == NO_REG ? 0 :
				  mem_sample__user_reg(sample, arch->link),
	};
	return unwind->link || (unwind->sp && sample->user_stack.size);
}

static u64 stack_word(const struct unwind *unwind, u64 addr)
{
	const struct stack_dump *stack = &unwind->sample->user_stack;
	u64 offset = addr - unwind->stack_start;

	if (offset >= stack->size || stack->size - offset < sizeof(u64))
		return 0;
	return mem_word(stack->data + offset);
}

bool unwind__step(struct unwind *unwind, struct mem_mapping *mapping)
{
	const struct rule *rule;
	struct code *code;
	u64 addr, cfa;

	/* A return address may be past the end of the function that made the call. */
	code = codes__find(unwind->codes, mapping, unwind->ip - unwind->in_caller, &addr);
	rule = code ? find_rule(code, addr) : NULL;
	if (!rule)
		return false;

	cfa = (rule->cfa_from_fp ? unwind->fp : unwind->sp) + rule->cfa_offset;
	unwind->ip = rule->ip_offset ? stack_word(unwind, cfa + rule->ip_offset) : unwind->link;
	unwind->ip &= ADDRESS_MASK;
	if (rule->fp_offset)
		unwind->fp = stack_word(unwind, cfa + rule->fp_offset);
	unwind->sp = cfa;
	unwind->link = 0;
	unwind->in_caller = true;
	return unwind->ip;
}
