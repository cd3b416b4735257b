// SPDX-License-Identifier: GPL-2.0
/*
 * The memsample PMU's files in sysfs.
 * See Documentation/ABI/testing/sysfs-bus-event_source-devices-memsample.
 */
#include <linux/device.h>
#include <linux/stringify.h>

#include "memsample.h"

DEFINE_PER_CPU(unsigned long [MEMSAMPLE_NR_STATS], memsample_stats);

static ssize_t text_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n",
			  container_of(attr, struct perf_pmu_events_attr, attr)->event_str);
}

static ssize_t stat_show(struct device *dev, struct device_attribute *attr, char *page)
{
	u64 stat = container_of(attr, struct perf_pmu_events_attr, attr)->id;
	unsigned long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(memsample_stats[stat], cpu));

	return sysfs_emit(page, "%lu\n", sum);
}

static ssize_t breakpoints_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", memsample_breakpoints_fire);
}
static DEVICE_ATTR_RO(breakpoints);

#define TEXT_ATTR(name, text)					\
	(&((struct perf_pmu_events_attr) {			\
		.attr = __ATTR(name, 0444, text_show, NULL),	\
		.event_str = text,				\
	}).attr.attr)

#define STAT_ATTR(name, stat)	PMU_EVENT_ATTR_ID(name, stat_show, MEMSAMPLE_STAT_##stat)

static struct attribute *format_attrs[] = {
	TEXT_ATTR(load, "config:" __stringify(MEMSAMPLE_CONFIG_LOADS)),
	TEXT_ATTR(store, "config:" __stringify(MEMSAMPLE_CONFIG_STORES)),
	NULL
};

/* Not "mem-loads": perf opens a bare name on every PMU that has it, as Intel's does. */
static struct attribute *event_attrs[] = {
	TEXT_ATTR(loads, "load=1"),
	TEXT_ATTR(stores, "store=1"),
	TEXT_ATTR(accesses, "load=1,store=1"),
	NULL
};

static struct attribute *caps_attrs[] = {
	&dev_attr_breakpoints.attr,
	TEXT_ATTR(max_precise, "3"),
	TEXT_ATTR(min_period, __stringify(MEMSAMPLE_MIN_PERIOD)),
	NULL
};

static struct attribute *stat_attrs[] = {
	STAT_ATTR(ticks, TICKS),
	STAT_ATTR(traps, TRAPS),
	STAT_ATTR(samples, SAMPLES),
	STAT_ATTR(kernel_mode, KERNEL_MODE),
	STAT_ATTR(compat, COMPAT),
	STAT_ATTR(stepping, STEPPING),
	STAT_ATTR(no_register, NO_REGISTER),
	STAT_ATTR(not_reached, NOT_REACHED),
	STAT_ATTR(bad_address, BAD_ADDRESS),
	STAT_ATTR(no_access, NO_ACCESS),
	STAT_ATTR(skip_hint, SKIP_HINT),
	STAT_ATTR(skip_vector, SKIP_VECTOR),
	STAT_ATTR(skip_masked, SKIP_MASKED),
	STAT_ATTR(skip_form, SKIP_FORM),
	STAT_ATTR(skip_unknown, SKIP_UNKNOWN),
	NULL
};

static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group event_group = { .name = "events", .attrs = event_attrs };
static const struct attribute_group caps_group = { .name = "caps", .attrs = caps_attrs };
static const struct attribute_group stat_group = { .name = "stats", .attrs = stat_attrs };

const struct attribute_group *memsample_attr_groups[] = {
	&format_group,
	&event_group,
	&caps_group,
	&stat_group,
	NULL
};
