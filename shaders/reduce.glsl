// One level of the pyramid: each texel sums up 4 x 4 of the level below, or of the record.
// GROUP is the size of a compute shader's groups, or 0 in a fragment shader.
uniform uvec2 size;
uniform uint side;  // 4, as a uniform so that a software renderer does not unroll the loop

Summary square_at(uvec2 texel) {
    uint index = texel.y * FOLD + texel.x, row = quotient(index, size.x);
    uvec2 corner = uvec2(index - row * size.x, row) * 4u;
    Summary sum = NOTHING;
    for (uint i = 0u; i < side * side; ++i) sum = merged(sum, source_at(corner + uvec2(i & 3u, i >> 2)));
    return sum;
}

#if GROUP
layout(local_size_x = GROUP) in;
layout(binding = 0, rgba32ui) writeonly uniform uimage2D codes;
layout(binding = 1, rgba32ui) writeonly uniform uimage2D since;

void main() {
    Summary sum = square_at(gl_GlobalInvocationID.xy);
    imageStore(codes, ivec2(gl_GlobalInvocationID.xy), uvec4(sum.final | sum.rest << 8, sum.faults));
    imageStore(since, ivec2(gl_GlobalInvocationID.xy), sum.since);
}
#else
layout(location = 0) out uvec4 codes;
layout(location = 1) out uvec4 since;

void main() {
    Summary sum = square_at(uvec2(gl_FragCoord.xy));
    codes = uvec4(sum.final | sum.rest << 8, sum.faults);
    since = sum.since;
}
#endif
