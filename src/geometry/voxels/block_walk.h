/* Hops through a block of voxels: see blocks.h. A packet keeps the cell by which it came into its block, and
 * its position counts from that cell until it comes to the block's face. Without blocks each voxel is one. */
#ifndef TURBID_GEOMETRY_VOXELS_BLOCK_WALK_H
#define TURBID_GEOMETRY_VOXELS_BLOCK_WALK_H

#include "geometry/voxels/grid.h"

/* The block that holds one lane's voxel, or NULL. */
INLINE const VoxelBlock *block_of(const VoxelModel *grid, const vuint indices[3], uint32_t lane) {
    uint32_t tile = 0;
    EACH_AXIS(axis) {
        const uint32_t index = lane_of(&indices[axis], lane);
        if (index >= grid->size[axis]) return NULL;
        tile += GEOMETRY_ARRAY(grid, uint32_t, blocks.tile_parts[axis])[index];
    }
    const uint32_t number = GEOMETRY_ARRAY(grid, uint16_t, blocks.of_tiles)[tile];
    return number ? GEOMETRY_ARRAY(grid, VoxelBlock, blocks.blocks) + number : NULL;
}

CPU_NOINLINE void enter_blocks(const VoxelModel *grid, BlockTracker *block, vuint cell, vmask lanes) {
    const Vector indices = voxel_indices(grid, cell);
    const vuint whole[3] = {truncated(indices.x), truncated(indices.y), truncated(indices.z)};
    Vector first = indices, last = indices;
    vuint region = select_uint(lanes, vu(0), block->region);
    EACH_LANE(lane, lanes) {
        const VoxelBlock *found = block_of(grid, whole, lane);
        if (!found) continue;
        first = select_vector(only_lane(lane), vector_of(found->first), first);
        last = select_vector(only_lane(lane), vector_of(found->last), last);
        region = select_uint(only_lane(lane), vu(found->region), region);
    }
    block->region = region;
    block->first_cell = select_uint(lanes, voxel_number(grid, first), block->first_cell);
    block->key = select_uint(lanes, cell + 1, block->key);
    EACH_AXIS(axis) {
        const vfloat before = component(indices, axis) - component(first, axis),
                     after = component(last, axis) - component(indices, axis);
        set_component(&block->before, axis, lanes, before);
        set_component(&block->last, axis, lanes, before + after);
        set_component(&block->low, axis, lanes, before * -grid->spacing[axis]);
        set_component(&block->high, axis, lanes, (after + 1.0f) * grid->spacing[axis]);
    }
}

/* After the cells of the chosen lanes may have changed. */
INLINE void track_block(const VoxelModel *grid, Location *at, vmask lanes) {
    lanes = except(lanes, equal(at->tracker.block.key, at->cell + 1));
    if (any(lanes)) enter_blocks(grid, &at->tracker.block, at->cell, lanes);
}

/* The same, and returns their voxels' regions. The blocks' tables fit in a cache, where the voxels may not.
 */
INLINE vuint track_region(const VoxelModel *grid, Location *at, vmask lanes) {
    if (!grid->has_blocks) return voxel_region(grid, at->cell);
    track_block(grid, at, lanes);
    return at->tracker.block.region;
}

/* Few hops leave their block, and finding whether one does needs no division. */
INLINE Boundary next_block_face(const VoxelModel *grid, const Location *at, vmask lanes, Vector direction,
                                vfloat length) {
    if (!grid->has_blocks) return next_face(grid, at->position, direction, length);
    const BlockTracker *block = &at->tracker.block;
    const Vector end = add_scaled(at->position, direction, length);
    vmask leaves = no_lanes();
    EACH_AXIS(axis) {
        leaves = either(leaves, either(less(component(end, axis), component(block->low, axis)),
                                       less(component(block->high, axis), component(end, axis))));
    }
    leaves = both(leaves, lanes);
    if (!any(leaves)) return (Boundary){length, no_lanes(), {{no_lanes(), no_lanes(), no_lanes()}}};
    Boundary boundary = next_face_of_box(block->low, block->high, at->position, direction, length);
    EACH_AXIS(axis) boundary.face.across[axis] = both(leaves, boundary.face.across[axis]);
    return (Boundary){select_float(leaves, boundary.distance, length), both(leaves, boundary.is_met),
                      boundary.face};
}

/* The index along one axis, within the block, of the voxel that holds a point. Rounding never takes it out.
 */
INLINE vuint index_in_block(const VoxelModel *grid, const BlockTracker *block, Vector point, int32_t axis) {
    const vfloat index =
        mul_add(component(point, axis), vf(grid->per_length[axis]), component(block->before, axis));
    return truncated(minimum(index, component(block->last, axis)));
}

INLINE vuint cell_in_block(const VoxelModel *grid, const BlockTracker *block, Vector point) {
    return block->first_cell + index_in_block(grid, block, point, 0) * grid->stride[0] +
           index_in_block(grid, block, point, 1) * grid->stride[1] + index_in_block(grid, block, point, 2);
}

INLINE vuint cell_at(const GeometryModel *geometry, const Location *at, Vector point) {
    const VoxelModel *grid = grid_of(geometry);
    return grid->has_blocks ? cell_in_block(grid, &at->tracker.block, point) : at->cell;
}

/* Gives the packets that have come to their block's face the voxel that they are in, and a position within
 * it. False if that leaves nothing to do: no lane has come to a boundary. */
INLINE bool settle_at_faces(const VoxelModel *grid, Location *at, const Boundary *boundary, vmask lanes) {
    if (!grid->has_blocks) return true;
    lanes = both(lanes, boundary->is_met);
    if (!any(lanes)) return false;
    const BlockTracker *block = &at->tracker.block;
    at->cell = select_uint(lanes, cell_in_block(grid, block, at->position), at->cell);
    EACH_AXIS(axis) {
        const vfloat moved_by = to_float((vint)index_in_block(grid, block, at->position, axis)) -
                                component(block->before, axis),
                     spacing = vf(grid->spacing[axis]),
                     within = mul_add(-moved_by, spacing, component(at->position, axis));
        set_component(&at->position, axis, lanes, maximum(minimum(within, spacing), vf(0)));
    }
    return true;
}

#endif
