# SPDX-License-Identifier: GPL-2.0
# The workloads that perf mem share is tested on.

$(BUILD)/tests/share-workload: tests/workloads/share-workload.c
	@mkdir -p $(@D)
	@gcc -O2 -g -Wall -Werror -pthread -o $@ $<

$(BUILD)/tests/share-contention $(BUILD)/tests/share-contention-fixed: tests/workloads/share-contention.cc
	@mkdir -p $(@D)
	@g++ -std=c++17 -O2 -g -Wall -Werror -pthread $(if $(filter %-fixed,$@),-DALIGN=64) -o $@ $<

test-programs: $(addprefix $(BUILD)/tests/share-,workload contention contention-fixed)

.PHONY: bench-sharing
bench-sharing: perf ## check share's estimates against what the fixes save on this machine [RUNS=]
	@RUNS="$(RUNS)" tests/bench/sharing

.PHONY: deps-postgres
deps-postgres:
	@scripts/deps-postgres

test-programs: deps-postgres

.PHONY: repeat-ksm
repeat-ksm: perf kernel $(BUILD)/tests/share-workload ## record and judge pages that KSM merges, 100 times [RUNS=]
	@tests/guest/share-ksm.sh $(RUNS)
