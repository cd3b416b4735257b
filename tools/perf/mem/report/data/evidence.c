// SPDX-License-Identifier: GPL-2.0
/*
 * What the samples and the code say about how each type is used.
 *
 * Time doesn't tell hot from cold: the first access to a line waits for the miss,
 * and those after it are nearly free. So a field is hot in a loop if it has time
 * there; or follows or precedes such an access with no branch between; or is used
 * in that loop and shares its line. A field that the loop uses on a line
 * with no time at all is cold, since it would have missed.
 */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/data/data.h"
#include "mem/resolve/names/loops.h"

/* Of the whole recording's time, and after leaving out the lines that stay in the cache. */
#define LEAST_SHARE		0.05
/* 512 KiB. Fewer lines stay in a core's own caches, where their number hardly matters. */
#define LEAST_LINES		8192
#define LEAST_BYTES		(LEAST_LINES * LAYOUT_LINE)
#define MAX_PROBES		2048
/* With fewer, one line that is sampled twice by chance can tip the estimate. */
#define ENOUGH_PROBES		400
/* Code that does nothing but miss gets through a line in this many nanoseconds, or fewer. */
#define MISS_TIME		100
/* Against the distance to a sample from another part of the run. */
#define CLOSER			16
/* An instruction with less of its loop's time is on a path that is rarely taken. */
#define LEAST_IN_LOOP		0.02
#define MAX_INSTRUCTIONS	128
/* Code with less time than this, against a loop's, may be living on that loop's misses. */
#define LIGHT			0.25
/* How far from a half the share of steps must be, to be no chance. */
#define LEAST_ORDER		0.15
/* Threads run at the same time if the samples come back this often to an earlier one. */
#define LEAST_TURNS		4
#define MOSTLY			0.7

/* One sample on the type. */
struct use {
	const struct mem_data_sample *kept;
	u64 offset;			/* in the type */
	u32 thread;			/* modulo 64 */
};

struct instruction_use {
	const struct mem_instruction *instruction;
	u64 offset, threads;
	size_t first, last;		/* of its uses */
	struct mem_loop loop;
	u32 rank;			/* of that loop; nr_loops if it is not listed */
};

struct loop_use {
	const struct mem_loop *loop;
	struct mem_counts counts;
	u64 threads;
	size_t first, last;
};

struct study {
	struct mem_data *data;
	const struct mem_type *type;
	struct layout_evidence evidence;
	double cost;
	struct use *uses;
	size_t nr_uses;
	size_t together;		/* the first use at which a second thread has appeared */
	struct instruction_use *instructions;
	size_t nr_instructions;
	struct loop_use loops[MAX_INSTRUCTIONS];
};

/* The hop that advice is about: the structure, or the elements of a large array in it. */
static int subject_of(const struct mem_name *name)
{
	int subject = name->record;

	for (int i = name->record + 1; i < name->nr_hops; i++) {
		const struct mem_type *array = name->hops[i - 1].type;

		if (name->hops[i].is_element &&
		    (array->is_open || array->size >= LEAST_BYTES))
			subject = i;
	}
	return subject;
}

/* NULL unless it is a struct that the user can change. */
static const struct mem_type *subject_type(const struct mem_name *name)
{
	const struct mem_type *type = name ? name->hops[subject_of(name)].type : NULL;

	if (!type || type->kind != MEM_TYPE_STRUCT || !type->decl.is_own || type->is_union)
		return NULL;
	return type->nr_members && type->size && type->size < LEAST_BYTES ? type : NULL;
}

static u64 offset_in_subject(const struct mem_name *name, u64 offset)
{
	for (int i = name->record + 1, subject = subject_of(name); i <= subject; i++) {
		if (name->hops[i].member)
			offset -= name->hops[i].member->offset;
		else
			offset %= name->hops[i].size ?: 1;
	}
	return offset;
}

static int gather_uses(struct study *study)
{
	struct mem_data *data = study->data;
	size_t max = 0;

	for (u32 i = 0; i < data->samples.nr; i++) {
		const struct mem_data_sample *kept = mem_set__entry(&data->samples, i);
		const struct mem_instruction *instruction;

		instruction = data->structures.instructions.items[kept->instruction];
		if (subject_type(instruction->field->name) != study->type)
			continue;
		if (realloc_array_as_needed(study->uses, max, study->nr_uses, NULL))
			return -ENOMEM;
		study->uses[study->nr_uses++] = (struct use){
			.kept	= kept,
			.offset	= offset_in_subject(instruction->field->name, kept->in_element),
			.thread	= mem_reader__thread(data->reader, kept->sample.thread)->task % 64,
		};
	}
	return 0;
}

static u64 distance(u64 a, u64 b)
{
	return max(a, b) - min(a, b);
}

static u64 start_of(const struct use *use)
{
	return use->kept->sample.vaddr - use->offset;
}

static const struct use *unrelated_use(const struct study *study, size_t index)
{
	return &study->uses[mem_hash(1, index) % study->nr_uses];
}

/*
 * A program may work through much memory a little at a time, which then is in the
 * cache. Its successive samples are close together, and closer than misses would go.
 */
static double roaming_cost(const struct study *study)
{
	const struct mem_data_sample *previous[64] = {};
	double cost = 0;

	for (size_t i = 0; i < study->nr_uses; i++) {
		const struct use *use = &study->uses[i];
		const struct use *other = unrelated_use(study, i);
		const struct mem_data_sample *kept = use->kept;
		const struct mem_data_sample *last = previous[use->thread] ?: kept;
		u64 moved = distance(kept->sample.vaddr, last->sample.vaddr);
		double time = fmin(kept->time - last->time, kept->cost);

		if (!study->data->is_timed || moved / LAYOUT_LINE > time / MISS_TIME ||
		    moved > distance(kept->sample.vaddr, other->kept->sample.vaddr) / CLOSER)
			cost += kept->cost;
		previous[use->thread] = kept;
	}
	return cost;
}

/*
 * Whether enough of the time is on lines that can't all stay in the cache. Lines that
 * were sampled once and twice give a lower bound for how many there are (Chao, 1984).
 */
static bool misses_cache(const struct study *study)
{
	size_t nr = min_t(size_t, study->nr_uses, MAX_PROBES);
	size_t visits = 0, once = 0, twice = 0, least;
	double roaming = roaming_cost(study);
	u64 lines[MAX_PROBES];

	/* One long stall may be sampled twice running, which is no second visit. */
	for (size_t i = 0; i < nr; i++) {
		u64 line = study->uses[i * study->nr_uses / nr].kept->sample.vaddr / LAYOUT_LINE;

		if (!visits || line != lines[visits - 1])
			lines[visits++] = line;
	}
	qsort(lines, visits, sizeof(*lines), mem_compare_keys);

	for (size_t first = 0, past; first < visits; first = past) {
		for (past = first; past < visits && lines[past] == lines[first];)
			past++;
		once += past - first == 1;
		twice += past - first == 2;
	}
	least = once * (once - 1) / (2 * (twice + 1));
	pr_debug("%s: at least %zu lines; %zu of %zu sampled once; %.0f%% of its time roams\n",
		 study->type->name, least, once, nr, 100 * roaming / study->cost);
	if (roaming < study->cost / 2 || roaming * once / nr < study->data->cost * LEAST_SHARE)
		return false;
	if (least < LEAST_LINES && nr < ENOUGH_PROBES && once >= nr * 9 / 10)
		study->data->undecided = study->data->undecided ?: study->type;
	return least >= LEAST_LINES;
}

/* At random, half the steps go up in memory, and half are longer than a step to anywhere. */
static bool is_in_order(const struct study *study)
{
	double steps = 0, ups = 0, jumps = 0;
	u64 previous[64] = {};

	for (size_t i = 0; i < study->nr_uses; i++) {
		const struct use *use = &study->uses[i];
		u64 from = previous[use->thread], to = start_of(use);

		previous[use->thread] = to;
		if (!from || from == to)
			continue;
		steps++;
		ups += to > from;
		jumps += distance(to, from) > distance(to, start_of(unrelated_use(study, i)));
	}
	return fabs(ups - steps / 2) > steps * LEAST_ORDER ||
	       steps / 2 - jumps > steps * LEAST_ORDER;
}

/* Where elements start, and which threads use them. */
static void watch_uses(struct study *study)
{
	struct layout_evidence *evidence = &study->evidence;
	size_t turns = 0;
	u64 seen = 0;

	for (size_t i = 0; i < study->nr_uses; i++) {
		const struct use *use = &study->uses[i];
		struct layout_field *field = layout_evidence__field(evidence, use->offset);

		evidence->starts[start_of(use) % LAYOUT_LINE] += use->kept->cost / study->cost;
		if (i && use->thread != use[-1].thread) {
			study->together = study->together ?: i;
			turns += !!(seen & BIT_ULL(use->thread));
		}
		seen |= BIT_ULL(use->thread);
		/* What one thread sets up before the others start disturbs nobody. */
		if (field && study->together) {
			field->threads |= BIT_ULL(use->thread);
			field->is_written |= use->kept->sample.op == MEM_OP_STORE;
		}
	}
	evidence->is_concurrent = turns >= LEAST_TURNS;
	evidence->is_scanned = is_in_order(study);
}

static double cost_of(const struct instruction_use *use)
{
	return use->instruction ? use->instruction->counts.cost : -1;
}

static int by_cost(const void *a, const void *b)
{
	return (cost_of(a) < cost_of(b)) - (cost_of(a) > cost_of(b));
}

static int list_instructions(struct study *study)
{
	const struct mem_pool *pool = &study->data->structures.instructions;
	size_t nr = 0;
	int err = 0;

	study->instructions = calloc(pool->nr, sizeof(*study->instructions));
	if (!study->instructions)
		return -ENOMEM;

	for (size_t i = 0; i < study->nr_uses; i++) {
		const struct use *use = &study->uses[i];
		struct instruction_use *entry = &study->instructions[use->kept->instruction];

		if (!entry->instruction) {
			entry->instruction = pool->items[use->kept->instruction];
			entry->first = i;
			nr++;
		}
		entry->offset = use->offset;
		entry->threads |= BIT_ULL(use->thread);
		entry->last = i;
	}
	qsort(study->instructions, pool->nr, sizeof(*study->instructions), by_cost);

	while (!err && study->nr_instructions < min_t(size_t, nr, MAX_INSTRUCTIONS)) {
		struct instruction_use *entry = &study->instructions[study->nr_instructions++];

		err = mem_names__loop(study->data->names, &entry->instruction->spot, &entry->loop);
	}
	return err;
}

static u32 find_loop(const struct loop_use *loops, u32 nr, const struct mem_loop *loop)
{
	u32 i = 0;

	while (i < nr && (loops[i].loop->object != loop->object ||
			  loops[i].loop->start != loop->start || loops[i].loop->end != loop->end))
		i++;
	return i;
}

static int by_loop_cost(const void *a, const void *b)
{
	const struct loop_use *left = a, *right = b;

	return (left->counts.cost < right->counts.cost) - (left->counts.cost > right->counts.cost);
}

/* The code that fills in the elements uses all of them, whatever the layout. */
static bool sets_up(const struct loop_use *loop, const struct loop_use *heaviest)
{
	return loop->last < heaviest->first && loop->counts.stores > loop->counts.loads;
}

static void rank_loops(struct study *study)
{
	struct instruction_use *entry, *past = study->instructions + study->nr_instructions;
	struct layout_evidence *evidence = &study->evidence;
	double cost = 0, scanning = 0;
	u32 nr = 0;

	for (entry = study->instructions; entry < past; entry++) {
		struct loop_use *loop = &study->loops[find_loop(study->loops, nr, &entry->loop)];

		if (loop == &study->loops[nr])
			study->loops[nr++] = (struct loop_use){ &entry->loop, .first = SIZE_MAX };
		mem_counts__merge(&loop->counts, &entry->instruction->counts);
		loop->threads |= entry->threads;
		loop->first = min(loop->first, entry->first);
		loop->last = max(loop->last, entry->last);
	}
	qsort(study->loops, nr, sizeof(*study->loops), by_loop_cost);

	for (u32 i = 0; i < nr && evidence->nr_loops < LAYOUT_MAX_LOOPS; i++) {
		if (!sets_up(&study->loops[i], study->loops)) {
			study->loops[evidence->nr_loops++] = study->loops[i];
			cost += study->loops[i].counts.cost;
		}
	}
	for (u32 i = 0; i < evidence->nr_loops; i++)
		evidence->loops[i] = study->loops[i].counts.cost / cost;

	for (entry = study->instructions; entry < past; entry++) {
		entry->rank = find_loop(study->loops, evidence->nr_loops, &entry->loop);
		if (entry->rank < evidence->nr_loops && entry->loop.is_scan)
			scanning += cost_of(entry);
	}
	evidence->is_scanned |= scanning > cost / 2;
}

/* A wide access may cover several fields. */
static void mark_used(struct layout_evidence *evidence, u32 loop, u64 offset, u32 size)
{
	for (u32 i = 0; i < evidence->nr_fields; i++) {
		struct layout_field *field = &evidence->fields[i];
		u64 from = max_t(u64, offset, field->offset) - field->offset;
		u64 end = field->is_last ? LAYOUT_LINE : field->size;

		if (offset + size <= field->offset || from >= end)
			continue;
		field->used_from = field->loops ? min_t(u64, field->used_from, from) : from;
		end = min(offset + size - field->offset, end);
		field->used_to = max_t(u64, field->used_to, end);
		field->loops |= BIT(loop);
	}
}

/* Whether @access is to the type, and where in it. */
static bool locate(struct study *study, const struct instruction_use *sampled,
		   const struct mem_loop_access *access, u64 *offset)
{
	struct mem_mapping *code = sampled->instruction->spot.code;
	struct mem_spot spot = { .code = code, .ip = access->ip, .exact = true, .mapping = code };
	struct mem_name name;

	*offset = sampled->offset + access->distance;
	if (access->has_distance && *offset < study->type->size)
		return true;
	if (!mem_names__find(study->data->names, &spot, &name) ||
	    subject_type(&name) != study->type)
		return false;
	*offset = name.hops[subject_of(&name)].offset;
	return true;
}

/* If it had a line to itself in some of the elements, what is at @offset would have time. */
static bool shares_line(const struct layout_evidence *evidence, u64 offset, u64 other)
{
	double share = 0;

	for (u32 start = 0; start < LAYOUT_LINE; start++) {
		if ((start + offset) / LAYOUT_LINE == (start + other) / LAYOUT_LINE)
			share += evidence->starts[start];
	}
	return share >= MOSTLY;
}

static void mark_loop(struct study *study, const struct instruction_use *sampled)
{
	struct layout_evidence *evidence = &study->evidence;
	const struct loop_use *loop = &study->loops[sampled->rank];

	mark_used(evidence, sampled->rank, sampled->offset, 1);
	for (size_t i = 0; i < sampled->loop.nr; i++) {
		const struct mem_loop_access *access = &sampled->loop.accesses[i];
		struct layout_field *field;
		u64 offset;

		if (!locate(study, sampled, access, &offset))
			continue;
		if (access->is_sure || shares_line(evidence, offset, sampled->offset))
			mark_used(evidence, sampled->rank, offset, access->size ?: 1);
		field = layout_evidence__field(evidence, offset);
		if (field && loop->last >= study->together)
			field->is_written |= access->is_store;
	}
}

static bool is_fetched_by(const struct layout_evidence *evidence, u32 loop, u64 offset)
{
	for (u32 i = 0; i < evidence->nr_fields; i++) {
		const struct layout_field *field = &evidence->fields[i];

		if ((field->loops & BIT(loop)) &&
		    shares_line(evidence, offset, field->offset + field->used_from))
			return true;
	}
	return false;
}

/* @host calls @guest, or neither has a loop and so one caller's may well have both. */
static bool run_in_turn(const struct mem_loop *host, const struct mem_loop *guest)
{
	bool is_called = false;

	for (int i = 0; i < MEM_LOOP_CALLS; i++)
		is_called |= host->object == guest->object && host->calls[i] == guest->start;
	return is_called || (host->is_straight && guest->is_straight);
}

/* A function that runs all along, and uses only the lines that a heavier loop fetches. */
static bool lives_on(const struct study *study, u32 light, u32 heavy)
{
	const struct loop_use *guest = &study->loops[light], *host = &study->loops[heavy];
	const struct layout_evidence *evidence = &study->evidence;
	size_t first = max(guest->first, host->first), last = min(guest->last, host->last);

	if (!run_in_turn(host->loop, guest->loop) || !(guest->threads & host->threads) ||
	    guest->counts.cost > host->counts.cost * LIGHT ||
	    last < first + (host->last - host->first) / 4)
		return false;

	for (u32 i = 0; i < evidence->nr_fields; i++) {
		const struct layout_field *field = &evidence->fields[i];

		if ((field->loops & BIT(light)) &&
		    !(is_fetched_by(evidence, heavy, field->offset + field->used_from) &&
		      is_fetched_by(evidence, heavy, field->offset + field->used_to - 1)))
			return false;
	}
	return true;
}

static void mark_fields(struct study *study)
{
	struct layout_evidence *evidence = &study->evidence;

	for (size_t i = 0; i < study->nr_instructions; i++) {
		const struct instruction_use *entry = &study->instructions[i];

		if (entry->rank < evidence->nr_loops &&
		    cost_of(entry) >= study->loops[entry->rank].counts.cost * LEAST_IN_LOOP)
			mark_loop(study, entry);
	}

	for (u32 heavy = 0; heavy < evidence->nr_loops; heavy++) {
		u32 guests = 0;

		for (u32 light = heavy + 1; light < evidence->nr_loops; light++)
			guests |= lives_on(study, light, heavy) ? BIT(light) : 0;
		for (u32 i = 0; i < evidence->nr_fields; i++) {
			if (evidence->fields[i].loops & guests)
				evidence->fields[i].loops |= BIT(heavy);
		}
	}
}

static void explain_loops(const struct study *study)
{
	const struct layout_evidence *evidence = &study->evidence;

	for (u32 i = 0; i < evidence->nr_loops; i++) {
		pr_debug("  %2.0f%% in a %s at %#" PRIx64 ":", 100 * evidence->loops[i],
			 evidence->is_scanned ? "scan" : "loop", study->loops[i].loop->start);
		for (u32 j = 0; j < evidence->nr_fields; j++) {
			if (evidence->fields[j].loops & BIT(i))
				pr_debug(" %s", evidence->fields[j].name);
		}
		pr_debug("\n");
	}
}

static int study_type(struct mem_data *data, const struct mem_type *type, double cost,
		      struct mem_data_object *object)
{
	struct study study = { .data = data, .type = type, .cost = cost };
	int err = gather_uses(&study);

	if (err || !misses_cache(&study))
		goto out;
	err = layout_evidence__init(&study.evidence, type, &data->reader->symbols.texts) ?:
	      list_instructions(&study);
	if (err)
		goto out;

	watch_uses(&study);
	rank_loops(&study);
	mark_fields(&study);
	explain_loops(&study);
	err = layout_advice__make(&object->advice, &study.evidence);
	object->advice_percent = 100 * cost / data->cost;
out:
	for (size_t i = 0; i < study.nr_instructions; i++)
		free(study.instructions[i].loop.accesses);
	free(study.instructions);
	free(study.uses);
	free(study.evidence.fields);
	return err;
}

struct subject {
	u64 type;
	double cost;
	struct mem_data_object *heaviest;
};

static int add_subjects(struct mem_set *subjects, struct mem_data_object *object)
{
	const struct mem_field *field;

	for (field = object->structure->fields; field; field = field->next) {
		const struct mem_type *type = subject_type(field->name);
		struct subject *subject = mem_set__findnew(subjects, &(u64){ (uintptr_t)type });

		if (IS_ERR(subject))
			return PTR_ERR(subject);
		subject->cost += field->counts.cost;
		subject->heaviest = subject->heaviest ?: object;
	}
	return 0;
}

int mem_data__advise(struct mem_data *data)
{
	struct mem_set subjects;
	int err = 0;

	/* A page's first touch says nothing about its use. */
	if (data->reader->totals.sources[MEM_SOURCE_FAULT])
		return 0;

	mem_set__init(&subjects, sizeof(struct subject), sizeof(u64));
	for (size_t i = 0; !err && i < data->nr; i++)
		err = add_subjects(&subjects, &data->objects[i]);

	for (u32 i = 0; !err && i < subjects.nr; i++) {
		struct subject *subject = mem_set__entry(&subjects, i);

		if (subject->type && subject->cost >= data->cost * LEAST_SHARE &&
		    !subject->heaviest->advice.text)
			err = study_type(data, (void *)(uintptr_t)subject->type, subject->cost,
					 subject->heaviest);
	}
	mem_set__exit(&subjects);
	return err;
}
