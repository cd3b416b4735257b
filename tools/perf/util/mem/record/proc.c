// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/mem/record/proc.h"

int mem_proc__open(pid_t tid, const char *file)
{
	char path[64];
	int fd;

	scnprintf(path, sizeof(path), "/proc/%d/%s", tid, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	return errno == ENOENT ? -ESRCH : -errno;
}

static bool parse_first_line(char *line, struct proc_mapping *mapping, char *name)
{
	struct proc_mapping next = {};
	char access[5];
	int rest = 0;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		   &next.start, &next.end, access, &next.offset, &next.inode, &rest) != 5)
		return false;

	next.writable = access[1] == 'w';
	next.executable = access[2] == 'x';
	next.shared = access[3] == 's';
	*mapping = next;
	scnprintf(name, PATH_MAX, "%s", strim(line + rest));
	return true;
}

/* Returns whether it was the mapping's last line. */
static bool parse_detail(const char *line, struct proc_mapping *mapping)
{
	u64 bytes = strtoull(line + strcspn(line, " "), NULL, 10) * SZ_1K;
	bool hugetlb = strstr(line, "_Hugetlb:");

	if (strstarts(line, "KernelPageSize:"))
		mapping->page_size = bytes;
	if (strstarts(line, "Rss:") || hugetlb)
		mapping->resident += bytes;
	if (strstarts(line, "AnonHugePages:") || strstr(line, "PmdMapped:") || hugetlb)
		mapping->huge += bytes;
	if (!strstarts(line, "VmFlags:"))
		return false;

	mapping->advised = strstr(line, " hg");
	mapping->declined = strstr(line, " nh");
	return true;
}

int mem_proc__mappings(pid_t tid, const char *file,
		       int fn(const struct proc_mapping *mapping, const char *name, void *priv),
		       void *priv)
{
	int fd = mem_proc__open(tid, file), result = 0;
	FILE *text = fd < 0 ? NULL : fdopen(fd, "r");
	bool has_details = !strcmp(file, "smaps");
	struct proc_mapping mapping = {};
	char name[PATH_MAX] = "", *line = NULL;
	size_t size;

	if (!text)
		return 0;

	while (!result && getline(&line, &size, text) > 0) {
		if (parse_first_line(line, &mapping, name) ? !has_details :
							     parse_detail(line, &mapping))
			result = fn(&mapping, name, priv);
	}
	free(line);
	fclose(text);
	return result;
}

bool mem_proc__read(pid_t tid, const char *file, char *text, size_t size)
{
	int fd = mem_proc__open(tid, file);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[max_t(ssize_t, length, 0)] = '\0';
	return length > 0;
}

struct proc_runs mem_proc__runs(pid_t tid)
{
	struct proc_runs runs;
	char text[80];

	if (!mem_proc__read(tid, "schedstat", text, sizeof(text)) ||
	    sscanf(text, "%" SCNu64 " %*u %" SCNu64, &runs.time, &runs.switches) != 2)
		return (struct proc_runs){};
	return runs;
}

struct proc_stat mem_proc__stat(pid_t tid, bool alone)
{
	u64 tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
	char file[32] = "stat", text[512];
	struct proc_stat stat;
	const char *fields;

	if (alone)
		scnprintf(file, sizeof(file), "task/%d/stat", tid);
	/* The name may hold any character. */
	fields = mem_proc__read(tid, file, text, sizeof(text)) ? strrchr(text, ')') : NULL;
	if (!fields ||
	    sscanf(fields, ") %c %" SCNu64 " %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64
		   " %" SCNu64 " %" SCNu64 " %" SCNu64, &stat.state, &stat.parent, &stat.user,
		   &stat.kernel, &stat.children_user, &stat.children_kernel) != 6)
		return (struct proc_stat){};

	stat.user *= tick;
	stat.kernel *= tick;
	stat.children_user *= tick;
	stat.children_kernel *= tick;
	return stat;
}

u64 mem_proc__cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
