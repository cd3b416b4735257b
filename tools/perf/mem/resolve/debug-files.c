// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include "util/debuginfo.h"
#include "util/dso.h"
#include "mem/resolve/debug-files.h"

struct debug_file {
	u64 dso;
	struct debuginfo *info;
};

void mem_debug_files__init(struct mem_set *files)
{
	mem_set__init(files, sizeof(struct debug_file), sizeof(u64));
}

void mem_debug_files__exit(struct mem_set *files)
{
	struct debug_file *file = files->entries;

	for (u32 i = 0; i < files->nr; i++)
		debuginfo__delete(file[i].info);
	mem_set__exit(files);
}

struct debuginfo *mem_debug_files__find(struct mem_set *files, struct dso *dso)
{
	u32 nr = files->nr;
	struct debug_file *file = mem_set__findnew(files, &(u64){ (uintptr_t)dso });

	if (IS_ERR(file))
		return NULL;
	/* The symbols came from a file with the recorded build id. */
	if (files->nr > nr)
		file->info = debuginfo__new(dso__symsrc_filename(dso) ?: dso__long_name(dso));
	return file->info;
}
