// The code at each crossing of the bands in view, at the current time.
uniform usampler2D band_indices;  // row 0 for the columns, row 1 for the rows
uniform usampler2D patches;
uniform uint side;      // 1 or 2: squares of the source to a band
uniform uint finished;  // blocks; NEVER after the launch

out uint code;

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

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    uvec2 corner = uvec2(texelFetch(band_indices, ivec2(at.x, 0), 0).x, texelFetch(band_indices, ivec2(at.y, 1), 0).x) * side;
    code = texelFetch(patches, at, 0).x;
    for (uint i = 0u; i < side * side; ++i) code = merged(code, code_now(source_at(corner + uvec2(i & 1u, i >> 1))));
}
