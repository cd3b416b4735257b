// SPDX-License-Identifier: GPL-2.0
/* What the frames of a profile are. Names are known only after the read. */
#include <linux/kernel.h>
#include "mem/report/export/export.h"
#include "mem/report/export/pprof.h"
#include "mem/structures/structures.h"

/* The others are the line itself, the member and the structure. */
#define MAX_CALLERS	(PPROF_MAX_FRAMES - 3)

struct kept_sample {
	struct mem_sample sample;
	float cost;
};

struct mem_pprof {
	struct mem_structures *structures;
	struct mem_set samples;
	bool is_timed;
};

static int keep_sample(const struct mem_access *access, void *priv)
{
	struct mem_pprof *profile = priv;
	struct kept_sample *kept = mem_set__extend(&profile->samples);

	if (IS_ERR(kept))
		return PTR_ERR(kept);
	mem_sample__init(&kept->sample, access, profile->structures->reader,
			 profile->structures->names);
	kept->cost = mem_access__cost(access);
	profile->is_timed |= mem_access__is_timed(access);
	return 0;
}

static void add_frame(struct pprof_sample *sample, const char *name, const char *file, u32 line)
{
	sample->frames[sample->nr_frames++] = (struct pprof_frame){ name, file, line };
}

static void add_code(struct pprof_sample *sample, struct mem_names *names,
		     const struct mem_spot *spot)
{
	struct mem_line line = mem_names__line(names, spot), callers[MAX_CALLERS];
	int nr = mem_names__callers(names, spot, callers, MAX_CALLERS);

	add_frame(sample, line.function ?: spot->code->object->name, line.file, line.number);
	for (int i = 0; i < nr; i++)
		add_frame(sample, callers[i].function ?: "[unknown]", callers[i].file,
			  callers[i].number);
}

static int add_sample(struct mem_pprof *profile, const struct kept_sample *kept,
		      struct pprof *pprof)
{
	struct mem_structures *structures = profile->structures;
	struct pprof_sample sample = {
		.comm	= mem_reader__thread(structures->reader, kept->sample.thread)->comm,
		.op	= kept->sample.op ? mem_op__name(kept->sample.op) : NULL,
		.cost	= profile->is_timed ? kept->cost : kept->cost / MEM_UNTIMED,
	};
	const struct mem_structure *structure;
	const struct mem_name *name;
	char member[2 * MEM_NAME_SIZE];
	struct mem_place place;
	int err = mem_structures__find(structures, &kept->sample, &place);

	if (err)
		return err;

	structure = place.field->structure;
	name = place.field->name;
	add_code(&sample, structures->names, &place.instruction->spot);
	if (name && *name->member) {
		/* pprof takes frames of one name for one, so the member says whose it is. */
		scnprintf(member, sizeof(member), "%s.%s",
			  *structure->type->name ? structure->type->name : structure->name,
			  name->member);
		add_frame(&sample, member, NULL, 0);
	}
	add_frame(&sample, structure->name, NULL, 0);
	return pprof__add(pprof, &sample);
}

int mem_export__profile(struct mem_structures *structures, FILE *out)
{
	const struct mem_totals *totals = &structures->reader->totals;
	struct mem_pprof profile = { .structures = structures };
	struct pprof pprof;
	int err;

	pprof__init(&pprof);
	mem_set__init(&profile.samples, sizeof(struct kept_sample), sizeof(u64));
	err = mem_reader__run(structures->reader, keep_sample, &profile);
	for (u32 i = 0; !err && i < profile.samples.nr; i++)
		err = add_sample(&profile, mem_set__entry(&profile.samples, i), &pprof);
	err = err ?: pprof__write(&pprof, profile.is_timed ? "time" : "cost",
				  profile.is_timed ? "nanoseconds" : "count",
				  totals->last_time - totals->first_time, out);
	mem_set__exit(&profile.samples);
	pprof__exit(&pprof);
	return err;
}
