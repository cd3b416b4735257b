// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the call frame information that compilers put in .eh_frame.
 *
 * libunwind would do, but it changes the program that it is loaded into: it
 * takes over C++ exceptions, and its thread-local data makes each new thread
 * allocate more, which moves the objects that we came to watch.
 */
#include <stddef.h>
#include "cfi.h"

#ifdef __aarch64__
enum { REG_FP = 29, REG_SP = 31 };
#else
enum { REG_FP = 6, REG_SP = 7 };
#endif

/* Encodings of pointers */
enum {
	PE_ABSOLUTE = 0x00, PE_UDATA4 = 0x03, PE_UDATA8 = 0x04, PE_SDATA4 = 0x0b, PE_SDATA8 = 0x0c,
	PE_FORMAT = 0x0f, PE_DATAREL = 0x30,
};

enum {
	CFA_NOP, CFA_SET_LOC, CFA_ADVANCE_LOC1, CFA_ADVANCE_LOC2, CFA_ADVANCE_LOC4,
	CFA_OFFSET_EXTENDED, CFA_RESTORE_EXTENDED, CFA_UNDEFINED, CFA_SAME_VALUE, CFA_REGISTER,
	CFA_REMEMBER_STATE, CFA_RESTORE_STATE, CFA_DEF_CFA, CFA_DEF_CFA_REGISTER,
	CFA_DEF_CFA_OFFSET, CFA_DEF_CFA_EXPRESSION, CFA_EXPRESSION, CFA_OFFSET_EXTENDED_SF,
	CFA_NEGATE_RA_STATE = 0x2d, CFA_GNU_ARGS_SIZE,
	/* These have their operand in the low six bits. */
	CFA_ADVANCE_LOC = 0x40, CFA_OFFSET = 0x80, CFA_RESTORE = 0xc0,
};

#define MAX_REMEMBERED	4
/* As the offset of a saved register, which is otherwise never positive. */
#define UNKNOWN		1

struct row {
	uint64_t cfa_reg;
	int64_t cfa_offset, ra, fp;
};

struct program {
	const uint8_t *next, *end;
	uint64_t code_align, ra_reg;
	int64_t data_align;
	uint64_t offset;		/* in the function, of where the row starts */
	struct row row, initial, remembered[MAX_REMEMBERED];
	unsigned int nr_remembered;
};

static uint64_t take(struct program *p, unsigned int size)
{
	uint64_t value = 0;

	for (unsigned int i = 0; i < size; i++)
		value |= (uint64_t)*p->next++ << 8 * i;
	return value;
}

static uint64_t take_leb(struct program *p, bool is_signed)
{
	unsigned int shift = 0;
	uint64_t value = 0;
	uint8_t byte;

	do {
		byte = *p->next++;
		value |= (uint64_t)(byte & 0x7f) << (shift & 63);
		shift += 7;
	} while (byte & 0x80);

	return is_signed && (byte & 0x40) && shift < 64 ? value | ~0ULL << shift : value;
}

static uint64_t take_uleb(struct program *p)
{
	return take_leb(p, false);
}

static void skip_block(struct program *p)
{
	uint64_t size = take_uleb(p);

	p->next += size;
}

/* 0 for the encodings that no compiler uses here. */
static unsigned int pointer_size(uint8_t encoding)
{
	switch (encoding & PE_FORMAT) {
	case PE_UDATA4:
	case PE_SDATA4:
		return 4;
	case PE_ABSOLUTE:
	case PE_UDATA8:
	case PE_SDATA8:
		return 8;
	default:
		return 0;
	}
}

static void set_saved(struct program *p, uint64_t reg, int64_t offset)
{
	if (reg == p->ra_reg)
		p->row.ra = offset;
	else if (reg == REG_FP)
		p->row.fp = offset;
}

static void restore(struct program *p, uint64_t reg)
{
	set_saved(p, reg, reg == REG_FP ? p->initial.fp : p->initial.ra);
}

static bool step_register(struct program *p, uint8_t op)
{
	uint64_t reg = take_uleb(p);

	switch (op) {
	case CFA_OFFSET_EXTENDED:
	case CFA_OFFSET_EXTENDED_SF:
		set_saved(p, reg, take_leb(p, op == CFA_OFFSET_EXTENDED_SF) * p->data_align);
		return true;
	case CFA_RESTORE_EXTENDED:
		restore(p, reg);
		return true;
	case CFA_SAME_VALUE:
		set_saved(p, reg, 0);
		return true;
	case CFA_REGISTER:
		take_uleb(p);
		break;
	case CFA_EXPRESSION:
		skip_block(p);
		break;
	case CFA_UNDEFINED:
		break;
	default:
		return false;
	}
	set_saved(p, reg, UNKNOWN);
	return true;
}

static bool step(struct program *p)
{
	uint8_t op = *p->next++, operand = op & 0x3f;

	switch (op & 0xc0 ?: op) {
	case CFA_ADVANCE_LOC:
		p->offset += operand * p->code_align;
		break;
	case CFA_ADVANCE_LOC1 ... CFA_ADVANCE_LOC4:
		p->offset += take(p, 1 << (op - CFA_ADVANCE_LOC1)) * p->code_align;
		break;
	case CFA_OFFSET:
		set_saved(p, operand, take_uleb(p) * p->data_align);
		break;
	case CFA_RESTORE:
		restore(p, operand);
		break;
	case CFA_REMEMBER_STATE:
		if (p->nr_remembered == MAX_REMEMBERED)
			return false;
		p->remembered[p->nr_remembered++] = p->row;
		break;
	case CFA_RESTORE_STATE:
		if (!p->nr_remembered)
			return false;
		p->row = p->remembered[--p->nr_remembered];
		break;
	case CFA_DEF_CFA:
		p->row.cfa_reg = take_uleb(p);
		p->row.cfa_offset = take_uleb(p);
		break;
	case CFA_DEF_CFA_REGISTER:
		p->row.cfa_reg = take_uleb(p);
		break;
	case CFA_DEF_CFA_OFFSET:
		p->row.cfa_offset = take_uleb(p);
		break;
	case CFA_DEF_CFA_EXPRESSION:
		skip_block(p);
		p->row.cfa_reg = UINT64_MAX;
		break;
	case CFA_GNU_ARGS_SIZE:
		take_uleb(p);
		break;
	case CFA_NOP:
	case CFA_NEGATE_RA_STATE:
		break;
	default:
		return step_register(p, op);
	}
	return true;
}

static bool run(struct program *p, uint64_t offset)
{
	while (p->next < p->end && p->offset <= offset) {
		if (!step(p))
			return false;
	}
	return true;
}

/* Goes to the CIE or FDE at @entry, past its length and its id, and returns the latter. */
static uint32_t enter(struct program *p, const uint8_t *entry)
{
	p->next = entry;
	p->end = entry + 4 + take(p, 4);
	return take(p, 4);
}

/* Runs the part that FDEs have in common. Returns the size of their pointers, or 0. */
static unsigned int read_cie(struct program *p, const uint8_t *cie)
{
	unsigned int size = 8, version, skip;
	const uint8_t *instructions;
	const char *letter;

	enter(p, cie);
	version = take(p, 1);
	letter = (const char *)p->next;
	if (*letter != 'z')
		return 0;
	while (*p->next++)
		;
	p->code_align = take_uleb(p);
	p->data_align = take_leb(p, true);
	p->ra_reg = version == 1 ? take(p, 1) : take_uleb(p);
	skip = take_uleb(p);
	instructions = p->next + skip;

	while (*++letter) {
		if (*letter == 'R') {
			size = pointer_size(take(p, 1));
		} else if (*letter == 'L') {
			p->next++;
		} else if (*letter == 'P') {
			skip = pointer_size(take(p, 1));
			if (!skip)
				return 0;
			p->next += skip;
		} else if (*letter != 'B' && *letter != 'G') {
			return 0;
		}
	}

	p->next = instructions;
	if (!run(p, 0))
		return 0;
	p->initial = p->row;
	return size;
}

struct eh_frame_hdr {
	uint8_t version, frame_encoding, count_encoding, table_encoding;
	int32_t frame;
	uint32_t count;
	/* Sorted; both are offsets from the header. */
	struct table_entry {
		int32_t function, fde;
	} table[];
};

static const struct table_entry *find_function(const struct eh_frame_hdr *hdr, uintptr_t pc)
{
	int64_t wanted = pc - (uintptr_t)hdr;
	uint32_t low = 0, high;

	if (hdr->version != 1 || pointer_size(hdr->frame_encoding) != 4 ||
	    hdr->count_encoding != PE_UDATA4 || hdr->table_encoding != (PE_DATAREL | PE_SDATA4))
		return NULL;

	for (high = hdr->count; low < high; ) {
		uint32_t middle = low + (high - low) / 2;

		if (hdr->table[middle].function <= wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &hdr->table[low - 1] : NULL;
}

bool cfi__find_rule(const void *eh_frame_hdr, uintptr_t pc, struct frame_rule *rule)
{
	const struct table_entry *entry = find_function(eh_frame_hdr, pc);
	struct program p = { .row.cfa_reg = UINT64_MAX };
	const uint8_t *fde;
	unsigned int size;
	uint64_t offset;

	if (!entry)
		return false;
	fde = eh_frame_hdr + entry->fde;
	offset = pc - (uintptr_t)(eh_frame_hdr + entry->function);

	size = read_cie(&p, fde + 4 - enter(&p, fde));
	if (!size)
		return false;

	enter(&p, fde);
	p.next += size;
	if (offset >= take(&p, size))
		return false;
	skip_block(&p);
	if (!run(&p, offset))
		return false;

	*rule = (struct frame_rule){
		.from_fp	= p.row.cfa_reg == REG_FP,
		.cfa_offset	= p.row.cfa_offset,
		.ra_offset	= p.row.ra,
		.fp_offset	= p.row.fp,
	};
	return (rule->from_fp || p.row.cfa_reg == REG_SP) && rule->ra_offset < 0 &&
	       rule->fp_offset <= 0;
}
