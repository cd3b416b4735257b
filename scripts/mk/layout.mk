# SPDX-License-Identifier: GPL-2.0
# The workload of the three-node guest.

$(BUILD)/tests/numa-workload: tests/workloads/numa-workload.c
	@mkdir -p $(@D)
	@gcc -O2 -g -Wall -Werror -o $@ $<

test-programs: $(BUILD)/tests/numa-workload
