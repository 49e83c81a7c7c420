VERSION := 0.1.0
BUILD ?= build
# Builds that differ only in CFLAGS may share the GPU's kernels.
KERNEL_BUILD ?= $(BUILD)
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config

# Where the libraries are. Set any of these on the command line to use a cluster's own.
# YAML_CFLAGS, CSV_CFLAGS, RANDOM123_CFLAGS and XXHASH_CFLAGS are empty unless set.
MPICC ?= mpicc
MPI_CFLAGS ?= $(shell $(MPICC) --showme:compile)
MPI_LIBS ?= $(shell $(MPICC) --showme:link)
HDF5_CFLAGS ?= $(shell $(PKG_CONFIG) --cflags hdf5)
HDF5_LIBS ?= $(shell $(PKG_CONFIG) --libs hdf5) -lhdf5_hl
YAML_LIBS ?= -lyaml
CSV_LIBS ?= -lcsv
NIFTI_CFLAGS ?= -I/usr/include/nifti
NIFTI_LIBS ?= -lnifti2 -lznz -lz
CHECK_CFLAGS ?= $(shell $(PKG_CONFIG) --cflags check)
CHECK_LIBS ?= $(shell $(PKG_CONFIG) --libs check)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
PREPROCESS := -D_GNU_SOURCE -DTURBID_VERSION='"$(VERSION)"' -Iinclude -Isrc
# These follow CFLAGS, because equal bits on every machine depend on them.
EXACT := -fno-fast-math -ffp-contract=off -fno-math-errno
HEADER_PATHS = $(call system_includes,$(YAML_CFLAGS) $(CSV_CFLAGS) $(RANDOM123_CFLAGS) $(XXHASH_CFLAGS))
COMPILE = $(CC) -std=c11 $(PREPROCESS) $(HEADER_PATHS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(EXACT) -fPIC -fopenmp -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -fopenmp
LIBS = $(MPI_LIBS) $(HDF5_LIBS) $(YAML_LIBS) $(CSV_LIBS) $(NIFTI_LIBS) -lresolv -lm $(LDLIBS)
system_includes = $(patsubst -I%,-isystem %,$(1))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

LIBRARY_OBJECTS := $(call objects,$(filter-out src/cli/% src/cuda/%,$(wildcard src/*/*.c)))
COMMAND_OBJECTS := $(call objects,$(wildcard src/cli/*.c))
TEST_OBJECTS := $(call objects,$(wildcard test/*.c test/support/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/programs/*.c))

.PHONY: all test clean
all: $(BUILD)/turbid

$(BUILD)/turbid: $(COMMAND_OBJECTS) $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/internal.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/src/mpi/%.o: FOLDER_FLAGS = $(call system_includes,$(MPI_CFLAGS))
$(BUILD)/src/store/%.o: FOLDER_FLAGS = $(call system_includes,$(HDF5_CFLAGS))
$(BUILD)/src/input/volume_file.o $(BUILD)/src/view/nifti.o: FOLDER_FLAGS = $(call system_includes,$(NIFTI_CFLAGS))
$(BUILD)/test/%.o: FOLDER_FLAGS = -Itest $(call system_includes,$(CHECK_CFLAGS) $(NIFTI_CFLAGS))
$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(FOLDER_FLAGS) -c -o $@ $<

include $(wildcard mk/*.mk)

$(BUILD)/test/run: $(TEST_OBJECTS) $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(CHECK_LIBS) $(LIBS)

$(TEST_PROGRAMS): %: %.o $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBS)

# Suites run side by side, so a thread that waits must not spin.
test: all $(BUILD)/test/run $(TEST_PROGRAMS)
	OMP_WAIT_POLICY=passive TURBID_BUILD=$(abspath $(BUILD)) TURBID_SOURCE=$(CURDIR) $(BUILD)/test/run

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(KERNEL_BUILD)/src/cuda/*.d)
