# SPDX-License-Identifier: GPL-2.0
# Benchmarks against unpatched perf and the unpatched kernel.

.PHONY: bench bench-reports bench-growth bench-generate

$(BUILD)/tests/bench-generate: $(addprefix tests/bench/,generate.c workload.c workload.h) \
		$(wildcard tests/generators/mkdata/*.h) $(addprefix tests/generators/mkdata/,recording.c records.c features.c)
	$(link_with_mkdata)

bench-generate: $(BUILD)/tests/bench-generate
test-programs: bench-generate

bench-reports: perf stock-perf bench-generate ## time the reports [SAMPLES= BUFFERS= ROWS= RUNS=; see the manual]
	@scripts/deps test
	@SAMPLES="$(SAMPLES)" BUFFERS="$(BUFFERS)" ROWS="$(ROWS)" RUNS="$(RUNS)" \
		LONG_RUNS="$(LONG_RUNS)" STOCK_SAMPLES="$(STOCK_SAMPLES)" \
		MEMORY="$(MEMORY)" tests/bench/run

bench-growth: perf mkdata ## time the reports on many mappings and forks [COUNT= RUNS=]
	@COUNT="$(COUNT)" RUNS="$(RUNS)" tests/bench/growth

bench: bench-reports bench-growth $(if $(filter 0,$(BENCH_KERNEL)),,bench-kernel) ## run bench-reports, bench-growth and bench-kernel [BENCH_KERNEL=0]
