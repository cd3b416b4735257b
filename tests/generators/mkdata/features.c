// SPDX-License-Identifier: GPL-2.0
/* The description of a recording: its events and its feature sections. */
#include "internal.h"

#define MISC_BUILD_ID_SIZE 0x8000

unsigned int recording_event(struct recording *rec, const char *name,
			     const struct perf_event_attr *attr)
{
	if (rec->started || rec->nr_events == MAX_EVENTS)
		errx(1, "event %s: too late, or too many", name);
	rec->events[rec->nr_events] = (struct event){ name, *attr };
	rec->events[rec->nr_events++].attr.sample_id_all = 1;

	for (unsigned int i = 0; rec->nr_events > 1 && i < rec->nr_events; i++) {
		if (!(rec->events[i].attr.sample_type & PERF_SAMPLE_ID))
			rec->events[i].attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	}
	return rec->nr_events - 1;
}

/* A compiler for the other byte order fills each byte of a bit field from its other end. */
static void put_attr_flags(struct buffer *buf, const struct perf_event_attr *attr)
{
	const unsigned char *flags = (const void *)(&attr->read_format + 1);

	for (int i = 0; i < 8; i++) {
		unsigned char mirrored = 0;

		for (int bit = 0; bit < 8; bit++)
			mirrored |= (flags[i] >> bit & 1) << (7 - bit);
		put_bytes(buf, buf->swap ? &mirrored : &flags[i], 1);
	}
}

void put_attr(const struct recording *rec, struct buffer *buf, unsigned int event)
{
	const struct perf_event_attr *attr = &rec->events[event].attr;
	size_t end = buf->size + rec->format.attr_size;

	put_u32(buf, attr->type);
	put_u32(buf, rec->format.attr_size);
	put_u64(buf, attr->config);
	put_u64(buf, attr->sample_period);
	put_u64(buf, attr->sample_type);
	put_u64(buf, attr->read_format);
	put_attr_flags(buf, attr);
	put_u32(buf, attr->wakeup_events);
	put_u32(buf, attr->bp_type);
	put_u64(buf, attr->config1);
	put_u64(buf, attr->config2);
	put_u64(buf, attr->branch_sample_type);
	put_u64(buf, attr->sample_regs_user);
	put_u32(buf, attr->sample_stack_user);
	put_u32(buf, attr->clockid);
	put_u64(buf, attr->sample_regs_intr);
	put_zeros(buf, rec->format.attr_size);
	buf->size = end;
}

void put_ids(const struct recording *rec, struct buffer *buf, unsigned int event)
{
	for (unsigned int cpu = 0; cpu < rec->ids_per_event; cpu++)
		put_u64(buf, event_id(rec, event, cpu));
}

void put_bitmap(const struct recording *rec, struct buffer *buf, const __u64 *words, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (rec->format.long32) {
			put_u32(buf, words[i]);
			put_u32(buf, words[i] >> 32);
		} else {
			put_u64(buf, words[i]);
		}
	}
}

struct recording_machine *recording_machine(struct recording *rec)
{
	return &rec->machine;
}

static struct buffer *list_add(const struct recording *rec, struct list *list)
{
	list->nr++;
	list->entries.swap = rec->format.swap;
	return &list->entries;
}

/* Sets the bits that a list such as "0-3,8" names. Returns the highest, plus one. */
static __u64 parse_list(const char *list, struct buffer *words)
{
	__u64 bits = 0;

	while (*list) {
		char *end;
		__u64 first = strtoull(list, &end, 0);
		__u64 last = *end == '-' ? strtoull(end + 1, &end, 0) : first;

		if (end == list || (*end && *end != ',') || last >> 32)
			errx(1, "bad list: %s", list);
		if (last >= bits) {
			bits = last + 1;
			put_zeros(words, (bits + 63) / 64 * 8 - words->size);
		}
		for (__u64 bit = first; bit <= last; bit++)
			((__u64 *)words->bytes)[bit / 64] |= 1ULL << bit % 64;
		list = end + !!*end;
	}
	return bits;
}

void recording_node(struct recording *rec, const struct recording_node *node)
{
	struct buffer *buf = list_add(rec, &rec->cpu_nodes);
	struct buffer words = {};
	__u64 bits;

	put_u32(buf, node->id);
	put_u64(buf, node->total_kb);
	put_u64(buf, node->total_kb / 2);
	put_string(buf, node->cpus);
	if (!node->blocks)
		return;

	bits = parse_list(node->blocks, &words);
	buf = list_add(rec, &rec->memory_nodes);
	put_u64(buf, node->id);
	put_u64(buf, bits);
	put_u64(buf, bits);
	put_bitmap(rec, buf, (__u64 *)words.bytes, words.size / 8);
	free(words.bytes);
}

void recording_build_id(struct recording *rec, const char *path, const struct build_id *id,
			bool kernel)
{
	size_t padding = 64 - strlen(path) % 64;
	struct buffer *buf = &rec->build_ids;

	buf->swap = rec->format.swap;
	put_u32(buf, RECORD_BUILD_ID);
	put_u16(buf, MISC_BUILD_ID_SIZE |
		     (kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER));
	put_u16(buf, 36 + strlen(path) + padding);
	put_u32(buf, -1);	/* the host, and not a guest */
	put_bytes(buf, id->bytes, sizeof(id->bytes));
	put_bytes(buf, &id->size, 1);
	put_zeros(buf, 3);
	put_bytes(buf, path, strlen(path));
	put_zeros(buf, padding);
}

void recording_pmu(struct recording *rec, const char *name, __u32 type)
{
	struct buffer *buf = list_add(rec, &rec->pmus);

	put_u32(buf, type);
	put_string(buf, name);
}

void recording_pmu_caps(struct recording *rec, const char *pmu, const char *const *caps,
			unsigned int nr)
{
	struct buffer *buf = list_add(rec, &rec->pmu_caps);

	put_u32(buf, nr);
	for (unsigned int i = 0; i < 2 * nr; i++)
		put_string(buf, caps[i]);
	put_string(buf, pmu);
}

struct buffer *recording_feature(struct recording *rec, unsigned int feature, bool replace)
{
	if (feature >= FEATURE_BITS)
		errx(1, "there is no feature %u", feature);
	rec->features[feature].wanted = true;
	rec->features[feature].replace |= replace;
	rec->features[feature].extra.swap = rec->format.swap;
	return &rec->features[feature].extra;
}

static void put_list(struct buffer *buf, const struct list *list, size_t count_size)
{
	if (!list->nr)
		return;
	if (count_size == 8)
		put_u64(buf, list->nr);
	else
		put_u32(buf, list->nr);
	put_bytes(buf, list->entries.bytes, list->entries.size);
}

static void put_event_desc(const struct recording *rec, struct buffer *buf)
{
	put_u32(buf, rec->nr_events);
	put_u32(buf, rec->format.attr_size);
	for (unsigned int i = 0; i < rec->nr_events; i++) {
		put_attr(rec, buf, i);
		put_u32(buf, rec->ids_per_event);
		put_string(buf, rec->events[i].name);
		put_ids(rec, buf, i);
	}
}

static void put_compression(struct buffer *buf)
{
	put_u32(buf, 0);	/* version */
	put_u32(buf, 1);	/* zstd */
	put_u32(buf, 1);	/* level */
	put_u32(buf, 1);	/* ratio */
	put_u32(buf, RING_SIZE + 4096);
}

static void put_known_feature(const struct recording *rec, struct buffer *buf, unsigned int feature)
{
	const struct recording_machine *machine = &rec->machine;

	switch (feature) {
	case FEATURE_BUILD_ID:
		if (!rec->format.pipe)
			put_bytes(buf, rec->build_ids.bytes, rec->build_ids.size);
		break;
	case FEATURE_HOSTNAME:
		put_string(buf, "mkdata");
		break;
	case FEATURE_OSRELEASE:
		if (machine->release)
			put_string(buf, machine->release);
		break;
	case FEATURE_ARCH:
		if (machine->arch)
			put_string(buf, machine->arch);
		break;
	case FEATURE_NRCPUS:
		if (machine->nr_cpus) {
			put_u32(buf, machine->nr_cpus);	/* present */
			put_u32(buf, machine->nr_cpus - machine->nr_offline);
		}
		break;
	case FEATURE_CPUID:
		if (machine->cpuid)
			put_string(buf, machine->cpuid);
		break;
	case FEATURE_EVENT_DESC:
		put_event_desc(rec, buf);
		break;
	case FEATURE_NUMA_TOPOLOGY:
		put_list(buf, &rec->cpu_nodes, 4);
		break;
	case FEATURE_PMU_MAPPINGS:
		put_list(buf, &rec->pmus, 4);
		break;
	case FEATURE_AUXTRACE:
		put_list(buf, &rec->aux_index, 8);
		break;
	case FEATURE_MEM_TOPOLOGY:
		if (rec->memory_nodes.nr) {
			put_u64(buf, 1);	/* version */
			put_u64(buf, machine->block_size);
			put_list(buf, &rec->memory_nodes, 8);
		}
		break;
	case FEATURE_DIR_FORMAT:
		if (rec->format.threads)
			put_u64(buf, 1);	/* version */
		break;
	case FEATURE_COMPRESSED:
		if (rec->format.compress)
			put_compression(buf);
		break;
	case FEATURE_PMU_CAPS:
		put_list(buf, &rec->pmu_caps, 4);
		break;
	}
}

/* Returns whether the recording has this feature. */
bool put_feature(const struct recording *rec, struct buffer *buf, unsigned int feature)
{
	const struct feature *given = &rec->features[feature];
	size_t start = buf->size;

	if (rec->format.no_features)
		return false;
	if (!given->replace)
		put_known_feature(rec, buf, feature);
	put_bytes(buf, given->extra.bytes, given->extra.size);
	return given->wanted || buf->size > start;
}
