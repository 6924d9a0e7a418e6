#include "app/cairo/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cairo/fonts.h"
#include "app/cairo/painter.h"
#include "app/figure/carry.h"
#include "app/figure/pages.h"
#include "app/figure_file/carried.h"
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
    const bool vector = format != Format::Png;
    // A cell that is smaller than a pixel could be painted over.
    const float finest = vector ? 2 : std::max(2.0F, static_cast<float>(1.5 / layout.setup.zoom));
    for (;; ++level) {
        const float smallest_cell = finest * static_cast<float>(1 << std::max(level - 1, 0));
        PaintList list = paint_list_of(compose(page, layout, options, smallest_cell), options.theme,
                                       {vector, level > 0, options.transparent});
        if (!vector || level >= coarsest || point_count(list) <= most_path_points) return list;
    }
}

/// A PNG or an SVG.
std::string file_of(const FigurePage& page, const PageLayout& layout, Format format, const Options& options,
                    Carrier& carrier, Manifest* manifest) {
    const std::set<u32> lines = code_lines_of(page, layout, options);
    const auto [text, contents] = carrier.carried(page, {options.parts.caption, !lines.empty(), lines});
    if (manifest != nullptr) manifest->add(contents);
    Coarseness level = 0;
    if (format == Format::Png) {
        const std::vector<u32> pixels = pixels_of(paint_list_for(page, layout, format, options, level), layout.setup);
        return figure_file::encode_png(pixels, layout.setup.pixel_width(), layout.setup.pixel_height(), text);
    }
    for (const std::size_t most = largest_svg + figure_file::scene_element(text).size();; ++level) {
        std::string svg = svg_file(paint_list_for(page, layout, format, options, level), layout.setup, text);
        if (svg.size() < most || level >= coarsest) return svg;
    }
}

std::string finished(PdfFile& pdf, Manifest* manifest) {
    if (manifest != nullptr) manifest->add({"nothing but its pages and the scene's title"});
    return pdf.finish();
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
    throw BadInput(fmt::format("a figure's name must end in .png, .svg or .pdf, and {} does not", path.string()));
}

std::string render(const FigurePage& page, const scene::Deck& deck, Format format, Options options,
                   Manifest* manifest) {
    options.measure = text_width;
    const PageSeries series = {[&](const auto& visit) { visit(page); },
                               page.beside.has_value(),
                               page.frame.stop || (page.beside && page.beside->stop),
                               {headline_of(page.slide, page.passage, *page.frame.outcome->scene)},
                               {page.passage}};
    const PageLayout layout = lay_out(series, options);
    if (format == Format::Pdf) {
        PdfFile pdf(page.frame.outcome->scene->title);
        Coarseness level = 0;
        pdf.add_page(paint_list_for(page, layout, format, options, level), layout.setup);
        return finished(pdf, manifest);
    }
    Control control;
    Carrier carrier(options.carry, deck, control);
    return file_of(page, layout, format, options, carrier, manifest);
}

std::vector<fs::path> export_deck(const std::shared_ptr<const scene::Scene>& scene, const scene::Deck& deck,
                                  Steps steps, Options options, const fs::path& path, run::Runner& runner,
                                  Control& control, Manifest* manifest, std::vector<native::OutputFile> other_outputs) {
    const Format format = format_of(path);
    check_size(options);
    options.measure = text_width;
    FigurePages pages(scene, deck, steps, runner, control, options.timing);
    const bool one_file = steps == Steps::None || format == Format::Pdf;
    std::vector<fs::path> files(one_file ? 1 : pages.size(), path);
    for (std::size_t i = 0; !one_file && i < files.size(); ++i) files[i] = numbered(path, i + 1, files.size());
    for (const fs::path& file : files) other_outputs.push_back({file, native::FileKind::Figure});
    native::check_outputs(other_outputs, native::scene_files(*scene));

    std::vector<std::shared_ptr<const PageLayout>> layouts(pages.size());
    PdfFile pdf(scene->title);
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
        if (format == Format::Pdf) {
            if (number == 0 && pages.size() > 1 && steps != Steps::Lesson)
                least = least_for_steps(page, layout, options, pages.size());
            Coarseness level = least;
            pdf.add_page(paint_list_for(page, layout, format, options, level), layout.setup);
        } else {
            write_file(files[number], file_of(page, layout, format, options, carrier, manifest));
        }
        control.set_progress(static_cast<float>(number + 1) / static_cast<float>(pages.size()));
    }
    if (format != Format::Pdf) return files;
    control.throw_if_cancelled();
    write_file(path, finished(pdf, manifest));
    return files;
}

}  // namespace gridlens::cairo
