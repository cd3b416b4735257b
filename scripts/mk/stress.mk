# SPDX-License-Identifier: GPL-2.0
# The kernel under its checkers, and under an instruction counter.

.PHONY: stress bench-kernel

stress: SAMPLES ?= 500000

stress: deps ## sample under KASAN, UBSAN and lockdep [ARCHS= SAMPLES=for each]
	@for arch in $(ARCHS); do \
		$(MAKE) ARCH=$$arch debug-kernel selftests userland; \
		tests/guest/stress $$arch $(SAMPLES) | awk '{ print } /^not ok/ { bad = 1 } END { exit bad }'; \
	done

bench-kernel: deps ## count the instructions per sample, stock and patched [ARCHS=]
	@for arch in $(ARCHS); do $(MAKE) ARCH=$$arch kernel stock-kernel selftests userland; done
	@scripts/bench-kernel $(ARCHS)
