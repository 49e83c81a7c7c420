# `make test-hosts` strikes whole hosts, made of namespaces, with 100 seeded faults; HOSTS_FLAGS=--help lists the options.

$(BUILD)/test/hosts/turbid: $(BUILD)/test/hosts/brake.o $(COMMAND_OBJECTS) $(BUILD)/internal.a
	$(LINK) -Wl,--wrap=engine_run -o $@ $^ $(LIBS)

.PHONY: test-hosts
test-hosts: $(BUILD)/turbid $(BUILD)/test/hosts/turbid
	$(PYTHON) -B test/hosts/campaign.py $(BUILD) $(HOSTS_FLAGS)
