// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <linux/kernel.h>
#include <linux/magic.h>
#include <linux/zalloc.h>
#include "util/data/damage.h"
#include "util/debug.h"
#include "util/header.h"
#include "mem/output/file.h"

/* As many as the kernel follows. */
#define MAX_LINKS	40

static const char *draft_to_remove;

static void remove_draft(int sig)
{
	if (draft_to_remove)
		unlink(draft_to_remove);
	signal(sig, SIG_DFL);
	raise(sig);
}

static void remove_draft_on(int sig)
{
	if (signal(sig, remove_draft) == SIG_IGN)
		signal(sig, SIG_IGN);
}

static int explain(const struct mem_output *output)
{
	pr_err("Can't write %s: %m\n", output->name);
	return -EIO;
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static int stat_input(const char *input, struct stat *file)
{
	return strcmp(input, "-") ? stat(input, file) : fstat(STDIN_FILENO, file);
}

/* Gives @fd as much of @mode as lets in nobody whom the recording keeps out. */
static void set_mode(int fd, mode_t mode, const char *input)
{
	struct stat file, recording;
	char data[PATH_MAX];
	mode_t allowed = 0700;

	/* A recording that is a folder has the mode of its first file. A pipe is private. */
	scnprintf(data, sizeof(data), "%s/data", input);
	if (!fstat(fd, &file) && (!stat(data, &recording) || !stat_input(input, &recording)) &&
	    S_ISREG(recording.st_mode) && (recording.st_mode & 0040)) {
		if (recording.st_mode & 0004)
			allowed |= 0077;
		else if (file.st_gid == recording.st_gid)
			allowed |= 0070;
	}
	/* File systems that have no modes refuse this, to no harm. */
	fchmod(fd, mode & allowed);
}

void mem_output__protect(int fd, const char *input)
{
	struct stat file;

	if (!fstat(fd, &file) && S_ISREG(file.st_mode) && !file.st_size)
		set_mode(fd, file.st_mode, input);
}

/* @old is the file to replace, or NULL. */
static FILE *open_draft(struct mem_output *output, const struct stat *old, const char *input)
{
	FILE *file;
	char *draft;
	int fd;

	if (old && access(output->path, W_OK))
		return NULL;
	if (asprintf(&draft, "%s.XXXXXX", output->path) < 0)
		return NULL;

	fd = mkstemp(draft);
	if (fd < 0) {
		free(draft);
		return NULL;
	}
	output->draft = draft;
	output->replaces = old;
	draft_to_remove = draft;
	remove_draft_on(SIGINT);
	remove_draft_on(SIGTERM);
	remove_draft_on(SIGHUP);
	remove_draft_on(SIGQUIT);
	remove_draft_on(SIGPIPE);
	/* Past "ulimit -f", get an error to report and not a signal. */
	signal(SIGXFSZ, SIG_IGN);

	set_mode(fd, old ? old->st_mode : mode_of_new_files(), input);
	file = fdopen(fd, "w");
	if (!file)
		close(fd);
	return file;
}

/* The length of @path up to and with its last slash. */
static int folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 - path : 0;
}

/* The path of @name in the folder that holds @path. */
static const char *beside(const char *path, const char *name, char buffer[PATH_MAX])
{
	scnprintf(buffer, PATH_MAX, "%.*s%s", folder_length(path), path, name);
	return buffer;
}

/* The links in /proc lead to files that are open, whatever their names are by now. */
static bool is_in_proc(const char *path)
{
	char buffer[PATH_MAX];
	struct statfs fs;

	return !statfs(beside(path, ".", buffer), &fs) && fs.f_type == PROC_SUPER_MAGIC;
}

/* A symbolic link stays one, even if its file is yet to be made. */
static char *follow_links(const char *name)
{
	char *path = strdup(name), *link, target[PATH_MAX];
	int nr = 0, len;

	while (path && !is_in_proc(path) && (len = readlink(path, target, sizeof(target))) > 0) {
		int kept = target[0] == '/' ? 0 : folder_length(path);

		link = path;
		errno = ELOOP;
		if (++nr > MAX_LINKS || asprintf(&path, "%.*s%.*s", kept, link, len, target) < 0)
			path = NULL;
		free(link);
	}
	return path;
}

static bool is_same_file(const struct stat *file, const char *path)
{
	struct stat other;

	return !stat_input(path, &other) &&
	       other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_recording(const char *path)
{
	struct stat file;
	bool found;
	u64 magic;
	int fd;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return false;
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return false;
	found = read(fd, &magic, sizeof(magic)) == sizeof(magic) && is_perf_magic(magic);
	close(fd);
	return found;
}

/* With --threads or --kcore, a recording is a folder. perf would read a new file as part of it. */
static bool is_in_recording(const char *path)
{
	char buffer[PATH_MAX];
	struct stat folder;

	if (is_recording(beside(path, "data", buffer)) &&
	    (!access(beside(path, "data.0", buffer), F_OK) ||
	     !access(beside(path, "kcore_dir", buffer), F_OK)))
		return true;

	return is_recording(beside(path, "../data", buffer)) &&
	       !stat(beside(path, ".", buffer), &folder) &&
	       is_same_file(&folder, beside(path, "../kcore_dir", buffer));
}

/* @old is the file that is there, or NULL. */
static const char *find_objection(const char *path, const struct stat *old, const char *input)
{
	if (old && !S_ISREG(old->st_mode))
		return NULL;
	if (old && is_same_file(old, input))
		return "the recording itself";
	if (is_recording(path))
		return "a recording";
	return is_in_recording(path) ? "in the folder of a recording" : NULL;
}

/* Such as /dev/fd/1. Opening it anew would lose its place in the file. */
static FILE *open_descriptor(const char *path)
{
	char buffer[PATH_MAX];
	struct stat folder;
	FILE *file;
	int fd;

	if (access(path, F_OK) || stat(beside(path, ".", buffer), &folder))
		return NULL;
	if (!is_same_file(&folder, "/proc/self/fd"))
		return fopen(path, "a");

	fd = dup(atoi(path + folder_length(path)));
	file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!file && fd >= 0)
		close(fd);
	return file;
}

static int open_file(struct mem_output *output, const char *name, const char *input)
{
	bool is_stdout = !strcmp(name, "-");
	struct stat file, *old;
	const char *objection;

	if (!*name) {
		pr_err("The output's name is empty.\n");
		return -EINVAL;
	}

	output->name = is_stdout ? "standard output" : name;
	output->path = follow_links(is_stdout ? "/proc/self/fd/1" : name);
	if (!output->path)
		return explain(output);

	old = stat(output->path, &file) ? NULL : &file;
	objection = find_objection(output->path, old, input);
	if (objection) {
		pr_err("%s is %s. Choose another output.\n", output->name, objection);
		return -EINVAL;
	}

	if (is_stdout)
		output->file = stdout;
	else if (is_in_proc(output->path))
		output->file = open_descriptor(output->path);
	else if (old && !S_ISREG(old->st_mode))
		output->file = fopen(output->path, "w");
	else
		output->file = open_draft(output, old, input);
	if (!output->file)
		return explain(output);

	mem_output__protect(fileno(output->file), input);
	return 0;
}

int mem_output__open(struct mem_output *output, const char *name, const char *input)
{
	int err;

	*output = (struct mem_output){};
	err = open_file(output, name, input);
	return err ? mem_output__close(output, err, err) : 0;
}

int mem_output__check(const struct mem_output *output)
{
	return ferror_unlocked(output->file) ? explain(output) : 0;
}

int mem_output__close(struct mem_output *output, int err, int status)
{
	if (!err && (fflush(output->file) || ferror(output->file)))
		err = explain(output);
	if (output->file && output->file != stdout && fclose(output->file) && !err)
		err = explain(output);

	if (output->replaces && !err && (status || data_damage__seen())) {
		pr_err("%s is left as it was. For what could be read, choose a new name.\n",
		       output->name);
		err = -EINVAL;
	}
	if (output->draft) {
		if (!err && rename(output->draft, output->path))
			err = explain(output);
		if (err)
			unlink(output->draft);
	}
	draft_to_remove = NULL;
	zfree(&output->draft);
	zfree(&output->path);
	return status ?: err;
}
