#!/bin/bash
# perf mem share finds the lines that two processes touch
# SPDX-License-Identifier: GPL-2.0

# shellcheck source-path=SCRIPTDIR source=lib/mem_recording.sh
. "$(dirname "$0")/lib/mem_recording.sh"

report share --csv >"$folder/lines.csv"
expect "the status" 0 $?

expect "lines of a file that both runs touch" 1 "$(awk -F, '
	$2 == "unknown" && $9 ~ / / && /,file,/ { found = 1 }
	END { print found }' "$folder/lines.csv")"
expect "verdicts, where faults don't tell loads from stores" unknown \
	"$(column verdict <"$folder/lines.csv" | grep -v unproven | sort -u)"
expect "the table's total" 1 \
	"$(report share --stdio | grep -c "^# [0-9]* of $samples samples are in")"
