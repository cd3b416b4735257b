#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The histogram code and the event queue, without a stock perf to compare with.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

for suite in "Hash table of hist entries" "Merge of the event queue" "Filter hist entries" \
	"Sort output of hist entries" "Cumulate child hist entries" "Match and link multiple hists"; do
	matches "perf test: $suite" "$suite +: Ok" "$(perf test -F "$suite" 2>&1)"
done

"$BUILD/tests/bench-generate" --samples 60000 --buffers 16 short.data || exit
"$BUILD/tests/bench-generate" --samples 600000 --buffers 16 long.data || exit
"$BUILD/tests/bench-generate" --samples 600000 --buffers 16 --zstd zstd.data || exit

# The rows of --mem-mode, worked out from the samples. They cross the table's chunks.
perf script -i short.data -F event,phys_addr,weight | awk '/mem-loads/ { weight[$3] += $2 }
	END { for (address in weight) print weight[address], address }' | sort >expected
perf report -i short.data --stdio --mem-mode --show-total-period --sort=phys_daddr |
	awk '/^# Samples/ { loads = /mem-loads/ }
	     loads && /^ / { sub(/^(0x)?0*/, "", $NF); print $(NF - 2), $NF == "" ? 0 : $NF }' >rows
check "there are many rows" test "$(wc -l <rows)" -gt 40000
check "each address has the sum of its samples" diff expected <(sort rows)
check "the heaviest come first" sort -c -s -k1,1nr rows

# peak_kib FILE ARGUMENT...: leaves the report's rows in FILE.txt.
peak_kib()
{
	/usr/bin/time -o kib -f %M perf "${@:2}" -i "$1" 2>/dev/null | grep -v '^#' >"$1.txt" && cat kib
}

# The longer recordings have 50 MiB more.
for command in "report --stdio --mem-mode --sort=mem" "mem nodes --stdio"; do
	read -ra arguments <<<"$command"
	limit=$(($(peak_kib short.data "${arguments[@]}") + 25 * 1024))
	for file in long.data zstd.data; do
		check "perf $command: memory does not grow with $file" \
			test "$(peak_kib $file "${arguments[@]}")" -lt $limit
	done
	agree "perf $command: compression changes nothing" "$(<long.data.txt)" "$(<zstd.data.txt)"
done
