#include "result/json_line.h"
#include "support/suite.h"

#include <json-c/json.h>
#include <math.h>
#include <stdlib.h>

START_TEST(values_keep_their_digits_whatever_format_the_host_gave_json_c) {
    json_c_set_serialization_double_format("%.2f", JSON_C_OPTION_GLOBAL);
    bool failed;
    const Json line = json_line_begin(&failed);
    put_count(line, "seed", UINT64_MAX);
    const Json list = put_list(line, "reals");
    put_real(list, NULL, 0.1);
    put_short_real(list, NULL, 0.1);
    put_real(list, NULL, 2);
    put_real(list, NULL, NAN);
    put_real(list, NULL, -INFINITY);
    put_text(put_object(line, "a\"b"), "units", "1/\u00b5m\x01");
    char *text = json_line_finish(line);
    json_c_set_serialization_double_format(NULL, JSON_C_OPTION_GLOBAL);
    ck_assert_str_eq(
        text, "{ \"seed\": 18446744073709551615, \"reals\": [ 0.10000000000000001, 0.1, 2, null, null ], "
              "\"a\\\"b\": { \"units\": \"1/\u00b5m\\u0001\" } }");
    free(text);
}

SUITE(json) { tcase_add_test(tests, values_keep_their_digits_whatever_format_the_host_gave_json_c); }
