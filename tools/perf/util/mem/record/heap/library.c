// SPDX-License-Identifier: GPL-2.0
/*
 * perf carries the library within it, and unpacks it into a file that stays.
 * The program may outlive us, and the loader would complain in each program
 * that it then starts if LD_PRELOAD led nowhere.
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <api/fs/fs.h>
#include "util/debug.h"
#include "util/mem/format/heap.h"
#include "util/mem/record/heap/preload/channel.h"
#include "util/mem/record/heap/library.h"

#define LIBRARY_BYTES	".incbin \"" HEAP_LIBRARY_FILE "\""

asm(".pushsection .rodata; heap_library_start: " LIBRARY_BYTES "; heap_library_end: .popsection");

static size_t library_size(void)
{
	return heap_library_end - heap_library_start;
}

static u64 library_hash(void)
{
	u64 hash = 0;

	for (const char *byte = heap_library_start; byte < heap_library_end; byte++)
		hash = heap_hash(hash ^ (u8)*byte) ^ hash >> 32;
	return hash;
}

static bool is_unpacked(const char *path)
{
	char *content;
	size_t size;
	bool same;

	if (filename__read_str(path, &content, &size))
		return false;
	same = size == library_size() && !memcmp(content, heap_library_start, size);
	free(content);
	return same;
}

/* Whoever else could write to the folder could run code in the program. */
static bool make_own_folder(const char *folder)
{
	struct statvfs filesystem;
	struct stat status;

	/* A child that changes its user must still be able to read the library. */
	if (!mkdir(folder, 0700))
		chmod(folder, 0755);

	return !lstat(folder, &status) && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
	       !(status.st_mode & 0022) &&
	       !statvfs(folder, &filesystem) && !(filesystem.f_flag & ST_NOEXEC);
}

static bool unpack(const char *folder, char *path, size_t size)
{
	char unfinished[PATH_MAX];
	bool done;
	int fd;

	/* LD_PRELOAD has no way to quote these. */
	if (*folder != '/' || strpbrk(folder, " :$") || !make_own_folder(folder))
		return false;

	scnprintf(path, size, "%s/" HEAP_LIBRARY_PREFIX "%016" PRIx64 ".so", folder,
		  library_hash());
	if (is_unpacked(path))
		return true;

	scnprintf(unfinished, sizeof(unfinished), "%s.XXXXXX", path);
	fd = mkstemp(unfinished);
	if (fd < 0)
		return false;
	done = writen(fd, heap_library_start, library_size()) > 0 && !fchmod(fd, 0644);
	done = !close(fd) && done && !rename(unfinished, path);
	if (!done)
		unlink(unfinished);
	return done;
}

int heap_library__preload(const char *channel)
{
	const char *others = getenv("LD_PRELOAD") ?: "";
	char cache[PATH_MAX], temporary[64], path[PATH_MAX], *list;
	int err;

	if (geteuid())
		scnprintf(cache, sizeof(cache), "%s/.perf-heap", getenv("HOME") ?: "~");
	else
		scnprintf(cache, sizeof(cache), "/var/cache/perf-heap");
	scnprintf(temporary, sizeof(temporary), "/tmp/perf-heap-%u", geteuid());

	if (!unpack(cache, path, sizeof(path)) && !unpack(temporary, path, sizeof(path))) {
		pr_err("--heap has no place for its library: %s or %s must be a folder that you alone can write, and not noexec.\n",
		       cache, temporary);
		return -EACCES;
	}

	/* Ours goes first, ahead of any allocator. */
	if (asprintf(&list, "%s%s%s", path, *others ? ":" : "", others) < 0)
		return -ENOMEM;
	err = setenv("LD_PRELOAD", list, 1) ?: setenv(HEAP_CHANNEL_VARIABLE, channel, 1);
	free(list);
	return err ? -ENOMEM : 0;
}
