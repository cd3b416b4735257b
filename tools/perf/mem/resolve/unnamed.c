// SPDX-License-Identifier: GPL-2.0
#include "util/base/text.h"
#include "util/debug.h"
#include "mem/resolve/unnamed.h"

/* For each cause. -v lists all. */
#define MAX_LISTED	3

static const char * const texts[MEM_UNNAMED_MAX] = {
	[MEM_UNNAMED_NOT_FOUND] =
		"not on this machine. Use --symfs.",
	[MEM_UNNAMED_OTHER_BUILD] =
		"not the build that ran. Use --symfs, or add that one with 'perf buildid-cache -a'.",
	[MEM_UNNAMED_OTHER_FILE] =
		"not the file that ran, and no build id was recorded. If it is a copy, use --symfs /.",
	[MEM_UNNAMED_SEVERAL_BUILDS] =
		"several builds had that path during the recording. Record with --buildid-mmap.",
	[MEM_UNNAMED_STRIPPED] =
		"no symbols. Install the debug file.",
	[MEM_UNNAMED_UNREADABLE] =
		"libdw can't read its debug information. If that is compressed with zstd, run 'objcopy --decompress-debug-sections' on it.",
	[MEM_UNNAMED_NO_SPLIT_UNIT] =
		"its types are in .dwo files that are missing. Put them back; a .dwp needs elfutils 0.191.",
	[MEM_UNNAMED_NO_JIT_MAP] =
		"no /tmp/perf-PID.map. Have the runtime write one.",
	[MEM_UNNAMED_OTHER_KERNEL] =
		"this machine may run another one. Use --vmlinux or --kallsyms.",
	[MEM_UNNAMED_NO_KERNEL_SYMBOLS] =
		"found no symbols of the build that ran. Use --vmlinux or --kallsyms.",
};

void mem_unnamed__add(struct mem_unnamed *unnamed, enum mem_unnamed_cause cause, const char *name)
{
	struct strbuf *names = &unnamed->causes[cause].names;

	if (unnamed->causes[cause].nr++ < MAX_LISTED || verbose > 0)
		strbuf_addf(names, "%s%s", names->len ? ", " : "", name);
}

void mem_unnamed__print(const struct mem_unnamed *unnamed, FILE *out)
{
	for (int i = MEM_NAMED + 1; i < MEM_UNNAMED_MAX; i++) {
		unsigned int nr = unnamed->causes[i].nr;

		if (!unnamed->causes[i].names.len)
			continue;

		fprintf(out, "# No names for %s", mem_text__tame(unnamed->causes[i].names.buf));
		if (nr > MAX_LISTED && verbose <= 0)
			fprintf(out, " and %u more", nr - MAX_LISTED);
		fprintf(out, ": %s\n", texts[i]);
	}
}

void mem_unnamed__exit(struct mem_unnamed *unnamed)
{
	for (int i = 0; i < MEM_UNNAMED_MAX; i++)
		strbuf_release(&unnamed->causes[i].names);
}
