#include "gpu/capture/format/folded_calls.h"

#include <fmt/format.h>

#include "gpu/base/text.h"

namespace gridlens::capture {

std::vector<FoldedCalls> folded_calls(const Capture& capture) {
    std::vector<FoldedCalls> all;
    const Call* before = nullptr;
    for (std::size_t number = 0; number < capture.calls.size(); before = &capture.calls[number++]) {
        const Call& call = capture.calls[number];
        if (before == nullptr || call.library.empty() || call.library != before->library || call.where != before->where)
            all.push_back({.first = number});
        all.back().end = number + 1;
        all.back().launches += call.launch ? 1 : 0;
    }
    return all;
}

std::string contents_text(const FoldedCalls& folded) {
    const std::size_t others = folded.end - folded.first - folded.launches;
    if (folded.launches == 0) return counted(others, "call");
    const std::string launches = fmt::format("{} launch{}", grouped(folded.launches), folded.launches == 1 ? "" : "es");
    return others == 0 ? launches : fmt::format("{} and {}", launches, counted(others, "other call"));
}

}  // namespace gridlens::capture
