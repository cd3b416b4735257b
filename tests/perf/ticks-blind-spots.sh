#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a steady timer on one process would miss, misplace or give away.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"

if [ "$(</proc/sys/kernel/perf_event_paranoid)" -gt 2 ]; then
	is_root "recording" || exit 0
fi

ticks ./workload short 1500
matches "short threads bring bursts" '^Sampled in bursts .* short-lived' "$(<log)"
between "and get their share of the time" 60 140 "$(percent_of in_short_threads)"
between "as does a long one beside them" 60 140 "$(percent_of in_a_long_thread)"
matches "the summary has the user time and the kernel's" \
	'^The samples stand for [0-9]+% of [23]\.[0-9]+ s of user CPU time. Another .* kernel' "$(<log)"

# Each record of a stream has its event's id, and the timers have ids of their own.
perf record -e ticks,ticks/stores/ -F 97 -q -N -B -o - ./workload short 600 2>/dev/null | cat >perf.data
equal "bursts serve two events, in a stream" "ticks/accesses/: ticks/stores/:" \
	"$(perf script -F event,ip,sym <perf.data -i - | awk '/in_short/ { print $1 }' | sort -u | xargs)"

ticks ./workload switches 3000 3000
matches "so do many context switches" '^Sampled in bursts .* switches often' "$(<log)"
matches "breakpoints still serve both processes" '^chase_0 chase_1$' \
	"$(perf script -F ip,sym | awk '/chase/ { print $2 }' | sort -u | xargs)"
ticks -F 251 ./workload switches 500 3000
only "-F holds the rate" 'in bursts' 'lowered' "$(<log)"

ticks ./workload loops 300
only "a program that computes keeps its steady timer" '^Sampled [0-9]' 'bursts' "$(<log)"
matches "the file has the totals" PERFTICK "$(grep -ao PERFTICK perf.data)"

ticks ./workload secret 200
keeps_secret

# The shell has forked before the recording starts, and only waits.
started sh -c './workload wary 100000; exit $?'
ticks --pid "$job" ./outlast "$pid"
has_loops "--pid follows a child that exists"
ticks -i --pid "$job" sleep 0.2
equal "but not with -i" 0 "$(column ip 2>/dev/null | wc -l)"
stopped

ticks ./workload prefetch 300 256
read -r start end <out
at_least "a prefetch's stall counts for its address" 20 "$(perf script -F addr,ip,sym |
	awk -v start="$start" -v end="$end" '$NF == "fetch_ahead" && $1 "" >= start && $1 "" < end' | wc -l)"

# A look at smaps would hold up the program's mmap() for a walk over all those pages.
started ./workload large 100000 1100
strace -f -e openat -o calls "${record[@]}" --pid "$job" ./outlast "$job" 2>log
stopped
only "a large process is spared smaps" "/$job/maps" "/$job/smaps" "$(<calls)"
equal "and still has its resident size" $((1100 << 20)) \
	"$(perf mem pages --json | jq '.mappings[] | select(.top_function == "store_for") | .resident_bytes')"

is_root "frames, and locked memory" || exit 0

ticks ./workload arena 400
at_least "a growing arena keeps its frames" 50 "$(column phys_addr | grep -cx "$(<out)")"

# The rings' usual sizes exceed the kernel's allowance for a user, on any number of CPUs.
rm perf.data
(ulimit -l 1536 && setpriv --bounding-set -ipc_lock "${record[@]}" ./workload loops 300 2>log)
has_loops "without CAP_IPC_LOCK, the rings fit the limit"
