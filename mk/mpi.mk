# Where MPI is. `make MPICC=` builds without it, and turbid then runs as one process.
MPICC ?= mpicc

# The sources that this build leaves out.
ifeq ($(MPICC),)
MPI_UNUSED := $(patsubst %,src/parallel/mpi/%.c,blocking collective connection heartbeat nonblocking reduce startup)
else
MPI_UNUSED := src/parallel/mpi/without_mpi.c
MPI_CFLAGS ?= $(shell $(MPICC) --showme:compile)
MPI_LIBS ?= $(shell $(MPICC) --showme:link)
endif

$(BUILD)/test/programs/halves.o $(BUILD)/examples/teams.o: CPPFLAGS += $(call system_includes,$(MPI_CFLAGS))

# Only src/parallel/mpi depends on MPICC, so the other objects are copied from this build.
WITHOUT_MPI_BUILD = $(BUILD)/without-mpi
.PHONY: test-without-mpi
test-without-mpi: all
	@rm -rf $(WITHOUT_MPI_BUILD) && mkdir $(WITHOUT_MPI_BUILD) && cp -a $(BUILD)/found $(BUILD)/src $(WITHOUT_MPI_BUILD)
	@rm -r $(WITHOUT_MPI_BUILD)/src/parallel/mpi
	@$(MAKE) --silent BUILD=$(WITHOUT_MPI_BUILD) MPICC= all
	@test/parallel/mpi/without_mpi.sh $(BUILD)/turbid $(WITHOUT_MPI_BUILD)/turbid
