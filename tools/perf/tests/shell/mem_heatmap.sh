#!/bin/bash
# perf mem heatmap draws every sample
# SPDX-License-Identifier: GPL-2.0

# shellcheck source-path=SCRIPTDIR source=lib/mem_recording.sh
. "$(dirname "$0")/lib/mem_recording.sh"

# drawn [OPTION...]: the samples in the picture's bands
drawn()
{
	report heatmap -o - "$@" | awk -F '"' '/class="band"/ { print $4 }' | sum
}

expect "samples by virtual address" "$samples" "$(drawn --virtual)"
if [ -n "$physical" ]; then
	expect "samples by physical address" \
		"$(perf script -i "$folder/perf.data" -F phys_addr | grep -c '[1-9a-f]')" "$(drawn)"
fi
