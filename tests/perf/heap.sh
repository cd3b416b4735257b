#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record --heap, on programs that say which block each of their page faults is in.

# shellcheck source=tests/lib/heap.sh
. "$(dirname "$0")/../lib/heap.sh"

C=$BUILD/tests/heap-workload CXX=$BUILD/tests/heap-workload-c++
JEMALLOC=libjemalloc.so.2 TCMALLOC=libtcmalloc_minimal.so.4
export PLUGIN=$BUILD/tests/heap-plugin.so

# How many objects the file has of that size or more, and how many lineages.
count_objects()
{
	"$BUILD/tests/heap-objects" <perf.data |
		awk -v size="$1" '$3 >= size { all++; distinct += !seen[$5]++ } END { print all, distinct }'
}

site_names()
{
	perf report --stdio -q -F alloc_site
}

big=$((4 * $(getconf PAGESIZE)))

for allocator in glibc: jemalloc:$JEMALLOC tcmalloc:$TCMALLOC; do
	name=${allocator%:*}
	export LD_PRELOAD=${allocator#*:}
	follows "$name: the malloc family, and wrappers of it" -- "$C" family
	[ -z "$LD_PRELOAD" ] ||
		matches "$name: it was in use" "lib$name" "$(perf script --show-mmap-events)"
	follows "$name: C++'s operators and containers" -- "$CXX"
	follows "$name: the allocator's own functions, and no name after a free" -- "$C" own_functions
	follows "$name: threads" -- "$C" threads
	follows "$name: fork and exec" -- "$C" children
	follows "$name: realloc keeps the site, also if it fails" -- "$C" resize
	equal "$name: and the object" 1 "$("$BUILD/tests/heap-objects" <perf.data |
		awk -v big=$big '$3 % big == 0 { print $5 }' | sort -u | wc -l)"
	record_heap -- "$C" layout
	agree "$name: no object moves, and the program sees no difference" "$("$C" layout)" "$(<truth)"
done
unset LD_PRELOAD

follows "a block that is handed out again has its new site, and none once it is unmapped" -- "$C" reuse
equal "and is another object each time" "101 101" "$(count_objects $big)"
follows "stacks that differ only far from malloc() are told apart" -- "$C" siblings
follows "C++ without optimization" -- "$BUILD/tests/heap-workload-O0"
follows "C++ in a plugin of a C program, with a failing new" -- "$C" plugin
cp "$C" replaced
record_heap -- ./replaced family
cp "$BUILD/tests/heap-workload-O0" replaced
only "a binary that was overwritten gives no line" 'replaced' '\.cc?:[0-9]' "$(site_names 2>/dev/null)"
follows "behind a shell" -- sh -c "$C family; exec $C reuse"

record_heap -- "$CXX"
matches "a site has its function" '^ *Server::start \(heap-workload\.cc:[0-9]+\)' "$(site_names)"
matches "perf mem report has the key too" 'Server::start' "$(perf mem report --stdio --sort alloc_site)"
perf mem pages --json >pages.json 2>log
check "the reader names as many samples as were touched, or more" \
	jq -e ".heap_samples | .named >= $(wc -l <truth) and .doubted == 0" pages.json

record_heap --phys-data -- "$C" reuse
if [ "$(id -u)" = 0 ]; then
	perf mem export --json 2>log >rows.json
	agree "the reader gives each touch its size, offset and line" \
		"$(while read -r _ address start size _ line; do
			((!size)) || echo "$address $size $((address - start)) heap-workload.c:$line"
		done <truth | sort)" \
		"$(jq -r 'select(.symbol == "touch_page" and .alloc_site) |
			"\(.vaddr) \(.alloc_size) \(.alloc_offset) \(.alloc_srcline)"' rows.json | sort)"
	equal "and an identity of its own" 101 \
		"$(jq 'select(.symbol == "touch_page") | .alloc_id | values' rows.json | sort -u | wc -l)"
	lacks "the library's own accesses are left out" libperf-heap "$(jq .dso rows.json)"
else
	skip "the reader gives each touch its size, offset and line" "export needs physical addresses"
fi

strip -g -o no-lines "$C"
record_heap -- ./no-lines family
only "without lines, a site is the function that called the wrapper" \
	'family\+0x' 'libc|libperf' "$(PERF_BUILDID_DIR=$PWD/none site_names | grep -v 'no object')"

record_heap -- "$C" churn
equal "200,000 blocks come and go around a touched one" "" "$(wrong_sites)"
check "and the file does not grow with them" test "$(count_objects 0 | cut -d' ' -f1)" -lt 100

# peak SCENARIO: the most memory that perf or the program had, in MiB
peak()
{
	command time -f %M -o peak perf mem record --heap -e faults -U -N --no-bpf-event -- "$C" "$1" \
		>truth 2>log
	echo $(($(<peak) / 1024))
}

# Copies would take over 1,000 MiB.
check "100 children of 200,000 blocks share their parent's" test $(($(peak forks) - $(peak family))) -lt 100
record_heap -m 4M -- "$C" forks
equal "and each has the block that the one before freed" "" "$(wrong_sites; wrong_objects)"

perf mem record -q --heap -e ticks -F 2000 -N -o perf.data -- "$C" take_turns
agree "ticks: two sites that take turns at one address are told apart" "$TURNS" "$(turns)"

# Ways to write the file
record_heap -z -- "$C" reuse
equal "compressed" "" "$(wrong_sites; wrong_objects)"
record_heap --threads -- "$C" children
equal "as a directory" "" "$(wrong_sites)"
record_heap -m 1 -- "$C" slow_reuse
check "with records that wrap around the ring buffer, the file is sound" perf report --stats
wrong_sites >wrong 2>log
equal "and no site is wrong" "" "$(grep -v 'at:$' wrong)"
check "though some samples may be lost, others have theirs" test "$(wc -l <wrong)" -lt "$(wc -l <truth)"
perf mem record --heap -e faults -U -o - -- sh -c "$C reuse >truth" 2>log >perf.data
equal "through a pipe" "" "$(wrong_sites -i <(cat perf.data); wrong_objects)"
perf inject -b -i perf.data -o injected.data
equal "after perf inject" "" "$(wrong_sites -i injected.data)"
record_heap --aio -- "$C" family
equal "with --aio" "" "$(wrong_sites)"
perf c2c record --heap -e faults -u -- "$C" family >truth 2>log
equal "perf c2c record" "" "$(wrong_sites)"
perf record --heap -e faults:u -c 1 -- "$C" family >truth 2>log
equal "perf record, without -d" "" "$(wrong_sites)"

mkdir switched
record_heap --switch-output=signal -o switched/data -- "$C" switch_file
check "an object is written again to the next file of --switch-output" test "$(
	for file in switched/data.*; do "$BUILD/tests/heap-objects" <"$file"; done |
		grep -c " $big ")" = 2

# samples PERF FORMAT: those of a file, of a pipe or with -z
samples()
{
	if [ "$2" = pipe ]; then "$1" script -F tid,ip,addr -i - < <(cat pipe); else
		"$1" script -F tid,ip,addr -i "$2"; fi | awk '{ print $1, $2, $3 }'
}

record_heap -o file -- "$C" children
record_heap -z -o compressed -- "$C" children
perf mem record -q --heap -e faults -U -N --no-bpf-event -o - -- "$C" children 2>log >pipe
for stock in "$BUILD/stock/bin/perf" /usr/bin/perf; do
	for format in file compressed pipe; do
		[ "$stock" != /usr/bin/perf ] || old_perf_knows $format "perf 6.1 finds the same samples" ||
			continue
		if [ -x "$stock" ]; then
			agree "$("$stock" --version) finds the same samples: $format" \
				"$(samples perf $format)" "$(samples "$stock" $format)"
		else
			skip "unpatched perf finds the same samples: $format" "no $stock"
		fi
	done
done

# A perf that is stopped, or killed
record_heap --per-thread -m 4M -- "$C" stalled
equal "a block whose free was dropped has no site, and one that was left alone keeps it" "" \
	"$(wrong_sites)"
matches "perf record tells of it" '--heap missed [0-9]+ allocations and frees.* [1-9][0-9]* samples' "$(<log)"
matches "and so do the reports" '^# --heap missed [0-9]+' "$(perf mem pages --stdio)"

agree "the program and its children run on when perf is killed" "$("$C" layout)" \
	"$(perf record -q --heap -e faults:u -o killed.data -- "$C" orphaned 2>&1)"

sleep 60 &
disown
check "with --pid, it records" record_heap --pid $! -- sleep 0.1
kill $!
matches "and says that it does so without objects" 'already running. Recording without heap' "$(<log)"
refuses "the sort key then names the option" 'no heap objects. Record with --heap' site_names
refuses "--no-timestamp is refused" 'needs the time' perf record --heap --no-timestamp -e faults:u true
refuses "so is a clock that may step" 'never steps' perf record --heap -k realtime -e faults:u true
