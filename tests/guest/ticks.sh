#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The ticks source on whole CPUs and cgroups, and under settings that forbid it. Runs in a guest with two CPUs.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"

record+=(--synth=no)
as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
cp workload other

# on_cpus OPTION...: records while "workload" runs on CPU 0 and in a cgroup, and "other" on CPU 1
on_cpus()
{
	# shellcheck disable=SC2016
	ticks -F 500 "$@" sh -c 'taskset 2 ./other loops 1000 &
		echo $$ >/sys/fs/cgroup/box/tasks; taskset 1 ./workload loops 1000; wait'
	perf script -F comm,phys_addr | awk '$2 != "0" && $1 ~ /^(workload|other)$/ && ++n[$1] == 10 { print $1 }' |
		sort | xargs
}

mkdir /sys/fs/cgroup/box
equal "-a" "other workload" "$(on_cpus -a)"
has_loops "with breakpoints too"
equal "-C" other "$(on_cpus -C 1)"
equal "a cgroup" workload "$(on_cpus -a -G box)"

chmod 777 .
rm perf.data
echo 2 >/proc/sys/kernel/perf_event_paranoid
refuses "an ordinary user is told what -a needs" perf_event_paranoid "${as_nobody[@]}" "${record[@]}" -a true

# Debian's own level
echo 3 >/proc/sys/kernel/perf_event_paranoid
message=$("${as_nobody[@]}" perf mem record --phys-data -o perf.data true 2>&1)
only "at paranoid 3 the advice is to lower it" 'sysctl kernel.perf_event_paranoid=2' \
	'CAP_PERFMON|without that option' "$message"
