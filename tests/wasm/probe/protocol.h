// The probe is the core's WebAssembly build as a program for Node.js, which answers requests until its input ends. It
// links the same libraries as the viewer. A request or an answer is a ProbeHeader and the bytes that it counts.
#pragma once

#include "gpu/base/numbers.h"

namespace gridlens::test {

enum class ProbeMessage : u8 {
    Simulate,    ///< a SimulationRequest, which is answered with a Simulation
    Transcribe,  ///< a page's bundle, which is answered with its transcript
    Failure,     ///< the message of an exception, in place of an answer
};

struct ProbeHeader {
    ProbeMessage kind = ProbeMessage::Failure;
    u32 bytes = 0;
};

/// The probe's end of the socket.
inline constexpr int probe_descriptor = 3;

}  // namespace gridlens::test
