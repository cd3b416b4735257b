# SPDX-License-Identifier: GPL-2.0
# memsample's decoders and picker in user space, and the programs that check them.

.PHONY: decode-programs check-decoders

DECODE := $(BUILD)/tests/decode
DECODE_HEADERS := include/linux/memsample_decode.h arch/x86/lib/memsample_opcodes.h \
	$(wildcard tests/perf/decode/*.h)
DECODE_CC = ccache gcc -O2 -g -Wall -Werror -fno-strict-aliasing -D_GNU_SOURCE \
	-I$(TREE)/tools/include -Iinclude -I$(TREE)/tools/arch/x86/include -I$(DECODE)
# gcc 12's ASan can't always place its heap beside a position-independent program.
SANITIZE := -O1 -no-pie -fsanitize=address,undefined -fno-sanitize-recover=all

DECODER_arm64 := kernel/events/memsample_pick arch/arm64/lib/memsample_decode
DECODER_x86_64 := kernel/events/memsample_pick arch/x86/lib/memsample_decode \
	arch/x86/lib/memsample_opcodes upstream/insn upstream/inat

$(addprefix $(TREE)/tools/arch/x86/lib/,insn.c inat.c x86-opcode-map.txt): | tree ;

$(DECODE)/inat-tables.c: $(TREE)/tools/arch/x86/lib/x86-opcode-map.txt
	@mkdir -p $(@D)
	@awk -f $(TREE)/tools/arch/x86/tools/gen-insn-attr-x86.awk $< >$@

# $(call decode_objects,folder,more options)
define decode_objects
$(DECODE)/$(1)/upstream/%.o: $(TREE)/tools/arch/x86/lib/%.c $(DECODE)/inat-tables.c
	@mkdir -p $$(@D)
	@$(DECODE_CC) $(2) -c -o $$@ $$<

$(DECODE)/$(1)/%.o: %.c $(DECODE_HEADERS) | tree
	@mkdir -p $$(@D)
	@$(DECODE_CC) $(2) -c -o $$@ $$<
endef
$(eval $(call decode_objects,plain))
$(eval $(call decode_objects,sanitized,$$(SANITIZE)))

# $(call decode_program,name,architecture,folder of objects,more sources in tests/perf/decode)
define decode_program
decode-programs: $(DECODE)/$(1)-$(2)
$(DECODE)/$(1)-$(2): $(patsubst %,$(DECODE)/$(3)/%.o,$(DECODER_$(2)) $(addprefix tests/perf/decode/,$(1) $(4)))
	@gcc $(if $(filter sanitized,$(3)),$$(SANITIZE)) -o $$@ $$^
endef
$(foreach arch,x86_64 arm64,\
	$(eval $(call decode_program,compare,$(arch),plain,reference-$(arch)))\
	$(eval $(call decode_program,tour,$(arch),plain,encodings-$(arch)))\
	$(eval $(call decode_program,fuzz,$(arch),sanitized,encodings-$(arch))))
$(eval $(call decode_program,picks,$(HOST_ARCH),plain))
$(eval $(call decode_program,ticks,$(HOST_ARCH),plain))
ifeq ($(HOST_ARCH),x86_64)
$(eval $(call decode_program,faults,x86_64,plain,encodings-x86_64))
endif

test-programs: decode-programs

check-decoders: decode-programs userland ## compare a decoder with objdump at length, and fuzz it [ARCH= SEED= FILES=]
	@tests/perf/decode.sh $(ARCH) long $(or $(SEED),1) $(FILES)
