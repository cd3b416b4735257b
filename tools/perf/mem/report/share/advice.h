/* SPDX-License-Identifier: GPL-2.0 */
/* What to do about a finding. */
#ifndef __PERF_MEM_SHARE_ADVICE_H
#define __PERF_MEM_SHARE_ADVICE_H

#include "mem/report/share/share.h"

#define SHARE_TEXT_SIZE		768
/* What takes less of the cost, in percent, is not worth a change. */
#define SHARE_WORTHWHILE	1
#define SHARE_MAX_USERS		3

/* A line of source that uses what is truly shared, with its callers. */
struct share_user {
	char text[SHARE_TEXT_SIZE];
	double cost;
};

/* A text is empty where there is none. */
struct share_advice {
	char name[SHARE_TEXT_SIZE];	/* of the member that matters most, if any is written */

	/* For the false sharing. */
	char fix[SHARE_TEXT_SIZE];
	const char *why_no_fix;		/* or NULL */
	bool may_cost;			/* the fix may make the program slower */

	/* For the true sharing. */
	const char *kind;		/* "lock", "counter", ...; or NULL */
	char cure[SHARE_TEXT_SIZE];
	int nr_users;
	struct share_user users[SHARE_MAX_USERS];
};

/* This reads debug information. */
void share_finding__advise(const struct share_finding *finding, const struct share *share,
			   struct share_advice *advice);

/* fix.c: returns why there is no fix, or NULL. */
const char *share_member__fix(const struct share_member *victim, const struct share *share,
			      char fix[SHARE_TEXT_SIZE]);

/* "file.c:12", or NULL if that is unknown or not the user's. */
const char *share__where(const struct mem_decl *decl, const struct share *share);

#endif /* __PERF_MEM_SHARE_ADVICE_H */
