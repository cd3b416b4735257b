/* SPDX-License-Identifier: GPL-2.0 */
/* A workload of known layout: a loop for each form of access, and a table of what it touches. */
#ifndef SELFTESTS_PERF_MEMSAMPLE_FORMS_H
#define SELFTESTS_PERF_MEMSAMPLE_FORMS_H

#define OP_LOAD		0x1
#define OP_STORE	0x2
#define OP_LOCK		0x4

/* Every offset is from the start of one of these, and each has AREA_BYTES. */
#define AREA_DATA	0
#define AREA_TLS	1
#define AREA_LOW	2	/* at LOW_ADDRESS, which 32 bits can reach */
#define NR_AREAS	3
#define AREA_BYTES	0x10000
#define LOW_ADDRESS	0x10000000

#ifndef __ASSEMBLER__

/* The instruction at @ip does @op at @offset, or if it repeats, at one of @count words from it. */
struct site {
	unsigned long ip, op, area, offset, count;
};

struct form {
	const char *name;
	void (*run)(long times);
	const char *loop, *end;
	const struct site *sites, *sites_end;
	/* The extension that a CPU may lack, or "" */
	const char *need;
	/* For a form that can't be decoded exactly, the PMU's counter; otherwise "" */
	const char *skipped_as;
	long can_run;
};

extern struct form __start_forms[], __stop_forms[];
extern char data_area[AREA_BYTES];
extern __thread char tls_area[AREA_BYTES];

/*
 * Both spend 70%, 20% and 10% of their time on the first three pages of
 * data_area. One does so by accessing them that often. The other accesses them
 * equally often, and computes for that long.
 */
void split_by_accesses(long times);
void split_by_computing(long times);

#endif /* __ASSEMBLER__ */
#endif /* SELFTESTS_PERF_MEMSAMPLE_FORMS_H */
