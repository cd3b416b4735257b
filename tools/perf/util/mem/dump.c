// SPDX-License-Identifier: GPL-2.0
/* perf mem report -D. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/hash.h>
#include "util/addr_location.h"
#include "util/auxtrace.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/map.h"
#include "util/mem/dump.h"
#include "util/mem/options.h"
#include "util/mem/profile.h"
#include "util/mem/row-writer.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/tool.h"

#define PLACE_BITS	17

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
	const struct mem_options	*opts;
	struct perf_session		*session;
	struct mem_profile		profile;
	bool				started;
	u64				generation;	/* rises when any mapping changes */
	struct place			places[1 << PLACE_BITS];
	struct row_writer		out;
};

static struct mem_dump *to_dump(const struct perf_tool *tool)
{
	return container_of(tool, struct mem_dump, tool);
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
			.hidden		= al.filtered || (dump->opts->hide_unresolved && !al.sym),
			.dso		= dso ? dso__long_name(dso) : "???",
			.symbol		= al.sym ? al.sym->name : "???",
		};
		place->plain = row_writer__is_plain(&dump->out, place->dso) &&
			       row_writer__is_plain(&dump->out, place->symbol);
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
	return dump->opts->hide_unresolved || (sample->cpumode != PERF_RECORD_MISC_USER &&
					       sample->cpumode != PERF_RECORD_MISC_KERNEL);
}

/* The events of a pipe are known only when its first sample arrives. */
static int start(struct mem_dump *dump)
{
	const struct mem_options *opts = dump->opts;
	struct row_writer *out = &dump->out;
	int err = mem_profile__check(&dump->profile, dump->session->evlist);

	if (err)
		return err;

	dump->started = true;
	if (opts->phys_addr)
		row_writer__str(out, "# PID, TID, CPU, IP, ADDR, PADDR, ");
	else if (opts->phys_data)
		row_writer__str(out, "# PID, TID, IP, ADDR, PHYS ADDR, ");
	else
		row_writer__str(out, "# PID, TID, IP, ADDR, ");
	if (opts->page_size)
		row_writer__str(out, "DATA PAGE SIZE, ");
	row_writer__str(out, "LOCAL WEIGHT, DSRC, SYMBOL\n");
	return 0;
}

static void print_numbers(struct mem_dump *dump, const struct perf_sample *sample)
{
	const struct mem_options *opts = dump->opts;
	struct row_writer *out = &dump->out;
	bool pad = !symbol_conf.field_sep;
	char name[PAGE_SIZE_NAME_LEN];

	row_writer__int(out, (s32)sample->pid, pad ? 5 : 0);
	row_writer__int(out, (s32)sample->tid, pad ? 5 : 0);
	if (opts->phys_addr)
		row_writer__int(out, (s32)sample->cpu, pad ? 3 : 0);
	row_writer__hex(out, sample->ip, pad ? 16 : 0);
	row_writer__hex(out, sample->addr, pad ? 16 : 0);

	if (opts->phys_addr && !phys_addr__is_known(sample->phys_addr, sample->addr))
		row_writer__field(out, pad ? "           unknown" : "unknown");
	else if (opts->phys_addr || opts->phys_data)
		row_writer__hex(out, sample->phys_addr, pad || !opts->phys_addr ? 16 : 0);

	if (opts->page_size && opts->phys_addr)
		row_writer__field(out, page_size__name(sample->data_page_size, name));
	else if (opts->page_size)
		row_writer__field(out, get_page_size_name(sample->data_page_size, name));

	row_writer__uint(out, sample->weight, pad ? 5 : 0);
	row_writer__hex(out, sample->data_src, pad ? 6 : 0);
}

static void print_place(struct row_writer *out, const struct place *place)
{
	if (place->plain) {
		row_writer__str(out, place->dso);
		row_writer__str(out, ":");
		row_writer__str(out, place->symbol);
	} else {
		row_writer__escaped(out, place->dso);
		row_writer__str(out, ":");
		row_writer__escaped(out, place->symbol);
	}
	row_writer__str(out, "\n");
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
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
	print_place(&dump->out, place);

	/* Nothing more can be written: mem_dump__run() says why. */
	if (dump->out.error)
		session_done = 1;
	return 0;
}

static int process_mapping_change(const struct perf_tool *tool, union perf_event *event,
				  struct perf_sample *sample, struct machine *machine)
{
	to_dump(tool)->generation++;
	return perf_event__process(tool, event, sample, machine);
}

static void init_tool(struct perf_tool *tool)
{
	mem_tool__init(tool);
	tool->sample		= process_sample;
	tool->mmap		= process_mapping_change;
	tool->mmap2		= process_mapping_change;
	tool->comm		= process_mapping_change;
	tool->fork		= process_mapping_change;
	tool->ksymbol		= process_mapping_change;
	tool->namespaces	= process_mapping_change;
}

static int dump_session(struct mem_dump *dump)
{
	const struct mem_options *opts = dump->opts;
	struct mem_profile *profile = &dump->profile;
	struct perf_session *session = dump->session;
	char *notes;
	int err;

	profile->about_memory = true;
	if (opts->phys_addr || opts->phys_data)
		profile->needed = PERF_SAMPLE_PHYS_ADDR;
	profile->explained = profile->needed | (opts->page_size ? PERF_SAMPLE_DATA_PAGE_SIZE : 0);

	err = mem_profile__select(profile, opts, session) ?: symbol__init(&session->header.env);
	if (err)
		return err;

	err = perf_session__process_events(session);
	if (!err && !dump->started)
		err = start(dump);

	if (row_writer__flush(&dump->out)) {
		pr_err("write failure on standard output: %s\n", strerror(dump->out.error));
		return -EIO;
	}
	if (err)
		return err;

	/* Not among the rows, which programs read. */
	notes = mem_profile__notes(profile, session->evlist, "", "\n");
	if (notes)
		pr_info("%s", notes);
	free(notes);
	return 0;
}

int mem_dump__run(const struct mem_options *opts)
{
	struct itrace_synth_opts itrace_synth_opts = {
		.set			= true,
		.mem			= true,
		.default_no_sample	= true,
	};
	struct perf_data data = {
		.path	= mem_options__input(opts),
		.mode	= PERF_DATA_MODE_READ,
		.force	= opts->force,
	};
	struct mem_dump *dump = calloc(1, sizeof(*dump));
	int err;

	if (!dump)
		return -ENOMEM;

	dump->opts = opts;
	dump->generation = 1;
	row_writer__init(&dump->out, STDOUT_FILENO, symbol_conf.field_sep);
	init_tool(&dump->tool);

	dump->session = perf_session__new(&data, &dump->tool);
	if (IS_ERR(dump->session)) {
		err = PTR_ERR(dump->session);
	} else {
		dump->session->itrace_synth_opts = &itrace_synth_opts;
		err = dump_session(dump);
		perf_session__delete(dump->session);
	}
	free(dump);
	return err;
}
