// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/resolve/names/path.h"

/* A template's name may be endless, and must leave room for the members. */
#define MAX_ROOT	(MEM_NAME_SIZE / 2)

static void append(char *text, const char *first, const char *second)
{
	size_t length = strlen(text);

	scnprintf(text + length, MEM_NAME_SIZE - length, "%s%s", first, second);
}

static void append_index(char *text, s64 index)
{
	char digits[24] = "]";

	if (index != ANY_INDEX)
		scnprintf(digits, sizeof(digits), "%lld]", (long long)index);
	append(text, "[", digits);
}

static void add_hop(struct mem_name *name, const struct hop *hop)
{
	if (hop->name) {
		append(name->text, ".", hop->name);
		append(name->key, ".", hop->name);
		append(name->member, *name->member ? "." : "", hop->name);
	} else if (hop->is_element) {
		append_index(name->text, hop->index);
		append_index(name->key, ANY_INDEX);
		if (*name->member)
			append_index(name->member, ANY_INDEX);
	}
}

/* Passes over what a library has put around the user's type, such as a reference count. */
static const struct hop *root_of(const struct trail *trail, const struct hop *last)
{
	for (const struct hop *hop = trail->hops; hop <= last; hop++) {
		if (hop->type->is_own || (hop->is_element && hop->index != ANY_INDEX) || hop->name)
			return hop->name ? hop - 1 : hop;
	}
	return NULL;
}

static void write_text(struct mem_name *name, const struct trail *trail, const struct hop *last,
		       const char *variable)
{
	const struct hop *root = variable ? trail->hops : root_of(trail, last);
	const char *label = variable ?: root ? root->type->name : "";

	if (!*label)
		return;
	scnprintf(name->text, MAX_ROOT, "%s", label);
	append(name->key, name->text, "");
	if (root->is_element && root->index != ANY_INDEX)
		append_index(name->text, root->index);
	for (const struct hop *hop = root + 1; hop <= last; hop++)
		add_hop(name, hop);
}

void path__write(struct mem_name *name, const struct trail *trail, const char *variable, u64 vaddr)
{
	const struct hop *last = trail->hops;

	while (last < &trail->hops[trail->nr - 1] && !last->type->is_whole)
		last++;

	*name = (struct mem_name){
		.start		= vaddr - last->offset,
		.size		= last->size,
		.whole		= last->type->is_whole,
		.is_lock	= last->type->is_lock,
	};
	for (const struct hop *hop = trail->hops; hop <= last; hop++) {
		if (hop->is_element) {
			name->element = hop->type->name;
			name->element_size = hop->size;
			name->element_start = vaddr - hop->offset;
		}
		/* A base class is one with the class, and has no name of its own in the path. */
		if (hop->type->is_own && *hop->type->name && hop < last &&
		    (!name->type || hop->name || hop->is_element)) {
			name->type = hop->type->name;
			name->type_size = hop->size;
			name->type_start = vaddr - hop->offset;
		}
	}
	write_text(name, trail, last, variable);
}
