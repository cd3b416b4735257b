/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recordings that are truncated, damaged or unfinished. The session delivers
 * what is whole and returns 0, so that any command reports it as usual. perf
 * then fails on its way out, unless the recorder was merely killed.
 */
#ifndef __PERF_DATA_DAMAGE_H
#define __PERF_DATA_DAMAGE_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct decomp;
struct perf_data;
struct perf_file_header;
struct perf_file_section;
struct perf_record_auxtrace;
struct perf_session;
union perf_event;

/* Whether this process has read a recording that is truncated or damaged. */
bool data_damage__seen(void);
/* Says so again in a window, if the browser hides the message. */
void data_damage__remind(void);

/* These return -EBADMSG, after saying why, if nothing can be read. */
int perf_data__check_start(struct perf_data *data, const void *start, size_t size);
int perf_data__check_section(struct perf_data *data, const struct perf_file_section *section);
/* Also fits the session's header to what the file holds. */
int perf_session__check_extent(struct perf_session *session, const struct perf_file_header *header);

bool perf_file_section__is_whole(const struct perf_file_section *section, int fd);
/* For an entry of the index of traces. Says so if it doesn't. */
bool perf_session__data_holds(struct perf_session *session, u64 offset, u64 size);

/*
 * The input ends @size bytes into the record at @offset. Returns what can be
 * used of it, for the caller to free, or NULL. @swap is for the record's header.
 */
union perf_event *perf_session__cut_record(struct perf_session *session, const char *path,
					   u64 offset, const void *bytes, size_t size, bool swap);
/* Nothing can be read from @offset on. */
void perf_session__bad_record(struct perf_session *session, const char *path, u64 offset,
			      const union perf_event *event);
/* Returns @event, or @copy without the part of the trace that the file lacks. */
union perf_event *perf_session__fit_auxtrace(struct perf_session *session, u64 offset,
					     union perf_event *event,
					     struct perf_record_auxtrace *copy);
void perf_session__cut_stream(struct perf_session *session, const char *where);
void decomp__check_end(const struct decomp *last);

#endif /* __PERF_DATA_DAMAGE_H */
