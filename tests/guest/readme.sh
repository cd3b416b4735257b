#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The commands that the README and the quick start show work as they are written.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
exec </dev/null
unset MAKEFLAGS

# This folder stands in for the project's, with a program of the user's own in it.
ln -s "$BUILD" build
ln -s "$ROOT/scripts" scripts
mkdir installed
ln -s "$BUILD/bin/perf" installed/perf-phys
PATH=$PWD/installed:$PATH
gcc -O2 -g -pthread -o program "$ROOT/scripts/demo/stats.c" -DREQUESTS=20000000

# run DOCUMENT COMMAND
run()
{
	local output target=${2#make }

	case $2 in
	"make try")
		output=$(make -s -C "$ROOT" -o perf try 2>&1)
		equal "$1: $2" 0 $?
		output=$(tr '\n' ' ' <<<"$output")
		matches "it advises parting the two members" 'False sharing.*replies.*Follow the advice' "$output"
		matches "and nothing once they are apart" 'Follow the advice.*Nothing here would pay' "$output"
		matches "the predicted gain is beside the measured one" \
			'Predicted: [0-9]+% of the CPU time .* Measured: +-?[0-9]+% of the CPU time' "$output"
		;;
	# The other targets have suites of their own, or are what runs this one.
	make*) matches "$1: $2" "^$target " "$(make -s -C "$ROOT" help)" ;;
	*"mem advise"*) matches "$1: $2" 'False sharing' "$(bash -c "$2" 2>&1)" ;;
	*"mem share"*) matches "$1: $2" ' false .*' "$(bash -c "$2" 2>&1)" ;;
	*"mem nodes"*) [ "$(id -u)" != 0 ] || check "$1: $2" bash -c "$2" ;;
	*" record "*)
		rm -f perf.data
		# Were its output a pipe, perf record would send the recording there.
		check "$1: $2" bash -c "$2 >output"
		check "which writes perf.data" test -s perf.data
		;;
	*) check "$1: $2" bash -c "$2" ;;
	esac
}

for document in README.md Documentation/admin-guide/perf-phys/index.rst; do
	mapfile -t commands < <(sed -nE 's/ +#.*//; s/^ *((make|scripts\/vm|build\/bin\/perf|perf-phys) .*)/\1/p' "$ROOT/$document")
	check "${document##*/} shows commands" test "${#commands[@]}" -ge 4
	for command in "${commands[@]}"; do
		run "${document##*/}" "$command"
	done
done
