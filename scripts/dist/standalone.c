// SPDX-License-Identifier: GPL-2.0
/*
 * Frees the static perf of "make dist" from the host's files. The linker's --wrap
 * sends three calls here, so no upstream file has to know of the tarball.
 */
#include <errno.h>
#include <libgen.h>
#include <nss.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_ARGUMENTS	16

/* From libsubcmd */
#include <subcmd/exec-cmd.h>
#include <subcmd/pager.h>

typeof(exec_cmd_init) __real_exec_cmd_init;

/* The prefix is wherever the tarball was unpacked. */
void __wrap_exec_cmd_init(const char *name, const char *prefix, const char *exec_path,
			  const char *variable)
{
	char *self = realpath("/proc/self/exe", NULL) ?: realpath(program_invocation_name, NULL);

	/* Any other source of user names is a library of the host's. */
	__nss_configure_lookup("passwd", "files");
	__real_exec_cmd_init(name, self ? dirname(dirname(self)) : prefix, exec_path, variable);
}

/* libdw would load the host's libdebuginfod, and with it a second C library. */
void *__wrap_dlopen(const char *file, int flags)
{
	return NULL;
}

static void show_page(const char *name)
{
	FILE *page = NULL;
	char *path;
	int byte;

	if (asprintf(&path, "%s/%s.txt", system_path("lib/perf-phys/help"), name) > 0)
		page = fopen(path, "r");
	if (!page) {
		fprintf(stderr, "No manual page for %s\n", name);
		exit(1);
	}
	setup_pager();
	while ((byte = getc(page)) != EOF)
		putchar(byte);
	exit(0);
}

/* --help runs man(1), which a server may lack. The tarball has the pages as text too. */
int __wrap_execlp(const char *file, const char *name, ...)
{
	const char *argv[MAX_ARGUMENTS + 1] = { name };
	va_list rest;

	va_start(rest, name);
	for (int i = 1; i < MAX_ARGUMENTS && argv[i - 1]; i++)
		argv[i] = va_arg(rest, const char *);
	va_end(rest);
	if (!strcmp(file, "man") && argv[1])
		show_page(argv[1]);
	return execvp(file, (char **)argv);
}
