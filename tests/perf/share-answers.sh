#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What perf mem share makes of lines that are shared: who fought, at what cost,
# and what to change. On constructed recordings, and on real IBS.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
exec </dev/null

# Four threads of one process, sampled every 2 ms between them.
PROCESS="comm app pid=1 exec
	mmap //anon pid=1 start=0x10000 len=1M
	set pid=1 tick=2000000"
TIMED="event memsample/accesses/ type=9 without=phys,weight"
TICKS="event ticks/accesses/ type=1 config1=0x7469636b7303 without=phys,weight"
UNTIMED="event mem without=phys"

record()
{
	"$BUILD/tests/mkdata" "${1:-perf.data}"
}

json()
{
	perf mem share --json "${@:2}" 2>errors </dev/null | jq -cr "$PLAIN_NUMBERS $1"
}

# accesses TIMES ACCESS...: each is a tid, "r", "w" or "m" for HITM, an offset, and perhaps more keys.
# Each thread has a CPU of its own, unless CPU is set.
accesses()
{
	local access i
	local -A op=([r]=load [w]=store [m]="load,hitm")

	for ((i = 0; i < $1; i++)); do
		for access in "${@:2}"; do
			[[ $access =~ ^([0-9]+)([rwm])([0-9]+)(.*) ]]
			echo "sample tid=${BASH_REMATCH[1]} cpu=${CPU:-${BASH_REMATCH[1]}} data_src=${op[${BASH_REMATCH[2]}]}" \
				"addr=$((${BASE:-0x10000} + BASH_REMATCH[3]))${BASH_REMATCH[4]}"
		done
	done
}

# judges NAME VERDICTS <RECORDS: a "?" follows a verdict that has few samples.
judges()
{
	{ echo "${EVENT:-$UNTIMED}" && echo "$PROCESS" && cat; } | record
	equal "$1" "$2" "$(json '[.lines[] | .verdict + if .few_samples then "?" else "" end] | join(" ")')"
}

test_handoff()
{
	local turn

	judges "threads that alternate fight" false < <(accesses 20 2w0 3w8)
	judges "one after the other they don't" handoff < <(accesses 20 2w0; accesses 20 3w8)
	judges "a few samples can't tell" "false?" < <(accesses 2 2w0; accesses 2 3w8)
	matches "which the table says" "rests on few samples" "$(perf mem share)"
	judges "unless the threads never lived together" "handoff?" < <(
		echo "fork tid=2 ppid=1"
		accesses 1 2w0
		printf '%s\n' "exit tid=2 ppid=1" "fork tid=3 ppid=1"
		accesses 1 3w8)
	judges "a fight is not hidden by a thread that comes later" false < <(
		accesses 20 2w0 3w8; accesses 20 4w0)
	judges "a job that goes there and back" handoff < <(
		accesses 30 2w0; accesses 30 3r0 3w8; accesses 30 2r8)
	judges "a flag that is written once, at the end, is nothing to be sure of" "true?" < <(
		accesses 100 2r0 3r0 4r0; accesses 1 5w0 2r0 3r0 4r0)
	judges "but not a rare write in the middle" "true?" < <(
		accesses 50 2r0 3r0; accesses 1 5w0; accesses 50 2r0 3r0)
	judges "settings that are written at the start" handoff < <(
		accesses 3 5w0; accesses 20 2r0 3r8)

	judges "padded counters of jobs that move between threads" "handoff handoff" < <(
		for turn in {0..9}; do
			accesses 10 "$((2 + turn % 2))w0" "$((3 - turn % 2))w64"
		done)
	judges "neighbouring ones are false sharing all the same" false < <(
		for turn in {0..9}; do
			accesses 10 "$((2 + turn % 2))w0" "$((3 - turn % 2))w8"
		done)
	judges "unlike two counters that both threads update" true < <(
		accesses 25 2w0 3w0 2w8 3w8 3w0 2w0 3w8 2w8)
	judges "a short fight in a long life" true < <(
		accesses 500 2w0; accesses 20 2w0 3w0; accesses 500 3w0)
	judges "threads with their own counters only lack a second CPU" false < <(
		CPU=0 accesses 4 "2w0 repeat=50" "3w8 repeat=50")
	judges "or mostly do" false < <(
		for turn in {0..9}; do
			CPU=0 accesses 1 "2w0 repeat=20"
			CPU=$((turn % 4 == 1)) accesses 1 "3w8 repeat=20"
		done)
	equal "which costs nothing" true "$(json '.findings[0].one_cpu')"
	EVENT=$TIMED judges "unless their turns are phases" handoff < <(
		CPU=0 accesses 2 "2w0 repeat=50 period=2000000" "3w8 repeat=50 period=2000000")
	judges "what the hardware saw as a fight is one" true < <(
		accesses 2 "2w0 repeat=50" "3m0 repeat=50")

	judges "a buffer shows as a whole that it was handed over" \
		"$(yes handoff | head -n 12 | xargs)" < <(
		accesses 1 "2w0 ip=0x1000 repeat=12 step=64" "3r0 ip=0x2000 repeat=12 step=64")
	judges "a handoff comes last, whatever it costs" "false read-only handoff" < <(
		accesses 99 2w0; accesses 99 3w0; accesses 20 2r64 3r64; accesses 5 2w128 3w136)
}

# turns REGISTERS OFFSET [REGISTERS OFFSET]...: jobs that are on either thread, as if by chance.
turns()
{
	local threads=2332232333223223 i=0 round job

	for round in {1..16}; do
		for ((job = 1; job < $#; job += 2)); do
			accesses 1 "${threads:(i++ + round) % 16:1}w${*:job + 1:1} regs=${*:job:1}"
		done
	done
}

test_jobs()
{
	local EVENT="$TIMED regs=0x400080" one=7:0x800100 two=7:0x800900 go deep

	judges "jobs that change threads at every sample are known by their stacks" \
		"handoff handoff" < <(turns $one 0 $two 64)
	judges "their neighbouring counters are false sharing" false < <(turns $one 0 $two 8)
	matches "and the table still counts threads" '100.0% +2 +1 ' "$(perf mem share)"
	judges "their common counter is true sharing" true < <(turns $one 0 $two 0)
	judges "a stack's frames are one job" handoff < <(turns $one 0 7:0x800200 8)
	judges "one job may hand a line to another" handoff < <(turns $one 0; turns $two 0)
	judges "two processes have stacks at one address" true < <(
		printf '%s\n' "mmap /dev/shm/a start=0x10000 dev=0:1 ino=1 shared" "fork pid=5 ppid=1"
		accesses 20 "1w0 regs=$one" "5w0 pid=5 regs=$one" | sed 's/tid=5//')
	judges "a stack that is used again does not make two threads one" "handoff?" < <(
		for thread in 2 3 4; do
			echo "fork tid=$thread ppid=1"
			accesses 1 "${thread}w0 regs=7:$((0x800100 + thread % 2 * 0x800))"
			echo "exit tid=$thread ppid=1"
		done)
	EVENT="$TIMED regs=0x90000000"$'\n'"arch aarch64" judges "arm64 has its own registers" \
		"handoff handoff" < <(turns 31:0x800100 0 31:0x800900 64)

	printf '\xff Go buildinf:\x08\x02' >buildinfo
	objcopy --add-section .go.buildinfo=buildinfo "$BUILD/tests/share-workload" go-program
	go="mmap $PWD/go-program start=0x400000 len=8K prot=rx"$'\n'"set ip=0x401000"
	deep=("$one,22:0x9000" 0 "$two,22:0x9000" 8)
	judges "a goroutine is one job, however deep its stack" handoff < <(echo "$go"; turns "${deep[@]}")
	judges "that register means nothing in another language" false < <(turns "${deep[@]}")
	judges "nor on stacks that stay with their threads, as in cgo" true < <(
		echo "$go"; accesses 20 "2w0 regs=${deep[0]}" "3w0 regs=${deep[2]}")
	judges "two goroutines are two jobs" true < <(
		echo "$go"; turns $one,22:0x9000 0 $two,22:0x9200 0)
}

test_bursts()
{
	local EVENT=$TICKS

	judges "ticks that come in order are a handoff" handoff < <(
		accesses 6 "2w0 period=2000000"; accesses 6 "3w0 period=2000000")
	judges "but a breakpoint's burst is only one look" "true?" < <(
		accesses 1 "2w0 period=2000000 repeat=6 tick=5000" "3w0 period=2000000 repeat=6")
	EVENT="$TICKS sample_type=default,raw" judges "and its time is the recorder's choice" false < <(
		echo "set period=4000000"
		accesses 40 2w0 4r4096 2w0 4r4096 2w0 4r4096 2w0 "3w8 raw=1 tick=4000000")
}

address()
{
	nm sizes | awk -v name="$1" '$3 == name { print "0x" $1 }'
}

test_sizes()
{
	local code store8 store4 load16 data line

	gcc -O2 -g -no-pie -fcf-protection=none -o sizes "$ROOT/tests/workloads/share-sizes.c"
	code="mmap $PWD/sizes start=0x400000 len=8K prot=rx"
	store8=" exact ip=$(address store8)" store4=" exact ip=$(address store4)"
	load16=" exact ip=$(address load16)"

	judges "a copy of a whole structure overlaps its members" true < <(
		echo "$code"; accesses 9 "2w8$store8" "3r0$load16")
	equal "the accesses have their sizes" "[16,8]" "$(json '[.lines[0].accesses[].size]')"
	judges "but not what follows it" false < <(echo "$code"; accesses 9 "2w16$store8" "3r0$load16")
	judges "neighbours don't overlap" false < <(echo "$code"; accesses 9 "2w0$store4" "3w4$store4")
	judges "a word and its half do" true < <(echo "$code"; accesses 9 "2w0$store8" "3w4$store4")
	judges "a copy of two threads' counters is mixed" mixed < <(
		echo "$code"; accesses 9 "2w0$store8" "3w8$store8" "4r0$load16")

	for line in 64 128; do
		judges "an access that crosses into line $line counts in both" "mixed mixed" < <(
			echo "$code"
			accesses 9 "2w$((line - 4))$store8" "3w$((line - 16))$store8" "3w$((line - 16))$store8" \
				"4w$line$store4")
		equal "and its samples once" "[27,9,36,true]" \
			"$(json '[.lines[].samples, .samples, .lines[1].accesses[0].crosses]')"
	done
	judges "even if it is alone in the first" "false?" < <(
		echo "$code"; accesses 1 "2w124$store8" "3w136$store8")

	data="$code"$'\n'"$(readelf -lW sizes | awk -v file="$PWD/sizes" '$1 == "LOAD" && $7 == "RW" {
		print "mmap", file, "start=" $3, "pgoff=" $2, "len=8K" }')"
	BASE=$(address config)
	judges "the fields of a mutex are one thing" true < <(echo "$data"; accesses 9 2w0 3w8 2w12)
	equal "and one member" '[["config.mutex",true,2]]' \
		"$(json '.lines[0].members | map([.variable, .lock, .writers])')"
	judges "a setting beside it suffers" mixed < <(echo "$data"; accesses 9 2w0 3w8 4r40)
	equal "and is to be moved" "align limit to 64 bytes, to part it from mutex (struct config, share-sizes.c:11)" \
		"$(json '.findings[0].advice')"
	judges "however many write beside it" mixed < <(
		echo "$data"; accesses 9 {2..30}w0 {2..30}w0 31r40)
	matches "the table shows the victim" "config.limit: only read by 1 thread$" "$(perf mem share)"
	matches "and sums the writers up" "config.mutex: written by 29 threads$" "$(perf mem share)"

	BASE=$(address slots)
	judges "an array has a row for each line in JSON" "false false false" < <(
		echo "$data"
		for line in 0 64 512; do
			accesses 9 "2w$line$store8" "3w$((line + 24))$store8"
		done)
	equal "and is one finding" \
		'[[[0,1,2],54,"align each struct slot to 64 bytes, to part hits from misses (share-sizes.c:14)"]]' \
		"$(json '.findings | map([.lines, .samples, .advice])')"
	matches "in one row of the table" "^  false +54 +0 +54 +2 +1  3 lines: slots" "$(perf mem share)"
	equal "which --all opens up" 6 "$(perf mem share --all | grep -c 'written by 1 thread')"

	BASE=$(address counts)
	judges "an element that a thread keeps to itself is not hidden by one that is shared" mixed < <(
		echo "$data"; accesses 30 2w0 3w0; accesses 30 2w0 3w8)
	BASE=$(address mailbox)
	judges "what is handed over is not parted from the word that hands it over" true < <(
		echo "$data"; accesses 3 2w0 2w24; accesses 20 2w24 3r0 3r0 3r0 2w24 3w24 2w24)
	unset BASE
}

# at FUNCTION PATTERN: the keys for a sample of its first instruction that matches.
at()
{
	echo " exact ip=0x$(objdump -d --no-show-raw-insn --disassemble="$1" sizes |
		grep -m 1 -E "$2" | sed -E 's/^ *(\w+):.*/\1/')"
}

# After test_sizes.
test_code()
{
	local code="mmap $PWD/sizes start=0x400000 len=8K prot=rx" load='\(%rdi\)' store

	if [ "$(uname -m)" != x86_64 ]; then
		skip "what the code says" "needs x86-64"
		return
	fi
	store=$(at either_end '0x1,\(%rdi\)')

	judges "a load stands for the store that follows it" true < <(
		echo "$code"; accesses 9 {2,3}r0"$(at advance "$load")")
	judges "but not for one in another branch" read-only < <(
		echo "$code"; accesses 9 {2,3}r0"$(at either_end "$load")")

	judges "an index that is polled" true < <(
		echo "$code"; accesses 9 "2w0$store" "3r0$(at either_end "$load")")
	matches "wants a private copy" "keep a private copy" "$(json '.findings[0].cure')"
	judges "one that is copied" true < <(
		echo "$code"; accesses 9 "2w0$store" "3r0$(at refresh "$load")")
	only "has one already" "spin on while they wait" "private copy" "$(json '.findings[0].cure')"

	judges "a word that is tried again and again" true < <(
		echo "$code"; accesses 9 {2,3}w0"$(at take xchg.*rdi)")
	equal "is a lock, whatever its name" lock "$(json '.findings[0].shared_kind')"
	judges "one whose new value is made of the old" true < <(
		echo "$code"; accesses 9 {2,3}w0"$(at triple cmpxchg)")
	equal "is not" data "$(json '.findings[0].shared_kind')"
}

# Thread 2 and 3 have 40 ms each: a quarter in false sharing, and a tenth in true sharing.
costly()
{
	echo "$TIMED"
	echo "$PROCESS"
	accesses 5 "2w0 period=2000000" "3w8 period=2000000"
	accesses 40 "2w64 period=100000" "3w64 period=100000"
	accesses 1 "2r4096 period=26000000" "3r8192 period=26000000"
}

test_cost()
{
	local limit

	costly | record
	equal "lines are ranked by time, not by samples" '[["false",10,25],["true",80,10]]' \
		"$(json '.lines | map([.verdict, .samples, .time_percent + 0])')"
	matches "the table has the time" '^  false +10 +0 +10 +25.0% ' "$(perf mem share)"
	only "an offset is nothing to change" "No fix is offered: .* no names" "Fix:|at most" \
		"$(perf mem share)"
	matches "the CSV has it after its old columns" ',0x0,,,25.00,25.00,0,0,\[anon\],' \
		"$(perf mem share --csv 2>errors)"

	{ costly && echo "raw 78 u64=0 u64=0 u64=0 hex=$(printf PERFTICK | od -An -tx1 | tr -d ' ')" \
		"u64=1 u32=1 u32=3 u64=92 u64=368 u64=0"; } | record divisions.data
	equal "ticks that fell on no access are time too" "[5,2]" \
		"$(json '[.lines[].time_percent + 0]' -i divisions.data)"

	check "the gate passes at the limit" perf mem share --max-false 25
	perf mem share --max-false 24.9% --verdict true >table 2>errors
	equal "and fails above it, whatever is shown" 2 $?
	matches "saying why" "False sharing takes 25.00% .* more than 24.9%" "$(<errors)"
	for limit in "" -1 101 nan 5x; do
		refuses "a limit of '$limit'" "percentage" perf mem share --max-false "$limit"
	done

	equal "--verdict selects, and counts the rest" '[["true"],10]' \
		"$(json '[[.lines[].verdict], .excluded.filtered]' --verdict true,handoff)"
	equal "it adds up" 2 "$(json '.lines | length' --verdict true --verdict false)"
	refuses "an unknown verdict" "'fals' is none of" perf mem share --verdict true,fals

	EVENT=${TIMED/phys,/} judges "samples without a frame are in no line" false < <(
		accesses 5 "2w0 phys=0x5000" "3w8 phys=0x5008" 2w0 3w8)
	equal "and a finding has the time that was measured" "[50,50]" \
		"$(json '.findings[0] | [.time_percent + 0, .gain_percent + 0]')"
	EVENT=${TICKS/phys,/} judges "but ticks lose frames where a mapping grows" false < <(
		accesses 5 2w0 3w8 "2w0 phys=0x5000" "3w8 phys=0x5008" 2w0 3w8 | sed 's/$/ period=4000000/')
	equal "so theirs count, as an ordinary user's do" '[100,["0x5000"]]' \
		"$(json '[.false_percent + 0, .lines[0].paddrs]')"

	EVENT=$TIMED judges "a queue that is polled, and two counters" "mixed false" < <(
		echo "set period=1000000"; accesses 10 2w0 3r0 2w0 3w8 2r8 3w8 2w64 3w72 2w64 3w72 2w64 \
			"2r4096 period=9000000")
	equal "polling is no false sharing, so the counters rank first" \
		'[["false",25,25],["mixed",30,10],35]' \
		"$(json '[(.findings[] | [.verdict, .time_percent + 0, .false_percent + 0]), .false_percent + 0]')"
	matches "the table says how much is false" "in it takes 10.0% of the time" "$(perf mem share)"
	EVENT=$TIMED judges "a counter that has a visitor now and then" false < <(
		echo "set period=1000000 tick=500000"; accesses 10 "2w0 repeat=19" 3r8)
	equal "costs a few times what the visits do" 20 "$(json '.false_percent + 0')"
	EVENT=$TIMED judges "a setting beside a lock" mixed < <(
		echo "set period=1000000"; accesses 10 2w0 3w0 2w0 3w0 4r40)
	equal "costs its readers' time, and the lock as much again" 40 "$(json '.false_percent + 0')"

	judges "hardware's lines are ranked by latency and period" "false true read-only" < <(
		accesses 5 "2w0 weight=50 period=10" "3w8 weight=50 period=10"
		accesses 9 "2w64 weight=100" "3w64 weight=100" 2r128 3r128)
	equal "and have no time" "[null,null]" "$(json '[.lines[0].time_percent, .false_percent]')"
	refuses "so the gate can't pass" "stand for time" perf mem share --max-false 100
}

test_baseline()
{
	local segment="mmap /dev/shm/a start=0x200000 dev=0:1 ino=1 shared
		mmap /dev/shm/b start=0x300000 dev=0:1 ino=2 shared
		mmap /dev/shm/c start=0x400000 dev=0:1 ino=3 shared
		mmap /dev/shm/d start=0x500000 dev=0:1 ino=4 shared
		set period=1000000"

	record before.data <<-EOF
		$TIMED
		$PROCESS
		$segment
		$(BASE=0x200000 accesses 40 2w0 3w8)
		$(BASE=0x300000 accesses 30 2w0 3w0)
		$(BASE=0x400000 accesses 30 2w0 3w0 2w8 3w16 | head -n 60)
	EOF
	record <<-EOF
		$TIMED
		$PROCESS
		${segment//start=0x/start=0x1}
		$(BASE=0x1200000 accesses 40 2w0 3w64)
		$(BASE=0x1300000 accesses 30 2w128 3w128)
		$(BASE=0x1400000 accesses 20 2w0 3w0)
		$(BASE=0x1500000 accesses 10 2w0 3w8)
	EOF
	equal "a baseline is matched by name" \
		"gone /dev/shm/a, same /dev/shm/b, changed /dev/shm/c, new /dev/shm/d" \
		"$(json '[.baseline.changes[] | "\(.change) \(.object)"] | join(", ")' --baseline before.data)"
	matches "in the table" '^  gone +false +40.0% +- +- +/dev/shm/a$' \
		"$(perf mem share --baseline before.data)"
	matches "in CSV" '^changed,/dev/shm/c,,mixed,30.00,true,20.00' \
		"$(perf mem share --baseline before.data --csv 2>errors)"
	refuses "a missing one" "none.data" perf mem share --baseline none.data
}

test_ibs()
{
	have_recording ibs-zen4-ring.data "real IBS" || return 0

	perf script -i ibs-zen4-ring.data --show-task-events -F tid,time --ns 2>errors |
		sed -n 's/.* \([0-9.]*\): *PERF_RECORD_\(FORK\|EXIT\)([0-9]*:\([0-9]*\)).*/["\3", "\2", \1]/p' |
		jq -s 'reduce .[] as $e ({}; .[$e[0]][$e[1]] = $e[2])' >lives.json
	# shellcheck disable=SC2016 # the variables are jq's
	equal "real IBS: threads that never lived together don't contend" '["handoff"]' \
		"$(perf mem share -i ibs-zen4-ring.data --json 2>errors | jq -c --slurpfile lives lives.json '
			[.lines | group_by(.finding)[] | select(any(.stores > 0) and all([.tids[] | $lives[0][tostring] |
				[.FORK // 0, .EXIT // infinite]] | sort |
				[range(1; length) as $i | .[$i - 1][1] <= .[$i][0]] | all))[].verdict] | unique')"
}

test_handoff
test_jobs
test_bursts
test_sizes
test_code
test_cost
test_baseline
test_ibs

{
	printf '%s\n' "comm shell pid=1 tid=1" "comm job pid=1 tid=1 exec" "fork pid=1 tid=2 ppid=1" \
		"mmap //anon pid=1 start=0x10000 len=4K"
	for _ in 1 2 3 4 5; do
		for offset in 00 08 40 48; do
			echo "sample pid=1 tid=$((1 + 0x$offset % 16 / 8)) ip=0x401000 addr=0x100$offset" \
				"phys=0x50$offset data_src=store"
		done
	done
} | "$BUILD/tests/mkdata" perf.data
matches "a process that began with an exec is one process in a finding of several lines" \
	' 2 +1  2 lines' "$(perf mem share -i perf.data --stdio)"
