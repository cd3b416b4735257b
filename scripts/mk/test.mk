# SPDX-License-Identifier: GPL-2.0
# The test tiers. Other fragments add what their suites need to test-programs.

.PHONY: test test-all test-programs

test-programs: tree

test: deps perf kernel selftests test-programs ## run the x86-64 guest and perf tests [SUITE=glob]
	@rm -rf $(BUILD)/results
	@scripts/run-tests quick "$(SUITE)"

test-all: deps-all test stock-perf ## also test arm64, lint and run the slow suites [SUITE=glob]
	@$(MAKE) ARCH=x86_64 debug-kernel
	@$(MAKE) ARCH=arm64 kernel selftests guest-perf
	@scripts/run-tests full "$(SUITE)"
