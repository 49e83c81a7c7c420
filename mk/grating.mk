# The grating solver is built when the headers of LAPACKE and OpenBLAS are found; `make LAPACK=` leaves it out.
LAPACK_CFLAGS ?=
LAPACK ?= $(shell echo 'void *used = openblas_get_config;' | $(CC) $(CPPFLAGS) $(LAPACK_CFLAGS) -include cblas.h \
    -include lapacke.h -fsyntax-only -x c - 2>/dev/null && echo found)
# A name or path for dlmopen: it is loaded only to solve a grating.
OPENBLAS_LIBRARY ?= libopenblas.so.0

LIBS += -ldl
$(BUILD)/src/rcwa/matrix.o $(BUILD)/src/rcwa/openblas.o: FOLDER_FLAGS = $(if $(LAPACK),-DTURBID_LAPACK) \
    $(call system_includes,$(LAPACK_CFLAGS)) \
    -DOPENBLAS_LIBRARY='"$(OPENBLAS_LIBRARY)"'
$(TEST_OBJECTS): PREPROCESS += $(if $(LAPACK),-DTURBID_LAPACK) -DOPENBLAS_LIBRARY='"$(OPENBLAS_LIBRARY)"'

.PHONY: bench-grating
bench-grating: $(BUILD)/turbid
	$(if $(GRCWA),,$(error Name a checkout of grcwa: make bench-grating GRCWA=path))
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/grating.py "$(GRCWA)" $(BENCH_FLAGS)

.PHONY: bench-truncation
bench-truncation: $(BUILD)/turbid
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/truncation.py $(BENCH_FLAGS)
