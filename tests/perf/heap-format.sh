#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The heap objects in a perf.data: sound, damaged and kept ones, and the recorder against a model.

# shellcheck source=tests/lib/heap.sh
. "$(dirname "$0")/../lib/heap.sh"

SECOND=1000000000

# construct [OPTION...] <SCRIPT: a process with object 0 at 0x10000, from the code at /bin/app+0x10
construct()
{
	{
		echo "comm app exec"
		echo "mmap /bin/app start=0x400000 prot=rx"
		echo "mmap [heap] start=0x10000 len=1M"
		heap_process 100 $SECOND
		heap_stack 0x400010
		heap_stack 0x400020
		heap_object 0 0 0x10000 64 $((2 * SECOND)) 100 1
		cat
	} | "$BUILD/tests/mkdata" "$@" perf.data
}

# at SECONDS ADDRESS [KEY...]
at()
{
	echo "sample time=$(($1 * SECOND)) addr=$2 phys=$2 ${*:3}"
}

sites()
{
	perf report --stdio -q -F sample,alloc_site | awk 'NF { print $1, $2 }' | sort -k2 | paste -sd,
}

named()
{
	perf mem pages --json | jq .heap_samples.named
}

# finds NAME SITES NAMED: perf report and the reader of perf mem agree.
finds()
{
	equal "$1" "$2; $3" "$(sites); $(named)"
}

construct < <(at 3 0xffff; at 3 0x10000; at 3 0x1003f; at 3 0x10040)
finds "an object has its first and last byte, and no more" "2 [no,2 app+0x10" 2

for format in "" --pipe --swap "--pipe --swap" --threads=2; do
	rm -rf perf.data
	# shellcheck disable=SC2086 # a list
	construct $format < <(
		heap_end 0 $((4 * SECOND))
		heap_object 0 1 0x10010 16 $((6 * SECOND)) 100 2
		at 2 0x10010; at 3 0x10010; at 4 0x10010; at 5 0x10010; at 7 0x10010; at 8 0x10010)
	finds "it holds between its allocation and its free ${format:---file}" \
		"3 [no,1 app+0x10,2 app+0x20" 3
done
rm -rf perf.data

construct < <(heap_object 0 1 0x10020 8 $((4 * SECOND)) 100 2; at 3 0x10000; at 5 0x10000)
finds "a younger object in its place ends it" "1 [no,1 app+0x10" 1

construct < <(heap_process_end 0 $((4 * SECOND)); at 3 0x10000; at 3 0x10000 pid=7; at 5 0x10000)
finds "it is not another process's, nor the next program's" "2 [no,1 app+0x10" 1

construct < <(echo "mmap /bin/other start=0x400000 prot=rx time=$((3 * SECOND))"; at 4 0x10000)
finds "code that came after the allocation is not its site" "1 unknown" 1

construct < <(heap_object 0 $NO_STACK 0x20000 8 $((2 * SECOND)) 100 2; at 3 0x20000)
finds "without a stack, the site is unknown" "1 unknown" 1

construct < <(heap_entry 99 1 2 3; heap_object 0 1 0x20000 8 $((2 * SECOND)) 100 2 7 7; at 3 0x20000)
finds "unknown kinds and further words are skipped" "1 app+0x20" 1

# rejects NAME MESSAGE LINE
rejects()
{
	construct < <(echo "$3"; at 3 0x10000)
	refuses "$1: perf report fails" "$2" perf report --stdio -s alloc_site
	refuses "$1: perf mem fails" "$2" perf mem pages --json
	equal "$1: and reports the samples without objects" "1 0" \
		"$(perf mem pages --json 2>errors | jq -r '"\(.samples) \(.heap_samples.named)"')"
}

rejects "a newer version" 'need a newer perf' "$(heap_record 2)"
rejects "no version" damaged "$(heap_record)"
rejects "an entry past the record's end" damaged "$(heap_record 1 $((9 << 32 | 3)) 0)"
rejects "a short entry" damaged "$(heap_object 0 0)"
rejects "an unknown process" damaged "$(heap_object 1 0 0x20000 8 1 100 2)"
rejects "an unknown stack" damaged "$(heap_object 0 2 0x20000 8 1 100 2)"
rejects "an object that wraps" damaged "$(heap_object 0 0 0x20000 $NO_STACK 1 100 2)"
rejects "the end of an unknown object" damaged "$(heap_end 1 1)"

# perf record --heap -e faults:u -c 1 -B --no-bpf-event -z, of "heap-workload resize"
install -m 644 "$ROOT/tests/perf/heap/version-1.data" perf.data
matches "a recording in version 1 keeps its objects" '(^|,)8 heap-workload\+0x[0-9a-f]+' "$(sites)"

check "the recorder and the store agree with a model" "$BUILD/tests/heap-model" exact 1 30
check "also when the samples are SPE packets" "$BUILD/tests/heap-model" spe 1 10
check "and name nothing wrongly when messages are dropped" "$BUILD/tests/heap-model" drops 1 30
