#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/perf/totals.sh [SEEDS [FIRST]]
#
# Properties that hold for any recording, on random ones: several events, lost
# samples, reused pids and frames, and names that are hard on every format.
# What is expected is counted from the script, not by perf.

# shellcheck source=tests/lib/views.sh
. "$(dirname "$0")/../lib/views.sh"

seeds=${1:-8} first_seed=${2:-1}
FORMATS=("" --swap "--pipe --attr-size=144" --compress=83 --threads=3 "--pipe --swap --compress=81"
	--32bit "--threads=2 --compress=81")
declare -A problems
properties=()

# holds PROPERTY EXPECTED ACTUAL: nothing holds of empty text.
holds()
{
	[ "${problems[$1]+set}" ] || properties+=("$1")
	problems[$1]+=
	[[ -n $2 && $2 == "$3" ]] ||
		problems[$1]+="seed $seed: $(diff <(echo "$2") <(echo "$3") | head -n 6; cat errors)"$'\n'
}

# samples PROGRAM: runs awk over the script's samples, whose keys are in k.
samples()
{
	awk '$1 != "sample" { next }
	     { for (i = 2; i <= NF; i++) { split($i, pair, "="); k[pair[1]] = pair[2] } }'" $1" script
}

check_totals()
{
	local name

	for name in report dump share pages nodes export plain script c2c; do
		[[ $name != c2c || $format != *pipe* ]] || continue
		view $name
		holds "$name adds up to the samples" "0 $total" "$? $(counted $name)"
		cp output "$name.output"
	done
	view share --page
	holds "share --page adds up to the samples" "$total" "$(counted share)"
	view heatmap --virtual
	holds "the virtual heatmap adds up to the samples" "$total" "$(counted heatmap)"
	view heatmap
	holds "the physical heatmap adds up to the known addresses" \
		"$(samples 'k["phys"] { n++ } END { print n }')" "$(counted heatmap)"
	cp output heatmap.output
}

check_parts()
{
	holds "the JSON has the samples and the lost ones" \
		"$total $(awk '$1 == "lost" { n += $2 } END { print n + 0 }' script)" \
		"$(jq -r '"\(.samples) \(.lost)"' {share,pages,nodes}.output | uniq)"
	holds "pages counts each page size" \
		"$(samples '{ n[k["page_size"]]++ } END { print n[4096], n[2097152], n[0] }')" \
		"$(jq -r '[.mappings[].page_sizes] | [map(."4096"), map(."2097152"), map(.unknown)] |
			  map(add) | join(" ")' pages.output)"
	holds "nodes counts local and remote" \
		"$(samples 'k["phys"] { n[int(k["phys"] / 2^30), int(k["cpu"] / 2)]++ }
			    END { print n[0, 0] + 0, n[0, 1] + 0, n[1, 1] + 0, n[1, 0] + 0 }')" \
		"$(jq -r '[.nodes[] | .local, .remote] | join(" ")' nodes.output)"
	holds "a shared line's loads and stores are among its samples" "[true]" \
		"$(jq -c '[.lines[], .unproven[] | .loads + .stores <= .samples] | unique' share.output)"
	holds "export has each sample's event, thread, CPU and weight" \
		"$(samples '{ print "mem" k["event"], k["pid"], k["tid"], k["cpu"], k["weight"] }')" \
		"$(jq -r '"\(.event) \(.pid) \(.tid) \(.cpu) \(.weight // 0)"' export.output)"
	holds "each row of -D has its columns" 9 "$(awk -F, '!/^#/ { print NF }' dump.output | uniq)"
}

check_filter()
{
	local name expected

	expected=$(samples 'k["cpu"] == 2 && k["data_src"] ~ /store/ { n++ } END { print n }')
	for name in report dump export; do
		view $name -C 2 -t store
		holds "$name counts what a filter leaves" "$expected" "$(counted $name)"
	done
}

# The query's table is the output of perf mem ARGUMENT... --csv.
csv()
{
	perf mem "${@:2}" --csv >table.csv 2>errors
	sqlite3 :memory: ".import --csv table.csv t" "$1" 2>&1
}

check_text()
{
	local name

	holds "the JSON and the SVG are UTF-8" valid \
		"$(cat {share,pages,nodes,export,heatmap}.output |
		   iconv -f utf-8 -t utf-8 2>&1 >/dev/null && echo valid)"
	holds "the SVG is well-formed" valid "$(xmllint --noout heatmap.output 2>&1 && echo valid)"
	holds "export's CSV has a row for each sample" "$total" "$(csv "select count(*) from t" export)"
	holds "the CSV of pages adds up" "$total" "$(csv "select sum(samples) from t" pages)"
	holds "the CSV of share has the samples of its JSON" \
		"$(jq '[.lines[], .unproven[] | .samples] | add // 0' share.output)" \
		"$(csv "select coalesce(sum(samples), 0) from t" share)"
	for name in share pages nodes; do
		perf mem $name --all >output 2>errors
		holds "the table of $name is UTF-8 without control characters" 0 \
			"$([ -s output ] && LC_ALL=C.UTF-8 grep -acvx '[^[:cntrl:]]*' output)"
	done
}

for ((seed = first_seed; seed < first_seed + seeds; seed++)); do
	"$BUILD/tests/mkscript" $seed >script
	format=${FORMATS[seed % ${#FORMATS[@]}]}
	# shellcheck disable=SC2086 # a list
	mkdata $format perf.data <script
	total=$(grep -c ^sample script) || exit
	check_totals
	check_parts
	check_filter
	check_text
done
for property in "${properties[@]}"; do
	verdict "$property" "${problems[$property]}"
done
