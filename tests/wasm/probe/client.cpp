#include "tests/wasm/probe/client.h"

#include <sys/socket.h>

#include <array>

#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens::test {
namespace {

std::filesystem::path probe_path() {
    const std::filesystem::path chosen = environment("GRIDLENS_PROBE");
    return chosen.empty() ? source_folder() / "build/wasm/bin/probe" : chosen;
}

void require_moved(ssize_t moved, std::size_t bytes) {
    if (moved != static_cast<ssize_t>(bytes)) throw Error("The WebAssembly probe has ended.");
}

}  // namespace

std::string why_no_probe() {
    if (is_program(probe_path()) || !environment("CI").empty()) return "";
    return "The core has not been built for WebAssembly. `./run test` does that.";
}

Probe::Probe() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw Error("There is no socket.");
    socket_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    const std::array<Handover, 2> descriptors = {{{theirs.number(), probe_descriptor}, {STDERR_FILENO, STDERR_FILENO}}};
    process_.emplace(Command{{probe_path()}}, descriptors);
}

Simulation Probe::simulate(SimulationRequest request) {
    if (request.ptx == last_ptx_) request.ptx.clear();
    if (!request.ptx.empty()) last_ptx_ = request.ptx;
    return message_in<Simulation>(ask(ProbeMessage::Simulate, bytes_of(std::move(request))));
}

std::string Probe::transcript_of(std::string_view bundle_bytes) { return ask(ProbeMessage::Transcribe, bundle_bytes); }

std::string Probe::ask(ProbeMessage kind, std::string_view bytes) {
    const int socket = socket_.number();
    ProbeHeader header = {kind, static_cast<u32>(bytes.size())};
    require_moved(::send(socket, &header, sizeof header, MSG_NOSIGNAL), sizeof header);
    require_moved(::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
    require_moved(::recv(socket, &header, sizeof header, MSG_WAITALL), sizeof header);
    std::string answer(header.bytes, '\0');
    if (!answer.empty()) require_moved(::recv(socket, answer.data(), answer.size(), MSG_WAITALL), answer.size());
    if (header.kind == ProbeMessage::Failure) throw Error(answer);
    return answer;
}

}  // namespace gridlens::test
