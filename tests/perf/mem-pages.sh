#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem pages, on constructed recordings.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

ranking='[.mappings[] | select(.candidate)] | sort_by(.candidate.rank) | map(.start) | join(" ")'
verdicts='.mappings | map(.verdict) | join(" ")'
adds_up='([.mappings[].page_sizes[]] + [.excluded[]] | add) == .samples and .samples > 0'

# A dense mapping, a sparse one with more samples, one that is huge already, and a small one.
workload="comm db exec
	mmap //anon start=1G len=4M
	mmap //anon start=2G len=512M
	mmap //anon start=3G len=8M
	mmap /lib/small.so start=4G len=64K ino=1
	sample addr=1G phys=0x1001000 repeat=1024 step=4K
	sample addr=2G phys=0x2001000 repeat=2048 step=256K
	sample addr=3G phys=8G repeat=3000 step=2K page_size=2M
	sample addr=0xc0600000 phys=0x1000 repeat=1
	sample addr=4G phys=0x5000 repeat=16 step=4K"

test_counts()
{
	local table

	record <<<"$workload
		sample addr=0xffff888000000000 phys=1G page_size=1G repeat=3 step=2M kernel
		sample addr=0x7000 page_size=0 repeat=2
		sample addr=0"
	equal "a row for each mapping, the anonymous ones apart" \
		"$(lines '0xc0000000 0xc0800000 [anon] 3001 {"4096":1,"2097152":3000} 4 4' \
			'0x80000000 0xa0000000 [anon] 2048 {"4096":2048} 2048 256' \
			'0x40000000 0x40400000 [anon] 1024 {"4096":1024} 1024 2' \
			'0x100000000 0x100010000 /lib/small.so 16 {"4096":16} 16 1' \
			'0x0 0x0 [kernel] 3 {"1073741824":3} 1 3' \
			'0x0 0x0 [unknown] 2 {"unknown":2} 1 1')" \
		"$(json '.mappings[] | [.start, .end, .name, .samples, (.page_sizes | tojson),
			.pages, .regions] | join(" ")' pages)"
	equal "the totals add up" true "$(json "$adds_up and .samples == 6095" pages)"
	equal "a dense mapping beats a sparse one, and no other is a candidate" \
		"0x40000000 0x80000000" "$(json "$ranking" pages)"
	equal "the gain stands beside the cost" "[2044,528482304] [1022,0]" \
		"$(json '.mappings[].candidate // empty | [.gain, .extra_bytes]' pages | xargs)"
	equal "CSV has the same" "0x40000000|1024|0|0 0x80000000|2048|0|528482304" \
		"$(csv "select start, samples_4k, samples_2m, extra_bytes from t where rank != ''
			order by rank" pages | xargs)"

	table=$(perf mem pages)
	matches "the table has the shares" "^ +3001 +<1% +>99% +0% +0% +4 +4 +100 db +c0000000 " \
		"$table"
	matches "and the candidates" "^ +1 +16.8% +~100% +~0.0 +100 db +40000000 " "$table"
	matches "a cost that the samples leave open is a range" "^ +2 +33.5% +~1-100% +~0-504.0 " "$table"
	matches "marked as an estimate" "^# ~: an estimate" "$table"
	check "it fits 100 columns" test "$(perf mem pages --all | widest_line)" -le 100
	shows "the browser opens a row" Enter "page size 2M: 3000 samples" pages
	shows "and has the candidates" Tab " 1 +16.8% +~100%" pages
	refuses "a full disk fails" "No space left" to_full_disk perf mem pages --csv
}

# scatter START PAGES STRIDE SAMPLES: accesses at random, by a generator that is the same anywhere
scatter()
{
	awk -v start="$1" -v pages="$2" -v stride="$3" -v n="$4" 'BEGIN {
		for (x = 1; n--; x = x * 48271 % 2147483647)
			printf "sample addr=%.0f\n", start + x % pages * stride }'
}

test_estimate()
{
	record <<<"mmap //anon start=1G len=512M
		mmap //anon start=2G len=512M
		$(scatter $((1 << 30)) 131072 4096 4000)
		$(scatter $((2 << 30)) 4096 131072 8000)"
	equal "a dense mapping wins though few of its pages were sampled" \
		"0x40000000 0x80000000" "$(json "$ranking" pages)"
	# The true costs are 0 and 496 MiB.
	equal "the estimate tells them apart where the upper bounds don't" "true true" \
		"$(json '.mappings | map(.candidate | (.extra_bytes, .max_extra_bytes) / 1048576) |
			"\(.[0] > 490 and .[2] < 128) \(.[1] > 490 and .[3] > 490)"' pages)"
}

test_tlb()
{
	record <<<"mmap //anon start=1G len=4M
		mmap //anon start=2G len=4M
		mmap //anon start=3G len=4M
		sample addr=1G repeat=1000 step=4K data_src=load,tlb_hit
		sample addr=1G repeat=100 step=4K data_src=load,tlb_miss
		sample addr=2G repeat=900 step=4K data_src=load,tlb_miss
		sample addr=3G repeat=800 step=4K data_src=load,tlb_hit"
	equal "TLB misses are counted" "[[100,1100],[900,900],[0,800]]" \
		"$(json '.mappings | map([.tlb_misses, .tlb_samples])' pages)"
	equal "and decide the rank where they are known" "tlb_misses 0x80000000 0x40000000" \
		"$(json ".gain_unit, ($ranking)" pages | xargs)"

	record <<<"mmap //anon start=1G len=64M
		sample addr=1G repeat=5000 step=4K data_src=load,tlb_hit
		sample addr=1G repeat=10 step=4K data_src=load,tlb_miss"
	equal "all of a few misses is still no gain" minor "$(json "$verdicts" pages)"
}

test_no_gain()
{
	record <<<"mmap [heap] start=1G len=8M
		$(scatter $((1 << 30)) 11 4096 500)"
	equal "a heap of 11 pages is no candidate" '["fits_tlb",null]' \
		"$(json '.mappings[0] | [.verdict, .candidate]' pages)"
	matches "and the table says so" "^# Nothing here would gain" "$(perf mem pages)"
	matches "and why" "^#  100% on so few pages that the TLB holds them" "$(perf mem pages)"

	record <<<"mmap /usr/lib/libstdc++.so.6 start=1G len=8M ino=1 prot=r
		mmap //anon start=2G len=1M
		sample addr=1G repeat=2048 step=4K
		sample addr=2G repeat=256 step=4K"
	equal "nor is a library, or a mapping below 2M" "ineligible small" "$(json "$verdicts" pages)"

	record <<<"mmap //anon start=1G len=1G
		sample addr=1G repeat=100 step=4M
		$(scatter $((1 << 30)) 16 4096 4000)"
	equal "nor a large table whose accesses go to a few of its pages" minor \
		"$(json "$verdicts" pages)"

	for i in {1..40}; do
		echo "mmap //anon start=1G len=64M pid=$i"
		echo "sample addr=1G repeat=100 step=512K pid=$i"
	done | record
	check "but the small gains of many workers add up" \
		test "$(json '[.mappings[].candidate // empty] | length' pages)" -ge 37

	record <<<"mmap //anon start=1G len=4G
		sample addr=1G repeat=200 step=20M"
	equal "a table with a sample in each of a few regions gains nearly all" 198 \
		"$(json '.mappings[0].candidate.gain | round' pages)"

	record <<<"mmap //anon start=1G len=1G
		sample addr=1G repeat=10 step=8K"
	only "ten samples prove nothing" "^# Too few samples" "Nothing here" "$(perf mem pages)"

	record <<<"mmap //anon start=1G len=1G
		sample addr=1G repeat=30 step=8M
		sample addr=1G repeat=40"
	equal "nor do 30 that each have a page to themselves fit the TLB" few_samples \
		"$(json "$verdicts" pages)"
	only "so the table asks for more" "^# Too few samples" "Nothing here" "$(perf mem pages)"
	matches "and so does perf mem advise" "too few samples" "$(json .not_looked_at.pages advise)"

	record <<<"event ticks type=1 config=0 config1=0x7469636b7303
		mmap //anon start=1G len=64M
		mmap //anon start=2G len=64M
		sample addr=1G repeat=1000 step=4K period=1000000
		sample addr=2G repeat=1000 step=4K period=3000000"
	equal "a tick weighs as much as its period" "[500,1500]" \
		"$(json '.mappings | map(.candidate.gain | round)' pages)"
}

NEVER=1 MADVISE=2 ALWAYS=3
ADVISED=1 DECLINED=2 PROCESS_DECLINED=4 ADVICE_UNKNOWN=8
# A time after all that a script has.
END=9000000000

# kernel_says ENTRY...
kernel_says()
{
	carried PERFRSDT 1 "$@"
}

# The samples that made a wholly resident mapping look 10% used.
table="mmap //anon start=1G len=16M
	sample addr=1G repeat=400 step=40K"
cost='.mappings[0] | [.resident_bytes, .huge_bytes, .resident_outdated,
	(.candidate | .min_extra_bytes, .extra_bytes, .max_extra_bytes, .estimated)] |
	map(if type == "number" then . / 1048576 | floor else . end)'
estimate="[null,null,false,0,14,14,true]"

# costs NAME EXPECTED SCRIPT ENTRY...
costs()
{
	record <<<"$3"$'\n'"$(kernel_says "${@:4}")"
	equal "$1" "$2" "$(json "$cost" pages)"
}

test_resident()
{
	local full=("2,100,$END,1G,1040M,16M,0,0" "4,1G,1040M,0") form

	record <<<"$table"
	equal "without the kernel's word, the cost is a range" "$estimate" "$(json "$cost" pages)"
	costs "with it, a full mapping costs nothing" "[16,0,false,0,0,0,false]" "$table" \
		"1,$MADVISE,$NEVER" "${full[@]}"
	equal "the THP modes are known" "madvise never" \
		"$(json '.thp_mode, .shmem_thp_mode' pages | xargs)"
	only "the table has no estimate" "^ +1 +99.8% +100% +0.0 " "~" "$(perf mem pages)"
	matches "and has the resident size" "^ +400 100% +400 +16.0 +100 " "$(perf mem pages)"
	equal "so has the CSV" "16777216|0|0|0" \
		"$(csv "select resident_bytes, huge_bytes, extra_bytes, estimated from t" pages)"
	equal "perf inject keeps it" "[16,0,false,0,0,0,false]" \
		"$(perf inject -i perf.data -o - | json "$cost" pages)"
	for form in --pipe --compress=81 --threads=2; do
		rm -r perf.data
		record_as $form <<<"$table"$'\n'"$(kernel_says "${full[@]}")"
		equal "it is read with $form" "[16,0,false,0,0,0,false]" "$(json "$cost" pages)"
	done
	rm -r perf.data

	costs "a neighbour that the kernel merged with it does not count" \
		"[16,0,false,0,0,0,false]" "$table" "2,100,$END,1000M,1100M,30M,0,0" \
		"4,1000M,1010M,0,1022M,1042M,0"
	costs "nor can their sum be shared out" "$estimate" "$table" "2,100,$END,1000M,1100M,30M,0,0"
	costs "its own sum is enough" "[6,0,false,10,10,10,false]" "$table" \
		"2,100,$END,1G,1040M,6M,0,0"
	costs "regions that are untouched or huge cost nothing" "[9,4,false,1,1,1,false]" \
		"mmap //anon start=1G len=1G
		sample addr=1G repeat=600 step=4K" "2,100,$END,1G,2G,9M,4M,0" \
		"4,1G,1029M,0,1100M,1104M,1"
	costs "a look while it was filling gives a range" "[4,0,true,0,12,12,true]" "$table" \
		"2,100,$END,1G,1040M,4M,0,0" "4,1G,1028M,0"
	matches "and the table shows a lower bound" " >4.0 " "$(perf mem pages)"
	costs "the fullest look counts, not one as it is torn down" "[16,0,false,0,0,0,false]" \
		"$table" "${full[@]}" "2,100,$((END + 1)),1G,1040M,1M,0,0" "4,1G,1025M,0"

	costs "a look from before the mapping is not of it" "$estimate" "$table" \
		"2,100,5,1G,1040M,16M,0,0"
	costs "nor one after another took its place" "$estimate" "$table
		mmap /lib/x start=1G len=16M ino=1" "${full[@]}"
	costs "nor one after an exec" "$estimate" "$table
		comm next exec" "${full[@]}"
	costs "nor one of another process" "$estimate" "$table" "2,101,$END,1G,1040M,16M,0,0"

	costs "an unknown kind of entry, and further words, are skipped" \
		"[16,0,false,0,0,0,false]" "$table" 99,1,2 "${full[0]},7" "${full[1]}" \
		3,0x62643a6e6f6e615b,0x5d
	equal "a name from PR_SET_VMA is its label" "[anon] [anon:db]" \
		"$(json '.mappings[0] | .name, .label' pages | xargs)"
}

# is_damage NAME REGEX RECORD: the report says so, fails, and falls back on the samples
is_damage()
{
	record <<<"$table"$'\n'"$(kernel_says "2,100,$END,1G,1040M,16M,0,0")"$'\n'"$3"
	refuses "$1" "$2" perf mem pages
	equal "and is left out" "$estimate" "$(json "$cost" pages)"
}

test_damage()
{
	is_damage "a later version" "need a newer perf" "$(carried PERFRSDT 2 1,2,2)"
	is_damage "a short entry" damaged "$(kernel_says 2,100,5)"
	is_damage "an entry past its record" damaged "$(kernel_says) u32=2 u32=0xffffffff"
	is_damage "more resident than mapped" damaged "$(kernel_says 2,100,5,1G,2G,2G,0,0)"
	is_damage "a run outside its mapping" damaged "$(kernel_says 4,1G,2G,0)"
	is_damage "runs that overlap" damaged "$(kernel_says 4,1G,1030M,0,1029M,1031M,0)"
	is_damage "too long a name" damaged "$(kernel_says "3,$(seq -s, 17)")"
}

# advises NAME EXPECTED MMAP MODE FLAGS
advises()
{
	record <<<"$3 start=1G len=16M
		sample addr=1G repeat=400 step=40K
		$(kernel_says "1,$4,$4" "2,100,$END,1G,1040M,16M,0,$5")"
	equal "$1" "$2" "$(json '.mappings[0].candidate | [.action, .setting // empty] | join(" ")' pages)"
}

test_advice()
{
	local thp=/sys/kernel/mm/transparent_hugepage
	local pool=/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages

	advises "anonymous memory wants madvise()" madvise "mmap //anon" $MADVISE 0
	matches "as the table says" "Call madvise\(MADV_HUGEPAGE\)" "$(perf mem pages)"
	advises "the heap wants glibc's tunable" malloc "mmap [heap]" $MADVISE 0
	matches "as the table says" "GLIBC_TUNABLES=glibc.malloc.hugetlb=1" "$(perf mem pages)"
	advises "with huge pages off, the mode comes first" "madvise echo madvise >$thp/enabled" \
		"mmap //anon" $NEVER 0
	matches "as the table says" "As root: echo madvise" "$(perf mem pages)"
	advises "shared memory has its own mode" "shmem echo advise >$thp/shmem_enabled" \
		"mmap /SYSV00000001 dev=0:1 ino=7 shared" $NEVER 0
	advises "and a tmpfs its mount option" tmpfs "mmap /dev/shm/a dev=0:9 ino=7 shared" $NEVER 0
	advises "what has asked is not told to ask" collapse "mmap //anon" $MADVISE $ADVISED
	advises "nor what need not" collapse "mmap //anon" $ALWAYS 0
	advises "MADV_NOHUGEPAGE is named" allow "mmap //anon" $ALWAYS $DECLINED
	lacks "with no doubt" "too large to ask" "$(perf mem pages)"
	advises "a process whose flags are unknown gets the likely advice" madvise "mmap //anon" \
		$MADVISE $ADVICE_UNKNOWN
	matches "and how to check it, also from perf mem advise" "^Call madvise.*too large to ask.*VmFlags" \
		"$(json '.actions[0].advice' advise)"
	advises "prctl() is named" allow_process "mmap //anon" $ALWAYS $PROCESS_DECLINED
	advises "a kernel without them is not blamed on prctl()" \
		"hugetlb echo \$((\$(cat $pool) + 9)) >$pool" "mmap //anon" 0 $PROCESS_DECLINED
	advises "PostgreSQL has a setting, and needs a pool" \
		"postgres echo \$((\$(cat $pool) + 9)) >$pool" \
		"mmap /pg/bin/postgres start=4M prot=rx ino=1"$'\n'"mmap /SYSV00000001 dev=0:1 ino=7 shared" \
		$NEVER 0
	advises "a stack" stack "mmap [stack]" $MADVISE 0
	advises "Java has a flag" java "mmap /jdk/lib/libjvm.so start=4M prot=rx ino=1"$'\n'"mmap //anon" \
		$MADVISE 0
}

test_same_data()
{
	local found='[.mappings[] | [.label, .verdict, .end] | join(" ")] | join(", ")' slabs='' i

	for ((i = 1; i <= 16; i++)); do
		slabs+="mmap //anon start=$((1040 - i))M len=${i}M"$'\n'
	done
	record <<<"$slabs sample addr=1G repeat=400 step=40K"
	equal "small neighbours are one candidate" "[small mappings] candidate 0x41000000" \
		"$(json "$found" pages)"
	record <<<"$(seq -f "mmap //anon start=%.0fM len=2M" 1069 -3 1024)
		$(seq -f "sample addr=%.0fM repeat=25 step=40K" 1024 3 1069)"
	equal "also with holes that are smaller than they" "[small mappings] candidate 0x42f00000" \
		"$(json "$found" pages)"
	record <<<"$(seq -f "mmap //anon start=%.0fM len=1M" 1024 2 1054)
		$(seq -f "sample addr=%.0fM repeat=25 step=40K" 1024 2 1054)"
	equal "but not with larger ones" '["small"]' \
		"$(json '[.mappings[].verdict] | unique' pages)"
}

test_baseline()
{
	local changes='.changes[] | [.change, .name, .function // "-", .before.candidate,
		.after.candidate, .after.huge] | join(" ")'

	record <<<"comm db exec
		mmap /lib/a.so start=4M prot=rx ino=1
		mmap /lib/b.so start=8M prot=rx ino=2
		mmap //anon start=1G len=16M
		mmap //anon start=2G len=16M
		mmap /old start=3G ino=3
		sample addr=1G repeat=900 step=8K ip=4M
		sample addr=2G repeat=800 step=8K ip=8M
		sample addr=3G repeat=100"
	mv perf.data before.data
	record <<<"comm db-fixed exec pid=7
		set pid=7
		mmap /lib/a.so start=40M prot=rx ino=1
		mmap /lib/b.so start=80M prot=rx ino=2
		mmap //anon start=2G len=18M
		mmap //anon start=1G len=16M
		mmap /new start=3G ino=4
		sample addr=2G repeat=900 step=8K ip=40M page_size=2M
		sample addr=1G repeat=800 step=8K ip=80M
		sample addr=3G repeat=50"
	equal "mappings are matched by name and user, not by address" \
		"$(lines "changed [anon] a.so true false 900" "gone /old - false  " \
			"new /new -  false 0" "same [anon] b.so true true 0")" \
		"$(json "$changes" pages --baseline before.data)"
	only "the table has what changed" \
		"^  changed +50% -> +51% +0% -> 100% +yes -> +no - +\[anon\] \(a.so\)" "^  same" \
		"$(perf mem pages --baseline before.data 2>errors)"
	equal "the CSV has the changes" "0|900" \
		"$(csv "select huge_before, huge_after from t where change = 'changed'" pages \
			--baseline before.data)"
	matches "a recording is the same as itself" "51% in the baseline, +51% now. Nothing of note" \
		"$(perf mem pages --baseline perf.data 2>errors)"
	refuses "a missing baseline is an error" absent.data perf mem pages --baseline absent.data
	record_as <<<"event mem without=phys,page_size"$'\n'"$workload"
	refuses "so is one without sizes" "baseline has no page sizes" \
		perf mem pages -i before.data --baseline perf.data
	refuses "and sites without --heap" "Record with --heap" perf mem pages -i before.data --by site
}

test_top_function()
{
	record <<<"mmap /lib/a.so start=4M len=64K prot=rx ino=1
		mmap /lib/b.so start=8M prot=rx ino=2
		mmap //anon start=1G len=16M
		sample addr=1G repeat=40000 ip=8M
		$(seq -f "sample addr=1G repeat=600 ip=%.0f" $((4 << 20)) $(((4 << 20) + 99)))"
	equal "a mapping's top user has most samples in all, not at one instruction or at first" \
		'[null,"a.so"]' "$(json '.mappings[0] | [.top_function, .top_binary]' pages)"
}

test_first_touch()
{
	record <<<"event minor-faults type=1 config=5"$'\n'"$workload"
	equal "first touches rank nothing" "" "$(json "$ranking" pages || echo failed)"
	matches "and the table says why" "not ranked from first touches" "$(perf mem pages)"

	record <<<"event minor-faults type=1 config=5
		event mem
		mmap //anon start=1G len=4M
		mmap //anon start=2G len=4M
		sample addr=1G repeat=1024 step=4K
		sample addr=2G repeat=1024 step=4K
		sample addr=2G repeat=10 step=4K event=1"
	equal "beside accesses, they only tell which pages are in use" "0x80000000 0" \
		"$(json "($ranking), .mappings[0].candidate.extra_bytes" pages | xargs)"
}

test_changes()
{
	record <<<"mmap //anon start=1G len=2M
		sample addr=1G repeat=100 step=4K
		sample addr=1G page_size=2M"
	equal "a region that became a huge page is no candidate" null \
		"$(json '.mappings[0].candidate' pages)"

	record <<<"mmap //anon start=1G len=64M
		sample addr=1G repeat=1024 step=64K page_size=64K
		sample addr=1G repeat=1024 step=16K page_size=64K"
	equal "a 64K page counts once, and in full" "[1024,0]" \
		"$(json '.mappings[0] | [.pages, .candidate.extra_bytes]' pages)"
}

test_processes()
{
	record <<<"mmap /SYSV00000001 start=1G len=4M dev=0:1 ino=7 shared
		mmap //anon start=2G len=4M
		fork pid=200 ppid=100
		sample addr=1G repeat=512 step=4K
		sample addr=0x40200000 repeat=512 step=4K pid=200
		sample addr=2G repeat=2
		sample addr=2G pid=200"
	equal "a shared mapping is one row, and a private one a row in each process" \
		"[[1024,[100,200]],[2,[100]],[1,[200]]]" \
		"$(json '.mappings | map([.samples, .pids])' pages)"
	equal "--pid filters" "[512,1]" "$(json '.mappings | map(.samples)' pages --pid 200)"
}

test_missing_fields()
{
	record <<<"event mem without=page_size"$'\n'"$workload"
	equal "with no sizes, physical addresses still show which pages are small" \
		"0x40000000 0x80000000" "$(json "$ranking" pages)"
	equal "but no size is made up" '{"unknown":6089}' "$(json .page_sizes pages)"
	matches "and the table says why" "unknown in 6089 samples: .*--page-size" "$(perf mem pages)"

	record <<<"event mem without=page_size
		mmap //anon start=1G len=4M
		sample addr=1G phys=2G repeat=9 step=4K"
	equal "pages that may be huge are not judged" \
		"# 9 of them count for no candidate: their pages may be huge already." \
		"$(perf mem pages | grep -iE "gain|candidate")"

	record <<<"event mem without=phys"$'\n'"$workload"
	equal "sizes alone will do, as they need no privilege" "0x40000000 0x80000000" \
		"$(json "$ranking" pages)"

	record <<<"event mem without=phys,page_size"$'\n'"$workload"
	refuses "neither is an error" "--page-size or --phys-data" perf mem pages
	record <<<"event mem without=addr"$'\n'"$workload"
	refuses "so is no virtual address" "with -d" perf mem pages
	seq -f "sample addr=1G page_size=%gK" 4 4 64 | record
	refuses "and more sizes than any MMU has" "limit of 15 page sizes" perf mem pages
}

test_rows()
{
	seq 30 | sed 's/.*/mmap \/lib\/& start=&M ino=&\nsample addr=&M/' | record
	matches "the table has the top rows" "10 more rows" "$(perf mem pages)"
	equal "--all has the rest" 30 "$(perf mem pages --all | grep -c '100%.*/lib/')"

	record <<<"mmap $odd_name start=1M ino=1
		sample addr=1M"
	equal "a name stays text in JSON" "$odd_text" "$(json '.mappings[0].name' pages)"
	equal "and in CSV" "${odd_text/$'\x01'/$'\xef\xbf\xbd'}|1" "$(csv "select name, samples from t" pages)"
}

test_many_regions()
{
	record <<<"sample addr=1G repeat=600000 step=2M"
	refuses "too little memory for the distinct regions is an error" "Not enough memory" \
		bash -c "ulimit -v 150000 -t 20; perf mem pages"
	record <<<"sample addr=1G repeat=600000 step=8"
	check "as many samples on few pages need little" \
		bash -c "ulimit -v 150000 -t 20; perf mem pages"
}

test_real_recording()
{
	local name="AMD IBS: the totals add up, and TLB misses are known"

	have_recording ibs-zen4-ring.data "$name" || return 0
	equal "$name" "27447 true tlb_misses" \
		"$(json ".samples, ($adds_up), .gain_unit" pages -i ibs-zen4-ring.data | xargs)"
}

test_counts
test_estimate
test_tlb
test_no_gain
test_resident
test_damage
test_advice
test_same_data
test_baseline
test_top_function
test_first_touch
test_changes
test_processes
test_missing_fields
test_rows
test_many_regions
test_real_recording
