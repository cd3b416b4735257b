#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recording page faults on this machine's own kernel, and the fields' way through perf.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# perf would take a pipe here for the recording.
exec </dev/null

quick=(-o perf.data -N -B --no-bpf-event)

if ! perf record -q "${quick[@]}" -e minor-faults --phys-data true 2>/dev/null; then
	skip "recording" "this user may not record physical addresses"
	exit
fi

# Each sample's period, address, physical address and page size
fields()
{
	perf script -F period,addr,phys_addr,data_page_size "$@" 2>&1 | awk '{ $1 = $1; print }'
}

# whole NAME FIELDS: over 20 samples have a frame, and each agrees with its address
whole()
{
	equal "$1" whole "$(awk '$3 != 0 { known++ }
		NF != 4 || $1 != 1 || ($3 != 0 && (substr($2, length($2) - 2) != substr($3, length($3) - 2) ||
			$4 !~ /^[0-9]+[KM]$/)) { print }
		END { if (known > 20) print "whole" }' <<<"$2")"
}

attr()
{
	perf evlist -v 2>&1 | head -n 1
}

matches "the recorder says that faults are first touches" 'first touches, not accesses' \
	"$(perf mem --phys-addr record -e faults --page-size "${quick[@]}" true 2>&1)"
equal "they are minor and major faults" "minor-faults major-faults" "$(perf evlist | xargs)"
matches "every one, with all the fields" ': 1, sample_type: .*ADDR.*CPU\|PERIOD\|DATA_SRC\|PHYS_ADDR\|DATA_PAGE_SIZE' "$(attr)"
recorded=$(fields)
whole "perf script shows the fields" "$recorded"
count=$(wc -l <<<"$recorded")
equal "perf report -D shows them" "$count $count $count" "$(perf report -D 2>&1 |
	awk '/SAMPLE.* period: 1 / { a++ } / phys_addr: 0x/ { b++ } / data page size: / { c++ } END { print a, b, c }')"
matches "the report says that they are first touches" '^# Page faults are first touches' "$(perf mem report 2>&1)"

perf inject -b -i perf.data -o injected.data 2>/dev/null
agree "they survive perf inject" "$recorded" "$(fields -i injected.data)"
agree "also into a pipe" "$recorded" "$(perf inject -i perf.data -o - 2>/dev/null | fields -i -)"

record=(perf mem record -q -e faults --phys-addr --page-size "${quick[@]}")
whole "and pipe mode" "$("${record[@]}" -o - true | fields -i -)"
whole "and perf inject in a pipe" "$("${record[@]}" -o - true | perf inject -b | fields -i -)"
"${record[@]}" -z true
whole "and -z" "$(fields)"
matches "a pipe reaches the dump" '^[0-9]+,[0-9]+,[0-9]+,0x[0-9a-f]+,0x[0-9a-f]+,0x[0-9a-f]+,4K,' \
	"$("${record[@]}" -z -o - true | perf mem --phys-addr --page-size report -D -x, 2>&1)"

perf mem record -q -e faults "${quick[@]}" -c 10 true
matches "the CPU is always recorded, and -c is obeyed" ': 10, sample_type: [A-Z|]*CPU\|DATA_SRC,' "$(attr)"
# perf 7.3 has options of their own for the first two, and records build ids in place of inodes.
for options in "--phys-data" "--phys-data -e faults --heap" "-e ticks"; do
	# shellcheck disable=SC2086 # several options
	perf record -q "${quick[@]}" $options true
	only "perf record $options has data sources, data mappings and their inodes" \
		'DATA_SRC.*mmap_data: 1' 'build_id: 1' "$(perf evlist -v 2>&1 | xargs)"
done
perf mem record -q -e faults "${quick[@]}" --buildid-mmap true
matches "or build ids, if asked" 'build_id: 1' "$(perf evlist -v 2>&1)"

perf c2c record -q -e faults "${quick[@]}" true
matches "perf c2c reads its recording" 'Total records +: +[1-9]' "$(perf c2c report --stdio 2>&1)"

for tool in mem c2c; do
	matches "perf $tool names an option that it takes from the command" "'-v' is taken.* -- before true" \
		"$(perf $tool record -e faults "${quick[@]}" true a -v b 2>&1)"
done
only "but takes none after --" Captured "is taken" \
	"$(perf mem record -e faults "${quick[@]}" -- true -v -- b 2>&1)"

perf mem record -q -e '{minor-faults,major-faults,cpu-clock}:S' "${quick[@]}" -c 1 true
agree "the dump has one row for a sample that carries a group's counters" \
	"$(perf report -D 2>&1 | grep -c "PERF_RECORD_SAMPLE(" | grep -vx 0)" \
	"$(perf mem report -D 2>/dev/null | grep -vc "^#")"

# The target faults when it is told to, and answers when it has.
mkfifo go finished
bash -c 'read -r <go; printf -v text "%4000000s" ""; echo >finished' &
target=$!
matches "-p with a process id says that it attaches" "^Attaching to process $target" \
	"$(timeout 300 perf mem record -e faults -p $target "${quick[@]}" -o attached.data -- \
		sh -c 'echo >go; cat finished' 2>&1)"
kill %1 2>/dev/null
equal "and samples that process" $target "$(perf script -i attached.data -F pid | sort -u | xargs)"
refuses "a process that is not there" 'No such process' perf mem record -p 99999999
