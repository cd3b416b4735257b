// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/mem/record/heap/execs.h"
#include "util/path.h"
#include "util/util.h"

#define MAX_NAMES	4

enum exec_outcome {
	EXEC_NOT_LOADED,
	EXEC_OWN_MALLOC,
	EXEC_TRACED,
};

struct heap_exec {
	u64 time;
	s32 pid;
	enum exec_outcome outcome;	/* EXEC_NOT_LOADED in the kernel's notes */
	char comm[16];
};

static bool find_command(const char *command, char *path, size_t size)
{
	const char *dirs = strchr(command, '/') ? "" : getenv("PATH") ?: "";

	do {
		int len = strcspn(dirs, ":");

		scnprintf(path, size, "%.*s%s%s", len, dirs, len ? "/" : "", command);
		if (is_regular_file(path) && !access(path, X_OK))
			return true;
		dirs += len;
	} while (*dirs++);

	return false;
}

static bool has_interpreter(int fd, const Elf64_Ehdr *header)
{
	Elf64_Phdr segment;

	for (int i = 0; i < header->e_phnum; i++) {
		if (pread(fd, &segment, sizeof(segment), header->e_phoff + i * sizeof(segment)) ==
		    sizeof(segment) && segment.p_type == PT_INTERP)
			return true;
	}
	return false;
}

static bool changes_user(const char *path)
{
	struct stat status;

	return !stat(path, &status) &&
	       (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
		((status.st_mode & S_ISGID) && status.st_gid != getgid()));
}

bool heap_execs__check_command(struct heap_execs *execs, const char *command)
{
	const char *problem = NULL;
	bool foreign = false;
	char path[PATH_MAX];
	Elf64_Ehdr header;
	int fd;

	if (!find_command(command, path, sizeof(path)))
		return true;

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (changes_user(path)) {
		problem = "is setuid or setgid";
	} else if (read(fd, &header, sizeof(header)) == sizeof(header) &&
		   !memcmp(header.e_ident, ELFMAG, SELFMAG)) {
		foreign = header.e_ident[EI_CLASS] != ELFCLASS64;
		if (foreign)
			problem = "is a 32-bit program";
		else if (!has_interpreter(fd, &header))
			problem = "is linked statically";
	}
	if (fd >= 0)
		close(fd);

	if (problem)
		pr_warning("--heap can't see the allocations of %s, which %s. Recording without them.\n",
			   command, problem);
	execs->warned_of_command = problem;
	return !foreign;
}

static void note(struct heap_execs *execs, s32 pid, u64 time, enum exec_outcome outcome,
		 const char *comm)
{
	struct heap_exec *exec;

	if (realloc_array_as_needed(execs->notes, execs->max, execs->nr, NULL))
		return;

	exec = &execs->notes[execs->nr++];
	*exec = (struct heap_exec){ .time = time, .pid = pid, .outcome = outcome };
	scnprintf(exec->comm, sizeof(exec->comm), "%.15s", comm);
}

void heap_execs__began(struct heap_execs *execs, s32 pid, u64 time, const char *comm)
{
	note(execs, pid, time, EXEC_NOT_LOADED, comm);
}

void heap_execs__loaded(struct heap_execs *execs, s32 pid, u64 time, bool own_malloc)
{
	note(execs, pid, time, own_malloc ? EXEC_OWN_MALLOC : EXEC_TRACED, "");
}

static int compare_notes(const void *left, const void *right)
{
	const struct heap_exec *a = left, *b = right;

	return a->pid != b->pid ? a->pid - b->pid : (a->time > b->time) - (a->time < b->time);
}

static void warn_of(const struct heap_execs *execs, enum exec_outcome outcome, u64 since,
		    const char *why)
{
	const struct heap_exec *exec = execs->notes, *end = exec + execs->nr;
	const char *names[MAX_NAMES];
	int nr = 0;

	for (; exec < end && nr < MAX_NAMES; exec++) {
		bool answered = exec + 1 < end && exec[1].pid == exec->pid;
		int known = 0;

		if (exec->outcome != EXEC_NOT_LOADED || exec->time <= since ||
		    (answered ? exec[1].outcome : EXEC_NOT_LOADED) != outcome)
			continue;
		while (known < nr && strcmp(names[known], exec->comm))
			known++;
		if (known == nr)
			names[nr++] = exec->comm;
	}

	for (int i = 0; i < nr; i++)
		pr_warning("%s%s", i ? ", " : "--heap did not see the allocations of ",
			   i < MAX_NAMES - 1 ? names[i] : "and more");
	if (nr)
		pr_warning(": %s.\n", why);
}

void heap_execs__warn(struct heap_execs *execs)
{
	u64 first = ULLONG_MAX;

	if (!execs->nr)
		return;

	for (size_t i = 0; i < execs->nr; i++)
		first = min(first, execs->notes[i].time);
	qsort(execs->notes, execs->nr, sizeof(*execs->notes), compare_notes);

	warn_of(execs, EXEC_NOT_LOADED, execs->warned_of_command ? first : 0,
		"linked statically, setuid, or started with another environment, user or namespace");
	warn_of(execs, EXEC_OWN_MALLOC, 0, "malloc() is built into the program");
}

void heap_execs__exit(struct heap_execs *execs)
{
	zfree(&execs->notes);
}
