// SPDX-License-Identifier: GPL-2.0
/* Whom a memsample event samples: tasks, their children, CPUs and cgroups. */
#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "memsample_test.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define CPU1_ONLINE	"/sys/devices/system/cpu/cpu1/online"
#define CGROUP		"/sys/fs/cgroup/memsample-test"
#define NOBODY		65534

FIXTURE(targets) {
	struct perf_event_attr attr;
	long paranoid, cpu1_online;
};

FIXTURE_SETUP(targets)
{
	if (!have_memsample())
		SKIP(return, "needs CONFIG_PERF_MEMSAMPLE and root");
	self->attr = memsample_attr(0, PERF_SAMPLE_CPU);
	self->paranoid = read_number(PARANOID);
	self->cpu1_online = read_number(CPU1_ONLINE);
}

FIXTURE_TEARDOWN_PARENT(targets)
{
	write_number(PARANOID, self->paranoid);
	write_number(CPU1_ONLINE, self->cpu1_online);
	rmdir(CGROUP);
}

TEST_F(targets, another_process)
{
	pid_t pid = start(work);

	expect_samples(_metadata, record(_metadata, self->attr, pid, -1), nap, pid);
	stop(_metadata, pid);
}

static void *work_for_ever(void *tid)
{
	__atomic_store_n((pid_t *)tid, gettid(), __ATOMIC_RELEASE);
	for (;;)
		work();
	return NULL;
}

TEST_F(targets, children_and_threads_inherit)
{
	static pid_t tid;
	struct sampler *sampler;
	pthread_t thread;
	pid_t pid;

	self->attr.inherit = 1;
	self->attr.freq = 1;
	self->attr.sample_freq = 2000;
	sampler = record(_metadata, self->attr, 0, stay_here());
	pid = start(work);
	ASSERT_EQ(0, pthread_create(&thread, NULL, work_for_ever, &tid));
	while (!__atomic_load_n(&tid, __ATOMIC_ACQUIRE))
		nap();

	expect_samples(_metadata, sampler, nap, pid);
	expect_samples(_metadata, sampler, nap, tid);
	EXPECT_EQ(500000, next_sample(_metadata, sampler, nap).period);
	stop(_metadata, pid);
}

static long other_loaded;

static void work_and_yield(void)
{
	copy(&stored, &loaded, ROUND / 2);
	sched_yield();
}

static void other_work_and_yield(void)
{
	copy(&stored, &other_loaded, ROUND / 2);
	sched_yield();
}

/* The core switches between these two without stopping the event. */
TEST_F(targets, related_tasks_keep_their_own_addresses)
{
	struct perf_event_attr attr = memsample_attr(LOADS, 0);
	long traps = pmu_stat("traps"), samples = pmu_stat("samples");
	struct sampler *sampler;
	struct sample sample;
	int seen[2] = {};
	pid_t pids[2];

	attr.inherit = 1;
	sampler = record(_metadata, attr, 0, stay_here());
	pids[0] = start(work_and_yield);
	pids[1] = start(other_work_and_yield);

	while (seen[0] < ENOUGH || seen[1] < ENOUGH) {
		bool other;

		while (!sampler_next(sampler, &sample))
			nap();
		if (!is_of_work(&sample))
			continue;
		other = sample.pid == pids[1];
		ASSERT_EQ((unsigned long)(other ? &other_loaded : &loaded), sample.addr);
		seen[other]++;
	}
	stop(_metadata, pids[0]);
	stop(_metadata, pids[1]);
	sampler_close(sampler);
	EXPECT_LE(pmu_stat("traps") - traps, pmu_stat("samples") - samples);
}

TEST_F(targets, every_task_of_a_cpu)
{
	int cpu = stay_here();
	struct sampler *sampler = record(_metadata, self->attr, -1, cpu);
	pid_t pid = start(work);

	expect_samples(_metadata, sampler, work, pid);
	expect_samples(_metadata, sampler, work, getpid());
	EXPECT_EQ(cpu, next_sample(_metadata, sampler, work).cpu);
	stop(_metadata, pid);
}

TEST_F(targets, only_the_tasks_of_a_cgroup)
{
	int cpu = stay_here(), fd;
	struct sampler *sampler;
	pid_t pid;

	if (mkdir(CGROUP, 0755) || access(CGROUP "/cgroup.procs", F_OK))
		SKIP(return, "needs the perf_event controller on /sys/fs/cgroup");
	pid = start(work);
	ASSERT_TRUE(write_number(CGROUP "/cgroup.procs", pid));

	/* A disabled event lends its ring, as sampler_open() takes no flags. */
	self->attr.disabled = 1;
	sampler = record(_metadata, self->attr, -1, cpu);
	self->attr.disabled = 0;
	fd = syscall(__NR_perf_event_open, &self->attr, open(CGROUP, O_RDONLY), cpu, -1,
		     PERF_FLAG_PID_CGROUP);
	ASSERT_GE(fd, 0) TH_LOG("%m");
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, sampler->fd));

	for (int i = 0; i < 2 * ENOUGH; i++)
		ASSERT_EQ(pid, next_sample(_metadata, sampler, work).pid);
	stop(_metadata, pid);
}

TEST_F(targets, a_cpu_that_went_offline_and_came_back)
{
	struct sampler *of_task, *of_cpu;
	pid_t pid;

	if (self->cpu1_online != 1)
		SKIP(return, "needs a CPU 1 that can go offline");

	for (int round = 0; round < 3; round++) {
		ASSERT_EQ(1, pin(1));
		pid = start(work);
		ASSERT_EQ(0, pin(0));
		of_task = record(_metadata, self->attr, pid, -1);
		of_cpu = record(_metadata, self->attr, -1, 1);
		expect_samples(_metadata, of_cpu, nap, pid);

		ASSERT_TRUE(write_number(CPU1_ONLINE, 0));
		drain(of_task);
		EXPECT_NE(1, next_sample(_metadata, of_task, nap).cpu);
		ASSERT_TRUE(write_number(CPU1_ONLINE, 1));

		stop(_metadata, pid);
		sampler_close(of_task);
		sampler_close(of_cpu);
	}
}

TEST_F(targets, any_user_samples_their_own_tasks_without_physical_addresses)
{
	struct perf_event_attr physical = memsample_attr(0, PERF_SAMPLE_PHYS_ADDR);
	struct perf_event_attr attr = memsample_attr(0, PERF_SAMPLE_DATA_PAGE_SIZE);
	struct sampler *sampler;

	ASSERT_TRUE(write_number(PARANOID, 2));
	ASSERT_EQ(0, setuid(NOBODY));
	loaded = 1;
	work();

	EXPECT_EQ(-EACCES, open_event(&physical, 0, -1));
	EXPECT_EQ(-EACCES, open_event(&attr, -1, 0));
	EXPECT_EQ(-EACCES, open_event(&attr, getppid(), -1));
	sampler = record(_metadata, attr, 0, -1);
	EXPECT_EQ(getpagesize(), next_sample(_metadata, sampler, work).data_page_size);
	EXPECT_GT(pmu_stat("samples"), 0);
}

/* A whole 32-bit program that loads from its stack for ever */
static int compat_program(void)
{
	struct program {
		Elf32_Ehdr file;
		Elf32_Phdr segment;
		unsigned char code[12];
	} program = {
		.file = {
			.e_ident = { 0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_EXEC,
			.e_version = EV_CURRENT,
			.e_entry = 0x400000 + offsetof(struct program, code),
			.e_phoff = offsetof(struct program, segment),
			.e_ehsize = sizeof(Elf32_Ehdr),
			.e_phentsize = sizeof(Elf32_Phdr),
			.e_phnum = 1,
		},
		.segment = {
			.p_type = PT_LOAD,
			.p_vaddr = 0x400000,
			.p_filesz = sizeof(program),
			.p_memsz = sizeof(program),
			.p_flags = PF_R | PF_X,
		},
#ifdef __x86_64__
		.file.e_machine = EM_386,
		/* nop; mov (%esp), %eax; jmp back */
		.code = { 0x90, 0x8b, 0x04, 0x24, 0xeb, 0xfa },
#else
		.file.e_machine = EM_ARM,
		.file.e_flags = EF_ARM_EABI_VER5,
		/* nop; ldr r0, [sp]; b back */
		.code = { 0x00, 0xf0, 0x20, 0xe3, 0x00, 0x00, 0x9d, 0xe5, 0xfc, 0xff, 0xff, 0xea },
#endif
	};
	int fd = memfd_create("compat", 0);

	return write(fd, &program, sizeof(program)) == sizeof(program) ? fd : -1;
}

static void become_compat(void)
{
	char name[] = "compat", *argv[] = { name, NULL };

	fexecve(compat_program(), argv, argv + 1);
	_exit(KSFT_SKIP);
}

TEST_F(targets, a_32_bit_program_is_counted_and_left_alone)
{
	long before = pmu_stat("compat");
	struct sampler *sampler;
	struct sample sample;
	int status;
	pid_t pid;

	self->attr.inherit = 1;
	self->attr.disabled = 1;
	self->attr.enable_on_exec = 1;
	sampler = record(_metadata, self->attr, 0, stay_here());
	pid = start(become_compat);

	while (pmu_stat("compat") < before + ENOUGH) {
		if (waitpid(pid, &status, WNOHANG)) {
			ASSERT_EQ(W_EXITCODE(KSFT_SKIP, 0), status);
			SKIP(return, "can't run 32-bit programs");
		}
		nap();
	}
	stop(_metadata, pid);
	EXPECT_FALSE(sampler_next(sampler, &sample));
}

TEST_HARNESS_MAIN
