#include "app/ui/work/dropped_picture.h"

#include <fmt/format.h>

#include "app/figure_file/png.h"
#include "app/guess/proposal.h"
#include "app/scene/fills.h"
#include "app/scene_file/image_file.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

std::size_t buffer_for_picture(const run::Frame& frame, const std::optional<scene::Selection>& pointed) {
    const run::Outcome& outcome = *frame.outcome;
    const std::vector<Buffer>& buffers = outcome.job().buffers;
    const auto is_read = [&](std::size_t buffer) {
        return std::ranges::any_of(outcome.record.launches,
                                   [&](const LaunchSummary& launch) { return launch.buffers[buffer].read > 0; });
    };
    std::optional<std::size_t> under;
    if (pointed && pointed->element) {
        const auto named = std::ranges::find(buffers, pointed->array, &Buffer::name);
        under = named != buffers.end() ? named - buffers.begin() : run::shown_buffer(outcome, frame.view);
    }
    if (under && is_read(*under)) return *under;
    std::optional<std::size_t> input;
    for (std::size_t buffer = 0; buffer < buffers.size(); ++buffer) {
        if (outcome.scene->buffers[buffer].image) return buffer;
        if (!input && is_read(buffer) && scene::can_hold_image(buffers[buffer])) input = buffer;
    }
    if (input || under) return input ? *input : *under;
    throw BadInput(
        "No input here can hold a picture. In Setup (F3), give a buffer the shape rows, columns for grey, "
        "or rows, columns, 3 for RGB.");
}

}  // namespace

bool is_plain_picture(const std::filesystem::path& file) {
    const std::optional<std::string> bytes = read_if_regular(file);
    if (!bytes || !scene_file::is_image_file(*bytes)) return false;
    try {
        return !bytes->starts_with(figure_file::png_signature) || !figure_file::packed_scene_in_png(*bytes);
    } catch (const Error&) {
        return false;  // opening it says that it is damaged
    }
}

std::string fill_with_picture(document::Document& document, const run::Frame& frame,
                              const std::optional<scene::Selection>& pointed, const std::filesystem::path& file) {
    const scene::Scene& scene = *document.scene();
    if (const std::string reason = scene.launch_list->no_setup_because(scene); !reason.empty())
        throw BadInput("A picture fills a buffer of the setup. " + reason);
    if (!frame.outcome || frame.outcome->scene != document.scene())
        throw BadInput("A picture can be dropped once the scene has run. Until then, choose one in Setup (F3).");
    const std::size_t number = buffer_for_picture(frame, pointed);
    scene::Draft draft = scene::draft_of(scene);
    const scene::ImageFill image = scene_file::image_fill(file, document.path().parent_path());
    scene::set_fill(draft.buffers[number], image);
    scene::Scene changed = guess::with_setup(scene, draft);
    const scene::Setup& setup = frame.outcome->setup;
    const Buffer buffer = scene::plan_of(changed, setup, frame.outcome->job().program).job.buffers[number];
    const scene::ImageLayout layout = scene::image_layout(changed.buffers[number], buffer);
    std::string said = fmt::format("{} now holds {}, scaled to {} × {}. Ctrl+Z undoes this.", buffer.name, image.name,
                                   layout.width, layout.height);
    document.revise(std::move(changed), scene::Colouring::Value);
    return said;
}

}  // namespace gridlens::ui
