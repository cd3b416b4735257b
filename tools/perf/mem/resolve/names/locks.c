// SPDX-License-Identifier: GPL-2.0
/*
 * Much of the work is done in static functions, which a stripped library has no
 * symbols for. So start at the exported ones, and see where their argument goes.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/dso.h"
#include "util/symbol.h"
#include "mem/resolve/code/flow.h"
#include "mem/resolve/names/locks.h"

/* In place of a size. */
enum { MUTEX = 1, UNSIZED };

static const struct family {
	const char *prefix;
	const char *type;
	u8 size;
	bool waits_with_mutex;
} families[] = {
	{ "pthread_mutex_",	"pthread_mutex_t",	MUTEX,		false },
	{ "pthread_rwlock_",	"pthread_rwlock_t",	56,		false },
	{ "pthread_cond_",	"pthread_cond_t",	48,		true },
	{ "pthread_spin_",	"pthread_spinlock_t",	4,		false },
	{ "pthread_barrier_",	"pthread_barrier_t",	32,		false },
	{ "sem_",		"sem_t",		32,		false },
	{ "new_sem_",		"sem_t",		32,		false },
	{ "lll_lock_",		NULL,			UNSIZED,	false },
};

static const char * const verbs[] = {
	"lock", "trylock", "timedlock", "clocklock", "unlock", "rdlock", "tryrdlock",
	"timedrdlock", "clockrdlock", "wrlock", "trywrlock", "timedwrlock", "clockwrlock",
	"wait", "trywait", "timedwait", "clockwait", "wait_private", "signal", "broadcast",
	"post", "init",
};

/* Where a pointer is in a lock. All zeros if it is in none. */
struct in_lock {
	u16 size, family;
	u32 offset;
};

struct lock_call {
	u64 function;
	struct in_lock args[NR_ARGS];
	u64 is_helper;		/* called by a lock function, and perhaps by others too */
};

struct lock_access {
	u64 addr;
	struct in_lock at;
};

struct locks {
	struct mem_set accesses;
};

struct search {
	struct flow flow;
	struct locks *locks;
	struct mem_set calls;
	struct lock_call call;
	struct code_range range;
	u64 offsets;		/* a bit for each that the function accesses */
	bool recording;
};

static bool is_verb(const char *name)
{
	size_t length = strcspn(name, "@");

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		if (strlen(verbs[i]) == length && !strncmp(name, verbs[i], length))
			return true;
	}
	return false;
}

/* Of a function's aliases, perf may have kept any: "__GI___pthread_mutex_lock". */
static const struct family *family_of(const char *name)
{
	name += strspn(name, "_");
	if (strstarts(name, "GI_"))
		name += strspn(name + 2, "_") + 2;

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		size_t length = strlen(families[i].prefix);

		if (!strncmp(name, families[i].prefix, length) && is_verb(name + length))
			return &families[i];
	}
	return NULL;
}

static struct in_lock locate(const struct search *search, const struct value *value)
{
	struct in_lock at = value->arg ? search->call.args[value->arg - 1] : (struct in_lock){};
	u64 offset = at.offset + value->arg_offset;

	at.offset = offset;
	return offset < at.size ? at : (struct in_lock){};
}

static void add_helper(struct search *search, u64 function, const struct flow_state *state)
{
	const struct step_arch *arch = search->flow.code->codes->arch;
	struct lock_call call = { .function = function, .is_helper = true };
	bool gets_lock = false;

	for (int i = 0; i < NR_ARGS; i++) {
		call.args[i] = locate(search, &state->regs[arch->args[i]]);
		gets_lock |= call.args[i].size;
	}
	if (gets_lock)
		mem_set__findnew(&search->calls, &call);
}

static void add_access(struct search *search, u64 addr, struct in_lock at)
{
	struct lock_access *access = mem_set__findnew(&search->locks->accesses, &addr);

	if (IS_ERR(access))
		return;
	if (access->at.size && memcmp(&access->at, &at, sizeof(at)))
		at = (struct in_lock){ .size = UNSIZED };
	access->at = at;
}

static void visit(struct flow *flow, const struct instruction *insn, const struct flow_state *state)
{
	struct search *search = container_of(flow, struct search, flow);
	struct value address = flow_state__address(state, insn);
	struct in_lock at = locate(search, &address);

	if (at.size)
		search->offsets |= BIT_ULL(at.offset);
	if (!search->recording)
		return;
	if (at.size)
		add_access(search, insn->addr, at);
	if (insn->decoded.flow == MEMSAMPLE_FLOW_CALL)
		add_helper(search, instruction__target(insn), state);
}

static void search_call(struct search *search)
{
	search->flow.entry = search->call.function;
	search->flow.ranges = &search->range;
	search->flow.nr_ranges = !!code__symbol(search->flow.code, search->flow.entry,
						&search->range);
	search->offsets = 0;

	/* A helper that knows just one word, such as an atomic add, serves others too. */
	search->recording = !search->call.is_helper;
	flow__run(&search->flow);
	if (!search->recording && (search->offsets & (search->offsets - 1))) {
		search->recording = true;
		flow__run(&search->flow);
	}
}

static void add_exported(struct search *search, const struct symbol *symbol)
{
	const struct family *family = family_of(symbol->name);
	struct code *code = search->flow.code;
	struct lock_call call = { .function = symbol->start - code->to_file };
	/* musl's has the same size everywhere. */
	u32 mutex = strstr(dso__short_name(code->dso), "musl") ? 40 : code->codes->arch->mutex_size;

	if (!family || strstr(symbol->name, "@plt"))
		return;
	call.args[0].size = family->size == MUTEX ? mutex : family->size;
	call.args[0].family = family - families;
	if (family->waits_with_mutex && strstr(symbol->name, "wait"))
		call.args[1].size = mutex;
	mem_set__findnew(&search->calls, &call);
}

static struct locks *locks__new(struct code *code)
{
	struct search search = { .flow = { .code = code, .leaves = true, .visit = visit } };
	struct symbol *symbol;
	struct rb_node *node;

	search.locks = zalloc(sizeof(*search.locks));
	if (!search.locks)
		return NULL;
	mem_set__init(&search.locks->accesses, sizeof(struct lock_access), sizeof(u64));
	mem_set__init(&search.calls, sizeof(struct lock_call), sizeof(struct lock_call));

	dso__for_each_symbol(code->dso, symbol, node)
		add_exported(&search, symbol);
	for (u32 i = 0; i < search.calls.nr; i++) {
		memcpy(&search.call, mem_set__entry(&search.calls, i), sizeof(search.call));
		search_call(&search);
	}
	mem_set__exit(&search.calls);
	return search.locks;
}

void locks__find(struct code *code, u64 addr, struct mem_extent *extent)
{
	struct lock_access *access;

	if (!code->locks)
		code->locks = locks__new(code);
	access = code->locks ? mem_set__find(&code->locks->accesses, &addr) : NULL;
	if (!access)
		return;

	extent->in_lock = true;
	if (access->at.size != UNSIZED) {
		extent->lock_size = access->at.size;
		extent->lock_type = families[access->at.family].type;
		extent->lock_offset = access->at.offset;
	}
}

u32 locks__taken_by(struct code *code, u64 function)
{
	struct symbol *symbol = function ? code__symbol(code, function, NULL) : NULL;
	const struct family *family = symbol ? family_of(symbol->name) : NULL;

	if (!family)
		return 0;
	return family->size == MUTEX ? code->codes->arch->mutex_size : family->size;
}

void locks__delete(struct locks *locks)
{
	if (locks)
		mem_set__exit(&locks->accesses);
	free(locks);
}
