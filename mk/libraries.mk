# Tries each library once, before the first file that needs it, so that a missing one is named.

# $(call library,NAME,HEADERS,COMPILE FLAGS,LINK FLAGS,DEBIAN PACKAGE,VARIABLES TO SET)
define library
@mkdir -p $(@D)
@echo 'int main(void) { return 0; }' | $(CC) $(CPPFLAGS) $(addprefix -include ,$(2)) $(3) -x c - -x none $(LDFLAGS) $(4) -o $@ \
    || { echo "Cannot build with $(1). Install $(5), or set $(6): see docs/install.md." >&2; exit 1; }
endef

FOUND := $(BUILD)/found
$(FOUND)/mpi:
	$(call library,MPI,mpi.h,$(MPI_CFLAGS),$(MPI_LIBS),libopenmpi-dev,MPICC)
$(FOUND)/hdf5:
	$(call library,HDF5,hdf5.h hdf5_hl.h,$(HDF5_CFLAGS),$(HDF5_LIBS),libhdf5-dev,HDF5_CFLAGS and HDF5_LIBS)
$(FOUND)/yaml:
	$(call library,libyaml,yaml.h,$(YAML_CFLAGS),$(YAML_LIBS),libyaml-dev,YAML_CFLAGS and YAML_LIBS)
$(FOUND)/csv:
	$(call library,libcsv,csv.h,$(CSV_CFLAGS),$(CSV_LIBS),libcsv-dev,CSV_CFLAGS and CSV_LIBS)
$(FOUND)/json:
	$(call library,json-c,json-c/json.h,$(JSON_CFLAGS),$(JSON_LIBS),libjson-c-dev,JSON_CFLAGS and JSON_LIBS)
$(FOUND)/nifti:
	$(call library,nifti_clib and zlib,nifti2_io.h zlib.h,$(NIFTI_CFLAGS),$(NIFTI_LIBS),libnifti2-dev and zlib1g-dev,NIFTI_CFLAGS and NIFTI_LIBS)
$(FOUND)/lzma:
	$(call library,liblzma,lzma.h,$(LZMA_CFLAGS),$(LZMA_LIBS),liblzma-dev,LZMA_CFLAGS and LZMA_LIBS)
$(FOUND)/isal:
	$(call library,ISA-L,isa-l/igzip_lib.h,$(ISAL_CFLAGS),$(ISAL_LIBS),libisal-dev,ISAL_CFLAGS and ISAL_LIBS)
$(FOUND)/random123:
	$(call library,Random123,Random123/philox.h,$(RANDOM123_CFLAGS),,librandom123-dev,RANDOM123_CFLAGS)
$(FOUND)/xxhash:
	$(call library,xxHash,xxhash.h,$(XXHASH_CFLAGS),,libxxhash-dev,XXHASH_CFLAGS)
$(FOUND)/check:
	$(call library,Check,check.h,$(CHECK_CFLAGS),$(CHECK_LIBS),check,CHECK_CFLAGS and CHECK_LIBS)

$(LIBRARY_OBJECTS): | $(FOUND)/random123 $(FOUND)/xxhash
$(call objects,$(call sources,src/parallel/mpi)): | $(if $(MPICC),$(FOUND)/mpi)
$(call objects,$(call sources,src/h5)): | $(FOUND)/hdf5 $(FOUND)/isal
$(call objects,$(call sources,src/config)): | $(FOUND)/yaml $(FOUND)/csv
$(call objects,$(call sources,src/result)): | $(FOUND)/json
$(call objects,$(call sources,src/formats)): | $(FOUND)/nifti $(FOUND)/lzma
$(TEST_OBJECTS): | $(FOUND)/check
