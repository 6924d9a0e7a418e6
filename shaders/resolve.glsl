// The code at each crossing of the bands in view, at the current time.
// GROUP is the size of a compute shader's groups, or 0 in a fragment shader.
uniform usampler2D band_indices;  // row 0 for the columns, row 1 for the rows
uniform usampler2D patches;
uniform uint side;      // 1 or 2: squares of the source to a band
uniform uint finished;  // blocks; NEVER after the launch

uint code_now(Summary sum) {
    if (finished == NEVER) return sum.final;
    bvec4 due = lessThan(sum.since, uvec4(finished));
    bvec3 fault = lessThan(sum.faults, uvec3(finished));
    if (!any(due) && !any(fault)) return sum.rest;
    uint state = due.w ? OUT_OF_BOUNDS
               : any(fault) ? FIRST_FAULT_STATE + (fault.z ? 2u : fault.y ? 1u : 0u)
               : due.z ? MASKED : due.y ? WRITTEN : READ;
    return state == state_of(sum.final) ? sum.final : code_of(state) | (state <= WRITTEN ? MIXED_HUE : 0u);
}

uint code_at(ivec2 at) {
    uvec2 corner = uvec2(texelFetch(band_indices, ivec2(at.x, 0), 0).x, texelFetch(band_indices, ivec2(at.y, 1), 0).x) * side;
    uint code = texelFetch(patches, at, 0).x;
    for (uint i = 0u; i < side * side; ++i) code = merged(code, code_now(source_at(corner + uvec2(i & 1u, i >> 1))));
    return code;
}

#if GROUP
layout(local_size_x = GROUP) in;
layout(binding = 0, r8ui) writeonly uniform uimage2D codes;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (at.x < imageSize(codes).x) imageStore(codes, at, uvec4(code_at(at)));
}
#else
out uint code;

void main() { code = code_at(ivec2(gl_FragCoord.xy)); }
#endif
