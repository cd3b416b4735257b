# SPDX-License-Identifier: GPL-2.0
# Guest kernels, and the kselftests that run under them.

.PHONY: kernel kernel-objects debug-kernel stock-kernel selftests userland

KERNEL_OUTPUT := $(BUILD)/$(ARCH)
SERIES_CONFIG := kernel/configs/perf-phys.config
guest_configs = kernel/configs/perf-guest.config kernel/configs/perf-guest-$(ARCH).config
build_kernel = CROSS_COMPILE=$(call cross,$(ARCH)) scripts/kernel $(ARCH)

kernel: tree-for-kernel ## build build/<arch>/vmlinuz [ARCH=x86_64|arm64]
	@$(build_kernel) $(TREE) $(KERNEL_OUTPUT) $(guest_configs) $(SERIES_CONFIG)

# Far quicker than a kernel: only the sources that the series adds or changes.
# Kbuild reaches a target in arch/*/lib by two ways, and parallel jobs would race for it.
kernel-objects: tree-for-kernel
	@KBUILD_TARGETS="-s $$(git -C $(TREE) diff --name-only base HEAD -- kernel arch/$(ARCH:_64=) | \
		sed -n '/\/.*_test\.c$$/d; s/\.c$$/.o/p' | xargs)" JOBS=1 \
		$(build_kernel) $(TREE) $(KERNEL_OUTPUT) $(guest_configs) $(SERIES_CONFIG)

debug-kernel: tree-for-kernel
	@$(build_kernel) $(TREE) $(BUILD)/$(ARCH)-debug $(guest_configs) \
		$(SERIES_CONFIG) kernel/configs/perf-guest-debug.config

stock-kernel: stock-tree ## build the unpatched build/stock/<arch>/vmlinuz [ARCH=]
	@$(build_kernel) $(BUILD)/stock/linux $(BUILD)/stock/$(ARCH) $(guest_configs)

selftests: tree-for-selftests ## build the kselftests into build/<arch>/selftests [ARCH=]
	@mkdir -p $(BUILD)/$(ARCH)/selftests/perf_events
	@$(MAKE) -s -j$(JOBS) -C $(TREE) O=$(BUILD)/$(ARCH)/headers ARCH=$(ARCH) headers
	@$(MAKE) -s -j$(JOBS) -C $(TREE)/tools/testing/selftests/perf_events \
		OUTPUT=$(BUILD)/$(ARCH)/selftests/perf_events ARCH=$(ARCH) \
		CC="$(call cross,$(ARCH))gcc" \
		KHDR_INCLUDES="-isystem $(BUILD)/$(ARCH)/headers/usr/include"

userland:
	@$(if $(call cross,$(ARCH)),scripts/userland $(ARCH),:)
