# SPDX-License-Identifier: GPL-2.0
# Random recordings, and the fuzzing of perf's parsers.

.PHONY: fuzz fuzz-programs

FUZZ_RANDOM := tests/perf/fuzz/random.c tests/perf/fuzz/random.h
FUZZED_PARSERS := $(addprefix $(TREE)/tools/perf/util/,mem/format/layout.c mem/format/layout-trailer.c \
	memswap.c util.c zstd.c \
	$(addprefix arm-spe-decoder/arm-spe-,decoder.c framing.c pkt-decoder.c))

$(BUILD)/tests/mkscript $(BUILD)/tests/mutate: $(BUILD)/tests/%: tests/perf/fuzz/%.c $(FUZZ_RANDOM)
	@mkdir -p $(@D)
	@gcc -O2 -g $(WARNINGS) -o $@ $(filter %.c,$^)

$(FUZZED_PARSERS) $(TREE)/arch/arm64/tools/sysreg: | tree ;

# For programs that compile a few of perf's sources. Arm SPE's need arm64's headers on any host.
SYSREG_DEFS := $(BUILD)/tests/generated/asm/sysreg-defs.h
PERF_INCLUDES := $(addprefix -I$(TREE)/tools/,perf/util/include include include/uapi \
	arch/$(HOST_ARCH:x86_64=x86)/include perf/util perf lib lib/perf/include) \
	-idirafter $(TREE)/tools/arch/arm64/include -I$(BUILD)/tests/generated

$(SYSREG_DEFS): $(TREE)/arch/arm64/tools/sysreg
	@mkdir -p $(@D)
	@awk -f $(<D)/gen-sysreg.awk $< >$@

# The linker drops the functions that would need the rest of perf.
$(BUILD)/tests/fuzz-parsers: tests/perf/fuzz/parsers.c $(FUZZ_RANDOM) $(FUZZED_PARSERS) $(SYSREG_DEFS)
	@mkdir -p $(@D)
	@gcc -g $(WARNINGS) -fno-strict-aliasing -D_GNU_SOURCE -DHAVE_ZSTD_SUPPORT \
		-ffunction-sections -Wl,--gc-sections $(SANITIZE) \
		$(PERF_INCLUDES) \
		-o $@ $(filter %.c,$^) $(TREE)/tools/lib/{perf/lib.c,perf/cpumap.c,find_bit.c,zalloc.c} -lzstd

fuzz-programs: mkdata $(addprefix $(BUILD)/tests/,mkspe mkscript mutate fuzz-parsers)
test-programs: fuzz-programs

fuzz: sanitized-perf fuzz-programs ## fuzz perf's parsers under ASan and UBSan [RUNS=1000 SEED=]
	@tests/perf/fuzz.sh --sanitized $(or $(RUNS),1000) $(or $(SEED),$$RANDOM$$RANDOM)
