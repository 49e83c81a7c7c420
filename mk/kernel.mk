# Interleaving independent operations is worth 15% in the kernel. gcc needs telling, and clang rejects the flags.
INTERLEAVE := -fschedule-insns -fsched-pressure
INTERLEAVE := $(shell $(CC) $(INTERLEAVE) -Werror -E -x c /dev/null >/dev/null 2>&1 && echo $(INTERLEAVE))

# Only these files may use wider instructions: the rest of the program must start on any processor.
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
$(BUILD)/src/backend/cpu/scalar_fma.o: FOLDER_FLAGS = -mfma
$(BUILD)/src/backend/cpu/avx2.o: FOLDER_FLAGS = $(INTERLEAVE) -mavx2 -mfma
$(BUILD)/src/backend/cpu/avx512.o: FOLDER_FLAGS = $(INTERLEAVE) -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma
endif
