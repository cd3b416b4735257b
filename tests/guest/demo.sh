#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The demo shows what it says that it shows.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

share()
{
	perf mem share -i "$BUILD/demo/$1.data" --json | jq -r "$2"
}

output=$("$ROOT/scripts/demo/run" 2>&1)
equal "the demo succeeds" 0 $?
matches "it records with memsample" '^Sampling memsample' "$output"

limit='.lines[] | select(.accesses[0].variable == "rate_limit")'
paddr=$(share packed "$limit | .paddr")
equal "two processes read one line at two virtual addresses" "2 2" \
	"$(share packed "$limit"' | "\(.pids | length) \([.accesses[].vaddr] | unique | length)"')"
for process in sender receiver; do
	matches "perf mem report has the $process at that address" "% .* $process .* $paddr +4K" "$output"
done
matches "symbol_paddr has it as a row" "% +[0-9]+ +$paddr *\$" "$output"

written='[.lines[] | select(.verdict != "read-only") | .verdict, .accesses[].variable] | unique | join(" ")'
equal "the false sharing is found and named" "false replies_received requests_sent" \
	"$(share packed "$written")"
equal "padding leaves only the line that is read" "read-only" \
	"$(share padded '[.lines[] | select(.object | contains("counters")) | .verdict] | join(" ")')"
