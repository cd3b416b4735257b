#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/perf/stock-reads.sh [PATTERN]
#
# Unpatched perf finds the same samples as ours in what ours writes, for each
# source whose name matches, as a file, a pipe and with -z.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

# A source, and the function that writes its file.data, pipe.data and z.data
SOURCES=(
	"pebs constructed"
	"ibs constructed"
	"spe from_packets"
	"ticks on_this_kernel"
	"faults on_this_kernel"
	"memsample in_the_guest"
)
STOCK=$BUILD/stock/bin/perf

# recorder SOURCE ITERATIONS [OPTION]: a script. Its work is fixed, so a busy machine loses no samples.
recorder()
{
	cat <<-EOF
		record="perf mem record -N -B --no-bpf-event -e $1 --data-page-size ${3:-}"
		work='BEGIN { for (i = 0; i < $2; i++) table[i] = i }'
		\$record -o "\$1/file.data" -- awk "\$work"
		\$record -o "\$1/z.data" -z -- awk "\$work"
		\$record -o - -- awk "\$work" >"\$1/pipe.data"
	EOF
}

on_this_kernel()
{
	local physical=

	[ "$(id -u)" != 0 ] || physical=--phys-data
	recorder "$1" 1000000 $physical | sh -es .
}

in_the_guest()
{
	{ recorder "$1" 300000 "--phys-data -F 2000"; echo 'cp /run/*.data .'; } >guest.sh
	"$ROOT/scripts/vm" --numa --memory 768 --timeout 900 -- sh -e guest.sh /run
}

# No sampling hardware is at hand, so perf inject is the writer. It can't
# compress: z.data is what it makes of a recording made with -z.
constructed()
{
	local -A events=(
		[pebs]="event cpu/mem-loads/P type=4 config=0x1cd precise=3"
		[ibs]="pmu ibs_op 11"$'\n'"event ibs_op// type=11"
	)

	cat >script <<-EOF
		${events[$1]}
		$machine
		comm writer exec
		mmap /dev/shm/ring start=0x10000 len=1M shared
		sample ip=0x401000 addr=0x10000 phys=0x5000 weight=30 repeat=500 step=64
		round
		sample ip=0x401008 addr=0x90000 phys=4G cpu=2 data_src=store page_size=2M repeat=500 step=8
	EOF
	record <script && perf inject -i perf.data -o file.data &&
		perf inject -i perf.data -o - >pipe.data &&
		record_as --compress=81 <script && perf inject -i perf.data -o z.data
}

# -z leaves a hardware trace as it is, so there is no z.data.
from_packets()
{
	seq 100 | awk 'BEGIN { print "process=100" }
		{ print "pc=0x400100 context=100 load va=" 4096 + 64 * $1, "pa=" 65536 + 64 * $1, "time=" $1 }' |
		"$BUILD/tests/mkspe" perf.data &&
		perf inject --itrace=M -i perf.data -o file.data &&
		perf inject --itrace=M -i perf.data -o - >pipe.data
}

# read_with PERF FILE ARGUMENT...
read_with()
{
	if [ "$2" = pipe.data ]; then "$1" "${@:3}" -i - < <(cat "$2"); else "$1" "${@:3}" -f -i "$2"; fi
}

# samples PERF FILE: as perf script names them, and then the other fields as numbers
samples()
{
	local fields=comm,pid,tid,cpu,time,event,ip,addr

	# Stock perf looks for the address in SPE's trace event too, unless told which type has it.
	[ "$source" != spe ] || fields=hw:$fields
	read_with "$@" script --ns -F "$fields" &&
		read_with "$@" report -D |
		grep -aE '^ ?\.+ (weight|data_src|phys_addr|data page size):|PERF_RECORD_SAMPLE'
}

# compare NAME FILE
compare()
{
	if ! samples perf "$2" >ours 2>errors; then
		fail "$1" "our perf failed" "$(<errors)"
	elif [ "$(grep -ac 'PERF_RECORD_SAMPLE.* addr: 0x[1-9a-f]' ours)" -lt 10 ]; then
		fail "$1" "fewer than 10 samples have an address" "$(<ours)"
	elif ! samples "$STOCK" "$2" >stock 2>errors; then
		fail "$1" "stock perf failed" "$(<errors)"
	else
		check "$1" diff -a ours stock
		echo "# $(grep -ac PERF_RECORD_SAMPLE ours) samples"
	fi
}

refuses "the reference is unpatched perf" 'Usage' "$STOCK" mem share
for entry in "${SOURCES[@]}"; do
	read -r source writer <<<"$entry"
	# shellcheck disable=SC2053 # the pattern is a glob
	[[ $source == ${1:-*} ]] || continue
	rm -f ./*.data
	check "$source: our perf writes" "$writer" "$source"
	compare "$source: stock perf reads a file" file.data
	compare "$source: and a pipe" pipe.data
	[ "$writer" = from_packets ] || compare "$source: and -z" z.data
	[ "$writer" != in_the_guest ] ||
		matches "$source: and the memory blocks of the third node" '^# +2 \[' \
			"$("$STOCK" report -f -i file.data --header-only -I)"
done
