#include "input/ambiguity.h"

bool ambiguity_check(const Reader *reader, const Node *root, const Scene *scene) {
    (void)reader, (void)root, (void)scene;
    return true;
}
