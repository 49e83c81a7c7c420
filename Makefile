VERSION := 0.2.0
BUILD ?= build
# Builds that differ only in CFLAGS may share the GPU's kernels.
KERNEL_BUILD ?= $(BUILD)
# Line numbers only: tracking variables for a debugger would take a third of the time to compile.
CFLAGS ?= -O3 -g1
PKG_CONFIG ?= pkg-config
SUITES = quick

# Where the libraries are. Set any of these on the command line to use a cluster's own.
# YAML_CFLAGS, CSV_CFLAGS, JSON_CFLAGS, ISAL_CFLAGS, LZMA_CFLAGS, RANDOM123_CFLAGS and XXHASH_CFLAGS are empty unless set.
include mk/mpi.mk
HDF5_CFLAGS ?= $(shell $(PKG_CONFIG) --cflags hdf5)
HDF5_LIBS ?= $(shell $(PKG_CONFIG) --libs hdf5) -lhdf5_hl
YAML_LIBS ?= -lyaml
CSV_LIBS ?= -lcsv
JSON_LIBS ?= -ljson-c
NIFTI_CFLAGS ?= -I/usr/include/nifti
NIFTI_LIBS ?= -lnifti2 -lznz -lz
ISAL_LIBS ?= -lisal
LZMA_LIBS ?= -llzma
CHECK_CFLAGS ?= $(shell $(PKG_CONFIG) --cflags check)
CHECK_LIBS ?= $(shell $(PKG_CONFIG) --libs check)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
PREPROCESS := -D_GNU_SOURCE -DTURBID_VERSION='"$(VERSION)"' -Iinclude -Isrc
# These follow CFLAGS, because equal bits on every machine depend on them.
EXACT := -fno-fast-math -ffp-contract=off -fno-math-errno
HEADER_PATHS = $(call system_includes,$(YAML_CFLAGS) $(CSV_CFLAGS) $(JSON_CFLAGS) $(LZMA_CFLAGS) $(RANDOM123_CFLAGS) $(XXHASH_CFLAGS))
COMPILE = $(CC) -std=c11 $(PREPROCESS) $(HEADER_PATHS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(EXACT) -fPIC -fopenmp -MMD -MP
LINK = $(call step,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -fopenmp
LIBS = $(MPI_LIBS) $(HDF5_LIBS) $(YAML_LIBS) $(CSV_LIBS) $(JSON_LIBS) $(NIFTI_LIBS) $(ISAL_LIBS) $(LZMA_LIBS) -lresolv -lm $(LDLIBS)
system_includes = $(patsubst -I%,-isystem %,$(1))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

# The C files of some folders, and of those within them.
sources = $(wildcard $(foreach folder,$(1),$(folder)/*.c $(folder)/*/*.c))

# A step prints one short line. With V=1 it prints its whole command, and with `make -s` nothing.
ifeq ($(V),1)
step =
else ifneq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
step = @
else
step = @printf '  %-5s %s\n' $(1) $(or $(2),$@);
endif

include mk/kernel.mk

LIBRARY_OBJECTS := $(call objects,$(filter-out $(MPI_UNUSED) src/cli/% src/backend/cpu/% src/backend/cuda/%,$(call sources,src/*)))
COMMAND_OBJECTS := $(call objects,$(wildcard src/cli/*.c))
TEST_OBJECTS := $(call objects,$(filter %_test.c test/support/%,$(call sources,test/*)))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/programs/*.c))

.PHONY: all test test-long clean
.DEFAULT_GOAL := all
all: $(BUILD)/turbid

$(BUILD)/turbid: $(COMMAND_OBJECTS) $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/internal.a: $(KERNEL_OBJECTS) $(LIBRARY_OBJECTS)
	@rm -f $@
	$(call step,AR) $(AR) qcs $@ $^

$(BUILD)/src/parallel/mpi/%.o: FOLDER_FLAGS = $(call system_includes,$(MPI_CFLAGS))
$(BUILD)/src/h5/%.o: FOLDER_FLAGS = $(call system_includes,$(HDF5_CFLAGS) $(ISAL_CFLAGS))
$(BUILD)/src/formats/%.o: FOLDER_FLAGS = $(call system_includes,$(NIFTI_CFLAGS))
$(BUILD)/test/%.o: FOLDER_FLAGS = -Itest $(if $(filter -O3,$(CFLAGS)),-O1) $(call system_includes,$(CHECK_CFLAGS) $(NIFTI_CFLAGS) $(HDF5_CFLAGS))
$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(call step,CC,$<) $(COMPILE) $(FOLDER_FLAGS) -c -o $@ $<

include $(filter-out mk/kernel.mk mk/mpi.mk,$(wildcard mk/*.mk))

$(BUILD)/test/suites: $(TEST_OBJECTS) $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(CHECK_LIBS) $(LIBS)

$(TEST_PROGRAMS): %: %.o $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBS)

# Suites run side by side, so a thread that waits must not spin.
test: all $(BUILD)/test/suites $(TEST_PROGRAMS)
	$(call step,TEST,$(BUILD)/test/suites) OMP_WAIT_POLICY=passive TURBID_SUITES='$(SUITES)' TURBID_BUILD=$(abspath $(BUILD)) TURBID_SOURCE=$(CURDIR) $(BUILD)/test/suites

test-long:
	@$(MAKE) --no-print-directory SUITES=long test

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/src/*/*.d $(BUILD)/test/*/*.d $(BUILD)/src/*/*/*.d $(BUILD)/test/*/*/*.d $(KERNEL_BUILD)/src/backend/cuda/*.d)
