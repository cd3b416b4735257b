# SPDX-License-Identifier: GPL-2.0
# The test tiers. Other fragments add what their suites need to test-programs.

.PHONY: test test-full test-all test-builds full-builds test-programs suites

test-programs: tree
test-builds: deps perf kernel selftests test-programs

test: test-builds ## run the x86-64 guest and perf tests [SUITE=glob]
	@rm -rf $(BUILD)/results
	@scripts/run-tests quick "$(SUITE)"

full-builds: deps-all test-builds stock-perf sanitized-perf mainline-perf
	@$(MAKE) ARCH=arm64 kernel selftests guest-perf

test-full: full-builds ## also test arm64, lint and run the slow suites [SUITE=glob]
	@rm -rf $(BUILD)/results
	@scripts/run-tests quick,full "$(SUITE)"

test-all: full-builds ## also the suites that need a debug or an unpatched kernel [SUITE=glob]
	@$(MAKE) ARCH=x86_64 debug-kernel
	@$(MAKE) ARCH=arm64 stock-kernel $(BUILD)/tests/arm64/ticks-workload
	@rm -rf $(BUILD)/results
	@scripts/run-tests all "$(SUITE)"

# Suites of any tier, for a caller that has built what else they need.
suites: test-builds
	@scripts/run-tests all "$(SUITE)"
