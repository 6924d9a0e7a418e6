// The inner step of curand_init, done natively. It moves a XORWOW generator ahead by multiplying its 160 bits by a
// matrix of bits. A thread with a sequence of its own takes a dozen such steps, each of 25,000 instructions under -G.
#pragma once

#include "gpu/sim/decode/decoder.h"

namespace gridlens::sim {

/// False, with nothing done, if the function with this PTX name is not cuRAND's step.
bool decode_random_jump(Decoder& decoder, std::string_view callee, const CallSite& call);

}  // namespace gridlens::sim
