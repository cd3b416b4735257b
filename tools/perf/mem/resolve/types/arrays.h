/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Go has no --heap, and its code often has just a pointer to one element of an
 * array. If the user declares only one array of that type, this finds it.
 */
#ifndef __PERF_MEM_TYPES_ARRAYS_H
#define __PERF_MEM_TYPES_ARRAYS_H

#include "mem/resolve/types/types.h"

/* The name of that type, member or variable; NULL if there is none, or several. */
const char *arrays__find_only(struct types *types, const struct mem_type *element,
			      struct mem_decl *decl);

#endif /* __PERF_MEM_TYPES_ARRAYS_H */
