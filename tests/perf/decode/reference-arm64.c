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
static const char pairs[] = "ldp ldpsw ldnp ldxp ldaxp stp stnp stxp stlxp stgp casp*";
static const char writes_link[] =
	"bl blr* paciaz pacibz paciasp pacibsp autiaz autibz autiasp autibsp xpaclri";
/* Apart from stores and branches, these leave their first operand alone. */
static const char reads_first[] = "cmp cmn cmpp tst ccmp ccmn ctermeq ctermne";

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

static const char *next_operand(const char *operands)
{
	const char *space = strchr(operands, ' ');

	return space ? space + 1 : "";
}

static u64 register_bit(const char *name)
{
	if (among(name, "sp sp,* sp]* wsp,*"))
		return 1ULL << MEMSAMPLE_REG_SP;
	return (*name == 'x' || *name == 'w') && isdigit(name[1]) ? 1ULL << atoi(name + 1) : 0;
}

static int letter_bytes(char letter)
{
	static const char letters[] = "bhsdq";

	if (letter == 'w' || letter == 'x')
		return letter == 'w' ? 4 : 8;
	return 1 << (strchr(letters, letter) - letters);
}

/* "{v0.4s, v1.4s}", "{v0.4s-v3.4s}" or "{v0.s}[1]" */
static u16 list_bytes(const char *mnemonic, const char *list)
{
	const char *dash = strchr(list, '-');
	int count = dash ? atoi(dash + 2) - atoi(list + 2) + 1 : 1, lanes;
	char *letter;

	for (const char *at = list; *at != '}'; at++)
		count += *at == ',';
	lanes = strtoul(strchr(list, '.') + 1, &letter, 10);
	return count * (lanes && mnemonic[3] != 'r' ? lanes : 1) * letter_bytes(*letter);
}

static u16 access_bytes(const char *mnemonic, const char *operands)
{
	char suffix = mnemonic[strlen(mnemonic) - 1];
	int count = among(mnemonic, pairs) ? 2 : 1;

	if (*operands == '{')
		return list_bytes(mnemonic, operands);
	if (among(mnemonic, "stx* stlx*"))
		operands = next_operand(operands);
	return count * letter_bytes(strchr("bhw", suffix) ? suffix : *operands);
}

static void read_write_back(struct reference *ref, const char *bracket)
{
	const char *end = strchr(bracket, ']'), *number = strchr(bracket, '#');
	u64 base = register_bit(bracket + 1);

	if (end[1] != '!' && end[1] != ',')
		return;
	if (number || end[1] == '!')
		add_move(ref, __builtin_ctzll(base), number ? strtoll(number + 1, NULL, 0) : 0);
	else
		ref->written |= base;
}

static void read_add(struct reference *ref, const char *mnemonic, const char *operands)
{
	const char *source = next_operand(operands), *number = next_operand(source);
	s64 by = *number == '#' ? strtoll(number + 1, NULL, 0) : 0;

	if (!ref->written || *operands == 'w' || register_bit(source) != ref->written ||
	    (*number && *number != '#'))
		return;
	by <<= strstr(number, "lsl #12") ? 12 : 0;
	add_move(ref, __builtin_ctzll(ref->written), *mnemonic == 's' ? -by : by);
}

static u64 written(const struct reference *ref, const char *mnemonic, const char *operands)
{
	u64 first = register_bit(operands), second = register_bit(next_operand(operands));

	if (among(mnemonic, writes_link))
		return 1ULL << 30;
	if (strstr(mnemonic, "1716"))
		return 1ULL << 17;
	if (ref->flow != MEMSAMPLE_FLOW_NEXT || among(mnemonic, reads_first))
		return 0;
	if (among(mnemonic, "st*"))
		return among(mnemonic, exclusives) ? first : 0;
	if (among(mnemonic, pairs))
		return first | second;
	return among(mnemonic, atomics) && *mnemonic != 'c' ? second : first;
}

static void read_effects(struct reference *ref, const struct listed_insn *insn,
			 const char *mnemonic, const char *operands)
{
	ref->written = written(ref, mnemonic, operands);
	ref->computed_jump = among(mnemonic, "br bra*");
	ref->takes_address = among(mnemonic, "adr") && *operands != 'z';
	/* The library does not tell SVE's kinds of destination apart. */
	ref->writes_more = (insn->code[3] & 0x1e) == 0x04;
	if (among(mnemonic, "add adds sub subs mov"))
		read_add(ref, mnemonic, operands);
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
	read_effects(ref, insn, mnemonic, operands);
	if (!strcmp(mnemonic, "dc") && among(operands, "zva,*")) {
		add_access(ref, MEMSAMPLE_STORE, register_value(operands + 5, regs), 0);
	} else if (among(mnemonic, inexact) || among(mnemonic, "dc")) {
		ref->inexact = true;
	} else if (among(mnemonic, "ld* st* cas* swp*")) {
		/* A lane number is in brackets too, but the address comes last. */
		bracket = strrchr(operands, '[');
		if (is_scalable(operands)) {
			ref->inexact = true;
		} else if (bracket) {
			u16 size = access_bytes(mnemonic, operands);

			read_write_back(ref, bracket);
			add_access(ref, operation(mnemonic),
				   address(strsep(&bracket, "]") + 1, regs), size);
		} else {
			add_access(ref, MEMSAMPLE_LOAD, ref->target,
				   access_bytes(mnemonic, operands));
		}
	}
	return true;
}
