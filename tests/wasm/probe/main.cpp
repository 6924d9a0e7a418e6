#include <emscripten.h>

#include "tests/wasm/probe/protocol.h"
#include "tests/wasm/probe/simulation.h"
#include "tests/wasm/probe/transcript.h"

// Moves all the bytes, and gives false at the end of the input.
// clang-format off
EM_JS(bool, transfer, (int descriptor, bool writes, const void* start, size_t size), {
    const move = require("node:fs")[writes ? "writeSync" : "readSync"];
    for (let done = 0, moved; done < size; done += moved) {
        moved = move(descriptor, HEAPU8, start + done, size - done, null);
        if (moved == 0) return false;
    }
    return true;
});
// clang-format on

namespace gridlens::test {
namespace {

std::string answer_to(ProbeMessage kind, std::string_view bytes) {
    if (kind == ProbeMessage::Transcribe) return transcript_of(bytes);
    static std::shared_ptr<const ptx::Program> program;
    auto request = message_in<SimulationRequest>(bytes);
    if (!request.ptx.empty()) program = ptx::load_program(request.ptx);
    request.job.program = program;
    return bytes_of(simulate(request));
}

}  // namespace
}  // namespace gridlens::test

int main() {
    using namespace gridlens::test;
    for (ProbeHeader header; transfer(probe_descriptor, false, &header, sizeof header);) {
        std::string bytes(header.bytes, '\0');
        transfer(probe_descriptor, false, bytes.data(), bytes.size());
        try {
            bytes = answer_to(header.kind, bytes);
        } catch (const std::exception& error) {
            header.kind = ProbeMessage::Failure;
            bytes = error.what();
        }
        header.bytes = bytes.size();
        transfer(probe_descriptor, true, &header, sizeof header);
        transfer(probe_descriptor, true, bytes.data(), bytes.size());
    }
}
