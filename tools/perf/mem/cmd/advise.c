// SPDX-License-Identifier: GPL-2.0
/* perf mem advise: record, gather the reports' findings, and measure what each is worth. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/stat.h>
#include "util/event.h"
#include "util/util.h"
#include "mem/cmd/advise-gather.h"
#include "mem/cmd/commands.h"
#include "mem/cmd/steps.h"
#include "mem/report/advise/experiments.h"
#include "mem/report/advise/run.h"

/* Without --budget: so many seconds, or if that is more, the time for so many rounds. */
#define BUDGET		60
#define BUDGET_ROUNDS	6
#define ATTACH_BUDGET	10
/* One short run has to show it all. A running program gets the recorder's gentler default. */
#define FREQUENCY	"-F997"
#define RECORDER_WORDS	10

struct session {
	struct mem_cmd cmd;
	struct advise advise;
	const char **command;		/* ends with NULL; may be empty */
	int nr_words;
	const char *pids, *output;
	double budget;			/* 0 if it was not given */
	bool once;
	char name[32];
};

static int parse_budget(const struct option *opt, const char *text, int unset)
{
	double *seconds = opt->value;
	char *end;

	*seconds = unset ? 0 : strtod(text, &end);
	if (unset || (end != text && !end[*end == 's'] && isfinite(*seconds) && *seconds > 0))
		return 0;

	pr_err("--budget is a number of seconds, not '%s'.\n", text);
	return -1;
}

/* perf record writes into an empty file, where it would rename a full one. */
static int reserve_output(struct session *session)
{
	const char *path = session->output ?: "perf.data";
	int fd;

	if (!strcmp(path, "-")) {
		pr_err("The recording is read again, so -o needs a file.\n");
		return -EINVAL;
	}
	for (int i = 2; (fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600)) < 0; i++) {
		if (errno != EEXIST || session->output) {
			pr_err("Can't create %s: %m\n", path);
			return -EINVAL;
		}
		scnprintf(session->name, sizeof(session->name), "perf-%d.data", i);
		path = session->name;
	}
	session->output = path;
	return close(fd);
}

static int run_recorder(struct session *session, struct advise_run *run)
{
	char self[PATH_MAX];
	const char **argv = calloc(RECORDER_WORDS + session->nr_words + 1, sizeof(*argv));
	int nr = 0, err;

	if (!argv)
		return -ENOMEM;

	argv[nr++] = perf_exe(self, sizeof(self));
	argv[nr++] = "mem";
	argv[nr++] = "record";
	argv[nr++] = "-o";
	argv[nr++] = session->output;
	argv[nr++] = "--page-size";
	if (perf_event_paranoid_check(1))
		argv[nr++] = "--phys-data";
	argv[nr++] = session->pids ? "--pid" : "--heap";
	argv[nr++] = session->pids ?: FREQUENCY;
	argv[nr++] = "--";
	memcpy(argv + nr, session->command, session->nr_words * sizeof(*argv));

	run->argv = argv;
	err = advise_run__execute(run);
	free(argv);
	return err;
}

static void announce(const struct session *session, const struct advise_run *run)
{
	fprintf(stderr, "Recording to %s", session->output);
	if (run->limit)
		fprintf(stderr, ", for %g s or until Ctrl-C", run->limit);
	if (session->pids || session->once)
		fputs(".\n", stderr);
	else
		fputs(". The command will then be run several times more (not with --once).\n",
		      stderr);
}

/* The recorder and the command have one standard error, where the former begins and ends. */
static const char *without_chatter(char *errors)
{
	char *summary = strstr(errors, "[ perf record: ");

	if (summary)
		*summary = '\0';
	return strstarts(errors, "Sampling ") ? mem_text__skip_lines(errors, 1) : errors;
}

static int record(struct session *session)
{
	struct advise_run run = { .keeps_input = session->once, .limit_signal = SIGINT };
	struct stat st;
	int err;

	if (reserve_output(session))
		return -EINVAL;
	if (session->pids && !session->nr_words)
		run.limit = session->budget ?: ATTACH_BUDGET;
	run.output = session->output;
	announce(session, &run);

	advise_run__catch_signals();
	err = run_recorder(session, &run);
	pr_debug("%s", run.errors);
	if (!stat(session->output, &st) && !st.st_size)
		unlink(session->output);

	if (err) {
		pr_err("Can't start the recorder: %s.\n", strerror(-err));
	} else if (run.read_input && !session->pids) {
		pr_err("The command reads its standard input, which can't be given to it again and again.\n"
		       "Name the input in the command, as in: sh -c 'COMMAND <FILE'. Or use --once.\n");
	} else if (run.status && !run.over_limit && !advise_interrupted) {
		advise_run__explain(session->pids || access(session->output, F_OK) ?
				    "The recorder" : "The command", run.status,
				    without_chatter(run.errors));
	} else {
		/* On one CPU, a run lasts as long as all its threads together. */
		double round = run.elapsed + fmax(run.elapsed, run.user + run.system);

		session->budget = session->budget ?: fmax(BUDGET, ceil(BUDGET_ROUNDS * round));
		session->advise.runs = !session->pids;
		session->cmd.input.mem.input_name = session->output;
		return 0;
	}
	return -EINVAL;
}

static const char *why_no_experiment(const struct session *session)
{
	if (!session->advise.runs)
		return "perf does not run this program";
	if (advise_interrupted)
		return "perf was interrupted";
	return session->once ? "--once allows no further run" : NULL;
}

static int measure(struct session *session)
{
	const char *why = why_no_experiment(session);
	struct advise *advise = &session->advise;
	int err = why ? 0 : advise__experiment(advise, session->command, session->budget);

	for (size_t i = 0; i < advise->nr; i++) {
		struct advise_action *each = &advise->actions[i];

		if (!each->measured && !each->why_unmeasured)
			each->why_unmeasured = why ?: "there were too many things to try";
	}
	return err;
}

static int report(struct session *session)
{
	struct advise *advise = &session->advise;
	struct mem_cmd *cmd = &session->cmd;
	int err;

	if (mem_cmd__open(cmd))
		return -EINVAL;

	advise->recording = mem_options__input(&cmd->input.mem);
	err = advise__gather(advise, cmd) ?: measure(session);
	advise__sort(advise);
	if (!err && cmd->view.json)
		advise__print_json(advise);
	else if (!err)
		advise__print(advise, cmd->view.all);

	advise__exit(advise);
	return mem_reader__close(cmd->reader, err);
}

int cmd_mem_advise(int argc, const char **argv, struct mem_options *mem)
{
	static const char * const usage[] = {
		"perf mem advise [<options>] -- <command> [<arguments>]",
		"perf mem advise [<options>] --pid <pid>",
		"perf mem advise [<options>] -i <file>",
		NULL
	};
	struct session session = { .cmd = { .input.mem = *mem, .has_command = true } };
	struct mem_options *input = &session.cmd.input.mem;
	const struct option options[] = {
		OPT_STRING('o', "output", &session.output, "file",
			   "keep the recording in this new file"),
		OPT_BOOLEAN(0, "once", &session.once, "run the command once, and measure no gain"),
		OPT_CALLBACK(0, "budget", &session.budget, "seconds",
			     "the most time to spend on measuring, or with --pid on recording",
			     parse_budget),
		OPT_BOOLEAN(0, "json", &session.cmd.view.json, "print JSON"),
		OPT_BOOLEAN(0, "all", &session.cmd.view.all, "print all changes, not the best few"),
		OPT_BOOLEAN(0, "stdio", &session.cmd.view.stdio, "print text, as is the default"),
		OPT_END()
	};
	bool records;

	session.nr_words = mem_cmd__parse(&session.cmd, argc, argv, options, usage);
	session.command = argv;
	records = !input->input_name && (session.nr_words || input->pids);
	if (!records && (session.nr_words || session.output))
		usage_with_options_msg(usage, options, "%s", input->input_name ?
				       "-i reads a recording, so it takes no command and no -o" :
				       "-o needs a command or --pid");

	/* It names whom to record, and so is no filter. */
	if (records) {
		session.pids = input->pids;
		input->pids = NULL;
	}
	return (records ? record(&session) : 0) ?: report(&session);
}
