#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem export and perf mem heatmap, on constructed recordings.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

# xpath EXPRESSION: of heatmap.svg, without the bother of its namespace
xpath()
{
	sed 's/ xmlns="[^"]*"//' heatmap.svg | xmllint --xpath "$1" - 2>&1
}

test_export()
{
	record <<<"event loads sample_type=default,callchain
		event cycles sample_type=ip,tid,time,period
		$machine
		feature 3 replace string=db7
		feature 29 u32=1 u32=1 u64=9000000000 u64=4000000000
		comm db exec
		mmap /bin/db start=4M prot=rx ino=1
		mmap /dev/shm/pool start=1G len=4M pgoff=8K dev=0:1 ino=7 shared
		sample tid=101 cpu=2 time=5000000007 ip=0x400010 addr=0x40000040 phys=0x100000040 \
			page_size=2M period=97 weight=310 callchain=user,0x400010,0x400200 \
			data_src=store,cxl,hit,hitm,locked,tlb_miss
		sample addr=0x40001000 phys=0 page_size=0 data_src=na
		sample addr=0 phys=0x123
		sample event=1 ip=0x400020"
	equal "a row has every field" "$(jq -cS . <<<'{
		"host": "db7", "event": "loads", "source": "hardware", "time": 5000000007,
		"wall_time": 10000000007, "cpu": 2, "cpu_node": 2, "pid": 100, "tid": 101, "comm": "db",
		"mode": "user", "ip": "0x400010", "symbol": null, "dso": "/bin/db",
		"vaddr": "0x40000040", "paddr": "0x100000040", "paddr_unknown": null,
		"page_size": 2097152, "code_page_size": null, "node": 5, "node_kind": "cxl",
		"tier": 22, "mapping": "/dev/shm/pool", "mapping_kind": "posix",
		"mapping_start": "0x40000000", "mapping_end": "0x40400000", "offset": "0x2040",
		"variable": null, "variable_offset": null, "period": 97, "weight": 310,
		"weight2": null, "weight3": null, "data_src": "0x1252800044", "op": "store",
		"level": "CXL hit", "snoop": "HitM", "tlb": "L2 miss", "locked": 1,
		"blocked": null, "cgroup": null, "transaction": null,
		"callchain": "0x400010 0x400200", "mapping_label": "/dev/shm/pool",
		"alloc_site": null, "alloc_function": null, "alloc_srcline": null, "alloc_id": null,
		"alloc_size": null, "alloc_offset": null, "object": "/dev/shm/pool", "type": null,
		"member": null, "type_offset": null }')" "$(json . export | head -n 1 | jq -cS .)"
	equal "every sample has a row, and address 0 is unknown" \
		'["0x100000040",null] [null,"unresolved"] [null,"bogus"] [null,"not_recorded"]' \
		"$(json '[.paddr, .paddr_unknown]' export | paste -sd' ')"
	equal "JSON has one line for each" 4 "$(perf mem export --json | wc -l)"
	equal "CSV has the same columns and values" \
		"$(json 'map_values(. // "" | tostring)' export || echo failed)" \
		"$(perf mem export >table.csv && sqlite3 -json :memory: ".import --csv table.csv t" \
			"select * from t" | jq -c '.[]')"
	equal "a filter that leaves nothing leaves the header" 1 \
		"$(perf mem export --pid 1 2>errors | wc -l)"
	matches "and says so" "4 +filtered" "$(<errors)"
	perf mem export -o rows.jsonl
	equal "the output's name can choose the format" 4 "$(jq -s length rows.jsonl)"

	record <<<"event loads sample_type=default,callchain
		sample kernel addr=1M callchain=kernel,0xffffffff81000010,deferred,0x100000001"
	equal "the cookie of a deferred call chain is no address" 0xffffffff81000010 \
		"$(json .callchain export)"

	record <<<"mmap $odd_name start=1M ino=1
		sample addr=1M data_src=0xffffffffffffffff"
	equal "a name stays text in JSON" "$odd_text" "$(json .mapping export)"
	equal "and in CSV, but for its control character" "${odd_text/$'\x01'/$'\xef\xbf\xbd'}|100" \
		"$(csv "select mapping, pid from t" export)"

	record <<<'mmap "/a\x1b[2J\x07\x7f\xc2\x9b\x9bz" start=1M ino=1
		sample addr=1M'
	equal "CSV passes nothing that a terminal would obey" "/a?[2J????z" \
		"$(csv "select replace(mapping, char(65533), '?') from t" export)"
	only "JSON escapes it" '"/a\\u001b\[2J\\u0007\\u007f\\u009b' $'[\x1b\x7f\x9b]' \
		"$(perf mem export --json 2>errors)"

	record_as --pipe --swap <<<"event mem without=phys
		sample addr=1M"
	equal "a pipe with no physical addresses is exported" '["0x100000",null]' \
		"$(json '[.vaddr, .paddr]' export -i - <perf.data)"
	matches "with a warning" "with --phys-data" "$(<errors)"
}

test_formulas()
{
	local names=('=1+1' '+a' '-a' '@a' ' =a' "'=a" '=a,b' "'a" 'a=b') name

	for name in "${names[@]}"; do
		lines "comm \"$name\"" "sample addr=1M"
	done | record
	equal "CSV guards what a spreadsheet would run" \
		"$(lines "'=1+1" "'+a" "'-a" "'@a" "' =a" "''=a" "'=a,b" "'a" "a=b")" \
		"$(csv "select comm from t" export)"
	equal "the manual's way to undo that is exact" "$(lines "${names[@]}")" \
		"$(csv "select comm from t" export | sed -E "s/^'([' ]*[-=+@\t\r])/\1/")"
	equal "JSON has no guard" "$(lines "${names[@]}")" "$(json .comm export)"

	record <<<"event mem without=tid
		mmap //anon start=1G len=1G pid=-1 tid=-1
		sample addr=1G"
	only "a negative number stays a number" ",-1," "'" "$(perf mem pages --csv 2>&1)"
}

test_symbols()
{
	local program=$BUILD/tests/numa-workload base=$((1 << 30)) main seed

	read -r main seed < <(nm "$program" | awk '$3 ~ /^(main|seed)/ { print "0x" $1 }' | xargs)
	record <<<"mmap \"$program\" start=$base len=64K prot=rx
		sample ip=$((base + main + 4)) addr=$((base + seed + 2))"
	matches "code and data have their names" '^main seed[.0-9]* 2$' \
		"$(json '"\(.symbol) \(.variable) \(.variable_offset)"' export)"
}

test_heap()
{
	cat >table.c <<-END
		#include <stdlib.h>
		int main(void)
		{
			char *table = malloc(1 << 20);

			table[0x23456] = 1;
		}
	END
	gcc -g -o table table.c
	perf mem record -q --heap -e faults -U -N --no-bpf-event -o perf.data ./table 2>errors
	equal "with --heap, a row names its block" "main (table.c:4)|main|table.c:4|1048576|144470" \
		"$(csv "select alloc_site, alloc_function, alloc_srcline, alloc_size, alloc_offset
			from t where alloc_id != ''" export)"
	matches "in the last columns" ",callchain,mapping_label,alloc_site," "$(head -n 1 table.csv)"
}

test_real_recording()
{
	local name="AMD IBS: the rows are those that an independent parser counted"

	have_recording ibs-zen4-ring.data "$name" || return 0
	equal "$name" "27447|5855|1298|3395" \
		"$(csv "select count(*), sum(paddr != ''), sum(paddr_unknown = 'bogus'),
			sum(paddr = '0x3a9253f50') from t" export -i ibs-zen4-ring.data)"
}

# The top left corners of a band's cells
corners()
{
	xpath "//g[@class='band'][$1]/g/rect" | sed 's/.* x="\([0-9]*\)" y="\([0-9]*\)".*/\1 \2/'
}

test_heatmap()
{
	record <<<"$machine
		comm db exec
		mmap //anon start=1G len=1G
		mmap /dev/shm/pool start=4G len=4M dev=0:1 ino=7 shared
		set tick=1000000
		sample addr=1G phys=1M repeat=512 step=4K
		sample addr=0x70000000 phys=512M repeat=512 step=4K
		sample addr=4G phys=4G repeat=100
		sample addr=0x100001000 phys=0 repeat=7"
	check "a heat map is well-formed XML" eval "perf mem heatmap && xmllint --noout heatmap.svg"
	equal "physical: a band for each node" "node 0, dram, tier 4|node 5, cxl, tier 22" \
		"$(xpath "//text[@class='name']/text()" | paste -sd'|')"
	equal "which names its mappings" "100.0% [anon]|100.0% /dev/shm/pool" \
		"$(xpath "//text[@class='note']/text()" | paste -sd'|')"
	equal "a band's tooltip has what the picture cuts" \
		"$(lines "node 5, cxl, tier 22" \
			"100 of 1124 samples (8.9%), 64B a row from 0x100000000 to 0x10000003f" \
			"100.0% in /dev/shm/pool at 0x100000000-0x100400000 of db (100)")" \
		"$(xpath "string(//g[@class='band'][2]/title)")"
	equal "a whole recording gets no warning" 0 "$(xpath "count(//text[@class='warning'])")"
	equal "address 0 is not drawn" 1124 "$(xpath "sum(//@data-samples)")"
	equal "a gap is folded" 1 "$(xpath "count(//path[@class='gap'])")"
	equal "and the address after it is labelled" 1 "$(xpath "count(//text[.='0x20000000'])")"
	agree "a sweep runs down and to the right" "$(corners 1 | sort -n -k1,1 -k2,2)" \
		"$(corners 1 | awk '{ print } END { if (NR < 20) print "too few cells" }')"
	equal "time is in seconds, as --time takes it" "1.0 1.2 1.4 1.6 1.8 2.0" \
		"$(xpath "//text[@class='time']/text()" | xargs)"

	perf mem heatmap --virtual 2>errors
	equal "virtual: a band for each mapping" "[anon]|/dev/shm/pool" \
		"$(xpath "//text[@class='name']/text()" | paste -sd'|')"
	equal "which names its nodes" \
		"100.0% node 0, dram, tier 4|93.5% node 5, cxl, tier 22|6.5% unknown node" \
		"$(xpath "//text[@class='note']/text()" | paste -sd'|')"
	equal "as does its tooltip" "93.5% in node 5, cxl, tier 22|6.5% in unknown node" \
		"$(xpath "string(//g[@class='band'][2]/title)" | tail -n +3 | paste -sd'|')"
	perf mem heatmap --pid 1 2>errors
	equal "no sample gives an empty map" 0 "$(xpath "count(//g)")"

	seq 30 | sed 's/.*/mmap \/lib\/& start=&M ino=&\nsample addr=&M repeat=&/' | record
	perf mem heatmap --virtual 2>errors
	equal "the coldest mappings share a band" "465 11 other mappings" \
		"$(xpath "concat(sum(//@data-samples), ' ', (//text[@class='name'])[last()])")"

	record <<<"sample addr=1G phys=1G repeat=200000 step=1M"
	perf mem heatmap 2>errors
	equal "cells grow to keep a large map small" "200000 true" \
		"$(xpath "concat(sum(//@data-samples), ' ', /svg/@height < 1200)")"

	record <<<"event mem without=phys,time
		mmap $odd_name start=1M ino=1
		sample addr=1M repeat=2"
	perf mem heatmap --virtual 2>errors
	equal "a name stays text in SVG" "${odd_text//[$'\n\x01']/$'\xef\xbf\xbd'}" \
		"$(xpath "string(//text[@class='name'])")"
	equal "with no time, samples are numbered" 1 "$(xpath "count(//text[.='sample number'])")"
	refuses "a physical map needs physical addresses" "with --phys-data" perf mem heatmap
	equal "and the older map stays" 2 "$(xpath "sum(//@data-samples)")"
}

# Leaves cut.data.
test_warnings()
{
	record <<<"sample addr=1G phys=1G repeat=100 step=4K
		lost 7
		sample addr=1G phys=1G repeat=900 step=4K"
	perf mem heatmap 2>errors
	matches "the picture says that samples were lost" "^7 .* lost" \
		"$(xpath "//text[@class='warning']/text()")"

	head -c 30000 perf.data >cut.data
	rm heatmap.svg
	refuses "a cut recording fails" truncated perf mem heatmap -i cut.data
	matches "and its picture says so" truncated "$(xpath "//text[@class='warning']/text()")"
}

test_names()
{
	mkdir rows.json && perf mem export -o rows.json/a 2>errors
	matches "a folder's name chooses no format" ^host,event "$(head -n 1 rows.json/a)"
	perf mem export --csv -o rows.jsonl 2>errors
	matches "an option outranks the name" ^host,event "$(head -n 1 rows.jsonl)"

	agree "export --no-output is the default" "$(perf mem export 2>errors)" \
		"$(perf mem export -o other --no-output 2>errors)"
	matches "and so is heatmap's" "to heatmap.svg" "$(perf mem heatmap --no-output 2>&1)"
}

# test_recordings SUBCOMMAND [OPTION]
test_recordings()
{
	local before target

	rm -rf kept && mkdir kept && cd kept || exit
	perf record -q --threads -d -e page-faults:u -o threads true
	mkdir -p kcore/kcore_dir && cp ../perf.data kcore/data && echo a >kcore/kcore_dir/kallsyms
	record_as --swap --pipe <<<"sample addr=1G phys=1G" && mv perf.data swapped
	cp ../perf.data other && ln -s threads/data.0 link
	before=$(find . -type f -exec cksum {} + | sort)

	for target in other swapped threads/{data,data.0,data.new} link kcore/kcore_dir/kallsyms; do
		refuses "$1: $target is spared" "a recording" \
			perf mem "$1" -i ../perf.data -o "$target"
	done
	refuses "$1: so is the folder that is read" "folder of a recording" \
		perf mem "$1" "${@:2}" -i threads -o threads/data.1
	refuses "$1: and the file behind a pipe" "a recording" \
		perf mem "$1" -i - -o swapped < <(cat swapped)
	refuses "$1: and one that is appended to" "recording itself" \
		bash -c "perf mem $1 -i other -o - >>other"
	agree "$1: no byte of them changed" "$before" "$(find . -type f -exec cksum {} + | sort)"

	cp other data
	check "$1: a plain folder may hold a recording named data" perf mem "$1" -i data -o data.out
	cd ..
}

# test_descriptors SUBCOMMAND
test_descriptors()
{
	local expected name

	expected=$({ echo before && perf mem "$1" -o - 2>errors && echo after; } | cksum)
	ln -sf /dev/fd/3 descriptor
	for name in /dev/fd/1 /dev/stdout /proc/self/fd/3 descriptor; do
		echo before >log
		{ perf mem "$1" -o $name 2>errors 3>&1 && echo after; } >>log
		equal "$1: -o $name adds to a log" "$expected" "$(cksum <log)"
	done
	{ echo before && perf mem "$1" -o /dev/fd/1 2>errors && echo after; } >log
	equal "$1: and keeps its place in one" "$expected" "$(cksum <log)"
}

with_small_disk()
{
	(ulimit -f 1 && "$@")
}

# Its standard output is a pipe that nobody reads, and the signal for that is ignored.
to_closed_pipe()
{
	(trap '' PIPE && "$@" | :)
}

# test_output SUBCOMMAND
test_output()
{
	chmod 644 perf.data
	rm -rf out && mkdir out && echo good >out/file && chmod 640 out/file && ln -s file out/link
	refuses "$1: a full disk fails" "Can't write out/file" \
		with_small_disk perf mem "$1" -o out/file
	refuses "$1: a cut recording fails" "out/file is left as it was" \
		perf mem "$1" -i cut.data -o out/file
	equal "$1: both leave the older output, and nothing else" "good out/file out/link" \
		"$(echo "$(<out/file)" out/*)"
	refuses "$1: a full device fails" "No space left" to_full_disk perf mem "$1" -o -
	refuses "$1: a closed pipe fails" "Broken pipe" to_closed_pipe perf mem "$1" -o -
	refuses "$1: a missing folder fails" "No such file" perf mem "$1" -o missing/file
	refuses "$1: the recording is not overwritten" "recording itself" \
		perf mem "$1" -o ./perf.data
	refuses "$1: an empty name fails" "name is empty" perf mem "$1" -o ""
	ln -s new out/dangling && perf mem "$1" -o out/dangling 2>errors
	check "$1: a link may lead to a new file" test -L out/dangling -a -s out/new
	perf mem "$1" -o out/link 2>errors
	equal "$1: a link and a file's mode are kept" "file 640 same" \
		"$(readlink out/link) $(stat -c %a out/file) $(perf mem "$1" -o - 2>errors |
			cmp - out/file && echo same)"
}

# mode_from MODE COMMAND: that of the file "made", from a recording with this mode
mode_from()
{
	chmod "$1" perf.data && (umask 022 && eval "perf mem $2" 2>errors) && stat -c %a made
	rm -f made
}

test_modes()
{
	local command other

	record <<<"$machine"$'\n'"sample addr=1G phys=1G"
	cp perf.data private.data && chmod 600 private.data
	for command in {export,heatmap}" -o made" {export,"nodes --json",pages}" >made"; do
		equal "$command is no more readable than the recording" "600 640 644" \
			"$(for mode in 600 640 666; do mode_from $mode "$command"; done | xargs)"
	done
	equal "nor than the baseline" 600 "$(mode_from 644 "nodes --baseline private.data >made")"
	echo old >made && chmod 666 made
	equal "nor is an older file that it replaces" 600 "$(mode_from 600 "export -o made")"
	echo old >made && chmod 644 made
	equal "a log that it adds to keeps its mode" 644 "$(mode_from 600 "export >>made")"

	mkdir -m 755 folder && cp -p private.data folder/data
	equal "a folder counts as its file" 600 "$(mode_from 644 "export -i folder -o made")"
	other=$(id -G | tr ' ' '\n' | grep -vxm 1 "$(id -g)")
	if chgrp "${other:-1}" perf.data 2>errors; then
		equal "another group gets nothing" 600 "$(mode_from 640 "export -o made")"
	fi
	rm perf.data && record_as --pipe <<<"sample addr=1G phys=1G"
	equal "a pipe counts as private" 600 "$(mode_from 644 "export -i - -o made < <(cat perf.data)")"
}

test_export
test_modes
test_formulas
test_symbols
test_heap
test_real_recording
test_heatmap
test_warnings
test_names
test_descriptors export
test_descriptors heatmap
test_recordings export
test_recordings heatmap --virtual

# Scattered, so that either output is larger than a pipe holds.
awk 'BEGIN { for (x = 1; n++ < 10000; x = x * 48271 % 2147483647)
	print "sample addr=1G phys=" 1 + x % 999 "M" }' | record
test_output export
test_output heatmap
