#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The size that ticks give to small pages which arm64 has joined. Runs in an arm64 guest.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"

# sizes MODE: of the pages of a large table, with that mode for huge pages of 64K
sizes()
{
	echo "$1" >/sys/kernel/mm/transparent_hugepage/hugepages-64kB/enabled
	ticks ./workload split 1000 1
	perf script -F ip,sym,data_page_size | awk '/random_loads/ && $NF != "N/A" { print $NF }' |
		sort | uniq -c | sort -rn | awk 'NR == 1 { print $2 }'
}

equal "pages that are apart have the base size" 4K "$(sizes never)"
equal "sixteen that are joined are one page" 64K "$(sizes always)"
