#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The recorded memory layout, perf mem nodes, and the sort keys that go with them.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

workload="comm db exec
	mmap //anon start=0x10000000 len=1M
	mmap /dev/shm/pool start=0x20000000 len=1M dev=0:1 ino=7 shared
	fork pid=200 ppid=100
	comm worker pid=200
	sample addr=0x10000000 phys=0x100000 repeat=10 step=8 weight=100
	sample addr=0x10001000 phys=0x200000 repeat=4 step=4K weight=300 cpu=2
	sample addr=0x20000000 phys=0x300000 repeat=6 pid=200 cpu=3 data_src=store
	sample addr=0x10010000 phys=1100M repeat=7 cpu=3
	sample addr=0x20010000 phys=4G repeat=5 step=64 weight=900
	sample addr=0x10020000 phys=0 repeat=3
	sample addr=0 phys=0x123 repeat=2
	sample addr=0x10030000 phys=100G"
rows='.nodes[] | [.node, .kind, .tier, .samples, .pages, .local, .remote] | join(" ")'
expected=$(lines "0 dram 4 20 6 10 10" "2 dram 4 7 1 7 0" "5 cxl 22 5 1 0 5" "9 pmem  0 0 0 0")
adds_up='([.nodes[].samples] + [.excluded[]] | add) == .samples and .samples > 0'

# keys KEY [COMMAND...]: "samples value" for each row, on one line
keys()
{
	local command=("${@:2}")

	perf "${command[@]:-report}" --stdio -q -s "$1" 2>errors |
		awk 'NF { $1 = ""; print substr($0, 2) }' | sort -k1,1nr -k2 | paste -sd'|'
}

test_probe()
{
	local suite

	suite=$(perf test list 2>&1 | sed -n 's/: Memory layout$//p')
	equal "perf test probes made-up machines" 3 "$(perf test -F $((suite)) 2>&1 | grep -c ': Ok$')"
}

test_report()
{
	local table

	record <<<"$machine"$'\n'"$workload"
	equal "a row for each node, whose ids are sparse" "$expected" "$(json "$rows" nodes)"
	equal "what has no node is counted by reason" \
		'{"paddr_unknown":3,"paddr_bogus":2,"no_node":1}' "$(json .excluded nodes)"
	equal "the totals add up" true "$(json "$adds_up and .samples == 38" nodes)"
	equal "latency is the mean of the samples that have one" "[157.14,100,300] [null,null,null]" \
		"$(json '.nodes[:2][] | [.latency, .local_latency, .remote_latency]' nodes | xargs)"
	equal "the processes and mappings that reach a node remotely" \
		"$(lines "200 worker 6 /dev/shm/pool 0x20000000" "100 db 4 [anon] 0x10000000")" \
		"$(json '.nodes[0].remote_processes[] | [.pid, .comm, .samples, .mappings[0].name,
			.mappings[0].start] | join(" ")' nodes)"
	equal "CSV has the same rows" "${expected// /|}" \
		"$(csv "select node, kind, tier, samples, pages, local, remote from t" nodes)"

	table=$(perf mem nodes)
	matches "the table has the node" "^ +5 cxl +22 +0 +5 +15.6% +1 +0 +5 +900 +- +900$" "$table"
	matches "the table names who is remote" "6 remote from worker \(200\)" "$table"
	check "the table fits 100 columns" test "$(widest_line <<<"$table")" -le 100
	shows "the browser opens a node" Enter "6 remote from worker" nodes

	equal "--pid filters" "6 true" "$(json "\"\(.nodes[0].samples) \($adds_up)\"" nodes --pid 200)"
	equal "-C filters, before the subcommand too" 4 \
		"$(perf mem -C 2 nodes --json 2>errors | jq '.nodes[0].samples')"
	equal "-t filters" 6 "$(json '[.nodes[].samples] | add' nodes -t store)"
	refuses "a full disk fails" "No space left" to_full_disk perf mem nodes --json
}

test_unknown_cpu()
{
	local filter='[.nodes[] | [.local, .remote, .unknown_cpu]]'

	record <<<"event mem without=cpu"$'\n'"$machine"$'\n'"$workload"
	equal "with no CPU, only a node that has none is known to be remote" \
		"[[0,0,20],[0,0,7],[0,5,0],[0,0,0]]" "$(json "$filter" nodes)"
	matches "and the report names the cure" "27 samples .* --sample-cpu" "$(perf mem nodes)"

	record <<<"event mem without=cpu
		node 3 cpus=0-3
		sample addr=4K phys=7G repeat=2"
	equal "one node leaves no doubt, even with no blocks" "[[2,0,0]]" "$(json "$filter" nodes)"
}

test_same_cpus()
{
	local filter='[.nodes[] | [.cpus, .local, .remote]]'
	local fake="node 0 cpus=0-1 blocks=0-7
		node 1 cpus=0-1 blocks=8-15"
	local samples="sample addr=4K phys=1M repeat=5
		sample addr=8K phys=1100M repeat=3"

	record <<<"$fake
		node 2 cpus=2-3 blocks=16-23
		$samples
		sample addr=8K phys=1100M cpu=2"
	equal "nodes that list the same CPUs are all local to them, and to no others" \
		"[[2,5,0],[2,3,1],[2,0,0]]" "$(json "$filter" nodes)"

	record <<<"event mem without=cpu
		cpus 2
		$fake
		$samples"
	equal "if all do, so is a sample without a CPU" "[[2,5,0],[2,3,0]]" "$(json "$filter" nodes)"
}

test_offline_cpu()
{
	local filter='[.nodes[] | [.kind, .local, .remote, .unknown_cpu]]'
	local offline="cpus 4 online=3
		node 0 cpus=0-2 blocks=0-7
		node 1 cpus=\"\" blocks=8-15"

	record <<<"$offline
		sample addr=8K phys=1100M cpu=3 repeat=5
		sample addr=8K phys=1100M repeat=2"
	equal "a node whose CPU is offline is not cpuless, nor that CPU remote" \
		'[["dram",0,0,0],["unknown",0,2,5]]' "$(json "$filter" nodes)"

	record <<<"event mem without=cpu
		$offline
		sample addr=4K phys=1M
		sample addr=8K phys=1100M"
	equal "a sample without a CPU may then be from either node" \
		'[["dram",0,0,1],["unknown",0,0,1]]' "$(json "$filter" nodes)"
}

test_threads()
{
	record <<<"$machine
		$workload
		fork pid=100 tid=101 ppid=100
		comm io tid=101
		sample addr=0x10000000 phys=1100M tid=101 repeat=12
		sample addr=0x10000000 phys=1M tid=101 repeat=4"
	equal "threads come by their remote samples, each with its nodes" \
		"$(lines "101 io 16 4 12 2:12,0:4" "100 db 26 17 9 0:14,2:7,5:5" "200 worker 6 0 6 0:6")" \
		"$(json '.threads[] | [.tid, .comm, .samples, .local, .remote,
			(.nodes | map("\(.node):\(.samples)") | join(","))] | join(" ")' nodes --by thread)"
	equal "so they do in CSV" "100|101|12|2|12" \
		"$(csv "select pid, tid, remote, top_node, top_node_samples from t limit 1" nodes --by thread)"
	matches "and in the table" "^ +16 +4 +12 +75% +- +75% on 2 +100 +101 io$" \
		"$(perf mem nodes --by thread)"
	refuses "another grouping is an error" "node, thread or site" perf mem nodes --by cpu
	refuses "so are sites without --heap" "Record with --heap" perf mem nodes --by site
}

test_baseline()
{
	record <<<"$machine"$'\n'"$workload"
	mv perf.data before.data
	record <<<"$machine
		comm db exec
		comm worker pid=300 exec
		mmap /dev/shm/pool start=0x70000000 len=1M dev=0:1 ino=9 shared pid=300
		sample addr=0x70000000 phys=1100M repeat=20 pid=300 cpu=3"
	equal "a mapping that became local has changed, and another is gone" \
		"$(lines "changed /dev/shm/pool 11 0" "gone [anon] 4 ")" \
		"$(json '.changes[] | [.change, .name, .before.remote, .after.remote] | join(" ")' \
			nodes --baseline before.data)"
	matches "the table sums it up" "remote: +47% in the baseline, +0% now" \
		"$(perf mem nodes --baseline before.data)"
}

test_mixed_kinds()
{
	record <<<"node 0 cpus=0-3 blocks=0-7
		$(trailer "0 0 0 0" "4K,1G,0,4,$DRAM" "4G,8G,0,$NONE,$PMEM")
		sample addr=4K phys=1M repeat=3
		sample addr=8K phys=5G repeat=2"
	equal "a node with two kinds of memory counts each" '{"dram":3,"pmem":2}' \
		"$(json '.nodes[0].kinds' nodes)"
}

test_stock_layout()
{
	record <<<"$blocks"$'\n'"$workload"
	equal "stock perf's blocks give nodes, and a block in two belongs to neither" \
		"$(lines "0 dram  20 6 10 10" "2 dram  0 0 0 0" "5 cpuless  5 1 0 5" \
			"9 cpuless  0 0 0 0" 8)" \
		"$(json "($rows), .excluded.no_node" nodes)"
	equal "mem_tier falls back on the kind" "20 dram|13 unknown|5 cpuless" "$(keys mem_tier)"
}

test_forms()
{
	local form

	for form in --swap --32bit "--swap --32bit" --pipe "--pipe --swap" --compress=81; do
		# shellcheck disable=SC2086
		record_as $form <<<"$machine"$'\n'"$workload"
		equal "the layout is read with $form" "$expected" "$(json "$rows" nodes)"
	done

	for form in "" --pipe; do
		record_as $form <<<"$machine"$'\n'"$workload"
		perf inject -i perf.data -o injected.data 2>errors
		equal "perf inject keeps it: ${form:-a file} to a file" "$expected" \
			"$(json "$rows" nodes -i injected.data)"
		equal "perf inject keeps it: ${form:-a file} to a pipe" "$expected" \
			"$(perf inject -i perf.data -o - 2>errors | json "$rows" nodes)"
	done

	record <<<"$blocks"$'\n'"$workload"
	equal "perf inject keeps stock perf's layout" "$(json "$rows" nodes || echo failed)" \
		"$(perf inject -i perf.data -o - 2>errors | json "$rows" nodes)"

	record <<<"node 0 cpus=0-1
		node 1 cpus=2-3
		$workload"
	refuses "perf inject lends a recording no layout of this machine's" "no memory layout" \
		bash -c "perf inject -i perf.data -o - | perf mem nodes"

	record_as --swap <<<"$machine"$'\n'"$workload"
	refuses "perf inject does not garble the other byte order" "byte order" \
		perf inject -i perf.data -o injected.data

	record <<<"$machine"$'\n'"$workload"
	matches "the header shows it" "0x000100000000-0x00013fffffff cxl node 5 tier 22" \
		"$(perf report --header-only -I)"
}

test_sort_keys()
{
	local key

	record <<<"$machine"$'\n'"$workload"
	equal "mem_node" "20 0|7 2|6 unknown|5 5" "$(keys mem_node)"
	equal "mem_tier" "27 4 (dram)|6 unknown|5 22 (cxl)" "$(keys mem_tier)"
	matches "phys_page" "^10 0x100000\|7 0x44c00000\|6 0x300000\|5 0x100000000\|5 unknown\|1 " \
		"$(keys phys_page)"
	matches "phys_cacheline" "^8 0x100000\|7 0x44c00000\|6 0x300000\|5 unknown\|2 0x100040\|1 " \
		"$(keys phys_cacheline)"
	equal "perf mem report takes them" "20 0|7 2|6 unknown|5 5" \
		"$(perf mem report --stdio -q -s mem_node | awk 'NF { print $2, $3 }' | sort -nr |
			paste -sd'|')"
	equal "--hierarchy nests them" "27 4 (dram)|20 0|7 2|6 unknown|6 unknown|5 22 (cxl)|5 5" \
		"$(perf report --stdio -q --hierarchy -s mem_tier,mem_node |
			awk 'NF { $1 = ""; print substr($0, 2) }' | paste -sd'|')"

	record <<<"feature 20 u32=1 u32=1 u32=1 u32=128 u32=64 u32=8 string=Data string=64K string=0
		$workload"
	matches "phys_cacheline has the recorded line size" "^10 0x100000\|" "$(keys phys_cacheline)"

	record_as --pipe <<<"$machine"$'\n'"$workload"
	equal "mem_node in a pipe" "20 0|7 2|6 unknown|5 5" "$(keys mem_node)"

	record <<<"event mem without=phys"$'\n'"$machine"$'\n'"$workload"
	for key in phys_cacheline phys_page mem_node mem_tier; do
		refuses "$key needs physical addresses" "with --phys-data" perf report --stdio -s $key
	done
	refuses "and so does perf mem nodes" "with --phys-data" perf mem nodes
}

# A refusal must not need much memory or time.
capped()
{
	(ulimit -v 500000 -t 10 && "$@")
}

# refuses_layout NAME REGEX DESCRIPTION
refuses_layout()
{
	record <<<"$3"$'\n'"$workload"
	refuses "$1" "$2" capped perf mem nodes
}

test_refusals()
{
	local tag="$blocks"$'\n'"feature 22 hex=4d454d4c41594f31" zeros="u64=0 u64=0 u64=0 u64=0"

	refuses_layout "no layout" "no memory layout" ""
	refuses "not for mem_node either" "no memory layout" perf report --stdio -s mem_node
	refuses_layout "too many ranges" "limit of 1048576 ranges" "$tag u32=0xffffffff u32=0 $zeros"
	refuses_layout "too many CPUs" "limit of 65536 CPUs" "$tag u32=0 u32=65537 $zeros"
	refuses_layout "a short trailer" truncated "$tag u32=1048576 u32=0 $zeros"
	refuses_layout "a node id past the limit" "limit of 4096 nodes" \
		"$blocks"$'\n'"$(trailer "0 0" "4K,1G,4096,4,$DRAM")"
	refuses_layout "the same in stock perf's blocks" "4096 nodes" "node 4096 cpus=0 blocks=0"
	refuses_layout "ranges that overlap" overlap \
		"$blocks"$'\n'"$(trailer "0 0" "4K,2G,0,4,$DRAM" "1G,3G,2,4,$DRAM")"
	refuses "a damaged layout fails mem_tier" overlap perf report --stdio -s mem_tier
	check "but not a report that has no use for it" perf report --stdio -s phys_page
}

test_names()
{
	record <<<"$machine
		mmap $odd_name start=1M ino=1
		sample addr=1M phys=4G"
	equal "a name stays text in JSON" "$odd_text" \
		"$(json '.nodes[2].remote_processes[0].mappings[0].name' nodes)"
	matches "and on one line of the table" 'a,"b" <i>&amp;\?\?\?' "$(perf mem nodes)"
}

test_real_recording()
{
	local name="AMD IBS: every real address has a node"

	have_recording ibs-zen4-ring.data "$name" || return 0
	equal "$name" "5855 27447 true" \
		"$(json "[([.nodes[].samples] | add), .samples, ($adds_up)] | join(\" \")" \
			nodes -i ibs-zen4-ring.data)"
}

test_probe
test_report
test_unknown_cpu
test_same_cpus
test_offline_cpu
test_threads
test_baseline
test_mixed_kinds
test_stock_layout
test_forms
test_sort_keys
test_refusals
test_names
test_real_recording
