# SPDX-License-Identifier: GPL-2.0
# The workload of perf mem data, as it is and as the advice would have it.

.PHONY: data-programs

DATA_PROGRAMS := $(BUILD)/tests/layouts $(BUILD)/tests/layouts-advised

# The tests look for each member's own instruction, and a vector would load several.
$(DATA_PROGRAMS): tests/workloads/layouts.c
	@mkdir -p $(@D)
	@gcc -O2 -fno-tree-vectorize -g $(WARNINGS) -pthread \
		$(if $(filter %-advised,$@),-DADVISED) -o $@ $<

data-programs test-programs: $(DATA_PROGRAMS)
