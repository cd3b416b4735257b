#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem advise, but for its experiments: their statistics on simulated runs, the
# ranking of constructed recordings, and commands that can't be measured.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

# holds CASE WHAT: of 1,000 experiments, nearly all have a gain, and nine in ten a true range
holds()
{
	local measured near within

	read -r measured near within _ < <(./estimates "$1")
	check "$2: $measured gains, $near within 10 points, $within true ranges" \
		test "$measured" -ge 990 -a "$near" -ge 950 -a "$within" -ge 900
}

# withholds CASE WHAT REGEX
withholds()
{
	matches "$2" "^[0-9]{1,2} .*$3" "$(./estimates "$1")"
}

test_statistics()
{
	check "the simulator builds" gcc -O2 -o estimates -I "$ROOT/tools/perf" \
		-I "$BUILD/linux/tools/include" "$ROOT/tests/perf/advise/estimates.c" \
		"$BUILD"/perf/mem/report/advise/{actions,estimate}.o -lm

	holds steady "one of two findings"
	holds noisy "runs that vary by a tenth"
	holds moving "sharing whose cost comes and goes"
	holds disturbed "every other round disturbed"
	holds accident "one run that is far too slow"
	holds timed "a program that runs for a fixed time"
	holds spinning "one that spins elsewhere"
	matches "what saves nothing is offered less than 1 time in 20" "^[0-9]+ [0-9]+ [0-9]+ [1-4]?[0-9] " \
		"$(./estimates harmless)"
	withholds varying "work that varies gets no figure" "varies too much"
	withholds hurried "with few rounds, the budget is named" "budget is too small"
	matches "a lock's range holds a change that does half" "^1000 0 1000 " "$(./estimates partial)"
	matches "so does that of code that shares other data too" "^1000 0 1000 " "$(./estimates foreign)"
	matches "and that of a queue's ends, if its slots gain too" "^1000 0 1000 " "$(./estimates queue)"
	withholds busy "nor does a busy machine" "kept the CPUs busy"
}

test_recordings()
{
	local actions='.actions[] | [.kind, .measured, .gain_percent, .gain_low, .gain_high] | tojson'

	record <<<"$machine
		mmap [heap] start=1G len=16M
		mmap //anon start=2G len=16M
		sample addr=1G repeat=600 step=20K phys=16M cpu=0
		sample addr=2G repeat=300 step=40K phys=1200M cpu=0"
	equal "a recording is ranked by share of time, with no gain" \
		"$(lines '["huge_pages",false,null,null,null]' '["nodes",false,null,null,null]')" \
		"$(json "$actions" advise -i perf.data)"
	only "the screen says so" "^1\. Takes [0-9]+% of the time; the gain is not measured" Saves \
		"$(perf mem advise)"
	matches "and one variable cures both mappings" "^9[0-9]" "$(json '.actions[0].time_percent' advise)"

	cp perf.data "it's here"
	matches "the command for the evidence can be typed" "Candidates for huge pages" \
		"$(sh -c "$(json '.actions[0].evidence' advise -i "it's here")")"

	record <<<"mmap //anon start=1G len=16M
		sample addr=1G repeat=600 data_src=store"
	matches "a clean one gets an answer, and what was looked at" \
		"^Nothing here would pay.*ooked at .*page sizes" "$(perf mem advise | tr '\n' ' ')"
	record <<<"mmap //anon start=1G len=16M
		sample addr=1G repeat=20"
	only "but not from a few samples" "too few samples" "Nothing here" "$(perf mem advise)"

	refuses "-i takes no command" "takes no command" perf mem advise -i perf.data -- true
	refuses "a missing file is an error" absent.data perf mem advise -i absent.data
	for budget in 0 -1 nan inf 5m ''; do
		refuses "--budget '$budget'" "number of seconds" perf mem advise --budget "$budget" -- true
	done
}

test_commands()
{
	local kept output pid

	kept=$(cksum perf.data)
	output=$(perf mem advise -- sh -c 'echo chatter; echo more chatter >&2' 2>&1)
	only "the command's output stays out" "several times more" chatter "$output"
	equal "no recording is overwritten" "$kept" "$(cksum perf.data)"
	check "and the new one is kept" test -s perf-2.data
	refuses "nor by -o" "File exists" perf mem advise -o perf.data -- true

	output=$(perf mem advise --json sh -c 'echo no such table >&2; exit 3' 2>&1)
	equal "a command that fails is an error, with its last words" \
		"1 The command failed with status 3. | no such table" "$(($? != 0)) $(sed 1d <<<"$output" | xargs)"
	refuses "so is one that is killed" "signal 9" perf mem advise -- sh -c 'kill -9 $$'
	refuses "or missing" "No such file" perf mem advise -- ./absent
	refuses "or that reads its input" "reads its standard input" perf mem advise -- cat

	echo text | perf mem advise --once -- sh -c 'cat >>copy' &>/dev/null
	equal "--once runs it once, and with our input" text "$(<copy)"

	MS=20000 "$BUILD/tests/huge-workload" heap >/dev/null &
	pid=$!
	# It takes over 32 samples in the table to show that it has more pages than the TLB.
	# shellcheck disable=SC2016 # it ends once the program has run for another 2.5 s
	equal "--pid runs nothing, and measures nothing" '[0,"huge_pages",false]' \
		"$(json '[.runs, .actions[0].kind, .actions[0].measured]' advise --pid $pid -- bash -c '
			used() { cut -d" " -f14 "/proc/$0/stat"; }
			for ((end = $(used) + 250; $(used) < end;)); do sleep 0.1; done' $pid)"
	matches "a budget ends the recording" '^0$' "$(json .runs advise --pid $pid --budget 0.5)"
	check "and the program goes on" kill $pid
}

test_statistics
test_recordings
if perf mem record -q -N -e ticks -o probe.data true 2>errors; then
	test_commands
else
	skip "commands" "this user may not record"
fi
