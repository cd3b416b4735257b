#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem share from a recording to the fix, on two CPUs of this machine.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
exec </dev/null

# Each case then has about 1,200 ticks, where the gate needs 60 and a verdict about 10.
record()
{
	perf mem record -q -N -e ticks -F 2000 "$@"
}

json()
{
	perf mem share --json "${@:2}" 2>errors | jq -cr "$PLAIN_NUMBERS $1"
}

test_contention()
{
	local source=$ROOT/tests/workloads/share-contention.cc table site hit

	site=share-contention.cc:$(grep -n 'the vector' "$source" | cut -d: -f1)
	hit=share-contention.cc:$(grep -n 'the hit' "$source" | cut -d: -f1)
	if ! record --heap -o packed.data -- "$BUILD/tests/share-contention" vector 2>errors; then
		fail "a program is recorded on this machine" "$(<errors)"
		return
	fi

	table=$(perf mem share -i packed.data --stdio 2>errors | head -n 24)
	matches "the first screen names the allocation" "block of 48 bytes from .*\($site\)" "$table"
	matches "one member" 'Stats(\[[01]\])?\.hits: written by 1 thread' "$table"
	matches "the other" 'Stats(\[[12]\])?\.misses: written by 1 thread' "$table"
	matches "the user's own line" " $hit\$" "$table"
	matches "the share of time" ' false +[0-9]+ +0 +[0-9]+ +(9[0-9]|100)\.[0-9]% ' "$table"
	matches "and the fix" 'Fix: align each Stats to 64 bytes, to part hits from misses' "$table"
	refuses "the gate fails it" "more than 50%" perf mem share -i packed.data --max-false 50

	record --heap -o perf.data -- "$BUILD/tests/share-contention-fixed" vector
	equal "the fix makes it go" "gone Stats.hits" \
		"$(json '.baseline.changes[0] | "\(.change) \(.member)"' --baseline packed.data)"
	check "and the gate pass" perf mem share --max-false 5

	record -o perf.data -- "$BUILD/tests/share-contention" handoff
	equal "a job that is handed on is no contention" handoff \
		"$(json '.lines[] | select(.symbol // "" | contains("job")) | .verdict')"
}

# kind NAME CASE PATTERN: the first finding's verdict, what is truly shared, and the fix.
kind()
{
	record --heap -o perf.data -- "$BUILD/tests/share-contention" "$2"
	matches "$1" "^$3" "$(json '.findings[0] | "\(.verdict), \(.shared_kind), \(.fix)"')"
}

if [ "$(nproc)" -lt 2 ]; then
	skip "sharing on the real CPU" "needs two CPUs"
	exit
fi

test_contention
kind "a store that is seldom sampled" positions \
	"false, null, give each thread's element of positions .*share-contention.cc:[0-9]+"
kind "a lock is not parted from what it guards" buckets "true, lock, null"
check "and passes the gate" perf mem share --max-false 5
kind "a counter of both threads" total "true, counter, null"
matches "is advised on, with the line that uses it" "total .*count per thread.*share-contention.cc" \
	"$(json '.findings[0] | .advice + .users[0].code')"
kind "a pointer that is copied" copies "true, reference count, null"
kind "a flag that both wait on" spin "true, spin, null"
