// SPDX-License-Identifier: GPL-2.0
/* Writes what "perf mem -p --data-page-size record -a" would of the workload. */
#include <getopt.h>
#include <stdio.h>

#include "workload.h"

#define USAGE \
	"usage: bench-generate [--samples N] [--buffers N] [--callchains] [--pipe] [--zstd] FILE"

#define MAX_BUFFERS	4096
#define BLOCK_SIZE	(2ULL << 30)
#define START_TIME	1000000000000ULL
#define MEAN_INTERVAL	250000		/* ns: perf's default of 4,000 samples a second */
/* perf record drains all its buffers when one has filled half of its 512 KiB. */
#define ROUND_SAMPLES	2500

struct settings {
	unsigned long samples, buffers;
	bool callchains;
	struct recording_format format;
};

static unsigned long parse_count(const char *text, unsigned long least, unsigned long most)
{
	char *end;
	unsigned long count = strtoul(text, &end, 10);

	if (*end || count < least || count > most)
		errx(2, "'%s' is not a number from %lu to %lu", text, least, most);
	return count;
}

static const char *parse_arguments(int argc, char **argv, struct settings *settings)
{
	static const struct option options[] = {
		{ "samples", required_argument, NULL, 's' },
		{ "buffers", required_argument, NULL, 'b' },
		{ "callchains", no_argument, NULL, 'g' },
		{ "pipe", no_argument, NULL, 'p' },
		{ "zstd", no_argument, NULL, 'z' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 's')
			settings->samples = parse_count(optarg, 1, 1000000000);
		else if (option == 'b')
			settings->buffers = parse_count(optarg, NR_NODES, MAX_BUFFERS);
		else if (option == 'g')
			settings->callchains = true;
		else if (option == 'p')
			settings->format.pipe = true;
		else if (option == 'z')
			settings->format.compress = RECORD_COMPRESSED;
		else
			errx(2, USAGE);
	}
	if (optind != argc - 1)
		errx(2, USAGE);
	return argv[optind];
}

static void describe_events(struct recording *rec, bool callchains)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.config = 0x1cd,
		.sample_freq = 1000000000 / MEAN_INTERVAL,
		.freq = 1,
		.precise_ip = 3,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT_STRUCT |
			       PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR |
			       PERF_SAMPLE_DATA_PAGE_SIZE |
			       (callchains ? PERF_SAMPLE_CALLCHAIN : 0),
	};
	struct perf_event_attr stores = attr;

	/* Only the first event tracks tasks and mappings. */
	attr.mmap = 1;
	attr.mmap2 = 1;
	attr.mmap_data = 1;
	attr.comm = 1;
	attr.task = 1;
	recording_event(rec, "cpu/mem-loads,ldlat=30/P", &attr);

	stores.config = 0x82d0;
	recording_event(rec, "cpu/mem-stores/P", &stores);
}

static void describe_machine(struct recording *rec, unsigned int nr_cpus)
{
	static char cpus[NR_NODES][32], blocks[NR_NODES][32];
	const unsigned int nr_blocks = NODE_SIZE / BLOCK_SIZE;

	recording_machine(rec)->nr_cpus = nr_cpus;
	recording_machine(rec)->block_size = BLOCK_SIZE;
	recording_pmu(rec, "cpu", PERF_TYPE_RAW);

	for (unsigned int id = 0; id < NR_NODES; id++) {
		sprintf(cpus[id], "%u-%u", (id * nr_cpus + NR_NODES - 1) / NR_NODES,
			((id + 1) * nr_cpus - 1) / NR_NODES);
		sprintf(blocks[id], "%u-%u", id * nr_blocks, (id + 1) * nr_blocks - 1);
		recording_node(rec, &(struct recording_node) {
			.id = id, .cpus = cpus[id], .blocks = blocks[id],
			.total_kb = NODE_SIZE / 1024,
		});
	}
}

/* The buffers of a round cover the same time, so their samples interleave. */
static void write_round(struct recording *rec, struct workload *work, unsigned long buffers,
			unsigned long samples, __u64 start)
{
	__u64 callchain[MAX_CALLCHAIN];

	for (unsigned int cpu = 0; cpu < buffers; cpu++) {
		for (unsigned long i = 0; i * buffers + cpu < samples; i++) {
			struct sample sample = {
				.origin.cpu = cpu,
				.origin.time = start + i * MEAN_INTERVAL +
					       workload_random(work, MEAN_INTERVAL),
			};

			workload_sample(work, &sample, callchain);
			record_sample(rec, &sample);
		}
	}
	record_round(rec);
}

int main(int argc, char **argv)
{
	struct settings settings = { .samples = 1000000, .buffers = 8 };
	const char *path = parse_arguments(argc, argv, &settings);
	struct recording *rec = recording_open(path, &settings.format);
	unsigned long left = settings.samples, per_round = settings.buffers * ROUND_SAMPLES;
	struct workload *work;

	describe_events(rec, settings.callchains);
	describe_machine(rec, settings.buffers);
	work = workload_start(rec, settings.buffers);

	for (__u64 time = START_TIME; left; time += ROUND_SAMPLES * MEAN_INTERVAL) {
		unsigned long samples = left < per_round ? left : per_round;

		write_round(rec, work, settings.buffers, samples, time);
		left -= samples;
	}

	recording_close(rec);
	free(work);
	return 0;
}
