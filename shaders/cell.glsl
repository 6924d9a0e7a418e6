// Reads the record: the Summary of the cell at a slot. This is the rule of app/picture/cell_rule.h.
// PAGES is the number of GL buffers that hold the record; MEMORY is 1 for elements and 0 for threads.

uniform usamplerBuffer pages[PAGES];
uniform uint page_shift;
uniform usamplerBuffer outside;  // 1 + the owner's rank, for the ids before the buffer and then those after it
uniform uint lead, count, outside_count;
uniform bool filled, unwritten;
uniform uint fault_flags;

uniform uvec2 slice_cells, slice_shift, tile_size, slice_tiles;
uniform uint slices_across, tile_depth, tile_cells, tiles;

uniform uvec3 grid, block;
uniform uint colouring, seed, shuffle_bits;

uvec4 fetch(uint index) {
    int within = int(index & ((1u << page_shift) - 1u));
    uint page = index >> page_shift;
    // GLSL 3.3 takes only constants as indices of samplers.
#if PAGES > 1
    if (page == 1u) return texelFetch(pages[1], within);
#endif
#if PAGES > 2
    if (page == 2u) return texelFetch(pages[2], within);
    if (page == 3u) return texelFetch(pages[3], within);
#endif
#if PAGES > 4
    if (page == 4u) return texelFetch(pages[4], within);
    if (page == 5u) return texelFetch(pages[5], within);
    if (page == 6u) return texelFetch(pages[6], within);
    if (page == 7u) return texelFetch(pages[7], within);
#endif
    return texelFetch(pages[0], within);
}

uint id_at(uvec2 slot) {
    uvec2 place = slot >> slice_shift, cell = slot - (place << slice_shift);
    if (any(greaterThanEqual(cell, slice_cells)) || place.x >= slices_across) return NEVER;
    uint slice = place.y * slices_across + place.x;
#if MEMORY
    return slice < tiles ? slice * tile_cells + cell.y * tile_size.x + cell.x : NEVER;
#else
    uvec3 size = uvec3(tile_size, tile_depth);
    uvec3 tile = uvec3(quotient(cell.x, size.x), quotient(cell.y, size.y), quotient(slice, size.z));
    uvec3 inner = uvec3(cell, slice) - tile * size;
    uint tile_rank = (tile.z * slice_tiles.y + tile.y) * slice_tiles.x + tile.x;
    uint rank = (inner.z * size.y + inner.y) * size.x + inner.x;
    return tile_rank < tiles && rank < tile_cells ? tile_rank * tile_cells + rank : NEVER;
#endif
}

uint scramble(uint part, uint pass) {
    uint x = (part + 1u) * SHUFFLE_MULTIPLIERS.x + seed * SHUFFLE_MULTIPLIERS.y + pass * SHUFFLE_MULTIPLIERS.z;
    x = (x ^ (x >> 15)) * SHUFFLE_MULTIPLIERS.w;
    return x ^ (x >> 13);
}

// As position_of() in gpu/record/time.cpp.
uint position_of(uint rank) {
    if (seed == 0u) return rank;
    uint mask = (1u << shuffle_bits) - 1u;
    do {
        uint high = (rank >> shuffle_bits) & mask, low = rank & mask;
        high ^= scramble(low, 0u) & mask;
        low ^= scramble(high, 1u) & mask;
        high ^= scramble(low, 2u) & mask;
        low ^= scramble(high, 3u) & mask;
        rank = high << shuffle_bits | low;
    } while (rank >= grid.x * grid.y * grid.z);
    return rank;
}

uint hue_of_rank(uint rank, uvec3 size) {
    uint row = quotient(rank, size.x), z = quotient(row, size.y);
    return (rank - row * size.x + HUE_STEP_Y * (row - z * size.y) + HUE_STEP_Z * z) % HUE_COUNT;
}

uint hue_of(uint block_rank, uint rank, uint sm) {
    uint warps = (block.x * block.y * block.z + WARP_SIZE - 1u) / WARP_SIZE;
    if (colouring == BY_SM) return sm % HUE_COUNT;
    if (colouring == BY_WARP) return (block_rank * warps + rank / WARP_SIZE) % HUE_COUNT;
    return colouring == BY_BLOCK ? hue_of_rank(block_rank, grid) : hue_of_rank(rank, block);
}

bool has(uint flags, uint any_of) { return (flags & any_of) != 0u; }

Summary reached(uint state, uint detail, uint rest, uint block_rank) {
    uint position = position_of(block_rank);
    uvec4 since = position | uvec4(notEqual(uvec4(state), uvec4(READ, WRITTEN, MASKED, OUT_OF_BOUNDS))) * NEVER;
    uvec3 faults = position | uvec3(notEqual(uvec3(state), FIRST_FAULT_STATE + uvec3(0u, 1u, 2u))) * NEVER;
    return Summary(code_of(state) | (state <= WRITTEN ? detail : 0u), code_of(rest), since, faults);
}

#if MEMORY
Summary summary_of(uint id) {
    uint size = block.x * block.y * block.z;
    if (id - lead >= count) {
        uint index = id < lead ? id : id - count;
        uint owner = index < outside_count ? texelFetch(outside, int(index)).x : 0u;
        return owner == 0u ? NOTHING : reached(OUT_OF_BOUNDS, 0u, EMPTY, quotient(owner - 1u, size));
    }
    uvec4 cell = fetch(id - lead);  // writer, reader, flags, sm
    uint rest = filled || has(cell.z, WRITTEN_EARLIER) ? IDLE : PENDING;
    if ((cell.x | cell.y) == 0u) {
        bool missed = unwritten && !has(cell.z, WRITTEN_EARLIER | READ_EARLIER);
        return Summary(code_of(missed ? UNWRITTEN : rest), code_of(rest), NOTHING.since, NOTHING.faults);
    }
    uint owner = (cell.x != 0u ? cell.x : cell.y) - 1u, block_rank = quotient(owner, size);
    uint state = cell.x != 0u ? WRITTEN : READ;
    for (int i = 0; i < ELEMENT_FAULTS.length(); ++i) {  // each is a flag and a state
        if (has(cell.z & fault_flags, ELEMENT_FAULTS[i].x)) state = max(state, ELEMENT_FAULTS[i].y);
    }
    uint several = has(cell.z, SEVERAL_WRITERS) ? SEVERAL_BIT : 0u;
    // As has_several_owners().
    uint needed = (cell.x != 0u ? SEVERAL_WRITERS : SEVERAL_READERS) |
                  (colouring == BY_WARP || colouring == BY_THREAD ? 0u : SEVERAL_BLOCKS);
    uint hue = (cell.z & needed) == needed ? MIXED_HUE : hue_of(block_rank, owner - block_rank * size, cell.w);
    return reached(state, hue | several, rest, block_rank);
}
#else
Summary summary_of(uint id) {
    uvec4 cell = fetch(id);  // blockIdx's rank, threadIdx and flags, element, buffer and SM
    if (!has(cell.y, THREAD_RAN)) return Summary(code_of(PENDING), code_of(PENDING), NOTHING.since, NOTHING.faults);
    uint state = has(cell.y, THREAD_OUT_OF_BOUNDS) ? OUT_OF_BOUNDS
               : has(cell.y, THREAD_WROTE) ? WRITTEN
               : has(cell.y, THREAD_READ | THREAD_OTHER) ? READ : MASKED;
    uvec3 ends = uvec3(1u << THREAD_Y_SHIFT, 1u << THREAD_Z_SHIFT, THREAD_RAN);
    uvec3 index = (cell.y & (ends - 1u)) >> uvec3(0u, THREAD_Y_SHIFT, THREAD_Z_SHIFT);
    uint rank = (index.z * block.y + index.y) * block.x + index.x;
    return reached(state, hue_of(cell.x, rank, cell.w >> THREAD_SM_SHIFT), PENDING, cell.x);
}
#endif

Summary source_at(uvec2 slot) {
    uint id = id_at(slot);
    return id == NEVER ? NOTHING : summary_of(id);
}
