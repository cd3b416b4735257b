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
static const char no_access[] = "lea nop prefetchit* prefetchrst2 bnd* ud0 ud1";
static const char inexact[] =
	"prefetch* clflush* clwb cldemote xsave* xrstor* maskmov* vmaskmov* vpmaskmov*\n"
	"enter* retf* iret* xlat ins outs movdir64b enqcmd*\n"
	"tileload* tilestore* ldtilecfg sttilecfg";

/* What a mnemonic does to its first operand. Any other operand is only read. */
static const char stores_first[] =
	"mov* vmov* kmov* set* stos pop popw fst* fnst* fist* fbstp fnsave* fxsave* pextr* vpextr*\n"
	"extractps vextract* vpmov* vcompress* vpcompress* vcvtps2ph stmxcsr vstmxcsr";
static const char modifies_first[] =
	"add adc sub sbb and or xor inc dec not neg shl shr sar rol ror rcl rcr shld shrd\n"
	"bts btr btc xadd xchg cmpxchg*";
static const char loads_first[] =
	"cmp cmps test bt push pushw call jmp mul imul div idiv f* ldmxcsr vldmxcsr";

/* These leave a register alone that is their first operand, and these write unnamed ones. */
static const char reads_first[] = "cmp test bt push call jmp mul div idiv scas nop";
static const char writes_unnamed[] =
	"mul div idiv cmpxchg* movs cmps stos lods scas xlat loop* leave* enter* cbw cwde cdqe cwd\n"
	"cdq cqo lahf cpuid rdtsc* xgetbv rdpkru pcmpestri* pcmpistri vpcmpestri* vpcmpistri\n"
	"nop pause";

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

/* objdump joins a fwait that has prefixes to the next instruction, and gives that the prefixes. */
static bool hides_fwait(const struct listed_insn *insn)
{
	size_t at = 0;

	while ((insn->code[at] & 0xf0) == 0x40 ||
	       memchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", insn->code[at], 11))
		at++;
	return insn->code[at] == FWAIT && at + 1 < insn->length;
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

static u16 operand_bytes(const char *operand)
{
	static const struct {
		const char *name;
		u16 bytes;
	} sizes[] = {
		{ "BYTE", 1 }, { "WORD", 2 }, { "DWORD", 4 }, { "QWORD", 8 }, { "TBYTE", 10 },
		{ "OWORD", 16 }, { "XMMWORD", 16 }, { "YMMWORD", 32 }, { "ZMMWORD", 64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		if (!strncmp(operand, sizes[i].name, strlen(sizes[i].name)))
			return sizes[i].bytes;
	}
	return 0;
}

/* Returns a general register's number, or -1. */
static int register_number(const char *operand)
{
	static const char * const names[] = {
		"rax eax ax al ah", "rcx ecx cx cl ch", "rdx edx dx dl dh", "rbx ebx bx bl bh",
		"rsp esp sp spl", "rbp ebp bp bpl", "rsi esi si sil", "rdi edi di dil",
	};
	size_t length = strcspn(operand, " {");
	char name[4] = {};

	if (*operand == 'r' && isdigit(operand[1]))
		return atoi(operand + 1);
	if (length >= sizeof(name))
		return -1;
	memcpy(name, operand, length);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (among(name, names[i]))
			return i;
	}
	return -1;
}

static u64 register_bit(const char *operand)
{
	int number = operand ? register_number(operand) : -1;

	return number < 0 ? 0 : 1ULL << number;
}

static void read_lea(struct reference *ref, const struct statement *s,
		     const struct listed_insn *insn, const struct memsample_regs *regs)
{
	char *memory = memory_part(s->operand[1]), *sum = strchr(memory, '[');
	int reg = register_number(s->operand[0]);
	struct memsample_regs zero = {};
	s64 by;

	if (!sum)
		return;
	/* With every register 0, it gives its displacement. */
	by = address(sum, insn, &zero);
	if (address(sum, insn, regs) == regs->reg[reg] + by)
		add_move(ref, reg, by);
	ref->takes_address = !strncmp(sum, "[rip", 4);
	ref->target = by;
}

static void read_written(struct reference *ref, const struct statement *s)
{
	bool widening = !strcmp(s->mnemonic, "imul") && s->nr_operands == 1;
	int first = s->nr_operands ? register_number(s->operand[0]) : -1;
	int sign = among(s->mnemonic, "sub dec") ? -1 : 1;

	ref->writes_more = widening || among(s->mnemonic, writes_unnamed);
	if (!widening && !among(s->mnemonic, reads_first))
		ref->written |= register_bit(s->operand[0]);
	if (among(s->mnemonic, "xchg xadd mulx") ||
	    (among(s->mnemonic, "cmp*") && strstr(s->mnemonic, "xadd")))
		ref->written |= register_bit(s->operand[1]);
	/* objdump's name for some nops. */
	if (among(s->mnemonic, "xchg") && !strcmp(s->operand[0], s->operand[1])) {
		ref->written = 0;
		ref->writes_more = true;
	}

	if (first < 0 || *s->operand[0] != 'r' || strchr("dwb", s->operand[0][3] ?: ' '))
		return;
	if (among(s->mnemonic, "inc dec"))
		add_move(ref, first, sign);
	else if (among(s->mnemonic, "add sub") && isdigit(*s->operand[1]))
		add_move(ref, first, strtoull(s->operand[1], NULL, 0) * sign);
}

static void read_stack(struct reference *ref, const struct statement *s,
		       const struct memsample_regs *regs, int slot)
{
	if (among(s->mnemonic, "push* call*")) {
		add_access(ref, MEMSAMPLE_STORE, regs->reg[RSP] - slot, slot);
		add_move(ref, RSP, -slot);
	} else if (among(s->mnemonic, "pop popw popf popfw ret retw")) {
		bool frees = *s->mnemonic == 'r' && s->nr_operands;

		add_access(ref, MEMSAMPLE_LOAD, regs->reg[RSP], slot);
		add_move(ref, RSP, slot + (frees ? strtoul(s->operand[0], NULL, 0) : 0));
	} else if (among(s->mnemonic, "leave*")) {
		add_access(ref, MEMSAMPLE_LOAD, regs->reg[RBP], slot);
	}
}

static int stack_slot(const struct statement *s)
{
	static const char words[] =
		"WORD* ax cx dx bx sp bp si di r8w r9w r10w r11w r12w r13w r14w r15w";

	if (among(s->mnemonic, "pushw popw pushfw popfw leavew"))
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
	if (among(s->mnemonic, "jmp*") && !direct)
		ref->computed_jump = !strstr(s->operand[0], "ip");
	if (direct)
		ref->target = strtoull(s->operand[0], NULL, 16);
}

bool read_reference(struct reference *ref, const struct listed_insn *insn,
		    const struct memsample_regs *regs)
{
	struct memsample_regs during = *regs;
	struct statement s = {};
	int slot;

	if (hides_fwait(insn) || !split(&s, insn->text))
		return false;
	read_flow(ref, &s);
	read_written(ref, &s);
	if (!strcmp(s.mnemonic, "lea"))
		read_lea(ref, &s, insn, regs);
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
			add_access(ref, operation(&s, i), address(memory, insn, &during),
				   operand_bytes(s.operand[i]));
	}
	read_stack(ref, &s, regs, slot);
	if (s.repeat && among(s.mnemonic, "movs cmps stos lods scas"))
		ref->repeat = RCX;
	return true;
}
