#include "scene/beam.h"
#include "scene/scene.h"
