# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use the variables
# Heap objects in constructed recordings and in real ones. Sourced in place of tap.sh.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"
exec </dev/null

NO_STACK=0xffffffffffffffff

# heap_record WORD...: mkdata's line for a record with the tag, and then these
heap_record()
{
	local word bit

	printf 'raw 78 u64=0 u64=0 u64=0 hex=5045524648454150'
	# These are little-endian in a file of either order.
	for word; do
		for bit in {0..56..8}; do
			printf %02x $((word >> bit & 255))
		done
	done
	echo
}

# heap_entry KIND WORD...
heap_entry()
{
	heap_record 1 $((($# - 1) << 32 | $1)) "${@:2}"
}

# Processes, stacks and objects are numbered from 0. mkdata's clock starts at 1000000000.
heap_process() { heap_entry 1 "$@"; }		# PID TIME
heap_process_end() { heap_entry 2 "$@"; }	# PROCESS TIME
heap_stack() { heap_entry 3 "$@"; }		# RETURN_ADDRESS...
heap_object() { heap_entry 4 "$@"; }		# PROCESS STACK START SIZE TIME TID LINEAGE
heap_end() { heap_entry 5 "$@"; }		# OBJECT TIME

# record_heap [OPTION...] -- COMMAND...: leaves perf.data, the command's output in truth, and log.
record_heap()
{
	rm -rf perf.data
	perf mem record --heap -e faults -U -N --page-size --no-bpf-event "$@" >truth 2>log
}

# Prints "PID ADDRESS LINE" for each sampled address; the line is 0 if it has no object.
sampled_sites()
{
	perf report --stdio -q --no-children -t '|' -F pid,symbol_daddr,alloc_site "$@" | awk -F'|' '
		NF == 3 {
			address = $2
			sub(/.*0x0*/, "0x", address)
			sub(/ .*/, "", address)
			line = $3 ~ /no object/ ? 0 : $3
			sub(/.*heap-[a-z]*\.cc?:/, "", line)
			sub(/\) *$/, "", line)
			print $1 + 0, address, line
		}'
}

# Prints the touches that the report does not put at their line. A thread's own are under its tid.
# shellcheck disable=SC2120 # the suites pass options
wrong_sites()
{
	sampled_sites "$@" | awk '
		FILENAME == "-" { got[$1, $2] = got[$1, $2] " " $3; next }
		{ touches++; said = (($1, $2) in got ? got[$1, $2] : got[$5, $2]) }
		said != " " $6 { print "touch " $2 " of line " $6 " is at:" said }
		END { if (!touches) print "no touches" }' - truth
}

# Prints the touched blocks that the file lacks, or has with other bounds or another thread.
wrong_objects()
{
	"$BUILD/tests/heap-objects" <perf.data | awk '
		FILENAME == "-" { has[$1, $2, $3, $4]; next }
		$4 > 0 && !(($1, $3, $4, $5) in has) { print "no object for:", $0 }' - truth
}

# follows NAME [OPTION...] -- COMMAND...
follows()
{
	if record_heap "${@:2}"; then
		equal "$1" "" "$(wrong_sites; wrong_objects; grep -e --heap log)"
	else
		fail "$1" "$(<log)"
	fi
}

# For "heap-workload take_turns": the function of each site that a loop was sampled in.
TURNS=$'spin_a use_a\nspin_b use_b'

# The loops also touch the stack, in their return, but seldom.
turns()
{
	perf report --stdio -q -t '|' -F sample,sym,alloc_site | awk -F'|' '
		$2 ~ /spin_/ && ($3 !~ /no object/ || $1 > 20) {
			split($2, loop, " ")
			split($3, site, " ")
			print loop[2], site[1]
		}' | sort
}
