#!/bin/bash
# perf mem advise records a command, and refuses what it can't run again
# SPDX-License-Identifier: GPL-2.0

# shellcheck source-path=SCRIPTDIR source=lib/mem_recording.sh
. "$(dirname "$0")/lib/mem_recording.sh"

expect "the answer to page faults" "page faults" "$(report advise | grep -o 'page faults')"

perf mem advise --json --once -o "$folder/new.data" -- perf test -w noploop 1 \
	>"$folder/advice.json" 2>/dev/null
expect "the status" 0 $?
expect "the runs" '"runs":1' "$(grep -o '"runs":[0-9]*' "$folder/advice.json")"

expect "the answer to a reader" "standard input" \
	"$(perf mem advise -o "$folder/cat.data" -- cat 2>&1 | grep -o 'standard input')"
