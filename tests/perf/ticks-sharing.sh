#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem share on real programs, recorded on the kernel that this runs on.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"

sources=$ROOT/tests/workloads/counters
segment=$(mktemp -p /dev/shm)
trap 'rm -f "$segment"; finish' EXIT
head -c 4096 /dev/zero >"$segment"

# The verdicts on written lines. Starting a thread may give one a sample or two.
verdicts()
{
	perf mem share -f --json | jq -r 'if .samples < 100 then "too few samples" else
		[.lines[] | select(.samples > 5 and .verdict != "read-only").verdict] | join(" ") end'
}

# both KIND GAP: the verdicts for two threads, and for two processes
both()
{
	ticks -F 4000 ./counters "$@"
	echo -n "$(verdicts),"
	# shellcheck disable=SC2016
	ticks -F 4000 sh -c './counters "$@" 0 & ./counters "$@" 1; wait' sh "$@" "$segment"
	verdicts
}

# language NAME COMPILER...
language()
{
	if ! type -P "$2" >/dev/null; then
		skip "$1" "needs $2"
		return
	fi
	check "$1: compiles" "${@:2}" -g -o counters
	for kind in atomic plain; do
		equal "$1, $kind: false sharing between threads, and between processes" false,false \
			"$(both $kind 1)"
		equal "$1, $kind: none once padded" , "$(both $kind 16)"
	done
}

# goroutines ARGUMENT...: the verdicts on their counters
goroutines()
{
	GOMAXPROCS=2 ticks -F 1000 ./counters "$@"
	perf mem share -f --json |
		jq -r '[.lines[] | select(.symbol // "" | startswith("main.counters")).verdict] | unique | join(" ")'
}

go_language()
{
	local how

	if ! type -P go >/dev/null; then
		skip Go "needs go"
		return
	fi
	check "Go: compiles" env GOCACHE="$PWD/go-cache" GOPATH="$PWD/go" go build -o counters "$sources/counters.go"
	for how in preempted yielding; do
		equal "Go, $how: eight padded counters only move between threads" handoff "$(goroutines 8 16 $how)"
		equal "Go, $how: two neighbours are false sharing" false "$(goroutines 2 1 $how)"
	done
}

# The cases of share-workload in which processes get the same frames, and share nothing.
ticks -F 4000 "$BUILD/tests/share-workload" 30 dontneed copies zero alternate
perf mem share -f --json >share.json
for name in dontneed copies zero alternate; do
	at_least "$name: its line is sampled" 10 \
		"$(perf script -f -F comm,addr | grep -cE "^ *$name +[0-9a-f]+7c[08]\b")"
	equal "$name: and not said to be shared" 0 "$(jq --arg name $name '[.lines[].accesses[] |
		select(.comm == $name and (.vaddr | test("7c[08]$")))] | length' share.json)"
done

for level in 0 2; do
	language "C -O$level" gcc -O$level -D_GNU_SOURCE -pthread "$sources/counters.c"
	language "C++ -O$level" g++ -O$level -pthread "$sources/counters.cc"
	language "Rust -O$level" rustc -C opt-level=$level "$sources/counters.rs"
done
go_language
