#include "app/figure/manifest.h"

#include <fmt/format.h>

#include <algorithm>

namespace gridlens::figure {

void Manifest::add(const Contents& contents) {
    if (std::ranges::count(kinds, contents) == 0) kinds.push_back(contents);
}

std::string Manifest::text() const {
    if (kinds.size() == 1) return fmt::format("The export carries {}.", kinds[0].text);
    std::string text;
    for (const Contents& kind : kinds)
        text += fmt::format("{}Some pages carry {}.", text.empty() ? "" : " ", kind.text);
    return text;
}

std::optional<Carry> Manifest::enough() const {
    std::optional<Carry> most;
    for (const Contents& kind : kinds) most = std::max(most, kind.enough);
    return most;
}

}  // namespace gridlens::figure
