// SPDX-License-Identifier: GPL-2.0
/* Reads A64 instructions as objdump prints them. */
#include <ctype.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <stdlib.h>

#include "reference.h"

static const char inexact[] =
	"prf* rprfm ic ldraa ldrab ldg ldgm stg stgm stzg stzgm st2g stz2g ld64b st64b* cpyf* cpyp*\n"
	"cpym* cpye* setp* setm* sete* setg*";
static const char atomics[] =
	"cas* swp* ldadd* ldclr* ldeor* ldset* ldsmax* ldsmin* ldumax* ldumin*\n"
	"stadd* stclr* steor* stset* stsmax* stsmin* stumax* stumin*";
static const char exclusives[] = "ldx* ldax* stx* stlx*";

void read_code(struct listed_insn *insn, const char *hex)
{
	put_unaligned_le32(strtoul(hex, NULL, 16), insn->code);
	insn->length = 4;
}

static u64 register_value(const char *name, const struct memsample_regs *regs)
{
	if (*name == 's')
		return regs->reg[MEMSAMPLE_REG_SP];
	return name[1] == 'z' ? 0 : regs->reg[atoi(name + 1)];
}

/* @inside is "base", "base, #offset" or "base, index[, extension [#shift]]". */
static u64 address(char *inside, const struct memsample_regs *regs)
{
	u64 base = register_value(inside, regs), index;
	char *second = strchr(inside, ' '), *shift;

	if (!second++)
		return base;
	if (*second == '#')
		return base + strtoll(second + 1, NULL, 0);

	index = register_value(second, regs);
	if (strstr(second, "sxtw"))
		index = (s32)index;
	else if (*second == 'w')
		index = (u32)index;
	shift = strchr(second, '#');
	return base + (index << (shift ? atoi(shift + 1) : 0));
}

static u8 operation(const char *mnemonic)
{
	u8 lock = among(mnemonic, exclusives) ? MEMSAMPLE_LOCK : 0;

	if (among(mnemonic, atomics))
		return MEMSAMPLE_MODIFY | MEMSAMPLE_LOCK;
	return (*mnemonic == 'l' ? MEMSAMPLE_LOAD : MEMSAMPLE_STORE) | lock;
}

static u64 last_number(const char *operands)
{
	const char *comma = strrchr(operands, ',');

	return strtoull(comma ? comma + 1 : operands, NULL, 16);
}

static enum memsample_flow flow(const char *mnemonic)
{
	if (among(mnemonic, "b.* bc.* cbz cbnz tbz tbnz"))
		return MEMSAMPLE_FLOW_BRANCH;
	if (among(mnemonic, "b bl"))
		return mnemonic[1] ? MEMSAMPLE_FLOW_CALL : MEMSAMPLE_FLOW_JUMP;
	if (among(mnemonic, "blr*"))
		return MEMSAMPLE_FLOW_CALL_INDIRECT;
	if (among(mnemonic, "br bra* ret* eret* drps brk udf"))
		return MEMSAMPLE_FLOW_END;
	return MEMSAMPLE_FLOW_NEXT;
}

/* SVE and SME transfer z, za and p registers. */
static bool is_scalable(const char *operands)
{
	operands += *operands == '{';
	return *operands == 'z' || *operands == 'p';
}

bool read_reference(struct reference *ref, const struct listed_insn *insn,
		    const struct memsample_regs *regs)
{
	char *operands = insn->text, *mnemonic, *bracket;

	operands[strcspn(operands, "<")] = '\0';
	mnemonic = strsep(&operands, "\t");
	if (!isalpha(*mnemonic) || among(mnemonic, "sys"))
		return false;
	operands = operands ?: "";

	ref->flow = flow(mnemonic);
	ref->target = last_number(strsep(&(char *){ operands }, "/"));
	if (!strcmp(mnemonic, "dc") && among(operands, "zva,*")) {
		add_access(ref, MEMSAMPLE_STORE, register_value(operands + 5, regs));
	} else if (among(mnemonic, inexact) || among(mnemonic, "dc")) {
		ref->inexact = true;
	} else if (among(mnemonic, "ld* st* cas* swp*")) {
		/* A lane number is in brackets too, but the address comes last. */
		bracket = strrchr(operands, '[');
		if (is_scalable(operands))
			ref->inexact = true;
		else if (bracket)
			add_access(ref, operation(mnemonic),
				   address(strsep(&bracket, "]") + 1, regs));
		else
			add_access(ref, MEMSAMPLE_LOAD, ref->target);
	}
	return true;
}
