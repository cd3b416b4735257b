// SPDX-License-Identifier: GPL-2.0
/*
 * usage: mkspe FILE [SETTING...] <WORDS
 *
 * Writes the perf.data that an arm64 machine with SPE would, from a list of
 * packets. The tables of words and settings are below. A timestamp is a
 * microsecond, and each process maps one program and one shared file.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <linux/const.h>

#include "recording.h"

#define SPE_CPUS		4
#define SPE_PMU_TYPE		8
#define AUXTRACE_ARM_SPE	4
#define RECORD_ID_INDEX		69
#define SPE_TS_ENABLE		1
#define SPE_PA_ENABLE		2
#define CPU_INFO_MAGIC		0x1010101010101010
#define NEOVERSE_N1		"0x00000000410fd0c0"

#define KERNEL_TEXT		0xffff800080000000
#define NON_SECURE		_BITULL(63)
#define EL1			_BITULL(61)
#define ADDRESS_BITS		((1ULL << 56) - 1)

struct settings {
	const char *period, *min_interval;
	const char *big_min_interval;	/* CPUs 2 and 3 have a second PMU */
	const char *midr, *release;
	const char *big_midr;		/* CPUs 2 and 3 have this one; needs "versioned" */
	const char *killed, *no_features, *swap;
	const char *pipe, *no_pa_enable, *no_phys_bit, *no_clock, *per_thread, *versioned;
};

struct writer {
	struct recording *rec;
	struct buffer packets;
	struct aux_chunk chunk;
	__u64 written[SPE_CPUS];
	struct origin task;
};

/* A word that writes one packet: a header byte, then (value & mask) | bits. */
static const struct packet {
	const char *word;
	unsigned char header, payload_size;
	__u64 mask, bits;
} packets[] = {
	{ "pc",		0xb0, 8, ADDRESS_BITS, NON_SECURE },
	{ "kernel-pc",	0xb0, 8, ADDRESS_BITS, NON_SECURE | EL1 },
	{ "target",	0xb1, 8, ADDRESS_BITS, NON_SECURE },
	{ "va",		0xb2, 8, -1ULL },
	{ "pa",		0xb3, 8, -1ULL, NON_SECURE },
	{ "context",	0x64, 4, -1ULL },
	{ "other",	0x48, 1 },
	{ "load",	0x49, 1, 0xfe },
	{ "store",	0x49, 1, 0xfe, 1 },
	{ "branch",	0x4a, 1 },
	{ "events",	0x52, 2, -1ULL },
	{ "source",	0x43, 1, -1ULL },
	{ "latency",	0x98, 2, -1ULL },
	{ "time",	0x71, 8, -1ULL },
	{ "end",	0x01 },
	{ "pad",	0x00 },
};

static __u64 number(const char *text)
{
	char *end;
	__u64 value = strtoull(text, &end, 0);

	if (*end)
		errx(1, "not an integer: %s", text);
	return value;
}

static void put_packet(struct buffer *buf, const struct packet *packet, __u64 value)
{
	__u64 payload = (value & packet->mask) | packet->bits;

	put_bytes(buf, &packet->header, 1);
	for (int i = 0; i < packet->payload_size; i++)
		*(unsigned char *)buffer_extend(buf, 1) = payload >> 8 * i;
}

static void flush_packets(struct writer *w)
{
	if (!w->packets.size)
		return;

	w->chunk.offset = w->written[w->chunk.index];
	w->chunk.bytes = w->packets.bytes;
	w->chunk.size = w->packets.size;
	record_auxtrace(w->rec, &w->chunk);
	w->written[w->chunk.index] += w->packets.size;
	w->packets.size = 0;
}

static void start_cpu_buffer(struct writer *w, const char *cpu)
{
	flush_packets(w);
	w->chunk = (struct aux_chunk){ .index = number(cpu), .cpu = number(cpu), .tid = -1 };
	if (w->chunk.index >= SPE_CPUS)
		errx(1, "there is no CPU %s", cpu);
}

static void start_thread_buffer(struct writer *w, const char *tid)
{
	flush_packets(w);
	w->chunk = (struct aux_chunk){ .cpu = -1, .tid = number(tid) };
}

static void add_byte(struct writer *w, const char *byte)
{
	*(unsigned char *)buffer_extend(&w->packets, 1) = number(byte);
}

static void add_file(struct writer *w, const char *path)
{
	FILE *file = fopen(path, "r");
	char bytes[4096];
	size_t size;

	if (!file)
		err(1, "%s", path);
	while ((size = fread(bytes, 1, sizeof(bytes), file)))
		put_bytes(&w->packets, bytes, size);
	fclose(file);
}

static void cut_bytes(struct writer *w, const char *count)
{
	if (number(count) > w->packets.size)
		errx(1, "can't cut %s bytes", count);
	w->packets.size -= number(count);
}

static void add_process(struct writer *w, const char *pid)
{
	static const struct mapping maps[] = {
		{ "/spe/app", 0x400000, 0x10000, 0, 8, 1, 11, 0, PROT_READ | PROT_EXEC,
		  MAP_PRIVATE },
		{ "/spe/ring", 0xffff80000000, 0x10000, 0, 8, 1, 12, 0, PROT_READ | PROT_WRITE,
		  MAP_SHARED },
	};

	w->task.pid = number(pid);
	w->task.tid = w->task.pid;
	record_comm(w->rec, &w->task, "app", true);
	for (size_t i = 0; i < ARRAY_SIZE(maps); i++)
		record_mmap(w->rec, &w->task, &maps[i]);
}

/* The kernel, and a module at this address */
static void add_kernel(struct writer *w, const char *module)
{
	const struct mapping maps[] = {
		{ "[kernel.kallsyms]_text", KERNEL_TEXT, 0x1000000, KERNEL_TEXT,
		  .prot = PROT_EXEC },
		{ "/spe/driver.ko", number(module), 0x10000, .prot = PROT_EXEC },
	};
	struct origin kernel = { w->task.event, .pid = -1, .cpumode = PERF_RECORD_MISC_KERNEL };

	for (size_t i = 0; i < ARRAY_SIZE(maps); i++)
		record_mmap(w->rec, &kernel, &maps[i]);
}

static void add_thread(struct writer *w, const char *tid)
{
	w->task.tid = number(tid);
	record_fork(w->rec, &w->task, w->task.pid, w->task.pid);
}

/* A side-band record at this time, after which a reader decodes what is older. */
static void end_round(struct writer *w, const char *time)
{
	flush_packets(w);
	w->task.time = number(time) * 1000;
	record_comm(w->rec, &w->task, "app", false);
	record_round(w->rec);
	record_round(w->rec);
}

static void write_word(struct writer *w, const char *word, const char *value)
{
	static const struct {
		const char *word;
		void (*run)(struct writer *w, const char *value);
	} actions[] = {
		{ "cpu-buffer", start_cpu_buffer },
		{ "thread-buffer", start_thread_buffer },
		{ "byte", add_byte },
		{ "file", add_file },
		{ "cut", cut_bytes },
		{ "kernel", add_kernel },
		{ "process", add_process },
		{ "thread", add_thread },
		{ "round", end_round },
	};

	for (size_t i = 0; i < ARRAY_SIZE(packets); i++) {
		if (!strcmp(word, packets[i].word))
			return put_packet(&w->packets, &packets[i], number(value));
	}
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (!strcmp(word, actions[i].word))
			return actions[i].run(w, value);
	}
	errx(1, "unknown word: %s", word);
}

static void add_pmu(struct recording *rec, const char *name, const char *event,
		    const struct perf_event_attr *attr, const char *min_interval)
{
	recording_event(rec, event, attr);
	recording_pmu(rec, name, attr->type);
	if (*min_interval)
		recording_pmu_caps(rec, name, (const char *[]){ "min_interval", min_interval }, 1);
}

/* Returns the event that side-band records belong to. */
static unsigned int describe(struct recording *rec, const struct settings *set)
{
	__u64 common = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
		       (set->per_thread ? 0 : PERF_SAMPLE_TIME | PERF_SAMPLE_CPU);
	struct perf_event_attr spe = {
		.type = SPE_PMU_TYPE,
		.config = SPE_TS_ENABLE | (set->no_pa_enable ? 0 : SPE_PA_ENABLE),
		.sample_period = number(set->period),
		.sample_type = common | PERF_SAMPLE_DATA_SRC |
			       (set->no_pa_enable || set->no_phys_bit ? 0 : PERF_SAMPLE_PHYS_ADDR),
	};
	const struct perf_event_attr dummy = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_period = 1,
		.sample_type = common,
		.mmap = 1, .mmap2 = 1, .mmap_data = 1, .comm = 1, .task = 1,
	};

	recording_machine(rec)->arch = "aarch64";
	recording_machine(rec)->cpuid = set->midr;
	recording_machine(rec)->release = set->release;
	recording_machine(rec)->nr_cpus = SPE_CPUS;
	recording_node(rec, &(struct recording_node){ 0, "0-1", "16-31", 2 << 20 });
	recording_node(rec, &(struct recording_node){ 1, "2-3", "32-47", 2 << 20 });
	if (!set->pipe)
		recording_feature(rec, FEATURE_AUXTRACE, false);

	add_pmu(rec, "arm_spe_0", "arm_spe_0//", &spe, set->min_interval);
	spe.type++;
	if (set->big_min_interval)
		add_pmu(rec, "arm_spe_1", "arm_spe_1//", &spe, set->big_min_interval);
	return recording_event(rec, "dummy:u", &dummy);
}

static void write_clock(struct recording *rec)
{
	struct buffer *buf = record_begin(rec, RECORD_TIME_CONV, 0);

	put_u64(buf, 0);	/* shift */
	put_u64(buf, 1000);	/* multiplier */
	put_zeros(buf, 32);
	record_end(rec, NULL);
}

/* The library numbers ids from 1, by event and then by CPU. */
static void write_cpus_of_two_pmus(struct recording *rec)
{
	struct buffer *buf = record_begin(rec, RECORD_ID_INDEX, 0);

	put_u64(buf, 2 * SPE_CPUS);
	for (int i = 0; i < 2 * SPE_CPUS; i++) {
		int cpu = i / SPE_CPUS * 2 + i % 2;

		put_u64(buf, 1 + i);
		put_u64(buf, cpu);	/* buffer */
		put_u64(buf, cpu);
		put_u64(buf, -1);	/* thread */
	}
	record_end(rec, NULL);
}

static void put_cpu_info(struct buffer *buf, const struct settings *set, int cpu)
{
	put_u64(buf, CPU_INFO_MAGIC);
	put_u64(buf, cpu);
	put_u64(buf, 3);	/* words that follow */
	put_u64(buf, number(cpu >= 2 && set->big_midr ? set->big_midr : set->midr));
	put_u64(buf, SPE_PMU_TYPE);
	put_u64(buf, number(set->min_interval));
}

static void write_spe_info(struct recording *rec, const struct settings *set)
{
	struct buffer *buf = record_begin(rec, RECORD_AUXTRACE_INFO, 0);

	put_u32(buf, AUXTRACE_ARM_SPE);
	put_u32(buf, 0);
	if (set->versioned) {
		put_u64(buf, 2);	/* version */
		put_u64(buf, 4);	/* words before the first CPU's */
		put_u64(buf, SPE_PMU_TYPE);
		put_u64(buf, SPE_CPUS);
		for (int cpu = 0; cpu < SPE_CPUS; cpu++)
			put_cpu_info(buf, set, cpu);
	} else {
		put_u64(buf, SPE_PMU_TYPE);
		put_u64(buf, 0);
	}
	record_end(rec, NULL);
}

/* Splits "name=value" in place. A bare name has the value "". */
static const char *split_value(char *word)
{
	strsep(&word, "=");
	return word ?: "";
}

static void apply_setting(struct settings *set, char *name)
{
	const char *value = split_value(name);
	const struct {
		const char *name, **value;
	} known[] = {
		{ "period", &set->period },
		{ "min-interval", &set->min_interval },
		{ "big-min-interval", &set->big_min_interval },
		{ "midr", &set->midr },
		{ "big-midr", &set->big_midr },
		{ "release", &set->release },
		{ "killed", &set->killed },
		{ "no-features", &set->no_features },
		{ "swap", &set->swap },
		{ "pipe", &set->pipe },
		{ "no-pa-enable", &set->no_pa_enable },
		{ "no-phys-bit", &set->no_phys_bit },
		{ "no-clock", &set->no_clock },
		{ "per-thread", &set->per_thread },
		{ "versioned", &set->versioned },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (!strcmp(name, known[i].name)) {
			*known[i].value = value;
			return;
		}
	}
	errx(1, "unknown setting: %s", name);
}

int main(int argc, char **argv)
{
	struct settings set = {
		.period = "4096", .min_interval = "1024", .midr = NEOVERSE_N1, .release = "6.12.0",
	};
	struct writer w = { .task = { .cpumode = PERF_RECORD_MISC_USER, .time = 1000 } };
	char word[4096];

	if (argc < 2)
		errx(1, "usage: mkspe FILE [SETTING...] <WORDS");
	for (int i = 2; i < argc; i++)
		apply_setting(&set, argv[i]);

	w.rec = recording_open(argv[1], &(struct recording_format){
		.pipe = set.pipe, .killed = set.killed, .no_features = set.no_features,
		.swap = set.swap,
	});
	w.task.event = describe(w.rec, &set);
	if (!set.no_clock)
		write_clock(w.rec);
	if (set.big_min_interval)
		write_cpus_of_two_pmus(w.rec);
	write_spe_info(w.rec, &set);

	while (scanf("%4095s", word) == 1)
		write_word(&w, word, split_value(word));
	flush_packets(&w);

	recording_close(w.rec);
	free(w.packets.bytes);
	return 0;
}
