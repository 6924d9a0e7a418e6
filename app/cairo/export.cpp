#include "app/cairo/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cairo/fonts.h"
#include "app/cairo/painter.h"
#include "app/figure/carry.h"
#include "app/figure/pages.h"
#include "app/figure_file/carried.h"
#include "app/figure_file/gif.h"
#include "app/figure_file/png.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens::cairo {
namespace {

namespace fs = std::filesystem;
using namespace figure;

constexpr std::size_t largest_svg = 2'000'000;
/// More than this cannot be written in an SVG of that size, and keeps a PDF's page well below it.
constexpr u64 most_path_points = 150'000;

/// Level 0 is everything; at 1 cells lose their shapes; after that they merge, twice as far each time.
using Coarseness = int;
constexpr Coarseness coarsest = 8;

/// Raises `level` as far as a vector file needs.
PaintList paint_list_for(const FigurePage& page, const PageLayout& layout, Format format, const Options& options,
                         Coarseness& level) {
    const bool vector = format == Format::Svg || format == Format::Pdf;
    // A cell that is smaller than a pixel could be painted over.
    const float finest = vector ? 2 : std::max(2.0F, static_cast<float>(1.5 / layout.setup.zoom));
    for (;; ++level) {
        const float smallest_cell = finest * static_cast<float>(1 << std::max(level - 1, 0));
        PaintList list = paint_list_of(compose(page, layout, options, smallest_cell), options.theme,
                                       {vector, level > 0, options.transparent});
        if (!vector || level >= coarsest || point_count(list) <= most_path_points) return list;
    }
}

std::vector<u32> pixels_for(const FigurePage& page, const PageLayout& layout, const Options& options) {
    Coarseness level = 0;
    return pixels_of(paint_list_for(page, layout, Format::Png, options, level), layout.setup);
}

/// A PNG or an SVG.
std::string file_of(const FigurePage& page, const PageLayout& layout, Format format, const Options& options,
                    Carrier& carrier, Manifest* manifest) {
    const std::set<u32> lines = code_lines_of(page, layout, options);
    const auto [text, contents] = carrier.carried(page, {options.parts.caption, !lines.empty(), lines});
    if (manifest != nullptr) manifest->add(contents);
    if (format == Format::Png) {
        return figure_file::encode_png(pixels_for(page, layout, options), layout.setup.pixel_width(),
                                       layout.setup.pixel_height(), text);
    }
    Coarseness level = 0;
    for (const std::size_t most = largest_svg + figure_file::scene_element(text).size();; ++level) {
        std::string svg =
            svg_file(paint_list_for(page, layout, format, options, level), layout.setup, text, options.editable_text);
        if (svg.size() < most || level >= coarsest) return svg;
    }
}

/// A PDF or a GIF, while its pages are being added.
class PagedFile {
public:
    PagedFile(Format format, const std::string& title) {
        if (format == Format::Pdf) pdf_.emplace(title);
    }

    /// The cells of a PDF's page are at least as coarse as `level`.
    void add(const FigurePage& page, const PageLayout& layout, const Options& options, Coarseness level, bool is_last) {
        if (pdf_) return pdf_->add_page(paint_list_for(page, layout, Format::Pdf, options, level), layout.setup);
        if (!gif_) gif_.emplace(layout.setup.pixel_width(), layout.setup.pixel_height());
        // The last page stays longer, so that an audience sees where the animation starts again.
        gif_->add_frame(pixels_for(page, layout, options), options.seconds + (is_last ? 1.0F : 0.0F));
    }

    std::string finish(Manifest* manifest) {
        if (manifest != nullptr)
            manifest->add({pdf_ ? "nothing but its pages and the scene's title" : "nothing but its pictures"});
        return pdf_ ? pdf_->finish() : gif_->finish();
    }

private:
    std::optional<PdfFile> pdf_;
    std::optional<figure_file::GifFile> gif_;
};

PageLayout layout_alone(const FigurePage& page, const Options& options) {
    const PageSeries series = {[&](const auto& visit) { visit(page); },
                               page.beside.has_value(),
                               page.frame.stop || (page.beside && page.beside->stop),
                               {headline_of(page.slide, page.passage, *page.frame.outcome->scene)},
                               {page.passage}};
    return lay_out(series, options);
}

/// Thousands of shaped cells on each of hundreds of pages would make a PDF of a hundred megabytes.
Coarseness least_for_steps(const FigurePage& first, const PageLayout& layout, const Options& options,
                           std::size_t pages) {
    constexpr u64 heavy_page = 20'000, heavy_file = 3'000'000;
    Coarseness level = 0;
    const u64 points = point_count(paint_list_for(first, layout, Format::Pdf, options, level));
    return points > heavy_page && points * pages > heavy_file ? std::max(level, 1) : level;
}

fs::path numbered(fs::path path, std::size_t number, std::size_t count) {
    return path.replace_filename(
        fmt::format("{}-{:0{}}{}", path.stem().string(), number, count < 1000 ? 3 : 4, path.extension().string()));
}

}  // namespace

Format format_of(const fs::path& path) {
    const std::string extension = lowered(path.extension().string());
    for (std::size_t i = 0; i < format_words.size(); ++i) {
        if (extension == fmt::format(".{}", format_words.at(i))) return static_cast<Format>(i);
    }
    throw BadInput(fmt::format("a figure's name must end in .png, .svg, .pdf or .gif, and {} does not", path.string()));
}

void check_options(Format format, const Options& options) {
    check_size(options);
    if (format == Format::Gif && options.transparent)
        throw BadInput("a GIF cannot have a clear background, because text has soft edges; use a PNG or an SVG");
}

Preview preview_of(const FigurePage& page, Options options, u32 most_width, u32 most_height) {
    options.measure = text_width;
    PageLayout layout = layout_alone(page, options);
    // The marks are those of the real size, so that the same cells merge.
    Coarseness level = 0;
    const PaintList list = paint_list_for(page, layout, Format::Png, options, level);
    PageSetup& setup = layout.setup;
    setup.zoom = std::min(most_width / double{setup.width}, most_height / double{setup.height});
    setup.zoom = std::max(setup.zoom, 1 / double{std::min(setup.width, setup.height)});
    return {setup.pixel_width(), setup.pixel_height(), pixels_of(list, setup), layout.points};
}

std::string render(const FigurePage& page, const scene::Deck& deck, Format format, Options options,
                   Manifest* manifest) {
    check_options(format, options);
    options.measure = text_width;
    const PageLayout layout = layout_alone(page, options);
    if (holds_pages(format)) {
        PagedFile file(format, page.frame.outcome->scene->title);
        file.add(page, layout, options, 0, true);
        return file.finish(manifest);
    }
    Control control;
    Carrier carrier(options.carry, deck, control);
    return file_of(page, layout, format, options, carrier, manifest);
}

std::vector<fs::path> export_deck(const std::shared_ptr<const scene::Scene>& scene, const scene::Deck& deck,
                                  const Sequence& sequence, Options options, const fs::path& path, run::Runner& runner,
                                  Control& control, Manifest* manifest, std::vector<native::OutputFile> other_outputs) {
    const Format format = format_of(path);
    check_options(format, options);
    // The frames of a GIF have one size, and pins have layouts of their own.
    if (format == Format::Gif && sequence.steps == Steps::Lesson) options.tight = false;
    options.measure = text_width;
    FigurePages pages(scene, deck, sequence, runner, control, options.timing);
    const bool one_file = sequence.is_single() || holds_pages(format);
    std::vector<fs::path> files(one_file ? 1 : pages.size(), path);
    for (std::size_t i = 0; !one_file && i < files.size(); ++i)
        files[i] = numbered(path, sequence.first + i, sequence.first + files.size() - 1);
    for (const fs::path& file : files) other_outputs.push_back({file, native::FileKind::Figure});
    native::check_outputs(other_outputs, native::scene_files(*scene));

    std::vector<std::shared_ptr<const PageLayout>> layouts(pages.size());
    PagedFile paged(format, scene->title);
    Carrier carrier(options.carry, deck, control);
    Coarseness least = 0;
    for (std::size_t number = 0; number < pages.size(); ++number) {
        if (!layouts[number]) {
            const std::vector<std::size_t> alike = pages.laid_out_with(number);
            const auto layout = std::make_shared<const PageLayout>(lay_out(pages.series(alike), options));
            for (const std::size_t other : alike) layouts[other] = layout;
        }
        const PageLayout& layout = *layouts[number];
        const FigurePage page = pages.page(number);
        if (holds_pages(format)) {
            if (format == Format::Pdf && number == 0 && pages.size() > 1 && sequence.steps != Steps::Lesson)
                least = least_for_steps(page, layout, options, pages.size());
            paged.add(page, layout, options, least, number + 1 == pages.size());
        } else {
            write_file(files[number], file_of(page, layout, format, options, carrier, manifest));
        }
        control.set_progress(static_cast<float>(number + 1) / static_cast<float>(pages.size()));
    }
    if (!holds_pages(format)) return files;
    control.throw_if_cancelled();
    write_file(path, paged.finish(manifest));
    return files;
}

}  // namespace gridlens::cairo
