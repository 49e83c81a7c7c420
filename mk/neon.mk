# `make test-neon` runs every scene in test/scenes on an emulated AArch64 and compares digests with this machine's.

NEON_CC ?= aarch64-linux-gnu-gcc
NEON_RUN ?= qemu-aarch64
NEON_SCENES ?= $(wildcard test/scenes/*.yaml)
NEON_BUILD = $(BUILD)/aarch64
KERNEL_SOURCES := src/backend/backend.c src/backend/replay.c src/backend/common/derive.c src/tally/detected.c src/tally/tracks.c \
    $(call sources,src/sums) src/base/error.c src/base/pages.c src/base/range.c src/parallel/engine/schedule.c

$(BUILD)/test/neon/flatten: $(BUILD)/test/neon/flatten.o $(BUILD)/internal.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/test/neon/digest: $(call objects,test/neon/digest.c $(KERNEL_SOURCES)) $(KERNEL_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CUDA_LIBS) -lm

.PHONY: test-neon
test-neon: $(BUILD)/test/neon/flatten $(BUILD)/test/neon/digest
	@$(MAKE) --silent BUILD=$(NEON_BUILD) CC=$(NEON_CC) NVCC= CFLAGS=-O3 LDFLAGS=-static $(NEON_BUILD)/test/neon/digest
	@set -e; flat=$(NEON_BUILD)/scene.flat; for scene in $(NEON_SCENES); do \
	    $(BUILD)/test/neon/flatten $$scene >$$flat; \
	    here=$$($(BUILD)/test/neon/digest auto <$$flat); \
	    for backend in neon scalar; do \
	        there=$$($(NEON_RUN) $(NEON_BUILD)/test/neon/digest $$backend <$$flat); \
	        [ "$$there" = "$$here" ] || { echo "$$scene: $$backend on AArch64 gives $$there, not $$here" >&2; exit 1; }; \
	    done; \
	    echo "$$scene: $$here"; \
	done
