// Lists the tiles that are unlike the tile before them, as find_tile_changes() in app/picture/survey.cpp does.
// Each row of `changes` is one axis: its tiles in any order, and then zeros. A full row means too many.
layout(local_size_x = GROUP) in;
layout(binding = 0, r32ui) uniform uimage2D changes;
uniform uvec3 box, period;  // the cells of the sheet and of a tile, along x, y and z

uint state_at(uvec3 cell) {
    uint code = source_at(uvec2(cell.z << slice_shift.x | cell.x, cell.y)).final;
    return (code & HUE_MASK) == MIXED_HUE ? code : code & ~HUE_MASK;
}

void note(int axis, uint tile) {
    int size = imageSize(changes).x;
    if (imageLoad(changes, ivec2(size - 1, axis)).x != 0u) return;
    for (int i = 0; i < size; ++i) {
        uint found = imageLoad(changes, ivec2(i, axis)).x;
        if (found == 0u) found = imageAtomicCompSwap(changes, ivec2(i, axis), 0u, tile);
        if (found == 0u || found == tile) return;
    }
}

void main() {
    uint index = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * uint(GROUP) + gl_GlobalInvocationID.x;
    uint row = quotient(index, box.x), z = quotient(row, box.y);
    if (z >= box.z) return;
    uvec3 cell = uvec3(index - row * box.x, row - z * box.y, z);
    uint state = state_at(cell);
    if (cell.x >= period.x && state != state_at(cell - uvec3(period.x, 0u, 0u))) note(0, cell.x / period.x);
    if (cell.y >= period.y && state != state_at(cell - uvec3(0u, period.y, 0u))) note(1, cell.y / period.y);
    if (cell.z >= period.z && state != state_at(cell - uvec3(0u, 0u, period.z))) note(2, cell.z / period.z);
}
