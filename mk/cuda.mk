# The CUDA back end is built when nvcc is found; `make NVCC=` leaves it out.
NVCC ?= $(shell command -v nvcc)
# Machine code for this generation of GPUs, and code that the driver compiles for later ones.
CUDA_ARCH ?= sm_80

# Only these ask whether CUDA is built in. They are compiled again when that changes.
CUDA_AWARE := $(call objects,src/backend/backend.c test/backend/cuda/cuda_test.c test/run/pairs_test.c)
CUDA_CHOICE := $(BUILD)/found/$(if $(NVCC),with,without)-cuda
$(CUDA_AWARE): $(CUDA_CHOICE)
$(CUDA_CHOICE):
	@mkdir -p $(@D) && rm -f $(@D)/with*-cuda && touch $@

ifneq ($(NVCC),)
CUDA_HOME ?= $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
# Equal bits need every operation correctly rounded, and none fused but those that the source fuses.
CUDA_EXACT := -fmad=false -prec-div=true -prec-sqrt=true -ftz=false
CUDA_COMPILE = $(NVCC) -std=c++20 -O3 -arch=$(CUDA_ARCH) $(PREPROCESS) $(HEADER_PATHS) $(CUDA_EXACT) \
    $(if $(WERROR),-Werror all-warnings) -Xcompiler -fPIC $(NVCCFLAGS)
CUDA_KERNELS := $(GEOMETRIES:%=$(KERNEL_BUILD)/src/backend/cuda/kernels/%.o)
CUDA_HOST_OBJECTS := $(call objects,$(wildcard src/backend/cuda/*.c))
CUDA_OBJECTS := $(CUDA_HOST_OBJECTS) $(CUDA_KERNELS) $(KERNEL_BUILD)/src/backend/cuda/fold.o
# The static runtime looks for the driver only when called, so the program starts without one.
CUDA_LIBS := -L$(CUDA_HOME)/lib64 -L$(CUDA_HOME)/lib -lcudart_static -lstdc++ -ldl -lrt
$(CUDA_AWARE): PREPROCESS += -DTURBID_CUDA
LIBS += $(CUDA_LIBS)
$(BUILD)/internal.a $(BUILD)/test/neon/digest: $(CUDA_OBJECTS)
$(BUILD)/src/backend/cuda/%.o $(BUILD)/test/backend/cuda/%.o: FOLDER_FLAGS = -Itest -isystem $(CUDA_HOME)/include

# The PTX is kept beside each object, for a test to read.
$(CUDA_KERNELS): $(KERNEL_BUILD)/src/backend/cuda/kernels/%.o: src/backend/cuda/kernels.cu Makefile mk/cuda.mk
	@mkdir -p $(@D)/$*
	$(call step,NVCC,"$< ($*)") $(CUDA_COMPILE) -DGEOMETRY=$* -MMD -MP -keep -keep-dir $(@D)/$* -c -o $@ $<
	@mv $(@D)/$*/kernels.ptx $(@D)/$*.ptx && rm -r $(@D)/$*

$(KERNEL_BUILD)/src/backend/cuda/fold.o: src/backend/cuda/fold.cu Makefile mk/cuda.mk
	@mkdir -p $(@D)
	$(call step,NVCC,$<) $(CUDA_COMPILE) -MMD -MP -c -o $@ $<

# The GPU's code and the host's, over a stand-in for the CUDA runtime.
EMULATED_KERNELS := $(GEOMETRIES:%=$(BUILD)/test/backend/cuda/kernels/%.o)
$(EMULATED_KERNELS): $(BUILD)/test/backend/cuda/kernels/%.o: test/backend/cuda/emulated_kernel.c Makefile
	@mkdir -p $(@D)
	$(call step,CC,"$< ($*)") $(COMPILE) $(FOLDER_FLAGS) $(if $(filter -O3,$(CFLAGS)),-O1) -DGEOMETRY=$* -c -o $@ $<

$(BUILD)/test/backend/cuda/turbid: $(COMMAND_OBJECTS) $(BUILD)/test/backend/cuda/emulation.o $(EMULATED_KERNELS) $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(subst $(CUDA_LIBS),,$(LIBS))
test: $(if $(filter long,$(SUITES))$(CK_RUN_SUITE),$(BUILD)/test/backend/cuda/turbid)
test: export TURBID_PTX = $(abspath $(KERNEL_BUILD)/src/backend/cuda/kernels)

-include $(CUDA_KERNELS:.o=.d) $(EMULATED_KERNELS:.o=.d)
endif

# Every check that needs a GPU, and the scaling over this machine's cores. MCX names an installed MCX.
APPROXIMATE_BUILD = $(BUILD)/approximate
.PHONY: test-gpu
test-gpu: $(BUILD)/turbid
	$(if $(NVCC),,$(error nvcc was not found))
	$(MAKE) BUILD=$(APPROXIMATE_BUILD) CUDA_EXACT='-use_fast_math -DAPPROXIMATE' $(APPROXIMATE_BUILD)/turbid
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/gpu.py $(APPROXIMATE_BUILD)/turbid $(if $(MCX),--mcx "$(MCX)") $(BENCH_FLAGS)
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/scaling.py --only ranks --seconds 60
