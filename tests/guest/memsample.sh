#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The memsample PMU under perf, gdb and strace. Runs in a guest.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

workload=$BUILD/$(uname -m | sed s/aarch64/arm64/)/memsample-workload
record=(perf record -q -N -B --no-bpf-event -d -F 500 -o perf.data)
event=memsample/accesses/

result()
{
	"$@" 2>&1
	echo "status $?"
}

script()
{
	perf script -i perf.data --no-inline "$@" 2>&1
}

# The call chains of perf.data, one a line
chains()
{
	script -F ip,sym | awk -v RS= '{ for (i = 2; i <= NF; i += 2) printf "%s ", $i; print "" }'
}

plain=$(result "$workload" 0)
matches "the workload runs by itself" '^sum [0-9a-f]+ status 42$' "$(xargs <<<"$plain")"

equal "a sampled program has the same output and status" "$plain" \
	"$(result "${record[@]}" -e "{memsample/loads/P,memsample/stores/pp}" -W -g \
		"$workload" 100)"
samples=$(script -G -F event,data_src,ip,sym)
matches "the loads event gives loads" 'loads/P: .*OP LOAD.* inner$' "$samples"
matches "the stores event gives stores" 'stores/pp: .*OP STORE.* inner$' "$samples"
lacks "neither gives the other kind" 'loads/P: .*OP STORE|stores/pp: .*OP LOAD' "$samples"
matches "call chains follow frame pointers" '^inner outer main ' "$(chains)"

"${record[@]}" -e "$event" --call-graph dwarf,1024 "$workload" 30 >/dev/null
matches "call chains unwind with DWARF" '^inner outer main ' "$(chains)"

equal "strace works on a program that two recorders sample" "$plain" \
	"$(result "${record[@]}" -e "$event" -a -o all.data -- "${record[@]}" -e "$event" \
		strace -o calls -e write "$workload" 100)"
equal "strace sees its one write and no signal" 'write +++' "$(grep -oE '^[a-z+-]+' calls | xargs)"
matches "the system-wide recorder has its samples" ' inner$' "$(script -i all.data -F ip,sym)"
matches "the other recorder has its samples" ' inner$' "$(script -F ip,sym)"

session=$("${record[@]}" -e "$event" -- gdb -q -nx -batch \
	-iex 'set auto-load off' -iex 'set auto-solib-add off' \
	-ex 'starti 50' -ex 'hbreak finish' -ex c -ex delete \
	-ex 'watch watched[0]' -ex 'watch watched[1]' -ex 'watch watched[2]' -ex 'watch watched[3]' \
	-ex c -ex 'stepi 3' -ex c -ex c -ex c -ex delete -ex c "$workload" 2>&1)
matches "gdb stops at its hardware breakpoint" '^Breakpoint 1, finish \(which=(which@entry=)?0' \
	"$session"
equal "gdb has all four watchpoints" "1 2 3 4" \
	"$(sed -n 's/^New value = //p' <<<"$session" | xargs)"
lacks "gdb sees no stray signal" SIGTRAP "$session"
matches "the program ends as usual under gdb" 'exited with code 052' "$session"
matches "and is sampled meanwhile" ' inner$' "$(script -F ip,sym)"
