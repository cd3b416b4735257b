// SPDX-License-Identifier: GPL-2.0
/* A sampled process's code and memory, read through /proc without stopping it. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/mem/record/ticks/code/binary.h"
#include "util/mem/record/ticks/counts.h"
#include "util/mem/record/ticks/process.h"

static int skip_for(int err)
{
	if (err == -EACCES || err == -EPERM)
		return TICK_SKIP_FORBIDDEN;
	if (err == -EMFILE || err == -ENFILE)
		return TICK_SKIP_NO_REGISTER;
	return err == -ESRCH ? TICK_SKIP_EXITED : TICK_SKIP_CODE_CHANGED;
}

/* The descriptors stay with this address space, whatever becomes of the pid. */
static int open_process(struct tick_process *process)
{
	int err;

	if (process->is_open)
		return 0;

	err = tick_mappings__open(&process->mappings, process->tid);
	if (err)
		return err;

	process->mem = mem_proc__open(process->tid, "mem");
	process->pagemap = mem_proc__open(process->tid, "pagemap");
	process->is_open = true;
	return 0;
}

void tick_process__forget_code(struct tick_process *process, u64 start, u64 end)
{
	struct tick_code *code, *next;

	list_for_each_entry_safe(code, next, &process->code, list) {
		if (code->mapping.start < end && start < code->mapping.end) {
			tick_binary__put(code->binary);
			list_del(&code->list);
			free(code);
		}
	}
}

void tick_process__close(struct tick_process *process)
{
	process->generation++;
	if (!process->is_open)
		return;

	tick_process__forget_code(process, 0, ULLONG_MAX);
	tick_mappings__close(&process->mappings);
	if (process->mem >= 0)
		close(process->mem);
	if (process->pagemap >= 0)
		close(process->pagemap);
	process->is_open = false;
}

static struct tick_binary *open_binary(struct tick_process *process,
				       const struct proc_mapping *mapping, const char *name)
{
	char path[PATH_MAX + 32];
	struct tick_binary *binary;

	if (*name != '/' || mapping->writable || mapping->shared)
		return NULL;

	/* The name is from the process's own root in a container, and from ours in a chroot. */
	scnprintf(path, sizeof(path), "/proc/%d/root%s", process->tid, name);
	binary = tick_binary__get(process->binaries, path, mapping->inode);
	return binary ?: tick_binary__get(process->binaries, name, mapping->inode);
}

int tick_process__code(struct tick_process *process, u64 ip, const struct tick_code **found)
{
	struct proc_mapping mapping;
	struct tick_code *code;
	char name[PATH_MAX];
	int err;

	list_for_each_entry(code, &process->code, list) {
		if (ip >= code->mapping.start && ip < code->mapping.end) {
			list_move(&code->list, &process->code);
			*found = code;
			return 0;
		}
	}

	err = open_process(process) ?:
	      tick_mappings__find(&process->mappings, process->tid, ip, &mapping, name);
	if (err)
		return skip_for(err);

	code = mapping.executable ? zalloc(sizeof(*code)) : NULL;
	if (!code)
		return TICK_SKIP_CODE_CHANGED;

	tick_process__forget_code(process, mapping.start, mapping.end);
	code->mapping = mapping;
	code->binary = open_binary(process, &mapping, name);
	list_add(&code->list, &process->code);
	*found = code;
	return 0;
}

int tick_process__read(struct tick_process *process, void *to, u64 addr, size_t size)
{
	ssize_t got;

	if (process->mem < 0)
		return skip_for(process->mem);

	got = pread(process->mem, to, size, addr);
	if (got == (ssize_t)size)
		return 0;
	return got ? TICK_SKIP_CODE_CHANGED : TICK_SKIP_EXITED;
}

bool tick_process__read_code(struct tick_process *process, const struct tick_code *code,
			     void *to, u64 addr, size_t size)
{
	if (addr < code->mapping.start || addr + size > code->mapping.end)
		return false;
	if (!code->binary)
		return !tick_process__read(process, to, addr, size);
	return tick_binary__read_cached(code->binary, to, tick_code__offset(code, addr), size);
}
