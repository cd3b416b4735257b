# SPDX-License-Identifier: GPL-2.0
# The writer of constructed Arm SPE recordings.

$(BUILD)/tests/mkspe: tests/generators/mkspe.c $(MKDATA_LIBRARY)
	$(link_with_mkdata)

test-programs: $(BUILD)/tests/mkspe
