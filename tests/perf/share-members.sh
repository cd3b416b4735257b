#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The members, locks and source lines that perf mem share finds in tests/workloads/members/.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

WAYS=$ROOT/tests/workloads/members
BASE=$((0x10000000))
SEGMENT=$((0x100000))

# Each architecture's tools have this prefix, also on that architecture.
arch=$(uname -m)
tool()
{
	"$arch-linux-gnu-$1" "${@:2}"
}

# The start of a script for mkdata, with the binary loaded at BASE.
load()
{
	local offset addr size flags prot

	echo "arch $arch"
	readelf -lW "$1" | awk '$1 == "LOAD" { print $2, $3, $6, $7 $8 }' |
		while read -r offset addr size flags; do
			[[ $flags == RE ]] && prot=rx || prot=rw
			echo "mmap $PWD/$1 start=$((BASE + addr & ~4095)) pgoff=$((offset & ~4095))" \
				"len=$((addr % 4096 + size + 4095 & ~4095)) prot=$prot"
		done
	echo "mmap /dev/shm/ring start=$SEGMENT len=1M shared"
	echo "set data_src=store"
}

# write TID IP ADDR [FLAG]
write()
{
	echo "sample tid=$1 ip=$2 addr=$3 phys=$3 ${4-exact}"
}

report()
{
	"$BUILD/tests/mkdata" perf.data && again
}

again()
{
	perf mem share -i perf.data --json "$@" 2>errors | jq '.lines + .unproven' >share.json
}

# Each instruction of the ways gets a line that two threads write. Their own stack is left out.
every_instruction()
{
	local addr line=$SEGMENT

	load "$1"
	for addr in $(tool objdump -d --no-show-raw-insn "$1" | awk -v frame="$frame" '
		/>:$/ { wanted = /by_|Worker3run|on_stack/; all = /on_stack/ }
		wanted && /^ / && (all || $0 !~ frame) && sub(/:$/, "", $1) { print $1 }'); do
		write 1 $((BASE + 0x$addr)) $line "${2-exact}"
		write 2 $((BASE + 0x$addr)) $line "${2-exact}"
		line=$((line + 128))
	done
}

# expected SOURCE LEVEL: "FILE:LINE NAMES" for each line with a comment.
expected()
{
	grep -n '' "$WAYS/$1" | sed -nE "s|^([0-9]+):.*/\* ($2 )?= (.*) \*/$|$1:\1 \3|p"
}

# The same from the report, for the lines that are on the input.
found()
{
	jq -Rr --slurpfile lines share.json 'split(" ")[0] as $source |
		[$lines[0][].accesses[] | select(.source == $source)] | select(length > 0) |
		map(.variable | values) | unique | "\($source) " + (join(", ") | sub("^$"; "none"))'
}

# has_names NAME SOURCE LEVEL: for ./program.
has_names()
{
	local frame='\\(%rsp\\)|\\[sp|\\[x29' names

	[ "$3" = -O2 ] || frame+='|\\(%rbp\\)'
	every_instruction program | report
	names=$(expected "$2" "$3")
	equal "$1" "" "$(diff <(echo "$names") <(found <<<"$names"))"
}

symbol()
{
	echo $((BASE + 0x$(nm -C "$1" | awk -v name="$2" '$3 == name { print $1 }')))
}

# globals SYMBOL OFFSET...: the names there, in ./program, whatever the instruction.
globals()
{
	local start offset

	start=$(symbol program "$1")
	{
		load program
		for offset in "${@:2}"; do
			write 1 0x1000 $((start + offset))
			write 2 0x1000 $((start + offset))
		done
	} | sed "s/store/${op:-store}/" | report
	jq -r '[.[].accesses[] | select(.tid == 1)] | sort_by(.vaddr) | map(.variable) | join(" ")' \
		share.json
}

# A copy of the C library that has only the exported symbols, as no debug file matches it.
copy_libc()
{
	local note

	cp "$(tool gcc -print-file-name=libc.so.6)" libc.so.6
	note=$(readelf -SW libc.so.6 | sed -nE 's/.*\.note\.gnu\.build-id +NOTE +\w+ (\w+).*/\1/p')
	printf other | dd of=libc.so.6 bs=1 seek=$((0x$note + 16)) conv=notrunc status=none
}

# The verdict on two threads that write a mutex's __owner and its __nusers, as they unlock it.
unlocking()
{
	local start code owner users

	start=0x$(nm -D libc.so.6 | awk '$3 ~ /^pthread_mutex_unlock@/ { print $1; exit }')
	start=0x$(tool objdump -d --start-address="$start" --stop-address=$((start + 32)) libc.so.6 |
		sed -nE 's/.*\t(jmp|b)\s+(\w+) <.*/\2/p' | head -n 1)
	code=$(tool objdump -d --start-address="$start" --stop-address=$((start + 256)) libc.so.6)
	owner=$(storing_at 8 <<<"$code") users=$(storing_at 12 <<<"$code")
	{
		load libc.so.6
		for _ in {1..50}; do
			write 1 "$owner" $((SEGMENT + 8)) "$1"
			write 2 "$users" $((SEGMENT + 12)) "$1"
		done
	} | report
	jq -r '.[].verdict' share.json
}

storing_at()
{
	echo $((BASE + 0x$(grep -m 1 -E ",$(printf %#x "$1")\(%rdi\)|str.*\[x[0-9]+, #$1\]" |
		sed -E 's/^ *(\w+):.*/\1/')))
}

for arch in x86_64 aarch64; do
	if ! command -v "$arch-linux-gnu-gcc" >/dev/null; then
		skip "$arch: names" "needs $arch-linux-gnu-gcc"
		continue
	fi
	[ $arch = aarch64 ] && flags=(-march=armv8.1-a) || flags=()

	for level in -O0 -O2; do
		tool gcc $level -g "${flags[@]}" -o program "$WAYS/ways.c"
		has_names "$arch, C, $level" ways.c $level
	done
	equal "$arch: an array of structures" "table[0].id table[3].hits" "$(globals table 0 56)"
	equal "$arch: a path ends at the user's member" "config.limit config.mu config.mu" \
		"$(globals config 0 8 24)"

	copy_libc
	equal "$arch: a mutex is one thing, without debug information" true "$(unlocking exact)"
	equal "$arch: which takes the exact instruction" false "$(unlocking "")"
done

arch=$(uname -m) flags=()
[ "$arch" = x86_64 ] || flags=(-march=armv8.1-a)

for level in -O0 -O2; do
	g++ $level -g "${flags[@]}" -o program "$WAYS/ways.cc"
	has_names "C++, $level" ways.cc $level
done
equal "C++: base classes, an array and atomics" \
	"worker.id worker.other worker.stats[0].hits worker.stats[2].misses" \
	"$(globals worker 8 24 40 96)"
equal "C++: a pair is open, a mutex is not" "worker.range.first worker.mu" \
	"$(globals worker 136 160)"
equal "C++: in a namespace" "app::counters[5]" "$(globals app::counters 20)"

for level in 0 2; do
	if ! command -v rustc >/dev/null; then
		skip "Rust, -O$level" "needs rustc"
		continue
	fi
	rustc -g -C opt-level=$level --crate-type=cdylib -A warnings -o program "$WAYS/ways.rs"
	has_names "Rust, -O$level" ways.rs -O$level
	equal "Rust, -O$level: a static" "SHARED.stats[1].misses SHARED.pair.1 SHARED.lock" \
		"$(globals SHARED 32 52 56)"
done

for option in -gdwarf-4 -gsplit-dwarf -gz; do
	gcc -O2 -g $option "${flags[@]}" -o program "$WAYS/ways.c"
	has_names "$option" ways.c -O2
	equal "$option: a variable" "table[3].hits" "$(globals table 56)"
done

gcc -O2 -g "${flags[@]}" -o program "$WAYS/ways.c"
equal "a line that is only read has names" "table[1].id" "$(op=load globals table 16)"
equal "a plain variable has its own" plain "$(globals plain 0)"

# As clang writes it.
objcopy --remove-section .debug_aranges program
has_names "no .debug_aranges" ways.c -O2
matches "perf mem report -T survives indirect calls" "struct ring" \
	"$(perf mem report -T -i perf.data 2>&1)"

names()
{
	jq -c '[.[].accesses[]] | {name: any(.variable), source: any(.source)}' share.json
}

again --no-type-profile
equal "--no-type-profile names none" '{"name":false,"source":true}' "$(names)"
frame=none every_instruction program "" | report
equal "nor does an IP that is not exact" '{"name":false,"source":true}' "$(names)"

objcopy --only-keep-debug program program.debug
objcopy --strip-all --add-gnu-debuglink=program.debug program program.stripped
frame=none every_instruction program | sed "s|$PWD/program|&.stripped|" | report
equal "a separate debug file" "$(expected ways.c -O2 | head -n 5)" \
	"$(expected ways.c -O2 | head -n 5 | found)"

gcc -O2 "${flags[@]}" -o program "$WAYS/ways.c"
frame=none every_instruction program | report
equal "without debug information there is no name or line" '{"name":false,"source":false}' \
	"$(names)"

# at COMMENT: the function, line and variable that are reported for a line of calls.c.
at()
{
	jq -r --arg source "calls.c:$(grep -n "/\* $1 \*/" "$WAYS/calls.c" | cut -d: -f1)" \
		'[.[].accesses[] | select(.source == $source) | "\(.function) \(.variable)"] |
		unique[]' share.json
}

gcc -O2 -g -fno-omit-frame-pointer -o calls "$WAYS/calls.c"
# Whole stacks would overflow the buffer if perf had to wait for a CPU.
for method in fp dwarf,512; do
	if ! perf record -q -o perf.data -e page-faults:u -c 1 -d --call-graph $method ./calls 2>errors; then
		skip "--call-graph $method" "can't record: $(head -n 1 errors)"
		continue
	fi
	again
	equal "--call-graph $method: out of pthread_mutex_lock" "push struct queue.mu" "$(at lock)"
	equal "--call-graph $method: out of memcpy" "push null" "$(at copy)"
done

# Without physical addresses, a page that is dropped stays the same page.
for level in -O0 -O2; do
	g++ $level -g -pthread -o blocks "$WAYS/blocks.cc"
	if ! perf record -q -o perf.data --heap -e page-faults:u -c 1 -d ./blocks 2>errors; then
		skip "heap blocks, $level" "can't record: $(head -n 1 errors)"
		continue
	fi
	again
	equal "heap blocks, $level" \
		"Stats[50000].hits, Stats[50003].misses, Table.counts[50002], long int[50001]" \
		"$(jq -r '[.[].accesses[] | select(.function // "" | test("^(bump|miss)")).variable |
			values] | unique | join(", ")' share.json)"
done
