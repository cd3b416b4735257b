# SPDX-License-Identifier: GPL-2.0
# Installation and Debian packages.

.PHONY: man install deb deb-kernel test-deb-kernel

man: tree-for-man ## build the man pages into build/man
	@scripts/deps package
	@mkdir -p $(BUILD)/man
	@$(MAKE) -s -j$(JOBS) -C $(TREE)/tools/perf/Documentation OUTPUT=$(BUILD)/man/ \
		USE_ASCIIDOCTOR=1 man >/dev/null

install: tree-for-perf man ## install perf-phys and its man pages [PREFIX=/usr/local DESTDIR=]
	$(call compile_perf,$(TREE),$(BUILD))
	@$(check_perf_libraries)
	@scripts/install "$(DESTDIR)$(PREFIX)" $(BUILD)/perf/perf

deb: ## build a package of the tool in build/deb
	@rm -rf $(BUILD)/deb/root
	@$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb/root
	@scripts/deb $(BUILD)/deb/root

deb-kernel: tree-for-kernel ## build kernel packages in build/deb-kernel [CONFIG=your .config; DEBUG_INFO=n]
	$(if $(CONFIG),,$(error Name a kernel config, as in CONFIG=/boot/config-$(shell uname -r)))
	@scripts/deps kernel-package
	@CROSS_COMPILE=$(call cross,$(ARCH)) scripts/deb-kernel $(ARCH) "$(CONFIG)"

test-deb-kernel: deps perf ## boot the x86-64 package of deb-kernel in QEMU, and record there
	@tests/guest/deb-kernel.sh
