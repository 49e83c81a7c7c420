# `make bench BENCH_FLAGS=--help` lists the options.

PYTHON ?= python3

.PHONY: bench bench-scaling bench-sweep bench-scoring bench-mcml bench-mcx bench-mmc bench-surfaces bench-importance bench-fixed bench-camera bench-features bench-cost
bench: $(BUILD)/turbid $(BUILD)/bench/baseline
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/speed.py $(BENCH_FLAGS)

bench-scaling: $(BUILD)/turbid
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/scaling.py $(BENCH_FLAGS)

bench-sweep bench-scoring: $(BUILD)/turbid
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/$(@:bench-%=%).py $(BENCH_FLAGS)

bench-fixed bench-camera bench-features: all python
	TURBID_BUILD=$(abspath $(BUILD)) PYTHONPATH=$(abspath $(BUILD)/python) $(TEST_PYTHON) -B bench/$(@:bench-%=%).py $(BENCH_FLAGS)

bench-cost: $(BUILD)/turbid
	$(if $(OTHER),,$(error Name another build: make bench-cost OTHER=path/to/turbid))
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/cost.py "$(OTHER)" $(BENCH_FLAGS)

bench-mcml: $(BUILD)/turbid
	$(if $(MCML),,$(error Name an installed MCML 1.x: make bench-mcml MCML=path/to/mcml))
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/mcml.py "$(MCML)" $(BENCH_FLAGS)

bench-mcx: $(BUILD)/turbid
	$(if $(UMCX),,$(error Name an installed uMCX: make bench-mcx UMCX=path [MCXCL=path [ATLAS=head.json]]))
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/mcx.py "$(UMCX)" $(if $(MCXCL),--mcxcl "$(MCXCL)") \
	    $(if $(ATLAS),--atlas "$(ATLAS)") $(BENCH_FLAGS)

bench-mmc: $(BUILD)/turbid
	$(if $(and $(MMC),$(MESHES)),,$(error Name an installed MMC and its inputs: make bench-mmc MMC=path MESHES='a.json b.json'))
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/mmc.py "$(MMC)" $(MESHES) $(BENCH_FLAGS)

bench-surfaces: $(BUILD)/turbid
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/surfaces.py $(if $(ATLAS),"$(ATLAS)") examples/vessel.yaml $(BENCH_FLAGS)

bench-importance: $(BUILD)/turbid
	TURBID_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/importance.py $(if $(ATLAS),--atlas "$(ATLAS)") \
	    $(if $(MCML),--mcml "$(MCML)") $(if $(UMCX),--umcx "$(UMCX)") $(BENCH_FLAGS)

# Ratios are comparable only if the baseline always has these flags, whatever CFLAGS says.
$(BUILD)/bench/baseline: bench/baseline.c
	@mkdir -p $(@D)
	$(CC) -O3 -march=native $(WARNINGS) -o $@ $< -lm
