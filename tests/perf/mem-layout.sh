#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Layouts in which a node and its CPUs are not one to one.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

# kinds: of the nodes that the samples are in
kinds()
{
	json .node_kind export | paste -sd' '
}

samples="sample cpu=0 addr=1G phys=1M
	sample cpu=0 addr=2G phys=1025M"

record <<<"cpus 4
	node 0 cpus=0-3 blocks=0-7
	node 1 cpus=0-3 blocks=8-15
	$samples"
equal "a CPU that two nodes list is in the first" "0 0" "$(json .cpu_node export | xargs)"
matches "and perf c2c takes the recording" "Total records +: +2$" "$(perf c2c report --stdio 2>&1)"

offline="node 0 cpus=0-2 blocks=0-7
	node 1 cpus=\"\" blocks=8-15"
record <<<"cpus 4 online=3
	$offline
	$samples"
equal "a node whose CPU may be offline is not cpuless" "dram null" "$(kinds)"
record <<<"cpus 3
	$offline
	$samples"
equal "with every CPU online, it is" "dram cpuless" "$(kinds)"
record <<<"cpus 4 online=3
	$offline
	$(trailer "0 0 0 0" "4K,1G,0,4,$DRAM" "1G,2G,1,4,4")
	$samples"
equal "and also if the offline CPU is known to be elsewhere" "dram cpuless" "$(kinds)"
