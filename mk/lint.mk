# Checks for developers; `scripts/install-packages develop` installs their tools.

C_FILES = $(shell find $(wildcard include src test bench examples) -name '*.[ch]' -o -name '*.cu')
SHELL_FILES = $(shell grep -rlE '^.!/bin/(ba)?sh' $(wildcard .ci scripts test bench slurm))
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: format lint lint-format lint-layers lint-shell lint-python lint-tidy every-object test-sanitized
format:
	clang-format -i $(C_FILES)

lint: lint-format lint-layers lint-shell lint-python lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-layers:
	scripts/check-layers

lint-shell:
	shellcheck $(SHELL_FILES)

# Debian 12 has no ruff, so it comes from its makers' package.
RUFF ?= $(BUILD)/tools/bin/ruff
$(BUILD)/tools/bin/ruff:
	$(PYTHON) -m venv $(BUILD)/tools
	$(BUILD)/tools/bin/pip install --quiet 'ruff>=0.14,<0.15'

lint-python: $(RUFF)
	$(RUFF) check --quiet --no-cache bench test

lint-tidy:
	@$(MAKE) --silent BUILD=$(BUILD)/lint CC=scripts/tidy-cc CFLAGS=-O0 WERROR=-Werror every-object

every-object: $(LIBRARY_OBJECTS) $(filter %/device.o,$(CUDA_OBJECTS)) $(call objects,$(filter-out src/% $(if $(NVCC),,test/backend/cuda/%),$(filter %.c,$(C_FILES)))) $(COMMAND_OBJECTS)

# Sanitizers make a kernel thirty times slower. The scalar and AVX2 ones get them, and run every scene of
# test/scenes; AVX-512, which most tests pick, and the scalar one's twin without FMA are the optimised ones.
PLAIN_KERNELS := src/backend/cpu/avx512.o src/backend/cpu/scalar.o
ifneq ($(KERNEL_BUILD),$(BUILD))
$(PLAIN_KERNELS:%=$(BUILD)/%): $(BUILD)/%: $(KERNEL_BUILD)/%
	install -D $< $@
endif

# Open MPI leaks from modules that it has unloaded, which cannot be told apart; so its ranks skip that check.
test-sanitized: $(PLAIN_KERNELS:%=$(BUILD)/%)
	OMPI_MCA_mca_base_env_list=LSAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
	    LSAN_OPTIONS=suppressions=$(CURDIR)/test/leaks.supp:print_suppressions=0 \
	    $(MAKE) --silent BUILD=$(BUILD)/sanitized KERNEL_BUILD=$(BUILD) CFLAGS='-Og -g1 $(SANITIZERS)' test
