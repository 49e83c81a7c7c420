/* The cells of an importance map. They are fine at the sources and the goals, and grow away from them. */
#ifndef TURBID_IMPORTANCE_GRID_H
#define TURBID_IMPORTANCE_GRID_H

#include "importance/box.h"
#include "importance/collisions.h"

/* Sets the axes in space of a map whose `is_radial` and `center` are set. There must be a collision, and
 * `length` is their typical transport length. False when memory runs out. */
bool lay_out_grid(const Materials *materials, const Collisions *collisions, double length, size_t most_cells,
                  ImportanceMap *map);

/* The number of the cell in space that holds a point of the scene, or of the nearest one. */
size_t cell_at(const ImportanceMap *map, const double point[3]);
/* From coordinates along the map's axes. A radial map lies in the half plane towards +x from its centre. */
void scene_point(const ImportanceMap *map, const double coordinates[3], double point[3]);

#endif
