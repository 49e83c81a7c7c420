# Where MPI is. `make MPICC=` builds without it, and turbid then runs as one process.
MPICC ?= mpicc
HASH := \#

# The sources that this build leaves out.
ifeq ($(MPICC),)
MPI_UNUSED := $(shell grep -lE '<mpi.h>|"parallel/mpi/(connection|launcher_settings).h"' src/parallel/mpi/*.c)
else
MPI_UNUSED := src/parallel/mpi/without_mpi.c
# The wrappers of Open MPI, MPICH and Intel MPI print their command for -show, and Cray's cc prints its flags.
MPI_FLAGS := $(shell command=$$($(MPICC) -show 2>/dev/null) && echo "$${command$(HASH)* }" || $(MPICC) --cray-print-opts=all 2>/dev/null)
MPI_CFLAGS ?= $(filter -I% -D% -pthread,$(subst ",,$(MPI_FLAGS)))
MPI_LIBS ?= $(filter-out -I% -D%,$(subst ",,$(MPI_FLAGS)))
endif

$(BUILD)/test/programs/halves.o $(BUILD)/examples/teams.o: CPPFLAGS += $(call system_includes,$(MPI_CFLAGS))

# Ranks compare this as they start: builds of the same sources work together, on any processor.
CHECKED_SOURCES := $(sort $(wildcard $(foreach folder,include/* src/* src/*/*,$(folder)/*.[ch])))
$(BUILD)/src/api/communicator.o: $(CHECKED_SOURCES)
$(BUILD)/src/api/communicator.o: FOLDER_FLAGS = -DSOURCE_CHECKSUM='"$(firstword $(shell cat $(CHECKED_SOURCES) | cksum))"'

# $(call build_with,MPICC,FOLDER). Only src/parallel/mpi depends on MPICC, so the other objects are copied.
define build_with
@rm -rf $(2) && mkdir $(2) && cp -a $(BUILD)/found $(BUILD)/src $(2)
@rm -rf $(2)/src/parallel/mpi $(2)/found/mpi
+@$(MAKE) --silent BUILD=$(2) MPICC=$(1) $(2)/turbid
endef

MPICH_CC ?= mpicc.mpich
MPICH_EXEC ?= mpiexec.mpich
.PHONY: test-without-mpi test-mpich
test-without-mpi: $(BUILD)/turbid
	$(call build_with,,$(BUILD)/without-mpi)
	@test/parallel/mpi/without_mpi.sh $< $(BUILD)/without-mpi/turbid

test-mpich: $(BUILD)/turbid
	$(call build_with,$(MPICH_CC),$(BUILD)/mpich)
	@test/parallel/mpi/mpich.sh $< $(BUILD)/mpich/turbid $(MPICH_EXEC)
