# SPDX-License-Identifier: GPL-2.0
# The workloads that perf mem share is tested on.

$(BUILD)/tests/share-workload: tests/workloads/share-workload.c
	@mkdir -p $(@D)
	@gcc -O2 -g -Wall -Werror -pthread -o $@ $<

test-programs: $(BUILD)/tests/share-workload

.PHONY: deps-postgres
deps-postgres:
	@scripts/deps-postgres

test-programs: deps-postgres

.PHONY: repeat-ksm
repeat-ksm: perf kernel $(BUILD)/tests/share-workload ## record and judge pages that KSM merges, 100 times [RUNS=]
	@tests/guest/share-ksm.sh $(RUNS)
