#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem pages, on constructed recordings.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

ranking='[.mappings[] | select(.candidate)] | sort_by(.candidate.rank) | map(.start) | join(" ")'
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
	equal "the gain stands beside the cost" "[1792,528482304] [1022,0]" \
		"$(json '.mappings[].candidate // empty | [.gain, .extra_bytes]' pages | xargs)"
	equal "CSV has the same" "0x40000000|1024|0|0 0x80000000|2048|0|528482304" \
		"$(csv "select start, samples_4k, samples_2m, extra_bytes from t where rank != ''
			order by rank" pages | xargs)"

	table=$(perf mem pages)
	matches "the table has the shares" "^ +3001 +<1% +>99% +0% +0% +- +4 +4 +100 db +c0000000 " \
		"$table"
	matches "and the candidates" "^ +1 +16.8% +100% +0.0 +0.0 +2 +100 db +40000000 " "$table"
	check "it fits 100 columns" test "$(perf mem pages --all | widest_line)" -le 100
	shows "the browser opens a row" Enter "page size 2M: 3000 samples" pages
	shows "and has the candidates" Tab "^ +1 +16.8% +100%" pages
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
		sample addr=1G repeat=10 step=4K data_src=load,tlb_miss
		sample addr=2G repeat=900 step=4K data_src=load,tlb_miss
		sample addr=3G repeat=800 step=4K data_src=load,tlb_hit"
	equal "TLB misses are counted" "[[10,1010],[900,900],[0,800]]" \
		"$(json '.mappings | map([.tlb_misses, .tlb_samples])' pages)"
	equal "and decide the rank where they are known" "tlb_misses 0x80000000 0x40000000" \
		"$(json ".gain_unit, ($ranking)" pages | xargs)"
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

	record <<<"mmap //anon start=1G len=2M
		sample addr=1G repeat=128 step=16K page_size=64K"
	equal "a 64K page counts once, and in full" "[32,0]" \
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
	matches "and the table says why" "unknown in 6089 samples: .*--data-page-size" "$(perf mem pages)"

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
	refuses "neither is an error" "--data-page-size or --phys-data" perf mem pages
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
	equal "and in CSV" "$odd_text|1" "$(csv "select name, samples from t" pages)"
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
test_first_touch
test_changes
test_processes
test_missing_fields
test_rows
test_many_regions
test_real_recording
