// A cell's code, as in app/picture/cell_code.h. Names in capitals come from app/render/shader_prelude.cpp.
uint code_of(uint state) { return state << STATE_SHIFT; }
uint state_of(uint code) { return code >> STATE_SHIFT; }

// n / d, for n and d below 2^31. A software renderer divides integers a lane at a time, and floats all at once.
// The reciprocal is a little low, so that each estimate is too; the second is short by 1 at most.
uint quotient(uint n, uint d) {
    float reciprocal = 0.999999 / float(int(d));
    uint q = uint(int(float(int(n)) * reciprocal));
    q += uint(int(float(int(n - q * d)) * reciprocal));
    return n - q * d >= d ? q + 1u : q;
}

uint merged(uint a, uint b) {
    if (state_of(a) != state_of(b)) return max(a, b);
    return (a & b & ~HUE_MASK) | (((a ^ b) & HUE_MASK) == 0u ? a & HUE_MASK : MIXED_HUE);
}

// A square of cells, through the whole launch, so that a step in time needs no new pass over the record.
struct Summary {
    uint final;   // the code after the launch
    uint rest;    // the code before it
    uvec4 since;  // the first block in the order that makes a cell read; written; masked; out of bounds
    uvec3 faults; // the same for each state from FIRST_FAULT_STATE on
};
const Summary NOTHING = Summary(0u, 0u, uvec4(NEVER), uvec3(NEVER));

Summary merged(Summary a, Summary b) {
    return Summary(merged(a.final, b.final), max(a.rest, b.rest), min(a.since, b.since), min(a.faults, b.faults));
}
