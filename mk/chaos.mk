# `make test-chaos` kills and stops ranks at 900 seeded points; CHAOS_FLAGS=--help lists the options.

STRUCK_CALLS := fsync rename unlink H5Fclose MPI_Isend MPI_Imrecv MPI_Reduce sums_fold worker_run collect exchange_round engine_run comm_close

$(BUILD)/test/chaos/turbid: $(BUILD)/test/chaos/strike.o $(COMMAND_OBJECTS) $(BUILD)/internal.a
	$(LINK) $(STRUCK_CALLS:%=-Wl,--wrap=%) -o $@ $^ $(LIBS)

.PHONY: test-chaos
test test-chaos: $(BUILD)/turbid $(BUILD)/test/chaos/turbid
test-chaos:
	/usr/bin/python3 test/chaos/chaos.py $(BUILD) $(CHAOS_FLAGS)

# `make test-cluster` simulates 10,000 ranks for ten minutes.
.PHONY: test-cluster
test-cluster: $(BUILD)/test/suites
	SIMULATED_RANKS=10000 CK_RUN_SUITE=scheduler $<
