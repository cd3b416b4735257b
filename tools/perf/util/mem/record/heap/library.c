// SPDX-License-Identifier: GPL-2.0
/*
 * perf carries the library within it, and unpacks it into a file that stays.
 * The program may outlive us, and the loader would complain in each program
 * that it then starts if LD_PRELOAD led nowhere.
 *
 * Whoever could put another file there, now or later, could run code in the program.
 * That rules out all of /tmp, where others can make a folder again once it is cleaned
 * away. With no safe folder, the program inherits the library as a sealed file.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <api/fs/fs.h>
#include "util/debug.h"
#include "util/mem/format/heap.h"
#include "util/mem/record/heap/preload/channel.h"
#include "util/mem/record/heap/library.h"

/* Far above those that a program opens or a shell names, and below select()'s limit */
#define HIGH_DESCRIPTOR	1000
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

/* Whether only we and root can change it. A symbolic link is writable by all. */
static bool is_ours(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && (!status.st_uid || status.st_uid == geteuid()) &&
	       !(status.st_mode & 0022);
}

static bool is_ours_from_the_root(const char *folder)
{
	char above[PATH_MAX], *slash;

	scnprintf(above, sizeof(above), "%s/", folder);
	while ((slash = strrchr(above, '/'))) {
		*slash = 0;
		if (!is_ours(*above ? above : "/"))
			return false;
	}
	return true;
}

static bool is_unpacked(const char *path)
{
	char *content;
	size_t size;
	bool same;

	if (!is_ours(path) || filename__read_str(path, &content, &size))
		return false;
	same = size == library_size() && !memcmp(content, heap_library_start, size);
	free(content);
	return same;
}

static bool make_folder(const char *parent, const char *name, char *folder)
{
	struct statvfs filesystem;
	char real[PATH_MAX];

	/* LD_PRELOAD has no way to quote these. */
	if (!parent || *parent != '/' || !realpath(parent, real) || strpbrk(real, " :$") ||
	    !is_ours_from_the_root(real))
		return false;

	scnprintf(folder, PATH_MAX, "%s/%s", real, name);
	/* A child that changes its user must still be able to read the library. */
	if (!mkdir(folder, 0700))
		chmod(folder, 0755);
	return is_ours(folder) && !statvfs(folder, &filesystem) && !(filesystem.f_flag & ST_NOEXEC);
}

static bool write_library(int fd)
{
	return fd >= 0 && writen(fd, heap_library_start, library_size()) > 0 && !fchmod(fd, 0644);
}

static bool unpack(const char *parent, const char *name, const char *file, char *path)
{
	char folder[PATH_MAX], unfinished[PATH_MAX];
	bool done;
	int fd;

	if (!make_folder(parent, name, folder))
		return false;

	scnprintf(path, PATH_MAX, "%s/%s", folder, file);
	if (is_unpacked(path))
		return true;

	scnprintf(unfinished, sizeof(unfinished), "%s.XXXXXX", path);
	fd = mkstemp(unfinished);
	if (fd < 0)
		return false;
	done = write_library(fd);
	done = !close(fd) && done && !rename(unfinished, path);
	if (!done)
		unlink(unfinished);
	return done;
}

/* Has the command inherit the file, and says where it will find it. */
static bool hand_down(int fd, char *path)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return false;
	fd = fcntl(fd, F_DUPFD, (int)min_t(rlim_t, HIGH_DESCRIPTOR, limit.rlim_cur - 8));
	scnprintf(path, PATH_MAX, "/proc/self/fd/%d", fd);
	return fd >= 0;
}

static bool unpack_to_memory(const char *file, char *path)
{
	int seals = F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL, fd;
	char name[64];
	bool done;

	/* The reports know the library by what follows the last slash. */
	scnprintf(name, sizeof(name), "perf/%s", file);
	fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	done = write_library(fd) && !fcntl(fd, F_ADD_SEALS, seals) && hand_down(fd, path);
	if (fd >= 0)
		close(fd);
	return done;
}

static bool place_library(char *path)
{
	char file[48];

	scnprintf(file, sizeof(file), HEAP_LIBRARY_PREFIX "%016" PRIx64 ".so", library_hash());
	return (!geteuid() && unpack("/var/cache", "perf-heap", file, path)) ||
	       unpack(getenv("HOME"), ".perf-heap", file, path) ||
	       unpack(getenv("XDG_RUNTIME_DIR"), "perf-heap", file, path) ||
	       unpack_to_memory(file, path);
}

/* The program opens our descriptor, and so has none that it might close or count. */
static bool name_channel(int fd, char *name, size_t size)
{
	char pid[16] = "", path[PATH_MAX];
	struct stat status;

	if (fstat(fd, &status) || readlink("/proc/self", pid, sizeof(pid) - 1) < 0)
		return false;
	scnprintf(path, sizeof(path), "/proc/%s/fd/%d", pid, fd);
	/* But it may not, if perf has capabilities from its file. */
	if ((getauxval(AT_SECURE) || prctl(PR_GET_DUMPABLE) != 1) && !hand_down(fd, path))
		return false;

	scnprintf(name, size, "%" PRIx64 ":%" PRIx64 ":%s", (u64)status.st_dev, (u64)status.st_ino,
		  path);
	return true;
}

int heap_library__preload(int channel)
{
	const char *others = getenv("LD_PRELOAD") ?: "";
	char path[PATH_MAX], name[96], *list;
	int err;

	if (!place_library(path) || !name_channel(channel, name, sizeof(name))) {
		err = -errno;
		pr_err("--heap can't pass its library to the command: %m\n");
		return err;
	}

	/* Ours goes first, ahead of any allocator. */
	if (asprintf(&list, "%s%s%s", path, *others ? ":" : "", others) < 0)
		return -ENOMEM;
	err = setenv("LD_PRELOAD", list, 1) ?: setenv(HEAP_CHANNEL_VARIABLE, name, 1);
	free(list);
	return err ? -ENOMEM : 0;
}
