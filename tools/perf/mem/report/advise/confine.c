// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps a program on one CPU without its knowing. With an affinity alone, one that
 * counts its CPUs would start fewer threads, and one that pins them would get out.
 * So a seccomp filter has sched_setaffinity() do nothing, and hands
 * sched_getaffinity() to perf, which answers with its own CPUs. That also works
 * for static programs and for Go, which no preloaded library would reach.
 */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/audit.h>
#include <linux/kernel.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <uapi/linux/filter.h>
#include "mem/report/advise/confine.h"

#if defined(__x86_64__)
#define OWN_ARCH	AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCH	AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH	0	/* Nothing is caught. A run that gets out is still noticed. */
#endif

/* On x86, tools/ has a short list of system calls that hides the system's. */
#ifndef __NR_sched_setaffinity
#define __NR_sched_setaffinity	(sizeof(long) == 8 ? 203 : 241)
#define __NR_sched_getaffinity	(__NR_sched_setaffinity + 1)
#endif

/* The most that the kernel can be built for. */
#define MAX_CPUS	8192
#define NR_SETS		(MAX_CPUS / CPU_SETSIZE)

int confine__nr_cpus(void)
{
	cpu_set_t cpus[NR_SETS];

	return sched_getaffinity(0, sizeof(cpus), cpus) ? 1 : CPU_COUNT_S(sizeof(cpus), cpus);
}

static int stay_on_one(unsigned int turn)
{
	unsigned int before = turn % confine__nr_cpus();
	cpu_set_t cpus[NR_SETS];

	if (sched_getaffinity(0, sizeof(cpus), cpus))
		return -1;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (CPU_ISSET_S(cpu, sizeof(cpus), cpus) && before--)
			CPU_CLR_S(cpu, sizeof(cpus), cpus);
	}
	return sched_setaffinity(0, sizeof(cpus), cpus);
}

int confine__enter(unsigned int turn)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 0, 5),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_sched_setaffinity, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_sched_getaffinity, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { ARRAY_SIZE(code), code };
	int listener;

	if (stay_on_one(turn) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return -errno;

	/* Older kernels would turn speculative stores off, which the other runs have on. */
	listener = syscall(__NR_seccomp, SECCOMP_SET_MODE_FILTER,
			   SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
			   &filter);
	return listener < 0 ? -errno : listener;
}

static int write_to(pid_t tid, u64 address, const void *bytes, size_t size)
{
	char path[32];
	int fd, err;

	scnprintf(path, sizeof(path), "/proc/%d/mem", tid);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = pwrite(fd, bytes, size, address) == (ssize_t)size ? 0 : -EFAULT;
	close(fd);
	return err;
}

void confine__answer(int listener)
{
	struct seccomp_notif_resp answer = {};
	struct seccomp_notif call = {};
	cpu_set_t cpus[NR_SETS];
	long size;

	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
		return;

	/* The system call, unlike the C library's, tells how many bytes it gave. */
	size = min_t(u32, call.data.args[1], sizeof(cpus));
	size = syscall(__NR_sched_getaffinity, 0, size, cpus);
	answer.id = call.id;
	answer.error = size < 0 ? -errno : write_to(call.pid, call.data.args[2], cpus, size);
	answer.val = answer.error ? 0 : size;
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}
