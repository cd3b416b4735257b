#!/bin/bash
# perf mem nodes finds the node of each frame
# SPDX-License-Identifier: GPL-2.0

# shellcheck source-path=SCRIPTDIR source=lib/mem_recording.sh
. "$(dirname "$0")/lib/mem_recording.sh"

[ -n "$physical" ] || skip "this user may not record physical addresses"
[ -d /sys/devices/system/node/node0 ] || skip "the kernel has no NUMA support"

report nodes --csv >"$folder/nodes.csv"
expect "the status" 0 $?

# A device's memory, or a page that is gone at once, is in no node.
placed=$(column samples <"$folder/nodes.csv" | sum)
expect "most of $samples samples are in a node, $placed are" 1 \
	$((placed > samples / 2 && placed <= samples))
for node in $(column node <"$folder/nodes.csv"); do
	expect "node $node exists" yes "$([ -d "/sys/devices/system/node/node$node" ] && echo yes)"
done
