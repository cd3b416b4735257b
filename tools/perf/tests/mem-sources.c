// SPDX-License-Identifier: GPL-2.0
/*
 * Records a workload of known layout from each source that this machine has, and
 * prints how the samples agree with it. Run it as root, as "perf test -F 'Memory sources'".
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/utsname.h>
#include <internal/lib.h>
#include <linux/err.h>
#include <subcmd/run-command.h>
#include "util/auxtrace.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/mem/compat.h"
#include "util/session.h"
#include "util/tool.h"
#include "util/util.h"
#include "tests.h"
#include "workloads/mem_known.h"

#define FEWEST_SAMPLES	20

struct source {
	const char *name;
	/* The periods must add up to this much of the count, in percent. */
	int least, most;
	/* What the event counts, if the workload can tell that too. */
	enum { COUNTS_OTHER, COUNTS_TIME, COUNTS_FAULTS } counts;
	bool has_no_count;
};

static const struct source sources[] = {
	{ .name = "hardware", .least = 90, .most = 110 },
	/* A tick that falls in the kernel, or that is lost, has no sample. */
	{ .name = "memsample", .least = 50, .most = 110, .counts = COUNTS_TIME },
	{ .name = "ticks", .least = 50, .most = 110, .counts = COUNTS_TIME, .has_no_count = true },
	{ .name = "faults", .least = 99, .most = 101, .counts = COUNTS_FAULTS },
};

struct field {
	unsigned int right, wrong, unknown;
};

struct trial {
	struct perf_tool tool;
	struct known_memory known;
	char data[PATH_MAX], truth[PATH_MAX];
	char complaint[160];
	char event[64];
	struct field address, paddr, page_size;
	u64 periods, count;
};

static void judge(struct field *field, u64 sampled, u64 truth)
{
	if (!sampled || !truth)
		field->unknown++;
	else if (sampled == truth)
		field->right++;
	else
		field->wrong++;
}

static int see_sample(const struct perf_tool *tool, struct perf_sample *sample,
		      struct evsel *evsel, struct machine *machine __maybe_unused)
{
	struct trial *trial = container_of(tool, struct trial, tool);
	const struct known_memory *known = &trial->known;
	u64 offset = sample->addr - known->start, paddr;

	if (sample->tid != known->tid)
		return 0;
	trial->periods += sample->period;
	evsel->priv = trial;
	if (offset >= KNOWN_SIZE)
		return 0;

	scnprintf(trial->event, sizeof(trial->event), "%s", evsel__name(evsel));
	paddr = known->paddr[offset / SZ_4K];
	judge(&trial->address, sample->addr, known->start + known_word(offset));
	judge(&trial->paddr, sample->phys_addr, paddr ? paddr + offset % SZ_4K : 0);
	judge(&trial->page_size, sample->data_page_size, known->page_size[offset * 2 / KNOWN_SIZE]);
	return 0;
}

DEFINE_SAMPLE_OP(see_sample);

/* Only the events that gave samples count. Those of Arm SPE are made up, and have no count. */
static int see_count(struct perf_session *session, union perf_event *event,
		     u64 offset __maybe_unused, void *priv)
{
	struct trial *trial = priv;
	struct evsel *evsel;

	if (event->header.type != PERF_RECORD_READ || event->read.tid != trial->known.tid)
		return 0;
	evsel = evlist__id2evsel(session->evlist, event->read.id);
	if (evsel && evsel->priv)
		trial->count += event->read.value;
	return 0;
}

static int read_recording(struct trial *trial)
{
	struct itrace_synth_opts accesses = { .set = true, .mem = true };
	struct perf_data data = { .path = trial->data, .mode = PERF_DATA_MODE_READ };
	int err, truth = open(trial->truth, O_RDONLY);
	struct perf_session *session;
	struct evsel *evsel;

	err = readn(truth, &trial->known, sizeof(trial->known)) != sizeof(trial->known);
	close(truth);
	if (err)
		return -1;

	perf_tool__init(&trial->tool, /*ordered_events=*/true);
	trial->tool.sample = see_sample_op;
	trial->tool.attr = perf_event__process_attr;
	trial->tool.id_index = perf_event__process_id_index;
	trial->tool.auxtrace_info = perf_event__process_auxtrace_info;
	trial->tool.auxtrace = perf_event__process_auxtrace;
	session = perf_session__new(&data, &trial->tool);
	if (IS_ERR(session))
		return -1;
	session->itrace_synth_opts = &accesses;
	err = perf_session__process_events(session) ?:
	      perf_session__peek_events(session, session->header.data_offset,
					session->header.data_size, see_count, trial);
	evlist__for_each_entry(session->evlist, evsel)
		evsel->priv = NULL;
	perf_session__delete(session);
	return err;
}

/* With @workload unset, this only finds out whether the machine has the source. */
static int record(struct trial *trial, const struct source *source, bool workload)
{
	char path[PATH_MAX];
	const char *perf = perf_exe(path, sizeof(path));
	const char **argv = (const char *[]){
		perf, "mem", "record", "-e", source->name, "-o", trial->data,
		"--no-buildid", "--no-bpf-event", "--data-page-size",
		geteuid() ? "--data" : "--phys-data", source->has_no_count ? "--data" : "--stat",
		"--", perf, workload ? "test" : "version", workload ? "-w" : NULL, "mem_known",
		trial->truth, NULL,
	};
	struct child_process child = { .argv = argv, .no_stdout = 1, .err = -1 };
	FILE *errors;

	unlink(trial->data);
	if (start_command(&child))
		return -1;
	errors = fdopen(child.err, "r");
	if (errors) {
		if (fgets(trial->complaint, sizeof(trial->complaint), errors)) {
			while (getc(errors) != EOF)
				;
		}
		fclose(errors);
	}
	return finish_command(&child);
}

static void print_failure(const struct trial *trial, const char *source, const char *what)
{
	printf("%-10s %s (%.*s)\n", source, what, (int)strcspn(trial->complaint, "\n"),
	       trial->complaint);
}

static bool print_field(const struct field *field)
{
	char text[40];

	scnprintf(text, sizeof(text), "%u/%u/%u", field->right, field->wrong, field->unknown);
	printf(" %14s", text);
	return !field->wrong;
}

static int try_source(struct trial *trial, const struct source *source)
{
	const struct known_memory *known = &trial->known;
	bool good;

	if (record(trial, source, false)) {
		print_failure(trial, source->name, "not here");
		return TEST_SKIP;
	}
	if (record(trial, source, true) || read_recording(trial)) {
		print_failure(trial, source->name, "FAILED");
		return TEST_FAIL;
	}
	/* Some kernels, such as 6.12.122, record no count when a thread ends. */
	if (!trial->count && source->counts != COUNTS_OTHER)
		trial->count = source->counts == COUNTS_TIME ? known->cpu_ns : known->faults;

	printf("%-10s", source->name);
	good = print_field(&trial->address) && trial->address.right >= FEWEST_SAMPLES;
	good &= print_field(&trial->paddr) && (!known->paddr[0] || trial->paddr.right);
	good &= print_field(&trial->page_size);
	if (trial->count) {
		printf(" %7.1f%%", 100.0 * trial->periods / trial->count);
		good &= trial->periods * 100 >= trial->count * source->least &&
			trial->periods * 100 <= trial->count * source->most &&
			trial->page_size.right;
	} else {
		/* Arm SPE has neither a count nor page sizes. */
		printf(" %8s", "-");
	}
	printf("  %-6s %s\n", good ? "ok" : "FAILED", trial->event);
	return good ? TEST_OK : TEST_FAIL;
}

static void print_heading(void)
{
	struct perf_env env = {};
	struct utsname host = {};

	uname(&host);
	perf_env__read_cpuid(&env);
	printf("\nperf %s on Linux %s, %s %s\n", perf_version_string, host.release, host.machine,
	       env.cpuid ?: "");
	printf("Samples are right/wrong/unknown. Periods are their sum, of the event's count.\n");
	printf("%-10s %14s %14s %14s %8s\n",
	       "Source", "Address", "Physical", "Page size", "Periods");
	free(env.cpuid);
}

static int test__mem_sources(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	char folder[] = "/tmp/perf-test-mem-XXXXXX";
	int result = TEST_SKIP;

	TEST_ASSERT_VAL("no temporary folder", mkdtemp(folder));
	print_heading();
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		struct trial trial = {};
		int this;

		scnprintf(trial.data, sizeof(trial.data), "%s/perf.data", folder);
		scnprintf(trial.truth, sizeof(trial.truth), "%s/truth", folder);
		this = try_source(&trial, &sources[i]);
		if (this != TEST_SKIP && result != TEST_FAIL)
			result = this;
	}
	rm_rf(folder);
	return result;
}

DEFINE_SUITE("Memory sources against a known layout", mem_sources);
