// SPDX-License-Identifier: GPL-2.0
/* Asks perf's data type profiling, which knows the instructions of x86 only. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/err.h>
#include <linux/string.h>
#include "dwarf-regs.h"
#include "util/annotate.h"
#include "util/annotate-data.h"
#include "util/disasm.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/evlist.h"
#include "util/hist.h"
#include "util/map.h"
#include "util/session.h"
#include "util/strbuf.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "mem/resolve/members.h"
#include "mem/resolve/symbols.h"

struct instruction {
	struct instruction_key {
		u64 object, offset;
	} key;
	struct mem_member member;
};

int mem_members__init(struct mem_members *members, bool everywhere)
{
	mem_set__init(&members->by_ip, sizeof(struct instruction), sizeof(struct instruction_key));
	members->everywhere = everywhere;

	annotation_options__init();
	annotate_opts.annotate_src = false;
	annotate_opts.show_linenr = false;
	symbol_conf.annotate_data_member = true;
	return hists__init() ?: symbol__annotation_init();
}

void mem_members__exit(struct mem_members *members)
{
	struct instruction *instructions = members->by_ip.entries;

	for (u32 i = 0; i < members->by_ip.nr; i++)
		free(instructions[i].member.path);
	mem_set__exit(&members->by_ip);
	annotation_options__exit();
}

static struct disasm_line *instruction_at(struct list_head *lines, s64 offset)
{
	struct disasm_line *line;

	list_for_each_entry(line, lines, al.node) {
		if (line->al.offset == offset)
			return line;
	}
	return NULL;
}

static bool find_operand(struct arch *arch, struct disasm_line *line, struct annotated_op_loc *op)
{
	struct annotated_insn_loc operands;
	struct annotated_op_loc *operand;
	int i;

	if (annotate_get_insn_location(arch, line, &operands) < 0)
		return false;

	for_each_insn_op_loc(&operands, i, operand) {
		if (operand->mem_ref) {
			*op = *operand;
			return true;
		}
	}
	return false;
}

/* The register that @line sets, which is its last operand; or a negative number. */
static int result_of(const struct disasm_line *line)
{
	const char *name = line->ins.name, *last = line->ops.raw ?: "";

	if (strstarts(name, "cmp") || strstarts(name, "test") || strstarts(name, "push"))
		return -1;

	for (const char *c = last; *c && !isspace(*c); c++)
		last = *c == ',' ? c + 1 : last;
	return *last == '%' && !strchr(last, ')') ? get_dwarf_regnum(last, 0) : -1;
}

/* If @line only adds a constant to a pointer, restates @op as it was before. */
static bool undo(const struct disasm_line *line, struct annotated_op_loc *op)
{
	const char *name = line->ins.name;
	char *source = line->ops.raw;
	s64 addend = strtoull(source + (*source == '$'), &source, 0);
	int reg = op->reg1;

	if (!strcmp(name, "lea") && *source == '(' && source[strcspn(source, ",)")] == ')')
		reg = get_dwarf_regnum(source + 1, 0);
	else if (!strcmp(name, "mov") && *line->ops.raw == '%')
		reg = get_dwarf_regnum(source, 0);
	else if (!strcmp(name, "sub") && *line->ops.raw == '$')
		addend = -addend;
	else if (strcmp(name, "add") || *line->ops.raw != '$')
		return false;

	if (reg < 0 || reg == DWARF_REG_PC)
		return false;
	op->reg1 = reg;
	op->offset += addend;
	return true;
}

/*
 * A compiler often works out a member's address first, above all for an atomic
 * operation, and perf loses a type in that sum or keeps the wrong offset. Goes
 * back to where a register still pointed at the structure itself, and notes in
 * @op->multi_regs if a variable was added to it before that.
 */
static struct disasm_line *before_sums(struct list_head *lines, struct disasm_line *access,
				       struct annotated_op_loc *op)
{
	struct disasm_line *line = access, *earliest = access;

	list_for_each_entry_continue_reverse(line, lines, al.node) {
		if (line->al.offset < 0 || !line->ins.name)
			continue;
		/* A call's result is in register 0. */
		if (ins__is_ret(&line->ins) || (ins__is_call(&line->ins) && !op->reg1))
			break;
		if (result_of(line) != op->reg1)
			continue;
		if (!undo(line, op)) {
			if (!op->multi_regs && !strstarts(line->ins.name, "mov")) {
				op->multi_regs = true;
				op->reg2 = op->reg1;
			}
			break;
		}
		earliest = line;
	}
	return earliest;
}

static struct annotated_data_type *find_type(struct data_loc_info *query, struct evsel *evsel)
{
	struct symbol *function = query->ms->sym;
	struct disasm_line *line;
	struct list_head *lines;

	if (symbol__annotate(query->ms, evsel, &query->arch))
		return NULL;

	lines = &symbol__annotation(function)->src->source;
	line = instruction_at(lines, query->ip - function->start);
	if (!line || !find_operand(query->arch, line, query->op) || query->op->reg1 < 0)
		return NULL;

	if (query->op->reg1 == DWARF_REG_PC)
		query->var_addr = annotate_calc_pcrel(query->ms, query->ip, query->op->offset,
						      line);
	else
		query->ip = function->start + before_sums(lines, line, query->op)->al.offset;
	return find_data_type(query);
}

static struct annotated_member *child_at(struct annotated_member *parent, int offset)
{
	struct annotated_member *child;

	list_for_each_entry(child, &parent->children, node) {
		if (offset >= child->offset && offset - child->offset < child->size)
			return child;
	}
	return NULL;
}

static struct mem_member member_at(struct annotated_member *type, int offset, bool indexed)
{
	struct annotated_member *member = type;
	struct strbuf path = STRBUF_INIT;

	while ((member = child_at(member, offset))) {
		if (member->var_name)
			strbuf_addf(&path, ".%s", member->var_name);
		/* An index either moves within this array, or from one structure to the next. */
		indexed &= !member->type_name || !strchr(member->type_name, '[');
	}

	return (struct mem_member){
		.type	= type->type_name,
		.path	= strbuf_detach(&path, NULL),
		.offset	= offset,
		.stride	= indexed ? type->size : 0,
	};
}

static struct mem_member look_up(struct mem_symbols *symbols, struct mem_mapping *code, u64 ip)
{
	struct perf_session *session = symbols->session;
	bool kernel = code->object->kind == MEM_OBJECT_KERNEL;
	struct annotated_data_type *type;
	struct annotated_op_loc op;
	struct map_symbol ms = {};
	struct data_loc_info query = {
		.ms = &ms,
		.op = &op,
		.cpumode = kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
	};

	ms.sym = mem_symbols__locate(symbols, code, ip, &ms.map, &query.ip);
	if (ms.sym)
		query.di = mem_symbols__debug_info(symbols, map__dso(ms.map));
	if (!query.di)
		return (struct mem_member){};

	query.thread = machine__findnew_thread(&session->machines.host, code->process->pid,
					       code->process->pid);
	if (!query.thread)
		return (struct mem_member){};
	ms.maps = thread__maps(query.thread);
	type = find_type(&query, evlist__first(session->evlist));
	thread__put(query.thread);

	return type ? member_at(&type->self, query.type_offset, op.multi_regs) :
		      (struct mem_member){};
}

const struct mem_member *mem_members__find(struct mem_members *members, struct mem_symbols *symbols,
					   struct mem_mapping *code, u64 ip, u64 offset)
{
	struct instruction_key key = { code->object->id, mem_mapping__offset(code, ip) };
	struct mem_member *member;
	struct instruction *instruction;
	u32 nr = members->by_ip.nr;

	if (!members->everywhere && !mem_symbols__has_debug_info(symbols, code))
		return NULL;

	instruction = mem_set__findnew(&members->by_ip, &key);
	if (IS_ERR(instruction))
		return NULL;

	member = &instruction->member;
	if (members->by_ip.nr > nr &&
	    !strcmp(perf_env__arch(&symbols->session->header.env), "x86"))
		*member = look_up(symbols, code, ip);

	/* Nothing tells where an array begins, but a mapping may begin with one. */
	if (member->stride && offset % member->stride != member->offset)
		return NULL;
	return member->path ? member : NULL;
}
