#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Reading Arm SPE recordings: constructed packets, and two real fragments.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# perf reads a pipe on its standard input in preference to perf.data.
exec </dev/null

# spe [SETTING...] <WORDS: writes perf.data, in which process 100 has thread 101.
spe()
{
	cat <(echo process=200 process=100 thread=101) - | "$BUILD/tests/mkspe" perf.data "$@"
}

# Warnings go to the file "errors", but for 7.3's advice to record a file of 6.12 anew.
script()
{
	perf script "$@" 2>errors
	sed -i '/^Old SPE metadata/d' errors
}

# fields LIST [OPTION...]: a line per load or store
fields()
{
	script --itrace=M -F "$@" | awk '{ $1 = $1; print }'
}

# lines WORDS...: one argument a line
lines()
{
	printf '%s\n' "$@"
}

# Two processes share a line, on three CPUs. The fourth record has no physical address.
workload="cpu-buffer=0
	pc=0x400100 context=100 store events=0x16 latency=7 va=0xffff80000040 pa=0x80001040 time=10
	pc=0x400104 context=101 load events=0x31e latency=300 va=0xffff80001008 pa=0x100002008 time=40
	pc=0x400108 context=101 branch events=0x82 target=0x400000 time=50
	pc=0x40010c context=101 load events=0x16 latency=5 va=0xffff80002000 time=60
	cpu-buffer=1
	pc=0x400110 context=200 load events=0x16 latency=9 va=0xffff80000040 pa=0x80001040 time=20
	cpu-buffer=3
	pc=0x400110 context=200 load events=0x16 latency=9 va=0xffff80000040 pa=0x80001040 time=30
	cpu-buffer=1
	pc=0x400114 context=100 store events=0x16 latency=7 va=0x5a00ffff80000040 pa=0x4f00000080001040
	time=70"
addresses=$(lines "ffff80000040 80001040" "ffff80000040 80001040" "ffff80000040 80001040" \
	"ffff80001008 100002008" "ffff80002000 0" "ffff80000040 80001040")

# The virtual and physical address of each "memory" line of plain perf script
default_addresses()
{
	script "$@" | sed -n 's/.* memory: *\([0-9a-f]*\) .* \([0-9a-f]*\)$/\1 \2/p'
}

test_script()
{
	spe <<<"$workload"
	equal "CPUs are merged by time, and context packets name the thread" \
		"$(lines "100/100 [000] 0.000010:" "200/200 [001] 0.000020:" \
			"200/200 [003] 0.000030:" "100/101 [000] 0.000040:" \
			"100/101 [000] 0.000060:" "100/100 [001] 0.000070:")" \
		"$(fields pid,tid,cpu,time)"
	equal "addresses lose their tags, and a missing one is 0" "$addresses" \
		"$(fields addr,phys_addr)"
	equal "plain perf script shows both addresses" "$addresses" "$(default_addresses)"
	equal "a sound recording draws no warning" "" "$(<errors)"
	equal "-F +field keeps the addresses" "$addresses" "$(default_addresses -F +pid)"
	only "-F -field drops them" 400100 "80001040|ffff80000040" \
		"$(perf script -F -addr,-phys_addr)"
	only "a list of fields gets no more" 400100 "80001040|ffff80000040" "$(perf script -F ip)"
	equal "the page size is unknown" "N/A" "$(fields data_page_size | sort -u)"
	equal "perf script says why, once" \
		1 "$(grep -c "Arm SPE records carry no page size" errors)"

	spe no-pa-enable <<<"cpu-buffer=0 pc=0x400100 context=100 load va=0x1234 time=10"
	matches "without pa_enable only the virtual address is shown" \
		"memory: +1234 +400100 .*app\)$" "$(perf script)"
	equal "and the physical one, if asked for, is 0" "1234 0" "$(fields addr,phys_addr)"
}

test_reports()
{
	local report

	spe <<<"$workload"
	report=$(perf mem report --stdio 2>&1 | sed -n "/of event 'memory'/,\$p")
	matches "perf mem report counts each access once" "^# Samples: 6 " "$report"
	matches "perf mem report shows both addresses" "ffff80001008 .*0x0*100002008" "$report"
	equal "perf mem report -D has a line per access" 6 \
		"$(perf mem -p report -D 2>/dev/null | grep -vc '^#')"

	report=$(perf report --stdio --sort=symbol_paddr 2>&1 | sed -n "/of event 'memory'/,\$p")
	matches "symbol_paddr ranks the shared address" "66\.67% +4 .*80001040" "$report"
	matches "symbol_paddr shows a missing address as unknown" "16\.67% +1 .*unknown" "$report"

	for command in "report --sort=page_size" "report --mem-mode --sort=data_page_size" \
		"mem --data-page-size report"; do
		# shellcheck disable=SC2086
		matches "perf $command says why sizes are unknown" "Arm SPE.* no page size" \
			"$(perf $command --stdio 2>&1)"
	done
	matches "perf mem report -D says why sizes are unknown" "Arm SPE.* no page size" \
		"$(perf mem --data-page-size report -D 2>&1)"
}

test_inject()
{
	spe <<<"$workload"
	perf inject -i perf.data -o copied.data
	equal "perf inject keeps the packets" "$addresses" "$(default_addresses -i copied.data)"

	perf inject --itrace=fmtaM -i perf.data -o samples.data
	equal "perf inject --itrace writes both addresses" "$addresses" \
		"$(default_addresses -i samples.data)"
	perf inject --itrace=M -i perf.data -o samples.data
	equal "injected samples have every field" "4096 ffff80001008 300 100002008 N/A" \
		"$(fields period,addr,weight,phys_addr,data_page_size -i samples.data | sed -n 4p)"
	equal "injected events keep their names through a pipe" "$addresses" \
		"$(perf inject --itrace=fmtaM -i perf.data | default_addresses -i -)"

	spe pipe <<<"$workload"
	equal "perf inject --itrace reads packets from a pipe" "$addresses" \
		"$(perf inject --itrace=M -i - <perf.data | default_addresses -i -)"

	spe pipe period=300 <<<"cpu-buffer=0 pc=0x400100 context=100 load source=0xe va=0x7010 time=10"
	matches "and knows the PMU and the CPU that recorded them" "^1024 .*LVL .*RAM hit" \
		"$(perf inject --itrace=M -i - <perf.data | fields period,data_src -i -)"
	spe pipe period=300 release=6.17.0 <<<"cpu-buffer=0 pc=0x400100 context=100 load time=10"
	equal "and the kernel" 256 "$(perf inject --itrace=M -i - <perf.data | fields period -i -)"

	spe no-phys-bit <<<"$workload"
	perf inject --itrace=M -i perf.data -o samples.data
	equal "address packets are injected whatever the sample type" "$addresses" \
		"$(fields addr,phys_addr -i samples.data)"
}

# period_is EXPECTED NAME SETTING...
period_is()
{
	spe "${@:3}" <<<"$workload"
	equal "$2" "$1" "$(perf script -F period 2>/dev/null | awk '{ print $1 }' | sort -u)"
}

test_period()
{
	period_is 4096 "every event's period is the interval"
	period_is 9984 "the interval loses its low byte" period=10000
	period_is 1024 "the interval is at least the PMU's minimum" period=300
	period_is 4294967040 "the interval fits its register" period=0x123456789
	period_is 256 "without a recorded minimum, the architecture's holds" period=1 min-interval=
	period_is 1024 "a pipe knows the minimum too" period=300 pipe

	period_is 1024 "Linux 6.16 still enforces it" period=300 release=6.16.3-arm64
	period_is 256 "Linux 6.17 doesn't" period=300 release=6.17.0-rc1
	period_is 512 "nor does Linux 7.3, in a pipe" period=600 release=7.3.8 pipe

	spe period=300 big-min-interval=2048 <<<"$workload"
	equal "each CPU has the interval of its own PMU" \
		"$(lines "[000] 1024" "[001] 1024" "[003] 2048")" "$(fields cpu,period | sort -u)"

	spe <<<"$workload"
	equal "--itrace=i1i gives each record the interval" "7 4096" \
		"$(perf script --itrace=i1i -F period | uniq -c | xargs)"
	equal "--itrace=i0i is the same" "7 4096" \
		"$(perf script --itrace=i0i -F period | uniq -c | xargs)"
	# 7.3 thins out the other events too.
	matches "--itrace=i2i doubles the period of what it halves" \
		"^(6 4096|3 8192) memory: 3 8192 instructions:$" \
		"$(perf script --itrace=i2iM -F period,event 2>/dev/null | sort -n | uniq -c | xargs)"
	matches "perf report's event count is in operations" "Event count.*: 24576$" \
		"$(perf report --stdio --itrace=M 2>&1)"
}

# decoded PART [OPTION...]: that part of each sample's data source, such as OP or LVL
decoded()
{
	# 7.3 says that the older snoop field has nothing to add to "Peer".
	fields data_src "${@:2}" | sed -E "s/.*\|$1 ([^|]*).*/\1/; s,^N/A or Peer,Peer," | paste -sd,
}

# loads SOURCE...: for each, a load that missed the last-level cache
loads()
{
	printf 'pc=0x400100 context=100 load events=0x31e source=%s va=0x7010 time=10\n' "$@"
}

test_atomics()
{
	local operation

	# Atomic, also with acquire and release; an atomic store; exclusive; acquire alone; SVE
	for operation in load=0x06 load=0x16 store=0x06 load=0x0a store=0x0a load=0x12 load=0x0c; do
		echo "cpu-buffer=0 pc=0x400100 context=100 $operation source=9 va=0x7010 time=10"
	done | spe
	equal "an atomic is a load and a store, and nothing else is" \
		"LOAD+STORE,LOAD+STORE,LOAD+STORE,LOAD,STORE,LOAD,LOAD" "$(decoded OP)"
	equal "and it is locked" "Yes,Yes,Yes,No,No,No,No" "$(decoded LCK)"
	equal "it keeps its source" "Peer,Peer,N/A" "$(decoded SNP | cut -d, -f1-3)"
	equal "perf c2c counts its store, and its hit in a peer" "5 4 5" \
		"$(perf c2c report --stats 2>&1 |
			awk '/^  (Load Operations|Store Operations|Load HIT Local Peer) / { n[$1 $2] = $NF }
				END { print n["LoadOperations"], n["StoreOperations"], n["LoadHIT"] }')"
}

NO_CORE="(doesn't say which kind|Failed to get MIDR)"

test_cores()
{
	local v2=0x410fd4f1 ampere=0xc00fac40 hip12=0x480fd060 part midr problems=

	for part in 41:d0c 41:d49 41:d40 41:d4f 41:d84 41:d4b 41:d4d 41:d81 41:d89 41:d87 41:d44 \
		41:d4c 41:d4e 41:d82 41:d85 4e:010; do
		midr=0x${part/:/1f}2
		spe midr="$midr" <<<"cpu-buffer=0 $(loads 9 14)"
		[ "$(decoded LVL) $(<errors)" = "L2 hit,RAM hit " ] || problems+=" $midr"
	done
	equal "every core with Arm's encoding shows a hit in a peer" "" "$problems"

	spe midr=$ampere <<<"cpu-buffer=0 $(loads 0 3 7 8 9 1 200)"
	equal "AmpereOne's levels, and the events for a value that it doesn't define" \
		"L2 hit,L3 hit,RAM hit,L1 hit,L2 hit,L3 miss,L3 miss" "$(decoded LVL)"
	spe midr=$ampere <<<"cpu-buffer=0 $(loads 0 3 5 9)"
	equal "AmpereOne's snoops" "Peer,Hit,Peer,None" "$(decoded SNP)"
	spe midr=$hip12 <<<"cpu-buffer=0 $(loads 0 3 7 8 9 13 18)"
	equal "HIP12's levels" \
		"L2 hit,L3 hit,Remote Any cache ,RAM hit,Remote RAM hit,I/O hit,L1 hit" \
		"$(decoded LVL)"
	spe midr=$hip12 <<<"cpu-buffer=0 $(loads 0 1 2 3)"
	equal "HIP12's snoops" "Peer,HitM or Peer,Hit,HitM" "$(decoded SNP)"

	for midr in $v2 $ampere; do
		spe midr="$midr" <<<"cpu-buffer=0 pc=0x400100 context=100 load events=0x31e va=8 time=10"
		equal "no source packet is not source 0, on $midr" "L3 miss" "$(decoded LVL)$(<errors)"
	done

	spe midr=0x410fdff0 <<<"cpu-buffer=0 $(loads 9 9)"
	equal "an unknown core has the levels of its events" "L3 miss,L3 miss" "$(decoded LVL)"
	equal "and one warning that names it" 1 "$(grep -c "MIDR 0x410fdff0.* unknown" errors)"

	spe versioned midr=$v2 big-midr=$ampere <<<"cpu-buffer=1 $(loads 8) cpu-buffer=2 $(loads 8)"
	equal "a newer perf names the core of each CPU" "[001] L2,[002] L1" \
		"$(fields cpu,data_src | sed -E 's/ .*LVL (..).*/ \1/' | sort | paste -sd,)"
	spe versioned midr=$v2 per-thread <<<"thread-buffer=101 $(loads 8)"
	equal "a thread's buffer has the core of them all" "L2 hit" "$(decoded LVL)$(<errors)"
	spe versioned midr=$v2 big-midr=$ampere per-thread <<<"thread-buffer=101 $(loads 8)"
	matches "unless they differ" "^L3 miss.*$NO_CORE" "$(decoded LVL)$(<errors)"
}

test_without_features()
{
	local form

	for form in killed no-features "no-features versioned" "no-features swap"; do
		# shellcheck disable=SC2086 # a list
		spe $form <<<"$workload"
		equal "$form: perf script has the addresses" "$(sort <<<"$addresses")" \
			"$(perf script -F event,addr,phys_addr 2>errors |
				awk '$1 == "memory:" { print $2, $3 }' | sort)"
		equal "$form: the event is SPE" "arm_spe//" "$(perf evlist 2>/dev/null | head -n 1)"
		matches "$form: reports know what SPE lacks" "Arm SPE records carry no page size" \
			"$(perf mem pages 2>&1)"
	done

	spe killed <<<"cpu-buffer=0 $(loads 9)"
	matches "the core is not taken from this machine" "^L3 miss.*$NO_CORE" \
		"$(decoded LVL) $(paste -s errors)"
	spe killed versioned <<<"cpu-buffer=0 $(loads 9)"
	equal "a newer perf has named it by then" "L2 hit" "$(decoded LVL)"
}

# damaged NAME EXPECTED BAD CUT RECORDS <WORDS
damaged()
{
	cat <(echo cpu-buffer=0) - | spe
	equal "$1" "$2" "$(fields ip,addr,phys_addr </dev/null | paste -sd,)"
	matches "$1: counted" "skipped $3 bad packets?, $4 cut packets? and $5 incomplete" \
		"$(<errors)"
}

test_damage()
{
	local first="pc=0x400100 context=100 load va=0x7010 pa=0x80001010" first_is="7010 400100 80001010"
	local next="pc=0x400200 context=100 load va=0x8020 time=20" next_is="8020 400200 0"

	damaged "a record without an end lends no address" "$next_is" 0 0 1 <<<"$first $next"
	damaged "nor does it to the next buffer" "$next_is" 0 0 1 <<<"$first cpu-buffer=0 $next"
	damaged "nor does the tail of a record" "$next_is" 0 0 1 \
		<<<"pa=0x80001020 cpu-buffer=0 $next"
	damaged "a packet is cut by the end of its buffer" "$next_is" 0 1 1 \
		<<<"$first cut=2 cpu-buffer=0 $next"
	damaged "padding doesn't complete a cut address" "$next_is" 0 0 1 \
		<<<"$next pad pad pad pad $first cut=5"
	damaged "a buffer starts inside a record" "$next_is" 0 0 1 \
		<<<"load va=0x7010 pa=0x80001010 time=10 $next"
	damaged "bad bytes between records" "$first_is,$next_is" 2 0 0 \
		<<<"$first time=10 byte=0xff byte=0xff $next"
	damaged "a bad byte inside a record" "$first_is,$next_is" 1 0 0 \
		<<<"pc=0x400100 context=100 byte=0xff load va=0x7010 pa=0x80001010 time=10 $next"
	damaged "a broken packet's payload is no physical address" "$next_is" 1 0 1 \
		<<<"pc=0x400100 load va=0x7010 byte=0xff pa=0x123456 time=10 $next"
	damaged "nor is it a virtual one" "$next_is" 1 0 1 \
		<<<"pc=0x400100 load byte=0xff va=0x7010 time=10 $next"
	damaged "an operation of no known class" "$next_is" 0 0 1 \
		<<<"pc=0x400100 byte=0x4b pad va=0x7010 time=10 $next"
}

test_layouts()
{
	local load="pc=0x400100 context=101 load va=0x7010 pa=0x80001010"

	spe pipe <<<"cpu-buffer=0 $load time=10 round=20 cpu-buffer=0 $load time=30 round=40"
	equal "a pipe's later buffers are decoded" "0.000010: 0.000030:" \
		"$(fields time -i - <perf.data | xargs)"

	spe per-thread <<<"thread-buffer=101 $load end $load end"
	equal "a per-thread recording has a sample per record" "2 101 7010 80001010" \
		"$(perf script --itrace=i1i -F tid,addr,phys_addr | uniq -c | xargs)"

	spe no-clock <<<"cpu-buffer=2 $load time=10"
	equal "a recording without a clock is read" "101 80001010" "$(fields tid,phys_addr)"
	matches "and says that it has no times" "no times" "$(<errors)"

	spe versioned <<<"$workload"
	equal "a newer perf's description is read" "$addresses" "$(fields addr,phys_addr)"

	spe <<<"kernel=0xffff800000120000 cpu-buffer=0 kernel-pc=0xffff800000123450 context=100
		load va=0xffff000012345678 pa=0x92345678 time=10"
	echo "ffff800080000000 T _text" >kallsyms
	matches "a module below the kernel's text is the kernel's" \
		"^ffff000012345678 ffff800000123450 .*driver.* 92345678" \
		"$(fields ip,dso,addr,phys_addr --kallsyms=kallsyms)"
}

test_real_fragments()
{
	if have_recording spe-record-with-pa.spe "a real record with a physical address"; then
		spe <<<"cpu-buffer=0 file=spe-record-with-pa.spe end"
		equal "a real record with a physical address" "4096 aaaae65dda43 8032c955a43" \
			"$(fields period,addr,phys_addr)"
	fi
	if have_recording spe-29-records.spe "29 real records"; then
		spe <<<"cpu-buffer=0 file=spe-29-records.spe"
		equal "29 real records have 15 accesses and no physical address" "29 15 0" \
			"$(script --itrace=i1iM -F event,addr,phys_addr |
				awk '/instructions:/ { records++; phys += $3 != "0" }
				     /memory:/ { virt += $2 != "0" } END { print records, virt, phys }')"
		matches "their two bad packets are counted" "skipped 2 bad packets, 0 cut" "$(<errors)"
	fi
}

test_script
test_reports
test_inject
test_period
test_atomics
test_cores
test_without_features
test_damage
test_layouts
test_real_fragments
