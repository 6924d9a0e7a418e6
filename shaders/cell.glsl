// Reads the record: the Summary of the cell at a slot. It follows app/picture/sheet.cpp and gpu/record/cells.h.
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

uint scramble(uint part, uint turn) {
    uint x = (part + 1u) * 0x9e3779b1u + seed * 0x85ebca6bu + turn * 0xc2b2ae35u;
    x = (x ^ (x >> 15)) * 0x2c1b3c6du;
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

uint spread(uint rank, uvec3 size) {
    uint row = quotient(rank, size.x), z = quotient(row, size.y);
    return (rank - row * size.x + 3u * (row - z * size.y) + 5u * z) % HUES;
}

uint hue_of(uint block_rank, uint rank, uint sm) {
    if (colouring == 3u) return sm % HUES;
    if (colouring == 1u) return (block_rank * ((block.x * block.y * block.z + 31u) >> 5) + (rank >> 5)) % HUES;
    return colouring == 0u ? spread(block_rank, grid) : spread(rank, block);
}

Summary reached(uint state, uint detail, uint rest, uint block_rank) {
    bvec4 kind = bvec4(state == READ, state == WRITTEN, state >= MASKED && state <= RACED, state == OUT_OF_BOUNDS);
    uvec4 since = uvec4(position_of(block_rank)) | uvec4(not(kind)) * NEVER;
    return Summary(state << 4 | (state <= WRITTEN ? detail : 0u), rest << 4, since);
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
    uint rest = filled || (cell.z & 16u) != 0u ? IDLE : PENDING;
    if ((cell.x | cell.y) == 0u) {
        return Summary((unwritten && (cell.z & 48u) == 0u ? UNWRITTEN : rest) << 4, rest << 4, uvec4(NEVER));
    }
    uint owner = (cell.x != 0u ? cell.x : cell.y) - 1u, block_rank = quotient(owner, size);
    uint faults = cell.z & fault_flags;
    uint state = (faults & 68u) != 0u ? RACED : (faults & 128u) != 0u ? READ_UNSET : cell.x != 0u ? WRITTEN : READ;
    return reached(state, hue_of(block_rank, owner - block_rank * size, cell.w) | (cell.z & 1u) * SEVERAL, rest, block_rank);
}
#else
Summary summary_of(uint id) {
    uvec4 cell = fetch(id);  // blockIdx's rank, threadIdx and flags, element, buffer and SM
    uint flags = cell.y >> 26;
    if ((flags & 1u) == 0u) return Summary(PENDING << 4, PENDING << 4, uvec4(NEVER));
    uint state = (flags & 16u) != 0u ? OUT_OF_BOUNDS : (flags & 2u) != 0u ? WRITTEN : (flags & 12u) != 0u ? READ : MASKED;
    uint rank = (((cell.y >> 20) & 63u) * block.y + ((cell.y >> 10) & 1023u)) * block.x + (cell.y & 1023u);
    return reached(state, hue_of(cell.x, rank, cell.w >> 16), PENDING, cell.x);
}
#endif

Summary source_at(uvec2 slot) {
    uint id = id_at(slot);
    return id == NEVER ? NOTHING : summary_of(id);
}
