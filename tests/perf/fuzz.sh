#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/perf/fuzz.sh [--sanitized] [RUNS [SEED]]
#
# Gives perf damaged files, senseless records and bad option values, RUNS of
# each. It may refuse them, but not crash, hang, fail without a word or upset a
# sanitizer. The inputs that do are kept in build/fuzz. --sanitized takes the
# perf of "make sanitized-perf".

# shellcheck source=tests/lib/views.sh
. "$(dirname "$0")/../lib/views.sh"

if [ "${1:-}" = --sanitized ]; then
	shift
	PATH=$BUILD/sanitized/bin:$PATH
	equal "perf has ASan and UBSan" 2 "$(ldd "$(command -v perf)" | grep -cE 'lib(a|ub)san')"
fi

runs=${1:-60} first_seed=${2:-1}
kept=$BUILD/fuzz
# perf leaves much for exit() to free, and checks what a huge allocation returns.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=1024
export UBSAN_OPTIONS=print_stacktrace=1

COMMANDS=("share --json" "share --all" "share --page --csv" "pages --json" "pages --all"
	"nodes --json" "nodes --all" "heatmap -o -" "heatmap --virtual -o -" "export --csv"
	"export --json" "--phys-addr report -D" "--phys-addr report --stdio"
	"report --stdio -s symbol_paddr,phys_page,mem_node,mem_tier,page_size")
FORMATS=("" "" --pipe --swap "--pipe --swap" --killed --attr-size=144 --compress=83)

# What a sanitizer found, but for upstream's harmless bsearch() in an empty array
findings()
{
	grep -aE 'SUMMARY: Address|runtime error|Assertion' errors |
		grep -av '^util/maps.c.*null pointer passed as argument 2'
}

# try LABEL ARGUMENT...: runs perf mem, and adds to $problems or $accepted.
try()
{
	local status

	# The limit is on CPU time, which a busy machine doesn't stretch.
	{ (ulimit -t 20; exec perf mem "${@:2}") >/dev/null 2>errors; } 2>/dev/null
	status=$?
	((status)) || accepted=$((accepted + 1))
	if ((status > 129 && status <= 159)) || [ -n "$(findings)" ] ||
		{ ((status)) && [ ! -s errors ]; }; then
		mkdir -p "$kept"
		cp perf.data "$kept/$1.data"
		cp errors "$kept/$1.errors"
		problems+="status $status: perf mem ${*:2} -i $kept/$1.data"$'\n'
		problems+=$(findings | head -n 1)$'\n'
	fi
}

# try_a_report LABEL SEED
try_a_report()
{
	# shellcheck disable=SC2086 # a list
	try "$1" ${COMMANDS[$2 % ${#COMMANDS[@]}]}
}

damage()
{
	"$BUILD/tests/mutate" "$1" <whole.data >perf.data
}

fuzz_values()
{
	"$BUILD/tests/mkscript" "$1" wild | mkdata perf.data
	try_a_report "values-$1" "$1"
}

# With few records, the header and the features get their share of the damage.
fuzz_files()
{
	# shellcheck disable=SC2086 # a list
	"$BUILD/tests/mkscript" "$1" | sed '25,$d' |
		mkdata ${FORMATS[$1 / 3 % ${#FORMATS[@]}]} whole.data
	damage "$1"
	try_a_report "files-$1" "$1"
}

fuzz_traces()
{
	local record="pc=0x400100 context=100 load events=0x16 va=0xffff80000040 pa=0x80001040"
	local forms=(period=4096 pipe)

	echo process=100 cpu-buffer={0,1}" $record "{time=10,time=20,time=30}" $record time=40" |
		"$BUILD/tests/mkspe" whole.data "${forms[$1 / 3 % 2]}"
	damage "$1"
	try_a_report "traces-$1" "$1"
}

# Damages one section of a program that has a sample at each access.
fuzz_binaries()
{
	local sections=(.symtab .debug_info .debug_abbrev .debug_info .debug_loclists .strtab
		.debug_info .debug_line .text .dynsym .debug_rnglists)
	local reports=("data --json" "export --json" "report --stdio" "share --all")
	local offset size

	[ -e whole ] || sample_program
	read -r offset size < <(readelf -SW whole |
		sed -nE "s/.* ${sections[$1 % ${#sections[@]}]} +\w+ +\w+ (\w+) (\w+).*/0x\1 0x\2/p")
	cp whole program
	cp binaries.data perf.data
	tail -c +$((offset + 1)) whole | head -c $((size)) | "$BUILD/tests/mutate" "$1" |
		dd of=program bs=64K seek=$((offset)) oflag=seek_bytes conv=notrunc status=none
	# shellcheck disable=SC2086 # a list
	try "binaries-$1" ${reports[$1 % ${#reports[@]}]}
}

sample_program()
{
	gcc -O2 -g -o whole "$ROOT/tests/workloads/members/ways.c"
	{
		echo "arch $(uname -m)"
		echo "mmap $PWD/program start=0x400000 len=64K prot=rx"
		echo "mmap [heap] start=0x10000 len=1M"
		objdump -d --no-show-raw-insn whole | awk '/^ .*[[(]/ && sub(/:$/, "", $1) {
			printf "sample tid=%d ip=0x40%4s addr=0x10040 phys=0x5040 data_src=store exact\n",
				NR % 2 + 1, substr("000" $1, length($1)) }'
	} | mkdata binaries.data
}

fuzz_options()
{
	local options=("share --pid" "pages --cpu" "nodes --time" "export --type" "report --stdio -C"
		"report --stdio -t" "report --stdio -s" "report -D -x" "report -D --time")
	local pieces=(0 1 3 100 4096 65536 2147483647 4294967296 18446744073709551616 0x10 1.0001
		"," "," - - . % / " " "" 10%/2 0%-50% load store phys_page mem_node + "%s" $'\xff')
	local value='' i

	[ -e options.data ] || "$BUILD/tests/mkscript" 1 | mkdata options.data
	cp options.data perf.data
	RANDOM=$1
	for ((i = RANDOM % 5; i >= 0; i--)); do
		value+=${pieces[RANDOM % ${#pieces[@]}]}
	done
	# shellcheck disable=SC2086 # a list
	try "options-$1" ${options[$1 % ${#options[@]}]} "$value"
}

echo "# $(command -v perf), $runs runs from seed $first_seed"
for parser in layout spe; do
	check "the $parser parser, in process" \
		"$BUILD/tests/fuzz-parsers" $parser "$first_seed" $((runs * 1000))
done
for input in records rings; do
	check "the parser of heap $input, in process" \
		"$BUILD/tests/heap-model" $input "$first_seed" $((runs * 5))
done
check "zstd unpacks all that it packed" "$BUILD/tests/fuzz-parsers" zstd "$first_seed" "$runs"
for kind in values files traces binaries options; do
	problems='' accepted=0
	for ((seed = first_seed; seed < first_seed + runs; seed++)); do
		"fuzz_$kind" "$seed"
	done
	((accepted)) || problems+="perf refused every input, so no report was tested"
	verdict "random $kind" "$problems"
	echo "# perf accepted $accepted of $runs"
done
