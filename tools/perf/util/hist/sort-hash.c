// SPDX-License-Identifier: GPL-2.0
/* The se_hash() of the sort keys that are not plain numbers. */
#include "util/comm.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/hashmap.h"
#include "util/hist.h"
#include "util/map.h"
#include "util/mem-info.h"
#include "util/hist/sort-hash.h"
#include "util/symbol.h"

u64 sort__comm_hash(struct hist_entry *he)
{
	return str_hash(comm__str(he->comm));
}

static u64 dso_name_hash(struct map *map)
{
	struct dso *dso = map ? map__dso(map) : NULL;

	if (!dso)
		return 0;
	return str_hash(verbose > 0 ? dso__long_name(dso) : dso__short_name(dso));
}

u64 sort__dso_hash(struct hist_entry *he)
{
	return dso_name_hash(he->ms.map);
}

u64 sort__dso_daddr_hash(struct hist_entry *he)
{
	return dso_name_hash(mem_info__daddr(he->mem_info)->ms.map);
}

/* Not for inlined symbols, which only cumulated callchains put in an entry. */
u64 sort__sym_hash(struct hist_entry *he)
{
	return he->ms.sym ? he->ms.sym->start : he->ip;
}
