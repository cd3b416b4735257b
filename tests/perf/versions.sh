#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What earlier versions wrote still opens, whole, and perf 6.1 reads what we write.

# shellcheck source=tests/lib/views.sh
. "$(dirname "$0")/../lib/views.sh"

KEPT=$ROOT/tests/recordings
# Debian 12's linux-perf
OLD_PERF=${OLD_PERF:-/usr/bin/perf}
FIELDS=comm,pid,tid,cpu,time,period,event,addr,ip,phys_addr,data_page_size

# samples PERF FILE: a line for each sample, with every field
samples()
{
	"$1" script -i "$2" --ns -F "$FIELDS" 2>&1 | awk "!/$NO_CPU_COUNT/"' { $1 = $1; print }'
}

# attr_size FILE: of the first attr of a file or a stream
attr_size()
{
	local at=28

	[ "$(od -An -tu8 -j8 -N8 "$1")" -eq 16 ] || at=$(($(od -An -tu8 -j24 -N8 "$1") + 4))
	od -An -tu4 -j "$at" -N4 "$1" | tr -d ' '
}

# The listing beside each recording was printed by the perf that made it.
test_kept()
{
	local file name count

	for file in release-1 release-1-stream stock-6.12; do
		install -m 644 "$KEPT/$file.data" perf.data
		equal "$file: every field of every sample" "$(<"$KEPT/$file.txt")" \
			"$(samples perf perf.data)"
		count=$(wc -l <"$KEPT/$file.txt")
		for name in $MEM_VIEWS; do
			view "$name"
			equal "$file: $name has them all" "0 $count" "$? $(counted "$name")"
		done
	done
}

test_kept_layout()
{
	local file

	for file in release-1 release-1-stream; do
		install -m 644 "$KEPT/$file.data" perf.data
		check "$file has a layout of version MEMLAYO1" grep -q MEMLAYO1 perf.data
		view nodes
		equal "$file: its nodes, kinds, tiers and CPUs" "0 dram 4 1,1 dram 4 1,2 cpuless 4 0" \
			"$(jq -r '.nodes | map("\(.node) \(.kind) \(.tier) \(.cpus)") | join(",")' output)"
	done

	# The workload binds the table at (N + 1) << 32 to node N.
	for file in release-1 release-1-stream stock-6.12; do
		install -m 644 "$KEPT/$file.data" perf.data
		view export
		equal "$file: each table's node and page size" \
			"0x100000000 0 2097152,0x200000000 1 4096,0x300000000 2 4096" \
			"$(jq -r '"\(.mapping_start) \(.node) \(.page_size)"' output |
				grep '^0x[1-3]00000000 ' | sort -u | paste -sd,)"
	done
}

# old_perf_reads NAME FILE
old_perf_reads()
{
	local ours

	ours=$(samples perf "$2")
	if grep -qE '^\S+ [0-9]+/[0-9]+ ' <<<"$ours"; then
		equal "perf 6.1 reads $1" "$ours" "$(samples "$OLD_PERF" "$2")"
	else
		fail "perf 6.1 reads $1" "no samples: $ours"
	fi
}

test_injected()
{
	local script="event loads
		event stores
		comm app
		sample addr=0x1000 phys=0x5000 repeat=2
		sample event=1 cpu=3 addr=0x2000 phys=0x6000" from

	mkdata file.data <<<"$script"
	mkdata --pipe --attr-size=144 stream.data <<<"$script"
	mkdata --attr-size=112 older.data <<<"$script"
	for from in file stream older; do
		perf inject -i $from.data -o $from-to-file.data
		perf inject -i $from.data >$from-to-stream.data
		equal "perf inject writes a short attr, from a $from" "128 128" \
			"$(attr_size $from-to-file.data) $(attr_size $from-to-stream.data)"
		equal "and keeps the samples" "$(samples perf file.data; samples perf file.data)" \
			"$(samples perf $from-to-file.data; samples perf $from-to-stream.data)"
		$have_old_perf || continue
		old_perf_reads "that file" $from-to-file.data
		old_perf_reads "that stream" $from-to-stream.data
	done
}

RECORD=(record -q -N --no-bpf-event -c 1 -d --data-page-size --sample-cpu --period)

record()
{
	perf "${RECORD[@]}" "$@" true
}

test_recorded()
{
	local events=page-faults:u,minor-faults:u long=software/config=2,config3=0x1234/u form

	if ! record -e $events -o probe.data 2>/dev/null; then
		skip "real recordings" "this user may not record"
		return
	fi
	FIELDS=${FIELDS/,phys_addr/}

	record -e minor-faults:u -e $long -o file.data
	record -e $long -o - >stream.data
	equal "an event with config3 keeps its whole attr" "136 136" \
		"$(attr_size file.data) $(attr_size stream.data)"
	for form in file stream; do
		matches "and its samples, in a $form" "config3=0x1234" "$(samples perf $form.data)"
	done

	$have_old_perf || return 0
	for form in "" -z --threads; do
		old_perf_knows "$form" "perf 6.1 reads a real file" || continue
		rm -rf perf.data
		record -e $events $form -o perf.data
		old_perf_reads "a real file $form" perf.data
	done
	record -e $events -o - >stream.data
	old_perf_reads "a real stream" stream.data

	# Its build id records are not aligned.
	"$OLD_PERF" "${RECORD[@]}" -e $events -o - true |
		tee stream.data | "$OLD_PERF" inject -b >injected.data
	matches "perf 6.1 injects build ids" BUILD_ID "$("$OLD_PERF" report --stats -i injected.data)"
	agree "and that stream opens whole" "$(samples perf stream.data)" \
		"$(samples perf injected.data)"
}

have_old_perf=true
if ! "$OLD_PERF" version 2>/dev/null | grep -q ' 6\.1\b'; then
	have_old_perf=false
	skip "perf 6.1 reads our recordings" "needs Debian 12's linux-perf, or \$OLD_PERF"
fi

test_kept
test_kept_layout
test_injected
test_recorded
