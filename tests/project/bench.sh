#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # awk programs
# The benchmark's recordings, its arithmetic, and what it does when memory is short.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

"$BUILD/tests/bench-generate" --samples 30000 --buffers 8 perf.data
perf script -F pid,cpu,time,addr,phys_addr --ns >samples 2>errors

equal "a recording has the samples asked for" 30000 "$(wc -l <samples)"
equal "perf has no complaint about it" "" "$(<errors)"
equal "every buffer is used" 8 "$(awk '{ print $2 }' samples | sort -u | wc -l)"
check "the buffers interleave" awk '$2 != last { n++ } { last = $2 } END { exit n <= NR / 2 }' samples
check "most addresses are distinct" awk '!seen[$5]++ { n++ } END { exit n <= NR * 0.8 }' samples
# Page offsets agree, and a virtual page of a process is always the same frame.
check "addresses translate consistently" awk '$5 != 0 {
	page = $1 substr($4, 1, length($4) - 3); frame = substr($5, 1, length($5) - 3)
	if (substr($4, length($4) - 2) != substr($5, length($5) - 2)) exit 1
	if (page in frames && frames[page] "" != frame "") exit 1
	frames[page] = frame; known++ }
	END { if (!known) exit 1 }' samples

echo "fast slow 3 50" >comparisons
cat >runs <<EOF
1000000 8 stock slow 9 1 102400
1000000 8 stock slow 5 1 102400
1000000 8 stock slow 90 1 102400
1000000 8 ours fast 1.5 0.5 40960
1000000 64 stock slow 4 1 102400
1000000 64 ours fast 2 0 40960
10000000 8 ours fast 26 0 40960
EOF
table=$(awk -f "$ROOT/tests/bench/table.awk" comparisons runs | tr -s ' ')
matches "the table has medians and ratios" ' 8 fast slow 10.00 2.00 5.0x 100 40 40% - .*: met$' "$table"
matches "a missed target is named" ' 64 fast slow 5.00 2.00 2.5x .*: MISSED$' "$table"
matches "growth needs no stock figure" '^10000000 8 fast slow - 26.00 - - 40 - 13.0x .*12x: MISSED$' "$table"

output=$(SAMPLES=100000 BUFFERS=2 ROWS=pages RUNS=1 MEMORY=120 "$ROOT/tests/bench/run" 2>&1)
matches "stock perf running out of memory is reported" 'stock c2c ran out of memory' "$output"
matches "and ours is still measured" 'pages +c2c +- +[0-9.]+ ' "$output"
equal "growth is measured for each axis and report" 18 \
	"$(COUNT=50 RUNS=1 "$ROOT/tests/bench/growth" | grep -cE ' [0-9.]+x  15x: (met|MISSED)$')"
refuses "an unknown row is refused" "no row 'shar'" env ROWS=shar "$ROOT/tests/bench/run"
