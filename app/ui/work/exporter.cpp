#include "app/ui/work/exporter.h"

#include <fmt/format.h>

#include "app/figure/carry.h"
#include "app/figure_file/png.h"
#include "app/native/tools.h"
#include "app/page_file/export.h"
#include "app/page_file/pack.h"
#include "app/render/screen.h"
#include "app/run/runner.h"
#include "app/ui/widgets/desktop.h"
#include "app/ui/work/work_opener.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

namespace fs = std::filesystem;

std::string carried_text(const figure::Manifest& manifest) {
    return manifest.text() + (manifest.enough() ? " The Export dialog lets it carry more." : "");
}

std::string written_text(const std::vector<fs::path>& files, const figure::Manifest& manifest) {
    if (files.size() == 1) return fmt::format("Wrote {}. {}", files[0].string(), carried_text(manifest));
    return fmt::format("Wrote {} files, from {} to {}. {}", files.size(), files.front().string(),
                       files.back().filename().string(), carried_text(manifest));
}

}  // namespace

/// Throws BadInput where the screen has no picture of the present state.
figure::FigurePage Exporter::page_on_screen() const {
    const LiveView &main = pictures_.main, &beside = pictures_.beside;
    for (const LiveView* view : {&main, &beside}) {
        if (!view->diagram.error().empty()) throw BadInput(view->diagram.error());
    }
    figure::FigurePage page = {document_.slide(), main.code_frame(), {}, main.shown_diagram(), beside.shown_diagram()};
    if (page.slide.beside) page.beside = beside.live.frame();
    if (!page.frame.outcome || (page.beside && !page.beside->outcome))
        throw BadInput("There is no picture to make a figure of.");
    if (!main.live.error().empty() || (page.beside && !beside.live.error().empty()))
        throw BadInput("The picture is stale, so no figure is made of it.");
    page.slide.state.selection = page.frame.selection;
    page.passage = step_.passage();
    return page;
}

figure::Options Exporter::look() const {
    figure::Options chosen = bare ? figure::bare_options(options) : options;
    chosen.theme = theme_;
    return chosen;
}

std::string Exporter::figure_on_screen(cairo::Format format, figure::Manifest& manifest) const {
    return cairo::render(page_on_screen(), document_.deck(), format, look(), &manifest);
}

std::optional<cairo::Preview> Exporter::preview(u32 most_width, u32 most_height) const {
    if (!settled_) return std::nullopt;
    return cairo::preview_of(page_on_screen(), look(), most_width, most_height);
}

void Exporter::follow(bool settled) {
    settled_ = settled;
    if (settled && when_settled_) std::exchange(when_settled_, nullptr)();
    if (!task_ || !task_->wait({})) return;
    const auto task = std::move(task_);
    const auto message = task->value();
    message ? notices_.tell(*message) : notices_.warn(task->error());
}

void Exporter::write(const fs::path& path, const figure::Sequence& sequence) {
    const cairo::Format format = cairo::format_of(path);
    if (task_) throw BadInput("Another export is still running.");
    cairo::check_options(format, look());
    if (sequence.is_single()) {
        when_settled_ = [this, path, format] {
            figure::Manifest manifest;
            write_file(path, figure_on_screen(format, manifest));
            notices_.tell(written_text({path}, manifest));
        };
        return;
    }
    options.timing = pictures_.main.diagram.timing_of(document_.scene());
    notices_.clear();
    const auto draw = [scene = document_.scene(), deck = document_.deck(), chosen = look(), sequence,
                       path](Control& control) {
        run::Runner runner(native::tools());  // the GPU belongs to the window's own worker
        figure::Manifest manifest;
        const auto files = cairo::export_deck(scene, deck, sequence, chosen, path, runner, control, &manifest);
        return std::make_shared<std::string>(written_text(files, manifest));
    };
    task_ = std::make_unique<Future<std::string>>(queue_, draw);
}

void Exporter::write_page(const fs::path& path, const page_file::Choices& choices) {
    if (task_) throw BadInput("Another export is still running.");
    document_.hide_solution();
    scene::Scene scene = *document_.scene();
    scene.deck = document_.deck();
    page_file::check_scenes({&scene, 1}, choices);
    notices_.clear();
    task_ = std::make_unique<Future<std::string>>(queue_, [scene, choices, path](Control& control) {
        page_file::Written written = page_file::export_page({&scene, 1}, choices, path, control);
        std::ranges::replace(written.manifest, '\n', ' ');
        return std::make_shared<std::string>(
            fmt::format("Wrote {} ({}). {}", path.string(), byte_size(written.bytes), trimmed(written.manifest)));
    });
}

void Exporter::copy() {
    when_settled_ = [this] {
        figure::Manifest manifest;
        const std::string png = figure_on_screen(cairo::Format::Png, manifest);
        if (clipboard_takes_pictures()) {
            copy_png(png);
            return notices_.tell("The figure is on the clipboard. " + carried_text(manifest));
        }
        const fs::path path = unused_file(document_, "figure", "png");
        write_file(path, png);
        notices_.tell(fmt::format("The clipboard cannot take a picture here, so the figure is in {}. {}", path.string(),
                                  carried_text(manifest)));
    };
    wake_window();
}

void Exporter::save_screenshot(const render::Surface& surface, bool shows_code) {
    const fs::path path = unused_file(document_, "gridlens", "png");
    figure::Carried carried;
    try {
        Control control;
        carried =
            figure::Carrier(options.carry, document_.deck(), control).carried(page_on_screen(), {.code = shows_code});
    } catch (const BadInput&) {
        carried = {.contents = {"nothing, because the window has no picture of this state"}};
    }
    write_file(
        path, figure_file::encode_png(render::read_pixels(surface), surface.width, surface.height, carried.scene_text));
    notices_.tell(written_text({path}, {{carried.contents}}));
}

}  // namespace gridlens::ui
