#include "app/scene/captured.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/scene/deck_format.h"
#include "app/scene/hex.h"
#include "app/scene/write_scene.h"
#include "gpu/base/utf8.h"
#include "gpu/capture/format/file.h"

namespace gridlens::scene {
namespace {

/// A figure or a recovery file is written often, and should stay small.
constexpr u64 most_carried_bytes = u64{1} << 20;

class CapturedLaunches final : public LaunchList {
public:
    explicit CapturedLaunches(std::shared_ptr<const capture::Capture> run) : run_(std::move(run)) {}

    std::size_t count(const Scene& /*scene*/) const override { return std::max<std::size_t>(run_->launches.size(), 1); }

    std::optional<std::vector<std::string_view>> buffer_names(const Scene& /*scene*/) const override {
        return std::nullopt;
    }

    std::vector<GridMode> grid_modes(const Scene& /*scene*/, const Setup& /*setup*/) const override {
        return {GridMode::AsWritten};
    }

    GridMode grid_mode(const Scene& /*scene*/, const Setup& /*setup*/) const override { return GridMode::AsWritten; }

    std::vector<std::string> grid_arithmetic(const Scene& /*scene*/, const Setup& setup) const override {
        const LaunchShape& shape = run_->launches.at(setup.launch).shape;
        std::vector<std::string> lines(shape.dimensions());
        for (int axis = 0; axis < shape.dimensions(); ++axis) lines[axis] = std::to_string(shape.grid[axis]);
        return lines;
    }

    bool follows_code() const override { return false; }

    std::string no_setup_because(const Scene& /*scene*/) const override {
        return "The program's host code sets up these launches.";
    }

    std::vector<PrintedText> printed(std::string_view /*by_kernels*/) const override {
        return {{"THE PROGRAM PRINTED", run_->output}, {"ON STDERR", run_->errors}};
    }

    std::filesystem::path named_source(const Scene& /*scene*/) const override { return {}; }

    /// In an embedded text, launches keep their memory only where the deck shows them or it is small.
    std::string text(const Scene& scene, const Deck& deck, Destination destination,
                     const Headers& headers) const override {
        const std::string bytes = destination == Destination::Embedded
                                      ? file_bytes(lightened(*run_, deck, most_carried_bytes))
                                      : file_bytes(*run_);
        return fmt::format("format = {}\ntitle = {}\ncode = {}\ncapture = '''{}'''\n{}{}", format_version,
                           toml_string(scene.title), block_string(scene.code), hex_lines(bytes), headers_text(headers),
                           deck_text(deck, scene));
    }

    bool embeds_whole() const override { return false; }
    std::shared_ptr<const capture::Capture> capture() const override { return run_; }

private:
    std::shared_ptr<const capture::Capture> run_;
};

}  // namespace

capture::Capture lightened(capture::Capture run, const Deck& deck, u64 most_bytes) {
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
        if (total + bytes > most_bytes * (at < shown ? 8 : 1)) continue;
        total += bytes;
        kept.insert(order[at]);
    }
    for (std::size_t launch = 0; launch < run.launches.size(); ++launch) {
        if (!kept.contains(launch)) run.launches[launch].job.reset();
    }
    run.output.resize(std::min<u64>(run.output.size(), most_bytes));
    run.errors.resize(std::min<u64>(run.errors.size(), most_bytes));
    return run;
}

Scene with_capture(const Scene& scene, std::shared_ptr<const capture::Capture> capture) {
    Scene result = {.text = scene.text,
                    .name = scene.name,
                    .title = normalized_text(std::filesystem::path(capture->files[0].name).filename().string()),
                    .source_name = capture->files[0].name,
                    .source_path = scene.source_path,
                    .code = scene.code,
                    .folder = scene.folder,
                    .headers = scene.headers,
                    .include_folders = scene.include_folders,
                    .defines = scene.defines,
                    .part = scene.part};
    const auto own = std::ranges::find_if(capture->launches, [&](const capture::CapturedLaunch& launch) {
        return capture->calls[launch.call].library.empty();
    });
    if (own != capture->launches.end()) result.deck.current.state.setup.launch = own - capture->launches.begin();
    const auto found = std::ranges::find(capture->findings, true, &capture::ProgramFinding::in_launch);
    if (found != capture->findings.end()) result.deck.current.state.setup.launch = found->finding.launch;
    result.launch_list = std::make_shared<CapturedLaunches>(std::move(capture));
    return result;
}

Scene scene_of_capture(const std::shared_ptr<const capture::Capture>& run, const std::string& name) {
    return with_capture({.name = name, .code = run->files[0].text}, run);
}

}  // namespace gridlens::scene
