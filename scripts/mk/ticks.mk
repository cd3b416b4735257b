# SPDX-License-Identifier: GPL-2.0
# The workloads of the ticks source, and its benchmark.

.PHONY: ticks-programs bench-ticks

SELFTESTS := tools/testing/selftests/perf_events
TICKS_SOURCES := $(wildcard tests/workloads/ticks/*.[chS] $(SELFTESTS)/memsample_forms*)

$(BUILD)/tests/%/ticks-workload: $(TICKS_SOURCES)
	@mkdir -p $(@D)
	@$(call cross,$*)gcc -O2 -g -fno-omit-frame-pointer -no-pie -pthread $(WARNINGS) \
		-D_GNU_SOURCE -I$(SELFTESTS) $(if $(filter arm64,$*),-mno-outline-atomics) \
		-o $@ $(filter tests/%.c tests/%.S,$^)

TICKS_WORKLOAD := $(BUILD)/tests/$(HOST_ARCH)/ticks-workload
ticks-programs: $(TICKS_WORKLOAD)

bench-ticks: perf stock-perf $(TICKS_WORKLOAD) deps-postgres ## measure what sampling on this kernel costs [RUNS= THREADS= PARTS=]
	@scripts/deps test
	@RUNS="$(RUNS)" THREADS="$(THREADS)" PARTS="$(PARTS)" tests/bench/ticks
