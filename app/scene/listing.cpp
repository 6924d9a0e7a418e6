#include "app/scene/listing.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene/fragment.h"
#include "app/scene/source_file.h"
#include "gpu/base/text.h"

namespace gridlens::scene {
namespace {

struct Directive {
    std::string_view word, condition;
};

Directive directive_of(std::string_view line) {
    line = trimmed(line.substr(0, std::min(line.find("//"), line.find("/*"))));
    if (!line.starts_with('#')) return {};
    line = trimmed(line.substr(1));
    const std::size_t end = std::min(line.find_first_not_of("abcdefghijklmnopqrstuvwxyz"), line.size());
    return {line.substr(0, end), trimmed(line.substr(end))};
}

/// The outcome of an `#if`, `#ifdef`, `#ifndef` or `#elif` that depends on switches alone.
std::optional<bool> decided(Directive directive, const Values& switches) {
    try {
        const Expression condition = parse_expression(std::string(directive.condition), "");
        if (names_in(condition.root).empty()) return std::nullopt;
        return (evaluate_integer(condition, switches) != 0) != (directive.word == "ifndef");
    } catch (const BadInput&) {
        return std::nullopt;  // it is about something else, and the preprocessor will see to it
    }
}

/// Whether the conditional that opens at `first` can be resolved here: each of its tests must be.
bool resolvable(const std::vector<std::string>& lines, std::size_t first, const Values& switches) {
    int depth = 0;
    for (std::size_t at = first; at < lines.size(); ++at) {
        const Directive directive = directive_of(lines[at]);
        if (directive.word.starts_with("if")) ++depth;
        if ((at == first || (depth == 1 && directive.word == "elif")) && !decided(directive, switches)) return false;
        if (directive.word == "endif" && --depth == 0) return true;
    }
    return false;  // nvcc will name the missing #endif
}

struct Conditional {
    bool ours = false;
    bool live = true;    ///< the branch we are in is kept
    bool taken = false;  ///< some branch was
};

}  // namespace

Listing listing_of(const Scene& scene, const Values& values) {
    Listing listing = {.source = {.name = scene.source_name}};
    Values switches;
    for (const Switch& option : scene.switches) switches[option.name] = values.at(option.name);

    const Sifted code = scene.fragment ? sift(scene.code) : Sifted{scene.code};
    const std::vector<std::string> lines = split(code.text, '\n');
    std::vector<Conditional> open;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const Directive directive = directive_of(lines[at]);
        const bool opens = directive.word.starts_with("if");
        if (opens) open.push_back({.ours = resolvable(lines, at, switches)});
        const bool branches = opens || directive.word == "elif" || directive.word == "else";
        const bool scaffolding = (branches || directive.word == "endif") && !open.empty() && open.back().ours;
        if (scaffolding && branches) {
            Conditional& conditional = open.back();
            conditional.live = !conditional.taken && (directive.word == "else" || *decided(directive, switches));
            conditional.taken |= conditional.live;
        }
        if (directive.word == "endif" && !open.empty()) open.pop_back();
        const bool emptied = lines[at] == left_out_line ||
                             (trimmed(lines[at]).empty() && std::ranges::binary_search(code.set_aside, at + 1));
        if (!scaffolding && !emptied && std::ranges::all_of(open, &Conditional::live)) {
            listing.source.text += lines[at];
            listing.lines.push_back({static_cast<u32>(at + 1), lines[at]});
        }
        listing.source.text += '\n';
    }
    if (scene.fragment) {
        std::vector<std::string> kernels(scene.launches.size());
        std::ranges::transform(scene.launches, kernels.begin(), &LaunchSpec::kernel);
        listing.source.text += instantiations(listing.source.text, kernels);
    }
    // What is left of a switch, in a header or in `if (CHECK)`, sees a macro.
    for (const auto& [name, value] : switches) listing.source.defines[name] = std::to_string(value);
    if (!scene.folder.empty()) listing.source.include_folders.push_back(scene.folder);
    return listing;
}

}  // namespace gridlens::scene
