# `make fuzz` runs each libFuzzer target of test/fuzz/targets for FUZZ_SECONDS, one after the other.

FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard test/fuzz/targets/*.c)))
FUZZ_BUILD = $(BUILD)/fuzz
# The readers, the model builder and what they link to: no kernel, and no MPI.
FUZZED_SOURCES := $(call sources,$(addprefix src/,base sums h5 config scene geometry tally importance transport rcwa result formats load))

$(BUILD)/test/fuzz/readers.a: $(call objects,$(FUZZED_SOURCES))
	rm -f $@
	$(AR) rcs $@ $^

$(FUZZ_TARGETS:%=$(BUILD)/test/fuzz/targets/%): %: %.o $(call objects,$(wildcard test/fuzz/*.c)) $(BUILD)/test/fuzz/readers.a
	$(LINK) -fsanitize=fuzzer -Wl,--wrap=node_path,--wrap=sweep_read_keys,--wrap=volume_check_size -o $@ $^ \
	    $(HDF5_LIBS) $(YAML_LIBS) $(CSV_LIBS) $(JSON_LIBS) $(NIFTI_LIBS) -lresolv -ldl -lm $(LDLIBS)

.PHONY: fuzz
fuzz:
	@$(MAKE) --silent BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' NVCC= LAPACK= \
	    CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link $(SANITIZERS)' $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/test/fuzz/targets/%)
	@test/fuzz/run.sh $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

-include $(wildcard $(BUILD)/test/fuzz/targets/*.d)
