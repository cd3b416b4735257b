// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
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

u64 mem_proc__cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
