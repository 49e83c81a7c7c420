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

$(BUILD)/test/programs/halves.o: CPPFLAGS += $(call system_includes,$(MPI_CFLAGS))
