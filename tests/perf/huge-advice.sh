#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each kind of advice that needs no setting of root's gives huge pages on this kernel.
# tests/guest/huge-advice.sh has the others.

# shellcheck source=tests/lib/huge.sh
. "$(dirname "$0")/../lib/huge.sh"

SOURCES=$ROOT/tests/workloads
THP=kernel/mm/transparent_hugepage

test_glibc()
{
	local options=("${options[@]}")

	follows "a large block" madvise "$WORKLOAD" block
	follows "the heap" malloc "$WORKLOAD" heap
	follows "a thread's arena" malloc "$WORKLOAD" arena
	follows "slabs of 1 MiB" malloc "$WORKLOAD" slabs
	follows "those of a thread" malloc "$WORKLOAD" thread-slabs

	ask "$WORKLOAD" second-block >/dev/null
	equal "a block in the place of a smaller one is one candidate" 1 \
		"$(jq '[.mappings[].candidate // empty] | length' report.json)"

	options+=(--heap)
	follows "a block that --heap knows" malloc "$WORKLOAD" block
	ask "$WORKLOAD" heap >/dev/null
	equal "a busy byte beside the table does not get its rank" "[1,null]" \
		"$(jq -c '.alloc_sites | sort_by(-.blocks) | map(.rank)' report.json)"
	follows "a mapping of the program's own" madvise "$WORKLOAD" mapping
	lacks "which is not told of malloc()" GLIBC "$(best advice)"
	follows "many small ones" pieces "$WORKLOAD" pieces
}

test_source_changes()
{
	follows "a variable" variable "$WORKLOAD" variable
	follows "MADV_NOHUGEPAGE" allow "$WORKLOAD" declined
	follows "prctl()" allow_process "$WORKLOAD" prctl
	follows "advice that came late" collapse "$WORKLOAD" late
	follows "the stack" stack prlimit --stack=$((64 << 20)): "$WORKLOAD" stack
}

# with_allocator NAME ACTION LIBRARY [PLACE]
with_allocator()
{
	if gcc -O2 -g -pthread -o linked "$SOURCES/huge-workload.c" "-l:$3" -lm 2>errors; then
		follows "$1" "$2" ./linked "${4:-block}"
	else
		skip "$1" "needs $3"
	fi
}

test_allocators()
{
	with_allocator jemalloc jemalloc libjemalloc.so.2 heap
	with_allocator "jemalloc, linked in" jemalloc libjemalloc_pic.a
	with_allocator mimalloc mimalloc libmimalloc.so.2
	with_allocator "tcmalloc, which has no switch" madvise libtcmalloc_minimal.so.4
}

test_runtimes()
{
	if GOCACHE=$BUILD/go-cache go build -o table "$SOURCES/huge/table.go" 2>errors; then
		follows Go go ./table
	else
		skip Go "needs go"
	fi
	if javac -d . "$SOURCES/huge/Table.java" 2>errors; then
		follows Java java java -Xms64m -cp . Table
		ask java -XX:+UseZGC -Xms128m -cp . Table >/dev/null
		equal "ZGC is told the same flag" java "$(best action)"
	else
		skip Java "needs a JDK"
	fi
	if [ -x /usr/bin/python3 ]; then
		follows Python python /usr/bin/python3 "$SOURCES/huge/table.py"
	else
		skip Python "needs python3"
	fi
}

# on_machine PMD_SIZE MODE MODE_OF_2M: what a kernel with these knobs is told
on_machine()
{
	rm -rf sys
	mkdir -p sys/$THP/hugepages-2048kB
	ln -s /sys/devices /sys/bus sys
	echo "$1" >sys/$THP/hpage_pmd_size
	echo "[$2]" >sys/$THP/enabled
	echo "[$3]" >sys/$THP/hugepages-2048kB/enabled
	SYSFS_PATH=$PWD/sys ask "$WORKLOAD" mapping >/dev/null
	echo "$(jq -r .thp_mode report.json): $(best setting)"
}

test_modes()
{
	equal "with 64K pages, only the knob for 2M is to be changed" \
		"always: echo madvise >/sys/$THP/hugepages-2048kB/enabled" \
		"$(on_machine $((512 << 20)) always never)"
	equal "where that inherits, the general one is" "never: echo madvise >/sys/$THP/enabled" \
		"$(on_machine $((2 << 20)) never inherit)"
}

if ! ask "$WORKLOAD" mapping >/dev/null || [ "$(jq .first_touch report.json)" != false ]; then
	skip "advice for real programs" "this user may not sample accesses"
elif [ "$(jq -r .thp_mode report.json)" != madvise ]; then
	skip "advice for real programs" "the THP mode is not madvise"
else
	test_glibc
	test_source_changes
	test_allocators
	test_runtimes
	test_modes
fi
