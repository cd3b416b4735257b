# SPDX-License-Identifier: GPL-2.0
# The tarball for a server, and the clean machines that it and the README are tried on.

.PHONY: static-perf guest-perf dist dist-one test-clean

STATIC := $(BUILD)/static/$(ARCH)
STATIC_ROOT := $(if $(call cross,$(ARCH)),$(BUILD)/$(ARCH)/userland)
STATIC_COMPILER := ccache $(call cross,$(ARCH))%$(if $(STATIC_ROOT), --sysroot=$(STATIC_ROOT))
CROSS_OPTIONS := ARCH=$(ARCH) CROSS_COMPILE=$(call cross,$(ARCH)) PKG_CONFIG_SYSROOT_DIR=$(STATIC_ROOT) \
	PKG_CONFIG_LIBDIR=$(STATIC_ROOT)/usr/lib/$(TRIPLET_$(ARCH))/pkgconfig
WRAPPED := exec_cmd_init execlp dlopen

$(STATIC)/standalone.o: scripts/dist/standalone.c | tree userland
	@mkdir -p $(@D)
	@$(subst %,gcc,$(STATIC_COMPILER)) -O2 $(WARNINGS) -D_GNU_SOURCE -I$(TREE)/tools/lib -c -o $@ $<
	@rm -f $(STATIC)/perf/perf

static-perf: TIPS = lib/perf-phys
static-perf: tree-for-perf deps-static $(STATIC)/standalone.o
	$(call compile_perf,$(TREE),$(STATIC),LDFLAGS=-static PKG_CONFIG=pkgconf \
		$(if $(STATIC_ROOT),$(CROSS_OPTIONS)) \
		CC="$(subst %,gcc,$(STATIC_COMPILER))" CXX="$(subst %,g++,$(STATIC_COMPILER))" \
		EXTRA_PERFLIBS="$(STATIC)/standalone.o $(addprefix -Xlinker --wrap=,$(WRAPPED))")
	@scripts/check-libraries $(STATIC)/perf/perf

# The guest's tests run the very program that is shipped.
guest-perf: static-perf ## cross-build build/<arch>/bin/perf [ARCH=arm64]
	@mkdir -p $(BUILD)/$(ARCH)/bin
	@ln -f $(STATIC)/perf/perf $(BUILD)/$(ARCH)/bin/perf

dist: ## write a tarball of a static perf to build/dist, for each architecture [ARCH=]
	@for arch in $(ARCHS); do $(MAKE) ARCH=$$arch dist-one; done

dist-one: static-perf man
	@CROSS_COMPILE=$(call cross,$(ARCH)) scripts/dist/pack $(ARCH) $(STATIC)/perf/perf "$(STATIC_ROOT)"

test-clean: deps-clean-root ## try the README's commands in fresh roots of Debian 12 and 13 [RELEASES= TARGETS=]
	@$(MAKE) ARCH=$(HOST_ARCH) dist
	@RELEASES="$(RELEASES)" TARGETS="$(TARGETS)" tests/project/clean-roots.sh
