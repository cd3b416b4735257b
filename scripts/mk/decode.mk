# SPDX-License-Identifier: GPL-2.0
# memsample's decoders and picker in user space, and the programs that check them.

.PHONY: decode-programs check-decoders

DECODE := $(BUILD)/tests/decode
DECODE_LIBRARY := $(basename $(filter-out %/arm64-effects.c,$(wildcard tools/lib/memsample/*.c)))
DECODE_INCLUDED := include/linux/memsample_decode.h kernel/events/memsample_pick.c \
	$(wildcard arch/*/lib/memsample_* tools/lib/memsample/* tests/perf/decode/*.h)
DECODE_CC = ccache gcc -O2 -g $(WARNINGS) -fno-strict-aliasing -D_GNU_SOURCE \
	-I$(TREE)/tools/include -I$(TREE)/tools/lib -I$(TREE)/tools/arch/x86/include -I$(DECODE)
# gcc 12's ASan can't always place its heap beside a position-independent program.
SANITIZE := -O1 -no-pie -fsanitize=address,undefined -fno-sanitize-recover=all

$(TREE)/tools/arch/x86/lib/x86-opcode-map.txt: | tree ;

$(DECODE)/inat-tables.c: $(TREE)/tools/arch/x86/lib/x86-opcode-map.txt
	@mkdir -p $(@D)
	@awk -f $(TREE)/tools/arch/x86/tools/gen-insn-attr-x86.awk $< >$@

# $(call decode_objects,folder,more options)
define decode_objects
$(DECODE)/$(1)/tools/%.o: $(DECODE_INCLUDED) $(DECODE)/inat-tables.c | tree
	@mkdir -p $$(@D)
	@$(DECODE_CC) $(2) -c -o $$@ $(TREE)/tools/$$*.c

$(DECODE)/$(1)/%.o: tests/perf/decode/%.c $(DECODE_INCLUDED) | tree
	@mkdir -p $$(@D)
	@$(DECODE_CC) $(2) -c -o $$@ $$<
endef
$(eval $(call decode_objects,plain))
$(eval $(call decode_objects,sanitized,$$(SANITIZE)))

# $(call decode_program,name,architecture,folder of objects,more sources in tests/perf/decode)
define decode_program
decode-programs: $(DECODE)/$(1)-$(2)
$(DECODE)/$(1)-$(2): $(patsubst %,$(DECODE)/$(3)/%.o,$(DECODE_LIBRARY) arch encodings-$(2) $(1) $(4))
	@gcc $(if $(filter sanitized,$(3)),$$(SANITIZE)) -o $$@ $$^
endef
$(foreach arch,x86_64 arm64,\
	$(eval $(call decode_program,compare,$(arch),plain,reference-$(arch)))\
	$(eval $(call decode_program,tour,$(arch),plain))\
	$(eval $(call decode_program,fuzz,$(arch),sanitized)))
$(eval $(call decode_program,picks,$(HOST_ARCH),plain))
$(eval $(call decode_program,ticks,$(HOST_ARCH),plain))
ifeq ($(HOST_ARCH),x86_64)
$(eval $(call decode_program,faults,x86_64,plain,step))
$(eval $(call decode_program,effects,x86_64,plain,step))
endif

test-programs: decode-programs

check-decoders: decode-programs userland ## compare a decoder with objdump at length, and fuzz it [ARCH= SEED= FILES=]
	@tests/perf/decode.sh $(ARCH) long $(or $(SEED),1) $(FILES)
