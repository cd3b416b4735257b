#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/perf/fixes.sh [PERF]
#
# Shows the bug of each fix in patches/perf-fixes that a command can show, under
# the patch's name. It uses only upstream's commands, so with an unpatched PERF
# the tests that fail are the fixes that its version still needs.

program=${1:+$(realpath "$1")}
# shellcheck source=tests/lib/views.sh
. "$(dirname "$0")/../lib/views.sh"

# Some of the bugs are endless loops.
perf()
(
	ulimit -t 5 -c 0
	exec "${program:-perf}" "$@"
)

# shown FIELDS [OPTION...]: the samples on one line, and then perf's status
shown()
{
	{ perf script -F "$@" 2>errors; echo $?; } | xargs
}

# count [OPTION...]: the number of samples
count()
{
	perf script -F time "$@" 2>errors | wc -l
}

# poke OFFSET BYTES: changes perf.data
poke()
{
	printf '%b' "$2" | dd of=perf.data bs=1 seek="$1" conv=notrunc status=none
}

# offset_of REGEX: in perf.data
offset_of()
{
	grep -obUaP "$1" perf.data | sed 's/:.*//; q'
}

machine="node 0 cpus=0-3 blocks=0-7"
three="comm app pid=100
	mmap /dev/shm/ring pid=100 start=0x10000 len=64K shared
	sample pid=100 tid=101 cpu=2 addr=0x10000 phys=0x5000 data_src=load,l1,hit repeat=3"

test_commands()
{
	local keys

	mkdata perf.data <<<"$machine"$'\n'"$three"
	refuses report-exit-status "nonsense" perf report --stdio -s nonsense
	keys=$(printf 'symbol,%.0s' {1..20})cpu
	matches report-long-sort-list '^# Overhead.* CPU' "$(perf report --stdio -s "$keys" 2>&1)"
	refuses record-whole-numbers "Invalid frequency" perf record --dry-run -e cpu-clock -F 1x true
	if perf record -N --no-bpf-event -e cpu-clock:u -o real.data true 2>errors; then
		only header-quiet-features Captured 'ERROR|Failed' "$(<errors)"
	else
		skip header-quiet-features "this user may not record"
	fi
	refuses cpumap-limit "[Ii]nvalid|CPU" perf script -C 0-4000000

	# Loads from PMEM and from CXL
	mkdata perf.data <<<"sample addr=8 data_src=0x1c00000042"$'\n'"sample addr=8 data_src=0x1200000042"
	equal sort-mem-level 2 "$(perf mem report --stdio -s mem 2>&1 | grep -cE 'PMEM|CXL')"
	mkdata perf.data <<<"sample addr=8 data_src=0x6"
	matches mem-read-modify-write 'LOAD\+STORE' "$(shown data_src)"
	mkdata perf.data <<<"sample addr=8 data_src=0x7ffff"$'\n'"sample addr=8 data_src=0x3807ffffffff"
	matches mem-data-src-bounds "unknown distance" "$(perf mem report --stdio 2>&1)"

	gcc -x c -nostdlib -static -no-pie -Wl,-e,g -o app - <<<"void g(void) {}"
	mkdata perf.data <<<"mmap $PWD/app start=0x400000 len=64K prot=rx
		sample ip=0x$(nm app | awk '$3 == "g" { print $1 }')"
	matches demangle-plain-names ' g 0$' "$(shown ip,sym)"

	mkdata perf.data <<<"$three"
	matches c2c-no-topology "Total records +: +3" "$(perf c2c report --stats 2>&1)"
	mkdata perf.data <<<"$machine"$'\n'"node 1 cpus=0-3 blocks=8-15"$'\n'"$three"
	matches c2c-same-cpus "Total records +: +3" "$(perf c2c report --stats 2>&1)"
}

test_byte_order()
{
	mkdata --swap perf.data <<<"$three"
	matches session-swap-mmap2 ' rw-s /dev/shm/ring' "$(perf script --show-mmap-events 2>&1)"
	refuses inject-byte-order "byte order" perf inject -i perf.data -o injected.data
	mkdata --swap --pipe perf.data <<<"$three"
	matches session-swap-stream '^100/101 \[002\]' "$(shown pid,tid,cpu)"
	mkdata --swap perf.data <<<"event loads
		event stores
		raw 17 u64=0xffffffffc0000000 u32=64 u16=1 u16=0 name=bpf_prog sample_id event=1
		$three"
	equal session-byte-order 3 "$(count)"
}

test_reading()
{
	mkdata perf.data <<<"event mem sample_type=addr,phys"$'\n'"raw 9 misc=2 u64=1"$'\n'round
	refuses sample-bounds "parse.* sample" perf script -F phys_addr

	mkdata --attr-size=152 perf.data <<<"$three"
	equal data-newer 3 "$(count)"
	mkdata perf.data <<<"$three"$'\n'"sample addr=8"
	equal data-stdin 4 "$(count -i <(cat perf.data))"
	truncate -s $(($(od -An -tu8 -j40 -N16 perf.data | xargs | tr ' ' +) - 16)) perf.data
	matches data-truncated "^3 .*truncated" "$(count) $(paste -s errors)"
	echo 'int main(void) { return 0; }' | gcc -x c -o program -
	printf '\377\377\377\177' | dd of=program bs=1 conv=notrunc status=none seek=$((
		0x$(readelf -SW program | sed -nE 's/.*\.symtab +SYMTAB +\w+ (\w+).*/\1/p') +
		24 * $(readelf -sW program | awk '$NF == "main" { print $1 + 0 }')))
	mkdata perf.data <<<"mmap $PWD/program start=0x400000 len=64K prot=rx
		sample ip=0x400008"
	equal symbol-name-bounds "400008 [unknown] 0" "$(shown ip,sym)"

	matches header-short-attr '^ *128$' "$(mkdata perf.data <<<"$three" &&
		perf inject -i perf.data -o injected.data &&
		od -An -tu4 -N4 -j $(($(od -An -tu8 -j24 -N8 injected.data) + 4)) injected.data)"

	mkdata perf.data <<<"sample cpu=2000 addr=8"
	equal session-stream-cpus "[2000] 0" "$(perf inject -i perf.data 2>errors | shown cpu -i -)"
	mkdata --pipe perf.data <<<"build_id /bin/app 0123456789"$'\n'"$three"
	equal session-unaligned-own 3 "$(count)"

	mkdata perf.data <<<"feature 20 u32=99 u32=0"$'\n'"$machine"$'\n'"$three"
	matches header-bad-feature "memory nodes \(nr 1" "$(perf report --header-only -I 2>&1)"
	mkdata perf.data <<<"event probe type=2 config=7 sample_type=default,raw"$'\n'"$three"
	equal header-tracing-data 3 "$(count)"
	mkdata --compress=81 --pipe perf.data <<<"$three"
	equal zstd-decompress 3 "$(perf mem report -D -i perf.data 2>errors | grep -vc '^#')"

	mkdata perf.data <<<"$three"$'\n'"raw 10 u64=1"
	matches session-record-check "^3 .*size 16" "$(count) $(paste -s errors)"
	printf 'PERFILE2\x10\0\0\0\0\0\0\0\x09\0\0\0\2\0\x10\0\1\0\0\0\0\0\0\0' >perf.data
	refuses session-no-event "damaged" perf script
}

test_maps()
{
	local kernel="kernel prot=x" base=0xffffff80

	mkdata perf.data <<<"arch aarch64
		comm app pid=1
		mmap /app pid=1 start=0x10000 len=64K prot=rx
		fork pid=2 ppid=1
		sample pid=2 ip=0x10010"
	matches unwind-foreign-arch '\(/app\)' "$(perf script 2>&1)"

	mkdata perf.data <<<"comm a pid=1
		comm b pid=2
		mmap /a pid=1 start=0x10000 len=64K prot=rx
		mmap /a2 pid=1 start=0x20000 len=64K prot=rx
		mmap /b pid=2 start=0x8000 len=1M prot=rx
		fork pid=2 tid=3 ppid=1
		sample pid=2 ip=0x9000
		sample pid=2 ip=0x10010
		sample pid=2 ip=0x40000
		mmap /c pid=2 start=0x14000 len=4K prot=rx
		mmap /d pid=2 start=0 len=2M prot=rx"
	equal maps-fork-overlap "9000 (/b) 10010 (/a) 40000 (/b) 0" "$(shown ip,dso)"

	printf 'ffffff80%s T %s\n' 00400000 _text 00401000 first 00800000 _etext >kallsyms
	kernel="mmap [kernel.kallsyms] $kernel start=0 len=0xffffffffffffffff
		mmap /lib/modules/low.ko $kernel start=${base}00100000 len=64K
		mmap /lib/modules/a.ko $kernel start=${base}00200000 len=64K
		mmap /lib/modules/high.ko $kernel start=${base}00900000 len=64K"
	mkdata perf.data <<<"$kernel"$'\n'"$(printf "sample kernel ip=${base}00%s01008\n" 4 1 2 9)"
	matches maps-kernel-moved '\) 0$' "$(shown ip,dso --kallsyms=kallsyms)"
	matches maps-kernel-overlap 'first.*low.*\[a\].*high' "$(shown ip,sym,dso --kallsyms=kallsyms)"
}

# spe [SETTING...] <WORDS
spe()
{
	cat <(echo process=100 cpu-buffer=0) - | "$BUILD/tests/mkspe" perf.data "$@"
}

load="pc=0x400100 context=100 load events=0x31e va=0x7010 pa=0x80001010"

test_spe_samples()
{
	spe <<<"$load time=10"
	equal arm-spe-period "4096 0" "$(shown period --itrace=M)"
	equal arm-spe-instruction-address "7010 0" "$(shown addr --itrace=i1i)"
	matches arm-spe-no-source "L3 miss" "$(shown data_src --itrace=M)"
	lacks arm-spe-default-warning "period" "$(perf script -F ip 2>&1)"
	spe <<<"${load/load/load=0x06} time=10"
	matches arm-spe-atomics 'LCK Yes' "$(shown data_src --itrace=M)"
	spe midr=0x410fd4f1 <<<"$load source=9 time=10"
	matches arm-spe-data-source "L2 hit" "$(shown data_src --itrace=M)"
	spe midr=0x410fdff0 <<<"$load source=9 time=10"
	matches arm-spe-unknown-core "MIDR 0x410fdff0" "$(perf script 2>&1)"

	spe <<<"kernel=0xffff800000120000 ${load/pc=0x400100/kernel-pc=0xffff800000123450} time=10"
	echo "ffff800080000000 T _text" >kallsyms
	matches arm-spe-cpumode driver "$(shown ip,dso --itrace=M --kallsyms=kallsyms)"
}

test_spe_files()
{
	spe <<<"$load pc=0x400200 context=100 load va=0x8020 time=20"
	equal arm-spe-skip-damage "8020 0 0" "$(shown addr,phys_addr --itrace=M)"
	spe pipe <<<"$load time=10 round=20 cpu-buffer=0 $load time=30 round=40"
	equal arm-spe-late-buffers 2 "$(count --itrace=M)"
	spe no-clock <<<"$load time=10"
	equal arm-spe-no-clock "7010 0" "$(shown addr --itrace=M)"
	spe no-features <<<"$load time=10"
	matches arm-spe-no-features arm_spe "$(perf evlist 2>&1)"
	spe versioned <<<"$load time=10"
	equal arm-spe-newer-info "7010 0" "$(shown addr --itrace=M)"
	poke $(($(offset_of '\x10{8}') - 21)) '\x80'
	perf script &>errors
	matches arm-spe-metadata-bounds '^(0|2[0-9][0-9])$' $?

	spe <<<"$load time=10"
	poke $(($(offset_of '\x47\0\0\0\0\0\x30\0') + 11)) '\x40'
	refuses auxtrace-index-bounds "damaged" perf script
	spe pipe <<<"$load time=10 ${load/0x7010/0x9010} time=20"
	truncate -s "$(offset_of '\xb2\x10\x90')" perf.data
	equal auxtrace-cut-pipe 1 "$(count --itrace=M)"
}

# injected FIELDS: of perf.data, after perf inject has made samples of its trace
injected()
{
	perf inject --itrace=M "${@:2}" 2>errors | shown "$1" -i -
}

test_spe_inject()
{
	spe no-phys-bit <<<"$load time=10"
	equal arm-spe-inject-addresses "memory: 80001010 0" "$(injected event,phys_addr -i perf.data)"
	spe pipe <<<"$load source=0xe time=10"
	equal auxtrace-stdio-pipe "7010 0" "$(injected addr -i - <perf.data)"
	matches inject-itrace-features "RAM hit" "$(injected data_src -i perf.data)"
}

test_commands
test_byte_order
test_reading
test_maps
test_spe_samples
test_spe_files
test_spe_inject
