#include "app/scene/listing.h"

#include <algorithm>
#include <set>

#include "app/scene/constants.h"
#include "app/scene/excerpt.h"
#include "app/scene/fragment.h"
#include "gpu/base/text.h"
#include "gpu/source/directives.h"

namespace gridlens::scene {
namespace {

/// The outcome of an `#if`, `#ifdef`, `#ifndef`, `#elif` or `#else`. None unless it depends on switches alone.
std::optional<bool> decided(const source::Directive& directive, const Values& switches) {
    if (directive.word() == "else") return true;
    try {
        const Expression condition = parse_expression(std::string(source::text_of(directive.operands())), "");
        if (names_in(condition.root).empty()) return std::nullopt;
        return (evaluate_integer(condition, switches) != 0) != directive.word().ends_with("ndef");
    } catch (const BadInput&) {
        return std::nullopt;  // the condition is about something else, and the preprocessor will see to it
    }
}

/// The lines of the conditional that the first of `directives` opens, but for those of the branch that is taken.
/// Empty unless the switches decide each of its tests.
std::vector<u32> lines_to_hide(std::span<const source::Directive> directives, const Values& switches) {
    std::vector<u32> hidden;
    bool is_live = false, was_taken = false;
    u32 line = directives[0].first_line;
    for (const source::Directive& directive : directives) {
        if (!directive.is_conditional() || directive.depth != directives[0].depth) continue;
        if (is_live) line = directive.first_line;
        while (line <= directive.last_line) hidden.push_back(line++);
        if (directive.word() == "endif") return hidden;
        const std::optional<bool> holds = decided(directive, switches);
        if (!holds) break;
        is_live = *holds && !was_taken;
        was_taken |= is_live;
    }
    return {};
}

}  // namespace

Listing listing_of(const Scene& scene, const Values& values) {
    Listing listing = {.source = {.name = scene.source_name,
                                  .include_folders = scene.header_folders(),
                                  .defines = scene.defines,
                                  .headers = scene.headers,
                                  .kernels_only = scene.fragment}};
    Values switches;
    for (const Switch& option : scene.switches) switches[option.name] = values.at(option.name);

    Sifted code = scene.fragment ? sift(scene.code) : Sifted{scene.code};
    const Values constants = constants_of(scene, values);
    code.text = with_constants(code.text, constants);
    const std::vector<source::Directive> directives = source::directives_in(code.text);
    std::set<u32> hidden;
    for (std::size_t at = 0; at < directives.size(); ++at) {
        if (!directives[at].opens_conditional() || hidden.contains(directives[at].first_line)) continue;
        for (const u32 line : lines_to_hide(std::span(directives).subspan(at), switches)) hidden.insert(line);
    }
    for (u32 number = 0; const std::string& line : split(code.text, '\n')) {
        ++number;
        const bool emptied = line == left_out_line || line == python_line ||
                             (trimmed(line).empty() && std::ranges::binary_search(code.set_aside, number));
        if (!emptied && !hidden.contains(number)) {
            listing.source.text += line;
            listing.lines.push_back({number, line});
        }
        listing.source.text += '\n';
    }
    std::vector<std::string> instances;
    for (const LaunchSpec& launch : scene.launches) {
        std::string kernel = kernel_name(launch, constants);
        if (scene.fragment || kernel != launch.kernel) instances.push_back(std::move(kernel));
    }
    if (!instances.empty()) listing.source.text += instantiations(listing.source.text, instances);
    define_constants(listing.source, constants);
    // What is left of a switch, in a header or in `if (CHECK)`, sees a macro.
    for (const auto& [name, value] : switches) listing.source.defines[name] = std::to_string(value);
    return listing;
}

std::set<u32> set_aside_lines(const Scene& scene, const Listing& listing) {
    std::set<u32> lines(scene.set_aside.begin(), scene.set_aside.end());
    for (const std::set<u32>* more : {&listing.omissions.include_lines, &listing.omissions.host_lines})
        lines.insert(more->begin(), more->end());
    return lines;
}

}  // namespace gridlens::scene
