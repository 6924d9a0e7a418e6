// One level of the pyramid: each texel sums up 4 x 4 of the level below, or of the record.
uniform uvec2 size;
uniform uint side;  // 4, as a uniform so that a software renderer does not unroll the loop

layout(location = 0) out uint codes;
layout(location = 1) out uvec4 since;

void main() {
    uint index = uint(gl_FragCoord.y) * FOLD + uint(gl_FragCoord.x);
    uvec2 corner = uvec2(index % size.x, index / size.x) * 4u;
    Summary sum = NOTHING;
    for (uint i = 0u; i < side * side; ++i) sum = merged(sum, source_at(corner + uvec2(i & 3u, i >> 2)));
    codes = sum.final | sum.rest << 8;
    since = sum.since;
}
