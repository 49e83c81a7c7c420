# The processor's kernel is one file, compiled for each instruction set and each geometry.

GEOMETRIES := $(patsubst src/geometry/%/lanes.h,%,$(wildcard src/geometry/*/lanes.h))

# Interleaving independent operations is worth 15% in the kernel. gcc needs telling, and clang rejects the flags.
INTERLEAVE := -fschedule-insns -fsched-pressure
INTERLEAVE := $(shell $(CC) $(INTERLEAVE) -Werror -E -x c /dev/null >/dev/null 2>&1 && echo $(INTERLEAVE))

# Only the kernels may use wider instructions: the rest of the program must start on any processor.
MACHINE := $(shell $(CC) -dumpmachine)
ifneq ($(filter x86_64%,$(MACHINE)),)
INSTRUCTION_SETS := avx512 avx2 scalar_fma scalar
FLAGS_avx512 := -DLANES_AVX512 $(INTERLEAVE) -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma
FLAGS_avx2 := -DLANES_AVX2 $(INTERLEAVE) -mavx2 -mfma
# Here the scalar kernels are only a reference and a last resort, so each geometry has just one.
FLAGS_scalar_fma := -DONLY_GENERAL_KERNEL -mfma
FLAGS_scalar := -DONLY_GENERAL_KERNEL
else
INSTRUCTION_SETS := $(if $(filter aarch64%,$(MACHINE)),neon) scalar
FLAGS_neon := -DLANES_NEON
endif

# $(call kernel_objects,INSTRUCTION SETS,GEOMETRIES) gives names such as src/backend/cpu/avx2/voxels.o.
kernel_objects = $(foreach set,$(1),$(patsubst %,src/backend/cpu/$(set)/%.o,$(2)))
KERNEL_OBJECTS := $(addprefix $(BUILD)/,$(call kernel_objects,$(INSTRUCTION_SETS),$(GEOMETRIES)))

# The sanitized build takes some from another build: see sanitize.mk.
PLAIN_KERNELS := $(call kernel_objects,$(if $(filter avx512,$(INSTRUCTION_SETS)),avx512 avx2 scalar),$(GEOMETRIES))
COPIED_KERNELS := $(if $(filter-out $(BUILD),$(KERNEL_BUILD)),$(PLAIN_KERNELS:%=$(BUILD)/%))

# For a rule whose stem is INSTRUCTION_SET/GEOMETRY.
COMPILE_KERNEL = $(call step,CC,"$< ($(*D) $(*F))") $(COMPILE) $(FLAGS_$(*D)) -DKERNEL_PREFIX=run_$(*D) -DGEOMETRY=$(*F) -c -o $@ $<

$(KERNEL_OBJECTS): | $(BUILD)/found/random123
$(filter-out $(COPIED_KERNELS),$(KERNEL_OBJECTS)): $(BUILD)/src/backend/cpu/%.o: src/backend/cpu/kernel.c Makefile mk/kernel.mk
	@mkdir -p $(@D)
	$(COMPILE_KERNEL)

-include $(KERNEL_OBJECTS:.o=.d)
