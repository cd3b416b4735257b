#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recording with memsample, and what the kernel refuses. Runs in an x86-64 guest, as root.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

workload=("$BUILD/x86_64/memsample-workload" 50)
quick=(-o perf.data -N -B --no-bpf-event --synth=no)

unprivileged()
{
	setpriv --bounding-set=-all --inh-caps=-all "$@"
}

attr()
{
	perf evlist -v 2>&1 | head -n 1
}

echo 2 >/proc/sys/kernel/perf_event_paranoid

equal "perf list shows the events" "memsample/accesses/ memsample/loads/ memsample/stores/" \
	"$(perf list --raw-dump pmu | grep -o 'memsample/[a-z]*/' | sort -u | xargs)"

matches "perf record chooses memsample" '^Sampling memsample/accesses/' \
	"$(perf record --phys-data --page-size "${quick[@]}" "${workload[@]}" 2>&1)"
matches "at its default rate" ': 500, sample_type: .*CPU\|PERIOD\|REGS_USER\|DATA_SRC\|PHYS_ADDR\|DATA_PAGE_SIZE.*freq: 1' "$(attr)"
matches "the report has the accesses" 'inner +\[\.\] table\+[0-9a-fx]+ +0x[0-9a-f]+ +4K' \
	"$(perf mem --phys-addr --page-size report -s sym,symbol_daddr 2>&1)"

unprivileged perf mem -t store record -q -F 1000 "${quick[@]}" "${workload[@]}" >/dev/null
matches "an ordinary user records, and -F is obeyed" '^memsample/stores/u: .*: 1000, ' "$(attr)"

refuses "physical addresses are refused with the cure" '--phys-data needs CAP_PERFMON.*perf_event_paranoid' \
	unprivileged perf mem record --phys-data "${quick[@]}" true
matches "perf c2c goes on without them" 'no physical addresses: --phys-data needs.*Captured' \
	"$(unprivileged perf c2c record "${quick[@]}" true 2>&1 | paste -sd' ')"
# shellcheck disable=SC2016
matches "so does -p with a process id" 'Attaching.*no physical addresses.*Captured' \
	"$(unprivileged sh -c 'perf mem record -p $$ "$@" true; :' sh "${quick[@]}" 2>&1 | paste -sd' ')"

refuses "kernel mode alone" 'user mode only' perf mem record -K "${quick[@]}" true
refuses "too short a period" 'nanoseconds, and at least 100000' perf mem record -c 1000 "${quick[@]}" true
crowded=(perf record "${quick[@]}" -e "$(seq -f 'mem:%g000:x' -s, 4)" -e memsample/accesses/ true)
if perf_is_6_12; then
	refuses "no debug register" "needs a debug register" "${crowded[@]}"
else
	# Mainline's perf goes on with the events that did open.
	matches "no debug register" "needs a debug register.*Captured" "$("${crowded[@]}" 2>&1 | paste -s)"
fi
lost=/sys/bus/event_source/devices/memsample/stats/no_register
spin="for ((i = 0; i < 100000; i++)); do read -r n <$lost; ((n == $(<$lost))) || break; done"
matches "nor later" 'lost [0-9]+ ticks.*debug register' \
	"$(perf record "${quick[@]}" -e memsample/accesses/ -e "$(seq -f 'mem:%g000:x' -s, 4)" \
		bash -c "$spin" 2>&1)"
