#include "formats/mcx/benchmarks.h"

#include "config/words.h"

#include <string.h>

#define PENCIL "Type: pencil, Pos: [29, 29, 0]"

static const struct {
    const char *name, *source, *inclusion;
    bool reflects;
} CUBES[] = {
    {"cube60", PENCIL, "", false},
    {"cube60b", PENCIL, "", true},
    {"cube60planar", "Type: planar, Pos: [10, 10, -10], Param1: [40, 0, 0, 0], Param2: [0, 40, 0, 0]", "",
     true},
    {"cubesph60b", PENCIL, ", {Sphere: {Tag: 2, O: [30, 30, 30], R: 15}}", true},
};

bool mcx_benchmark(const char *name, Text *json, TurbidError *error) {
    Hint hint = {.typed = name};
    for (size_t i = 0; i < sizeof CUBES / sizeof *CUBES; i++) {
        hint_offer(&hint, CUBES[i].name);
        if (strcasecmp(name, CUBES[i].name) != 0) continue;
        text_list(json,
                  "{Session: {ID: %s, Photons: 1e6, RNGSeed: 1648335518, DoMismatch: %d}, "
                  "Forward: {T0: 0, T1: 5e-9, Dt: 5e-9}, "
                  "Domain: {Dim: [60, 60, 60], OriginType: 1, "
                  "Media: [[0, 0, 1, 1], [0.005, 1, 0.01, 1.37], [0.002, 5, 0.9, 1]]}, "
                  "Shapes: [{Grid: {Tag: 1, Size: [60, 60, 60]}}%s], "
                  "Optode: {Source: {%s, Dir: [0, 0, 1]}, Detector: [{Pos: [29, 19, 0], R: 1}, "
                  "{Pos: [29, 39, 0], R: 1}, {Pos: [19, 29, 0], R: 1}, {Pos: [39, 29, 0], R: 1}]}}",
                  CUBES[i].name, CUBES[i].reflects, CUBES[i].inclusion, CUBES[i].source);
        return true;
    }
    return refuse(error, "--bench: turbid lacks '%.40s'%s", name, hint_text(&hint));
}
