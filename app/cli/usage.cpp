#include "app/cli/usage.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene/scene.h"
#include "gpu/base/encoding.h"
#include "gpu/base/lookalikes.h"

namespace gridlens::cli {
namespace {

bool names_file(const std::string& argument) {
    std::error_code ignored;
    return std::filesystem::exists(argument, ignored);
}

}  // namespace

std::string unknown_option_text(const std::vector<std::string>& arguments, const std::vector<std::string>& options) {
    for (const std::string& argument : arguments) {
        if (argument == "--") break;
        const std::string name = argument.substr(0, argument.find('='));
        if (!name.starts_with('-') || name.size() < 3 || std::ranges::count(options, name) != 0) continue;
        if (names_file(argument)) return fmt::format("{0} reads as an option: write ./{0} for the file", argument);
        if (name.starts_with("--"))
            return fmt::format("there is no option {}{}", name, scene::suggestion(name, options));
    }
    return {};
}

std::string pasted_argument_text(const std::vector<std::string>& arguments, std::string_view message) {
    for (const std::string& argument : arguments) {
        for (const char32_t character : decode_utf8(names_file(argument) ? "" : argument)) {
            const std::string spelled = encode_utf8(character), found = lookalike_in(spelled);
            if (found.empty() || message.find(spelled) == std::string_view::npos) continue;
            return message.find(found) != std::string_view::npos ? "" : fmt::format("{} has {}.\n", argument, found);
        }
    }
    return {};
}

}  // namespace gridlens::cli
