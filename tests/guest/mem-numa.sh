#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Memory bound with mbind() in a guest with three nodes. The reports run outside
# the guest, on a machine that has another layout.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

# The timer's ticks are lost when the host is busy, so record until there are enough.
# A slow guest rests long between its looks at smaps, so the workload stays for the last one.
cat >guest.sh <<EOF
record="perf record -q -N -B --no-bpf-event -d --phys-data --data-page-size --sample-cpu"
\$record -e minor-faults:u -c 1 -o - "$BUILD/tests/numa-workload" 0 >faults.data 2>/dev/null
for ms in 500 2000 8000 32000; do
	\$record -e memsample/loads/u -F 4000 -o /tmp/perf.data "$BUILD/tests/numa-workload" \$ms stay
	[ "\$(perf script -i /tmp/perf.data -F addr | grep -cE " 2[0-9a-f]{8}\\b")" -lt 100 ] || break
done
cp /tmp/perf.data .
echo never >/sys/kernel/mm/transparent_hugepage/enabled
"$BUILD/tests/numa-workload" 900000 &
until grep -qs ^300000000- /proc/\$!/maps; do sleep 0.1; done
for seconds in 1 4 16 64; do
	\$record -a -e memsample/loads/u -F 4000 -o /tmp/perf.data sleep \$seconds
	[ "\$(perf script -i /tmp/perf.data -F addr | grep -cE " 2[0-9a-f]{8}\\b")" -lt 100 ] || break
done
kill \$!
cp /tmp/perf.data all.data
EOF
check "the guest records" "$ROOT/scripts/vm" --numa --memory 768 --timeout 900 -- sh -e guest.sh

huge=0x100000000 dense=0x200000000 sparse=0x300000000

equal "the layout has three nodes, one with no CPU" "0 dram 1|1 dram 1|2 cpuless 0" \
	"$(json '.nodes | map("\(.node) \(.kind) \(.cpus)") | join("|")' nodes)"
equal "each has a tier" 3 "$(json '.nodes | map(select(.tier > 0)) | length' nodes)"

equal "each first touch is on the node that its page was bound to" \
	"$(lines "$huge|0|2097152|2" "$dense|1|4096|1024" "$sparse|2|4096|256")" \
	"$(csv "select mapping_start, node, page_size, count(distinct paddr) from t
		where mapping_start in ('$huge', '$dense', '$sparse') group by 1, 2, 3" \
		export -i faults.data)"
equal "node 2 has those pages, all remote" "[256,true,0]" \
	"$(json '.nodes[2] | [.remote_processes[0].mappings[0].samples, .pages >= 256, .local]' \
		nodes -i faults.data)"

equal "so is each access" "$huge|0 $dense|1 $sparse|2" \
	"$(csv "select distinct mapping_start, node from t
		where mapping_start in ('$huge', '$dense', '$sparse') order by 1" export | xargs)"
equal "the mappings that are reached remotely" "$dense $sparse" \
	"$(json '.nodes[].remote_processes[].mappings[].start' nodes -C 0 |
		grep -x '0x[1-3]00000000' | xargs)"
equal "from CPU 0, only node 0 is local" "[[true,false],[false,true],[false,true]]" \
	"$(json '.nodes | map([.local > 0, .remote > 0])' nodes -C 0)"
agree "mem_node agrees" "$(json '.nodes[] | "\(.samples) \(.node)"' nodes)" \
	"$(perf report --stdio -q -s mem_node | awk '$3 ~ /^[0-9]/ { print $2, $3 }' | sort -k2)"
equal "the dense mapping is the best candidate, and the huge one is none" "1 null" \
	"$(json ".mappings | map({ (.start): .candidate.rank }) | add | .[\"$dense\", \"$huge\"]" \
		pages | xargs)"
equal "the kernel told what was resident, and what was huge" "[4,4] [4,0] [1,0]" \
	"$(json ".mappings | map({ (.start): [.resident_bytes, .huge_bytes] }) | add |
		.[\"$huge\", \"$dense\", \"$sparse\"] | map(. / 1048576)" pages | xargs)"
equal "so the dense mapping's cost is known to be none" "[0,false]" \
	"$(json ".mappings[] | select(.start == \"$dense\").candidate | [.extra_bytes, .estimated]" pages)"
equal "the one thread has samples on all three nodes" "[0,1,2]" \
	"$(json '.threads[0].nodes | map(.node) | sort' nodes --by thread)"
equal "a system-wide recording has the sizes, and the mode that was set" "never 4194304" \
	"$(json ".thp_mode, (.mappings[] | select(.start == \"$dense\").resident_bytes)" \
		pages -i all.data | xargs)"
