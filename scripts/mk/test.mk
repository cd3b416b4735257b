# SPDX-License-Identifier: GPL-2.0
# The test tiers. tests/suites names the targets that each suite needs.

.PHONY: needs check test test-full test-all test-programs guest arm64-guest arm64-stock-guest

# $(call run_tiers,tiers)
define run_tiers
	+@needs=$$(scripts/run-tests --needs $(1) "$(SUITE)"); $(MAKE) needs NEEDS="$$(xargs <<<"$$needs")"
	@rm -rf $(BUILD)/results
	@scripts/run-tests $(1) "$(SUITE)"
endef

check: ## run the quick suites that need only perf [SUITE=glob]
	$(call run_tiers,check)

test: ## also the slower ones, and the patched kernel's in an x86-64 guest [SUITE=glob]
	$(call run_tiers,check$(comma)quick)

test-full: ## also test arm64, lint, stress and run the slow suites [SUITE=glob]
	$(call run_tiers,check$(comma)quick$(comma)full)

test-all: ## also the suites that need an unpatched kernel or 7.3's perf [SUITE=glob]
	$(call run_tiers,all)

needs: tree $(NEEDS)
	@:

test-programs: tree demo-programs share-programs ticks-programs
comma := ,

guest: deps-vm perf kernel

arm64-guest: deps-vm deps-test
	@$(MAKE) ARCH=arm64 kernel selftests guest-perf

arm64-stock-guest: deps-vm
	@$(MAKE) ARCH=arm64 stock-kernel guest-perf $(BUILD)/tests/arm64/ticks-workload
