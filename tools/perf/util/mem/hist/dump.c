// SPDX-License-Identifier: GPL-2.0
/* perf mem report -D. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/hash.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include "util/addr_location.h"
#include "util/base/text.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/map.h"
#include "util/mem/compat.h"
#include "util/mem/digits.h"
#include "util/mem/hist/dump.h"
#include "util/mem/options.h"
#include "util/mem/hist/profile.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/tool.h"

#define PLACE_BITS	17
#define MAX_FIELDS	9

/* What an instruction address resolved to. Samples keep hitting the same few. */
struct place {
	u64		ip;
	u64		generation;
	u32		pid;
	u8		cpumode;
	bool		hidden;
	bool		plain;		/* the names can be printed as they are */
	const char	*dso;
	const char	*symbol;
};

struct mem_dump {
	struct perf_tool		tool;
	struct perf_session		*session;
	struct mem_profile		profile;
	bool				started;
	u64				generation;	/* rises when any mapping changes */
	struct place			places[1 << PLACE_BITS];
	int				write_error;	/* an errno value */
	const char			*separator;
	size_t				separator_len;
	char				numbers[];	/* a row, up to its names */
};

static struct mem_dump *to_dump(const struct perf_tool *tool)
{
	return container_of(tool, struct mem_dump, tool);
}

/* The length of the control character, or of the separator of -x, at the start of @text. */
static size_t reserved_length(const char *text)
{
	const char *separator = symbol_conf.field_sep ?: "";

	if (*separator && strstarts(text, separator))
		return strlen(separator);
	return mem_text__control(text);
}

static bool is_plain(const char *text)
{
	for (const char *c = text; *c; c++) {
		if (mem_text__control(c))
			return false;
	}
	return !(symbol_conf.field_sep && strstr(text, symbol_conf.field_sep));
}

/* With -x, a name that starts a field is guarded as in the reports' CSV. Nothing is quoted here. */
static bool needs_guard(const char *name)
{
	return symbol_conf.field_sep && mem_text__is_formula(name + (*name == '"'));
}

static int resolve_place(struct mem_dump *dump, struct place *place, struct perf_sample *sample,
			 struct machine *machine)
{
	struct addr_location al;
	int err;

	addr_location__init(&al);
	err = machine__resolve(machine, &al, sample);
	if (!err) {
		struct dso *dso = al.map ? map__dso(al.map) : NULL;

		*place = (struct place) {
			.ip		= sample->ip,
			.generation	= dump->generation,
			.pid		= sample->pid,
			.cpumode	= sample->cpumode,
			.hidden		= al.filtered ||
					  (dump->profile.opts->hide_unresolved && !al.sym),
			.dso		= dso ? dso__long_name(dso) : "???",
			.symbol		= al.sym ? al.sym->name : "???",
		};
		place->plain = is_plain(place->dso) && is_plain(place->symbol) &&
			       !needs_guard(place->dso) && !needs_guard(place->symbol);
	}
	addr_location__exit(&al);
	return err;
}

static struct place *slot_of(struct mem_dump *dump, const struct perf_sample *sample)
{
	return &dump->places[hash_64(sample->ip ^ ((u64)sample->pid << 32), PLACE_BITS)];
}

static int find_place(struct mem_dump *dump, struct place *place, struct perf_sample *sample,
		      struct machine *machine)
{
	if (place->ip == sample->ip && place->pid == sample->pid &&
	    place->cpumode == sample->cpumode && place->generation == dump->generation)
		return 0;

	return resolve_place(dump, place, sample, machine);
}

/* machine__resolve() filters out the samples of guests. */
static bool may_be_hidden(const struct mem_dump *dump, const struct perf_sample *sample)
{
	return dump->profile.opts->hide_unresolved ||
	       (sample->cpumode != PERF_RECORD_MISC_USER &&
		sample->cpumode != PERF_RECORD_MISC_KERNEL);
}

/* The events of a pipe are known only when its first sample arrives. */
static int start(struct mem_dump *dump)
{
	const struct mem_options *opts = dump->profile.opts;
	int err = mem_profile__check(&dump->profile, dump->session->evlist);

	if (err)
		return err;

	dump->started = true;
	if (opts->phys_addr)
		printf("# PID, TID, CPU, IP, ADDR, PADDR, ");
	else if (opts->phys_data)
		printf("# PID, TID, IP, ADDR, PHYS ADDR, ");
	else
		printf("# PID, TID, IP, ADDR, ");
	if (opts->page_size)
		printf("DATA PAGE SIZE, ");
	printf("LOCAL WEIGHT, DSRC, SYMBOL\n");
	return 0;
}

static inline char *end_field(const struct mem_dump *dump, char *pos)
{
	if (dump->separator_len != 1)
		return mempcpy(pos, dump->separator, dump->separator_len);
	*pos = *dump->separator;
	return pos + 1;
}

static void print_numbers(struct mem_dump *dump, const struct perf_sample *sample)
{
	const struct mem_options *opts = dump->profile.opts;
	char name[PAGE_SIZE_NAME_LEN], *pos = dump->numbers;
	u64 size = sample->data_page_size;
	bool pad = !symbol_conf.field_sep;

	pos = end_field(dump, digits__int(pos, (s32)sample->pid, pad ? 5 : 0));
	pos = end_field(dump, digits__int(pos, (s32)sample->tid, pad ? 5 : 0));
	if (opts->phys_addr)
		pos = end_field(dump, digits__int(pos, (s32)sample->cpu, pad ? 3 : 0));
	pos = end_field(dump, digits__hex(pos, sample->ip, pad ? 16 : 0));
	pos = end_field(dump, digits__hex(pos, sample->addr, pad ? 16 : 0));

	if (opts->phys_addr && !phys_addr__is_known(sample->phys_addr, sample->addr))
		pos = end_field(dump, stpcpy(pos, pad ? "           unknown" : "unknown"));
	else if (opts->phys_addr)
		pos = end_field(dump, digits__hex(pos, sample->phys_addr, pad ? 16 : 0));
	else if (opts->phys_data)
		pos = end_field(dump, digits__hex(pos, sample->phys_addr, 16));

	if (opts->page_size && opts->phys_addr)
		pos = end_field(dump, stpcpy(pos, page_size__name(size, name)));
	else if (opts->page_size)
		pos = end_field(dump, stpcpy(pos, get_page_size_name(size, name)));

	pos = end_field(dump, digits__uint(pos, sample->weight, pad ? 5 : 0));
	pos = end_field(dump, digits__hex(pos, sample->data_src, pad ? 6 : 0));
	fwrite_unlocked(dump->numbers, 1, pos - dump->numbers, stdout);
}

/* A separator becomes a dot in a name, as in perf report. So does a control character. */
static void print_name(const struct mem_dump *dump, const char *name, bool plain, char end)
{
	if (plain)
		fputs_unlocked(name, stdout);
	while (!plain && *name) {
		size_t len = reserved_length(name);

		putchar_unlocked(!len ? *name : strchr(dump->separator, '.') ? '_' : '.');
		name += len ?: 1;
	}
	putchar_unlocked(end);
}

static int print_sample(const struct perf_tool *tool, struct perf_sample *sample,
			struct evsel *evsel, struct machine *machine)
{
	struct mem_dump *dump = to_dump(tool);
	struct place *place = slot_of(dump, sample);
	int ret = mem_profile__admit(&dump->profile, sample, evsel);

	if (ret <= 0)
		return ret;

	if (!dump->started) {
		ret = start(dump);
		if (ret)
			return ret;
	}

	if (may_be_hidden(dump, sample)) {
		ret = find_place(dump, place, sample, machine);
		if (ret || place->hidden)
			return ret;
	}

	/* The table outgrows the CPU's cache: fetch the entry while the numbers are printed. */
	__builtin_prefetch(place);
	mem_profile__count(&dump->profile, sample, evsel);
	print_numbers(dump, sample);
	ret = find_place(dump, place, sample, machine);
	if (ret)
		return ret;
	if (!place->plain && needs_guard(place->dso))
		putchar_unlocked('\'');
	print_name(dump, place->dso, place->plain, ':');
	if (!place->plain && !strcmp(dump->separator, ":") && needs_guard(place->symbol))
		putchar_unlocked('\'');
	print_name(dump, place->symbol, place->plain, '\n');

	/* Nothing more can be written: dump_session() says why. */
	if (ferror_unlocked(stdout) && !dump->write_error) {
		dump->write_error = errno;
		session_done = 1;
	}
	return 0;
}

DEFINE_SAMPLE_OP(print_sample)

static int process_mapping_change(const struct perf_tool *tool, union perf_event *event,
				  struct perf_sample *sample, struct machine *machine)
{
	to_dump(tool)->generation++;
	return perf_event__process(tool, event, sample, machine);
}

/* Only instructions are looked up, and perf would copy every mapping at each fork. */
static int process_mmap(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	if (sample->cpumode == PERF_RECORD_MISC_USER &&
	    (event->header.misc & PERF_RECORD_MISC_MMAP_DATA))
		return 0;
	return process_mapping_change(tool, event, sample, machine);
}

static void init_tool(struct perf_tool *tool)
{
	mem_tool__init(tool);
	tool->sample		= print_sample_op;
	tool->mmap		= process_mmap;
	tool->mmap2		= process_mmap;
	tool->comm		= process_mapping_change;
	tool->fork		= process_mapping_change;
	tool->ksymbol		= process_mapping_change;
	tool->namespaces	= process_mapping_change;
}

static int dump_session(struct mem_dump *dump)
{
	const struct mem_options *opts = dump->profile.opts;
	struct mem_profile *profile = &dump->profile;
	struct perf_session *session = dump->session;
	char *notes;
	int err;

	profile->about_memory = true;
	if (opts->phys_addr || opts->phys_data)
		profile->needed = PERF_SAMPLE_PHYS_ADDR;
	profile->explained = profile->needed | (opts->page_size ? PERF_SAMPLE_DATA_PAGE_SIZE : 0);

	err = mem_filter__init(&profile->filter, opts, session) ?:
	      symbol__init(&session->header.env);
	if (err)
		return err;

	err = perf_session__process_events(session);
	if (!err && !dump->started)
		err = start(dump);

	if (fflush(stdout) || ferror(stdout)) {
		pr_err("write failure on standard output: %s\n",
		       strerror(dump->write_error ?: errno));
		return -EIO;
	}
	if (err)
		return err;

	if (!evlist__stats(session->evlist)->nr_events[PERF_RECORD_SAMPLE] && !session->auxtrace)
		pr_info("%s\n", MEM_NO_SAMPLES_NOTE);

	/* Not among the rows, which programs read. */
	notes = mem_profile__notes(profile, session->evlist, "", "\n");
	if (notes)
		pr_info("%s", notes);
	free(notes);
	return 0;
}

int mem_dump__run(const struct mem_options *opts)
{
	static char buffer[SZ_64K];
	const char *separator = symbol_conf.field_sep ?: " ";
	size_t room = MAX_FIELDS * (PAGE_SIZE_NAME_LEN + DIGITS_MAX + strlen(separator));
	struct mem_dump *dump = calloc(1, sizeof(*dump) + room);
	struct perf_data data = {};
	int err;

	if (!dump)
		return -ENOMEM;

	dump->profile.opts = opts;
	dump->generation = 1;
	dump->separator = separator;
	dump->separator_len = strlen(separator);
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	init_tool(&dump->tool);

	dump->session = mem_options__open(opts, &data, &dump->tool);
	err = PTR_ERR_OR_ZERO(dump->session);
	if (!err) {
		err = dump_session(dump);
		perf_session__delete(dump->session);
	}
	mem_filter__exit(&dump->profile.filter);
	free(dump);
	return err;
}
