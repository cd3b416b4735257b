#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Workloads of tests/perf/ticks-blind-spots.sh, under the kernel's own source. Runs in a guest
# with --icount: without it, QEMU's timers fire late, often after a short thread has ended.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"

memsample=(perf mem record -e memsample -N -B --no-bpf-event -o perf.data)

# A thread lives for 0.4 of a period. Chance moves its share by about 7 points.
"${memsample[@]}" -F 400 ./workload short 300 >out 2>log
between "memsample gives short threads their share" 60 140 "$(percent_of in_short_threads)"
between "and a long one beside them" 80 120 "$(percent_of in_a_long_thread)"
matches "and has the summary" '^The samples stand for [0-9]+% of .* user CPU time' "$(<log)"

"${memsample[@]}" -F 2000 ./workload secret 50 2>log
keeps_secret
