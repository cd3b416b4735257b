# SPDX-License-Identifier: GPL-2.0
# The workloads of perf mem pages and perf mem nodes.

.PHONY: bench-huge-pages

$(BUILD)/tests/numa-workload $(BUILD)/tests/pages-workload: $(BUILD)/tests/%: tests/workloads/%.c
	@mkdir -p $(@D)
	@gcc -O2 -g -Wall -Werror -o $@ $<

test-programs: $(BUILD)/tests/numa-workload $(BUILD)/tests/pages-workload

bench-huge-pages: perf $(BUILD)/tests/pages-workload ## time programs with and without the advice of perf mem pages [RUNS=]
	@scripts/deps test
	@RUNS="$(RUNS)" tests/bench/huge-pages
