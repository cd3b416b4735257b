// SPDX-License-Identifier: GPL-2.0
/* A progress bar on standard error, so that it also shows beside --stdio or --json. */
#include <stdio.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "ui/progress.h"
#include "mem/output/progress.h"

#define BAR		"########################################"
#define BAR_WIDTH	((int)sizeof(BAR) - 1)

static bool drawn;

static void update(struct ui_progress *p)
{
	u64 done = min(p->curr, p->total);

	/* Less than this, in bytes or in events, is over before it can be seen. */
	if (p->total < (p->size ? SZ_8M : SZ_128K))
		return;

	fprintf(stderr, "\r%s [%-*.*s] %3d%%", p->title, BAR_WIDTH,
		(int)(done * BAR_WIDTH / p->total), BAR, (int)(done * 100 / p->total));
	drawn = true;
}

static void finish(void)
{
	if (drawn)
		fputs("\r\033[K", stderr);
	drawn = false;
}

void mem_progress__init(void)
{
	static struct ui_progress_ops ops = { .update = update, .finish = finish };

	if (isatty(STDERR_FILENO))
		ui_progress__ops = &ops;
}
