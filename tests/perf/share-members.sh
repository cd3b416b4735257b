#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The members that perf mem share names, for each way of tests/workloads/share-members.c.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

if [ "$(uname -m)" != x86_64 ]; then
	skip "members are named" "needs x86-64"
	exit
fi

# Each instruction gets a line that two threads write, at an offset that suits its function.
record_every_instruction()
{
	objdump -d --no-show-raw-insn "$1" | awk -v program="$PWD/$1" '
		BEGIN {
			print "mmap", program, "start=0x400000 len=1M prot=rx"
			print "mmap /dev/shm/ring start=0x10000 len=1M shared\nset data_src=store"
		}
		/>:$/ { wanted = /<by_/; offset = /index/ ? 40 : /nesting/ ? 24 : 8 }
		wanted && /^ / && sub(/:$/, "", $1) {
			for (tid = 1; tid <= 2; tid++)
				print "sample tid=" tid, "ip=0x" $1, "addr=" 65536 + 192 * n + offset,
					"phys=" 4096 + 192 * n + offset
			n++
		}' | "$BUILD/tests/mkdata" perf.data
}

# names FUNCTION: the members that its accesses name, or "none". Empty if it has no accesses.
names()
{
	jq -r --arg name "$1" '[.lines[].accesses[] | select(.function == $name)] | select(length > 0) |
		map(.variable | values) | unique | join(", ") | sub("^$"; "none")' share.json
}

# The source files of a function's instructions.
sources()
{
	jq -r --arg name "$1" '[.lines[].accesses[] | select(.function == $name) |
		.source // "none" | sub(":[1-9][0-9]*$"; "")] | unique | join(", ")' share.json
}

report()
{
	perf mem share -i perf.data --json "$@" >share.json
}

for level in -O0 -O2; do
	gcc $level -g -no-pie -o program "$ROOT/tests/workloads/share-members.c"
	record_every_instruction program
	report
	for way in argument global atomic global_atomic cast callback; do
		equal "$level: by $way" "struct ring.tail" "$(names by_$way)"
	done
	equal "$level: nested" "struct ring.stats.hits" "$(names by_nesting)"
	for way in index atomic_index; do
		matches "$level: by $way, no other member" '^(struct ring.counts|none)$' "$(names by_$way)"
	done
	equal "$level: in an element" "struct slot.hits" "$(names by_element)"
done

matches "perf mem report -T survives indirect calls too" "struct ring" \
	"$(perf mem report -T -i perf.data 2>&1)"

report --no-type-profile
equal "--no-type-profile names none" none "$(names by_argument)"

# As clang writes it.
objcopy --remove-section .debug_aranges program
report
equal "source lines need no .debug_aranges" share-members.c "$(sources by_argument)"

objcopy --only-keep-debug program program.debug
objcopy --strip-all --add-gnu-debuglink=program.debug program
report
equal "a separate debug file names members" "struct ring.tail" "$(names by_argument)"
equal "and source lines" share-members.c "$(sources by_argument)"
report -T
equal "-T is still accepted" "struct ring.tail" "$(names by_argument)"

gcc -O2 -no-pie -o program "$ROOT/tests/workloads/share-members.c"
report
equal "without debug information there is no source line" none "$(sources by_argument)"
