// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that know every access they make. They print them for exact.awk:
 *
 *	loop START END SKIP NAME	no other sample may have its IP in there
 *	access IP ADDRESS OP PHYSICAL
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#ifdef __x86_64__
#include <asm/prctl.h>
#endif
#include "memsample_forms.h"
#include "workload.h"

/* The recorder looks a page up a little later, and it has to be there still. */
static void linger(void)
{
	fflush(stdout);
	usleep(200000);
}

/* Compaction moves even locked pages, but not those that a pipe refers to. */
static void pin(void *start, size_t size)
{
	struct iovec pages = { start, size };
	int ends[2];

	if (pipe(ends) || fcntl(ends[1], F_SETPIPE_SZ, 2 * AREA_BYTES) < 0 ||
	    vmsplice(ends[1], &pages, 1, 0) != (ssize_t)size)
		die("vmsplice");
}

static void print_access(const void *ip, const void *addr, unsigned long op)
{
	printf("access %lx %lx %s%s%s %lx\n", (unsigned long)ip, (unsigned long)addr,
	       op & OP_LOAD ? "L" : "", op & OP_STORE ? "S" : "", op & OP_LOCK ? "A" : "",
	       phys_of(addr));
}

static void print_loop(const void *start, const void *end, const char *skip, const char *name)
{
	printf("loop %lx %lx %s %s\n", (unsigned long)start, (unsigned long)end, skip, name);
}

static int can_run(const struct form *form)
{
	int status;

	if (!*form->need)
		return 1;
	if (!fork()) {
		prctl(PR_SET_DUMPABLE, 0);
		form->run(1);
		_exit(0);
	}
	wait(&status);
	return !WIFSIGNALED(status);
}

static const char *skip_of(const struct form *form)
{
	if (!form->can_run)
		return "absent";
	if (!strncmp(form->name, "GS-", 3))
		return "segment";
	return *form->skipped_as ? form->skipped_as : "-";
}

void run_forms(long ms, long unused)
{
	char *areas[NR_AREAS] = {
		[AREA_DATA] = data_area,
		[AREA_TLS] = tls_area,
		[AREA_LOW] = map((void *)LOW_ADDRESS, AREA_BYTES, PROT_READ | PROT_WRITE,
				 MAP_FIXED_NOREPLACE),
	};
	struct form *form;

	for (form = __start_forms; form < __stop_forms; form++)
		form->can_run = can_run(form);
	for (int i = 0; i < NR_AREAS; i++) {
		memset(areas[i], 0, AREA_BYTES);
		pin(areas[i], AREA_BYTES);
	}
#ifdef __x86_64__
	syscall(SYS_arch_prctl, ARCH_SET_GS, data_area);
#endif

	/* In turns, so that a tick that waits for a breakpoint gets one. */
	for (int turn = 0; turn < 3; turn++) {
		for (form = __start_forms; form < __stop_forms; form++) {
			long end = cpu_time() + ms * 1000 / 3;

			while (form->can_run && cpu_time() < end)
				form->run(5000);
		}
	}

	for (form = __start_forms; form < __stop_forms; form++) {
		print_loop(form->loop, form->end, skip_of(form), form->name);
		for (const struct site *site = form->sites; site < form->sites_end; site++) {
			for (unsigned long i = 0; i < site->count; i++)
				print_access((void *)site->ip,
					     areas[site->area] + site->offset + i * sizeof(long),
					     site->op);
		}
	}
	linger();
}

/* A loop that stores at its first argument plus @offset, as often as its second says. */
static size_t generate(void *to, unsigned int offset)
{
#ifdef __x86_64__
	const unsigned char code[] = {
		0x48, 0x89, 0xb7, offset, offset >> 8, 0, 0,	/* mov %rsi, offset(%rdi) */
		0x48, 0xff, 0xce, 0x75, 0xf4, 0xc3,		/* dec %rsi; jnz; ret */
	};
#else
	const unsigned int code[] = {
		0xf9000001 | offset / 8 << 10,			/* str x1, [x0, offset] */
		0xf1000421, 0x54ffffc1, 0xd65f03c0,		/* subs; b.ne; ret */
	};
#endif

	memcpy(to, code, sizeof(code));
	__builtin___clear_cache(to, to + sizeof(code));
	return sizeof(code);
}

/*
 * Rewrites one loop in place, with no system call. Each version gets a base of
 * its own, so the code of one with the registers of another gives an address
 * that is not listed.
 */
void run_generated(long ms, long rounds)
{
	char *data = map(NULL, AREA_BYTES, PROT_READ | PROT_WRITE, MAP_POPULATE);
	void *code = map(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, 0);
	void (*loop)(char *base, long times) = code;

	pin(data, AREA_BYTES);
	print_loop(code, code + generate(code, 0) - 1, "-", "generated code");
	for (long i = 0; i < rounds; i++) {
		generate(code, i * 8);
		print_access(code, data + i * 1024 + i * 8, OP_STORE);
		for (long end = cpu_time() + ms * 1000; cpu_time() < end;)
			loop(data + i * 1024, 100000);
	}
	linger();
}

enum { REMAP, POPULATE, DISCARD, COPY_ON_WRITE, COPY_BY_KERNEL, NR_WAYS };

static void replace_page(long *page, int way)
{
	int ends[2];

	/* A child holds on to the old frame, so the new one is another. */
	if (!fork()) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		pause();
	}

	if (way == REMAP || way == POPULATE)
		map(page, getpagesize(), PROT_READ | PROT_WRITE,
		    MAP_FIXED | (way == POPULATE ? MAP_POPULATE : 0));
	if (way == DISCARD)
		madvise(page, getpagesize(), MADV_DONTNEED);
	if (way == COPY_BY_KERNEL &&
	    (pipe(ends) || write(ends[1], "", 1) != 1 || read(ends[0], page, 1) != 1))
		die("pipe");
	*page = 1;
	pin(page, getpagesize());
}

/* Uses another word of one page after each new frame. It prints only "ADDRESS PHYSICAL". */
void run_replaced(long ms, long rounds)
{
	long *page = map(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_POPULATE);

	for (long i = 1; i <= rounds; i++) {
		replace_page(page, i % NR_WAYS);
		dprintf(STDOUT_FILENO, "%lx %lx\n", (unsigned long)&page[i], phys_of(&page[i]));
		store_for(&page[i], ms);
	}
	linger();
}

static long huge_kib(void)
{
	FILE *file = fopen("/proc/self/smaps_rollup", "r");
	char line[128];
	long kib = 0;

	while (file && fgets(line, sizeof(line), file) &&
	       sscanf(line, "AnonHugePages: %ld", &kib) != 1)
		;
	return kib;
}

/* Prints "ADDRESS SIZE" for a word in a small page and, if it gets one, in a huge page. */
void run_sizes(long ms, long unused)
{
	const size_t huge = 2 << 20;
	char *area = map(NULL, 3 * huge, PROT_READ | PROT_WRITE, 0);
	long *small = (long *)(area + -(unsigned long)area % huge), *large = small + huge / 8;

	madvise(small, huge, MADV_NOHUGEPAGE);
	madvise(large, huge, MADV_HUGEPAGE);
	*small = 1;
	*large = 1;
	printf("%lx 4K\n", (unsigned long)small);
	if (huge_kib())
		printf("%lx 2M\n", (unsigned long)large);
	store_for(small, ms);
	store_for(large, ms);
	linger();
}
