# Checks for developers; `scripts/install-packages develop` installs their tools.

C_FILES = $(shell find $(wildcard include src test bench examples) -name '*.[ch]' -o -name '*.cu')
SHELL_FILES = $(shell grep -rlE '^.!/bin/(ba)?sh' $(wildcard .ci scripts test bench slurm))

.PHONY: format lint lint-format lint-layers lint-shell lint-python lint-tidy every-object
format:
	clang-format -i $(C_FILES)

lint: lint-format lint-layers lint-shell lint-python lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-layers:
	scripts/check-layers

lint-shell:
	shellcheck $(SHELL_FILES)

# Debian 12 has no ruff, so the Python tools come from their makers' packages, with the types that mypy reads.
TOOLS := $(BUILD)/tools/bin
$(TOOLS)/mypy:
	$(PYTHON) -m venv $(BUILD)/tools
	$(TOOLS)/pip install --quiet 'ruff>=0.14,<0.15' 'mypy>=1.18,<1.19' numpy xarray types-tqdm hatchling

lint-python: $(TOOLS)/mypy
	$(TOOLS)/ruff check --quiet --no-cache .
	$(TOOLS)/mypy --cache-dir $(BUILD)/tools/cache

lint-tidy:
	@$(MAKE) --silent BUILD=$(BUILD)/lint CC=scripts/tidy-cc CFLAGS=-O0 WERROR=-Werror every-object

# Each geometry once, and each instruction set once.
LINTED_KERNELS := $(call kernel_objects,scalar,$(GEOMETRIES)) $(call kernel_objects,$(filter-out scalar%,$(INSTRUCTION_SETS)),infinite)
every-object: $(LIBRARY_OBJECTS) $(CUDA_HOST_OBJECTS) $(COMMAND_OBJECTS) $(addprefix $(BUILD)/,$(LINTED_KERNELS)) \
    $(filter %/voxels.o,$(EMULATED_KERNELS)) \
    $(call objects,$(filter-out src/% %/emulated_kernel.c $(if $(NVCC),,%/emulation.c),$(filter %.c,$(C_FILES))))
