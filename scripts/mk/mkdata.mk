# SPDX-License-Identifier: GPL-2.0
# The writer of constructed recordings.

.PHONY: mkdata

# A program that uses the library depends on $(MKDATA_LIBRARY) and its own
# sources, and has $(link_with_mkdata) as its recipe.
MKDATA_LIBRARY := $(addprefix tests/generators/mkdata/,recording.c records.c features.c \
	recording.h internal.h buffer.h)

define link_with_mkdata
	@mkdir -p $(@D)
	@gcc -O2 -g $(WARNINGS) -iquote tests/generators/mkdata -o $@ $(filter %.c,$^) -lzstd -lm
endef

$(BUILD)/tests/mkdata: $(addprefix tests/generators/mkdata/,mkdata.c line.c line.h names.h) $(MKDATA_LIBRARY)
	$(link_with_mkdata)

mkdata: $(BUILD)/tests/mkdata
test-programs: mkdata
