/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_SORT_NUMBER_H
#define __PERF_MEM_SORT_NUMBER_H

#include <linux/kernel.h>
#include "util/event.h"
#include "util/mem-info.h"
#include "util/sort.h"

/*
 * Defines sort_mem_@name, which sorts by the number that @name_of() gives for an
 * entry. @format(number, buffer) returns its text, and may put that in the buffer.
 */
#define DEFINE_NUMBER_KEY(name, format, header, column, min_width, fields)		\
static int64_t name##_cmp(struct hist_entry *left, struct hist_entry *right)		\
{											\
	return name##_of(right) - name##_of(left);					\
}											\
											\
static int name##_snprintf(struct hist_entry *he, char *bf, size_t size,		\
			   unsigned int width)						\
{											\
	char text[PAGE_SIZE_NAME_LEN];							\
											\
	return scnprintf(bf, size, "%-*s", width, format(name##_of(he), text));		\
}											\
											\
struct sort_entry sort_mem_##name = {							\
	.se_header	= header,							\
	.se_cmp		= name##_cmp,							\
	.se_snprintf	= name##_snprintf,						\
	.se_linear	= true,								\
	.se_width_idx	= column,							\
	.se_min_width	= min_width,							\
	.se_sample_type	= fields,							\
}

#endif /* __PERF_MEM_SORT_NUMBER_H */
