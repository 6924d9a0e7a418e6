// -G keeps every struct and array on the stack, and no check needs to hear of an access that stays inside it. These do
// such an access for all lanes together.
#pragma once

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

// They return false, with nothing done, unless the access is a plain one of whole words, and is aligned and inside the
// stack in every lane. In DecodeMode::Plain they always do.
bool load_from_stack(const Op& op, OpContext& context);
bool store_on_stack(const Op& op, OpContext& context);

}  // namespace gridlens::sim
