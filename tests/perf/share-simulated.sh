#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem share against programs of known truth, from tests/generators/mksharing.c,
# across rates, numbers of CPUs and threads, and lengths of turns. SEEDS= runs more.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
exec </dev/null

# HZ CPUS THREADS, and then whether in bursts.
MACHINES=("97 2 2" "251 2 2" "5000 2 2" "251 2 8" "997 8 8" "251 4 3" "251 2 2 burst" "251 4 8 burst")

# answer PROGRAM TURN_US SEED HZ CPUS THREADS [burst]: the verdicts, and the gate's status.
answer()
{
	local status

	"$BUILD/tests/mksharing" "$1" "${@:4:3}" "$2" "$3" "${@:7}" | "$BUILD/tests/mkdata" perf.data
	perf mem share --json --max-false 5 >share.json 2>errors
	status=$?
	jq -r --arg status $((status == 0 || status == 2 ? status : 1)) \
		'([.findings[] | select(.time_percent > 5).verdict] | unique) + [$status] | join(" ")' share.json
}

# always PATTERN PROGRAM [TURN_US...]: its answer matches on each machine.
always()
{
	local machine turn seed got wrong=() turns=("${@:3}")

	for turn in "${turns[@]:-1000}"; do
		for machine in "${MACHINES[@]}"; do
			for seed in $(seq "${SEEDS:-1}"); do
				# shellcheck disable=SC2086 # a machine is several arguments
				got=$(answer "$2" "$turn" "$seed" $machine)
				[[ $got =~ ^($1)$ ]] || wrong+=("$machine, turn $turn, seed $seed: $got")
			done
		done
	done
	equal "$2: $1" "" "$(printf '%s\n' "${wrong[@]}")"
}

# near NAME PERCENT: the latest answer's false sharing is within 8 points of it.
near()
{
	equal "$1" true "$(jq --argjson truth "$2" '.false_percent - $truth | fabs < 8' share.json)"
}

always "false 2" neighbours
near "its time is what the threads spend in the line" 60
always "0" padded
always "true 0" counter
always "(false|mixed) 2" setting
always "true 0" striped
always "true 0" histogram
always "true 0" pooled
always "(handoff )?0" stretches
always "false 2" short-threads 2000
always "false 2" fresh-blocks 500 5000
always "handoff 0" relay 3000 30000
always "handoff 0" relay-neighbours 3000 30000
always "handoff 0" busy-relay 40000

equal "turns that are little longer than a period, with other work between" "handoff 0" \
	"$(answer busy-relay 7000 1 251 2 2)"
equal "blocks that are never sampled twice" "false 2" "$(answer fresh-blocks 100 1 251 2 2)"
equal "count with all their time" true "$(jq '.false_percent > 75' share.json)"

equal "on one CPU the layout is noted, and the gate can't judge" "false 1" \
	"$(answer neighbours 1000 1 251 1 2)"
matches "which it says" "single CPU" "$(<errors)"
equal "nothing is charged" "[0,true,null]" \
	"$(jq -c '[.false_percent + 0, (.findings[0] | .one_cpu, .advice)]' share.json)"
equal "too few samples are no pass" 1 "$(answer padded 1000 1 10 2 2)"
matches "which it says" "too few samples" "$(<errors)"

{ "$BUILD/tests/mksharing" padded 251 2 2 1000 1 && echo "lost_samples 2000"; } |
	"$BUILD/tests/mkdata" perf.data
refuses "nor are samples that were mostly lost" "Most samples were lost" perf mem share --max-false 5

equal "twenty runs agree" "false 2,true 0," "$(for program in neighbours striped; do
	for seed in {1..20}; do answer $program 1000 "$seed" 97 2 2; done; done | sort -u | tr '\n' ,)"
