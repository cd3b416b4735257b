#!/bin/bash
# perf mem export has the samples of perf script
# SPDX-License-Identifier: GPL-2.0

# shellcheck source-path=SCRIPTDIR source=lib/mem_recording.sh
. "$(dirname "$0")/lib/mem_recording.sh"

# field NAME: its values that are not 0, from perf script
field()
{
	perf script -i "$folder/perf.data" -F "$1" | awk '$1 != "0" { print "0x" $1 }'
}

report export --csv >"$folder/samples.csv"
expect "the status" 0 $?

expect "JSON lines" "$samples" "$(report export --json | grep -c '^{.*}$')"
expect "virtual addresses" "$(field addr)" "$(column vaddr <"$folder/samples.csv" | grep .)"
if [ -n "$physical" ]; then
	expect "physical addresses" "$(field phys_addr)" \
		"$(column paddr <"$folder/samples.csv" | grep .)"
fi
