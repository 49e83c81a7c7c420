# `make test-sanitized` runs the tests under AddressSanitizer and UndefinedBehaviorSanitizer.

SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer

# Sanitizers make a kernel thirty times slower. So the vector kernels, which most tests pick, come from the
# optimised build, as does the scalar one's twin without FMA.
$(COPIED_KERNELS): $(BUILD)/%: $(KERNEL_BUILD)/%
	install -D $< $@

# A sanitized AVX2 kernel is linked with the digest suite alone, which runs every scene of test/scenes.
SANITIZED_AVX2 := $(if $(filter avx2,$(INSTRUCTION_SETS)),$(GEOMETRIES:%=$(BUILD)/test/kernels/avx2/%.o))
$(SANITIZED_AVX2): $(BUILD)/test/kernels/%.o: src/backend/cpu/kernel.c Makefile mk/kernel.mk | $(BUILD)/found/random123
	@mkdir -p $(@D)
	$(COMPILE_KERNEL)

# The linker takes a kernel from the archive only if no object before it has one of that name.
$(BUILD)/test/kernels/suites: $(filter $(BUILD)/test/support/% %/backend/digest_test.o,$(TEST_OBJECTS)) $(SANITIZED_AVX2) $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(CHECK_LIBS) $(LIBS)

.PHONY: test-sanitized test-sanitized-avx2
test-sanitized-avx2: $(BUILD)/test/kernels/suites
	CK_RUN_SUITE=digest TURBID_BUILD=$(abspath $(BUILD)) TURBID_SOURCE=$(CURDIR) $<

# Open MPI leaks from modules that it has unloaded, which cannot be told apart; so its ranks skip that check.
test-sanitized: $(PLAIN_KERNELS:%=$(BUILD)/%)
	OMPI_MCA_mca_base_env_list=LSAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
	    LSAN_OPTIONS=suppressions=$(CURDIR)/test/leaks.supp:print_suppressions=0 \
	    $(MAKE) --silent BUILD=$(BUILD)/sanitized KERNEL_BUILD=$(BUILD) CFLAGS='-Og -g1 $(SANITIZERS)' SUITES='quick long' \
	    test $(if $(SANITIZED_AVX2),test-sanitized-avx2)
