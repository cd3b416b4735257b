// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/data/compat.h"
#include "util/data/damage.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/session.h"
#include "ui/ui.h"

#define LOST_FEATURES \
	"Event names, build ids and the machine's layout, which come last, are missing."

static char last_message[PATH_MAX + 256];

static const char *input_label(const char *path)
{
	return strcmp(path, "-") ? path : "Standard input";
}

static __printf(2, 3) int complain(const char *path, const char *format, ...)
{
	int len = scnprintf(last_message, sizeof(last_message), "%s ", input_label(path));
	va_list args;

	va_start(args, format);
	vsnprintf(last_message + len, sizeof(last_message) - len, format, args);
	va_end(args);
	pr_err("%s\n", last_message);
	return -EBADMSG;
}

bool data_damage__seen(void)
{
	return *last_message;
}

void data_damage__remind(void)
{
	if (data_damage__seen() && use_browser > 0)
		ui__warning("%s\n", last_message);
}

static int cut_in_header(struct perf_data *data)
{
	return complain(data->file.path ?: data->path,
			"is truncated in its header, so no sample can be read.");
}

int perf_data__check_start(struct perf_data *data, const void *start, size_t size)
{
	size_t magic_size = min(size, sizeof(u64));

	if (!size)
		return complain(data->path, "is empty.");
	if (memcmp(start, "PERFILE2", magic_size) && memcmp(start, "2ELIFREP", magic_size))
		return 0;
	return cut_in_header(data);
}

static bool lies_within(const struct perf_file_section *section, u64 file_size)
{
	return section->offset <= file_size && section->size <= file_size - section->offset;
}

int perf_data__check_section(struct perf_data *data, const struct perf_file_section *section)
{
	return !section->size || lies_within(section, data->file.size) ? 0 : cut_in_header(data);
}

bool perf_file_section__is_whole(const struct perf_file_section *section, int fd)
{
	struct stat st;

	return !fstat(fd, &st) && lies_within(section, st.st_size);
}

bool perf_session__data_holds(struct perf_session *session, u64 offset, u64 size)
{
	struct perf_file_section piece = { offset - session->header.data_offset, size };

	if (lies_within(&piece, session->header.data_size))
		return true;
	complain(session->data->path, "is damaged: its index of traces points outside its data.");
	return false;
}

static bool read_table_entry(struct perf_session *session, unsigned int index,
			     struct perf_file_section *section)
{
	if (pread(perf_data__fd(session->data), section, sizeof(*section),
		  session->header.feat_offset + index * sizeof(*section)) != sizeof(*section))
		return false;

	if (session->header.needs_swap) {
		section->offset = bswap_64(section->offset);
		section->size = bswap_64(section->size);
	}
	return true;
}

/* Returns HEADER_FEAT_BITS if every feature is whole. */
static unsigned int first_cut_feature(struct perf_session *session)
{
	struct perf_file_section section;
	unsigned int feat, index = 0;

	for_each_set_bit(feat, session->header.adds_features, HEADER_FEAT_BITS) {
		if (!read_table_entry(session, index++, &section) ||
		    !lies_within(&section, session->data->file.size))
			return feat;
	}
	return HEADER_FEAT_BITS;
}

static void forget_features(struct perf_session *session, unsigned int first)
{
	struct perf_header *header = &session->header;

	/* Without a version, the other files of a folder would be passed over. */
	if (first <= HEADER_DIR_FORMAT && perf_data__is_dir(session->data) &&
	    perf_header__has_feat(header, HEADER_DIR_FORMAT))
		session->data->dir.version = PERF_DIR_VERSION;

	for (unsigned int feat = first; feat < HEADER_FEAT_BITS; feat++) {
		/* These say something by being set. */
		if (feat != HEADER_BRANCH_STACK && feat != HEADER_AUXTRACE && feat != HEADER_STAT)
			perf_header__clear_feat(header, feat);
	}
}

static void end_data_with_file(struct perf_session *session)
{
	struct perf_header *header = &session->header;
	u64 file_size = session->data->file.size;

	header->data_offset = min(header->data_offset, file_size);
	header->data_size = file_size - header->data_offset;
	header->feat_offset = 0;
	forget_features(session, 0);
}

/* If so, the user has been told, and the last record may well be cut. */
static bool data_ends_with_file(struct perf_session *session)
{
	return !perf_data__is_pipe(session->data) && !session->header.feat_offset;
}

/* The data size is written last. A finished file without data has its features there. */
static bool is_unfinished(struct perf_session *session)
{
	const struct perf_header *header = &session->header;
	struct perf_file_section first;

	return !header->data_size &&
	       (!read_table_entry(session, 0, &first) ||
		first.offset - header->feat_offset > HEADER_FEAT_BITS * sizeof(first));
}

int perf_session__check_extent(struct perf_session *session, const struct perf_file_header *header)
{
	struct perf_data *data = session->data;
	const char *path = data->file.path;

	if (header->attrs.size < header->attr_size)
		return complain(path, "is damaged: its header lists no event.");
	if (perf_data__check_section(data, &header->attrs))
		return -EBADMSG;

	if (is_unfinished(session)) {
		pr_warning("Warning: %s is unfinished: perf record was killed, or is still running.\n"
			   "Using every whole sample. " LOST_FEATURES "\n",
			   input_label(data->path));
		end_data_with_file(session);
	} else if (!lies_within(&header->data, data->file.size)) {
		end_data_with_file(session);
		complain(path,
			 "is truncated: it has %" PRIu64 " of its %" PRIu64 " bytes of data.\n"
			 "Using every whole sample. " LOST_FEATURES,
			 session->header.data_size, header->data.size);
	} else if (first_cut_feature(session) < HEADER_FEAT_BITS) {
		forget_features(session, first_cut_feature(session));
		complain(path, "is truncated after its data.\n"
			 "The samples are whole, but part of the machine's description is missing.");
	}
	return 0;
}

union perf_event *perf_session__cut_record(struct perf_session *session, const char *path,
					   u64 offset, const void *bytes, size_t size, bool swap)
{
	union perf_event *event;

	if (!data_ends_with_file(session))
		complain(path, "is truncated in the record at byte %" PRIu64 ".\n"
			 "Using every whole sample.", offset);

	/* The whole blocks of a compressed record can still be unpacked. */
	event = size > sizeof(event->header) + sizeof(u64) ? memdup(bytes, size) : NULL;
	if (!event)
		return NULL;
	if (swap)
		perf_event_header__bswap(&event->header);
	event->header.size = size;
	if (event->header.type == PERF_RECORD_COMPRESSED ||
	    event->header.type == LATER_RECORD_COMPRESSED2)
		return event;

	free(event);
	return NULL;
}

void perf_session__bad_record(struct perf_session *session, const char *path, u64 offset,
			      const union perf_event *event)
{
	/* A crash leaves zeros, and so does a recorder killed while it writes the features. */
	if (data_ends_with_file(session) && !event->header.size)
		pr_warning("The records of %s end at byte %" PRIu64 ".\n", path, offset);
	else
		complain(path,
			 "is damaged at byte %" PRIu64 ", in a record of type %u and size %u.\n"
			 "Using the samples before it.",
			 offset, event->header.type, event->header.size);
}

union perf_event *perf_session__fit_auxtrace(struct perf_session *session, u64 offset,
					     union perf_event *event,
					     struct perf_record_auxtrace *copy)
{
	u64 end = session->header.data_offset + session->header.data_size;
	u64 room = end - min(end, offset + event->header.size);

	if (event->auxtrace.size <= room)
		return event;

	perf_session__cut_record(session, session->data->file.path, offset, event, 0, false);
	*copy = event->auxtrace;
	copy->size = room;
	return (union perf_event *)copy;
}

void perf_session__cut_stream(struct perf_session *session, const char *where)
{
	if (!data_damage__seen())
		complain(session->data->path, "is truncated in %s.", where);
}

/* Not a failure: older recorders can leave the end of the last block unwritten. */
void decomp__check_end(const struct decomp *last)
{
	if (last && last->head < last->size && !session_done() && !data_damage__seen())
		pr_warning("Warning: the compressed data is truncated in its last record.\n");
}
