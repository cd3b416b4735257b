# SPDX-License-Identifier: GPL-2.0
# The first commands that a new user runs.

.PHONY: try demo demo-programs

try: perf ## build perf, and find and fix a false sharing on this machine's kernel
	@scripts/demo/try

DEMO_PROGRAMS := $(BUILD)/demo/packed $(BUILD)/demo/padded

# The variables have to stay in the order that the source gives them.
$(DEMO_PROGRAMS): scripts/demo/counters.c
	@mkdir -p $(@D)
	@gcc -O2 -g $(WARNINGS) -fPIE -pie -fno-toplevel-reorder \
		$(if $(filter %/padded,$@),-DPADDED) -o $@ $<

demo: guest demo-programs ## build the kernel too, and show its memsample PMU in QEMU
	@scripts/demo/run

demo-programs: $(DEMO_PROGRAMS)
