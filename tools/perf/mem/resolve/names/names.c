// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>
#include "util/mem/compat.h"
#include "util/symbol.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/names/locks.h"
#include "mem/resolve/names/names.h"
#include "mem/resolve/names/pointers.h"
#include "mem/resolve/names/state.h"
#include "mem/resolve/names/unwind.h"

/* In bytes, before and after the load. */
#define MAX_SPIN	48

struct known_extent {
	struct code_key key;
	struct mem_extent extent;
};

struct mem_names *mem_names__new(struct mem_symbols *symbols)
{
	struct mem_names *names = zalloc(sizeof(*names));

	if (!names)
		return NULL;
	codes__init(&names->codes, symbols);
	chains__init(&names->chains);
	mem_set__init(&names->extents, sizeof(struct known_extent), sizeof(struct code_key));
	mem_set__init(&names->lines, sizeof(struct known_line), sizeof(struct line_key));
	return names;
}

void mem_names__delete(struct mem_names *names)
{
	if (!names)
		return;

	for (struct code *code = names->codes.first; code; code = code->next) {
		locks__delete(code->locks);
		pointers__delete(code->pointers);
		unwinder__delete(code->unwinder);
	}
	pointers__delete_types(&names->codes);
	codes__exit(&names->codes);
	chains__exit(&names->chains);
	mem_set__exit(&names->extents);
	mem_set__exit(&names->lines);
	free(names);
}

u32 __mem_names__chain(struct mem_names *names, const struct mem_access *access,
		       mem_code_fn code_at, void *priv)
{
	return chains__add(&names->chains, &names->codes, access, code_at, priv);
}

/* Finds the short loop around @addr by its branch back. */
static bool find_loop(struct code *code, u64 addr, struct code_range *loop)
{
	struct instruction insn;

	loop->end = addr;
	while (loop->end - addr < MAX_SPIN && code__decode(code, loop->end, &insn)) {
		loop->start = instruction__is_call(&insn) ? 0 : instruction__target(&insn);
		loop->end += insn.decoded.length;
		if (addr - loop->start < MAX_SPIN)
			return true;
		if (insn.decoded.flow == MEMSAMPLE_FLOW_END)
			break;
	}
	return false;
}

/* What a short loop does besides the access at hand. */
struct round {
	bool pauses, works, stores;
	u64 changed, used;		/* registers; the second, those in its sums */
};

static bool read_round(struct code *code, const struct instruction *access, struct round *round)
{
	const struct memsample_operand *operand = access->decoded.operand;
	struct instruction insn;
	struct code_range loop;

	if (!find_loop(code, access->addr, &loop))
		return false;

	for (u64 addr = loop.start; addr < loop.end; addr += insn.decoded.length) {
		struct symbol *callee;

		if (!code__decode(code, addr, &insn))
			return false;
		if (instruction__is_call(&insn)) {
			callee = code__symbol(code, instruction__target(&insn), NULL);
			if (!callee || !strstr(callee->name, "yield"))
				return false;
			round->pauses = true;
			continue;
		}
		round->pauses |= insn.step.kind == STEP_PAUSE;
		round->works |= insn.effects.moved != NO_REG ||
				(insn.step.kind == STEP_SUM && insn.step.to == insn.step.a);
		round->stores |= insn.decoded.operand[0].op == MEMSAMPLE_STORE ||
				 insn.decoded.operand[0].op == MEMSAMPLE_MODIFY ||
				 insn.step.kind == STEP_COUNT;
		round->changed |= insn.effects.clobbered | BIT_ULL(insn.effects.moved);
		if (insn.step.kind == STEP_SUM)
			round->used |= BIT_ULL(insn.step.a) | BIT_ULL(insn.step.b);
	}
	round->changed &= ~BIT_ULL(NO_REG);
	return !(round->changed & (BIT_ULL(operand->base) | BIT_ULL(operand->index)));
}

/* A loop that stays on the same bytes waits, unless it counts its rounds with no pause. */
static void find_spin(struct code *code, const struct instruction *access,
		      struct mem_extent *extent)
{
	struct round round = {};

	if (!read_round(code, access, &round) || (!round.pauses && (round.works || round.stores)))
		return;
	extent->in_spin = !(access->decoded.operand[0].op & MEMSAMPLE_STORE);
	/* If it makes the new value of the old one, it updates data. */
	extent->takes_spinlock = extent->atomic == MEM_ATOMIC_OTHER &&
				 !(round.used & round.changed);
}

static bool is_copied(struct code *code, const struct instruction *load)
{
	u8 base = load->decoded.operand[0].base;
	struct instruction insn = *load;

	if (load->step.kind != STEP_LOAD || load->step.a == NO_REG || base == code->codes->arch->sp)
		return false;

	while (insn.addr - load->addr < MAX_SPIN && insn.decoded.flow <= MEMSAMPLE_FLOW_BRANCH &&
	       code__decode(code, insn.addr + insn.decoded.length, &insn)) {
		if (insn.step.kind == STEP_STORE && insn.step.a == load->step.a)
			return insn.decoded.operand[0].base == base;
		if (insn.effects.clobbered & BIT_ULL(load->step.a))
			break;
	}
	return false;
}

static struct mem_extent extent_at(struct code *code, u64 addr)
{
	struct mem_extent extent = {};
	struct instruction insn;

	if (!code || !code__decode(code, addr, &insn) || !insn.decoded.nr_operands)
		return extent;

	/* A sample does not tell which of two operands it was. */
	if (insn.decoded.nr_operands == 1 || insn.effects.size[0] == insn.effects.size[1])
		extent.size = insn.effects.size[0];
	if (insn.decoded.operand[0].op & MEMSAMPLE_LOCK)
		extent.atomic = insn.step.kind == STEP_COUNT ? MEM_ATOMIC_ADD : MEM_ATOMIC_OTHER;
	extent.is_stack_operation = insn.effects.moved == code->codes->arch->sp ||
				    instruction__is_call(&insn) ||
				    (insn.decoded.flow == MEMSAMPLE_FLOW_END &&
				     insn.decoded.operand[0].base == code->codes->arch->sp);
	extent.on_stack = insn.decoded.nr_operands == 1 &&
			  insn.decoded.operand[0].base == code->codes->arch->sp;
	extent.is_copied = is_copied(code, &insn);
	find_spin(code, &insn, &extent);
	locks__find(code, addr, &extent);
	return extent;
}

struct mem_extent mem_names__extent(struct mem_names *names, const struct mem_spot *spot)
{
	u32 nr = names->extents.nr;
	struct known_extent *known;
	struct code_key key;
	struct code *code;
	u64 addr = 0;

	/* A fault at the IP itself was the fetch of the instruction. */
	if (!spot->exact || !spot->code || spot->vaddr - spot->ip < MEMSAMPLE_INSN_MAX)
		return (struct mem_extent){};

	key = code_key(spot->code, spot->ip);
	known = mem_set__findnew(&names->extents, &key);
	if (IS_ERR(known))
		return (struct mem_extent){};
	if (names->extents.nr > nr) {
		code = codes__find(&names->codes, spot->code, spot->ip, &addr);
		known->extent = extent_at(code, addr);
	}
	return known->extent;
}

#if !HAS_LIBDW
/* Without libdw there are sizes and locks, but no members. */
bool mem_names__find(struct mem_names *names __maybe_unused,
		     const struct mem_spot *spot __maybe_unused,
		     struct mem_name *name __maybe_unused)
{
	return false;
}

const char *mem_names__only_array(struct mem_names *names __maybe_unused,
				  const struct mem_type *element __maybe_unused,
				  struct mem_decl *decl __maybe_unused)
{
	return NULL;
}

bool mem_names__also_stores(struct mem_names *names __maybe_unused,
			    const struct mem_spot *spot __maybe_unused)
{
	return false;
}

int mem_names__nearby(struct mem_names *names __maybe_unused,
		      const struct mem_spot *spot __maybe_unused,
		      struct mem_nearby *nearby __maybe_unused, int max __maybe_unused)
{
	return 0;
}

int mem_names__callers(struct mem_names *names __maybe_unused,
		       const struct mem_spot *spot __maybe_unused,
		       struct mem_line *lines __maybe_unused, int max __maybe_unused)
{
	return 0;
}

struct mem_line mem_names__line(struct mem_names *names, const struct mem_spot *spot)
{
	return (struct mem_line){
		.function = mem_symbols__function(names->codes.symbols, spot->code, spot->ip),
		.srcline = mem_symbols__srcline(names->codes.symbols, spot->code, spot->ip),
	};
}
#endif
