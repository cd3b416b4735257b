// SPDX-License-Identifier: GPL-2.0
#include "util/event.h"
#include "util/mem/compat.h"
#include "util/sample.h"
#include "mem/resolve/names/chains.h"
#include "mem/resolve/names/unwind.h"

struct builder {
	struct chain chain;
	int nr;
	const struct mem_access *access;
	mem_code_fn code_at;
	void *priv;
};

void chains__init(struct chains *chains)
{
	mem_set__init(&chains->set, sizeof(struct chain), sizeof(struct chain));
}

void chains__exit(struct chains *chains)
{
	mem_set__exit(&chains->set);
}

static struct mem_mapping *mapping_at(struct builder *builder, u64 ip)
{
	struct mem_mapping *code = builder->code_at(builder->priv, builder->access, ip);

	return code && code->object->kind == MEM_OBJECT_FILE ? code : NULL;
}

/* Returns its mapping, or NULL if the chain ends here. */
static struct mem_mapping *add_frame(struct builder *builder, u64 ip)
{
	struct mem_mapping *code = builder->nr < MAX_CALLERS ? mapping_at(builder, ip) : NULL;

	if (code)
		builder->chain.frames[builder->nr++] = (struct chain_frame){ code, ip };
	return code;
}

static void add_unwound(struct builder *builder, struct codes *codes)
{
	const struct mem_access *access = builder->access;
	struct mem_mapping *code;
	struct unwind unwind;

	if (!unwind__start(&unwind, codes, access->sample))
		return;
	code = access->kernel_mode ? add_frame(builder, unwind.ip) : mapping_at(builder, unwind.ip);
	while (code && unwind__step(&unwind, code))
		code = add_frame(builder, unwind.ip);
}

static bool starts_user_part(u64 entry)
{
	return entry == PERF_CONTEXT_USER || entry == PERF_CONTEXT_USER_DEFERRED;
}

static void add_recorded(struct builder *builder, const struct ip_callchain *callchain)
{
	u64 i = 0;

	while (i < callchain->nr && !starts_user_part(callchain->ips[i++]))
		;
	/* The first is where user code was, which is no caller unless the kernel ran. */
	if (builder->nr || !builder->access->kernel_mode)
		i++;
	/* arm64's link register may have given the next already. */
	if (builder->nr && i < callchain->nr &&
	    callchain->ips[i] == builder->chain.frames[builder->nr - 1].ip)
		i++;

	while (i < callchain->nr && add_frame(builder, callchain->ips[i]))
		i++;
}

u32 chains__add(struct chains *chains, struct codes *codes, const struct mem_access *access,
		mem_code_fn code_at, void *priv)
{
	struct builder builder = { .access = access, .code_at = code_at, .priv = priv };
	const struct perf_sample *sample = access->sample;
	struct chain *chain;

	add_unwound(&builder, codes);
	if (sample->callchain && !sample->user_stack.size)
		add_recorded(&builder, sample->callchain);
	if (!builder.nr)
		return 0;

	chain = mem_set__findnew(&chains->set, &builder.chain);
	return IS_ERR(chain) ? 0 : chain - (struct chain *)chains->set.entries + 1;
}

const struct chain *chains__find(const struct chains *chains, u32 id)
{
	static const struct chain none;

	return id ? mem_set__entry(&chains->set, id - 1) : &none;
}
