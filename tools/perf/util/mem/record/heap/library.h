/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_LIBRARY_H
#define __PERF_HEAP_LIBRARY_H

extern const char heap_library_start[] __attribute__((visibility("hidden")));
extern const char heap_library_end[] __attribute__((visibility("hidden")));

/* Has the command load the library, and write to the file @channel. Says why it fails. */
int heap_library__preload(int channel);

#endif /* __PERF_HEAP_LIBRARY_H */
