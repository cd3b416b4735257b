// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "mem/output/file.h"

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

/* @old is the file to replace, or NULL. */
static FILE *open_draft(struct mem_output *output, const struct stat *old)
{
	FILE *file;
	char *draft;
	int fd;

	if (old && access(output->name, W_OK))
		return NULL;

	/* A symbolic link stays one. */
	output->path = old ? realpath(output->name, NULL) : strdup(output->name);
	if (!output->path || asprintf(&draft, "%s.XXXXXX", output->path) < 0)
		return NULL;

	fd = mkstemp(draft);
	if (fd < 0) {
		free(draft);
		return NULL;
	}
	output->draft = draft;
	draft_to_remove = draft;
	remove_draft_on(SIGINT);
	remove_draft_on(SIGTERM);
	remove_draft_on(SIGHUP);
	/* Past "ulimit -f", get an error to report and not a signal. */
	signal(SIGXFSZ, SIG_IGN);

	/* File systems that have no modes refuse this, to no harm. */
	fchmod(fd, old ? old->st_mode & 0777 : mode_of_new_files());
	file = fdopen(fd, "w");
	if (!file)
		close(fd);
	return file;
}

static bool is_same_file(const struct stat *file, const char *path)
{
	struct stat other;
	int err = strcmp(path, "-") ? stat(path, &other) : fstat(STDIN_FILENO, &other);

	return !err && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

int mem_output__open(struct mem_output *output, const char *path, const char *input)
{
	struct stat old;
	bool exists = !stat(path, &old);

	*output = (struct mem_output){ .name = path };
	if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout")) {
		output->name = "standard output";
		output->file = stdout;
	} else if (!exists) {
		output->file = open_draft(output, NULL);
	} else if (!S_ISREG(old.st_mode)) {
		output->file = fopen(path, "w");
	} else {
		if (is_same_file(&old, input)) {
			pr_err("%s is the recording itself. Choose another output.\n", path);
			return -EINVAL;
		}
		output->file = open_draft(output, &old);
	}
	return output->file ? 0 : mem_output__close(output, explain(output));
}

int mem_output__check(const struct mem_output *output)
{
	return ferror_unlocked(output->file) ? explain(output) : 0;
}

int mem_output__close(struct mem_output *output, int err)
{
	if (!err && (fflush(output->file) || ferror(output->file)))
		err = explain(output);
	if (output->file && output->file != stdout && fclose(output->file) && !err)
		err = explain(output);

	if (output->draft) {
		if (!err && rename(output->draft, output->path))
			err = explain(output);
		if (err)
			unlink(output->draft);
	}
	draft_to_remove = NULL;
	zfree(&output->draft);
	zfree(&output->path);
	return err;
}
