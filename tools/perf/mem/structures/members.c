// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "mem/structures/members.h"

/* A step on the way down a type. */
struct node {
	const struct node *parent;		/* NULL at the structure's own type */
	const struct mem_member *member;	/* NULL there, and for an array's element */
	const struct mem_type *type;
	const char *name;
	u64 offset, size;
	int depth;
};

/* The steps from the structure's type to @field. */
static int depth_of(const struct mem_field *field)
{
	const struct mem_name *name = field->name;
	int last = name->record;

	while (last + 1 < name->nr_hops && !name->hops[last].type->is_whole)
		last++;
	return last - name->record;
}

static bool leads_through(const struct mem_field *field, const struct node *node)
{
	if (!field->name || depth_of(field) < node->depth)
		return false;
	for (; node->parent; node = node->parent) {
		if (field->name->hops[field->name->record + node->depth].member != node->member)
			return false;
	}
	return true;
}

static int add_leaf(struct mem_leaves *leaves, const struct node *node,
		    const struct mem_field *field)
{
	struct mem_leaf leaf = {
		.type = node->type, .offset = node->offset, .size = node->size, .field = field,
	};

	if (realloc_array_as_needed(leaves->entries, leaves->max, leaves->nr, NULL))
		return -ENOMEM;

	if (field)
		leaf.counts = field->counts;
	leaf.name = strdup(*node->name ? node->name :
			   *node->type->name ? node->type->name : "(unnamed)");
	leaves->entries[leaves->nr++] = leaf;
	return leaf.name ? 0 : -ENOMEM;
}

static int walk(struct mem_leaves *leaves, const struct mem_structure *structure,
		const struct node *node);

static int step(struct mem_leaves *leaves, const struct mem_structure *structure,
		const struct node *parent, const struct mem_member *member)
{
	char name[MEM_NAME_SIZE];
	struct node node = {
		.parent	= parent,
		.member	= member,
		.type	= member ? member->type : parent->type->element,
		.name	= name,
		.offset	= parent->offset + (member ? member->offset : 0),
		.size	= member ? member->size : parent->type->element->size,
		.depth	= parent->depth + 1,
	};

	/* An empty base class takes no room. */
	if (node.type->kind == MEM_TYPE_STRUCT && !node.type->nr_members && node.size <= 1)
		return 0;
	scnprintf(name, sizeof(name), "%s%s%s", parent->name,
		  member && member->name && *parent->name ? "." : "",
		  member ? member->name ?: "" : "[]");
	return walk(leaves, structure, &node);
}

/* Of an array, whether its elements have. */
static bool has_members(const struct mem_type *type)
{
	while (type->kind == MEM_TYPE_ARRAY)
		type = type->element;
	return type->kind == MEM_TYPE_STRUCT && !type->is_whole && type->nr_members;
}

/* A struct is always opened, and a union or an array only if there are samples inside. */
static int walk(struct mem_leaves *leaves, const struct mem_structure *structure,
		const struct node *node)
{
	const struct mem_type *type = node->type;
	const struct mem_field *here = NULL, *below = NULL;
	bool is_array = type->kind == MEM_TYPE_ARRAY, opens;
	int err = 0;

	for (const struct mem_field *field = structure->fields; field; field = field->next) {
		if (leads_through(field, node))
			*(depth_of(field) == node->depth ? &here : &below) = field;
	}
	opens = has_members(type) && (below || !(is_array || type->is_union));
	if (!opens)
		here = here ?: below;

	if (!node->parent)
		leaves->rest = here;
	else if (here || is_array || !opens)
		err = add_leaf(leaves, node, here);
	if (err || !opens)
		return err;

	if (is_array)
		return step(leaves, structure, node, NULL);
	for (size_t i = 0; !err && i < type->nr_members; i++)
		err = step(leaves, structure, node, &type->members[i]);
	return err;
}

static void find_holes(struct mem_leaves *leaves, u64 size)
{
	u64 end = 0;

	for (size_t i = 0; i < leaves->nr; i++) {
		struct mem_leaf *leaf = &leaves->entries[i];
		u64 next = i + 1 < leaves->nr ? leaf[1].offset : size;

		end = max(end, leaf->offset + leaf->size);
		leaf->hole = next > end ? next - end : 0;
	}
}

int mem_leaves__list(struct mem_leaves *leaves, const struct mem_structure *structure)
{
	const struct mem_type *type = structure->type;
	int err;

	*leaves = (struct mem_leaves){ .rest = structure->fields };
	if (!type)
		return 0;

	err = walk(leaves, structure, &(struct node){ .type = type, .name = "" });
	find_holes(leaves, type->size);
	return err;
}

void mem_leaves__exit(struct mem_leaves *leaves)
{
	for (size_t i = 0; i < leaves->nr; i++)
		free(leaves->entries[i].name);
	free(leaves->entries);
}

static int by_line(const void *a, const void *b)
{
	const struct mem_usage *left = a, *right = b;

	return strcmp(left->line.srcline ?: "", right->line.srcline ?: "") ?:
	       strcmp(left->line.function ?: "", right->line.function ?: "");
}

static int by_cost(const void *a, const void *b)
{
	double left = ((const struct mem_usage *)a)->counts.cost;
	double right = ((const struct mem_usage *)b)->counts.cost;

	return (left < right) - (left > right) ?: by_line(a, b);
}

int mem_field__usages(const struct mem_field *field, struct mem_names *names,
		      struct mem_usage **usages)
{
	const struct mem_instruction *instruction;
	struct mem_usage *past, *kept;
	int nr = 0;

	for (instruction = field->instructions; instruction; instruction = instruction->next)
		nr++;
	*usages = calloc(nr, sizeof(**usages));
	if (!*usages || !nr)
		return nr ? -ENOMEM : 0;

	past = *usages;
	for (instruction = field->instructions; instruction; instruction = instruction->next)
		*past++ = (struct mem_usage){ mem_names__line(names, &instruction->spot),
					      instruction->counts, instruction };

	qsort(*usages, nr, sizeof(**usages), by_line);
	kept = *usages;
	for (const struct mem_usage *usage = kept + 1; usage < past; usage++) {
		if (by_line(kept, usage)) {
			*++kept = *usage;
			continue;
		}
		mem_counts__merge(&kept->counts, &usage->counts);
		if (usage->counts.cost > kept->heaviest->counts.cost)
			kept->heaviest = usage->heaviest;
	}
	nr = kept + 1 - *usages;
	qsort(*usages, nr, sizeof(**usages), by_cost);
	return nr;
}

static bool is_older(const char *path, const struct stat *source)
{
	struct stat st;

	if (!path || stat(path, &st) || !S_ISREG(st.st_mode))
		return false;
	return st.st_mtim.tv_sec != source->st_mtim.tv_sec ?
	       st.st_mtim.tv_sec < source->st_mtim.tv_sec :
	       st.st_mtim.tv_nsec < source->st_mtim.tv_nsec;
}

/* A file that was edited since the build, or the recording, may have other text on that line. */
static FILE *open_source(const struct mem_usage *usage, const struct mem_reader *reader)
{
	struct stat source;

	if (!usage->line.file || stat(usage->line.file, &source) || !S_ISREG(source.st_mode) ||
	    is_older(usage->heaviest->spot.code->object->path, &source) ||
	    is_older(reader->data.path, &source))
		return NULL;
	return fopen(usage->line.file, "r");
}

char *mem_usage__source(const struct mem_usage *usage, const struct mem_reader *reader)
{
	FILE *file = open_source(usage, reader);
	char *line = NULL, *text = NULL;
	size_t size = 0;
	u32 number = 0;

	if (!file)
		return NULL;

	while (number < usage->line.number && getline(&line, &size, file) > 0)
		number++;
	if (number && number == usage->line.number) {
		strreplace(line, '\t', ' ');
		text = strdup(strim(line));
	}
	free(line);
	fclose(file);
	return text;
}
