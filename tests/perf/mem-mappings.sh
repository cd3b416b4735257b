#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # awk programs
# Which mapping the reader finds for an address.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
exec </dev/null

mkdata=$BUILD/tests/mkdata

# rows FILTER: a line for each sample of perf.data.
rows()
{
	perf mem export --json 2>errors | jq -r "$1"
}

# Thousands of files are mapped over each other, in processes that fork. An
# array with an entry for each page says which file each sample must find.
test_overlaps()
{
	awk 'BEGIN {
		srand(1)
		for (processes = i = 1; i <= 12000; i++) {
			pid = 1 + int(rand() * processes); page = 256 + int(rand() * 3000)
			if (i % 1500 == 0) {
				print "fork pid=" ++processes " ppid=" pid
				for (page = 256; page < 4200; page++)
					owner[processes, page] = owner[pid, page]
			} else if (i % 2) {
				pages = 1 + int(rand() * (rand() < 0.002 ? 900 : 3))
				print "mmap /" i " pid=" pid " start=" page * 4096 " len=" pages * 4096
				while (pages--)
					owner[pid, page + pages] = "/" i
			} else {
				print "sample pid=" pid " addr=" page * 4096
				print (owner[pid, page] == "" ? "null" : owner[pid, page]) >"expected"
			}
		}
	}' | "$mkdata" perf.data
	agree "the latest mapping wins, and a fork keeps its own" "$(<expected)" "$(rows .mapping)"
}

# The kernel announces each new mapping as merged with all that came before.
test_neighbours()
{
	local direction

	for direction in up down; do
		awk -v down=$((${#direction} > 2)) 'BEGIN {
			for (i = 1; i <= 3000; i++)
				print "mmap //anon start=" (4096 - down * i) * 4096 " len=" i * 4096
			for (i = 1; i <= 3000; i++) {
				print "sample addr=" (4095 - down * 3000 + i) * 4096
				printf "0x%x 0x%x\n", (4095 - down * 3000 + i) * 4096,
					(4096 - down * 3000 + i) * 4096 >"expected"
			}
		}' | "$mkdata" perf.data
		agree "neighbours that grow $direction stay apart" "$(<expected)" \
			"$(rows '.mapping_start + " " + .mapping_end')"
	done
}

test_coarse_clock()
{
	"$mkdata" perf.data <<-EOF
		mmap /inherited pid=1 start=0x10000 time=1000
		mmap /own pid=2 start=0x20000 time=2000
		fork pid=2 ppid=1 time=2000
		sample pid=2 addr=0x10000 time=3000
		sample pid=2 addr=0x20000 time=3001
	EOF
	equal "a child keeps a mapping that has the time of its fork" "/inherited /own" \
		"$(rows .mapping | xargs)"
}

test_forks()
{
	awk 'BEGIN {
		print "comm parent pid=1 exec"
		for (i = 0; i < 4000; i++)
			print "mmap /" i " pid=1 start=" (256 + i) * 4096
		for (i = 2; i <= 30001; i++) {
			print "fork pid=" i " ppid=1"
			print "exit pid=" i
			print "sample kernel pid=" i " addr=" (256 + i % 4000) * 4096 " phys=" i * 4096
			if (i % 1000 == 0)
				print "round"
		}
	}' | "$mkdata" perf.data
	equal "30,000 children of a process with 4,000 mappings fit in 64 MiB, and find theirs" \
		30000 "$(ulimit -d 65536 && perf mem export 2>errors | grep -c ',file,')"
	equal "report -D copies none of them either" \
		30000 "$(ulimit -d 131072 && perf mem report -D 2>errors | grep -vc '^#')"
}

test_remapped()
{
	local program='comm app exec
		mmap /bin/app start=0x400000 prot=rx
		mmap //anon start=0x7000000 len=256K
		mmap //anon start=0x5000000 len=16M prot=none'
	local place='"\(.mapping_kind) \(.mapping_start) \(.mapping_end)"'

	"$mkdata" perf.data <<-EOF
		$program
		sample addr=0x4f00000 phys=0x1000
		sample addr=0x5100000 phys=0x2000
		sample addr=0x4e00000 phys=0x3000
		sample addr=0x100000000 phys=0 page_size=0
		lost 1
		sample addr=0x200000000 phys=0x4000
	EOF
	equal "present pages that nothing announced are one mapping, also in an old reserve" \
		"anon 0x4e00000 0x5101000" "$(rows "$place" | sed -n 3p)"
	equal "an absent page proves nothing, and neither does one after a loss" \
		"null null" "$(rows .mapping | tail -n 2 | xargs)"

	"$mkdata" perf.data <<-EOF
		event mem no_data_maps
		$program
		sample addr=0x4f00000 phys=0x1000
	EOF
	equal "nor one in a recording without data mappings" null "$(rows .mapping)"
}

# The label of the memory that each function of the workload touched.
labels()
{
	rows 'select(.symbol // "" | startswith("touch_")) | .symbol[6:] + "=" + .mapping_label' |
		sort -u | xargs
}

test_labels()
{
	local all="arena=[malloc arena] bss=[.bss of mem-uses] moved=[remapped] plain=[anon]"
	local record=(perf mem record -q -e faults --phys-addr -o perf.data) go

	all+=" stack=[thread stack]"
	gcc -O1 -pthread "$ROOT/tests/workloads/mem-uses.c" -o mem-uses
	if ! "${record[@]}" --all-user ./mem-uses 2>errors; then
		skip "the labels of a real program" "can't record here"
		return
	fi
	equal "a real program's memory has labels" "$all" "$(labels)"
	equal "and keeps its old name" "[anon]" \
		"$(rows 'select(.symbol // "" | startswith("touch_")) | .mapping' | sort -u)"

	mkfifo go ready
	./mem-uses wait <go >ready &
	exec {go}>go
	read -r _ <ready
	# perf starts its command once it is recording.
	{
		"${record[@]}" --all-user --pid $! -- sh -c "echo >go; exec sleep 600"
	} 2>errors
	exec {go}>&-
	wait
	# Its only stack has no neighbour that would show the guard.
	equal "so has that of one which was running already" "${all% stack=*}" \
		"$(labels | sed 's/ stack=.*//')"
}

test_older_memory()
{
	"$mkdata" perf.data <<-EOF
		mmap //anon start=0x10000000 len=8M time=0
		mmap //anon start=0x10801000 len=8M time=0
		mmap [anon:cache] start=0x11002000 len=8M time=0
		mmap //anon start=0x20000000 len=4M time=0
		$(printf 'sample time=1000 addr=%s\n' 0x10000000 0x10801000 0x11002000 0x20000000)
	EOF
	equal "an older stack is told by the hole of its guard" \
		"[anon] [thread stack] [anon:cache] [anon]" "$(rows .mapping_label | xargs)"
}

test_overlaps
test_neighbours
test_coarse_clock
test_forks
test_remapped
test_labels
test_older_memory
