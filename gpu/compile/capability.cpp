#include "gpu/compile/capability.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "gpu/source/directives.h"

namespace gridlens::compile {
namespace {

/// 75 is the oldest that CUDA 13 knows.
constexpr int turing = 75, ampere = 80, hopper = 90;

}  // namespace

bool has_wide_tiles(std::string_view text) {
    return std::ranges::any_of(std::array{64, 128, 256, 512}, [text](int threads) {
        return text.find(fmt::format("tiled_partition<{}>", threads)) != std::string_view::npos;
    });
}

int least_capability(std::string_view text) {
    int capability = turing;
    for (const source::Directive& line : source::directives_in(text)) {
        if (!line.is_conditional() || !source::mentions(line.operands(), {"__CUDA_ARCH__"})) continue;
        for (const source::Token& token : line.operands()) {
            const long arch = std::strtol(std::string(token.text).c_str(), nullptr, 10);
            if (arch > turing * 10L && arch <= hopper * 10L)
                capability = std::max(capability, arch <= ampere * 10L ? ampere : hopper);
        }
    }
    return has_wide_tiles(text) ? hopper : capability;
}

std::optional<int> capability_after(std::string_view messages, int capability) {
    // The toolkit's headers declare many functions, overloads and types only for the GPUs that have them.
    constexpr std::array signs = {"identifier \"__",
                                  "identifier \"this_cluster",
                                  "identifier \"cluster_",
                                  "no instance of",
                                  "has no member",
                                  "incomplete type",
                                  "no operator",
                                  "static assertion",
                                  "#error",
                                  "architecture",
                                  "must be a class or namespace"};
    const auto is_said = [messages](std::string_view sign) { return messages.find(sign) != std::string_view::npos; };
    if (capability == hopper || std::ranges::none_of(signs, is_said)) return std::nullopt;
    return capability == turing ? ampere : hopper;
}

int capability_asked_by(std::string_view messages) {
    // "Feature 'cp.async' requires .target sm_80 or higher"
    constexpr std::string_view mark = "requires .target sm_";
    int capability = 0;
    for (std::size_t at = 0; (at = messages.find(mark, at)) != std::string_view::npos;) {
        at += mark.size();
        capability = std::max(capability, messages.substr(at).starts_with("80") ? ampere : hopper);
    }
    return capability;
}

}  // namespace gridlens::compile
