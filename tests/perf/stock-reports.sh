#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The reports that stock perf has print what stock perf prints, byte for byte.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

STOCK=$BUILD/stock/bin/perf
MEM_MODE="report --stdio --mem-mode"

report_of()
{
	"$@" 2>errors | without_tip
}

# same FILE ARGUMENTS: a FILE that ends in .pipe goes to standard input.
same()
{
	local name="$1: perf $2" input=$1 arguments

	read -ra arguments <<<"$2"
	[[ $1 != *.pipe ]] || input=-
	if ! report_of "$STOCK" "${arguments[@]}" -i "$input" < <(cat "$1") >stock.txt ||
		[ "$(grep -acv '^#\|^$' stock.txt)" -lt 2 ]; then
		fail "$name" "stock perf printed no report" "$(<errors)"
	elif ! report_of perf "${arguments[@]}" -i "$input" < <(cat "$1") >ours.txt; then
		fail "$name" "our perf failed" "$(<errors)"
	else
		# Stock never sets that flag of this pseudo-symbol, so it has what malloc() left.
		sed -i 's/\[\.\.\.\] (inlined)/[...]/' stock.txt
		check "$name" diff -a stock.txt ours.txt
	fi
}

await_screen()
{
	local tries

	for ((tries = 0; tries < 600; tries++)); do
		tmux -S socket capture-pane -p | grep -q -- "$1" && return
		sleep 0.2
	done
	return 1
}

# browse PERF FILE ARGUMENTS KEY...: prints the TUI's rows after the keys.
browse()
{
	local status=0

	rm -f perf.hist.0
	tmux -S socket -f /dev/null new-session -d -x 250 -y 50 "$1 $3 --tui -i $2; echo ended; cat"
	await_screen mem-loads && tmux -S socket send-keys Enter &&
		await_screen Overhead && tmux -S socket send-keys "${@:4}" P q &&
		await_screen ^ended && cat perf.hist.0 || status=1
	tmux -S socket kill-server
	rm -f socket
	return $status
}

# same_in_tui FILE ARGUMENTS KEY...
same_in_tui()
{
	local name="$1: perf $2 --tui, keys ${*:3}"

	if browse "$STOCK" "$@" >stock.txt && grep -aq % stock.txt &&
		browse "$BUILD/bin/perf" "$@" >ours.txt; then
		check "$name" diff -a stock.txt ours.txt
	else
		fail "$name" "the browser printed nothing"
	fi
}

generate()
{
	"$BUILD/tests/bench-generate" "$@" || exit
}

generate --samples 12000 --buffers 4 plain.data
generate --samples 100000 --buffers 16 long.data
generate --samples 5000 --callchains callchains.data
generate --samples 100000 --zstd zstd.data
generate --samples 8000 --pipe plain.pipe

same long.data "mem -p report --stdio"
same long.data "$MEM_MODE --sort=phys_daddr"
same long.data "script -F cpu,tid,time,addr --ns"

while read -r arguments; do
	same plain.data "$arguments"
done <<EOF
mem report --stdio
mem -p --data-page-size report --stdio
mem -p report --stdio --hierarchy
mem -p report --stdio --group
mem -p report --stdio --group --group-sort-idx 1
mem -p report --stdio --dsos libc.so.6
mem -p report --stdio --comms db-writer --percentage relative
$MEM_MODE --cpu 1,2 --time 1000.1,1000.5 --hide-unresolved
mem -p report --stdio --percent-limit 0.02
mem -p report --stdio --field-separator 0
mem -p report --stdio --column-widths 6,3,2,9,12,4,10,5,3,4,2,2,15
mem -p report --stdio --stdio-color always --show-total-period --show-cpu-utilization
mem -p report --stdio -v
mem -p report -D -x;
$MEM_MODE --sort=comm,phys_daddr
$MEM_MODE --sort=pid,cpu,data_page_size,phys_daddr --tid 2001,2004
$MEM_MODE --sort=sym,phys_daddr
$MEM_MODE --sort=dso,sym,mem
$MEM_MODE --sort=dso,symbol_iaddr,dso_daddr
$MEM_MODE --sort=symbol_daddr
$MEM_MODE --sort=dcacheline
$MEM_MODE --sort=weight,ins_lat,snoop,tlb,time
$MEM_MODE --sort=phys_daddr --hierarchy
$MEM_MODE --sort=phys_daddr --group
$MEM_MODE --sort=dso,sym,phys_daddr --symbol-filter _dl
$MEM_MODE --fields=sample,phys_daddr,weight1,symbol_iaddr,overhead
$MEM_MODE --fields=overhead,phys_daddr,locked --sort=locked,sample
report --stdio
report --stdio --sort=pid,sym --show-nr-samples
report --stdio --hierarchy
c2c report --stdio
EOF

same zstd.data "$MEM_MODE --sort=cpu,mem,dso_daddr"
same plain.pipe "mem -p report --stdio"
same callchains.data "mem -p report --stdio"
same callchains.data "$MEM_MODE --sort=comm,phys_daddr -g folded,0"
same callchains.data "$MEM_MODE --sort=mem,dso_daddr -g fractal,callee"
same callchains.data "$MEM_MODE --sort=mem,phys_daddr --hierarchy"
same callchains.data "report --stdio --children"

same_in_tui plain.data "report --mem-mode --sort=dso,sym,phys_daddr" E End PPage d
same_in_tui callchains.data "report --mem-mode --sort=mem,phys_daddr" E
same_in_tui callchains.data "report --mem-mode --sort=mem,phys_daddr --hierarchy" E

"$STOCK" diff plain.data long.data >stock.txt 2>errors
matches "perf diff finds rows" '%.*libc' "$(<stock.txt)"
equal "perf diff" "$(<stock.txt)" "$(perf diff plain.data long.data 2>errors)"
hottest=$("$STOCK" report -i plain.data --stdio --dsos libc.so.6 --sort=sym 2>errors |
	awk '$2 == "[.]" && $3 !~ /^0x/ { print $3; exit }')
same plain.data "annotate --stdio --symbol $hottest"

# The queue is cut in half whenever it reaches this size.
printf '[report]\nqueue-size = 200000\n' >small-queue
PERF_CONFIG=$PWD/small-queue same long.data "$MEM_MODE --sort=data_page_size,cpu"

for file in ibs-zen4-ring.data pebs-skylake-no-phys.data; do
	have_recording $file "reports of $file" || continue
	same $file "report --stdio"
	same $file "mem report --stdio"
	same $file "mem report -D -x;"
	same $file "$MEM_MODE --sort=comm,symbol_daddr,dso"
done
if [ -f ibs-zen4-ring.data ]; then
	same ibs-zen4-ring.data "mem -p report --stdio"
	same ibs-zen4-ring.data "mem -p report --stdio --hierarchy"
	same ibs-zen4-ring.data "$MEM_MODE --sort=phys_daddr"
fi
