# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use the variables
# Constructed recordings that have a memory layout. Sourced in place of tap.sh.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"
# perf reads a pipe on its standard input in preference to perf.data.
exec </dev/null

DRAM=1 PMEM=2 CXL=3 NONE=0xffffffff

# record_as OPTION... <SCRIPT: writes perf.data
record_as()
{
	"$BUILD/tests/mkdata" "$@" perf.data
}

record()
{
	"$BUILD/tests/mkdata" perf.data
}

# trailer CPU_NODES [START,END,NODE,TIER,KIND...]: the script's line for a layout trailer
trailer()
{
	local nodes range start end node tier kind

	read -ra nodes <<<"$1"
	printf 'feature 22 hex=4d454d4c41594f31 u32=%d u32=%d u64=0 u64=0 u64=0 u64=0' \
		$(($# - 1)) ${#nodes[@]}
	for range in "${@:2}"; do
		IFS=, read -r start end node tier kind <<<"$range"
		printf ' %s' "u64=$start" "u64=$end" "u32=$node" "u32=$tier" "u32=$kind" u32=0
	done
	printf ' u32=%s' "${nodes[@]}"
	echo
}

# What stock perf records of a machine with sparse node ids. Block 8 straddles two nodes.
blocks="node 0 cpus=0-1 blocks=0-8
	node 2 cpus=2-3 blocks=8-15
	node 5 blocks=32-39
	node 9 blocks=64-71"

# The same machine as we record it.
machine="$blocks
	$(trailer "0 0 2 2" "4K,1088M,0,4,$DRAM" "1088M,2G,2,4,$DRAM" "4G,5G,5,22,$CXL" \
		"8G,9G,9,$NONE,$PMEM")"

# carried TAG VERSION ENTRY...: the script's line for a record of our own data.
# An entry is its kind and its words, with commas.
carried()
{
	local entry words

	printf 'raw 78 u64=0 u64=0 u64=0 hex=%s u64=%s' "$(printf %s "$1" | od -An -tx1 | tr -d ' ')" "$2"
	for entry in "${@:3}"; do
		IFS=, read -ra words <<<"$entry"
		printf ' u32=%s u32=%s' "${words[0]}" $((${#words[@]} - 1))
		printf ' u64=%s' "${words[@]:1}"
	done
	echo
}

# A name that is hard on every format, for a script and as valid UTF-8.
odd_name='"/tmp/a,\"b\" <i>&amp;\x0a\x01\xff\xc3\xa9"'
odd_text=$'/tmp/a,"b" <i>&amp;\n\x01\xef\xbf\xbd\xc3\xa9'

# json FILTER SUBCOMMAND [OPTION...]
json()
{
	perf mem "$2" --json "${@:3}" 2>errors | jq -cr "$PLAIN_NUMBERS $1"
}

# csv QUERY SUBCOMMAND [OPTION...]: SQLite reads the CSV as the table t.
csv()
{
	perf mem "${@:2}" --csv >table.csv 2>errors &&
		sqlite3 :memory: ".import --csv table.csv t" "$1"
}

lines()
{
	printf '%s\n' "$@"
}

widest_line()
{
	awk '{ if (length > most) most = length } END { print most }'
}

to_full_disk()
{
	"$@" >/dev/full
}

# browse KEYS REGEX SUBCOMMAND: the browser's screen once it matches, the keys having been typed
browse()
{
	local tmux=(tmux -S "$scratch/tmux-$tests_run" -f /dev/null) screen keys i

	read -ra keys <<<"$1"
	"${tmux[@]}" new-session -d -x 100 -y 24 "PATH=${PATH@Q} perf mem $3"
	for ((i = 0; i < 1200; i++)); do
		screen=$("${tmux[@]}" capture-pane -p) || break
		! grep -qE -- "$2" <<<"$screen" || break
		if [[ $screen == *"q: exit"* && ${#keys[@]} != 0 ]]; then
			"${tmux[@]}" send-keys "${keys[@]}"
			keys=()
		fi
		sleep 0.1
	done
	"${tmux[@]}" kill-server
	echo "$screen"
}

# shows NAME KEYS REGEX SUBCOMMAND
shows()
{
	matches "$1" "$3" "$(browse "${@:2}")"
}
