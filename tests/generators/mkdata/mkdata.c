// SPDX-License-Identifier: GPL-2.0
/*
 * mkdata [OPTION...] FILE < SCRIPT: writes the recording that a script describes.
 *
 *   --pipe          the format of "perf record -o -"; FILE may then be "-"
 *   --swap          the other byte order
 *   --32bit         as a 32-bit perf writes it
 *   --attr-size=N   a shorter or longer perf_event_attr (perf 7.3 has 144)
 *   --compress=T    as "perf record -z", in records of type 81 or 83
 *   --threads=N     a folder as from "perf record --threads": CPU c is in data.(c % N)
 *   --killed        stop before the features and the final header
 *
 * A line is a command, its arguments, and then keys and flags in any order.
 * "#" starts a comment. "..." quotes, \xHH is any byte and \c is c. Numbers are
 * decimal or 0x hex, and may end in K, M, G or T. Lists have commas. Defaults
 * are in brackets.
 *
 * The description comes before the first record:
 *   event NAME type=[4] config= config1= config2= period=[1] freq= precise=
 *         sample_type=[default] without= exclude_kernel exclude_user no_data_maps
 *         bp_type=r|w|rw|x bp_addr= bp_len= regs=MASK
 *                   sample_type and without are lists of numbers and of the
 *                   names in names.h. "default" is ip,tid,time,addr,cpu,period,
 *                   weight,data_src,phys,page_size. With no event line there is
 *                   one event, "mem". bp_type makes it a breakpoint.
 *   arch NAME [x86_64] | cpuid TEXT | release TEXT | block_size N [128M]
 *   cpus N [4] online=[N]
 *   build_id PATH HEX kernel
 *                   in the header; in a stream, a record as from "perf inject -b"
 *   pmu NAME TYPE CAPABILITY=VALUE...
 *   node ID cpus=0-3,8 blocks=0-7,16 kb=
 *                   without blocks= it is absent from the memory topology
 *   feature N replace BYTES
 *                   adds a section, or appends to (or replaces) a generated one
 *
 * Records take these keys. They hold for their own line, or from a "set" line on:
 *   event=[0] pid=[100] tid=[the pid] cpu=[0] user|kernel|guest
 *   ip= addr= phys= page_size=[4K] code_page_size= period=[1] weight= raw=
 *   data_src=[load,l1,hit] callchain=user,0x401000,...
 *   regs=N:VALUE,...            user registers, by perf's numbers
 *   stack=WORD,...              the top of the user stack
 *   time=           always moves the clock, which starts at 1 s and then gains
 *                   tick=[1000] nanoseconds with each record
 *
 *   set KEYS
 *   sample repeat=[1] step= exact
 *                                each repeat adds step to addr, and to phys unless it is 0
 *   comm NAME exec
 *   fork ppid=[the pid] ptid=[the ppid]       pid= and tid= are the child's
 *   exit ppid= ptid=
 *   mmap NAME start= len=[4K] pgoff= dev=MAJOR:MINOR ino= gen= prot=[rw] flags=
 *        shared|private          a kernel map has pid -1
 *        build_id=HEX            takes the place of dev, ino and gen
 *   lost N | lost_samples N | round
 *   raw TYPE misc= sample_id BYTES
 *   bytes BYTES                  with no header, as tracing data follows its record
 *   auxtrace index= offset= reference= BYTES  give tid=-1 for a per-CPU buffer
 *
 * BYTES is any run of u16=N u32=N u64=N hex=00ff file=PATH, name=TEXT (as in a
 * record) and string=TEXT (as in a feature).
 *
 * Two processes that write to one line of a shared segment:
 *   comm writer pid=1 exec
 *   mmap /dev/shm/ring pid=1 start=0x10000 dev=0:1 ino=7 shared
 *   fork pid=2 ppid=1
 *   set data_src=store,l1,hit ip=0x401000
 *   sample pid=1 addr=0x10000 phys=0x5000 repeat=10
 *   sample pid=2 addr=0x10008 phys=0x5008 cpu=1 repeat=10
 */
#include <getopt.h>
#include <stdio.h>
#include <sys/mman.h>

#include "names.h"
#include "recording.h"

#define MAX_CALLCHAIN 128
#define MAX_STACK 64

/* The keys that records take. */
struct fields {
	struct sample sample;
	__u64 callchain[MAX_CALLCHAIN];
	__u64 regs[64], stack[MAX_STACK];
};

struct script {
	struct recording *rec;
	struct line line;
	struct fields defaults, fields;
	__u64 clock, tick;
	bool has_event;
};

static __u64 take_bits(struct line *line, const char *key, const struct named_bits *names,
		       __u64 otherwise)
{
	char *text = take_text(line, key);

	return text ? parse_bits(line, text, names) : otherwise;
}

static void take_breakpoint(struct line *keys, struct perf_event_attr *attr)
{
	attr->bp_type = take_bits(keys, "bp_type", breakpoint_names, 0);
	if (!attr->bp_type)
		return;
	attr->type = PERF_TYPE_BREAKPOINT;
	attr->bp_addr = take_number(keys, "bp_addr", 0);
	attr->bp_len = take_number(keys, "bp_len", 8);
}

static void add_event(struct script *s, const char *name, struct line *keys)
{
	__u64 freq = take_number(keys, "freq", 0);
	struct perf_event_attr attr = {
		.type = take_number(keys, "type", PERF_TYPE_RAW),
		.config = take_number(keys, "config", 0),
		.config1 = take_number(keys, "config1", 0),
		.config2 = take_number(keys, "config2", 0),
		.sample_period = freq ?: take_number(keys, "period", 1),
		.freq = !!freq,
		.precise_ip = take_number(keys, "precise", 0),
		.exclude_kernel = take_flag(keys, "exclude_kernel"),
		.exclude_user = take_flag(keys, "exclude_user"),
		.sample_type = take_bits(keys, "sample_type", sample_type_names,
					 DEFAULT_SAMPLE_TYPE),
		.sample_regs_user = take_number(keys, "regs", 0),
		.mmap_data = !take_flag(keys, "no_data_maps"),
		.mmap = 1, .mmap2 = 1, .comm = 1, .comm_exec = 1, .task = 1,
	};

	take_breakpoint(keys, &attr);
	if (attr.sample_regs_user)
		attr.sample_type |= PERF_SAMPLE_REGS_USER;
	attr.sample_type &= ~take_bits(keys, "without", sample_type_names, 0);
	recording_event(s->rec, name, &attr);
	s->has_event = true;
}

static void need_event(struct script *s)
{
	if (!s->has_event)
		add_event(s, "mem", &(struct line){});
}

static __u64 number_argument(struct script *s)
{
	return parse_number(&s->line, take_argument(&s->line));
}

static void describe_pmu(struct script *s)
{
	const char *name = take_argument(&s->line), *caps[2 * MAX_WORDS];
	unsigned int nr = 0;

	recording_pmu(s->rec, name, number_argument(s));
	for (unsigned int i = 0; i < s->line.nr_words; i++) {
		const char *key = s->line.words[i].key;

		if (key) {
			caps[nr++] = key;
			caps[nr++] = take_text(&s->line, key);
		}
	}
	if (nr)
		recording_pmu_caps(s->rec, name, caps, nr / 2);
}

static struct build_id parse_build_id(const struct line *line, const char *hex)
{
	struct build_id id = {};

	for (; hex && *hex; hex += 2) {
		if (id.size == sizeof(id.bytes))
			line_fail(line, "the build id is too long");
		id.bytes[id.size++] = hex_byte(line, hex);
	}
	return id;
}

static void describe_build_id(struct script *s)
{
	const char *path = take_argument(&s->line);
	struct build_id id = parse_build_id(&s->line, take_argument(&s->line));

	recording_build_id(s->rec, path, &id, take_flag(&s->line, "kernel"));
}

/* Returns false if the command is not part of the description. */
static bool describe(struct script *s, const char *command)
{
	struct recording_machine *machine = recording_machine(s->rec);
	struct line *line = &s->line;

	if (!strcmp(command, "event")) {
		add_event(s, strdup(take_argument(line)), line);
	} else if (!strcmp(command, "arch")) {
		machine->arch = strdup(take_argument(line));
	} else if (!strcmp(command, "cpuid")) {
		machine->cpuid = strdup(take_argument(line));
	} else if (!strcmp(command, "cpus")) {
		machine->nr_cpus = number_argument(s);
		machine->nr_offline = machine->nr_cpus -
				      take_number(line, "online", machine->nr_cpus);
	} else if (!strcmp(command, "release")) {
		machine->release = strdup(take_argument(line));
	} else if (!strcmp(command, "build_id")) {
		describe_build_id(s);
	} else if (!strcmp(command, "block_size")) {
		machine->block_size = number_argument(s);
	} else if (!strcmp(command, "pmu")) {
		describe_pmu(s);
	} else if (!strcmp(command, "node")) {
		recording_node(s->rec, &(struct recording_node){
			.id = number_argument(s),
			.cpus = take_text(line, "cpus") ?: "",
			.blocks = take_text(line, "blocks"),
			.total_kb = take_number(line, "kb", 1 << 20),
		});
	} else if (!strcmp(command, "feature")) {
		unsigned int feature = number_argument(s);

		take_bytes(line, recording_feature(s->rec, feature, take_flag(line, "replace")));
	} else {
		return false;
	}
	return true;
}

static void take_origin(struct line *line, struct origin *origin)
{
	const char *pid = take_text(line, "pid");

	if (pid) {
		origin->pid = parse_number(line, pid);
		origin->tid = origin->pid;
	}
	origin->tid = take_number(line, "tid", origin->tid);
	origin->cpu = take_number(line, "cpu", origin->cpu);
	origin->event = take_number(line, "event", origin->event);
	if (take_flag(line, "user"))
		origin->cpumode = PERF_RECORD_MISC_USER;
	if (take_flag(line, "kernel"))
		origin->cpumode = PERF_RECORD_MISC_KERNEL;
	if (take_flag(line, "guest"))
		origin->cpumode = PERF_RECORD_MISC_GUEST_USER;
}

static void take_regs(struct script *s)
{
	for (char *list = take_text(&s->line, "regs"); list;) {
		char *value = strsep(&list, ","), *name = strsep(&value, ":");
		__u64 reg = parse_number(&s->line, name);

		if (!value || reg >= 64)
			line_fail(&s->line, "a register is N:VALUE, with N below 64");
		s->fields.regs[reg] = parse_number(&s->line, value);
		s->fields.sample.regs = s->fields.regs;
	}
}

static void take_stack(struct script *s)
{
	struct sample *sample = &s->fields.sample;
	char *list = take_text(&s->line, "stack");

	sample->stack = s->fields.stack;
	if (list)
		sample->stack_words = 0;
	while (list && sample->stack_words < MAX_STACK)
		s->fields.stack[sample->stack_words++] = parse_number(&s->line, strsep(&list, ","));
	if (list)
		line_fail(&s->line, "the stack is too deep");
}

static void take_fields(struct script *s)
{
	struct sample *sample = &s->fields.sample;
	struct line *line = &s->line;
	char *callchain = take_text(line, "callchain");

	s->fields = s->defaults;
	s->clock = take_number(line, "time", s->clock);
	s->tick = take_number(line, "tick", s->tick);
	take_origin(line, &sample->origin);
	sample->ip = take_number(line, "ip", sample->ip);
	sample->addr = take_number(line, "addr", sample->addr);
	sample->phys_addr = take_number(line, "phys", sample->phys_addr);
	sample->data_page_size = take_number(line, "page_size", sample->data_page_size);
	sample->code_page_size = take_number(line, "code_page_size", sample->code_page_size);
	sample->period = take_number(line, "period", sample->period);
	sample->weight = take_number(line, "weight", sample->weight);
	sample->raw = take_number(line, "raw", sample->raw);
	sample->data_src = take_bits(line, "data_src", data_src_names, sample->data_src);
	take_regs(s);
	take_stack(s);

	sample->callchain = s->fields.callchain;
	if (callchain)
		sample->callchain_depth = 0;
	while (callchain && sample->callchain_depth < MAX_CALLCHAIN)
		s->fields.callchain[sample->callchain_depth++] =
			parse_bits(line, strsep(&callchain, ","), callchain_names);
	if (callchain)
		line_fail(line, "the callchain is too deep");
}

/* The origin of the next record. */
static struct origin *stamp(struct script *s)
{
	s->fields.sample.origin.time = s->clock;
	s->clock += s->tick;
	return &s->fields.sample.origin;
}

static void write_samples(struct script *s)
{
	__u64 repeat = take_number(&s->line, "repeat", 1), step = take_number(&s->line, "step", 0);
	struct sample *sample = &s->fields.sample;

	sample->exact_ip = take_flag(&s->line, "exact");
	while (repeat--) {
		stamp(s);
		record_sample(s->rec, sample);
		sample->addr += step;
		if (sample->phys_addr)
			sample->phys_addr += step;
	}
}

static void write_task(struct script *s, bool fork)
{
	const struct origin *task = stamp(s);
	__u32 ppid = take_number(&s->line, "ppid", task->pid);

	(fork ? record_fork : record_exit)(s->rec, task, ppid, take_number(&s->line, "ptid", ppid));
}

static void write_mmap(struct script *s, const char *name)
{
	struct line *line = &s->line;
	const char *prot = take_text(line, "prot") ?: "rw", *dev = take_text(line, "dev");
	struct origin *origin = stamp(s);
	struct mapping map = {
		.name = name,
		.start = take_number(line, "start", 0),
		.len = take_number(line, "len", 4096),
		.pgoff = take_number(line, "pgoff", 0),
		.inode = take_number(line, "ino", 0),
		.generation = take_number(line, "gen", 0),
		.prot = (strchr(prot, 'r') ? PROT_READ : 0) | (strchr(prot, 'w') ? PROT_WRITE : 0) |
			(strchr(prot, 'x') ? PROT_EXEC : 0),
		.flags = take_number(line, "flags", 0),
		.build_id = parse_build_id(line, take_text(line, "build_id")),
	};

	if (dev && sscanf(dev, "%u:%u", &map.major, &map.minor) != 2)
		line_fail(line, "dev is MAJOR:MINOR");
	map.flags |= !take_flag(line, "private") && take_flag(line, "shared") ?
		     MAP_SHARED : MAP_PRIVATE;
	if (origin->cpumode == PERF_RECORD_MISC_KERNEL) {
		origin->pid = -1;
		origin->tid = 0;
	}
	record_mmap(s->rec, origin, &map);
}

static void write_raw(struct script *s, __u32 type)
{
	take_bytes(&s->line, record_begin(s->rec, type, take_number(&s->line, "misc", 0)));
	record_end(s->rec, take_flag(&s->line, "sample_id") ? stamp(s) : NULL);
}

static void write_auxtrace(struct script *s)
{
	const struct origin *origin = &s->fields.sample.origin;
	struct buffer trace = {};

	take_bytes(&s->line, &trace);
	record_auxtrace(s->rec, &(struct aux_chunk){
		.index = take_number(&s->line, "index", origin->cpu),
		.cpu = origin->cpu,
		.tid = origin->tid,
		.offset = take_number(&s->line, "offset", 0),
		.reference = take_number(&s->line, "reference", 0),
		.bytes = trace.bytes,
		.size = trace.size,
	});
	free(trace.bytes);
}

static void write_bytes(struct script *s)
{
	struct buffer buf = {};

	take_bytes(&s->line, &buf);
	record_bytes(s->rec, &buf);
	free(buf.bytes);
}

static void write_record(struct script *s, const char *command)
{
	struct line *line = &s->line;
	const char *name = NULL;

	/* A task may be called "kernel". */
	if (!strcmp(command, "comm") || !strcmp(command, "mmap"))
		name = take_argument(line);
	take_fields(s);
	if (!strcmp(command, "set")) {
		s->defaults = s->fields;
		return;
	}

	need_event(s);
	if (!strcmp(command, "sample"))
		write_samples(s);
	else if (!strcmp(command, "comm"))
		record_comm(s->rec, stamp(s), name, take_flag(line, "exec"));
	else if (!strcmp(command, "fork") || !strcmp(command, "exit"))
		write_task(s, !strcmp(command, "fork"));
	else if (!strcmp(command, "mmap"))
		write_mmap(s, name);
	else if (!strcmp(command, "lost"))
		record_lost(s->rec, stamp(s), number_argument(s));
	else if (!strcmp(command, "lost_samples"))
		record_lost_samples(s->rec, stamp(s), number_argument(s));
	else if (!strcmp(command, "round"))
		record_round(s->rec);
	else if (!strcmp(command, "raw"))
		write_raw(s, number_argument(s));
	else if (!strcmp(command, "bytes"))
		write_bytes(s);
	else if (!strcmp(command, "auxtrace"))
		write_auxtrace(s);
	else
		line_fail(line, "unknown command \"%s\"", command);
}

static struct recording *open_from_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "pipe",	no_argument,		NULL, 'p' },
		{ "swap",	no_argument,		NULL, 's' },
		{ "32bit",	no_argument,		NULL, '3' },
		{ "killed",	no_argument,		NULL, 'k' },
		{ "attr-size",	required_argument,	NULL, 'a' },
		{ "compress",	required_argument,	NULL, 'z' },
		{ "threads",	required_argument,	NULL, 't' },
		{}
	};
	struct recording_format format = {};
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1 && option != '?') {
		format.pipe |= option == 'p';
		format.swap |= option == 's';
		format.long32 |= option == '3';
		format.killed |= option == 'k';
		if (option == 'a')
			format.attr_size = atoi(optarg);
		if (option == 'z')
			format.compress = atoi(optarg);
		if (option == 't')
			format.threads = atoi(optarg);
	}
	if (option == '?' || optind != argc - 1)
		errx(2, "usage: mkdata [OPTION...] FILE < SCRIPT");
	return recording_open(argv[optind], &format);
}

int main(int argc, char **argv)
{
	struct script s = {
		.rec = open_from_options(argc, argv),
		.clock = 1000000000,
		.tick = 1000,
		.defaults.sample = {
			.origin = { .pid = 100, .tid = 100, .cpumode = PERF_RECORD_MISC_USER },
			.period = 1,
			.data_page_size = 4096,
			.data_src = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) |
				    PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1),
		},
	};
	size_t capacity = 0;
	char *text = NULL;

	while (getline(&text, &capacity, stdin) > 0) {
		const char *command;

		line_split(&s.line, text);
		if (!s.line.nr_words)
			continue;
		command = take_argument(&s.line);
		if (!describe(&s, command))
			write_record(&s, command);
		line_check_all_taken(&s.line);
	}
	need_event(&s);
	recording_close(s.rec);
	free(text);
	return 0;
}
