// SPDX-License-Identifier: GPL-2.0
/* C++'s new and delete. An exception may pass through, so nothing here is left half done. */
#include <stdlib.h>
#include "interpose.h"

/* One of C++'s. None has more than three arguments, and all are in registers. */
struct operator {
	const char *symbol;
	union {
		void *next;
		void *(*next_new)(size_t size, size_t second, size_t third);
		void (*next_delete)(void *block, size_t second, size_t third);
	};
};

/* As those of jemalloc and tcmalloc do. libstdc++'s call malloc() and free(). */
static bool bypass_malloc;

/* The operator that the code at @caller would use without us. */
static struct operator own_operator(const struct operator *op, const void *caller)
{
	/* One operator may call another, which leads back here with no caller to go by. */
	static void *plugin;
	Dl_info info;

	if (dladdr(caller, &info) && info.dli_fbase != file_of(&plugin))
		plugin = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	return (struct operator){ .next = plugin ? dlsym(plugin, op->symbol) : NULL };
}

/*
 * A C program has no operator after ours, but may dlopen() C++ code. This does
 * what libstdc++ does, and leaves it to that to run the handler and to throw.
 */
static __always_inline void *new_for_plugin(const struct operator *op, bool aligned, size_t size,
					    size_t second, size_t third)
{
	size_t padded = aligned ? ((size ?: 1) + second - 1) & -second : size ?: 1;
	struct operator own;
	void *block = NULL;

	if (padded >= size)
		block = aligned ? next.aligned_alloc(second, padded) : next.malloc(padded);
	if (block)
		return allocated(block, size, NULL);

	own = own_operator(op, __builtin_return_address(0));
	if (!own.next || file_of(own.next) == file_of(op))
		abort();
	return own.next_new(size, second, third);
}

static __always_inline void *any_new(const struct operator *op, bool aligned, size_t size,
				     size_t second, size_t third)
{
	if (!is_ready() || !op->next)
		return new_for_plugin(op, aligned, size, second, third);
	if (!bypass_malloc)
		return op->next_new(size, second, third);
	return allocated(op->next_new(size, second, third), size, NULL);
}

static void any_delete(const struct operator *op, void *block, size_t second, size_t third)
{
	if (!is_ready() || !op->next) {
		free(block);
		return;
	}
	if (block && bypass_malloc)
		send__release(HEAP_MESSAGE_FREE, block);
	op->next_delete(block, second, third);
}

#define DEFINE_NEW(id, aligned, mangled...)					\
static struct operator next_##id = { .symbol = mangled };			\
void *our_##id(size_t size, size_t second, size_t third) asm(mangled);		\
void *our_##id(size_t size, size_t second, size_t third)			\
{										\
	return any_new(&next_##id, aligned, size, second, third);		\
}

#define DEFINE_DELETE(id, mangled...)						\
static struct operator next_##id = { .symbol = mangled };			\
void our_##id(void *block, size_t second, size_t third) asm(mangled);		\
void our_##id(void *block, size_t second, size_t third)				\
{										\
	any_delete(&next_##id, block, second, third);				\
}

#pragma GCC visibility push(default)

DEFINE_NEW(new, false, "_Znwm")
DEFINE_NEW(new_nothrow, false, "_ZnwmRKSt9nothrow_t")
DEFINE_NEW(new_aligned, true, "_ZnwmSt11align_val_t")
DEFINE_NEW(new_aligned_nothrow, true, "_ZnwmSt11align_val_tRKSt9nothrow_t")
DEFINE_NEW(new_array, false, "_Znam")
DEFINE_NEW(new_array_nothrow, false, "_ZnamRKSt9nothrow_t")
DEFINE_NEW(new_array_aligned, true, "_ZnamSt11align_val_t")
DEFINE_NEW(new_array_aligned_nothrow, true, "_ZnamSt11align_val_tRKSt9nothrow_t")

DEFINE_DELETE(delete, "_ZdlPv")
DEFINE_DELETE(delete_sized, "_ZdlPvm")
DEFINE_DELETE(delete_nothrow, "_ZdlPvRKSt9nothrow_t")
DEFINE_DELETE(delete_aligned, "_ZdlPvSt11align_val_t")
DEFINE_DELETE(delete_sized_aligned, "_ZdlPvmSt11align_val_t")
DEFINE_DELETE(delete_aligned_nothrow, "_ZdlPvSt11align_val_tRKSt9nothrow_t")
DEFINE_DELETE(delete_array, "_ZdaPv")
DEFINE_DELETE(delete_array_sized, "_ZdaPvm")
DEFINE_DELETE(delete_array_nothrow, "_ZdaPvRKSt9nothrow_t")
DEFINE_DELETE(delete_array_aligned, "_ZdaPvSt11align_val_t")
DEFINE_DELETE(delete_array_sized_aligned, "_ZdaPvmSt11align_val_t")
DEFINE_DELETE(delete_array_aligned_nothrow, "_ZdaPvSt11align_val_tRKSt9nothrow_t")

#pragma GCC visibility pop

void operators__resolve(void)
{
	struct operator *all[] = {
		&next_new, &next_new_nothrow, &next_new_aligned, &next_new_aligned_nothrow,
		&next_new_array, &next_new_array_nothrow, &next_new_array_aligned,
		&next_new_array_aligned_nothrow, &next_delete, &next_delete_sized,
		&next_delete_nothrow, &next_delete_aligned, &next_delete_sized_aligned,
		&next_delete_aligned_nothrow, &next_delete_array, &next_delete_array_sized,
		&next_delete_array_nothrow, &next_delete_array_aligned,
		&next_delete_array_sized_aligned, &next_delete_array_aligned_nothrow, NULL
	};

	if (!dlsym(RTLD_NEXT, next_new.symbol))
		return;

	for (struct operator **op = all; *op; op++)
		(*op)->next = dlsym(RTLD_NEXT, (*op)->symbol);
	bypass_malloc = file_of(next_new.next) == file_of(next.malloc);
}
