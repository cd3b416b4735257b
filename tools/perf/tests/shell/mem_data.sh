#!/bin/bash
# perf mem data gives every sample a row
# SPDX-License-Identifier: GPL-2.0

# shellcheck source-path=SCRIPTDIR source=lib/mem_recording.sh
. "$(dirname "$0")/lib/mem_recording.sh"

report data --csv >"$folder/data.csv"
expect "the status" 0 $?
expect "the first columns" name,type,time_percent "$(head -n 1 "$folder/data.csv" | cut -d, -f1-3)"

report data --stdio --all >"$folder/data.txt"
expect "the samples in the rows" "$samples" \
	"$(awk '/ (variable|site|type|stack|unnamed) +- / { print $2 }' "$folder/data.txt" | sum)"
expect "a row for the stack" 1 "$(grep -c ' stack  *- *\[stack\]$' "$folder/data.txt")"
