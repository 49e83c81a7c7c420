# The Python package beside the library that it loads, for its tests: PYTHONPATH=build/python.

# Debian's packages are for Debian's interpreter, which need not be first on the path.
TEST_PYTHON ?= /usr/bin/python3
PACKAGE := $(BUILD)/python/turbid

.PHONY: python test-python test-examples
python: $(patsubst python/turbid/%,$(PACKAGE)/%,$(wildcard python/turbid/*.py python/turbid/py.typed)) $(PACKAGE)/libturbid.so.0

$(PACKAGE)/libturbid.so.0: $(BUILD)/libturbid.so.0
	@install -D $< $@
$(PACKAGE)/%: python/turbid/%
	@install -D -m 644 $< $@

# $(call pytest,FOLDER)
pytest = $(call step,TEST,$(1)) OMP_WAIT_POLICY=passive PYTHONPATH=$(abspath $(BUILD)/python) TURBID_BUILD=$(abspath $(BUILD)) \
    $(TEST_PYTHON) -B -m pytest --quiet -p no:cacheprovider $(1) $(PYTEST_FLAGS)

test-python: all python
	$(call pytest,test/python)

# The quick tests include these, but not under the sanitizers, which Python would have to load first.
ifeq ($(SUITES)$(CK_RUN_SUITE),quick)
test: test-python
endif

# The answers of the examples take longer.
test-long: test-examples
test-examples: all python
	$(call pytest,test/examples)
