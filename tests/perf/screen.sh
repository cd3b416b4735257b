#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the reports look like on a terminal, which tmux stands in for.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"
export LC_ALL=C.UTF-8
unset LINES COLUMNS

terminals=0 socket=$scratch/none
long=a_function_with_a_name_that_is_much_longer_than_a_narrow_terminal_has_room_for
pool=/dev/shm/a_pool_with_a_name_that_is_also_much_longer_than_there_is_room_for

terminal()
{
	tmux -u -S "$socket" -f /dev/null "$@"
}

# start COLUMNS COMMAND: ends the terminal before it, if there is one
start()
{
	stop
	# A server that is ending may still hold its socket, and subshells count on their own.
	socket=$scratch/tmux-$BASHPID-$((++terminals))
	terminal new-session -d -x "$1" -y 40 "PATH=${PATH@Q}; $2; echo status \$?; sleep 600"
}

stop()
{
	terminal kill-server 2>/dev/null
}

press()
{
	terminal send-keys "$@"
}

# await REGEX: sets $screen to the terminal's lines, joined by "|", once they match
await()
{
	local i

	for ((i = 0; i < ${PATIENCE:-1200}; i++)); do
		screen=$(terminal capture-pane -p | paste -sd'|')
		[[ ! $screen =~ $1 ]] || return 0
		sleep 0.05
	done
	return 1
}

# sees NAME REGEX
sees()
{
	if await "$2"; then pass "$1"; else fail "$1" "no match for: $2" "${screen//|/$'\n'}"; fi
}

# printed COLUMNS COMMAND: the lines that it leaves on a terminal, however long they are
printed()
{
	start "$@"
	await 'status [0-9]'
	terminal capture-pane -pJ -S - | sed 's/ *$//; /^status 0$/d; /^$/d'
	stop
}

# A program, and the addresses in it of $long, which is on line 12345, and of a Rust function.
build_program()
{
	cat >program.c <<-END
		#line 12345
		void $long(void) {}
		void rust(void) __asm__("_RNvMs_Cs1a2b3c_4ringINtB4_4RinghE4push");
		void rust(void) {}
		int main(void) {}
	END
	gcc -g -fPIE -pie -o program program.c
	code="mmap $PWD/program start=1G len=64K prot=rx"
	long_ip=$(((1 << 30) + 0x$(nm program | awk '/a_function/ { print $1 }')))
	rust_ip=$(((1 << 30) + 0x$(nm program | awk '/_RNv/ { print $1 }')))
}

# Three lines that two processes share. The one at 0x5080 is read-only, and has most samples.
record_sharing()
{
	local pid names=("" writer 書き込み)

	echo "event mem exclude_kernel"
	for pid in 1 2; do
		lines "comm ${names[pid]} pid=$pid exec" "$code pid=$pid" \
			"mmap $pool pid=$pid start=2G len=4K dev=0:1 ino=7 shared"
	done
	for pid in 1 2 1 2 1 2; do
		lines "set pid=$pid tid=$pid" \
			"sample ip=$long_ip data_src=store addr=0x800000${pid}0 phys=0x50${pid}0 repeat=2" \
			"sample ip=$rust_ip data_src=store addr=0x80000040 phys=0x5040" \
			"sample ip=$((long_ip + 1)) data_src=load addr=0x80000080 phys=0x5080 repeat=3"
	done
}

# test_browser COLUMNS
test_browser()
{
	local row='[^|]*\|'

	start "$1" "perf mem share"
	sees "$1: the browser lists the rows" "\+ 0x5000 +false$row\+ 0x5040$row\+ 0x5080.*q: exit"
	press Enter
	sees "$1: the scroll bar leaves a line number whole" "- 0x5000.*c:12345 *[^ |0-9]\|"
	if (($1 < 100)); then
		sees "$1: a name is cut to fit" "a_[a-z_]*\.\."
		press '>' '>' '>' '>' '>' '>'
		sees "$1: and scrolling shows more of it" "room_for program.c:12345"
		press '<' '<' '<' '<' '<' '<'
	else
		sees "$1: names are whole" "$pool.*$long program.c:12345"
	fi

	press C / PUSH Enter
	sees "$1: a search opens the row that has the text" "\+ 0x5000$row- 0x5040"
	press / room_for Space program Enter
	sees "$1: also where the screen would cut it" "\+ 0x5000$row- 0x5040.*- 0x5080"
	press n n
	sees "$1: the next search goes round" "- 0x5000"
	press / nowhere Enter
	sees "$1: a search may fail" "Not found: nowhere"

	press r
	sees "$1: the order is reversed" "reversed.*\+ 0x5080$row\+ 0x5040$row\+ 0x5000"
	press s
	sees "$1: a menu has the columns to sort by" "own order$row${row}Samples"
	press Down Down Enter
	sees "$1: it sorts by one" "by Samples\|[^|]*Object\|.*\+ 0x5080$row\+ 0x5000$row\+ 0x5040"
	press v
	sees "$1: a key explains the verdicts" "Legend.*\| *false +[a-zA-Z].*\| *read-only +[a-zA-Z].*q: back"
	press q
	sees "$1: and leads back to the same rows" "by Samples.*\+ 0x5080.*q: exit"
	terminal resize-window -x 180 -y 40
	press Enter
	sees "$1: the browser follows the terminal's size" "- 0x5080.*$long program"
	press q
	sees "$1: q ends it" "status 0"
}

test_names()
{
	local text

	text=$(perf mem share)
	matches "a pipe gets whole names" "$long program.c:12345$" "$text"
	matches "and whole paths" "$pool" "$text"
	equal "wide characters keep the columns in line" 1 \
		"$(grep -o '^ *+0x.* 0x800000' <<<"$text" | while IFS= read -r line; do
			wc -L <<<"$line"
		done | sort -u | wc -l)"
	matches "a Rust name is demangled" "<ring::Ring<u8>>::push" "$text"
	matches "in perf report too" "<ring::Ring<u8>>::push" "$(perf report --stdio -s sym)"
	matches "unless that is not wanted" "_RNvMs_" "$(perf report --stdio -s sym --no-demangle)"

	text=$(printed 100 "perf mem share --stdio" | grep -v '^#')
	only "a terminal gets names cut to its width" "\.\. .*c:12345$" ".{101}" "$text"
	matches "and a wide one whole names" "$long" "$(printed 200 "perf mem share --stdio")"
}

# record_source EVENT LOAD STORE
record_source()
{
	record <<<"event $1 exclude_kernel
		$code
		sample ip=$long_ip addr=2G phys=0x5000 page_size=2M data_src=$2 repeat=2
		sample ip=$long_ip addr=2G phys=0x5000 page_size=2M data_src=$3"
}

headers()
{
	sed -n 's/^# \(Overhead.*\)/\1/p' | sed 's/   */,/g'
}

test_report()
{
	local report="perf mem report --phys-addr --page-size" text
	local first="Overhead,Samples,Op,Physical,Page,Symbol,Data Symbol"

	record_source memsample/mem-all/ load store
	text=$(printed 100 "$report --stdio")
	equal "a terminal gets only what software knows" "$first" "$(headers <<<"$text")"
	only "which fits 100 columns" \
		"33.33% +1 +store +0x5000 +2M +\[\.\] a_function_with.* \[\.\] 0x0*80000000$" \
		".{101}" "$(without_tip <<<"$text")"
	text=$(printed 200 "$report --stdio")
	equal "a wide one has room for the objects" "$first,Shared Object,Data Object" \
		"$(headers <<<"$text")"
	matches "and for whole names" " 2 +load .*$long " "$text"
	start 100 "$report"
	sees "perf report's browser has the same" "33.33% +1 +store +0x5000 +2M .*0x0*80000000"
	equal "one field may be asked for" "${first/Physical,/}" \
		"$(printed 100 "perf mem report --page-size --stdio" | headers)"
	equal "--sort is obeyed" "Overhead,Samples,Op,Data Physical Addr,Data Page Size" \
		"$(printed 100 "$report --stdio -s op" | headers)"
	matches "a pipe gets every column" \
		"^Overhead,Samples,Local Weight,.*,Data Physical Addr,.*Snoop,.*,Data Page Size$" \
		"$($report | headers)"

	record_source "minor-faults type=1 config=5" na na
	equal "faults tell no operation" "${first/Op,/}" "$(printed 100 "$report --stdio" | headers)"

	record_source mem load,l1,hit load,locked,l3,hit
	text=$(printed 100 "$report --stdio")
	matches "hardware's own columns follow" "^$first,Memory access,Local Weight,Snoop" \
		"$(headers <<<"$text")"
	matches "a locked load is a store too" " 1 +both .*L3 hit" "$text"
}

test_options()
{
	local command option status failed=() tried=0

	mkdir bin && lines '#!/bin/sh' 'echo "the page $*"' >bin/man && chmod +x bin/man
	for command in share pages nodes heatmap export; do
		equal "$command --help opens its page" "the page perf-mem-$command" \
			"$(PATH=$PWD/bin:$PATH perf mem $command --help 2>&1)"
	done

	for command in share pages nodes heatmap export report; do
		for option in $(perf mem $command -h 2>&1 | sed -nE 's/^ +(-., )?--([a-z-]+).*/\2/p'); do
			status=0 tried=$((tried + 1))
			perf mem $command "--no-$option" >/dev/null 2>&1 || status=$?
			((status == 0 || status == 129)) || failed+=("$command --no-$option: $status")
		done
	done
	equal "every option can be negated, or says that it can't" "1" "$((tried > 50))${failed[*]}"
}

build_program
record_sharing | record
test_browser 80
test_browser 200
test_names
test_report
stop
record <<<"$machine
	$(record_sharing)"
test_options
