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
