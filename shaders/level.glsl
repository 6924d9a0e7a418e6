// Reads a level of the pyramid that reduce.glsl wrote. A level is stored row after row, folded at FOLD texels,
// because a sheet may be far longer than a texture.
uniform usampler2D level_codes, level_since;
uniform uvec2 level_size;

Summary source_at(uvec2 square) {
    if (any(greaterThanEqual(square, level_size))) return NOTHING;
    uint index = square.y * level_size.x + square.x;
    ivec2 texel = ivec2(index % FOLD, index / FOLD);
    uvec4 codes = texelFetch(level_codes, texel, 0);
    return Summary(codes.x & 255u, codes.x >> 8, texelFetch(level_since, texel, 0), codes.yzw);
}
