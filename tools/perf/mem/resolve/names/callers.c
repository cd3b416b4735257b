// SPDX-License-Identifier: GPL-2.0
/* Steps out of library code, inlined or called, to the user's own line. */
#include <string.h>
#include <linux/kernel.h>
#include "util/mem/own-code.h"
#include "util/symbol.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/names/callers.h"
#include "mem/resolve/names/names.h"
#include "mem/resolve/types/owner.h"
#include "mem/resolve/names/pointers.h"
#include "mem/resolve/names/state.h"
#include "mem/resolve/units.h"

/* Finds the innermost line of the user's at @addr. */
static bool own_scope(struct code *code, u64 addr, struct scope *own)
{
	struct scope scopes[MAX_SCOPES];
	int nr = code->is_own ? units__scopes(code__units(code), addr, scopes, MAX_SCOPES) : 0;

	for (int i = 0; i < nr; i++) {
		const char *outermost = scopes[nr - 1].declared_in;

		if (!scopes[i].file || !scopes[i].line || !own_code__is_source(scopes[i].file))
			continue;
		*own = scopes[i];
		/* The symbol will do, unless it is a library's that has the user's inlined. */
		if (i == nr - 1 || !outermost || own_code__is_source(outermost))
			own->name = NULL;
		return true;
	}
	return false;
}

static bool is_own_at(struct code *code, u64 addr)
{
	struct symbol *symbol = code && code->is_own ? code__symbol(code, addr, NULL) : NULL;
	Dwarf_Die function;

	if (!symbol)
		return false;
	if (units__function(code__units(code), addr, &function))
		return own_scope(code, addr, &(struct scope){});
	/* What is linked statically is mostly reserved names. */
	return own_code__is_function(symbol->name) && *symbol->name != '_' &&
	       strncmp(symbol->name, "pthread_", 8) && !strstr(symbol->name, "@plt");
}

/* The C library has one body of code for these, under one of the names. */
static bool is_copy(const char *name)
{
	return strstr(name, "memcpy") || strstr(name, "memmove") || strstr(name, "mempcpy");
}

/* Whether @call is to "memmove@plt", where @callee is "__memmove_avx_unaligned". */
static bool leads_to(struct code *code, const struct pointer_call *call, const char *callee)
{
	struct symbol *symbol = call->target ? code__symbol(code, call->target, NULL) : NULL;

	if (!symbol)
		return false;
	return (is_copy(callee) && is_copy(symbol->name)) ||
	       memmem(callee, strlen(callee), symbol->name, strcspn(symbol->name, "@"));
}

/* Sets @caller->end if its function has just one call to @callee. */
static void find_only_call(struct caller *caller, const char *callee)
{
	struct pointer_function function;
	u32 found = 0;

	if (!callee || !pointers__function(caller->code, caller->function, &function))
		return;
	for (u32 i = 0; i < function.nr_calls; i++) {
		if (leads_to(caller->code, &function.calls[i], callee))
			caller->end = found++ ? 0 : function.calls[i].end;
	}
}

bool caller__find(struct caller *caller, struct codes *codes, const struct chain *chain,
		  const struct mem_spot *spot)
{
	const char *callee = mem_symbols__function(codes->symbols, spot->code, spot->ip);

	for (int i = 0; i < MAX_CALLERS && chain->frames[i].code; i++) {
		const struct chain_frame *frame = &chain->frames[i];
		const struct pointer_call *call;
		struct code *code;
		u64 addr;

		code = codes__find(codes, frame->code, frame->ip - 1, &addr);
		if (!is_own_at(code, addr)) {
			callee = mem_symbols__function(codes->symbols, frame->code, frame->ip - 1);
			continue;
		}

		*caller = (struct caller){ code, addr, addr + 1 };
		call = pointers__call(code, addr + 1);
		/* A tail call, or a callee without a frame pointer, hides the nearest caller. */
		if (call && call->target && is_own_at(code, call->target)) {
			*caller = (struct caller){ code, call->target, 0 };
			find_only_call(caller, callee);
		}
		return true;
	}
	return false;
}

static struct mem_line own_line(struct mem_names *names, struct code *code, u64 addr, bool is_exact)
{
	struct symbol *symbol = code__symbol(code, addr, NULL);
	struct mem_line line = { .function = symbol ? symbol->name : NULL, .own = true };
	struct mem_symbols *symbols = names->codes.symbols;
	Dwarf_Die function;
	struct scope scope;

	if (is_exact && units__function(code__units(code), addr, &function) &&
	    own_scope(code, addr, &scope)) {
		line.function = scope.name ?: line.function;
		line.srcline = mem_symbols__line(symbols, &scope);
		line.file = mem_symbols__path(symbols, die__folder(&function), scope.file);
		line.number = scope.line;
		line.language = owner__language(&function);
	}
	return line;
}

static struct mem_line find_line(struct mem_names *names, const struct mem_spot *spot)
{
	struct mem_symbols *symbols = names->codes.symbols;
	const struct chain *chain = chains__find(&names->chains, spot->chain);
	struct caller caller;
	struct mem_line line;
	struct code *code;
	u64 addr = 0;
	bool own;

	code = codes__find(&names->codes, spot->code, spot->ip, &addr);
	own = spot->code->object->kind != MEM_OBJECT_KERNEL && is_own_at(code, addr);
	if (own) {
		line = own_line(names, code, addr, /*is_exact=*/true);
		if (line.srcline)
			return line;
	} else if (caller__find(&caller, &names->codes, chain, spot)) {
		return own_line(names, caller.code, caller.end ? caller.end - 1 : caller.function,
				/*is_exact=*/caller.end);
	}

	return (struct mem_line){
		.function = mem_symbols__function(symbols, spot->code, spot->ip),
		.srcline = mem_symbols__srcline(symbols, spot->code, spot->ip),
		.own = own,
	};
}

struct mem_line mem_names__line(struct mem_names *names, const struct mem_spot *spot)
{
	struct line_key key = { code_key(spot->code, spot->ip), spot->chain };
	u32 nr = names->lines.nr;
	struct known_line *known = mem_set__findnew(&names->lines, &key);

	if (IS_ERR(known))
		return (struct mem_line){};
	if (names->lines.nr > nr)
		known->line = find_line(names, spot);
	return known->line;
}

int mem_names__callers(struct mem_names *names, const struct mem_spot *spot,
		       struct mem_line *lines, int max)
{
	const struct chain *chain = chains__find(&names->chains, spot->chain);
	const char *first = mem_names__line(names, spot).srcline;
	int nr = 0;

	for (int i = 0; nr < max && i < MAX_CALLERS && chain->frames[i].code; i++) {
		const struct chain_frame *frame = &chain->frames[i];
		struct code *code;
		u64 addr;

		code = codes__find(&names->codes, frame->code, frame->ip - 1, &addr);
		if (!is_own_at(code, addr))
			continue;
		lines[nr] = own_line(names, code, addr, /*is_exact=*/true);
		nr += nr || !first || lines[nr].srcline != first;
	}
	return nr;
}
