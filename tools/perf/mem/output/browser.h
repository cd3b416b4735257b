/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_BROWSER_H
#define __PERF_MEM_BROWSER_H

#include "mem/output/table.h"

int mem_view__browse(const struct mem_view *view);

#endif /* __PERF_MEM_BROWSER_H */
