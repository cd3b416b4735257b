# SPDX-License-Identifier: GPL-2.0
# The newest base, built and tested beside the default one.

.PHONY: mainline-source mainline-perf mainline-stock-perf check-mainline test-mainline test-series

MAINLINE_VERSION := $(shell tail -n 1 patches/bases)
MAINLINE_BUILD := $(BUILD)/$(MAINLINE_VERSION)
DEBIAN_MAINLINE := $(MAINLINE_BUILD)/source/linux.tar.xz
MAINLINE ?= $(DEBIAN_MAINLINE)

fetch_mainline = $(if $(filter $(DEBIAN_MAINLINE),$(MAINLINE)),\
	scripts/mainline-source $(MAINLINE_VERSION) $(MAINLINE_BUILD)/source,:)
on_mainline = $(MAKE) LINUX="$(MAINLINE)" BUILD=$(MAINLINE_BUILD)

mainline-source: ## fetch Debian's source of 7.3, as build/7.3/source/linux.tar.xz
	@$(fetch_mainline)

# Without the source, the suites that want these count a skip.
mainline-perf:
	+@! $(fetch_mainline) || $(on_mainline) perf

mainline-stock-perf:
	+@! $(fetch_mainline) || $(on_mainline) stock-perf

# $(call test_on_mainline,targets)
define test_on_mainline
	@rm -rf $(MAINLINE_BUILD)/results
	+@if $(fetch_mainline); then $(on_mainline) $(1) SUITE="$(SUITE)"; else \
		mkdir -p $(MAINLINE_BUILD)/results; \
		echo "ok - Linux $(MAINLINE_VERSION) # SKIP its source can't be had" | \
			tee $(MAINLINE_BUILD)/results/source.tap; fi
endef

test-mainline: ## run "make test" on 7.3, in build/7.3 [MAINLINE=tree or tarball; SUITE=]
	$(call test_on_mainline,test)

check-mainline: ## run "make check" on 7.3, and compile the kernel files that the series touches
	$(call test_on_mainline,kernel-objects check)

# Ticks on arm64 need nothing of the kernel, and would take an unpatched one.
test-series: mainline-source ## what CI leaves out on 7.3: arm64, other configs, and each patch building
	+@$(on_mainline) test-all SUITE='@(!(ticks-*)-arm64|spe-record|checkers-*|series)'
	+@$(on_mainline) build-configs build-each-patch
