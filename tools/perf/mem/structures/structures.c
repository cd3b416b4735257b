// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "mem/structures/structures.h"

/* A structure, a field or an instruction, by what tells it from the others in its pool. */
struct entry {
	struct entry_key {
		const struct mem_pool *pool __aligned(8);
		u64 parent, what;
	} key;
	void *item;
};

/* All that a name depends on, and the answer: naming takes far longer than a look-up. */
struct known_place {
	struct place_key {
		u64 ip;
		u64 offset;	/* in a block, or the address in a variable or its alignment */
		u64 block_size;
		u32 code, chain;
		u32 holder;		/* the block's stack, or else the mapping */
		u32 exact;
	} key;
	struct mem_instruction *instruction;
	u64 in_element, in_member, size;
};

struct user {
	u32 field, task;
	bool writes;
};

const char *mem_structure_kind__name(enum mem_structure_kind kind)
{
	static const char * const names[] = {
		[MEM_STRUCTURE_VARIABLE]	= "variable",
		[MEM_STRUCTURE_SITE]		= "site",
		[MEM_STRUCTURE_TYPE]		= "type",
		[MEM_STRUCTURE_STACK]		= "stack",
		[MEM_STRUCTURE_UNNAMED]		= "unnamed",
	};

	return names[kind];
}

void mem_structures__init(struct mem_structures *structures, struct mem_reader *reader,
			  struct mem_names *names)
{
	*structures = (struct mem_structures){ .reader = reader, .names = names };
	mem_set__init(&structures->by_key, sizeof(struct entry), sizeof(struct entry_key));
	mem_set__init(&structures->places, sizeof(struct known_place), sizeof(struct place_key));
	mem_set__init(&structures->users, sizeof(struct user), sizeof(u64));
}

void mem_structures__exit(struct mem_structures *structures)
{
	for (size_t i = 0; i < structures->fields.nr; i++)
		free(((struct mem_field *)structures->fields.items[i])->name);
	mem_pool__exit(&structures->structures);
	mem_pool__exit(&structures->fields);
	mem_pool__exit(&structures->instructions);
	mem_set__exit(&structures->by_key);
	mem_set__exit(&structures->places);
	mem_set__exit(&structures->users);
}

/* A new item is zeroed but for its id. Returns NULL if memory runs out. */
static void *find_item(struct mem_structures *structures, struct mem_pool *pool, size_t size,
		       u64 parent, u64 what)
{
	struct entry_key key;
	struct entry *entry;

	memset(&key, 0, sizeof(key));
	key.pool = pool;
	key.parent = parent;
	key.what = what;
	entry = mem_set__findnew(&structures->by_key, &key);
	if (IS_ERR(entry))
		return NULL;
	entry->item = entry->item ?: mem_pool__new(pool, size);
	return entry->item;
}

/* Saved registers and return addresses have no type in the source. perf report calls them this. */
static const struct mem_type stack_operation = { .name = "(stack operation)", .size = sizeof(u64) };

static bool is_stack(const struct mem_mapping *mapping)
{
	return mapping->use == MEM_USE_THREAD_STACK || !strcmp(mapping->object->name, "[stack]");
}

/* The stack of a goroutine, or of a thread that was attached to, is in no mapping of its own. */
static const char *stack_name(struct mem_structures *structures, const struct mem_spot *spot)
{
	if (is_stack(spot->mapping))
		return mem_mapping__label(spot->mapping);
	if (!structures->splits_stacks || !spot->exact ||
	    !mem_names__extent(structures->names, spot).on_stack)
		return NULL;
	return mem_symbols__is_go(&structures->reader->symbols, spot->code) ? "[goroutine stack]" :
									      "[thread stack]";
}

/* @variable and @name may be NULL. */
static struct mem_structure *find_structure(struct mem_structures *structures,
					    const struct mem_spot *spot, const char *variable,
					    const struct mem_name *name)
{
	const char *stack = stack_name(structures, spot);
	struct mem_structure *structure, new = {
		.kind	= stack ? MEM_STRUCTURE_STACK : MEM_STRUCTURE_UNNAMED,
		.name	= stack ?: mem_mapping__label(spot->mapping),
	};

	if (name && name->hops->type == &stack_operation) {
		new.kind = MEM_STRUCTURE_STACK;
	} else if (spot->heap) {
		new.origin = mem_heap__origin(&structures->reader->symbols, spot->heap);
		if (!new.origin)
			return NULL;
		new.kind = MEM_STRUCTURE_SITE;
		new.name = new.origin->site->name;
	} else if (variable) {
		new.kind = MEM_STRUCTURE_VARIABLE;
		new.name = variable;
	} else if (name && (new.kind != MEM_STRUCTURE_STACK || name->type)) {
		new.kind = MEM_STRUCTURE_TYPE;
		new.name = name->object;
	} else if (!structures->splits_stacks) {
		name = NULL;
	}
	new.type = name ? name->hops[name->record].type : NULL;

	structure = find_item(structures, &structures->structures, sizeof(*structure),
			      (uintptr_t)new.type, mem_hash_text(new.kind + 1, new.name));
	if (structure && !structure->name) {
		new.id = structure->id;
		*structure = new;
	}
	return structure;
}

static struct mem_field *find_field(struct mem_structures *structures,
				    struct mem_structure *structure, const struct mem_name *name)
{
	struct mem_field *field;
	u64 path = 0, offset = 0;

	for (int i = name ? name->record + 1 : 0; name && i < name->nr_hops; i++) {
		const struct mem_member *member = name->hops[i].member;

		/* What is inside a library's object is its own business. */
		if (name->hops[i - 1].type->is_whole)
			break;
		path = mem_hash(path, (uintptr_t)member);
		offset += member ? member->offset : 0;
	}

	field = find_item(structures, &structures->fields, sizeof(*field), structure->id, path);
	if (!field || field->structure)
		return field;

	field->structure = structure;
	field->next = structure->fields;
	structure->fields = field;
	if (!name)
		return field;

	field->offset = offset;
	field->size = name->size;
	field->name = memdup(name, sizeof(*name));
	return field->name ? field : NULL;
}

static struct mem_instruction *find_instruction(struct mem_structures *structures,
						struct mem_field *field,
						const struct mem_spot *spot)
{
	struct mem_instruction *instruction;

	instruction = find_item(structures, &structures->instructions, sizeof(*instruction),
				(u64)field->id << 32 | spot->code->id,
				mem_hash(mem_hash(0, spot->ip), spot->chain));
	if (instruction && !instruction->field) {
		instruction->field = field;
		instruction->spot = *spot;
		instruction->next = field->instructions;
		field->instructions = instruction;
	}
	return instruction;
}

static bool name_stack_operation(struct mem_structures *structures, const struct mem_spot *spot,
				 struct mem_name *name)
{
	struct mem_extent extent;

	if (!structures->splits_stacks)
		return false;

	/* The stack of a thread that was attached to may not be known as one. */
	extent = mem_names__extent(structures->names, spot);
	if (!extent.is_stack_operation || !(is_stack(spot->mapping) || extent.on_stack))
		return false;

	*name = (struct mem_name){
		.start = spot->vaddr, .size = stack_operation.size,
		.hops = { { .type = &stack_operation } }, .nr_hops = 1,
	};
	return true;
}

static int learn_place(struct mem_structures *structures, const struct mem_spot *spot,
		       const char *variable, struct known_place *known)
{
	struct mem_structure *structure;
	struct mem_field *field;
	struct mem_name name;
	bool named = !structures->no_members && spot->vaddr &&
		     (name_stack_operation(structures, spot, &name) ||
		      mem_names__find(structures->names, spot, &name));

	structure = find_structure(structures, spot, variable, named ? &name : NULL);
	if (!structure)
		return -ENOMEM;

	field = find_field(structures, structure, structure->type ? &name : NULL);
	known->instruction = field ? find_instruction(structures, field, spot) : NULL;
	if (structure->type) {
		known->in_element = name.hops[name.record].offset;
		known->in_member = spot->vaddr - name.start;
		known->size = name.size;
	}
	return known->instruction ? 0 : -ENOMEM;
}

int mem_structures__find(struct mem_structures *structures, const struct mem_sample *sample,
			 struct mem_place *place)
{
	struct mem_spot spot = mem_sample__spot(sample, structures->reader);
	struct place_key key = {
		.ip	= sample->ip,
		.code	= sample->code,
		.chain	= sample->chain,
		.holder	= sample->mapping,
		.exact	= sample->exact,
	};
	const char *variable = NULL;
	struct known_place *known;
	u64 offset;

	if (spot.heap) {
		key.offset = spot.vaddr - spot.heap->start;
		key.block_size = spot.heap->size + 1;
		key.holder = spot.heap->stack->id;
	} else if (spot.vaddr) {
		variable = mem_symbols__variable(&structures->reader->symbols, spot.mapping,
						 spot.vaddr, &offset);
		key.offset = variable ? spot.vaddr : spot.vaddr % MALLOC_ALIGN;
	}

	known = mem_set__findnew(&structures->places, &key);
	if (IS_ERR(known))
		return PTR_ERR(known);
	if (!known->instruction && learn_place(structures, &spot, variable, known))
		return -ENOMEM;

	*place = (struct mem_place){
		.field		= known->instruction->field,
		.instruction	= known->instruction,
		.element	= spot.vaddr - known->in_element,
		.start		= spot.vaddr - known->in_member,
		.size		= known->size,
	};
	return 0;
}

int mem_structures__add(struct mem_structures *structures, const struct mem_sample *sample,
			float cost, struct mem_place *place)
{
	int err = mem_structures__find(structures, sample, place);
	struct user *user, key = {};
	u32 nr = structures->users.nr;

	if (err)
		return err;

	key.field = place->field->id;
	key.task = mem_reader__thread(structures->reader, sample->thread)->task;
	user = mem_set__findnew(&structures->users, &key);
	if (IS_ERR(user))
		return PTR_ERR(user);

	place->field->nr_threads += structures->users.nr - nr;
	if (sample->op == MEM_OP_STORE && !user->writes) {
		user->writes = true;
		place->field->nr_writers++;
	}
	mem_counts__add(&place->instruction->counts, sample, cost);
	mem_counts__add(&place->field->counts, sample, cost);
	mem_counts__add(&place->field->structure->counts, sample, cost);
	return 0;
}
