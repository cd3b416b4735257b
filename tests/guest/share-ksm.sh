#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: share-ksm.sh [RUNS [FOLDER]]
#
# Records pages that KSM merges, again and again in one boot. Which frame they
# get, what it held before and which accesses are sampled differ each time.
# FOLDER keeps the recordings.

runs=${1:-100} keep=${2:+$(realpath "$2")}
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

cat >guest.sh <<'EOF'
out=$PWD
cd /tmp
for run in $(seq "$2"); do
	perf record -q -N -B --no-bpf-event --synth=no -m 16 -d --phys-data \
		-e memsample/accesses/ -F 2000 -o "$run.data" "$1" 20 copies zero inherited ksm
	# The workload waits for KSM's count to leave 0.
	echo 2 >/sys/kernel/mm/ksm/run
done
cp ./*.data "$out"
EOF
check "the guest records" "$ROOT/scripts/vm" --memory 768 -- \
	sh -e guest.sh "$BUILD/tests/share-workload" "$runs"
[ -z "$keep" ] || cp ./*.data "$keep"

for run in $(seq "$runs"); do
	equal "run $run: the merged line is unproven" merged "$(
		perf mem share --symfs / -f -i "$run.data" --json | jq -r '.lines[], .unproven[] |
			select(any(.accesses[]; .comm == "ksm" and .function == "peek" and
				(.vaddr | endswith("7c0")))) | .doubt // .verdict')"
done
