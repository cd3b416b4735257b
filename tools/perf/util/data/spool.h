/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_SPOOL_H
#define __PERF_DATA_SPOOL_H

#include <stddef.h>

struct perf_data;

/*
 * Turns a pipe that carries the file format into a file. @start is what has
 * been read from it. Returns -EBADMSG after saying what went wrong.
 */
int perf_data__spool(struct perf_data *data, const void *start, size_t size);

#endif /* __PERF_DATA_SPOOL_H */
