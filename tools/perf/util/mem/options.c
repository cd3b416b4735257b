// SPDX-License-Identifier: GPL-2.0
/* The options that every subcommand of perf mem understands. */
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <subcmd/parse-options.h>
#include "util/auxtrace.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/header.h"
#include "util/mem/compat.h"
#include "util/mem/options.h"
#include "util/session.h"
#include "util/tool.h"

static bool stdin_is_a_recording(void)
{
	char magic[8];
	struct stat st;

	if (fstat(STDIN_FILENO, &st))
		return false;
	if (S_ISFIFO(st.st_mode))
		return true;

	/* A script's standard input is often a file that is not meant for us. */
	return S_ISREG(st.st_mode) &&
	       pread(STDIN_FILENO, magic, sizeof(magic), 0) == sizeof(magic) &&
	       (!memcmp(magic, "PERFILE2", 8) || !memcmp(magic, "2ELIFREP", 8));
}

const char *mem_options__input(const struct mem_options *opts)
{
	if (opts->input_name && *opts->input_name)
		return opts->input_name;

	return stdin_is_a_recording() ? "-" : "perf.data";
}

static bool is_word(const char *str, size_t len, const char *word)
{
	return len == strlen(word) && !strncasecmp(str, word, len);
}

bool lists_word(const char *list, const char *word)
{
	do {
		size_t len = strcspn(list, "+, ");

		if (is_word(list, len, word))
			return true;
		list += len;
	} while (*list++);

	return false;
}

static int add_to_list(const char **list, const char *str, char separator)
{
	char *joined;

	if (!*list || !str) {
		*list = str;
		return 0;
	}
	if (asprintf(&joined, "%s%c%s", *list, separator, str) < 0)
		return -1;
	*list = joined;
	return 0;
}

int mem_options__parse_list(const struct option *opt, const char *str, int unset)
{
	return add_to_list(opt->value, unset ? NULL : str, ',');
}

/* perf has commas between percentages, and spaces between spans of seconds. */
int mem_options__parse_time(const struct option *opt, const char *str, int unset)
{
	return add_to_list(opt->value, unset ? NULL : str, !unset && strchr(str, '%') ? ',' : ' ');
}

int mem_options__parse_type(const struct option *opt, const char *str, int unset)
{
	int *operation = opt->value;
	struct mem_options *opts = container_of(operation, struct mem_options, operation);

	if (unset)
		return 0;

	if (!opts->has_type)
		*operation = 0;
	opts->has_type = true;
	do {
		int len = strcspn(str, ",");

		if (is_word(str, len, "load")) {
			*operation |= MEM_OPERATION_LOAD;
		} else if (is_word(str, len, "store")) {
			*operation |= MEM_OPERATION_STORE;
		} else {
			pr_err("unknown sampling op %.*s: use load, store or both\n", len, str);
			return -1;
		}
		str += len;
	} while (*str++);

	return 0;
}

void mem_tool__init(struct perf_tool *tool)
{
	perf_tool__init(tool, /*ordered_events=*/true);
	tool->feature		= perf_event__process_feature;
	tool->attr		= perf_event__process_attr;
	tool->event_update	= perf_event__process_event_update;
	tool->build_id		= perf_event__process_build_id;
	tool->id_index		= perf_event__process_id_index;
	tool->auxtrace_info	= perf_event__process_auxtrace_info;
	tool->auxtrace		= perf_event__process_auxtrace;
	tool->auxtrace_error	= perf_event__process_auxtrace_error;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data	= perf_event__process_tracing_data;
#endif
	/* A group's counters ride on one access. */
	tool->dont_split_sample_group = true;
}

struct perf_session *mem_options__open(const struct mem_options *opts, struct perf_data *data,
				       struct perf_tool *tool)
{
	static struct itrace_synth_opts mem = { .set = 1, .mem = 1, .default_no_sample = 1 };
	struct perf_session *session;

	data->path = mem_options__input(opts);
	data->mode = PERF_DATA_MODE_READ;
	data->force = opts->force;
	session = perf_session__new(data, tool);
	if (!IS_ERR(session))
		session->itrace_synth_opts = &mem;
	return session;
}
