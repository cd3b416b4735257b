// SPDX-License-Identifier: GPL-2.0
/* Who hands out a process's memory. Each allocator and runtime has its own switch. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include "util/symbol.h"
#include "mem/read/reader.h"
#include "mem/report/pages/pages.h"

struct clue {
	const char *text;
	unsigned int runtime;
};

/* How the name of a file with code starts. */
static const struct clue files[] = {
	{ "libc.so.6",		MEM_RUNTIME_GLIBC },
	{ "libc-2.",		MEM_RUNTIME_GLIBC },
	{ "ld-musl-",		MEM_RUNTIME_NO_SWITCH },
	{ "libtcmalloc",	MEM_RUNTIME_NO_SWITCH },
	{ "libjemalloc",	MEM_RUNTIME_JEMALLOC },
	{ "libmimalloc",	MEM_RUNTIME_MIMALLOC },
	{ "libjvm.so",		MEM_RUNTIME_JAVA },
	{ "postgres",		MEM_RUNTIME_POSTGRES },
	{ "python3",		MEM_RUNTIME_PYTHON },
	{ "libpython3",		MEM_RUNTIME_PYTHON },
};

/*
 * An allocator that is linked in leaves its messages in the program, also in a
 * stripped one. jemalloc's variable has the prefix that it was built with.
 */
static const struct clue texts[] = {
	{ "<jemalloc>: ",	MEM_RUNTIME_JEMALLOC },
	{ "JE_MALLOC_CONF",	MEM_RUNTIME_PREFIX_JE },
	{ "_RJEM_MALLOC_CONF",	MEM_RUNTIME_PREFIX_RJEM },
	{ "mimalloc: ",		MEM_RUNTIME_MIMALLOC },
	{ "src/tcmalloc.cc",	MEM_RUNTIME_NO_SWITCH },
};

static unsigned int by_name(const struct mem_mapping *mapping)
{
	const char *slash = strrchr(mapping->object->path, '/');

	for (size_t i = 0; slash && (mapping->prot & PROT_EXEC) && i < ARRAY_SIZE(files); i++) {
		if (strstarts(slash + 1, files[i].text))
			return files[i].runtime;
	}
	return 0;
}

static unsigned int by_content(const struct mem_object *program)
{
	unsigned int runtime = 0;
	char path[PATH_MAX];
	struct stat st;
	void *bytes;
	int fd;

	__symbol__join_symfs(path, sizeof(path), program->path);
	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return 0;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	bytes = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return 0;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (memmem(bytes, st.st_size, texts[i].text, strlen(texts[i].text)))
			runtime |= texts[i].runtime;
	}
	munmap(bytes, st.st_size);
	return runtime;
}

static unsigned int of_program(struct mem_reader *reader, const struct mem_mapping *program)
{
	if (mem_symbols__is_go(&reader->symbols, program))
		return MEM_RUNTIME_GO;
	return by_content(program->object);
}

int mem_pages__find_runtimes(struct mem_pages *pages)
{
	struct mem_reader *reader = pages->attribution.reader;
	const struct mem_object *latest = NULL;
	unsigned int *loaded, linked = 0;

	if (!pages->nr_candidates)
		return 0;
	loaded = calloc(reader->tasks.processes.nr, sizeof(*loaded));
	if (!loaded)
		return -ENOMEM;

	for (u32 id = 0; id < reader->tasks.mappings.pool.nr; id++) {
		const struct mem_mapping *mapping = mem_reader__mapping(reader, id);

		loaded[mapping->process->id] |= by_name(mapping);
	}

	for (size_t i = 0; i < pages->nr_candidates; i++) {
		struct mem_pages_row *row = pages->candidates[i];
		const struct mem_process *process = row->area->mapping->process;

		if (process->program && process->program->object != latest) {
			latest = process->program->object;
			linked = of_program(reader, process->program);
		}
		row->huge.runtime = process->program ? linked : 0;
		for (; process; process = process->parent)
			row->huge.runtime |= loaded[process->id];
	}
	free(loaded);
	return 0;
}
