# SPDX-License-Identifier: GPL-2.0
# The programs that perf record --heap is tested and timed on.

.PHONY: heap-programs heap-hazards bench-heap

HEAP_CC = ccache gcc -O2 -g $(WARNINGS) -fomit-frame-pointer -pthread
HEAP_CXX = ccache g++ -O2 -g $(WARNINGS) -fomit-frame-pointer -pthread -std=c++17
HEAP_PROGRAMS := $(addprefix $(BUILD)/tests/heap-,workload workload-c++ workload-O0 plugin.so objects cost)
HEAP_HAZARDS := $(addprefix $(BUILD)/tests/heap-,workload workload-musl hazards objects)

$(HEAP_PROGRAMS) $(HEAP_HAZARDS): | $(BUILD)/tests/
$(BUILD)/tests/:
	@mkdir -p $@

# Its calls are the point, so the compiler must not merge or drop them.
$(BUILD)/tests/heap-workload $(BUILD)/tests/heap-hazards: $(BUILD)/tests/%: tests/workloads/%.c \
		tests/workloads/heap-touch.h
	@$(HEAP_CC) -fno-builtin -Wno-use-after-free -o $@ $<

$(BUILD)/tests/heap-workload-musl: tests/workloads/heap-workload.c tests/workloads/heap-touch.h
	@musl-gcc -O2 -g -w -fno-builtin -o $@ $<

$(BUILD)/tests/heap-workload-arm64: tests/workloads/heap-workload.c tests/workloads/heap-touch.h | $(BUILD)/tests/
	@$(call cross,arm64)gcc -O2 -g $(WARNINGS) -pthread -fno-builtin -Wno-use-after-free \
		-mno-outline-atomics -o $@ $<

# The tests of each architecture build that target.
selftests: $(BUILD)/tests/heap-workload$(if $(filter arm64,$(ARCH)),-arm64)

$(BUILD)/tests/heap-workload-c++: tests/workloads/heap-workload.cc
	@$(HEAP_CXX) -o $@ $<

$(BUILD)/tests/heap-workload-O0: tests/workloads/heap-workload.cc
	@$(HEAP_CXX) -O0 -o $@ $<

$(BUILD)/tests/heap-plugin.so: tests/workloads/heap-workload.cc
	@$(HEAP_CXX) -fPIC -shared -o $@ $<

$(BUILD)/tests/heap-objects: tests/perf/heap/objects.c
	@$(HEAP_CC) -o $@ $<

$(BUILD)/tests/heap-cost: tests/bench/heap-cost.c
	@$(HEAP_CC) -fno-builtin -fno-optimize-sibling-calls -o $@ $<

HEAP_MODELLED := $(addprefix $(TREE)/tools/perf/util/,hashmap.c strbuf.c tsc.c util.c \
	mem/format/carrier.c $(addprefix arm-spe-decoder/arm-spe-,decoder.c framing.c pkt-decoder.c) \
	base/array.c base/index.c base/set.c mem/format/heap-store.c \
	$(addprefix mem/record/heap/,clock.c freed.c live.c rings.c spe.c tracker.c writer.c))

$(filter-out $(FUZZED_PARSERS),$(HEAP_MODELLED)): | tree ;

# The linker drops the functions that would need the rest of perf.
$(BUILD)/tests/heap-model: tests/perf/heap/model.c $(FUZZ_RANDOM) $(HEAP_MODELLED) $(SYSREG_DEFS)
	@gcc -g $(WARNINGS) -fno-strict-aliasing -D_GNU_SOURCE -ffunction-sections -fdata-sections \
		-Wl,--gc-sections $(SANITIZE) -iquote tests/perf/fuzz \
		$(PERF_INCLUDES) \
		-o $@ $(filter %.c,$^) $(addprefix $(TREE)/tools/lib/,rbtree.c zalloc.c)

heap-programs: $(HEAP_PROGRAMS) $(BUILD)/tests/heap-model
heap-hazards: $(HEAP_HAZARDS)
fuzz-programs: $(BUILD)/tests/heap-model
test-programs: heap-programs heap-hazards

bench-heap: perf $(BUILD)/tests/heap-cost ## time an allocation and its free under --heap
	@scripts/deps test
	@tests/bench/heap
