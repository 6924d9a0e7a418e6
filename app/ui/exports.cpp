#include "app/ui/exports.h"

#include <fmt/format.h>

#include "app/cairo/export.h"
#include "app/figure/carry.h"
#include "app/figure_file/png.h"
#include "app/native/tools.h"
#include "app/render/screen.h"
#include "app/run/runner.h"
#include "app/ui/clipboard.h"
#include "app/ui/exhibits.h"
#include "app/ui/files.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

namespace fs = std::filesystem;

/// Throws BadInput where the screen has no picture of the present state.
figure::FigurePage page_on_screen(App& app) {
    const auto exhibit_of = [](const Side& side) -> std::shared_ptr<const views::Diagram> {
        if (!side.exhibit.error().empty()) throw BadInput(side.exhibit.error());
        return side.exhibit.shown() != nullptr ? side.exhibit.shown()->diagram : nullptr;
    };
    figure::FigurePage page = {app.document.slide(), code_frame(app), {}, exhibit_of(app.main), exhibit_of(app.beside)};
    if (page.slide.beside) page.beside = app.beside.live.frame();
    if (!page.frame.outcome || (page.beside && !page.beside->outcome))
        throw BadInput("There is no picture to make a figure of.");
    if (!app.main.live.error().empty() || (page.beside && !app.beside.live.error().empty()))
        throw BadInput("The picture is stale, so no figure is made of it.");
    page.slide.state.selection = page.frame.selection;
    page.passage = app.lesson.passage;
    return page;
}

std::string figure_on_screen(App& app, cairo::Format format, figure::Manifest& manifest) {
    figure::Options options = app.export_choice.options;
    options.theme = app.style().theme;
    return cairo::render(page_on_screen(app), app.document.deck(), format, options, &manifest);
}

std::string carried_text(const figure::Manifest& manifest) {
    return manifest.text() + (manifest.enough() ? " The Export dialog lets it carry more." : "");
}

std::string written_text(const std::vector<fs::path>& files, const figure::Manifest& manifest) {
    if (files.size() == 1) return fmt::format("Wrote {}. {}", files[0].string(), carried_text(manifest));
    return fmt::format("Wrote {} files, from {} to {}. {}", files.size(), files.front().string(),
                       files.back().filename().string(), carried_text(manifest));
}

figure::Carried carried_by_screenshot(App& app) {
    const bool has_panel = !app.document.slide().beside && (!app.presenting || app.presents_code);
    const figure::Visible visible = {.code = has_panel || (app.editor.open && !app.presenting)};
    Control control;
    try {
        return figure::Carrier(app.export_choice.options.carry, app.document.deck(), control)
            .carried(page_on_screen(app), visible);
    } catch (const BadInput&) {
        return {.contents = {"nothing, because the window has no picture of this state"}};
    }
}

}  // namespace

void start_export(App& app, const fs::path& path) {
    const cairo::Format format = cairo::format_of(path);
    if (!app.editor.errors.empty()) throw BadInput("The code does not compile, so no figure is made.");
    if (app.export_task) throw BadInput("Another export is still running.");
    ExportChoice& choice = app.export_choice;
    choice.file = path.string();
    if (choice.steps == figure::Steps::None) {
        app.when_settled = [path, format](App& a) {
            figure::Manifest manifest;
            write_file(path, figure_on_screen(a, format, manifest));
            a.tell(written_text({path}, manifest));
        };
        return;
    }
    choice.options.theme = app.style().theme;
    choice.options.timing = app.main.exhibit.timing_of(app.document.scene());
    app.notice = {};
    app.export_task = std::make_unique<Task>(
        app.export_worker, [scene = app.document.scene(), deck = app.document.deck(), choice, path](Control& control) {
            run::Runner runner(native::tools());  // the GPU belongs to the window's own worker
            figure::Manifest manifest;
            const auto files =
                cairo::export_deck(scene, deck, choice.steps, choice.options, path, runner, control, &manifest);
            return std::make_shared<std::string>(written_text(files, manifest));
        });
}

void copy_figure(App& app) {
    app.when_settled = [](App& a) {
        figure::Manifest manifest;
        const std::string png = figure_on_screen(a, cairo::Format::Png, manifest);
        if (copy_png(png)) return a.tell("The figure is on the clipboard. " + carried_text(manifest));
        const fs::path path = unused_file(a, "figure", "png");
        write_file(path, png);
        a.tell(fmt::format("The clipboard cannot take a picture here, so the figure is in {}. {}", path.string(),
                           carried_text(manifest)));
    };
    app.wake_in(0);
}

void save_screenshot(App& app, const render::Surface& surface) {
    const fs::path path = unused_file(app, "gridlens", "png");
    const figure::Carried carried = carried_by_screenshot(app);
    write_file(
        path, figure_file::encode_png(render::read_pixels(surface), surface.width, surface.height, carried.scene_text));
    app.tell(written_text({path}, {{carried.contents}}));
}

}  // namespace gridlens::ui
