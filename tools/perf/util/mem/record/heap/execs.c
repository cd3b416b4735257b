// SPDX-License-Identifier: GPL-2.0
/*
 * A program that has loaded the library says itself whether it is traced. Of one that
 * is silent, the files that it mapped tell why: first its own, and then ours or not.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/base/array.h"
#include "util/debug.h"
#include "util/mem/format/heap.h"
#include "util/mem/record/heap/execs.h"
#include "util/mem/record/heap/preload/channel.h"
#include "util/mem/record/heap/programs.h"
#include "util/path.h"
#include "util/strlist.h"
#include "util/util.h"

#define MAX_NAMES	3
#define MAX_NOTES	(1024 * 1024)

enum note_kind { NOTE_BEGAN, NOTE_MAPPED_CODE, NOTE_TOLD };

struct exec_note {
	u64 time;
	s32 pid;
	u8 kind, outcome;
	const char *name;		/* in heap_execs.names, so equal ones are the same */
};

/* What the notes say of one program */
struct exec {
	u64 time;
	const char *comm, *path;
	bool has_library, has_told;
	enum heap_outcome outcome;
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

bool heap_execs__check_command(struct heap_execs *execs, const char *command)
{
	struct heap_program program = {};
	char path[PATH_MAX];

	if (find_command(command, path, sizeof(path)))
		program = heap_program__inspect(path);
	if (program.obstacle)
		pr_warning("--heap can't see the allocations of %s, which %s. Recording without them.\n",
			   command, program.obstacle);
	execs->warned_of_command = program.obstacle;
	return !program.is_foreign;
}

static void add_note(struct heap_execs *execs, struct exec_note note)
{
	struct str_node *name = NULL;

	if (execs->nr == MAX_NOTES ||
	    realloc_array_as_needed(execs->notes, execs->max, execs->nr, NULL))
		return;

	execs->names = execs->names ?: strlist__new(NULL, NULL);
	if (execs->names) {
		strlist__add(execs->names, note.name);
		name = strlist__find(execs->names, note.name);
	}
	if (name) {
		note.name = name->s;
		execs->notes[execs->nr++] = note;
	}
}

void heap_execs__began(struct heap_execs *execs, s32 pid, u64 time, const char *comm)
{
	add_note(execs, (struct exec_note){ time, pid, NOTE_BEGAN, 0, comm });
}

void heap_execs__mapped_code(struct heap_execs *execs, s32 pid, u64 time, const char *path)
{
	if (path[0] == '/' && path[1] != '/')
		add_note(execs, (struct exec_note){ time, pid, NOTE_MAPPED_CODE, 0, path });
}

void heap_execs__told(struct heap_execs *execs, s32 pid, u64 time, u64 outcome)
{
	if (outcome != HEAP_TRACED_CHILD && outcome < HEAP_NR_OUTCOMES)
		add_note(execs, (struct exec_note){ time, pid, NOTE_TOLD, outcome, "" });
}

static int compare_notes(const void *left, const void *right)
{
	const struct exec_note *a = left, *b = right;

	return mem_compare(a->pid, b->pid) ?: mem_compare(a->time, b->time);
}

/* Returns the first note of the next program. */
static const struct exec_note *read_exec(const struct exec_note *first, const struct exec_note *end,
					 struct exec *exec)
{
	const struct exec_note *note = first;

	*exec = (struct exec){ .time = first->time };
	for (; note < end && note->pid == first->pid; note++) {
		if (note->kind == NOTE_BEGAN && note > first)
			break;
		if (note->kind == NOTE_BEGAN) {
			exec->comm = note->name;
		} else if (note->kind == NOTE_TOLD) {
			exec->has_told = true;
			exec->outcome = note->outcome;
		} else if (exec->comm) {
			exec->path = exec->path ?: note->name;
			exec->has_library |= !!strstr(note->name, "/" HEAP_LIBRARY_PREFIX);
		}
	}
	return note;
}

static int compare_execs(const void *left, const void *right)
{
	const struct exec *a = left, *b = right;

	return strcmp(a->path ?: "", b->path ?: "");
}

/* Returns false if there is nothing to tell. */
static bool explain(const struct exec *exec, const struct heap_program *program, char *why,
		    size_t size)
{
	enum { OUT_OF_REACH = HEAP_NR_OUTCOMES, NOT_LOADED };
	static const char * const outcomes[] = {
		[HEAP_OWN_MALLOC]	= "malloc() is built into the program",
		[HEAP_SANITIZER]	= "it has a sanitizer, whose findings tracing would change",
		[HEAP_SECCOMP]		= "seccomp may forbid what tracing needs",
		[HEAP_NO_CLOCK]		= "it gave up reading the CPU's counter",
		[HEAP_ADDRESS_LIMIT]	= "its limit on address space leaves too little room",
		[OUT_OF_REACH]		=
			"it could not open perf's buffer in /proc, as with another user, root folder or namespace",
		[NOT_LOADED]		=
			"it did not load the library: LD_PRELOAD was changed, or led nowhere",
	};

	if (outcomes[exec->outcome])
		return scnprintf(why, size, "%s", outcomes[exec->outcome]);
	if (exec->has_told)
		return program->allocator &&
		       scnprintf(why, size, "%s is built into the program", program->allocator);
	if (exec->has_library)
		return scnprintf(why, size, "%s", outcomes[OUT_OF_REACH]);
	if (program->obstacle)
		return scnprintf(why, size, "it %s", program->obstacle);
	return exec->path && scnprintf(why, size, "%s", outcomes[NOT_LOADED]);
}

/* Each of @findings is a reason, a newline and a name, so those of one reason are together. */
static void print_findings(struct strlist *findings)
{
	struct str_node *finding, *next;
	int nr = 0;

	strlist__for_each_entry_safe(finding, next, findings) {
		int length = strcspn(finding->s, "\n");

		if (nr <= MAX_NAMES)
			pr_warning("%s%s", nr ? ", " : "--heap did not see the allocations of ",
				   nr < MAX_NAMES ? finding->s + length + 1 : "and more");
		nr++;
		if (!next || strncmp(next->s, finding->s, length + 1)) {
			pr_warning(": %.*s.\n", length, finding->s);
			nr = 0;
		}
	}
}

static void add_findings(struct strlist *findings, struct exec *all, size_t nr)
{
	struct heap_program program = {};
	char why[128], finding[160];
	const char *path = NULL;

	/* Each file is read once. */
	qsort(all, nr, sizeof(*all), compare_execs);
	for (const struct exec *exec = all; exec < all + nr; exec++) {
		if (exec->path != path)
			program = heap_program__inspect(exec->path);
		path = exec->path;
		if (explain(exec, &program, why, sizeof(why))) {
			scnprintf(finding, sizeof(finding), "%s\n%s", why,
				  exec->comm ?: "a forked process");
			strlist__add(findings, finding);
		}
	}
}

void heap_execs__warn(struct heap_execs *execs, bool from_command)
{
	const struct exec_note *note = execs->notes, *end = note + execs->nr;
	struct exec *all = calloc(execs->nr, sizeof(*all));
	struct strlist *findings = strlist__new(NULL, NULL);
	u64 first = ULLONG_MAX;
	size_t nr = 0;

	if (!execs->nr || !all || !findings)
		goto out;

	for (size_t i = 0; i < execs->nr; i++)
		first = min(first, execs->notes[i].time);
	qsort(execs->notes, execs->nr, sizeof(*execs->notes), compare_notes);

	while (note < end) {
		struct exec *exec = &all[nr];

		note = read_exec(note, end, exec);
		/* Past the last note, a program's answer may be missing. */
		if (exec->has_told ||
		    (execs->nr < MAX_NOTES && (from_command || exec->has_library) &&
		     !(execs->warned_of_command && exec->time == first)))
			nr++;
	}
	add_findings(findings, all, nr);
	print_findings(findings);
out:
	strlist__delete(findings);
	free(all);
}

void heap_execs__exit(struct heap_execs *execs)
{
	zfree(&execs->notes);
	strlist__delete(execs->names);
}
