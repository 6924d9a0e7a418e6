#include "app/scene/captured.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/scene/carried.h"
#include "app/scene/deck_format.h"
#include "app/scene/scene_format.h"
#include "gpu/base/encoding.h"
#include "gpu/capture/format/file.h"
#include "gpu/platform/input_files.h"

namespace gridlens::scene {
namespace {

/// A figure or a recovery file is written often, and should stay small.
constexpr u64 most_carried_bytes = u64{1} << 20;

capture::Capture lightened(capture::Capture run, const Deck& deck) {
    std::vector<std::size_t> order;
    const auto add = [&order](const Slide& slide) {
        order.push_back(slide.state.setup.launch);
        if (slide.beside) order.push_back(slide.beside->setup.launch);
    };
    add(deck.current);
    std::ranges::for_each(deck.pins, add);
    const std::size_t shown = order.size();
    for (std::size_t launch = 0; launch < run.launches.size(); ++launch) order.push_back(launch);

    std::set<std::size_t> kept;
    u64 total = 0;
    for (std::size_t at = 0; at < order.size(); ++at) {
        if (order[at] >= run.launches.size() || !run.launches[order[at]].job || kept.contains(order[at])) continue;
        u64 bytes = sizeof(Job);
        for (const Buffer& buffer : run.launches[order[at]].job->buffers) bytes += buffer.bytes();
        if (total + bytes > most_carried_bytes * (at < shown ? 8 : 1)) continue;
        total += bytes;
        kept.insert(order[at]);
    }
    for (std::size_t launch = 0; launch < run.launches.size(); ++launch) {
        if (!kept.contains(launch)) run.launches[launch].job.reset();
    }
    run.output.resize(std::min<u64>(run.output.size(), most_carried_bytes));
    run.errors.resize(std::min<u64>(run.errors.size(), most_carried_bytes));
    return run;
}

}  // namespace

Scene with_capture(const Scene& scene, std::shared_ptr<const capture::Capture> capture) {
    Scene result = {.text = scene.text,
                    .name = scene.name,
                    .title = utf8_text(std::filesystem::path(capture->files[0].name).filename()),
                    .source_name = capture->files[0].name,
                    .source_path = scene.source_path,
                    .code = scene.code,
                    .folder = scene.folder,
                    .headers = scene.headers};
    for (const capture::CapturedLaunch& launch : capture->launches) {
        result.launches.push_back({.kernel = launch.kernel, .dimensions = launch.shape.dimensions()});
    }
    if (result.launches.empty()) result.launches.push_back({.kernel = "no launch"});
    const auto found = std::ranges::find(capture->findings, true, &capture::ProgramFinding::in_launch);
    if (found != capture->findings.end()) result.deck.current.state.setup.launch = found->finding.launch;
    result.capture = std::move(capture);
    return result;
}

std::string read_scene_file(const std::filesystem::path& path) {
    constexpr u64 most_capture_bytes = u64{4} << 30;
    return read_at_most(path, extension_of(path) == capture_extension ? most_capture_bytes : most_file_bytes);
}

Scene scene_of_capture(std::string_view file_bytes, const std::string& name) {
    auto run = std::make_shared<const capture::Capture>(capture::read_capture(file_bytes, name));
    const Scene around = {.name = name, .code = run->files[0].text};
    return with_capture(around, std::move(run));
}

std::string captured_text(const Scene& scene, const Deck& deck, bool whole) {
    const std::string bytes = whole ? file_bytes(*scene.capture) : file_bytes(lightened(*scene.capture, deck));
    return fmt::format("format = {}\ntitle = {}\ncode = {}\ncapture = '''{}'''\n", format_version,
                       toml_string(scene.title), block_string(scene.code), hex_lines(bytes));
}

}  // namespace gridlens::scene
