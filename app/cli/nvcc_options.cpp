#include "app/cli/nvcc_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene/scene.h"

namespace gridlens::cli {
namespace {

constexpr const char* nvcc_option = "--nvcc-flag";

/// A word with two dashes, and a file whose name starts with a dash, get the parser's own complaint.
void refuse_unknown_flag(const std::string& word) {
    if (std::error_code ignored;
        word.size() < 2 || word[0] != '-' || word[1] == '-' || std::filesystem::exists(word, ignored))
        return;
    const std::string name = word.substr(0, word.find('='));
    const std::string meant = scene::suggestion(name, compile::nvcc_flag_names());
    throw BadInput(fmt::format("{} is not one of the flags of nvcc that Gridlens takes{}", name,
                               name.size() > 4 && meant.ends_with('?') ? meant : ". Leave it out."));
}

}  // namespace

void add_nvcc_options(Parser& parser, compile::BuildFlags& flags) {
    const auto apply_all = [&flags](const std::vector<std::string>& words) {
        for (const std::string& word : words) {
            const std::size_t sign = word.find('=');
            compile::apply({word.substr(0, sign), sign == std::string::npos ? "" : word.substr(sign + 1)}, flags);
        }
    };
    parser.add_option_function<std::vector<std::string>>(nvcc_option, apply_all)->allow_extra_args(false)->group("");
    parser.footer("The other flags of a usual nvcc line work too: -O3, -std, -arch, -l, -Xcompiler and so on.\n" +
                  parser.get_footer());
}

std::vector<std::string> with_nvcc_flags_respelled(std::span<const std::string> words, const Parser& parser) {
    if (parser.get_option_no_throw(nvcc_option) == nullptr) return {words.begin(), words.end()};
    std::vector<std::string> result;
    while (!words.empty()) {
        const std::string& word = words.front();
        const std::string name = word.substr(0, word.find('='));
        const CLI::Option* const own =
            word.starts_with("--") || word == "-h" ? parser.get_option_no_throw(name) : nullptr;
        if (const auto flag = own == nullptr ? compile::take_nvcc_flag(words) : std::nullopt) {
            const bool is_own = flag->name == "-I" || flag->name == "-D";
            result.push_back(is_own ? flag->name : nvcc_option);
            result.push_back(is_own ? flag->value : flag->name + '=' + flag->value);
            continue;
        }
        if (own == nullptr) refuse_unknown_flag(word);
        const bool has_value = own != nullptr && own->get_items_expected_min() > 0 && name == word && words.size() > 1;
        const std::span<const std::string> kept = words.first(has_value ? 2 : 1);
        result.insert(result.end(), kept.begin(), kept.end());
        words = words.subspan(kept.size());
    }
    return result;
}

}  // namespace gridlens::cli
