#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record --heap, on programs that say which block each of their page faults is in.

# shellcheck source=tests/lib/heap.sh
. "$(dirname "$0")/../lib/heap.sh"

C=$BUILD/tests/heap-workload CXX=$BUILD/tests/heap-workload-c++
JEMALLOC=libjemalloc.so.2 TCMALLOC=libtcmalloc_minimal.so.4
export PLUGIN=$BUILD/tests/heap-plugin.so

# record [OPTION...] -- COMMAND...: leaves perf.data, the command's output in truth, and log.
record()
{
	rm -rf perf.data
	perf mem record --heap -e faults -U -N --page-size --no-bpf-event "$@" >truth 2>log
}

# Prints "PID ADDRESS LINE" for each sampled address; the line is 0 if it has no object.
sites()
{
	perf report --stdio -q --no-children -t '|' -F pid,symbol_daddr,alloc_site "$@" | awk -F'|' '
		NF == 3 {
			address = $2
			sub(/.*0x0*/, "0x", address)
			sub(/ .*/, "", address)
			line = $3 ~ /no object/ ? 0 : $3
			sub(/.*heap-workload\.cc?:/, "", line)
			sub(/\) *$/, "", line)
			print $1 + 0, address, line
		}'
}

# Prints the touches that the report does not put at their line. A thread's own are under its tid.
wrong_sites()
{
	sites "$@" | awk '
		FILENAME == "-" { got[$1, $2] = got[$1, $2] " " $3; next }
		{ touches++; said = (($1, $2) in got ? got[$1, $2] : got[$5, $2]) }
		said != " " $6 { print "touch " $2 " of line " $6 " is at:" said }
		END { if (!touches) print "no touches" }' - truth
}

# Prints the touched blocks that the file lacks, or has with other bounds or another thread.
wrong_objects()
{
	"$BUILD/tests/heap-objects" <perf.data | awk '
		FILENAME == "-" { has[$1, $2, $3, $4]; next }
		$4 > 0 && !(($1, $3, $4, $5) in has) { print "no object for:", $0 }' - truth
}

# follows NAME [OPTION...] -- COMMAND...
follows()
{
	if record "${@:2}"; then
		equal "$1" "" "$(wrong_sites; wrong_objects; grep -e --heap log)"
	else
		fail "$1" "$(<log)"
	fi
}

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
	follows "$name: threads" -- "$C" threads
	follows "$name: fork and exec" -- "$C" children
	follows "$name: realloc keeps the site, also if it fails" -- "$C" resize
	equal "$name: and the object" 1 "$("$BUILD/tests/heap-objects" <perf.data |
		awk -v big=$big '$3 % big == 0 { print $5 }' | sort -u | wc -l)"
	record -- "$C" layout
	agree "$name: no object moves, and the program sees no difference" "$("$C" layout)" "$(<truth)"
done
unset LD_PRELOAD

follows "a block that is handed out again has its new site, and none once it is unmapped" -- "$C" reuse
equal "and is another object each time" "101 101" "$(count_objects $big)"
follows "C++ without optimization" -- "$BUILD/tests/heap-workload-O0"
follows "C++ in a plugin of a C program, with a failing new" -- "$C" plugin
follows "behind a shell" -- sh -c "$C family; exec $C reuse"

record -- "$CXX"
matches "a site has its function" '^ *Server::start \(heap-workload\.cc:[0-9]+\)' "$(site_names)"
matches "perf mem report has the key too" 'Server::start' "$(perf mem report --stdio --sort alloc_site)"
perf mem pages --json >pages.json 2>log
check "the reader names as many samples as were touched, or more" \
	jq -e ".heap_samples | .named >= $(wc -l <truth) and .doubted == 0" pages.json

record --phys-data -- "$C" reuse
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
record -- ./no-lines family
only "without lines, a site is the function that called the wrapper" \
	'family\+0x' 'libc|libperf' "$(PERF_BUILDID_DIR=$PWD/none site_names | grep -v 'no object')"

record -- "$C" churn
equal "200,000 blocks come and go around a touched one" "" "$(wrong_sites)"
check "and the file does not grow with them" test "$(count_objects 0 | cut -d' ' -f1)" -lt 100

perf mem record -q --heap -e ticks -F 2000 -N -o perf.data -- "$C" take_turns
agree "ticks: two sites that take turns at one address are told apart" "$TURNS" "$(turns)"

# Ways to write the file
record -z -- "$C" reuse
equal "compressed" "" "$(wrong_sites; wrong_objects)"
record --threads -- "$C" children
equal "as a directory" "" "$(wrong_sites)"
record -m 1 -- "$C" slow_reuse
check "with records that wrap around the ring buffer, the file is sound" perf report --stats
equal "and no site is wrong" "" "$(wrong_sites 2>log | grep -v 'at:$')"
perf mem record --heap -e faults -U -o - -- sh -c "$C reuse >truth" 2>log >perf.data
equal "through a pipe" "" "$(wrong_sites -i <(cat perf.data); wrong_objects)"
perf inject -b -i perf.data -o injected.data
equal "after perf inject" "" "$(wrong_sites -i injected.data)"
record --aio -- "$C" family
equal "with --aio" "" "$(wrong_sites)"
perf c2c record --heap -e faults -u -- "$C" family >truth 2>log
equal "perf c2c record" "" "$(wrong_sites)"
perf record --heap -e faults:u -c 1 -- "$C" family >truth 2>log
equal "perf record, without -d" "" "$(wrong_sites)"

mkdir switched
record --switch-output=signal -o switched/data -- "$C" switch_file
check "an object is written again to the next file of --switch-output" test "$(
	for file in switched/data.*; do "$BUILD/tests/heap-objects" <"$file"; done |
		grep -c " $big ")" = 2

# samples PERF FORMAT: those of a file, of a pipe or with -z
samples()
{
	if [ "$2" = pipe ]; then "$1" script -F tid,ip,addr -i - < <(cat pipe); else
		"$1" script -F tid,ip,addr -i "$2"; fi | awk '{ print $1, $2, $3 }'
}

record -o file -- "$C" children
record -z -o compressed -- "$C" children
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
record --per-thread -m 4M -- "$C" stalled
equal "a block whose free was dropped has no site, and one that was left alone keeps it" "" \
	"$(wrong_sites)"
matches "perf record tells of it" '--heap missed [0-9]+ allocations and frees.* [1-9][0-9]* samples' "$(<log)"
matches "and so do the reports" '^# --heap missed [0-9]+' "$(perf mem pages --stdio)"

agree "the program and its children run on when perf is killed" "$("$C" layout)" \
	"$(perf record -q --heap -e faults:u -o killed.data -- "$C" orphaned 2>&1)"

gcc -O1 -g -fsanitize=address -o sanitized -x c - <<<'int main(void) { return 42; }'
record -- ./sanitized
equal "a program with AddressSanitizer runs" 42 $?

# As an ordinary user, with a copy of perf and nothing beside it
if [ "$(id -u)" != 0 ]; then
	follows "an ordinary user" -- "$C" children
elif [ "$(</proc/sys/kernel/perf_event_paranoid)" -gt 2 ]; then
	skip "an ordinary user" "perf_event_paranoid allows them nothing"
else
	chmod 755 . && mkdir -m 777 home && cp "$(command -v perf)" "$C" home
	(cd home && HOME=$PWD setpriv --reuid=65534 --regid=65534 --clear-groups \
		./perf mem record --heap -e faults -N -- ./heap-workload children) >truth 2>log
	equal "an ordinary user" "" "$(wrong_sites -f -i home/perf.data)"

	install -m 4755 -o 65534 "$C" setuid
	record -- ./setuid layout
	matches "a setuid program gets a message" "can't see .*setuid.* is setuid" "$(<log)"
fi

# Where it can't work
gcc -static -o static -x c - <<<'int main(void) { return 0; }'
check "a static program is recorded" record -- ./static
equal "with one message" "--heap can't see the allocations of ./static, which is linked statically. Recording without them." \
	"$(grep -e --heap log)"
record -- sh -c './static; env -i /bin/true; :'
matches "children that are not traced are named" 'did not see the allocations of static, true: ' "$(<log)"
gcc -o own-malloc -x c - <<<'void *malloc(unsigned long size) { return 0; } int main(void) { return 0; }'
record -- ./own-malloc
matches "so is a program with its own malloc" 'own-malloc: malloc\(\) is built into' "$(<log)"

sleep 60 &
disown
check "with --pid, it records" record --pid $! -- sleep 0.1
kill $!
matches "and says that it does so without objects" 'already running. Recording without heap' "$(<log)"
refuses "the sort key then names the option" 'no heap objects. Record with --heap' site_names
refuses "--no-timestamp is refused" 'needs the time' perf record --heap --no-timestamp -e faults:u true
refuses "so is a clock that may step" 'never steps' perf record --heap -k realtime -e faults:u true
