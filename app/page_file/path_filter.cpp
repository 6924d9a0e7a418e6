#include "app/page_file/path_filter.h"

#include <algorithm>

#include "gpu/source/tokens.h"

namespace gridlens::page_file {

std::string public_name(std::string_view path) {
    const std::size_t include = path.rfind("/include/");
    return std::string(path.substr(include != std::string_view::npos ? include : path.rfind('/') + 1));
}

void PathFilter::add(std::string path, std::string name) {
    if (path.empty() || path == "/" || path == name) return;
    names_.emplace_back(std::move(path), std::move(name));
    std::ranges::stable_sort(names_, std::greater(), [](const auto& entry) { return entry.first.size(); });
}

std::string PathFilter::without_known_paths(std::string_view text) const {
    std::string result;
    while (!text.empty()) {
        const auto stands_here = [&](const auto& entry) {
            const std::string& path = entry.first;
            if (!text.starts_with(path) || (!result.empty() && source::is_name_character(result.back()))) return false;
            return path.ends_with('/') || text.size() == path.size() || !source::is_name_character(text[path.size()]);
        };
        const auto known = std::ranges::find_if(names_, stands_here);
        result += known == names_.end() ? text.substr(0, 1) : known->second;
        text.remove_prefix(known == names_.end() ? 1 : known->first.size());
    }
    return result;
}

std::string PathFilter::without_paths(std::string_view text) const {
    constexpr std::string_view separators = " \t\n\"'`<>()=:,";
    const std::string known = without_known_paths(text);
    std::string result;
    for (std::string_view rest = known; !rest.empty();) {
        const std::string_view word = rest.substr(0, std::max<std::size_t>(rest.find_first_of(separators), 1));
        // A quoted line of code may have "/2" or "//note".
        const bool is_path = word.size() > 2 && word[0] == '/' && word.rfind('/') > 1 &&
                             (source::is_name_character(word[1]) || word[1] == '.');
        result += is_path ? public_name(word) : word;
        rest.remove_prefix(word.size());
    }
    return result;
}

}  // namespace gridlens::page_file
