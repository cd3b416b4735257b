#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The ticks source on a machine that drops debug traps. Runs in an arm64 guest booted with nodebugmon.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"

perf mem record -N -B --no-bpf-event -o perf.data ./workload loops 1000 2>log
matches "ticks are chosen" '^Sampling ticks/' "$(<log)"
matches "the trial finds that traps are dropped" 'without breakpoints, as this machine drops' "$(<log)"
matches "and the loss is told" '^Sampled [1-9][0-9]+ of [0-9]+ ticks \([0-9.]+% lost\), 0 with a breakpoint' "$(<log)"
