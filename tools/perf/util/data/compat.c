// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/bitmap.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "util/data/compat.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/session.h"

struct later_record_compressed2 {
	struct perf_event_header header;
	u64 size;	/* of the data, without its padding */
	char data[];
};

/* Android's simpleperf numbers its own records from here. It has ten so far. */
#define SIMPLEPERF_RECORD_FIRST	32769
#define SIMPLEPERF_RECORD_LAST	(SIMPLEPERF_RECORD_FIRST + 126)

static bool has_unknown_bit(const char *field, u64 bits, u64 first_unknown)
{
	u64 unknown = bits & ~(first_unknown - 1);

	if (unknown)
		pr_err("The samples have a layout that this perf can't parse: %s bit %d is unknown.\n"
		       "Use the perf that recorded them.\n", field, __builtin_ctzll(unknown));
	return unknown;
}

int perf_event_attr__adopt(struct perf_event_attr *attr)
{
	size_t size = attr->size ?: PERF_ATTR_SIZE_VER0;

	if (size < sizeof(*attr))
		memset((void *)attr + size, 0, sizeof(*attr) - size);
	else
		attr->size = sizeof(*attr);

	if (has_unknown_bit("sample_type", attr->sample_type, PERF_SAMPLE_MAX))
		return -EBADMSG;
	if ((attr->sample_type & PERF_SAMPLE_READ) &&
	    has_unknown_bit("read_format", attr->read_format, PERF_FORMAT_MAX))
		return -EBADMSG;
	if ((attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	    has_unknown_bit("branch_sample_type", attr->branch_sample_type, PERF_SAMPLE_BRANCH_MAX))
		return -EBADMSG;
	return 0;
}

int perf_sample__refuse_regs(u64 abi)
{
	pr_err("The samples have a layout that this perf can't parse: register ABI %" PRIu64
	       " is unknown.\nUse the perf that recorded them.\n", abi);
	return -EPROTO;
}

/* Converts between the host's byte order and the file's. */
static u64 reorder(const struct perf_session *session, u64 value)
{
	return session->header.needs_swap ? bswap_64(value) : value;
}

static bool is_known(u32 type)
{
	return (type >= PERF_RECORD_MMAP && type < PERF_RECORD_MAX) ||
	       (type >= PERF_RECORD_USER_TYPE_START && type < PERF_RECORD_HEADER_MAX);
}

static union perf_event *adopt_compressed2(struct perf_session *session, union perf_event *event)
{
	static union {
		union perf_event event;
		char bytes[PERF_SAMPLE_MAX_SIZE];
	} plain;
	struct later_record_compressed2 *padded = (void *)event;
	u64 size;

	if (event->header.size < sizeof(*padded))
		return ERR_PTR(-EBADMSG);

	/* The last record of a truncated file holds less than it says, or lacks its padding. */
	size = min_t(u64, reorder(session, padded->size), event->header.size - sizeof(*padded));
	if (is_known(event->header.type) && size == reorder(session, padded->size) &&
	    !(event->header.size % sizeof(u64)))
		return event;

	plain.event.header.type = PERF_RECORD_COMPRESSED;
	plain.event.header.size = sizeof(plain.event.pack) + size;
	memcpy(plain.bytes + sizeof(plain.event.pack), padded->data, size);
	return &plain.event;
}

/* The features of a stream end with an empty one: the first that its writer didn't know. */
static union perf_event *adopt_feature(struct perf_session *session, union perf_event *event)
{
	static union perf_event end_mark;

	if (event->header.size < sizeof(event->feat))
		return ERR_PTR(-EBADMSG);
	if (event->header.size > sizeof(event->feat))
		return reorder(session, event->feat.feat_id) < HEADER_LAST_FEATURE ? event : NULL;

	end_mark.header = event->header;
	end_mark.feat.feat_id = reorder(session, HEADER_LAST_FEATURE);
	return &end_mark;
}

static union perf_event *skip_unknown(u32 type)
{
	static DECLARE_BITMAP(mentioned, LATER_RECORD_LIMIT);

	if (!type || type >= LATER_RECORD_LIMIT)
		return ERR_PTR(-EBADMSG);

	/* No report depends on the metadata, which most system-wide recordings have. */
	if (type != LATER_RECORD_BPF_METADATA && !__test_and_set_bit(type, mentioned))
		pr_warning("Skipping the records of type %u%s, which a newer perf wrote.\n", type,
			   type == LATER_RECORD_CALLCHAIN_DEFERRED ?
			   " (deferred call chains)" : "");
	return NULL;
}

static union perf_event *skip_simpleperf(void)
{
	pr_warning_once("Skipping simpleperf's own records, such as its kernel symbols.\n");
	return NULL;
}

union perf_event *perf_session__adopt_record(struct perf_session *session, union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_HEADER_FEATURE:
		return adopt_feature(session, event);
	case LATER_RECORD_COMPRESSED2:
		return adopt_compressed2(session, event);
	case SIMPLEPERF_RECORD_FIRST ... SIMPLEPERF_RECORD_LAST:
		return skip_simpleperf();
	case PERF_RECORD_HEADER_TRACING_DATA:
		/* perf puts the data after this record. An early simpleperf put it inside. */
		return event->header.size > sizeof(event->tracing_data) ? skip_simpleperf() : event;
	default:
		return is_known(event->header.type) ? event : skip_unknown(event->header.type);
	}
}
