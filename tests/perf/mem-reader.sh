#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the reports of perf mem have in common: the reader, the options, the
# renderers and the browser. perf mem share stands in for all of them.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# perf reads a pipe on its standard input in preference to perf.data.
exec </dev/null

mkdata=$BUILD/tests/mkdata
# 60 samples in one line: pid 1 stores on CPU 0 at 2 s, and 2 and 3 load on 1 at 3 s.
workload="$(for pid in 1 2 3; do
		echo "comm p$pid pid=$pid exec"
		echo "mmap /dev/shm/ring pid=$pid start=0x10000 len=1G dev=0:20 ino=7 shared"
	done)
	set addr=0x10000 phys=0x5000
	sample pid=1 cpu=0 time=2000000000 data_src=store repeat=10
	sample pid=2 cpu=1 time=3000000000 repeat=20
	sample pid=3 cpu=1 repeat=30"

# Prints the samples in the file, in the first line, and filtered out.
counts()
{
	perf mem "$@" --json 2>errors | jq -r '"\(.samples) \(.lines[0].samples) \(.excluded.filtered)"'
}

test_formats()
{
	local format

	for format in --swap --32bit --attr-size=144 --compress=81 --compress=83 --threads=2 --pipe; do
		rm -rf perf.data
		"$mkdata" $format perf.data <<<"$workload"
		equal "a recording written with $format" "60 60 null" "$(counts share)"
	done

	equal "a pipe on standard input" "60 60 null" "$(counts share < <(cat perf.data))"
	equal "with -i -" "60 60 null" "$(counts share -i - < <(cat perf.data))"
	equal "compressed" "60 60 null" "$("$mkdata" --pipe --compress=81 - <<<"$workload" | counts share)"
	"$mkdata" other.data <<<"$workload"$'\n'"sample pid=1"
	equal "a file on standard input" "61 61 null" "$(counts share <other.data)"
	equal "-i before the subcommand" "61 61 null" "$(counts -i other.data share)"

	refuses "a missing file" "missing.data" perf mem share -i missing.data
	refuses "a stray argument" "unexpected argument" perf mem share other.data
	refuses "two formats" "exclude" perf mem share --csv --json
	if chown 12345 other.data 2>/dev/null; then
		refuses "another user's file" "use -f" perf mem share -i other.data
		equal "is read with -f" "61 61 null" "$(counts share -f -i other.data)"
	else
		skip "another user's file" "needs root"
	fi
}

test_filters()
{
	"$mkdata" perf.data <<<"feature 21 replace u64=2000000000 u64=3001000000"$'\n'"$workload"
	equal "--pid" "60 30 30" "$(counts share --pid 1,2)"
	equal "--cpu" "60 50 10" "$(counts share -C 1-2)"
	equal "--cpu before the subcommand" "60 50 10" "$(counts -C 1 share)"
	equal "--time" "60 50 10" "$(counts share --time 2.5,)"
	equal "--time in percent" "60 50 10" "$(counts share --time 50%-100%)"
	equal "--type" "60 50 10" "$(counts share -t load)"
	equal "--pid twice" "60 30 30" "$(counts share --pid 1 --pid 2)"
	equal "--cpu twice" "60 60 null" "$(counts -C 0 share -C 1)"
	equal "--type twice" "60 60 null" "$(counts -t store share -t load)"
	equal "--time twice" "60 60 null" "$(counts share --time 1.5,2.5 --time 2.6,4)"
	equal "also in percent" "60 60 null" "$(counts share --time 0%-10% --time 90%-100%)"
	equal "-C twice, for report" 60 "$(perf mem report -D -C 0 -C 1 | grep -vc '^#')"
	equal "--tid" "60 40 20" "$(counts share --tid 1 --tid 3)"
	equal "--comm" "60 50 10" "$(counts share --comm p2,p --comm p3)"
	refuses "a bad --tid" "Invalid --tid" perf mem share --tid ""
	refuses "a bad --pid" "Invalid --pid" perf mem share --pid p1
	refuses "a bad --cpu" "Invalid --cpu" perf mem share -C x
	refuses "a --cpu that the machine lacked" "no CPU 9" perf mem share -C 9
	refuses "a bad --time" "Invalid time" perf mem share --time soon

	"$mkdata" perf.data <<<"event mem without=cpu"$'\n'"$workload"
	refuses "--cpu where none was recorded" "--sample-cpu" perf mem share -C 0

	"$mkdata" perf.data <<<"sample addr=0x1000 phys=0x2000 data_src=na"
	refuses "--type where no sample tells it" "loads from stores" perf mem share -t store
}

# exported COLUMN [OPTION...]
exported()
{
	perf mem export --json "${@:2}" 2>errors | jq -r ".$1" | xargs
}

test_comms()
{
	"$mkdata" perf.data <<-EOF
		comm fifteen-letters pid=1 exec
		fork pid=1 tid=2
		comm worker pid=1 tid=2
		sample pid=1 addr=0x1000
		sample pid=1 tid=2 addr=0x1000
	EOF
	equal "--comm finds a thread" 2 "$(exported tid --comm worker)"
	equal "or all of a process, by its whole name" "1 2" "$(exported tid --comm fifteen-letters-on)"
}

# stores NAME EVENT DATA_SRC
stores()
{
	"$mkdata" perf.data <<-EOF
		event $2
		mmap //anon start=0x10000
		set phys=0x5000 addr=0x10000 data_src=$3
		$(seq 40 | awk '{ print "sample tid=" 100 + NR % 2 }')
	EOF
	equal "$1 is a store" true "$(perf mem share --json 2>errors | jq -r '.lines[0].verdict')"
	equal "for --type too" "40 40 null" "$(counts share -t store)"
	equal "and for report" 40 "$(perf mem -t store report -D 2>errors | grep -vc '^#')"
}

test_stores()
{
	stores "a locked load" mem load,locked,l3,hit
	stores "a hit of a write watchpoint" "watch bp_type=w bp_addr=0x10000" na
}

# explains NAME REGEX OPTION...: in every report and format.
explains()
{
	local report missing=

	for report in share "share --json" "pages --csv" nodes heatmap export; do
		# shellcheck disable=SC2086 # the words of a command
		perf mem $report "${@:3}" >said 2>&1
		grep -qE -- "^# $2" said || missing+="$report: $(<said)"$'\n'
	done
	equal "$1" "" "$missing"
}

test_empty()
{
	"$mkdata" perf.data <<<"node 0 cpus=0-3 blocks=0-7"$'\n'"$workload"
	explains "a --pid that matches nothing" "No sample matches --pid. .* pids 1, 2, 3\.$" --pid 9
	explains "a --comm" "No sample matches --comm. .* p1, p2, p3\.$" --comm p
	explains "a --time" "No sample matches --time. .* from 2.000000 to 3.000049\.$" --time 5,6
	explains "filters that exclude each other" "Each filter matches some" --pid 1 -C 1
	matches "report's -C" "No sample matches --cpu. .* CPUs 0, 1\.$" "$(perf mem report -C 3 2>&1)"
	matches "also with -D" "No sample matches --cpu" "$(perf mem report -D -C 3 2>&1)"
	matches "too short a run" "^# Too few samples to tell: 60" "$(perf mem share --pid 1)"

	"$mkdata" perf.data <<<"node 0 cpus=0-3 blocks=0-7"$'\n'"comm idle"
	explains "no samples" "The recording has no samples. Record for longer"
	matches "for -D too" "has no samples" "$(perf mem report -D 2>&1)"
	"$mkdata" perf.data <<<"sample addr=0 phys=0"
	matches "no addresses" "^# No sample has a data address" "$(perf mem share)"
}

test_events()
{
	"$mkdata" perf.data <<-EOF
		event loads sample_type=default,identifier
		event stores sample_type=default,identifier without=weight
		event virtual sample_type=default,identifier without=phys
		event cycles type=0 sample_type=identifier,ip,tid,time,cpu
		$workload
		sample pid=1 event=1 repeat=2
		sample pid=1 event=2 repeat=3
		sample pid=1 event=3 repeat=4
		sample pid=1 guest repeat=5
		lost 7
		lost_samples 7
	EOF
	equal "several events, a guest and lost samples" \
		'[74,62,7,{"other_event":4,"guest":5,"paddr_not_recorded":3}]' \
		"$(perf mem share --json 2>errors | jq -c '[.samples, .lines[0].samples, .lost, .excluded]')"
	matches "the table tells of the loss" "^# 7 more samples were lost" "$(perf mem share 2>errors)"

	"$mkdata" perf.data <<<"event cycles type=0 sample_type=ip,tid,time"$'\n'"sample"
	refuses "a recording with no addresses" "no data addresses" perf mem share
	"$mkdata" perf.data <<<"comm idle"
	equal "one with no samples" "0 null null" "$(counts share)"
}

test_damage()
{
	local size

	"$mkdata" --pipe whole.data <<<"$workload"
	size=$(stat -c %s whole.data)
	head -c $((size - 20)) whole.data >perf.data
	equal "a cut pipe gives its whole samples" "59 59 null" "$(counts share <perf.data)"
	refuses "a message and a failing status" "truncated" perf mem share

	"$mkdata" whole.data <<<"$workload"
	head -c "$(od -An -tu8 -j40 -N16 whole.data | awk '{ print $1 + $2 - 20 }')" whole.data >perf.data
	equal "so does a cut file" "59 59 null" "$(counts share)"
	refuses "with the same" "truncated" perf mem share
	matches "the table says so too" "^# The recording is truncated" "$(perf mem share 2>errors)"
	equal "and the JSON" true "$(perf mem share --json 2>errors | jq .truncated)"
	head -c 50 whole.data >perf.data
	refuses "a cut header" "truncated" perf mem share

	"$mkdata" --killed perf.data <<<"$workload"
	equal "a killed recorder's samples" "60 60 null" "$(counts share)"
}

test_names()
{
	local odd='a,\"b\" <i>\\\x0a\x1b[2J\xff\xc3\xa9'
	local valid=$'a,"b" <i>\\\n\e[2J\xef\xbf\xbd\xc3\xa9' long

	"$mkdata" perf.data <<-EOF
		comm "\"\xff\x1b,"
		mmap "/$odd" start=0x10000 shared
		sample addr=0x10000 phys=0x5000
		sample addr=0x10000 phys=0x5000 tid=101
	EOF
	equal "odd names in JSON" "/$valid"$' "\xef\xbf\xbd\e,' \
		"$(perf mem share --json 2>errors | jq -r '.lines[0] | .object + " " + .accesses[0].comm')"
	check "which is UTF-8" iconv -f UTF-8 -t UTF-8 <(perf mem share --json 2>errors)
	perf mem share --csv >table.csv 2>errors
	equal "in CSV" "/${valid/$'\e'/$'\xef\xbf\xbd'}|file" \
		"$(sqlite3 :memory: ".import --csv table.csv t" "select object, kind from t")"
	matches "in the table, with nothing for the terminal to obey" \
		$'/a,"b" <i>\\\\\\?\\?\\[2J\\?\xc3\xa9\\+0x0$' "$(perf mem share)"

	"$mkdata" dump.data <<<'mmap "/a\x1b[2J\xc2\x9b\x07z" start=0x400000 prot=rx
		sample ip=0x400000 addr=0x10000'
	matches "and in report -D" ' /a\.\[2J\.\.z:' "$(perf mem report -D -i dump.data)"

	long=$(printf 'folder/%.0s' {1..40})
	"$mkdata" perf.data <<-EOF
		set pid=4000000 addr=0x7fffffff0000 phys=0xffffffff000 data_src=store,hitm weight=900
		comm fifteen-letters
		mmap /${long}end start=0x7fffffff0000 shared
		sample tid=4000001
		sample tid=4000002
	EOF
	matches "a pipe gets a long path whole" " /${long}end\+0x0\$" "$(perf mem share)"
}

to_full_disk()
{
	"$@" >/dev/full
}

# The command starts only once nothing reads the pipe.
to_closed_pipe()
{
	local pipe

	exec {pipe}> >(:)
	wait $!
	(trap '' PIPE && "$@" >&$pipe)
}

# capped KIB COMMAND...
capped()
{
	(ulimit -v "$1" -t 20 && "${@:2}")
}

test_limits()
{
	local format cap=120000

	"$mkdata" perf.data <<<"$workload"
	for format in --stdio --json --csv; do
		refuses "$format to a full disk" "No space left" to_full_disk perf mem share $format
		refuses "$format to a closed pipe" "Broken pipe" to_closed_pipe perf mem share $format
	done

	rounds()
	{
		echo "$workload"
		seq 150 | awk -v step="$1" '{
			printf "sample pid=1 repeat=4000 step=%d phys=%.0f\n", step, 20480 + $1 * 4000 * step
			print "round"
		}'
	}
	equal "600,000 samples of one line fit a memory cap" "600060 null null" \
		"$(rounds 0 | "$mkdata" --pipe - | capped $cap counts pages)"
	refuses "those of as many pages are refused" "Not enough memory. Narrow" \
		capped $cap perf mem share < <(rounds 4096 | "$mkdata" --pipe -)
}

screen()
{
	tmux -S socket capture-pane -p
}

# shows NAME REGEX [KEY...]: the keys lead to a screen that matches.
shows()
{
	[ $# = 2 ] || tmux -S socket send-keys "${@:3}"
	for _ in {1..600}; do
		! screen | tr '\n' '|' | grep -qE -- "$2" || break
		sleep 0.1
	done
	matches "$1" "$2" "$(screen | tr '\n' '|')"
}

# in_terminal COMMAND: the terminal stays, with the status, until it is closed.
in_terminal()
{
	tmux -S socket -f /dev/null new-session -d -x 100 -y 24 "$1; echo status \$?; read -r _"
}

close_terminal()
{
	tmux -S socket kill-server
	rm -f socket
}

test_browser()
{
	"$mkdata" perf.data <<-EOF
		${workload%%sample *}
		$(for _ in {1..10}; do
			printf 'sample pid=%s\n' "1 data_src=store" "2 repeat=2" "3 repeat=3"
		done)
		sample pid=1 addr=0x10040 phys=0x5040 repeat=50 step=64
		sample pid=2 addr=0x10040 phys=0x5040 repeat=50 step=64
	EOF
	in_terminal "perf mem share"
	shows "the browser lists closed rows" 'Shared cache lines.*\+ 0x5000 +true +60 [^|]*\|\+ 0x5040'
	shows "ENTER opens one" '- 0x5000[^|]*\| +\+0x0 +p1 +1 +0x10000 +0 +10 .*p3[^|]*\|\+ 0x5040' Enter
	shows "and closes it from within" '\+ 0x5000[^|]*\|\+ 0x5040' Down Down Enter
	shows "it has all rows" '- 0x5c80 +read-only[^|]*\| +\+0x0 +p1 ' End Right
	shows "? helps" 'Open or close' '?'
	shows "TAB gives the pairs" 'pair of processes.*p1 +1  p2 +2 +130 +51 +1' Space Tab
	shows "i the totals" 'Left out: 0 of 160 samples' i
	shows "q leaves" 'status 0' q
	close_terminal

	in_terminal "perf mem share --stdio --pid 1,3"
	shows "--stdio prints on a terminal" '# Left out: 120 of 160.*status 0'
	close_terminal

	"$mkdata" --pipe whole.data <<<"event minor-faults type=1 config=5"$'\n'"$workload"
	head -c -20 whole.data >perf.data
	in_terminal "perf mem share"
	shows "the title warns of a cut file and of faults" 'lines \[truncated\] \[first touches'
	shows "and the message outlasts the browser" 'is truncated.*status 1' q
	close_terminal

	seq 30 | awk '{ print "sample addr=0x10000 phys=0x5000 repeat=4000\nround" }' | "$mkdata" perf.data
	in_terminal "read -r _; perf mem share --csv"
	tmux -S socket pipe-pane "cat >'$PWD/terminal'"
	shows "a long file's progress bar is gone at the end" '^[|]*(# No store[^|]*\|)?paddr.*status 0' Enter
	for _ in {1..600}; do
		! grep -qs status terminal || break
		sleep 0.1
	done
	matches "it was drawn" '\[#+ +\] +[0-9]+%' "$(<terminal)"
	close_terminal
}

test_formats
test_filters
test_comms
test_stores
test_empty
test_events
test_damage
test_names
test_limits
test_browser
