# SPDX-License-Identifier: GPL-2.0
# The workloads of perf mem pages, nodes and advise.

.PHONY: bench-huge-pages

PAGE_WORKLOADS := $(addprefix $(BUILD)/tests/,numa-workload pages-workload huge-workload advise-workload)

$(PAGE_WORKLOADS): $(BUILD)/tests/%: tests/workloads/%.c
	@mkdir -p $(@D)
	@gcc -O2 -g $(WARNINGS) -pthread -o $@ $<

test-programs: $(PAGE_WORKLOADS)

bench-huge-pages: perf $(BUILD)/tests/pages-workload ## time programs with and without the advice of perf mem pages [RUNS=]
	@scripts/deps test
	@RUNS="$(RUNS)" tests/bench/huge-pages
