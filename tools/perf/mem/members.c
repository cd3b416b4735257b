// SPDX-License-Identifier: GPL-2.0
/* Asks perf's data type profiling, which expects to be asked by perf report. */
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include "util/annotate.h"
#include "util/annotate-data.h"
#include "util/dso.h"
#include "util/evlist.h"
#include "util/hist.h"
#include "util/map.h"
#include "util/session.h"
#include "util/strbuf.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "members.h"
#include "reader.h"
#include "symbols.h"

struct instruction {
	struct instruction_key {
		u64 object, offset;
	} key;
	struct mem_member member;
};

int mem_members__init(struct mem_members *members, bool everywhere)
{
	mem_set__init(&members->by_ip, sizeof(struct instruction), sizeof(struct instruction_key));
	members->everywhere = everywhere;

	annotation_options__init();
	annotate_opts.annotate_src = false;
	annotate_opts.show_linenr = false;
	symbol_conf.annotate_data_member = true;
	return hists__init() ?: symbol__annotation_init();
}

void mem_members__exit(struct mem_members *members)
{
	for (u32 i = 0; i < members->by_ip.nr; i++) {
		struct instruction *instruction = mem_set__entry(&members->by_ip, i);

		free(instruction->member.path);
	}
	mem_set__exit(&members->by_ip);
	annotation_options__exit();
}

static struct annotated_member *child_at(struct annotated_member *parent, int offset)
{
	struct annotated_member *child;

	list_for_each_entry(child, &parent->children, node) {
		if (offset >= child->offset && offset - child->offset < child->size)
			return child;
	}
	return NULL;
}

static char *path_to(struct annotated_member *member, int offset)
{
	struct strbuf path = STRBUF_INIT;

	while ((member = child_at(member, offset))) {
		if (member->var_name)
			strbuf_addf(&path, ".%s", member->var_name);
	}
	return strbuf_detach(&path, NULL);
}

/* The types are read from the file of that name, which may have been rebuilt. */
static bool is_as_recorded(struct dso *dso)
{
	struct build_id present;

	return !dso__has_build_id(dso) || dso__kernel(dso) ||
	       (filename__read_build_id(dso__long_name(dso), &present) > 0 &&
		dso__build_id_equal(dso, &present));
}

static struct mem_member look_up(struct mem_reader *reader, struct mem_mapping *code, u64 ip)
{
	struct perf_session *session = mem_reader__session(reader);
	bool kernel = code->object->kind == MEM_OBJECT_KERNEL;
	struct hist_entry he = {
		.hists = evsel__hists(evlist__first(session->evlist)),
		.cpumode = kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
	};
	struct annotated_data_type *type;

	he.ms.sym = mem_symbols__locate(reader, code, ip, &he.ms.map, &he.ip);
	if (!he.ms.sym || !is_as_recorded(map__dso(he.ms.map)))
		return (struct mem_member){};

	he.thread = machine__findnew_thread(&session->machines.host, code->process->pid,
					    code->process->pid);
	if (!he.thread)
		return (struct mem_member){};
	he.ms.maps = thread__maps(he.thread);
	type = hist_entry__get_data_type(&he);
	thread__put(he.thread);

	if (!type)
		return (struct mem_member){};
	return (struct mem_member){
		type->self.type_name, path_to(&type->self, he.mem_type_off), he.mem_type_off
	};
}

const struct mem_member *mem_members__find(struct mem_members *members, struct mem_reader *reader,
					   struct mem_mapping *code, u64 ip)
{
	struct instruction_key key = { code->object->id, mem_mapping__offset(code, ip) };
	struct instruction *instruction;
	u32 nr = members->by_ip.nr;

	if (!members->everywhere && !mem_symbols__has_debug_info(reader, code))
		return NULL;

	instruction = mem_set__findnew(&members->by_ip, &key);
	if (IS_ERR(instruction))
		return NULL;
	if (members->by_ip.nr > nr)
		instruction->member = look_up(reader, code, ip);
	return instruction->member.path ? &instruction->member : NULL;
}
