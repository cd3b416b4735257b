#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What perf record keeps of smaps, and the advice for real programs on this kernel.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

WORKLOAD=$BUILD/tests/pages-workload
STOCK_PERF=$BUILD/stock/bin/perf
FAULTS=(record -q -N --no-bpf-event -e minor-faults:u -c 1 -d --data-page-size -o perf.data)
# For over 100 samples at any rate that is used here, and over a dozen looks at smaps.
LONG_ENOUGH=700ms

# In MiB: full, every eighth page, and the start of a mapping that is merged with that one.
shapes='.mappings | map({ (.start): ((.resident_bytes // 0) / 1048576) }) | add |
	[.["0x100000000", "0x200000000", "0x202000000"]]'
expected="[16,4,6]"

# reads_of PID: how many reads perf's thread for smaps has made
reads_of()
{
	local task

	for task in /proc/"$1"/task/*; do
		[ "$(<"$task/comm")" != perf-smaps ] || awk '$1 == "syscr:" { print $2 }' "$task/io"
	done
}

# await_looks PID N: a look at the workload takes fewer than 40 reads
await_looks()
{
	local now goal

	now=$(reads_of "$1")
	goal=$((now + 40 * $2))
	while [ -n "$now" ] && ((now < goal && SECONDS < 600)); do
		sleep 0.1
		now=$(reads_of "$1")
	done
}

# record_shapes LOOKS COMMAND...: the workload exits once perf has looked at its memory
record_shapes()
{
	local perf input output

	rm -rf in out perf.data
	mkfifo in out
	exec {input}<>in {output}<>out
	# shellcheck disable=SC2016
	"${@:2}" -- sh -c 'exec "$0" shapes <in >out' "$WORKLOAD" >stream.data {input}>&- &
	perf=$!
	read -r -t 300 -u "$output" naming
	await_looks $perf "$1"
	exec {input}>&- {output}>&-
	wait $perf
}

# The bytes in the records that hold what smaps said.
carried_bytes()
{
	perf report -D 2>/dev/null |
		sed -n 's/.*\[\(0x[0-9a-f]*\)\]: PERF_RECORD_EVENT_UPDATE.*/\1/p' |
		xargs printf '%d\n' | awk '{ sum += $1 } END { print sum ? sum : "none" }'
}

test_exited()
{
	local mode bytes advised='.mappings[] | select(.start == "0x400000000")'

	record_shapes 3 perf "${FAULTS[@]}"
	equal "a program that has exited has its resident sizes" "$expected" "$(json "$shapes" pages)"
	if [ "$(json "$advised | .page_sizes" pages)" = '{"2097152":2}' ]; then
		equal "and its huge bytes" "4194304 0" \
			"$(json "($advised).huge_bytes, .mappings[0].huge_bytes" pages | xargs)"
	else
		skip "huge bytes" "the program got no huge pages"
	fi
	mode=$(sed 's/.*\[\(.*\)\].*/\1/' /sys/kernel/mm/transparent_hugepage/enabled 2>/dev/null)
	equal "the THP mode is this machine's" "${mode:-null}" "$(json .thp_mode pages)"
	equal "a mapping has its top function" touch "$(json '.mappings[0].top_function' pages)"
	if [ "$naming" = named ]; then
		equal "and its name from PR_SET_VMA" "[anon:my cache]" \
			"$(json '.mappings[] | select(.start == "0x500000000").label' pages)"
	else
		skip "a name from PR_SET_VMA" "this kernel has no CONFIG_ANON_VMA_NAME"
	fi

	bytes=$(carried_bytes)
	record_shapes 12 perf "${FAULTS[@]}"
	# One of the two may also have caught the shell, whose mappings add up to a tenth.
	check "four times the looks take little more room" test "$(carried_bytes)" -le $((bytes * 3 / 2))
}

# others_read NAME FILE
others_read()
{
	local fields=tid,time,addr,data_page_size

	if [ -x "$STOCK_PERF" ]; then
		agree "unpatched perf reads $1" "$(perf script -i "$2" -F $fields | tr -s ' ')" \
			"$("$STOCK_PERF" script -i "$2" -F $fields 2>&1 | tr -s ' ')"
	else
		skip "unpatched perf reads $1" "needs make stock-perf"
	fi
}

test_forms()
{
	local form

	others_read "the file" perf.data
	for form in -z --aio --threads; do
		record_shapes 3 perf "${FAULTS[@]}" $form
		equal "the sizes are there with $form" "$expected" "$(json "$shapes" pages)"
	done
	record_shapes 3 perf "${FAULTS[@]}" -z -o -
	equal "and in a compressed stream" "$expected" "$(json "$shapes" pages -i - <stream.data)"
	others_read "that" stream.data

	rm -rf perf.data
	perf "${FAULTS[@]}" --no-smaps "$WORKLOAD" shapes >/dev/null
	equal "--no-smaps leaves them out" '[null,"0x100000000",null]' \
		"$(json '[.thp_mode, (.mappings[0] | .start, .resident_bytes)]' pages)"
	perf record -q -N -o perf.data -e page-faults:u -d true
	only "so does a recording without page sizes" PERFILE2 PERFRSDT "$(strings perf.data)"
}

test_running()
{
	local input output pid

	mkfifo running.in running.out
	exec {input}<>running.in {output}<>running.out
	"$WORKLOAD" shapes <running.in >running.out {input}>&- &
	pid=$!
	read -r -t 300 -u "$output" _
	until perf "${FAULTS[@]}" -p $pid sleep 0.1; [ "$(json .samples pages)" != 0 ]; do :; done
	exec {input}>&- {output}>&-
	wait $pid
	matches "a process that perf attaches to has them too" '^(4096|8192)$' \
		"$(json '.mappings[] | select(.start == "0x500000000").resident_bytes' pages)"
}

test_unprivileged()
{
	local name="an ordinary user gets the same"

	if [ "$(id -u)" != 0 ] || (($(</proc/sys/kernel/perf_event_paranoid) > 2)); then
		skip "$name" "needs root, and perf_event_paranoid of at most 2"
		return
	fi
	cp "$(command -v perf)" "$WORKLOAD" .
	chmod 777 .
	umask 0
	WORKLOAD=./pages-workload record_shapes 3 \
		setpriv --reuid=65534 --regid=65534 --clear-groups ./perf "${FAULTS[@]}"
	umask 022
	equal "$name" "$expected" "$(json "$shapes" pages -f)"

	rm -f perf.data
	setpriv --reuid=65534 --regid=65534 --clear-groups \
		./perf mem record -e ticks -q -N -B -o perf.data -- ./pages-workload update 32 $LONG_ENOUGH
	equal "also from ticks" true "$(json 'any(.mappings[]; .resident_bytes > 0)' pages -f)"
}

# advice_for OPTION... -- COMMAND...
advice_for()
{
	rm -f perf.data
	perf mem record -q -N --page-size -o perf.data -F 1000 "$@" >/dev/null
}

test_real_advice()
{
	local best='.mappings | map(select(.candidate))'

	advice_for -- "$WORKLOAD" update 32 $LONG_ENOUGH
	if [ "$(json '.first_touch or .thp_mode == "always"' pages)" != false ]; then
		skip "advice for real programs" "needs samples of accesses, and tables on small pages"
		return
	fi

	advice_for -- "$WORKLOAD" grown 32 $LONG_ENOUGH
	equal "a table that realloc() moved is the candidate, and a cold one is none" \
		'[["[remapped]","chase"]]' "$(json "$best | map([.label, .top_function])" pages)"

	advice_for -- "$WORKLOAD" chase 1 $LONG_ENOUGH
	matches "a small table gains nothing" "Nothing here would gain" "$(perf mem pages)"

	advice_for --heap -- "$WORKLOAD" update 32 $LONG_ENOUGH
	matches "with --heap, the advice names the line" "^malloc main \(pages-workload.c:[0-9]+\)$" \
		"$(json "${best}[0].candidate | \"\(.action) \(.alloc_site)\"" pages)"
	equal "and the site has its block" "1 33554432 1" \
		"$(json '.alloc_sites[0] | .blocks, .bytes, .rank' pages | xargs)"
	equal "also in CSV" "33554432" "$(csv "select bytes from t limit 1" pages --by site)"
	matches "a baseline is matched by site" "^same main \(pages-workload.c" \
		"$(json '.changes[0] | "\(.change) \(.name)"' pages --baseline perf.data)"
}

test_nodes_by_site()
{
	local name="perf mem nodes groups by allocation site"

	rm -f perf.data
	if ! perf "${FAULTS[@]}" --sample-cpu --phys-data --heap "$WORKLOAD" update 4 1 &>/dev/null; then
		skip "$name" "this user may not record physical addresses"
		return
	fi
	matches "$name" "^main \(pages-workload.c:[0-9]+\)$" \
		"$(json '.alloc_sites | max_by(.samples).alloc_site' nodes)"
}

test_kept()
{
	install -m 644 "$ROOT/tests/recordings/residency-1.data" kept.data
	equal "a kept recording of version 1 still has its sizes" "madvise 0x100000000 $expected" \
		"$(json ".thp_mode, .mappings[0].start, ($shapes)" pages -i kept.data | xargs)"
}

test_kept
if ! perf "${FAULTS[@]}" true; then
	skip "real recordings" "this user may not record"
	exit
fi
test_exited
test_forms
test_running
test_real_advice
test_nodes_by_site
test_unprivileged
