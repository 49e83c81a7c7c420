# The CUDA back end is built when nvcc is found; `make NVCC=` leaves it out.
NVCC ?= $(shell command -v nvcc)
# Machine code for this generation of GPUs, and code that the driver compiles for later ones.
CUDA_ARCH ?= sm_80

ifneq ($(NVCC),)
CUDA_HOME ?= $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
# Equal bits need every operation correctly rounded, and none fused but those that the source fuses.
CUDA_EXACT := -fmad=false -prec-div=true -prec-sqrt=true -ftz=false
CUDA_COMPILE = $(NVCC) -std=c++20 -O3 -lineinfo -arch=$(CUDA_ARCH) $(PREPROCESS) $(HEADER_PATHS) $(CUDA_EXACT) \
    $(if $(WERROR),-Werror all-warnings) -Xcompiler -fPIC $(NVCCFLAGS)
CUDA_OBJECTS := $(BUILD)/src/backend/cuda/device.o $(KERNEL_BUILD)/src/backend/cuda/kernels.o
# The static runtime looks for the driver only when called, so the program starts without one.
CUDA_LIBS := -L$(CUDA_HOME)/lib64 -L$(CUDA_HOME)/lib -lcudart_static -lstdc++ -ldl -lrt
PREPROCESS += -DTURBID_CUDA
LIBS += $(CUDA_LIBS)
$(BUILD)/internal.a $(BUILD)/test/neon/digest: $(CUDA_OBJECTS)
$(BUILD)/src/backend/cuda/%.o $(BUILD)/test/backend/cuda/%.o: FOLDER_FLAGS = -isystem $(CUDA_HOME)/include

# Its PTX is kept beside it, for a test to read.
$(KERNEL_BUILD)/src/backend/cuda/kernels.o: src/backend/cuda/kernels.cu Makefile mk/cuda.mk
	@mkdir -p $(@D)/steps
	$(call step,NVCC,$<) $(CUDA_COMPILE) -MMD -MP -keep -keep-dir $(@D)/steps -c -o $@ $<
	@mv $(@D)/steps/kernels.ptx $(@D) && rm -r $(@D)/steps

# The GPU's code and the host's, over a stand-in for the CUDA runtime.
$(BUILD)/test/backend/cuda/turbid: $(COMMAND_OBJECTS) $(BUILD)/test/backend/cuda/emulation.o $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(subst $(CUDA_LIBS),,$(LIBS))
test: $(BUILD)/test/backend/cuda/turbid
test: export TURBID_PTX = $(abspath $(KERNEL_BUILD)/src/backend/cuda/kernels.ptx)
endif

# Every check that needs a GPU, and the scaling over this machine's cores. MCX names an installed MCX.
APPROXIMATE_BUILD = $(BUILD)/approximate
.PHONY: test-gpu
test-gpu: $(BUILD)/turbid
	$(if $(NVCC),,$(error nvcc was not found))
	$(MAKE) BUILD=$(APPROXIMATE_BUILD) CUDA_EXACT='-use_fast_math -DAPPROXIMATE' $(APPROXIMATE_BUILD)/turbid
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/gpu.py $(APPROXIMATE_BUILD)/turbid $(if $(MCX),--mcx "$(MCX)") $(BENCH_FLAGS)
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/scaling.py --only ranks --seconds 60
