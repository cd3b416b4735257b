// SPDX-License-Identifier: GPL-2.0
/*
 * Debug information tells where the variables are, but most pointers are
 * temporaries. The flow carries each type on, through sums and loads.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "mem/resolve/code/flow.h"
#include "mem/resolve/names/locals.h"
#include "mem/resolve/types/owner.h"
#include "mem/resolve/names/path.h"
#include "mem/resolve/names/pointers.h"
#include "mem/resolve/units.h"

/* A function has one, and perhaps another for what seldom runs. */
#define MAX_RANGES	8

struct function {
	u64 entry;
	u32 first_call, nr_calls;
	u32 first_access, nr_accesses;
	u32 first_jump, nr_jumps;
};

struct pointers {
	struct mem_set functions, accesses, calls, jumps;
};

struct analysis {
	struct flow flow;
	struct flow_typing typing;
	struct pointers *pointers;
	struct types *types;
	struct step_arch arch;
	struct code_range ranges[MAX_RANGES];
	struct mem_set locals;
	const struct local **in_block;
	u32 nr_in_block;
	struct places places;
};

static struct analysis *analysis_of(struct flow_typing *typing)
{
	return container_of(typing, struct analysis, typing);
}

static void point_at(struct value *value, const struct mem_type *type, s64 offset, s64 stride)
{
	value->base = VALUE_OBJECT;
	value->type = type;
	value->type_size = type->size;
	value->way = NULL;
	value->offset = offset;
	value->stride = stride;
	value->number = 0;
}

/* Whether @value says all that a pointer to @offset in a @type does, or more. */
static bool knows_more(const struct value *value, const struct mem_type *type, s64 offset)
{
	struct trail trail;

	if (value->base != VALUE_OBJECT)
		return value__in_frame(value);
	if (value->type == type && value->offset == offset &&
	    (!value->stride || (type->size && value->stride % (s64)type->size == 0)))
		return true;
	if (trail__find(&trail, value->type, value->offset - offset, value->stride, 0) &&
	    (trail__passes(&trail, type, 0) || (!type->decl.is_own && trail__record(&trail))))
		return true;
	/* Of two pointers of libraries, only one to a structure can lead anywhere. */
	return type->kind != MEM_TYPE_STRUCT && value->type->kind == MEM_TYPE_STRUCT;
}

/* An inlined atomic's "this" says less than the structure that it came from; a cast says more. */
static void declare(struct value *value, const struct mem_type *type, s64 offset)
{
	if (type && (type->size || type->is_open) && !knows_more(value, type, offset))
		point_at(value, type, offset, 0);
}

static void enter(struct flow_typing *typing, const struct code_range *block)
{
	struct analysis *analysis = analysis_of(typing);
	const struct local *locals = analysis->locals.entries;

	analysis->nr_in_block = 0;
	for (u32 i = 0; i < analysis->locals.nr; i++) {
		if (locals[i].range.start < block->end && locals[i].range.end > block->start)
			analysis->in_block[analysis->nr_in_block++] = &locals[i];
	}
}

static void before(struct flow_typing *typing, u64 addr, struct flow_state *state)
{
	struct analysis *analysis = analysis_of(typing);

	for (u32 i = 0; i < analysis->nr_in_block; i++) {
		const struct local *local = analysis->in_block[i];
		struct value *value;

		if (!code_range__has(&local->range, addr) || local->reg >= NR_REGS)
			continue;
		value = &state->regs[local->reg];
		declare(value, local->type, -local->offset);
		if (value->type == local->type && !value->way)
			value->way = local->elements;
	}
}

/* Restates an address on the stack as one in a variable, if there is one. */
static struct value in_variable(struct analysis *analysis, u64 addr,
				const struct flow_state *state, struct value value)
{
	for (u32 i = 0; value__in_frame(&value) && i < analysis->nr_in_block; i++) {
		const struct local *local = analysis->in_block[i];
		struct value base = { .base = VALUE_FRAME };
		u64 offset;

		if (!local->in_memory || !code_range__has(&local->range, addr))
			continue;
		if (local->reg < NR_REGS)
			base = state->regs[local->reg];
		offset = (u64)value.offset - base.offset - local->offset;
		if (base.base == value.base && !base.stride && offset < local->type->size) {
			point_at(&value, local->type, offset, value.stride);
			value.way = local->way;
			break;
		}
	}
	return value;
}

struct value pointers__in_global(struct code *code, struct value value, struct way *way)
{
	const struct mem_type *type;
	Dwarf_Die variable;
	u64 start;

	/* Without a position-independent address, an index may be added to one. */
	if (value.base != VALUE_NUMBER || value.stride == 1 || !code->is_own ||
	    !units__variable(code__units(code), value.offset, &start, &variable))
		return value;

	type = types__of(code->codes->types, &variable);
	if (!type || (u64)value.offset - start >= type->size ||
	    (u64)llabs(value.stride) >= type->size)
		return value;

	point_at(&value, type, value.offset - start, value.stride);
	way->text = dwarf_diename(&variable);
	way->reach = MEM_REACH_VARIABLE;
	way->decl = owner__decl(&code->codes->types->owners, &variable);
	return value;
}

static void kept(struct flow_typing *typing, u64 addr, const struct flow_state *state,
		 const struct value *place, struct value *value)
{
	struct analysis *analysis = analysis_of(typing);
	struct value source = in_variable(analysis, addr, state, *place);
	struct way way = source.way ? *source.way : (struct way){};
	const struct mem_type *target;
	struct trail trail;

	source = pointers__in_global(analysis->flow.code, source, &way);
	if (source.base != VALUE_OBJECT ||
	    !trail__find(&trail, source.type, source.offset, source.stride, sizeof(u64)))
		return;

	target = trail__target(&trail, analysis->types);
	declare(value, target, 0);
	if (target && value->type == target && !value->way)
		value->way = path__through(analysis->types, &trail, &way, target);
}

static void returned(struct flow_typing *typing, u64 function, struct value *value)
{
	struct analysis *analysis = analysis_of(typing);
	struct types *types = analysis->types;
	const struct mem_type *type;
	Dwarf_Die die;

	if (!units__function(code__units(analysis->flow.code), function, &die))
		return;
	type = types__of(types, &die);
	if (type)
		declare(value, types__target(types, type), 0);
}

static bool jumps_out(const struct analysis *analysis, const struct instruction *insn)
{
	u64 target = instruction__target(insn);

	for (size_t i = 0; i < analysis->flow.nr_ranges; i++) {
		if (code_range__has(&analysis->ranges[i], target))
			return false;
	}
	return target;
}

/* The call whose result @place is in, or NULL. */
static struct pointer_call *call_of(struct analysis *analysis, struct place place)
{
	return (s64)place.pointer > 0 ? mem_set__find(&analysis->pointers->calls, &place.pointer) :
					NULL;
}

static struct pointer_call *source_of(struct analysis *analysis, u8 reg)
{
	return reg < NR_REGS ? call_of(analysis, analysis->places.regs[reg]) : NULL;
}

/* Of several pointers into a block, as a vector has, the one nearest to its start counts. */
static void take_result(struct analysis *analysis, u8 reg, struct value value)
{
	struct pointer_call *call = value.base == VALUE_OBJECT ? source_of(analysis, reg) : NULL;

	if (!call || value.stride)
		return;
	value.offset -= (u64)analysis->places.regs[reg].offset;
	value.arg = 0;
	if (!call->result.type)
		call->first_result = value;
	/* A pointer to a member says less than the structure that it is in. */
	if (call->first_result.type->kind == MEM_TYPE_STRUCT &&
	    value.type->kind != MEM_TYPE_STRUCT &&
	    (u64)call->first_result.offset - value.offset < call->first_result.type->size)
		return;
	if (!call->result.type || (value.way && !call->result.way) ||
	    (value.way && value.offset > call->result.offset))
		call->result = value;
}

/* A block of numbers has no type to be known by, so take the variable that it is assigned to. */
static void name_result(struct analysis *analysis, u8 reg, const struct way *variable)
{
	struct pointer_call *call = variable ? source_of(analysis, reg) : NULL;

	if (call && call->first_result.type && !call->first_result.way && variable->decl.is_own &&
	    call->first_result.type->kind == MEM_TYPE_SCALAR && call->first_result.type->size > 1)
		call->first_result.way = path__behind(analysis->types, variable);
}

static void follow_results(struct analysis *analysis, const struct instruction *insn,
			   const struct flow_state *state)
{
	struct value place = flow_state__address(state, insn), stored = VALUE_UNKNOWN;
	struct pointer_call *call = source_of(analysis, RESULT_REG);

	for (int i = 0; i < NR_REGS; i++)
		take_result(analysis, i, state->regs[i]);
	if (insn->step.kind == STEP_STORE && source_of(analysis, insn->step.a)) {
		kept(&analysis->typing, insn->addr, state, &place, &stored);
		take_result(analysis, insn->step.a, stored);
		if (value__in_frame(&place))
			name_result(analysis, insn->step.a,
				    in_variable(analysis, insn->addr, state, place).way);
	}
	for (u32 i = 0; i < analysis->nr_in_block; i++) {
		const struct local *local = analysis->in_block[i];

		if (!local->in_memory && code_range__has(&local->range, insn->addr))
			name_result(analysis, local->reg, local->way);
	}
	if (call && insn->decoded.flow == MEMSAMPLE_FLOW_END && !insn->effects.computed_jump) {
		call->is_passed_on = true;
		call->passed_offset = analysis->places.regs[RESULT_REG].offset;
	}
	call = call_of(analysis, places__address(&analysis->places, insn));
	if (call && (insn->decoded.operand[0].op & MEMSAMPLE_STORE))
		call->is_written = true;
}

/* A new block has no type, until the code has shown what it takes it for. */
static struct value best_of(struct analysis *analysis, u64 addr, const struct flow_state *state,
			    struct value value, struct place place)
{
	const struct pointer_call *call = call_of(analysis, place);

	if (value.base == VALUE_NUMBER && call && call->result.type)
		return value__add(call->result, value__constant(place.offset));
	return in_variable(analysis, addr, state, value);
}

static void add_call(struct analysis *analysis, const struct instruction *insn,
		     const struct flow_state *state)
{
	const u8 *args = analysis->arch.args;
	struct pointer_call *call = mem_set__findnew(&analysis->pointers->calls,
						     &(u64){ insn->addr + insn->decoded.length });

	if (IS_ERR(call))
		return;
	call->function = analysis->flow.entry;
	call->target = instruction__target(insn);
	call->run = analysis->flow.run;
	call->first_arg = analysis->places.regs[args[0]];
	for (int i = 0; i < NR_ARGS; i++)
		call->args[i] = best_of(analysis, insn->addr, state, state->regs[args[i]],
					analysis->places.regs[args[i]]);
}

static void add_access(struct analysis *analysis, const struct instruction *insn,
		       const struct flow_state *state)
{
	struct pointer_access *access = mem_set__findnew(&analysis->pointers->accesses,
							 &insn->addr);
	struct place place = places__address(&analysis->places, insn);

	if (!IS_ERR(access))
		*access = (struct pointer_access){
			.addr		= insn->addr,
			.function	= analysis->flow.entry,
			.run		= analysis->flow.run,
			.pointer	= best_of(analysis, insn->addr, state,
						  flow_state__address(state, insn), place),
			.place		= place,
			.size		= insn->effects.size[0],
			.op		= insn->decoded.operand[0].op,
		};
}

static void visit(struct flow *flow, const struct instruction *insn, const struct flow_state *state)
{
	struct analysis *analysis = container_of(flow, struct analysis, flow);

	if (insn->addr == flow->run)
		places__enter(&analysis->places, insn->addr);
	if (flow->typing)
		follow_results(analysis, insn, state);

	if (instruction__is_call(insn) || jumps_out(analysis, insn))
		add_call(analysis, insn, state);
	if (insn->decoded.flow != MEMSAMPLE_FLOW_NEXT && !instruction__is_call(insn))
		mem_set__append(&analysis->pointers->jumps, &(struct pointer_jump){
			.addr		= insn->addr,
			.target		= jumps_out(analysis, insn) ? 0 : instruction__target(insn),
			.is_always	= insn->decoded.flow != MEMSAMPLE_FLOW_BRANCH &&
					  !insn->effects.computed_jump,
		});
	/* A call through a table of functions reads that table. */
	if (insn->decoded.nr_operands && insn->decoded.flow != MEMSAMPLE_FLOW_CALL)
		add_access(analysis, insn, state);

	places__execute(&analysis->places, insn, &analysis->arch);
}

static void read_ranges(struct analysis *analysis, Dwarf_Die *function)
{
	size_t *nr = &analysis->flow.nr_ranges;
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;

	while (*nr < MAX_RANGES && (at = dwarf_ranges(function, at, &base, &start, &end)) > 0)
		analysis->ranges[(*nr)++] = (struct code_range){ start, end };
}

/* A call in Go keeps no register, and on x86 its arguments are in others than C's. */
static void call_like_go(struct step_arch *arch)
{
	arch->call_clobbers = ~(BIT_ULL(arch->sp) | BIT_ULL(arch->fp));
	memcpy(arch->args, arch->go_args, sizeof(arch->args));
}

static void follow(struct analysis *analysis, Dwarf_Die *function)
{
	analysis->arch = *analysis->flow.code->codes->arch;
	analysis->flow.arch = &analysis->arch;
	if (function && owner__language(function) == MEM_LANGUAGE_GO)
		call_like_go(&analysis->arch);

	mem_set__init(&analysis->locals, sizeof(struct local), sizeof(u64));
	if (function) {
		locals__list(&analysis->locals, function, analysis->types, &analysis->arch);
		analysis->typing = (struct flow_typing){ enter, before, kept, returned };
		analysis->flow.typing = &analysis->typing;
	}
	analysis->in_block = calloc(analysis->locals.nr + 1, sizeof(*analysis->in_block));
	if (analysis->in_block)
		flow__run(&analysis->flow);
	free(analysis->in_block);
	mem_set__exit(&analysis->locals);
}

static struct pointers *pointers__new(void)
{
	struct pointers *pointers = zalloc(sizeof(*pointers));

	if (!pointers)
		return NULL;
	mem_set__init(&pointers->functions, sizeof(struct function), sizeof(u64));
	mem_set__init(&pointers->accesses, sizeof(struct pointer_access), sizeof(u64));
	mem_set__init(&pointers->calls, sizeof(struct pointer_call), sizeof(u64));
	mem_set__init(&pointers->jumps, sizeof(struct pointer_jump), sizeof(struct pointer_jump));
	return pointers;
}

static const struct function *analyse(struct code *code, u64 addr)
{
	struct analysis analysis = { .flow = { .code = code, .visit = visit } };
	struct function *function;
	Dwarf_Die die;
	bool typed;
	u32 nr;

	if (!code->pointers)
		code->pointers = pointers__new();
	analysis.pointers = code->pointers;
	analysis.types = pointers__types(code->codes);
	if (!code->codes->arch || !analysis.pointers || !analysis.types)
		return NULL;

	/* A runtime library's types say nothing of the user's, and are slow to read. */
	typed = code->is_own && units__function(code__units(code), addr, &die);
	if (typed)
		read_ranges(&analysis, &die);
	else if (code__symbol(code, addr, analysis.ranges))
		analysis.flow.nr_ranges = 1;
	else
		return NULL;
	analysis.flow.ranges = analysis.ranges;
	analysis.flow.entry = analysis.ranges[0].start;

	nr = code->pointers->functions.nr;
	function = mem_set__findnew(&code->pointers->functions, &analysis.flow.entry);
	if (IS_ERR(function))
		return NULL;
	if (code->pointers->functions.nr > nr) {
		function->first_call = code->pointers->calls.nr;
		function->first_access = code->pointers->accesses.nr;
		function->first_jump = code->pointers->jumps.nr;
		follow(&analysis, typed ? &die : NULL);
		function->nr_jumps = code->pointers->jumps.nr - function->first_jump;
		function->nr_accesses = code->pointers->accesses.nr - function->first_access;
		function->nr_calls = code->pointers->calls.nr - function->first_call;
	}
	return function;
}

struct pointer_access *pointers__access(struct code *code, u64 addr)
{
	return analyse(code, addr) ? mem_set__find(&code->pointers->accesses, &addr) : NULL;
}

const struct pointer_call *pointers__call(struct code *code, u64 end)
{
	return analyse(code, end - 1) ? mem_set__find(&code->pointers->calls, &end) : NULL;
}

bool pointers__function(struct code *code, u64 addr, struct pointer_function *found)
{
	const struct function *function = analyse(code, addr);

	if (function)
		*found = (struct pointer_function){
			code,
			mem_set__entry(&code->pointers->accesses, function->first_access),
			mem_set__entry(&code->pointers->calls, function->first_call),
			mem_set__entry(&code->pointers->jumps, function->first_jump),
			function->nr_accesses, function->nr_calls, function->nr_jumps,
		};
	return function;
}

struct types *pointers__types(struct codes *codes)
{
	if (codes->types)
		return codes->types;
	codes->types = malloc(sizeof(*codes->types));
	if (codes->types)
		types__init(codes->types, codes->symbols);
	return codes->types;
}

void pointers__delete_types(struct codes *codes)
{
	if (codes->types)
		types__exit(codes->types);
	free(codes->types);
}

void pointers__delete(struct pointers *pointers)
{
	if (!pointers)
		return;
	mem_set__exit(&pointers->functions);
	mem_set__exit(&pointers->accesses);
	mem_set__exit(&pointers->calls);
	mem_set__exit(&pointers->jumps);
	free(pointers);
}
