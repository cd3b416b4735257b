#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record --heap with the memsample PMU. Runs in a guest of either architecture.

# shellcheck source=tests/lib/heap.sh
. "$(dirname "$0")/../lib/heap.sh"

workload=$BUILD/tests/heap-workload
[ "$(uname -m)" = x86_64 ] || workload+=-arm64

check "it records" perf mem record --heap -e memsample -N -B -o perf.data -- "$workload" take_turns
agree "two sites that take turns at one address are told apart" "$TURNS" "$(turns)"
