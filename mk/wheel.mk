# The compiled files of the Python package, which pip asks for, and a wheel that carries its libraries.

NATIVE := $(BUILD)/native
.PHONY: native wheel test-wheel
native: $(NATIVE)/$(SONAME) $(NATIVE)/turbid

$(NATIVE)/$(SONAME): $(BUILD)/$(SONAME)
	$(call step,COPY) install -D $< $@

# Linked against the shared library, so that the package holds the kernels once. The archive adds only src/base.
$(NATIVE)/turbid: $(COMMAND_OBJECTS) $(NATIVE)/$(SONAME) $(BUILD)/internal.a
	$(LINK) -Wl,-rpath,'$$ORIGIN' -o $@ $^ -lresolv -lm $(LDLIBS)

# OpenBLAS is opened as the program runs, so auditwheel cannot see that it is needed.
$(NATIVE)/libopenblas.so.0:
	$(if $(LAPACK),,$(error A wheel solves gratings. Install libopenblas-dev and liblapacke-dev))
	$(call step,COPY) install -D "$$($(CC) -print-file-name=$(@F))" $@

WHEEL_BUILD := $(BUILD)/wheel
WHEEL_TOOLS := $(WHEEL_BUILD)/tools
$(WHEEL_TOOLS)/bin/auditwheel:
	$(PYTHON) -m venv $(WHEEL_TOOLS)
	$(WHEEL_TOOLS)/bin/pip install --quiet 'auditwheel>=6,<7' 'patchelf>=0.17' wheel

# Debian's shared HDF5 would bring libcurl and thirty libraries of its own, which the static one leaves out.
WHEEL_HDF5_LIBS = $(shell $(PKG_CONFIG) --libs-only-L hdf5) -l:libhdf5_hl.a -l:libhdf5.a -lsz -lz \
    $(BUILD)/python/standard_streams.o -Wl,--wrap=stdin,--wrap=stdout,--wrap=stderr

wheel: $(WHEEL_TOOLS)/bin/auditwheel $(BUILD)/python/standard_streams.o
	@$(MAKE) --no-print-directory BUILD=$(WHEEL_BUILD) MPICC= NVCC= HDF5_LIBS='$(WHEEL_HDF5_LIBS)' \
	    OPENBLAS_LIBRARY='$$$$ORIGIN/libopenblas.so.0' $(WHEEL_BUILD)/native/libopenblas.so.0 native
	PATH="$(abspath $(WHEEL_TOOLS))/bin:$$PATH" scripts/make-wheel $(WHEEL_BUILD)/native $(BUILD)/dist

# The wheel needs a C library as new as this machine's, so the root is of the same release.
DEBIAN_RELEASE ?= $(shell . /etc/os-release && echo "$$VERSION_CODENAME")
$(WHEEL_BUILD)/debian.tar:
	@mkdir -p $(@D)
	$(call step,ROOT) test/wheel/bootstrap.sh $(DEBIAN_RELEASE) $@

test-wheel: wheel $(BUILD)/turbid $(WHEEL_BUILD)/debian.tar
	PATH="$(abspath $(WHEEL_TOOLS))/bin:$$PATH" test/wheel/clean_root.sh $(BUILD)/turbid $(BUILD)/dist/turbid-$(VERSION)-*.whl $(WHEEL_BUILD)/debian.tar
