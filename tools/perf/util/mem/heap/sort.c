// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include "util/base/set.h"
#include "util/debug.h"
#include "util/debuginfo.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/mem-info.h"
#include "util/mem/heap/read/site.h"
#include "util/mem/format/heap-store.h"
#include "util/mem/heap/sort.h"
#include "util/sample.h"
#include "util/sort.h"
#include "util/thread.h"
#include "util/util.h"

#define NO_OBJECT	"[no object]"

struct debug_file {
	u64 key;
	struct dso *dso;
	struct debuginfo *info;
};

/* Code that took the place of other code, as after a dlclose(). */
struct replacement {
	u64 start, end, time;
	s32 pid;
};

/* A sort key has nowhere else to keep its state. */
static struct {
	bool in_use;
	struct heap_store store;
	struct heap_sites sites;
	struct mem_set debug_files;
	struct replacement *replacements;
	size_t nr_replacements, max_replacements;
} heap;

static const char *name_of(struct hist_entry *he)
{
	const struct heap_site *site = *mem_info__alloc_site(he->mem_info);

	return site ? site->name : NO_OBJECT;
}

static int64_t alloc_site_cmp(struct hist_entry *left, struct hist_entry *right)
{
	return strcmp(name_of(right), name_of(left));
}

static u64 alloc_site_hash(struct hist_entry *he)
{
	return (uintptr_t)*mem_info__alloc_site(he->mem_info);
}

static int alloc_site_snprintf(struct hist_entry *he, char *bf, size_t size, unsigned int width)
{
	return scnprintf(bf, size, "%-*s", width, name_of(he));
}

unsigned int alloc_site__width(struct mem_info *mi)
{
	const struct heap_site *site = *mem_info__alloc_site(mi);

	return site ? strlen(site->name) : 0;
}

struct sort_entry sort_mem_alloc_site = {
	.se_header	= "Allocation Site",
	.se_cmp		= alloc_site_cmp,
	.se_hash	= alloc_site_hash,
	.se_snprintf	= alloc_site_snprintf,
	.se_width_idx	= HISTC_MEM_ALLOC_SITE,
	.se_min_width	= 15,
	.se_sample_type	= PERF_SAMPLE_ADDR,
};

void alloc_site__exit(void)
{
	struct debug_file *files = heap.debug_files.entries;

	heap_sites__exit(&heap.sites);
	heap_store__exit(&heap.store);
	for (u32 i = 0; i < heap.debug_files.nr; i++) {
		debuginfo__delete(files[i].info);
		dso__put(files[i].dso);
	}
	mem_set__exit(&heap.debug_files);
	free(heap.replacements);
	memset(&heap, 0, sizeof(heap));
}

int alloc_site__init(struct perf_session *session)
{
	struct perf_hpp_fmt *fmt;

	perf_hpp_list__for_each_format(&perf_hpp_list, fmt)
		heap.in_use |= fmt->name == sort_mem_alloc_site.se_header;

	mem_set__init(&heap.debug_files, sizeof(struct debug_file), sizeof(u64));
	return heap.in_use ? heap_store__read_ahead(&heap.store, session) : 0;
}

int alloc_site__process_event_update(const struct perf_tool *tool, union perf_event *event,
				     struct evlist **evlist)
{
	return perf_event__process_event_update(tool, event, evlist) ?:
	       heap.in_use ? heap_store__process(&heap.store, event) : 0;
}

static int is_replaced(struct map *map, void *priv)
{
	const struct perf_record_mmap2 *new = priv;

	return (map__prot(map) & PROT_EXEC) && map__start(map) < new->start + new->len &&
	       new->start < map__end(map) && strcmp(dso__long_name(map__dso(map)), new->filename);
}

int alloc_site__process_mmap2(const struct perf_tool *tool, union perf_event *event,
			      struct perf_sample *sample, struct machine *machine)
{
	struct perf_record_mmap2 *new = &event->mmap2;
	struct thread *thread = NULL;
	bool replaces;

	if (heap.in_use && (new->prot & PROT_EXEC))
		thread = machine__find_thread(machine, new->pid, new->tid);
	replaces = thread && maps__for_each_map(thread__maps(thread), is_replaced, new);
	thread__put(thread);

	if (replaces) {
		if (realloc_array_as_needed(heap.replacements, heap.max_replacements,
					    heap.nr_replacements, NULL))
			return -ENOMEM;
		heap.replacements[heap.nr_replacements++] = (struct replacement){
			new->start, new->start + new->len, sample->time, new->pid
		};
	}
	return perf_event__process_mmap2(tool, event, sample, machine);
}

/* The code that was at @ip at @time, if it is still there. */
static struct map *find_code(struct thread *thread, u64 ip, u64 time)
{
	for (size_t i = heap.nr_replacements; i-- && heap.replacements[i].time > time; ) {
		const struct replacement *later = &heap.replacements[i];

		if (later->pid == thread__pid(thread) && later->start <= ip && ip < later->end)
			return NULL;
	}
	return maps__find(thread__maps(thread), ip);
}

/* Also keeps the dso, whose name the sites go by. */
static struct debuginfo *debug_info_of(struct map *map, bool wanted)
{
	struct dso *dso = map__dso(map);
	u64 key = (uintptr_t)RC_CHK_ACCESS(dso);
	struct debug_file *file = mem_set__findnew(&heap.debug_files, &key);

	if (IS_ERR(file))
		return NULL;
	if (!file->dso) {
		file->dso = dso__get(dso);
		/* The symbols come from a file with the recorded build id. */
		if (wanted && !map__load(map))
			file->info = debuginfo__new(dso__symsrc_filename(dso) ?:
						    dso__long_name(dso));
	}
	return file->info;
}

static const struct heap_site *site_of(struct thread *thread, const struct stored_object *object)
{
	const struct stored_stack *stack = object->stack;
	struct heap_frame frames[HEAP_FORMAT_MAX_FRAMES] = {};
	unsigned int nr = stack ? stack->nr : 0;
	struct heap_origin origin;
	int err;

	for (unsigned int i = 0; i < nr; i++) {
		struct heap_frame *frame = &frames[i];

		frame->map = find_code(thread, stack->ips[i] - 1, object->born);
		if (!frame->map)
			continue;
		frame->path = dso__long_name(map__dso(frame->map));
		frame->debug = debug_info_of(frame->map, !heap_file__is_runtime(frame->path));
		frame->offset = map__map_ip(frame->map, stack->ips[i] - 1);
	}
	err = heap_sites__find(&heap.sites, frames, nr, &origin);
	while (nr--)
		map__put(frames[nr].map);
	return err ? NULL : origin.site;
}

int alloc_site__resolve(struct mem_info *mi, struct thread *thread,
			const struct perf_sample *sample)
{
	struct stored_object *object;

	if (!heap.in_use || (s64)sample->addr <= 0)
		return 0;

	object = heap_store__find(&heap.store, sample->pid, sample->addr & HEAP_ADDRESS_MASK,
				  sample->time);
	if (!object)
		return 0;

	object->priv = object->priv ?: (void *)site_of(thread, object);
	*mem_info__alloc_site(mi) = object->priv;
	return object->priv ? 0 : -ENOMEM;
}

int alloc_site__check(void)
{
	const struct heap_losses *losses = &heap.store.losses;

	if (!heap.in_use)
		return 0;
	if (!heap.store.recorded) {
		ui__error("The recording has no heap objects. Record with --heap.\n");
		return -ENODATA;
	}
	if (losses->messages || losses->doubted || losses->late)
		ui__warning("--heap missed %" PRIu64 " allocations and frees. %" PRIu64
			    " samples have no object, as it could be wrong.\n",
			    losses->messages, losses->doubted + losses->late);
	return heap.store.damaged ? -EBADMSG : 0;
}
