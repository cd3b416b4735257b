# SPDX-License-Identifier: GPL-2.0
# The workloads that perf mem share is tested on.

$(BUILD)/tests/share-workload: tests/workloads/share-workload.c
	@mkdir -p $(@D)
	@gcc -O2 -g $(WARNINGS) -pthread -o $@ $<

$(BUILD)/tests/share-contention $(BUILD)/tests/share-contention-fixed: \
		tests/workloads/share-contention.cc tests/workloads/keep-to-cpu.h
	@mkdir -p $(@D)
	@g++ -std=c++17 -O2 -g $(WARNINGS) -pthread $(if $(filter %-fixed,$@),-DALIGN=64) -o $@ $<

$(BUILD)/tests/mksharing: tests/generators/mksharing.c
	@mkdir -p $(@D)
	@gcc -O2 -g $(WARNINGS) -o $@ $<

.PHONY: share-programs
share-programs: $(addprefix $(BUILD)/tests/share-,workload contention contention-fixed)

# Debian's rustc takes the standard library of its arm64 package. apt gets a state
# folder of its own, so the machine needs no foreign architecture.
$(BUILD)/tests/rust-aarch64:
	@rm -rf $@.apt; mkdir -p $@.apt/{lists,archives}/partial; cd $@.apt; \
	apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State=$$PWD \
		-o Dir::Cache=$$PWD -o APT::Sandbox::User=$$(id -un) -o Debug::NoLocking=1); \
	"$${apt[@]}" update; \
	"$${apt[@]}" download libstd-rust-dev=$$(dpkg-query -W -f '$${Version}' rustc); \
	dpkg-deb -x ./*.deb root; mv root $@; rm -rf $@.apt

.PHONY: cross-rust
cross-rust:
	@[ $(HOST_ARCH) = arm64 ] || ! dpkg -s rustc &>/dev/null || \
		! type -P aarch64-linux-gnu-gcc >/dev/null || $(MAKE) -s $(BUILD)/tests/rust-aarch64

.PHONY: bench-sharing
bench-sharing: perf ## hold share's findings against what the fixes save on this machine [RUNS=]
	@RUNS="$(RUNS)" tests/bench/sharing

.PHONY: deps-postgres
deps-postgres:
	@scripts/deps-postgres

.PHONY: repeat-ksm
repeat-ksm: perf kernel $(BUILD)/tests/share-workload ## record and judge pages that KSM merges, 100 times [RUNS=]
	@tests/guest/share-ksm.sh $(RUNS)
