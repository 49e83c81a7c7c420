# `make fuzz` runs each libFuzzer target of test/fuzz/targets for FUZZ_SECONDS, one after the other.

FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard test/fuzz/targets/*.c)))
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_WRAPPED := node_path sweep_read_keys volume_check_size map_digest digest_finish format1_hash_finish

# The library without its kernels, which no reader needs.
$(BUILD)/test/fuzz/readers.a: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

$(FUZZ_TARGETS:%=$(BUILD)/test/fuzz/targets/%): %: %.o $(call objects,$(wildcard test/fuzz/*.c)) $(BUILD)/test/fuzz/readers.a
	$(LINK) -fsanitize=fuzzer $(FUZZ_WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(LIBS) -ldl

.PHONY: fuzz
fuzz: all
	@$(MAKE) --silent BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' NVCC= LAPACK= MPICC= \
	    CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link $(SANITIZERS)' $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/test/fuzz/targets/%)
	@test/fuzz/run.sh $(BUILD)/turbid $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

-include $(wildcard $(BUILD)/test/fuzz/targets/*.d)
