// SPDX-License-Identifier: GPL-2.0
/* Runs the command once, out of sight, and notes what it took. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include "util/debug.h"
#include "util/mem/record/proc.h"
#include "util/time-utils.h"
#include "mem/output/text.h"
#include "mem/report/advise/confine.h"
#include "mem/report/advise/run.h"

#ifndef __NR_pidfd_open
#define __NR_pidfd_open	434
#endif

#define POLL_MS		40
/* Reading smaps walks the page tables, so it gets one part in this many of the time. */
#define SMAPS_PARTS	50
#define LINES_SHOWN	10

struct child {
	struct advise_run *run;
	int input, errors;		/* files in memory */
	int listener;			/* see confine.h */
	pid_t pid;			/* or a negative errno value */
};

atomic_int advise_interrupted;
static atomic_int running;

static void pass_on(int number)
{
	if (running > 0)
		kill(-running, advise_interrupted ? SIGKILL : number);
	advise_interrupted = number;
}

void advise_run__catch_signals(void)
{
	signal(SIGINT, pass_on);
	signal(SIGTERM, pass_on);
	signal(SIGHUP, pass_on);
	signal(SIGCHLD, SIG_DFL);
}

static double now(void)
{
	return rdclock() / (double)NSEC_PER_SEC;
}

/* The variables that we set are lists, and what the user has in them stays. */
static void extend_environment(const char *words)
{
	char *rest = strdup(words), *value, *joined;

	while ((value = strsep(&rest, " "))) {
		const char *name = strsep(&value, "="), *old = getenv(name);
		const char *comma = strstarts(name, "GLIBC") ? ":" : strstarts(name, "JAVA") ? " " :
				    strstr(name, "MALLOC_CONF") ? "," : NULL;

		if (old && *old && comma && asprintf(&joined, "%s%s%s", old, comma, value) > 0)
			value = joined;
		setenv(name, value, 1);
	}
}

static void __noreturn become_command(const struct child *child)
{
	const struct advise_run *run = child->run;

	/* It can then be ended as a whole, and can't wait for an answer from the terminal. */
	setsid();
	if (!run->keeps_input)
		dup2(child->input, STDIN_FILENO);
	dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
	dup2(child->errors, STDERR_FILENO);
	if (run->environment)
		extend_environment(run->environment);

	execvp(run->argv[0], (char * const *)run->argv);
	dprintf(STDERR_FILENO, "%s: %m\n", run->argv[0]);
	_exit(127);
}

/* In a thread of its own, as confinement can't be undone. */
static void *start(void *priv)
{
	struct child *child = priv;

	if (child->run->confined) {
		child->listener = confine__enter(child->run->turn);
		if (child->listener < 0) {
			child->pid = child->listener;
			return NULL;
		}
	}
	child->pid = fork();
	if (!child->pid)
		become_command(child);
	if (child->pid < 0)
		child->pid = -errno;
	return NULL;
}

/* Adds @sign times the seconds for which our CPUs have been idle, and busy. */
static void add_cpu_times(struct advise_run *run, int sign)
{
	double tick = (double)sign / sysconf(_SC_CLK_TCK);
	FILE *stat = fopen("/proc/stat", "re");
	unsigned long long user, nice, system, idle, io;
	char line[256];
	cpu_set_t ours;
	int cpu;

	if (!stat)
		return;
	if (sched_getaffinity(0, sizeof(ours), &ours))
		CPU_ZERO(&ours);
	while (fgets(line, sizeof(line), stat) && strstarts(line, "cpu")) {
		int nr = sscanf(line, "cpu%d %llu %llu %llu %llu %llu", &cpu, &user, &nice, &system,
				&idle, &io);

		if (line[3] == ' ' || nr != 6 || !CPU_ISSET(cpu, &ours))
			continue;
		run->others += (user + nice + system) * tick;
		run->idle += (idle + io) * tick;
	}
	fclose(stat);
}

/* The file is in memory, and only its end is ever shown. */
static void forget_old_errors(int fd)
{
	struct stat st;

	if (!fstat(fd, &st) && st.st_size > ADVISE_ERRORS_SIZE)
		fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  st.st_size - ADVISE_ERRORS_SIZE);
}

/* Until the command has ended. */
static int attend(const struct child *child, double started)
{
	struct pollfd fds[] = {
		{ syscall(__NR_pidfd_open, child->pid, 0), POLLIN, 0 },
		{ child->listener, POLLIN, 0 },
	};
	struct advise_run *run = child->run;
	int err = fds[0].fd < 0 ? -errno : 0;
	double next_count = 0;

	while (!err && !fds[0].revents) {
		struct stat st;
		double woke;

		poll(fds, ARRAY_SIZE(fds), POLL_MS);
		woke = now();
		if (fds[1].revents & POLLIN)
			confine__answer(child->listener);
		forget_old_errors(child->errors);
		if (run->profile)
			err = profile__read(run->profile);
		if (run->counts_huge && woke >= next_count) {
			u64 cost = mem_proc__cpu_time();

			run->huge_bytes = max(run->huge_bytes, profile__huge_bytes(run->profile));
			cost = mem_proc__cpu_time() - cost;
			next_count = woke + (double)cost * SMAPS_PARTS / NSEC_PER_SEC;
		}
		if (run->output && !stat(run->output, &st) && !st.st_size)
			started = woke;
		if (run->limit && !run->over_limit && woke - started > run->limit) {
			run->over_limit = true;
			kill(-child->pid, run->limit_signal);
		}
	}
	if (err)
		kill(-child->pid, SIGKILL);
	close(fds[0].fd);
	return err;
}

static double seconds(struct timeval time)
{
	return time.tv_sec + (double)time.tv_usec / USEC_PER_SEC;
}

static void take_stock(const struct child *child, double started)
{
	struct advise_run *run = child->run;
	struct rusage usage = {};
	struct stat st = {};
	ssize_t size;

	wait4(child->pid, &run->status, 0, &usage);
	run->elapsed = now() - started;
	run->user = seconds(usage.ru_utime);
	run->system = seconds(usage.ru_stime);
	add_cpu_times(run, 1);
	run->others -= run->user + run->system;

	run->read_input = !fstat(child->input, &st) && st.st_atime;
	fstat(child->errors, &st);
	size = min_t(off_t, st.st_size, sizeof(run->errors) - 1);
	size = pread(child->errors, run->errors, size, st.st_size - size);
	run->errors[max_t(ssize_t, size, 0)] = '\0';
}

int advise_run__execute(struct advise_run *run)
{
	struct child child = {
		.run		= run,
		.input		= memfd_create("input", MFD_CLOEXEC),
		.errors		= memfd_create("errors", MFD_CLOEXEC),
		.listener	= -1,
	};
	const struct timespec never[2] = {};
	double started = now();
	pthread_t starter;
	int err;

	/* Even a read that gets nothing sets the time of access. */
	err = child.errors < 0 || futimens(child.input, never) ? -errno : 0;
	add_cpu_times(run, -1);
	fflush(NULL);
	err = err ?: -pthread_create(&starter, NULL, start, &child);
	if (!err) {
		pthread_join(starter, NULL);
		err = min(child.pid, 0);
	}
	if (!err) {
		running = child.pid;
		err = attend(&child, started);
		running = 0;
		take_stock(&child, started);
	}
	close(child.listener);
	close(child.errors);
	close(child.input);
	return err;
}

void advise_run__explain(const char *what, int status, const char *errors)
{
	size_t lines = mem_text__count_lines(errors);
	char copy[ADVISE_ERRORS_SIZE], *rest = copy;

	if (WIFSIGNALED(status))
		pr_err("%s was ended by signal %d (%s).\n", what, WTERMSIG(status),
		       strsignal(WTERMSIG(status)));
	else
		pr_err("%s failed with status %d.\n", what, WEXITSTATUS(status));

	scnprintf(copy, sizeof(copy), "%s",
		  mem_text__skip_lines(errors, lines - min_t(size_t, lines, LINES_SHOWN)));
	for (const char *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
		fputs("  | ", stderr);
		mem_view__text(stderr, line, -(int)sizeof(copy));
		fputc('\n', stderr);
	}
}
