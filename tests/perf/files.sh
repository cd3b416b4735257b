#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The files that users bring: newer, foreign, piped, unfinished and truncated.

# shellcheck source=tests/lib/views.sh
. "$(dirname "$0")/../lib/views.sh"

SAMPLES=60 SAMPLE_SIZE=88
ALL_VIEWS="$MEM_VIEWS plain script c2c"
# The nodes of a machine are described at the end of its recording.
LAYOUT_FREE_VIEWS=${ALL_VIEWS/nodes /}

machine="node 0 cpus=0-1 blocks=0-7
	node 2 cpus=2-3 blocks=8-71"
tasks="comm server pid=100 exec
	mmap /dev/shm/ring pid=100 start=0x10000 len=64K dev=0:1 ino=7 shared
	mmap //anon pid=100 start=0x40000000 len=2M
	fork pid=100 tid=101
	fork pid=200 ppid=100
	comm client pid=200"
samples="set ip=0x401000 weight=30
	sample pid=100 tid=101 cpu=0 addr=0x10000 phys=0x5000 data_src=store,l1,hit repeat=20
	sample pid=200 cpu=2 addr=0x10008 phys=0x5008 data_src=load,l3,hit,hitm repeat=20
	sample pid=100 cpu=3 addr=0x40000000 phys=5G page_size=2M step=4K repeat=20"
workload=$(printf '%s\n' "$machine" "$tasks" "$samples")

# What perf 7.3 adds: features, and the metadata of BPF programs. Feature 40 is later still.
newer=$(printf '%s\n' "feature 33 u32=62 u32=0" "feature 34 u32=64" "feature 40 u64=1 u64=2" \
	"$machine" "$tasks" "raw 84 hex=$(printf %01040d 0)" "$samples")

# header_field OFFSET FILE
header_field()
{
	od -An -tu8 -j "$1" -N8 "$2" | tr -d ' '
}

data_end()
{
	echo $(($(header_field 40 "$1") + $(header_field 48 "$1")))
}

# fed VIEW FEED [OPTION...]: FEED is a command that writes standard input, or ":" for none.
fed()
{
	if [ "$2" = : ]; then view "$1" "${@:3}"; else view "$1" "${@:3}" < <($2); fi
}

# same NAME VIEWS FEED [OPTION...]: each view is that of the plain file, with nothing more to say.
same()
{
	local name problems=

	for name in $2; do
		fed "$name" "${@:3}" && cmp -s output "$name.output" &&
			sed "/$NO_CPU_COUNT/d" errors | cmp -s - "$name.errors" ||
			problems+="$name: $(head -n 3 errors; diff output "$name.output" | head -n 6)"$'\n'
	done
	verdict "$1" "$problems"
}

# salvages NAME VIEWS STATUS REGEX COUNT FEED [OPTION...]
salvages()
{
	local name status problems=

	for name in $2; do
		fed "$name" "${@:6}"
		status=$?
		[ "$status $(counted "$name")" = "$3 $5" ] && grep -aqE "$4" errors ||
			problems+="$name: status $status, $(counted "$name") samples: $(<errors)"$'\n'
	done
	verdict "$1" "$problems"
}

# all_refuse NAME REGEX FEED [OPTION...]
all_refuse()
{
	local name status problems=

	for name in $MEM_VIEWS plain script; do
		fed "$name" "${@:3}"
		status=$?
		((status && (status < 128 || status > 159))) && grep -aqE "$2" errors ||
			problems+="$name: status $status: $(<errors)"$'\n'
	done
	verdict "$1" "$problems"
}

test_plain()
{
	local name

	mkdata plain.data <<<"$workload"
	for name in $ALL_VIEWS; do
		view "$name" -i plain.data
		equal "$name counts a plain file's samples" "0 $SAMPLES" "$? $(counted "$name")"
		mv output "$name.output"
		mv errors "$name.errors"
	done
}

# same_as_written NAME VIEWS SCRIPT MKDATA_OPTION...
same_as_written()
{
	mkdata "${@:4}" perf.data <<<"$3"
	same "$1" "$2" :
}

test_formats()
{
	local streams=${ALL_VIEWS/ c2c/}

	same_as_written "perf 7.3" "$ALL_VIEWS" "$newer" --attr-size=144
	same_as_written "perf 7.3, -z" "$ALL_VIEWS" "$newer" --attr-size=144 --compress=83
	same_as_written "perf 7.3, a stream" "$streams" "$newer" --attr-size=144 --pipe
	same_as_written "perf 7.3, --threads -z" "dump share plain" "$newer" --attr-size=144 \
		--threads=3 --compress=83
	same_as_written "a perf after 7.3" "dump share plain" "$newer" --attr-size=152
	same_as_written "an older perf's stream" "dump export plain" "$workload" --attr-size=112 --pipe
	same_as_written "the other byte order" "$ALL_VIEWS" "$workload" --swap
	same_as_written "the other byte order, perf 7.3, a -z stream" "$streams" "$newer" --swap \
		--attr-size=144 --pipe --compress=83
	same_as_written "a 32-bit perf" "$ALL_VIEWS" "$workload" --32bit

	mkdata --swap --32bit perf.data <<<"$tasks"$'\n'"$samples"
	same "a 32-bit perf of the other byte order" "dump pages plain" :

	# A BPF program's symbol and its load, whose ids say which event parses them
	mkdata --swap perf.data <<<"event loads
		event stores
		raw 17 u64=0xffffffffc0000000 u32=64 u16=1 u16=0 name=bpf_prog sample_id event=1
		raw 18 u16=1 u16=0 u32=7 u64=0 sample_id event=1
		$workload"
	same "the other byte order, with two events and a BPF program" "dump pages" :

	mkdata --attr-size=144 --pipe --compress=83 stream.data <<<"$newer"
	perf inject -b -i stream.data -o perf.data
	same "perf inject turns perf 7.3's stream into a file" "dump nodes script" :
	salvages "which c2c reads" c2c 0 "No memory nodes" $SAMPLES :

	if have_recording zstd-perf-6.16.data "a real -z file of perf 6.16"; then
		equal "a real -z file of perf 6.16" 7 \
			"$(perf script -i zstd-perf-6.16.data -F ip 2>&1 | wc -l)"
	fi
}

test_mixed()
{
	mkdata perf.data <<<"event mem
		event cycles type=0 sample_type=ip,tid,time,cpu,period
		$workload
		sample event=1 repeat=5
		lost 35
		lost_samples 35"
	salvages "an event without addresses, and lost samples" "${MEM_VIEWS/heatmap /}" 0 \
		"lost 35.00%" $((SAMPLES + 5)) :
	salvages "which the heatmap leaves out" heatmap 0 "5  other_event" $SAMPLES :
	view pages
	equal "a loss that is recorded twice counts once" 35 "$(jq .lost output)"

	mkdata --32bit perf.data <<<"arch i686
		mmap [kernel.kallsyms]_text kernel start=0xc1000000 len=8M prot=rx
		mmap //anon start=0xb7000000 len=2M
		sample ip=0x8048000 addr=0xb7000040 phys=0x140000040
		sample kernel ip=0xc1000100 addr=0xf6000040 phys=0x36000040"
	view export
	equal "a 32-bit kernel's addresses, and frames above 4 GiB" \
		"anon 0x140000040 kernel 0x36000040" "$(jq -r '.mapping_kind, .paddr' output | xargs)"
}

test_unknown()
{
	mkdata perf.data <<<"$workload"$'\n'"raw 22 u64=1 u64=0 sample_id"$'\n'"raw 90 u64=1"
	salvages "unknown records are skipped, and named" "dump share plain" 0 "type 90" $SAMPLES :

	mkdata perf.data <<<"feature 20 u32=99 u32=0"$'\n'"$workload"
	salvages "a feature of a newer version costs no other" nodes 0 CACHE $SAMPLES :
	mkdata --pipe perf.data <<<"feature 20 u32=99 u32=0"$'\n'"$workload"
	salvages "nor does it end a stream" "nodes plain" 0 CACHE $SAMPLES :

	mkdata perf.data <<<"event mem sample_type=default,0x4000000"$'\n'"$workload"
	all_refuse "an unknown sample field is refused by name" "sample_type bit 26" :
	mkdata --pipe perf.data <<<"event mem sample_type=default,0x4000000"$'\n'"$workload"
	all_refuse "also in a stream" "sample_type bit 26" :

	mkdata perf.data <<<"event mem sample_type=ip,0x1000"$'\n'"raw 9 misc=2 u64=1 u64=6 u64=0"
	refuses "unknown registers are refused by name" "register ABI 6" perf script

	mkdata perf.data <<<"event mem sample_type=addr,phys"$'\n'"raw 9 misc=2 u64=1"$'\n'round
	refuses "a sample that lacks a field is refused" "parse.* sample" perf script -F phys_addr
}

test_simpleperf()
{
	# Its kernel symbols, a piece of a long record, and the tracing data of an early version
	mkdata perf.data <<<"feature 128 u32=1 hex=00
		$machine
		raw 32769 hex=0102030405
		$tasks
		raw 32772 hex=01
		raw 66 u32=64 u64=0 u64=0
		$samples"
	salvages "simpleperf's records, of any size, are skipped" "$ALL_VIEWS" 0 simpleperf $SAMPLES :
	equal "with one warning" 1 "$(grep -c simpleperf errors)"
}

# tracing_data: the format of tracepoint 0, whose field is the 4 bytes that mkdata writes
tracing_data()
{
	local format="name: probe\nID: 0\nformat:\n\tfield:int common_type;\toffset:0;\tsize:4;\n\n"

	printf '%b' "$format"'\tfield:int x;\toffset:0;\tsize:4;\n\nprint fmt: "x is %d", REC->x\n' >format
	printf '\x17\x08\x44tracing0.6\0\0\x08\0\x10\0\0'
	printf '%s\0\1\0\0\0\0\0\0\0 ' header_page header_event
	printf '\0\0\0\0\1\0\0\0app\0\1\0\0\0%b\0\0\0\0\0\0\0' "\\x$(printf %x "$(wc -c <format)")"
	cat format
	head -c 16 /dev/zero
}

# traced_stream FILE: writes stream.data, with that file as its tracing data
traced_stream()
{
	truncate -s %8 "$1"
	mkdata --pipe stream.data <<<"$probe
		$machine
		raw 66 u32=$(wc -c <"$1") u32=0
		bytes file=$1
		$tasks
		$samples"
}

test_tracing_data()
{
	local probe="event probe type=2 config=0 sample_type=default,raw" size

	tracing_data >whole
	mkdata perf.data <<<"$probe"$'\n'"feature 1 file=whole"$'\n'"$workload"
	equal "a tracepoint has its fields" $SAMPLES "$(perf script | grep -c 'x is 0')"
	traced_stream whole
	equal "also in a stream" $SAMPLES "$(perf script -i <(cat stream.data) | grep -c 'x is 0')"
	equal "and after perf inject" $SAMPLES \
		"$(perf inject -i - <stream.data | perf script | grep -c 'x is 0')"

	mkdata perf.data <<<"${probe/=0/=8}"$'\n'"feature 1 file=whole"$'\n'"$workload"
	salvages "a tracepoint that is not in the tracing data" "dump plain script" 0 \
		"fields of probe" $SAMPLES :
	mkdata perf.data <<<"$probe"$'\n'"$workload"
	salvages "no tracing data at all" "dump plain script" 0 "fields of probe" $SAMPLES :
	equal "plain perf script shows the rest" $SAMPLES "$(perf script 2>errors | grep -c probe:)"

	# The parser gives up before it has set itself up, or after.
	for size in 2 24; do
		head -c $size whole >part
		mkdata perf.data <<<"$probe"$'\n'"feature 1 file=part"$'\n'"$workload"
		salvages "tracing data that can't be parsed after $size bytes" "$ALL_VIEWS" 0 \
			TRACING_DATA $SAMPLES :
	done
	traced_stream part
	salvages "in a stream" "dump share plain script" 0 TRACING_DATA $SAMPLES "cat stream.data"
	perf inject -i stream.data -o perf.data 2>errors
	view dump
	equal "which perf inject makes a file of" "0 $SAMPLES" "$? $(counted dump)"
}

test_overlapping_kernel_maps()
{
	local kernel="kernel prot=x" base=0xffffff80 name

	printf 'ffffff80%s T %s\n' 00400000 _text 00401000 first 00800000 _etext >kallsyms
	mkdata perf.data <<<"mmap [kernel.kallsyms] $kernel start=0 len=0xffffffffffffffff
		mmap /lib/modules/low.ko $kernel start=${base}00100000 len=64K
		mmap /lib/modules/low.ko $kernel start=${base}00100000 len=4K
		mmap /lib/modules/a.ko $kernel start=${base}00200000 len=64K
		mmap /lib/modules/high.ko $kernel start=${base}00900000 len=64K
		set kernel addr=0x1000 phys=0x5000
		sample ip=${base}00401008
		sample ip=${base}00100008
		sample ip=${base}00200008
		sample ip=${base}00900008
		sample ip=${base}00401008"
	equal "each address is in the innermost of the kernel's maps" \
		"first [low] [a] [high] first 0" \
		"$({ perf script --kallsyms=kallsyms -F ip,sym,dso 2>&1; echo "- $?"; } |
			tr -d '()' | awk '{ print $2 ~ /unknown/ ? $3 : $2 }' | xargs)"
	for name in $LAYOUT_FREE_VIEWS; do
		view "$name"
		equal "$name reads kernel maps that overlap and repeat" "0 5" "$? $(counted "$name")"
	done
}

test_plain_names()
{
	local name script="mmap $PWD/app start=0x400000 len=64K prot=rx"

	gcc -x c -nostdlib -static -no-pie -Wl,-e,g -o app - <<<"void g(void) {} void _Z1fi(void) {}"
	for name in g _Z1fi; do
		script+=$'\n'"sample ip=0x$(nm app | awk -v name=$name '$3 == name { print $1 }')"
	done
	mkdata perf.data <<<"$script"
	equal "a C symbol is not demangled as a type" "g f" \
		"$(perf script -F ip,sym | awk '{ sub(/\(.*/, "", $2); print $2 }' | xargs)"
}

test_standard_input()
{
	local views="$MEM_VIEWS plain script"

	rm -rf perf.data
	mkdata --pipe --compress=81 stream.data <<<"$workload"
	same "a -z stream on standard input, with no -i" "$views" "cat stream.data"
	same "a file piped to standard input" "$views" "cat plain.data"
	same "a file as standard input" plain : -i - <plain.data
	same "also with no -i" share : <plain.data
	refuses "c2c says that it can't read a stream" "perf inject" perf c2c report -i stream.data
	same "a stream from a named pipe" dump : -i <(cat stream.data)
	same "a file from a named pipe" share : -i <(cat plain.data)
	all_refuse "an empty pipe" "Standard input is empty" true
	TMPDIR=/nonexistent refuses "no room for a piped file" "Set TMPDIR" \
		perf script -i <(cat plain.data)
}

test_killed()
{
	local options

	for options in "" --compress=81 "--compress=83 --threads=3" --swap; do
		# shellcheck disable=SC2086 # a list
		mkdata --killed $options perf.data <<<"$workload"
		salvages "a killed recorder $options" "$LAYOUT_FREE_VIEWS" 0 unfinished $SAMPLES :
	done

	mkdata --killed perf.data <<<"$workload"
	salvages "and -C" "report dump share plain script" 0 unfinished $SAMPLES : -C 0-3
	refuses "nodes says what it lacks" "layout" perf mem nodes
	perf inject -i perf.data -o repaired.data 2>errors
	same "perf inject finishes the file" dump : -i repaired.data
	cp perf.data zeros.data
	truncate -s +4096 zeros.data
	salvages "killed, with zeros at the end" dump 0 "end at byte" $SAMPLES : -i zeros.data
	truncate -s -40 perf.data
	salvages "killed within a sample" "dump share script" 0 unfinished $((SAMPLES - 1)) :

	mkdata --killed perf.data <<<"event probe type=2 config=7 sample_type=default,raw"$'\n'"$workload"
	salvages "killed, with a tracepoint" "dump plain script" 0 unfinished $SAMPLES :
}

# kill_recorder OPTION...: the workload kills it, once it has written 64 KiB
kill_recorder()
{
	rm -rf perf.data
	# shellcheck disable=SC2016 # for the inner shell
	perf record -q -N --no-bpf-event -m 16 -e page-faults -c 1 -d --data-page-size "$@" -- sh -c '
		for i in $(seq 5000); do
			[ "$(du -sb perf.data | cut -f 1)" -lt 65536 ] || break
		done
		kill -9 $PPID'
} &>/dev/null

test_really_killed()
{
	local options name

	if ! perf record -q -N -B --no-bpf-event -o probe.data -e page-faults true 2>/dev/null; then
		skip "a real recorder, killed" "this user may not record"
		return
	fi
	for options in "" -z "--threads -z"; do
		name="a real recorder, killed $options"
		# shellcheck disable=SC2086 # a list
		kill_recorder $options
		view script -F addr
		if (($(counted script) > 300)); then
			salvages "$name" "pages plain" 0 unfinished "$(counted script)" :
		else
			fail "$name" "only $(counted script) samples" "$(<errors)"
		fi
	done
}

# cut_to SIZE FILE: the start of FILE becomes perf.data
cut_to()
{
	rm -rf perf.data
	head -c "$1" "$2" >perf.data
}

test_truncated_file()
{
	local end size status whole problems=

	end=$(data_end plain.data)
	cut_to 60 plain.data
	all_refuse "cut in the header" "truncated in its header" :
	cut_to $((end - 10 * SAMPLE_SIZE - 8)) plain.data
	salvages "cut in a sample" "$LAYOUT_FREE_VIEWS" 1 truncated $((SAMPLES - 11)) :
	cut_to $((end - 10 * SAMPLE_SIZE)) plain.data
	salvages "cut between samples" "dump share plain" 1 truncated $((SAMPLES - 10)) :
	cut_to $((end + 20)) plain.data
	salvages "cut in the table of features" "$LAYOUT_FREE_VIEWS" 1 truncated $SAMPLES :
	cut_to -1 plain.data
	salvages "cut in the last feature" "$LAYOUT_FREE_VIEWS" 1 truncated $SAMPLES :
	matches "the features before it are kept" "hostname : mkdata" \
		"$(perf report --header-only 2>&1)"

	for size in 1 8 15 16 103 104 140 $(seq 200 151 "$(stat -c %s plain.data)"); do
		cut_to "$size" plain.data
		view dump
		status=$?
		whole=$((SAMPLES - (size < end ? (end - size + SAMPLE_SIZE - 1) / SAMPLE_SIZE : 0)))
		((status == 1 || status == 255)) && grep -q truncated errors &&
			cmp -s <(grep -v '^#' output) \
				<(grep -v '^#' dump.output | head -n $((whole < 0 ? 0 : whole))) ||
			problems+="at $size: status $status, $(counted dump) samples: $(<errors)"$'\n'
	done
	verdict "cut anywhere" "$problems"

	cp plain.data perf.data
	dd if=/dev/zero of=perf.data bs=1 seek=$((end - 5 * SAMPLE_SIZE)) count=8 conv=notrunc status=none
	salvages "a damaged record" "dump share plain" 1 "damaged at byte" $((SAMPLES - 5)) :
	mkdata perf.data <<<"$workload"$'\n'"raw 10 u64=1"
	if [[ $(perf version) == *" 6.12."* ]]; then
		salvages "a record too short for its type" "dump share" 1 "type 10 and size 16" $SAMPLES :
	else
		salvages "a record too short for its type" "dump share" 0 "size 16 .*skipping" $SAMPLES :
	fi
}

test_truncated_others()
{
	local streams=${ALL_VIEWS/ c2c/} many count

	mkdata --pipe stream.data <<<"$workload"
	salvages "a cut pipe" "$streams" 1 truncated $((SAMPLES - 1)) "head -c -8 stream.data"
	salvages "cut in a record's header" dump 1 truncated $((SAMPLES - 1)) "head -c -85 stream.data"
	all_refuse "a pipe cut before its events" truncated "head -c 100 stream.data"

	mkdata --threads=4 perf.data <<<"$workload"
	truncate -s -100 perf.data/data.2
	salvages "a folder with one file cut" "$ALL_VIEWS" 1 "data.2 is truncated" $((SAMPLES - 2)) :
	mkdata --threads=4 perf.data <<<"$workload"
	truncate -s "$(data_end perf.data/data)" perf.data/data
	salvages "a folder whose features are cut" "dump share plain" 1 truncated $SAMPLES :

	# zstd packs 128 KiB into a block, so all but the last of the two blocks are whole.
	many="$tasks"$'\n'"sample addr=0x40000000 phys=1G step=64 repeat=2000"
	mkdata --compress=83 packed.data <<<"$many"
	cut_to $(($(data_end packed.data) - 16)) packed.data
	view dump
	count=$(counted dump)
	check "a cut -z file gives its whole blocks" test "$count" -gt 1400 -a "$count" -lt 1490
	salvages "in every view" "share export plain" 1 truncated "$count" :
	mkdata --compress=83 --pipe packed.data <<<"$many"
	salvages "and so does a cut -z stream" dump 1 truncated "$count" "head -c -16 packed.data"
}

test_truncated_trace()
{
	local words="process=100 cpu-buffer=0" i

	for i in 1 2 3 4; do
		words+=" pc=0x400100 context=100 load events=0x16 va=0x1000$i pa=0x8000$i time=$i"
	done
	"$BUILD/tests/mkspe" spe.data <<<"$words"
	cut_to $(($(grep -obUaP '\xb2\x04\x00\x01\x00' spe.data | sed 's/:.*//') + 3)) spe.data
	salvages "a cut SPE trace" "dump share export" 1 truncated 3 :
	"$BUILD/tests/mkspe" spe.data pipe <<<"$words"
	cut_to $(($(grep -obUaP '\xb2\x04\x00\x01\x00' spe.data | sed 's/:.*//') + 3)) spe.data
	salvages "a cut SPE stream" "dump share export" 1 truncated 3 "cat perf.data"
}

test_senseless()
{
	mkdata perf.data <<<"sample addr=0x1000 phys=0x1000 data_src=0x7ffff
		sample addr=0x1000 phys=0x1000 data_src=0x3807ffffffff"
	matches "a data source with every bit set" "unknown distance" "$(perf mem report --stdio 2>&1)"

	mkdata perf.data <<<"comm other pid=7 tid=120
		fork pid=120 ppid=120
		sample addr=0x1000 phys=0x1000"
	view dump
	equal "a thread that forks itself" "0 1" "$? $(counted dump)"

	refuses "a list of millions of CPUs" "[Ii]nvalid|CPU" \
		bash -c 'ulimit -t 10; exec perf mem pages -i plain.data -C 0-4000000'
}

test_plain
test_formats
test_mixed
test_unknown
test_simpleperf
test_tracing_data
test_overlapping_kernel_maps
test_plain_names
test_standard_input
test_killed
test_really_killed
test_truncated_file
test_truncated_others
test_truncated_trace
test_senseless
