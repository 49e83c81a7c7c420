# Where MPI is. `make MPICC=` builds without it, and turbid then runs as one process.
MPICC ?= mpicc
HASH := \#

# The sources that this build leaves out.
ifeq ($(MPICC),)
MPI_UNUSED := $(shell grep -lE '<mpi.h>|"parallel/mpi/connection.h"' src/parallel/mpi/*.c)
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

# Only src/parallel/mpi depends on MPICC, so the other objects are copied from this build.
WITHOUT_MPI_BUILD = $(BUILD)/without-mpi
.PHONY: test-without-mpi
test-without-mpi: all
	@rm -rf $(WITHOUT_MPI_BUILD) && mkdir $(WITHOUT_MPI_BUILD) && cp -a $(BUILD)/found $(BUILD)/src $(WITHOUT_MPI_BUILD)
	@rm -r $(WITHOUT_MPI_BUILD)/src/parallel/mpi
	@$(MAKE) --silent BUILD=$(WITHOUT_MPI_BUILD) MPICC= all
	@test/parallel/mpi/without_mpi.sh $(BUILD)/turbid $(WITHOUT_MPI_BUILD)/turbid
