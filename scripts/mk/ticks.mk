# SPDX-License-Identifier: GPL-2.0
# The workloads of the ticks source, and its benchmark.

.PHONY: bench-servers ticks-programs bench-ticks

SELFTESTS := tools/testing/selftests/perf_events
TICKS_SOURCES := $(wildcard tests/workloads/ticks/*.[chS] $(SELFTESTS)/memsample_forms*)

$(BUILD)/tests/%/ticks-workload: $(TICKS_SOURCES)
	@mkdir -p $(@D)
	@$(call cross,$*)gcc -O2 -g -fno-omit-frame-pointer -no-pie -pthread $(WARNINGS) \
		-D_GNU_SOURCE -I$(SELFTESTS) $(if $(filter arm64,$*),-mno-outline-atomics) \
		-o $@ $(filter tests/%.c tests/%.S,$^)

TICKS_WORKLOAD := $(BUILD)/tests/$(HOST_ARCH)/ticks-workload
ticks-programs: $(TICKS_WORKLOAD)

bench-ticks: perf stock-perf $(TICKS_WORKLOAD) ## measure what sampling on this kernel costs [RUNS= THREADS= PARTS=]
	@scripts/deps test
	@RUNS="$(RUNS)" THREADS="$(THREADS)" PARTS="$(PARTS)" tests/bench/ticks

$(BUILD)/tests/cache-client: tests/bench/cache-client.c
	@mkdir -p $(@D)
	@gcc -O2 -pthread $(WARNINGS) -D_GNU_SOURCE -o $@ $<

# Installed, Debian's package would run a server at every boot.
$(BUILD)/tests/memcached:
	@scripts/deps caches
	@mkdir -p $@.package && cd $@.package && apt-get -qq download memcached && dpkg -x *.deb .
	@mv $@.package/usr/bin/memcached $@ && rm -r $@.package

bench-servers: perf stock-perf $(TICKS_WORKLOAD) $(BUILD)/tests/cache-client $(BUILD)/tests/memcached deps-postgres ## measure what recording costs PostgreSQL, memcached and Redis [RUNS= SERVERS= WAYS=]
	@RUNS="$(RUNS)" SERVERS="$(SERVERS)" WAYS="$(WAYS)" tests/bench/servers
