# SPDX-License-Identifier: GPL-2.0
# The memsample PMU's test workloads and its benchmark.

.PHONY: bench-memsample

$(BUILD)/x86_64/memsample-%: tests/workloads/memsample-%.c
	@mkdir -p $(@D)
	@$(call cross,x86_64)gcc -O2 -g -fno-omit-frame-pointer $(WARNINGS) -o $@ $<

$(BUILD)/arm64/memsample-%: tests/workloads/memsample-%.c
	@mkdir -p $(@D)
	@$(call cross,arm64)gcc -O2 -g -fno-omit-frame-pointer $(WARNINGS) -o $@ $<

$(BUILD)/$(ARCH)/memsample-counters-O%: tests/workloads/memsample-counters.c
	@mkdir -p $(@D)
	@$(call cross,$(ARCH))gcc -O$* -g -pthread $(WARNINGS) -o $@ $<

# The tests of each architecture build that target.
selftests: $(addprefix $(BUILD)/$(ARCH)/memsample-,workload counters-O0 counters-O2)

bench-memsample: kernel $(BUILD)/$(HOST_ARCH)/memsample-cost $(BUILD)/$(ARCH)/memsample-cost ## derive memsample's overhead [ARCH= RATE=Hz]
	@scripts/bench-memsample $(HOST_ARCH) $(ARCH) $(RATE)
