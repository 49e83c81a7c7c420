/* Pictures and tables of a Mueller image. */
#include "support/suite.h"
#include "support/summary.h"

START_TEST(a_mueller_image_is_a_grid_unless_an_element_is_chosen) {
    succeeded(command_run(TURBID " run " SOURCE_FILE("examples/mueller.yaml") " -n 5000 -o m.h5 --quiet"));
    succeeded(command_run(TURBID " plot m.h5 -o all.svg && test $(grep -c '>M[1-4][1-4]<' all.svg) = 16"));
    succeeded(
        command_run(TURBID " plot m.h5 --at stokes=Q -o q.svg && grep -q 'stokes Q, incident I' q.svg"));
    succeeded(command_run(
        TURBID " export m.h5 -o all.csv && " TURBID
               " export m.h5 --at stokes=Q --at incident=V -o one.csv && "
               "tail -n +2 one.csv >rows && test -s rows && grep '^.Q.,.V.,' all.csv | cmp - rows"));
}

SUITE(mueller_view) { tcase_add_test(tests, a_mueller_image_is_a_grid_unless_an_element_is_chosen); }
