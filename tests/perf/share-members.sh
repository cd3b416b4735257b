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

# The addresses after the calls that the functions /$2/ of $1 make to /$3/, each with its callee's.
calls()
{
	tool objdump -d --no-show-raw-insn "$1" | awk -v from="$2" -v to="$3" '
		/>:$/ { wanted = $0 ~ from }
		wanted && $2 == "bl" && $4 ~ to { print "0x" substr($1, 1, length($1) - 1), "0x" $3 }' |
		while read -r call callee; do echo $((BASE + call + 4)) $((BASE + callee)); done
}

# instruction FILE START PATTERN: the address of the first one from START that matches.
instruction()
{
	echo $((BASE + 0x$(tool objdump -d --start-address=$(($2 - BASE)) --stop-address=$(($2 - BASE + 256)) "$1" |
		grep -m 1 -P "\t$3" | sed -E 's/^ *(\w+):.*/\1/')))
}

# both IP KEYS: two threads write the line at $line, and then that moves on.
both()
{
	write 1 "$1" "$line" "exact $2"
	write 2 "$1" "$line" "exact $2"
	line=$((line + 128))
}

# steps_out NAME SOURCE: of the helpers that arm64's compilers call for an atomic, by the link register.
steps_out()
{
	local line=$SEGMENT back helper names

	{
		echo "event mem sample_type=default,callchain regs=$((1 << 30))"
		load program
		while read -r back helper; do
			helper=$(instruction program "$helper" ldadd)
			both "$helper" "regs=30:$back callchain=user,$helper"
		done < <(calls program by_ __aarch64_ldadd)
	} | report
	names=$(expected "$2" -O2 | grep -E "^$2:($(grep -nE 'fetch_add|misses\+\+' "$WAYS/$2" | cut -d: -f1 | paste -sd'|')) ")
	equal "$1" "$names" "$(found <<<"$names")"
}

in_cxx()
{
	local level

	if ! command -v "$arch-linux-gnu-g++" >/dev/null; then
		skip "$arch: C++" "needs $arch-linux-gnu-g++"
		return
	fi
	for level in -O0 -O2; do
		tool g++ $level -g "${flags[@]}" -o program "$WAYS/ways.cc"
		has_names "$arch, C++, $level" ways.cc $level
	done
	equal "$arch, C++: base classes, an array and atomics" \
		"worker.id worker.other worker.stats[0].hits worker.stats[2].misses" \
		"$(globals worker 8 24 40 96)"
	equal "$arch, C++: a pair is open, a mutex is not" "worker.range.first worker.mu" \
		"$(globals worker 136 160)"
	equal "$arch, C++: in a namespace" "app::counters[5]" "$(globals app::counters 20)"

	[ "$arch" = aarch64 ] || return 0
	tool g++ -O2 -g -o program "$WAYS/ways.cc"
	steps_out "$arch, C++: out of an atomic's helper" ways.cc
}

in_rust()
{
	local rustc=(rustc -g --crate-type=cdylib -A warnings -o program "$WAYS/ways.rs") level lse=()

	if ! command -v rustc >/dev/null; then
		skip "$arch: Rust" "needs rustc"
		return
	fi
	if [ "$arch" != "$(uname -m)" ]; then
		if [ ! -d "$BUILD/tests/rust-$arch" ]; then
			skip "$arch: Rust" "needs its standard library"
			return
		fi
		# The library goes with Debian's compiler only.
		rustc[0]=/usr/bin/rustc
		rustc+=(--target "$arch-unknown-linux-gnu" -C "linker=$arch-linux-gnu-gcc"
			--sysroot "$BUILD/tests/rust-$arch/usr")
	fi
	[ "$arch" = aarch64 ] && lse=(-C target-feature=+lse)

	for level in 0 2; do
		"${rustc[@]}" -C opt-level=$level "${lse[@]}"
		has_names "$arch, Rust, -O$level" ways.rs -O$level
		equal "$arch, Rust, -O$level: a static" "SHARED.stats[1].misses SHARED.pair.1 SHARED.lock" \
			"$(globals SHARED 32 52 56)"
	done

	[ "$arch" = aarch64 ] || return 0
	"${rustc[@]}" -C opt-level=2
	steps_out "$arch, Rust: out of an atomic's helper" ways.rs
}

# at COMMENT: the function, line and variable that are reported for a line of calls.c.
# Both processes may also fault on the C library's own code, as its address decides.
at()
{
	jq -r --arg source "calls.c:$(grep -n "/\* $1 \*/" "$WAYS/calls.c" | cut -d: -f1)" \
		'[.[] | select(.kind != "file").accesses[] | select(.source == $source) |
		"\(.function) \(.variable)"] | unique[]' share.json
}

# The records that each kind of --call-graph gives on arm64, for accesses in the C library.
arm64_chains()
{
	local libc=$((2 * BASE)) line=$SEGMENT lock copy to_lock to_copy to_push

	tool gcc -O2 -g -o calls "$WAYS/calls.c"
	read -r to_lock _ < <(calls calls '<push>' pthread_mutex_lock)
	read -r to_copy _ < <(calls calls '<push>' memcpy)
	read -r to_push _ < <(calls calls '<main>' push)
	lock=$((libc + 0x$(nm -D libc.so.6 | awk '$3 ~ /^pthread_mutex_lock@/ { print $1; exit }')))
	# The first load, from the mutex, comes after the link register is saved, just above sp.
	lock=$(BASE=$libc instruction libc.so.6 $lock ldr)
	copy=$((libc + 0x$(nm -D libc.so.6 | awk '$3 ~ /^mem(r?chr|set)@/ { print $1; exit }')))

	{
		echo "event mem sample_type=default,callchain regs=$((1 << 30))"
		load calls
		BASE=$libc load libc.so.6 | grep libc.so
		line=$((SEGMENT + 16))
		both "$lock" "regs=30:$to_lock callchain=user,$lock,$to_lock,$to_push"
		both $copy "regs=30:$to_copy callchain=user,$copy,$to_push"
	} | report
	equal "$arch, frame pointers: out of pthread_mutex_lock" "push struct queue.mu" "$(at lock)"
	equal "$arch, frame pointers: out of a function that has no frame" "push null" "$(at copy)"

	{
		echo "event mem sample_type=default,0x2000 regs=$((15 << 29))"
		load calls
		BASE=$libc load libc.so.6 | grep libc.so
		line=$((SEGMENT + 16))
		both "$lock" "regs=29:0x7000,30:0,31:0x7000,32:$lock stack=0,$to_lock,0,0"
	} | report
	equal "$arch, a copy of the stack: out of pthread_mutex_lock" "push struct queue.mu" "$(at lock)"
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

	in_cxx
	in_rust
	[ $arch != aarch64 ] || arm64_chains
done

arch=$(uname -m) flags=()
[ "$arch" = x86_64 ] || flags=(-march=armv8.1-a)

for option in -gdwarf-4 -gsplit-dwarf "-gdwarf-4 -gsplit-dwarf" -gdwarf64 -gz; do
	# shellcheck disable=SC2086 # a list
	gcc -O2 -g $option "${flags[@]}" -o program "$WAYS/ways.c"
	has_names "$option" ways.c -O2
	equal "$option: a variable" "table[3].hits" "$(globals table 56)"
done

if clang -O2 -g -gdwarf64 -flto=thin -fuse-ld=lld -Wl,-E "${flags[@]}" -o program "$WAYS/ways.c" 2>errors; then
	frame=none every_instruction program | report
	equal "clang, ThinLTO and DWARF64" "$(expected ways.c -O2 | head -n 3)" \
		"$(expected ways.c -O2 | head -n 3 | found)"
else
	skip "clang, ThinLTO and DWARF64" "needs clang and lld"
fi

gcc -O2 -g -gsplit-dwarf "${flags[@]}" -o program "$WAYS/ways.c"
rm ./*.dwo
frame=none every_instruction program | report
matches "without its .dwo, one line says why" "^# No names for .*program: .*\.dwo" "$(cat errors)"

gcc -O2 -g -gz "${flags[@]}" -o program "$WAYS/ways.c"
frame=none every_instruction program >script
printf '\377' | dd of=program bs=1 conv=notrunc status=none \
	seek=$((0x$(readelf -SW program | sed -nE 's/.*\.debug_info +PROGBITS +\w+ (\w+).*/\1/p')))
report <script
matches "so does an unknown compression" "^# No names for .*program: libdw can't" "$(cat errors)"

# exported FIELD: of each sample, in order.
exported()
{
	"$BUILD/tests/mkdata" perf.data && perf mem export -i perf.data --json 2>errors | jq -r "$1" | xargs
}

# The first instruction in function $2 of file $1 that matches $3.
first_in()
{
	instruction "$1" $((BASE + 0x$( (nm "$1"; nm -D "$1") 2>/dev/null |
		awk -v name="$2" '$3 ~ "^" name "(@|$)" { print $1; exit }'))) "$3"
}

locking()
{
	local libc=$((2 * BASE))

	load program
	BASE=$libc load libc.so.6 | grep libc.so
	write 1 "$(BASE=$libc first_in libc.so.6 pthread_mutex_lock 'mov +0x10\(%rdi|ldr')" \
		$((SEGMENT + 16))
}

copy_libc
gcc -O2 -g "${flags[@]}" -o program "$WAYS/handed.c"
add=$(first_in program run 'lock|ldadd')
equal "a thread's argument has its members" "*stats.rx *stats.tx" \
	"$({ load program; write 1 "$add" $SEGMENT; write 2 "$add" $((SEGMENT + 8)); } |
		exported '.object + "." + .member')"
matches "perf mem report has them after the address" "0x0*100008 stats->tx" \
	"$(perf mem report --stdio 2>&1)"
equal "a lock that only one array can have" "item_locks[] pthread_mutex_t" \
	"$(locking | exported '.object, .type')"
gcc -O2 -g -DUNKNOWN_LOCK "${flags[@]}" -o program "$WAYS/handed.c"
equal "but not if it may be another" "pthread_mutex_t pthread_mutex_t" \
	"$(locking | exported '.object, .type')"

if GOCACHE=${GOCACHE:-$BUILD/go-cache} go build -buildmode=pie -o program "$WAYS/ways.go" 2>errors; then
	has_names Go ways.go -O2
	add=$(instruction program "$(symbol program 'sync.(*rlocker).Lock')" 'lock|ldadd')
	{
		load program
		for _ in {1..9}; do
			write 1 "$add" $((SEGMENT + 16)) "exact cpu=0"
			write 2 "$add" $((SEGMENT + 40)) "exact cpu=1"
		done
	} | report
	matches "Go: neighbouring locks are in the only array of them" \
		"element of main.stripes .*\(ways.go:$(grep -n '^type stripes' "$WAYS/ways.go" | cut -d: -f1)\)" \
		"$(perf mem share --json 2>errors | jq -r '.findings[0].fix')"
else
	skip Go "needs go"
fi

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
		"Stats[50000].hits, Stats[50003].misses, Table.counts[50002], Table.counts[7], global[50000].misses, longs[50001]" \
		"$(jq -r '[.[].accesses[] | select(.function // "" | test("^(bump|miss)")).variable |
			values] | unique | join(", ")' share.json)"
done
