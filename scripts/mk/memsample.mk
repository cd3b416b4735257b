# SPDX-License-Identifier: GPL-2.0
# The memsample PMU's test workload and its benchmark.

.PHONY: bench-memsample

$(BUILD)/x86_64/memsample-%: tests/workloads/memsample-%.c
	@mkdir -p $(@D)
	@$(call cross,x86_64)gcc -O2 -g -fno-omit-frame-pointer -Wall -Werror -o $@ $<

$(BUILD)/arm64/memsample-%: tests/workloads/memsample-%.c
	@mkdir -p $(@D)
	@$(call cross,arm64)gcc -O2 -g -fno-omit-frame-pointer -Wall -Werror -o $@ $<

# The tests of each architecture build that target.
selftests: $(BUILD)/$(ARCH)/memsample-workload

bench-memsample: kernel $(BUILD)/$(HOST_ARCH)/memsample-cost $(BUILD)/$(ARCH)/memsample-cost ## derive memsample's overhead [ARCH= RATE=Hz]
	@scripts/bench-memsample $(HOST_ARCH) $(ARCH) $(RATE)
