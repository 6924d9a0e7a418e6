// A build step: compiles every lesson under every setting of its switches, and its exercises' solutions, so that
// lessons open at once and need no nvcc. A lesson with a view of release code also gets the optimised compile, and its
// registers on every GPU.
// Usage: gridlens_precompile OUTPUT CACHE GPUS SCENE...
// The output has, for each result: its key and its size, a line each, and then the PTX or the report.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "app/scene/listing.h"
#include "app/scene/toml/reader.h"
#include "gpu/compile/compiler.h"
#include "gpu/platform/files.h"

namespace gridlens {
namespace {

std::vector<int> capabilities_in(const char* path) {
    const scene::Field root = scene::parse_toml(read_file(path), path, "the GPUs");
    std::vector<int> capabilities;
    for (const scene::Field& gpu : root.entries()) {
        const std::vector<scene::Field> parts = gpu.at("capability").items(2, 2);
        const auto capability = static_cast<int>(parts[0].integer() * 10 + parts[1].integer());
        if (std::ranges::count(capabilities, capability) == 0) capabilities.push_back(capability);
    }
    return capabilities;
}

bool shows(const scene::Scene& lesson, std::initializer_list<scene::ViewKind> subjects) {
    const auto in_slide = [subjects](const scene::Slide& slide) {
        return std::ranges::count(subjects, slide.state.view.kind) > 0;
    };
    return in_slide(lesson.deck.current) || std::ranges::any_of(lesson.deck.pins, in_slide);
}

std::vector<source::CompileInput> sources_of(const scene::Scene& lesson) {
    std::vector<source::CompileInput> sources;
    for (u64 setting = 0; setting < u64{1} << lesson.switches.size(); ++setting) {
        scene::Values values;
        for (std::size_t bit = 0; bit < lesson.switches.size(); ++bit)
            values[lesson.switches[bit].name] = static_cast<i64>(setting >> bit & 1);
        sources.push_back(scene::listing_of(lesson, values).source);
    }
    for (const scene::Slide& pin : lesson.deck.pins) {
        if (!pin.teaching.exercise) continue;
        const scene::Scene solved = scene::with_code(lesson, pin.teaching.exercise->solution);
        sources.push_back(scene::listing_of(solved, pin.state.setup.values).source);
    }
    return sources;
}

std::string pack_of(const scene::Scene& lesson, const std::vector<int>& capabilities, const char* cache) {
    using enum scene::ViewKind;
    Control control;
    std::string pack;
    const auto add = [&pack](const std::string& key, const std::string& content) {
        pack += fmt::format("{}\n{}\n{}", key, content.size(), content);
    };
    for (const source::CompileInput& source : sources_of(lesson)) {
        add(source::content_key(source), compile::to_ptx(source, cache, control));
        if (!shows(lesson, {Sms, Warps, Occupancy, Speed, Host})) continue;
        const std::string optimised = compile::to_optimised_ptx(source, cache, control);
        add(source::optimised_key(source), optimised);
        if (!shows(lesson, {Sms, Warps, Occupancy})) continue;
        for (const int capability : capabilities)
            add(source::usage_key(optimised, capability), compile::usage_report(optimised, capability, cache, control));
    }
    return pack;
}

}  // namespace
}  // namespace gridlens

int main(int argc, char** argv) try {
    using namespace gridlens;
    const std::span<char*> arguments(argv, argc);
    if (argc < 4) throw BadInput("usage: gridlens_precompile OUTPUT CACHE GPUS SCENE...");
    const std::vector<int> capabilities = capabilities_in(arguments[3]);
    std::string pack;
    for (const char* path : arguments.subspan(4))
        pack += pack_of(scene::parse_scene(read_file(path), path, {}), capabilities, arguments[2]);
    write_file(arguments[1], pack);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
