/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Just enough of a PEBS unit to run the driver on a CPU that has no PMU.
 *
 * The driver configures the events, sets the threshold, handles the PMI and
 * drains. The model plays the hardware: it writes records, raises the PMI at
 * the threshold and answers RDPMC.
 */
#ifndef _INTEL_PEBS_TEST_MODEL_H
#define _INTEL_PEBS_TEST_MODEL_H

#include <kunit/test.h>
#include <linux/kdebug.h>

#include "pebs_test_hooks.h"

#define MODEL_COUNTERS		4
#define MODEL_COUNTER_BITS	48
#define MODEL_LOAD_LATENCY	0x1cd	/* MEM_TRANS_RETIRED.LOAD_LATENCY */

struct model_cpu {
	const char *name;
	int pebs_format;
	int record_size;
	unsigned int flags;
};

struct model_load {
	u64 ip;
	u64 addr;
	u16 latency;
	u16 instr_latency;
};

struct model {
	struct pmu pmu;
	struct debug_store ds;
	struct perf_event events[MODEL_COUNTERS];
	u64 counters[MODEL_COUNTERS];
	int nr_events;

	struct perf_sample_data sample;	/* the last to reach an overflow handler */
	int nr_pmis;

	struct notifier_block rdpmc_trap;
	struct cpu_hw_events *cpuc;
	struct cpu_hw_events saved_cpuc;
	struct x86_pmu saved_x86_pmu;
};

/* Without a PMU the instruction faults: #GP under KVM, #UD in QEMU's emulator. */
static int model_rdpmc(struct notifier_block *trap, unsigned long cause, void *args)
{
	static const u8 rdpmc[] = { 0x0f, 0x33 };
	struct model *model = container_of(trap, struct model, rdpmc_trap);
	struct pt_regs *regs = ((struct die_args *)args)->regs;
	u32 counter = regs->cx;

	if ((cause != DIE_GPF && cause != DIE_TRAP) || user_mode(regs) ||
	    memcmp((void *)regs->ip, rdpmc, sizeof(rdpmc)) || counter >= MODEL_COUNTERS)
		return NOTIFY_DONE;

	regs->ax = lower_32_bits(model->counters[counter]);
	regs->dx = upper_32_bits(model->counters[counter]);
	regs->ip += sizeof(rdpmc);
	return NOTIFY_STOP;
}

static void model_exit(void *context)
{
	struct model *model = context;

	unregister_die_notifier(&model->rdpmc_trap);
	static_call_update(x86_pmu_update, NULL);
	static_call_update(x86_pmu_set_period, NULL);
	static_call_update(x86_pmu_drain_pebs, NULL);
	*model->cpuc = model->saved_cpuc;
	x86_pmu = model->saved_x86_pmu;
}

static void model_describe_cpu(const struct model_cpu *cpu)
{
	x86_pmu.flags = cpu->flags;
	x86_pmu.config_mask = X86_RAW_EVENT_MASK;
	x86_pmu.cntr_mask64 = GENMASK(MODEL_COUNTERS - 1, 0);
	x86_pmu.intel_ctrl = x86_pmu.cntr_mask64;
	x86_pmu.cntval_bits = MODEL_COUNTER_BITS;
	x86_pmu.max_period = S32_MAX;
	x86_pmu.pebs_active = 1;
	x86_pmu.pebs_events_mask = x86_pmu.cntr_mask64;
	x86_pmu.pebs_record_size = cpu->record_size;
	x86_pmu.large_pebs_flags = LARGE_PEBS_FLAGS;
	x86_pmu.intel_cap.pebs_format = cpu->pebs_format;

	static_call_update(x86_pmu_update, x86_perf_event_update);
	static_call_update(x86_pmu_set_period, x86_perf_event_set_period);
	if (cpu->pebs_format < 4)
		static_call_update(x86_pmu_drain_pebs, intel_pmu_drain_pebs_nhm);
	else
		static_call_update(x86_pmu_drain_pebs, intel_pmu_drain_pebs_icl);
}

/* Installs the model on this CPU, until the test ends. */
static struct model *model_create(struct kunit *test, const struct model_cpu *cpu)
{
	struct model *model = kunit_kzalloc(test, sizeof(*model), GFP_KERNEL);
	void *buffer = kunit_kzalloc(test, PEBS_BUFFER_SIZE, GFP_KERNEL);

	if (x86_pmu.handle_irq)
		kunit_skip(test, "the driver is in use for a real PMU");
	KUNIT_ASSERT_TRUE(test, model && buffer);
	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(raw_smp_processor_id())), 0);

	model->cpuc = raw_cpu_ptr(&cpu_hw_events);
	model->saved_cpuc = *model->cpuc;
	model->saved_x86_pmu = x86_pmu;
	model->rdpmc_trap.notifier_call = model_rdpmc;
	register_die_notifier(&model->rdpmc_trap);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, model_exit, model), 0);

	model_describe_cpu(cpu);
	model->pmu.type = PERF_TYPE_RAW;
	model->ds.pebs_buffer_base = (unsigned long)buffer;
	model->ds.pebs_index = (unsigned long)buffer;
	model->ds.pebs_absolute_maximum = (unsigned long)buffer +
					  rounddown(PEBS_BUFFER_SIZE, cpu->record_size);
	model->cpuc->ds = &model->ds;
	model->cpuc->pebs_record_size = cpu->record_size;
	model->cpuc->enabled = 0;
	return model;
}

static void model_overflow(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
	struct model *model = event->overflow_handler_context;

	guard(rcu)();
	perf_prepare_sample(data, event, regs);
	model->sample = *data;
}

/* What intel_pmu_pebs_add() and intel_pmu_pebs_enable() do, less the MSRs */
static void model_enable_pebs(struct model *model, struct perf_event *event)
{
	struct cpu_hw_events *cpuc = model->cpuc;

	event->hw.flags |= PERF_X86_EVENT_PEBS_LDLAT;
	cpuc->n_pebs++;
	cpuc->n_large_pebs += !!(event->hw.flags & PERF_X86_EVENT_LARGE_PEBS);
	cpuc->pebs_enabled |= BIT(event->hw.idx);
	pebs_update_threshold(cpuc);
}

/* Opens and starts a load event on the next counter. */
static struct perf_event *model_open(struct kunit *test, struct model *model,
				     const struct perf_event_attr *attr)
{
	struct perf_event *event = &model->events[model->nr_events];
	struct hw_perf_event *hwc = &event->hw;

	event->attr = *attr;
	event->attr.type = PERF_TYPE_RAW;
	event->attr.config = MODEL_LOAD_LATENCY;
	event->pmu = &model->pmu;
	event->group_leader = event;
	event->overflow_handler = model_overflow;
	event->overflow_handler_context = model;
	hwc->sample_period = attr->sample_period;
	hwc->last_period = attr->sample_period;
	local64_set(&hwc->period_left, attr->sample_period);
	KUNIT_ASSERT_EQ(test, intel_pmu_hw_config(event), 0);

	hwc->idx = model->nr_events++;
	hwc->event_base_rdpmc = hwc->idx;
	/* x86_pmu.cntval_mask stays 0, so this gets the 0 that a kernel thread has there. */
	hwc->event_base = MSR_KERNEL_GS_BASE;
	model->cpuc->events[hwc->idx] = event;
	__set_bit(hwc->idx, model->cpuc->active_mask);
	if (attr->precise_ip)
		model_enable_pebs(model, event);

	guard(irqsave)();
	x86_perf_event_set_period(event);
	return event;
}

/* Runs the counter from where the driver set it until it wraps; returns how far that was. */
static u64 model_count(struct model *model, struct perf_event *event)
{
	u64 start = local64_read(&event->hw.prev_count);
	u64 mask = GENMASK_ULL(MODEL_COUNTER_BITS - 1, 0);
	bool reloads = event->hw.flags & PERF_X86_EVENT_AUTO_RELOAD;

	model->counters[event->hw.idx] = reloads ? -event->hw.sample_period & mask : 0;

	/* Samples are far apart, so the core neither throttles nor adjusts the period. */
	event->hw.interrupts = 0;
	event->hw.freq_time_stamp = 0;
	return -start & mask;
}

static void model_write_fixed(void *at, u64 status, const struct model_load *load)
{
	struct pebs_record_skl record = {
		.ip = load->ip, .status = status, .dla = load->addr, .lat = load->latency,
	};

	memcpy(at, &record, x86_pmu.pebs_record_size);
}

static void model_write_adaptive(void *at, u64 status, const struct model_load *load)
{
	struct pebs_basic *basic = at;
	struct pebs_meminfo *meminfo = at + sizeof(*basic);

	*basic = (struct pebs_basic){
		.format_group = PEBS_DATACFG_MEMINFO,
		.format_size = x86_pmu.pebs_record_size,
		.ip = load->ip,
		.applicable_counters = status,
	};
	*meminfo = (struct pebs_meminfo){ .address = load->addr };
	if (x86_pmu.flags & PMU_FL_INSTR_LATENCY) {
		meminfo->cache_latency = load->latency;
		meminfo->instr_latency = load->instr_latency;
	} else {
		meminfo->mem_latency = load->latency;
	}
}

/* Appends a record and raises no PMI. Returns the number of loads that it stands for. */
static u64 model_write_record(struct model *model, struct perf_event *event,
			      const struct model_load *load)
{
	void *at = (void *)model->ds.pebs_index;

	if (x86_pmu.intel_cap.pebs_format < 4)
		model_write_fixed(at, BIT(event->hw.idx), load);
	else
		model_write_adaptive(at, BIT(event->hw.idx), load);
	model->ds.pebs_index += x86_pmu.pebs_record_size;

	return model_count(model, event);
}

static void model_pmi(struct model *model, u64 status)
{
	struct pt_regs regs = {};

	guard(irqsave)();
	model->nr_pmis++;
	handle_pmi_common(&regs, status);
}

/* Samples a load as the hardware would. Returns the number of loads that it stands for. */
static u64 model_sample_load(struct model *model, struct perf_event *event,
			     const struct model_load *load)
{
	u64 elapsed = model_write_record(model, event, load);

	if (model->ds.pebs_index >= model->ds.pebs_interrupt_threshold)
		model_pmi(model, GLOBAL_STATUS_BUFFER_OVF);
	return elapsed;
}

/* The drain of a context switch or a read(), which bypasses the overflow handler */
static void model_drain(struct model *model)
{
	guard(irqsave)();
	static_call(x86_pmu_drain_pebs)(NULL, &model->sample);
}

#endif /* _INTEL_PEBS_TEST_MODEL_H */
