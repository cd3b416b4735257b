// SPDX-License-Identifier: GPL-2.0
/* Reads x86-64 instructions in objdump's Intel syntax. */
#include <ctype.h>
#include <err.h>
#include <linux/kernel.h>
#include <stdlib.h>

#include "reference.h"

#define FWAIT	0x9b

enum { RCX = 1, RSP = 4, RBP };

static const char prefixes[] =
	"lock rep repz repnz data16 addr32 cs ds es ss fs gs rex* notrack bnd xacquire xrelease {*";
static const char no_access[] = "lea nop prefetchit* bnd* ud0 ud1";
static const char inexact[] =
	"prefetch* clflush* clwb cldemote xsave* xrstor* maskmov* vmaskmov* vpmaskmov*\n"
	"enter* retf* iret* xlat ins outs movdir64b enqcmd* tile* ldtilecfg sttilecfg";

/* What a mnemonic does to its first operand. Any other operand is only read. */
static const char stores_first[] =
	"mov* vmov* kmov* set* stos pop popw fst* fnst* fist* fbstp fnsave* fxsave* pextr* vpextr*\n"
	"extractps vextract* vpmov* vcompress* vpcompress* vcvtps2ph stmxcsr vstmxcsr";
static const char modifies_first[] =
	"add adc sub sbb and or xor inc dec not neg shl shr sar rol ror rcl rcr shld shrd\n"
	"bts btr btc xadd xchg cmpxchg*";
static const char loads_first[] =
	"cmp cmps test bt push pushw call jmp mul imul div idiv f* ldmxcsr vldmxcsr";

struct statement {
	const char *mnemonic;
	char *operand[5];
	unsigned int nr_operands;
	bool lock, repeat;
};

void read_code(struct listed_insn *insn, const char *hex)
{
	for (; isxdigit(*hex); hex += 3)
		insn->code[insn->length++] = strtoul(hex, NULL, 16);

	/* objdump shows fwait as a part of the next instruction. */
	while (insn->length > 1 && insn->code[0] == FWAIT) {
		memmove(insn->code, insn->code + 1, --insn->length);
		insn->addr++;
	}
}

static bool split(struct statement *s, char *text)
{
	text[strcspn(text, "#<")] = '\0';
	if (strstr(text, "bad") && (strstr(text, "(bad)") || strstr(text, "bad}")))
		return false;

	while ((s->mnemonic = strsep(&text, " ")) && among(s->mnemonic, prefixes)) {
		s->lock |= !strcmp(s->mnemonic, "lock");
		s->repeat |= among(s->mnemonic, "rep*");
	}
	if (!s->mnemonic || !isalpha(*s->mnemonic))
		return false;

	text = text ? text + strspn(text, " ") : NULL;
	while (text && *text && s->nr_operands < ARRAY_SIZE(s->operand))
		s->operand[s->nr_operands++] = strsep(&text, ",");
	return true;
}

/* The value of a register or number in an address. Sets @narrow for a 32-bit register. */
static u64 term(char **cursor, const struct listed_insn *insn, const struct memsample_regs *regs,
		bool *narrow)
{
	static const char names[][3] = { "ax", "cx", "dx", "bx", "sp", "bp", "si", "di" };
	char *at = *cursor;

	if (isdigit(*at))
		return strtoull(at, cursor, 0);
	if (isdigit(at[1])) {
		u64 value = regs->reg[strtoul(at + 1, cursor, 10)];

		if (**cursor == 'd') {
			*narrow = true;
			++*cursor;
		}
		return value;
	}

	*narrow |= *at == 'e';
	*cursor += 3;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strncmp(at + 1, names[i], 2))
			return regs->reg[i];
	}
	if (!strncmp(at + 1, "ip", 2))
		return insn->addr + insn->length;
	if (strncmp(at + 1, "iz", 2))
		errx(2, "can't read the address \"%s\"", at);
	return 0;
}

/* @at is "[sum]", "segment:[sum]" or "segment:number". */
static u64 address(char *at, const struct listed_insn *insn, const struct memsample_regs *regs)
{
	u64 segment = 0, sum = 0;
	bool narrow = false;

	if (at[2] == ':') {
		if (*at == 'f')
			segment = regs->reg[MEMSAMPLE_REG_FS_BASE];
		else if (*at == 'g')
			segment = regs->reg[MEMSAMPLE_REG_GS_BASE];
		at += 3;
	}
	if (*at != '[')
		return segment + strtoull(at, NULL, 0);

	while (*at != ']') {
		bool minus = *at++ == '-';
		u64 value = term(&at, insn, regs, &narrow);

		if (*at == '*')
			value *= strtoul(at + 1, &at, 10);
		sum += minus ? -value : value;
	}
	return segment + (narrow ? (u32)sum : sum);
}

/* Returns where the address starts, or NULL for a register or an immediate. */
static char *memory_part(char *operand)
{
	char *colon = strchr(operand, ':');

	return colon ? colon - 2 : strchr(operand, '[');
}

static u8 operation(const struct statement *s, unsigned int position)
{
	u8 lock = s->lock ? MEMSAMPLE_LOCK : 0;

	/* Only the cmpCCxadd family has three operands and starts with memory. */
	if (!strcmp(s->mnemonic, "xchg") || (among(s->mnemonic, "cmp*") && !position &&
					     s->nr_operands == 3))
		return MEMSAMPLE_MODIFY | MEMSAMPLE_LOCK;
	if (position)
		return MEMSAMPLE_LOAD;
	if (among(s->mnemonic, stores_first))
		return MEMSAMPLE_STORE;
	if (among(s->mnemonic, modifies_first))
		return MEMSAMPLE_MODIFY | lock;
	return among(s->mnemonic, loads_first) ? MEMSAMPLE_LOAD : 0;
}

/* A mask, a vector of indices, or a bit number in a register. */
static bool depends_on_more(const struct statement *s, const char *memory)
{
	return strstr(s->operand[0], "{k") || strstr(memory, "mm") ||
	       (among(s->mnemonic, "bt bts btr btc") && !isdigit(*s->operand[1]));
}

static void read_stack(struct reference *ref, const struct statement *s,
		       const struct memsample_regs *regs, int slot)
{
	if (among(s->mnemonic, "push* call*"))
		add_access(ref, MEMSAMPLE_STORE, regs->reg[RSP] - slot);
	else if (among(s->mnemonic, "pop popw popf popfw ret retw"))
		add_access(ref, MEMSAMPLE_LOAD, regs->reg[RSP]);
	else if (among(s->mnemonic, "leave*"))
		add_access(ref, MEMSAMPLE_LOAD, regs->reg[RBP]);
}

static int stack_slot(const struct statement *s)
{
	static const char words[] =
		"WORD* ax cx dx bx sp bp si di r8w r9w r10w r11w r12w r13w r14w r15w";

	if (among(s->mnemonic, "pushw popw pushfw"))
		return 2;
	return s->nr_operands && among(s->operand[0], words) ? 2 : 8;
}

static void read_flow(struct reference *ref, const struct statement *s)
{
	bool direct = s->nr_operands == 1 && isxdigit(*s->operand[0]) &&
		      !s->operand[0][strspn(s->operand[0], "0123456789abcdefx ")];

	if (among(s->mnemonic, "call*"))
		ref->flow = direct ? MEMSAMPLE_FLOW_CALL : MEMSAMPLE_FLOW_CALL_INDIRECT;
	else if (among(s->mnemonic, "jmp*"))
		ref->flow = direct ? MEMSAMPLE_FLOW_JUMP : MEMSAMPLE_FLOW_END;
	else if (among(s->mnemonic, "j* loop*"))
		ref->flow = MEMSAMPLE_FLOW_BRANCH;
	else if (among(s->mnemonic, "ret* iret* int3 hlt ud2"))
		ref->flow = MEMSAMPLE_FLOW_END;
	if (direct)
		ref->target = strtoull(s->operand[0], NULL, 16);
}

bool read_reference(struct reference *ref, const struct listed_insn *insn,
		    const struct memsample_regs *regs)
{
	struct memsample_regs during = *regs;
	struct statement s = {};
	int slot;

	if (!split(&s, insn->text))
		return false;
	read_flow(ref, &s);
	if (among(s.mnemonic, no_access))
		return true;
	ref->inexact = among(s.mnemonic, inexact);
	if (ref->inexact)
		return true;

	slot = stack_slot(&s);
	if (among(s.mnemonic, "pop popw"))
		during.reg[RSP] += slot;
	for (unsigned int i = 0; i < s.nr_operands; i++) {
		char *memory = memory_part(s.operand[i]);

		if (memory && depends_on_more(&s, memory))
			ref->inexact = true;
		else if (memory)
			add_access(ref, operation(&s, i), address(memory, insn, &during));
	}
	read_stack(ref, &s, regs, slot);
	if (s.repeat && among(s.mnemonic, "movs cmps stos lods scas"))
		ref->repeat = RCX;
	return true;
}
