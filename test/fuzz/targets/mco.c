/* The output of MCML 1.x. */
#include "formats/mcml/mco_read.h"
#include "fuzz/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Derived derived = {0};
    TurbidError error = {0};
    if (mco_read(sandbox_unpack("run.mco", bytes, size).path, &derived, &error))
        check_scene(&derived.result.scene);
    else
        check_refusal(&error);
    derived_free(&derived);
    return 0;
}
