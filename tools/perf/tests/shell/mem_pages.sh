#!/bin/bash
# perf mem pages counts the samples of each mapping
# SPDX-License-Identifier: GPL-2.0

# shellcheck source-path=SCRIPTDIR source=lib/mem_recording.sh
. "$(dirname "$0")/lib/mem_recording.sh"

report pages --csv >"$folder/pages.csv"
expect "the status" 0 $?

expect "the stack is a mapping" '[stack]' "$(grep -oF '[stack]' "$folder/pages.csv" | sort -u)"
expect "the mappings' samples" "$samples" "$(column samples <"$folder/pages.csv" | sum)"
