#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/guest/memsample-machines.sh ARCH
#
# memsample on awkward machines: an emulator that interrupts only between basic
# blocks, as scripts/vm is by default, and one whose breakpoints never fire.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

arch=$1 pmu=/sys/bus/event_source/devices/memsample

vm()
{
	"$ROOT/scripts/vm" --arch "$arch" --memory 768 --timeout 600 --console console "$@"
}

# shellcheck disable=SC2016 # for the guest's shell
check "the guest records" vm -- sh -ec 'cat "$1/caps/breakpoints" >breakpoints
	for level in O0 O2; do
		perf mem record --phys-addr --page-size -- "$0-$level"
		mv perf.data $level.data
	done' "$BUILD/$arch/memsample-counters" "$pmu"
for level in O0 O2; do
	equal "plain counters built with -$level are falsely shared" false \
		"$(perf mem share -f -i $level.data --json |
			jq -r '.lines[] | select(any(.accesses[]; .variable // "" | test("^pair"))).verdict')"
done
equal "breakpoints fire" 1 "$(<breakpoints)"
lacks "and the kernel does not say otherwise" "memsample: " "$(<console)"

if [ "$arch" = arm64 ]; then
	equal "with nodebugmon they don't" 0 "$(vm --append nodebugmon -- cat "$pmu/caps/breakpoints")"
	matches "and the kernel says so" "memsample: breakpoints don't fire" "$(<console)"
fi
