#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The choice of a memory event, on machines that exist only as a sysfs tree.
# perf asks the CPU itself for its vendor, so "record-choice.sh amd" runs in such a guest.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# pmu NAME TYPE FILE=TEXT...
pmu()
{
	local folder=$SYSFS_PATH/bus/event_source/devices/$1 file

	mkdir -p "$folder"/{format,events,caps}
	echo "$2" >"$folder/type"
	for file in "${@:3}"; do
		echo "${file#*=}" >"$folder/${file%%=*}"
	done
}

machine()
{
	export SYSFS_PATH=$scratch/$1
	mkdir -p "$SYSFS_PATH/devices/system/cpu"
	cp /sys/devices/system/cpu/{online,possible,present} "$SYSFS_PATH/devices/system/cpu"
	pmu software 1
}

counters()
{
	pmu "$1" "$2" format/event=config:0-7 format/umask=config:8-15 format/ldlat=config1:0-15 \
		cpus="$(</sys/devices/system/cpu/online)" "${@:3}"
}

memsample()
{
	pmu memsample 20 format/load=config:0 format/store=config:1 events/loads=load=1 \
		events/stores=store=1 events/accesses=load=1,store=1
}

# dry_run WORD...: what "perf WORD..." says, but for the physical addresses that only root gets
dry_run()
{
	{ perf "$@" --dry-run; echo "status $?"; } 2>&1 |
		awk -v user="$(id -u)" '!user || !/^Recording no physical addresses/'
}

# chooses NAME REGEX WORD...: the one line that "perf WORD..." prints
chooses()
{
	matches "$1" "^Sampling $2 status 0\$" "$(dry_run "${@:3}" | paste -sd' ')"
}

# silent NAME WORD...: "perf WORD..." succeeds without a word
silent()
{
	equal "$1" "status 0" "$(dry_run "${@:2}")"
}

all_choose()
{
	chooses "$1: perf mem record" "$2" mem record
	chooses "$1: perf c2c record" "$2" c2c record
	chooses "$1: perf record --phys-data" "$2" record --phys-data
}

intel()
{
	local pebs=("events/mem-loads=event=0xcd,umask=0x1,ldlat=3" "events/mem-stores=event=0xd0,umask=0x82")

	machine pebs; memsample; counters cpu 4 "${pebs[@]}" caps/max_precise=3
	all_choose PEBS 'cpu/mem-loads,ldlat=30/P,cpu/mem-stores/P: memory accesses, in hardware\.'
	chooses "PEBS: -t and --ldlat" 'cpu/mem-loads,ldlat=50/P: [^.]*\.' mem -t load record --ldlat 50
	chooses "PEBS: -e takes part of a tag" 'cpu/mem-stores/P: [^.]*\.' mem record -e stores
	chooses "PEBS: -e memsample overrides" 'memsample/accesses/: [^(]*\.' mem record -e memsample
	matches "PEBS: the latency is recorded" '^calling: record .* -W ' "$(perf mem -v record --dry-run true 2>&1)"
	equal "PEBS: -e list" "ldlat-loads ldlat-stores memsample ticks" \
		"$(perf mem record -e list 2>&1 | awk '/available/ && !/\// { print $1 }' | xargs)"
	silent "PEBS: a precise event has an address" record -e cpu/mem-loads/P --phys-data
	matches "PEBS: one that only counts has none" 'no data address' \
		"$(perf record -e cpu/mem-loads/ --phys-data --dry-run 2>&1)"
	matches "PEBS: nor have cycles" 'no data address' "$(perf record -e cycles:P --phys-data --dry-run 2>&1)"

	machine aux; counters cpu 4 "${pebs[@]}" events/mem-loads-aux=event=0x03,umask=0x82
	chooses "PEBS with an auxiliary event" '\{cpu/mem-loads-aux/,cpu/mem-loads,ldlat=30/\}:P,cpu/mem-stores/P: [^.]*\.' \
		record --page-size

	machine hybrid; counters cpu_atom 10; counters cpu_core 4 "${pebs[@]}"
	chooses "PEBS on some cores" 'cpu_core/mem-loads,ldlat=30/P,cpu_core/mem-stores/P: [^.]*\.' mem record

	machine guest-pebs; counters cpu 4242 "${pebs[@]}" caps/max_precise=3
	matches "PEBS that does not open is passed over" "^Sampling ticks/.*mem-stores/P can't be opened.* Captured" \
		"$(perf mem record -o perf.data -N -B true 2>&1 | paste -sd' ')"

	machine imprecise; memsample; counters cpu 4 "${pebs[@]}" caps/max_precise=0
	chooses "the events without PEBS" 'memsample/accesses/: .*' mem record
}

amd()
{
	machine ibs; memsample; counters cpu 4; pmu ibs_op 11
	all_choose IBS 'ibs_op//: memory accesses, in hardware\.'
	chooses "IBS: -t" 'ibs_op//: .* give -t to the report\.' mem -t load record
	matches "IBS: not without privilege" '^Sampling memsample/accesses/: .*IBS needs CAP_PERFMON' \
		"$(setpriv --bounding-set=-all --inh-caps=-all perf mem record --dry-run 2>&1)"
	chooses "IBS: not for user mode alone" "memsample/accesses/: .*IBS can't sample user mode.*" mem record -U
	pmu ibs_op 11 format/swfilt=config2:0
	chooses "IBS: unless the driver filters" 'ibs_op/swfilt=1/: .*' mem record -U
	pmu ibs_op 11 format/ldlat=config1:0-11 caps/ldlat=1
	chooses "IBS: --ldlat is used, or said not to be" \
		'ibs_op/swfilt=1(,ldlat=256/: [^.]*|/: .* --ldlat has no effect)\.' mem record --ldlat 256
	silent "IBS has an address" record -e ibs_op// --phys-data
}

if [ "${1:-}" = amd ]; then
	amd
	exit
fi
if grep -q GenuineIntel /proc/cpuinfo; then intel; else skip "PEBS machines" "needs an Intel CPU"; fi

machine guest; counters cpu 4; memsample
all_choose "counters but no PEBS" 'memsample/accesses/: user-mode accesses, in software \(no PEBS, IBS or SPE\)\.'
chooses "memsample: -t load" 'memsample/loads/: .*' mem -t load record
chooses "memsample: -t store" 'memsample/stores/: .*' mem record -t store
chooses "-e faults overrides" 'minor-faults,major-faults: first touches, not accesses\.' mem record -e faults
chooses "-e takes perf record's events" 'memsample/loads/,memsample/stores/: as asked\.' \
	c2c record -e memsample/loads/ -e memsample/stores/
equal "-e list" "$(echo {memsample,ticks}{,/{loads,stores,accesses}/} faults)" \
	"$(perf mem record -e list 2>&1 | sed 's/ *:.*//' | xargs)"
refuses "-e hardware insists" 'no PEBS, IBS or SPE' perf mem record -e hardware true
refuses "so does a hardware tag" "'ldlat-loads' not found .*no PEBS" perf c2c record -e ldlat-loads true
refuses "two sources" "can't be combined" perf mem record -e memsample -e faults true

machine bare; counters cpu 4
all_choose "a stock guest" 'ticks/accesses/: user-mode accesses, from timer ticks \(no PEBS.*no memsample PMU\)\.'
for option in --page-size --data-page-size --phys-addr --phys; do
	chooses "perf record $option chooses too" 'ticks/accesses/: .*' record $option
done
chooses "ticks: -t" 'ticks/stores/: .*' mem -t store record
chooses "-e ticks" 'ticks/accesses/: [^(]*\.' c2c record -e ticks
chooses "-e takes ticks among other events" 'ticks/loads/,minor-faults: .*' mem record -e ticks/loads/,minor-faults
silent "perf record takes -e ticks" record --phys-data -e ticks -e 'ticks/stores,period=200000/u'
for options in -K "-c 1" --overwrite; do
	# shellcheck disable=SC2086 # an option and its value
	chooses "ticks can't do $options, but faults can" 'minor-faults,major-faults: .*; .*ticks.*' mem record $options
	# shellcheck disable=SC2086
	refuses "-e ticks refuses $options" "can't sample with ticks: ." perf mem record -e ticks $options true
done
chooses "--ldlat is said to do nothing" 'ticks/.* --ldlat has no effect\.' mem record --ldlat 30
chooses "by perf c2c too" 'ticks/.* --ldlat has no effect\.' c2c record -l 50
chooses "faults: -t is said to do nothing" '.* -t has no effect\.' mem -t store record -e faults
refuses "-e memsample insists" CONFIG_PERF_MEMSAMPLE perf mem record -e memsample true
only "faults are not listed as available" '^faults' '^faults.*available' "$(perf mem record -e list 2>&1)"
silent "-q says nothing" mem record -q
silent "-d alone chooses nothing" record -d
silent "nor does an event with an address" record -e minor-faults,mem:0x1000,dummy --phys-data
matches "an event without one gets a warning" '^cpu-clock has no data address' \
	"$(perf record -e minor-faults,cpu-clock --page-size --dry-run 2>&1)"

# No kernel has a PMU of this type.
machine listed; pmu memsample 4242 format/load=config:0 format/store=config:1 events/accesses=load=1,store=1
matches "a source that is listed but does not open is passed over" \
	"^Sampling ticks/accesses/: .*; memsample/accesses/ can't be opened: .* Captured" \
	"$(perf mem record -o perf.data -N -B true 2>&1 | paste -sd' ')"

help=$(perf mem record -h 2>&1)
equal "the help lists -p once" 1 "$(grep -c '^ *-p' <<<"$help")"
matches "and says that perf record's options work" 'options of perf record work' "$help"

attaches()
{
	perf mem record --dry-run "$@" 2>&1 | sed -n 's/^Attaching to process \([0-9,]*\), .*/\1/p'
}

equal "-p with process ids attaches" "12 12,34 56" "$(attaches -p 12) $(attaches -p 12,34 -- sleep 1) $(attaches -c 100 -p -g 56)"
install -D /bin/true programs/12
equal "but not if that is a program, or no list" 13 \
	"$(PATH=$PATH:programs attaches -p 12; attaches -p 7z; attaches -p 12,; attaches -p 13)"
