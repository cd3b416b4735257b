#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest runner: what a command sees, and that no trouble passes for success.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

vm()
{
	"$ROOT/scripts/vm" --timeout 300 --memory 768 "$@" >out 2>errors
	status=$?
}

mkdir "a folder, with a comma"
cd "a folder, with a comma" || exit
awkward=$'a b\n"$(c)" \'d\' *'
# shellcheck disable=SC2016 # the guest expands these
vm --numa -- sh -c 'printf %s "$1" >argument; touch "$2/written"; uname -r
	cat /sys/devices/system/node/has_memory /sys/devices/system/node/has_cpu >nodes
	ls /sys/class/net >interfaces; exit 42' sh "$awkward" "$ROOT"
equal "the command's status is returned" 42 "$status"
agree "the patched kernel runs" "$(make -sC "$BUILD/linux" kernelversion)" "$(grep -o '^[0-9.]*' out)"
equal "arguments stay text, and the folder is writable" "$awkward" "$(<argument)"
matches "the host's files are read-only" 'written.*Read-only' "$(<errors)"
equal "--numa has three nodes, two with CPUs" $'0-2\n0-1' "$(<nodes)"
equal "there is no network" lo "$(<interfaces)"

record=(perf mem record --phys-addr --page-size)
vm -- "${record[@]}" -- echo record
equal "a recording leaves the output to the program" "0 record" "$status $(<out)"
# Mainline's perf record writes no arguments there.
arguments=
! perf_is_6_12 || arguments='mem record '
matches "and is in perf.data, from the patched perf" \
	"cmdline : $(realpath "$BUILD/bin/perf") $arguments.*name = memsample/" \
	"$(perf report -f --header-only 2>&1 | paste -s)"

rm -f perf.data
# shellcheck disable=SC2016 # the guest expands these
vm -- sh -ec 'record="perf record -q -N --no-bpf-event -e minor-faults -c 1"
	$record true | cat >piped; $record -o named true
	echo first; echo second >/dev/stdout; $record -o - true'
equal "/dev/stdout can be opened again" "first second" "$(head -n 2 out | xargs)"
tail -n +3 out >streamed
for file in piped named streamed; do
	matches "a recording can be $file instead" '^ *true' "$(perf script -f -F comm -i $file 2>&1)"
done
check "which writes no perf.data" test ! -e perf.data

vm -- sh -c 'echo "<4>WARNING: CPU: 0 PID: 1 at a test" >/dev/kmsg'
equal "a warning is a failure" 125 "$status"
matches "and is shown" 'WARNING: CPU: 0' "$(<errors)"

vm --append rdinit=/busybox -- true
equal "a panic is a failure" 125 "$status"
matches "and is shown" 'Kernel panic' "$(<errors)"

vm --timeout 2 -- sleep 1000
equal "a time-out is a failure" 124 "$status"
