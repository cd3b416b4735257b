#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The ticks source under perf record's options, on this machine's own kernel.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"

loops=(./workload loops 300)
as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

if [ "$(</proc/sys/kernel/perf_event_paranoid)" -gt 2 ]; then
	is_root "recording" || exit 0
fi

ticks "${loops[@]}"
has_loops "a command"
matches "the event has its own name, and every field" \
	'^ticks/accesses/: .* 251, sample_type: IP\|TID\|TIME\|ADDR\|CPU\|PERIOD\|RAW\|REGS_USER\|DATA_SRC\|(PHYS_ADDR\|)?DATA_PAGE_SIZE,' \
	"$(perf evlist -v)"
equal "the period is in nanoseconds" $((1000000000 / 251)) "$(column period | sort -n | head -n 1)"
for report in share pages; do
	equal "perf mem $report counts the source apart" '["ticks"]' \
		"$(perf mem $report --json | jq -c '.sources | keys')"
done
matches "perf mem report has the data" 'chase_for.*cycle' "$(perf mem report --stdio 2>&1)"
matches "perf c2c says that it can show no HITM" 'no HITM' "$(perf c2c report --stdio 2>&1)"

ticks -c 2000000 "${loops[@]}"
equal "-c sets the period" 2000000 "$(column period | sort -n | head -n 1)"
ticks -F 1000 "${loops[@]}"
equal "and so does -F" 1000000 "$(column period | sort -n | head -n 1)"

refuses "too short a period, also as the event's own term" 'at least 100000' \
	perf record -o perf.data -e ticks/period=1/ true

perf mem -t store record -e ticks -q -o perf.data -N -B "${loops[@]}"
agree "-t store gives stores alone" "$(column ip | wc -l | grep -vx 0)" \
	"$(perf script -F data_src | grep -c 'OP STORE|')"

for options in -z --aio --threads "--threads -z" "-m 2 -z" --per-thread "-k monotonic" -s "-D 1"; do
	# shellcheck disable=SC2086 # an option and its value
	ticks $options "${loops[@]}"
	has_loops "$options"
done
"${record[@]}" -q -o - -z "${loops[@]}" | cat >pipe.data
equal "a pipe names the source too" '["ticks"]' "$(perf mem pages --json -i - <pipe.data | jq -c '.sources | keys')"
perf record -q -N -B -o perf.data -e ticks/loads/,minor-faults/period=1/ "${loops[@]}"
equal "ticks and another event" "minor-faults/period=1/: ticks/loads/:" \
	"$(column event | sed 's|1/u:|1/:|' | sort -u | xargs)"

for chains in fp dwarf; do
	ticks --call-graph $chains "${loops[@]}"
	perf script --no-inline -F ip,sym | awk -v RS= '{ print $2, $4, $6 }' | sort | uniq -c >chains
	for leaf in store_for chase_for; do
		matches "$chains call chains from $leaf" "^ *[0-9]{2,} $leaf outer main" "$(<chains)"
	done
done

ticks sh -c './workload loops 200 & ./workload split 300 3; wait'
equal "it follows children and threads" 4 "$(perf script -F comm,tid,ip,sym |
	awk '$4 ~ /^(store_for|random_loads)$/ { print $2 }' | sort -u | wc -l)"
ticks sh -c 'exec ./workload loops 300'
has_loops "and an exec"

started ./workload wary 0
stopped
unobserved=$ending
matches "the wary program notices nothing when it is left alone" '^0 signals [1-9][0-9]* debug registers status 42$' "$unobserved"

started "${record[@]}" -q ./workload wary 100000
./outlast "$pid"
matches "gdb attaches to a program that is being recorded, and its watchpoints work" 'New value' \
	"$(gdb -q -batch -p "$pid" -ex 'awatch signals' -ex 'watch -l outer::word' -ex continue 2>&1)"
stopped
matches "which gets no signal, and keeps its status" '^0 signals .* status 42$' "$ending"

started ./workload wary 100000
for option in --pid --tid; do
	ticks $option "$pid" ./outlast "$pid"
	has_loops "$option"
done
for moment in 0.05 0.11 0.17 0.23 0.29 0.35; do
	"${record[@]}" -q -F 4000 --pid "$pid" &
	sleep $moment
	kill -KILL $!
	wait $! 2>/dev/null
done
stopped
equal "killed recorders leave no breakpoint, signal or other trace" "$unobserved" "$ending"

refuses "a sandbox that forbids perf events is named" 'seccomp.*' ./workload deny perf "${record[@]}" true

is_root "ordinary users and containers" || exit 0
install "$(type -P perf)" perf
chmod 777 .

if [ "$(</proc/sys/kernel/perf_event_paranoid)" = 2 ]; then
	rm -f perf.data
	"${as_nobody[@]}" ./perf mem record -e ticks --phys-data -g -N -B -o perf.data "${loops[@]}" 2>log
	has_loops "an ordinary user records"
	equal "with one message on what is missing" 1 "$(grep -c 'no physical addresses.*CAP_SYS_ADMIN' log)"
	matches "and with page sizes" 4K "$(column data_page_size)"
else
	skip "an ordinary user" "needs kernel.perf_event_paranoid at 2"
fi

# The program is at a path that only its own mount namespace has.
mkdir inside
container=(unshare --pid --fork --mount --mount-proc sh -ec
	'mount -t tmpfs tmpfs inside; cp workload inside; exec "$@"' sh)
if ! "${container[@]}" true 2>/dev/null; then
	skip "containers" "needs PID and mount namespaces"
	exit
fi

"${container[@]}" "${record[@]}" inside/workload loops 300 2>log
matches "it records inside a container" '^Sampled [0-9]{2,} of .*, [1-9][0-9]+ with a breakpoint' "$(<log)"

started "${container[@]}" inside/workload wary 100000
outer_pid=$(xargs <"/proc/$job/task/$job/children")
ticks --no-breakpoints --pid "$outer_pid" ./outlast "$outer_pid"
stopped
at_least "and from outside, where it finds the container's files" 10 "$(column phys_addr | grep -vcx 0)"

refuses "another PID namespace's /proc is refused" '/proc of this PID namespace' \
	unshare --pid --fork "${record[@]}" true
