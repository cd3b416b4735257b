# SPDX-License-Identifier: GPL-2.0
# The perf tool: patched, unpatched for comparison, and for the checks.

.PHONY: perf stock-perf sanitized-perf unoptimized-perf

# Whatever else the machine has installed stays out, so every build is the same.
PERF_OPTIONS := NO_LIBLLVM=1 NO_LIBPYTHON=1 NO_LIBPERL=1 NO_JVMTI=1 NO_LIBBPF=1 \
	BUILD_BPF_SKEL=0 NO_LIBAUDIT=1 NO_LIBCRYPTO=1 NO_LIBBABELTRACE=1 NO_CAPSTONE=1 \
	NO_LIBPFM4=1 NO_LIBDEBUGINFOD=1 NO_SDT=1 NO_SHELLCHECK=1 NO_PERF_READ_VDSO32=1 \
	NO_PERF_READ_VDSOX32=1 WERROR=$(WERROR) PYTHON=python3
# Python only turns the event tables into C, which needs no python3-config.
PERF_OPTIONS += PYTHON_CONFIG=true
# For the same on 7.3. Each base ignores the names that it doesn't know.
PERF_OPTIONS += LIBUNWIND=1 NO_BABELTRACE2=1 NO_RUST=1
# Where an installed perf looks for its own files, apart from the distribution's
PERF_OPTIONS += prefix="$(PREFIX)" perfexecdir=lib/perf-phys mandir=lib/perf-phys/man
# Until it is installed, it reads its tips from the source.
TIPS = $(TREE)/tools/perf/Documentation
install: TIPS = lib/perf-phys
FEW_FEATURES := NO_JEVENTS=1 NO_LIBTRACEEVENT=1 NO_LIBUNWIND=1 NO_SLANG=1 NO_LIBCAP=1 NO_DEMANGLE=1

# $(call compile_perf,source tree,output folder,more options)
define compile_perf
	@mkdir -p $(2)/perf $(2)/bin
	@$(MAKE) -j$(JOBS) -C $(1)/tools/perf -f Makefile.perf O=$(2)/perf $(PERF_OPTIONS) \
		tipdir=$(TIPS) CC="ccache gcc" HOSTCC="ccache gcc" $(3) $(2)/perf/perf | \
		scripts/progress $(patsubst $(CURDIR)/%,%,$(2))/bin/perf
endef

define build_perf
	$(call compile_perf,$(1),$(2),$(3))
	@ln -f $(2)/perf/perf $(2)/bin/perf
endef

# perf remembers what it has found, so a failure also makes it look again next time.
check_perf_libraries = scripts/check-libraries $(BUILD)/perf/perf || \
	{ rm -rf $(BUILD)/bin/perf $(BUILD)/perf/{perf,FEATURE-DUMP,feature}; exit 1; }

perf: tree-for-perf ## build build/bin/perf
	$(call build_perf,$(TREE),$(BUILD))
	@$(check_perf_libraries)

# The one change to stock perf: it does not compile without this header.
stock-perf: stock-tree ## build the unpatched build/stock/bin/perf
	$(call build_perf,$(BUILD)/stock/linux,$(BUILD)/stock,\
		CFLAGS_jitdump.o="-include linux/string.h")

# Only what reads recordings, and unoptimized, since every CI run builds it.
# gcc 12's ASan can't always place its heap beside a position-independent program.
sanitized-perf: tree-for-perf
	$(call build_perf,$(TREE),$(BUILD)/sanitized,WERROR=0 DEBUG=1 $(FEW_FEATURES) LDFLAGS=-no-pie \
		EXTRA_CFLAGS="-O0 -g1 -fsanitize=address -fsanitize=undefined -fno-sanitize=alignment")

unoptimized-perf: tree-for-perf
	$(call build_perf,$(TREE),$(BUILD)/unoptimized,DEBUG=1 NO_JEVENTS=1 EXTRA_CFLAGS="-O0 -g0")
