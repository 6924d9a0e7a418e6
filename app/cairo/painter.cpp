#include "app/cairo/painter.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>

#include "app/cairo/fonts.h"
#include "app/cairo/svg_text.h"
#include "app/figure_file/carried.h"
#include "app/resources/resources.h"
#include "gpu/base/error.h"
#include "gpu/base/utf8.h"

namespace gridlens::cairo {
namespace {

using namespace figure;
using namespace picture;

// Cairo has a name only for the other direction.
// NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization)
constexpr cairo_text_cluster_flags_t left_to_right = {};

void check(cairo_status_t status) {
    if (status == CAIRO_STATUS_NO_MEMORY) throw std::bad_alloc();
    if (status != CAIRO_STATUS_SUCCESS)
        throw Error(fmt::format("Cairo could not paint the figure: {}", cairo_status_to_string(status)));
}

cairo_status_t append(void* bytes, const unsigned char* data, unsigned size) {
    try {
        static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), size);
    } catch (const std::bad_alloc&) {
        return CAIRO_STATUS_NO_MEMORY;
    }
    return CAIRO_STATUS_SUCCESS;
}

struct Painter {
    cairo_t* cairo;
    double zoom;
    bool raster;

    void use(Colour colour) const {
        cairo_set_source_rgba(cairo, colour.r / 255.0, colour.g / 255.0, colour.b / 255.0, colour.a / 255.0);
    }

    void trace(const Rect& rect, double radius) const {
        radius = std::min<double>(radius, std::min(rect.width(), rect.height()) / 2);
        if (radius <= 0) return cairo_rectangle(cairo, rect.left, rect.top, rect.width(), rect.height());
        constexpr double quarter = std::numbers::pi / 2;
        cairo_new_sub_path(cairo);
        cairo_arc(cairo, rect.right - radius, rect.top + radius, radius, -quarter, 0);
        cairo_arc(cairo, rect.right - radius, rect.bottom - radius, radius, 0, quarter);
        cairo_arc(cairo, rect.left + radius, rect.bottom - radius, radius, quarter, 2 * quarter);
        cairo_arc(cairo, rect.left + radius, rect.top + radius, radius, 2 * quarter, 3 * quarter);
        cairo_close_path(cairo);
    }

    /// In a raster, a side of less than `widest` pixels covers whole ones, and at least one.
    void trace_crisp(const Rect& rect, double widest) const {
        const auto span = [&](double from, double to) {
            if (!raster || (to - from) * zoom >= widest) return std::pair(from, to - from);
            const double first = std::round(from * zoom);
            return std::pair(first / zoom, std::max(std::round(to * zoom) - first, 1.0) / zoom);
        };
        const auto [left, width] = span(rect.left, rect.right);
        const auto [top, height] = span(rect.top, rect.bottom);
        cairo_rectangle(cairo, left, top, width, height);
    }

    void operator()(const Batch& batch) const {
        for (const Rect& rect : batch.rects) batch.crisp ? trace_crisp(rect, 3) : trace(rect, batch.radius);
        for (const auto& line : batch.lines) {
            cairo_new_sub_path(cairo);
            for (const Point point : line) cairo_line_to(cairo, point.x, point.y);
            if (batch.fill.a != 0) cairo_close_path(cairo);
        }
        if (batch.fill.a != 0) {
            use(batch.fill);
            cairo_fill_preserve(cairo);
        }
        if (batch.stroke.a != 0) {
            use(batch.stroke);
            cairo_set_line_width(cairo, batch.line);
            cairo_stroke_preserve(cairo);
        }
        cairo_new_path(cairo);
    }

    /// The characters go along with their glyphs, so that a PDF can be searched.
    void operator()(const Text& text) const {
        use(text.colour);
        cairo_set_font_size(cairo, text.size);
        const std::vector<resources::Glyph> glyphs = glyphs_of(text.text, text.font);
        double x = text.at.x;
        for (auto glyph = glyphs.begin(); glyph != glyphs.end();) {
            const u32 face = glyph->face;
            std::vector<cairo_glyph_t> placed;
            std::vector<cairo_text_cluster_t> clusters;
            std::string characters;
            for (; glyph != glyphs.end() && glyph->face == face; ++glyph) {
                const std::string character = encode_utf8(glyph->character);
                placed.push_back({glyph->index, x, text.at.y});
                clusters.push_back({static_cast<int>(character.size()), 1});
                characters += character;
                x += glyph->advance * text.size;
            }
            const int count = static_cast<int>(placed.size());
            cairo_set_font_face(cairo, font_face(face));
            cairo_show_text_glyphs(cairo, characters.data(), static_cast<int>(characters.size()), placed.data(), count,
                                   clusters.data(), count, left_to_right);
        }
    }

    /// A vector file gets a pixel for each unit and not for each cell, because many viewers blur what they enlarge.
    void operator()(const ColourField& field) const {
        const auto density = static_cast<float>(raster ? zoom : 1);
        const Rect area = field.pixel_rect(density);
        if (area.empty()) return;
        const std::vector<u32> pixels = field.pixels(density, {});
        const OwnedSurface image(cairo_image_surface_create(CAIRO_FORMAT_ARGB32, static_cast<int>(area.width()),
                                                            static_cast<int>(area.height())),
                                 cairo_surface_destroy);
        check(cairo_surface_status(image.get()));
        std::memcpy(cairo_image_surface_get_data(image.get()), pixels.data(), pixels.size() * sizeof(u32));
        cairo_surface_mark_dirty(image.get());
        cairo_save(cairo);
        cairo_scale(cairo, 1 / static_cast<double>(density), 1 / static_cast<double>(density));
        cairo_set_source_surface(cairo, image.get(), area.left, area.top);
        cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
        cairo_paint(cairo);
        cairo_restore(cairo);
    }

    void operator()(const Clip& clip) const {
        cairo_save(cairo);
        trace_crisp(clip.rect, std::numeric_limits<double>::infinity());
        cairo_clip(cairo);
    }

    void operator()(const Unclip& /*unused*/) const { cairo_restore(cairo); }
};

void paint(cairo_surface_t* surface, const PaintList& list, Colour background, double zoom) {
    const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> context(cairo_create(surface), cairo_destroy);
    cairo_t* cairo = context.get();
    const Painter painter = {cairo, zoom, cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE};
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_color_mode(options, CAIRO_COLOR_MODE_NO_COLOR);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    if (background.a != 0) {
        painter.use(background);
        cairo_paint(cairo);
    }
    cairo_scale(cairo, zoom, zoom);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    for (const PaintItem& layer : list) std::visit(painter, layer);
    check(cairo_status(cairo));
}

}  // namespace

std::vector<u32> pixels_of(const PaintList& list, const PageSetup& setup) {
    const u32 width = setup.pixel_width(), height = setup.pixel_height();
    std::vector<u32> pixels(std::size_t{width} * height);
    const OwnedSurface surface(cairo_image_surface_create_for_data(
                                   reinterpret_cast<unsigned char*>(pixels.data()), CAIRO_FORMAT_ARGB32,
                                   static_cast<int>(width), static_cast<int>(height), static_cast<int>(width * 4)),
                               cairo_surface_destroy);
    paint(surface.get(), list, setup.background, setup.zoom);
    cairo_surface_flush(surface.get());
    return pixels;
}

// An SVG is painted in units, whose numbers are short, and only the root element knows the size in pixels.
std::string svg_file(const PaintList& list, const PageSetup& setup, std::string_view scene_text, bool editable_text) {
    if (editable_text) {
        PaintList shapes = list;
        std::erase_if(shapes, [](const PaintItem& item) { return std::holds_alternative<Text>(item); });
        std::string file = svg_file(shapes, setup, scene_text);
        return file.insert(file.rfind("</svg>"), svg_text_group(list));
    }
    std::string bytes;
    const OwnedSurface surface(cairo_svg_surface_create_for_stream(append, &bytes, setup.width, setup.height),
                               cairo_surface_destroy);
    paint(surface.get(), list, setup.background, 1);
    cairo_surface_finish(surface.get());
    check(cairo_surface_status(surface.get()));
    const std::size_t root = bytes.find("<svg"), body = bytes.find('\n', root) + 1;
    return bytes.replace(root, body - root,
                         fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" )"
                                     R"(xmlns:xlink="http://www.w3.org/1999/xlink" )"
                                     R"(width="{}" height="{}" viewBox="0 0 {} {}">{}{})",
                                     setup.pixel_width(), setup.pixel_height(), setup.width, setup.height, '\n',
                                     scene_text.empty() ? "" : figure_file::scene_element(scene_text)));
}

Icon icon() {
    std::string_view png = resources::files().at("assets/icon.png");
    const auto read = [](void* from, unsigned char* to, unsigned count) {
        auto& rest = *static_cast<std::string_view*>(from);
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), count));
        return CAIRO_STATUS_SUCCESS;
    };
    const OwnedSurface image(cairo_image_surface_create_from_png_stream(read, &png), cairo_surface_destroy);
    Icon result = {cairo_image_surface_get_width(image.get()), cairo_image_surface_get_height(image.get())};
    const u8* bgra = cairo_image_surface_get_data(image.get());
    for (int pixel = 0; pixel < result.width * result.height; ++pixel, bgra += 4)
        result.rgba.insert(result.rgba.end(), {bgra[2], bgra[1], bgra[0], bgra[3]});
    return result;
}

PdfFile::PdfFile(const std::string& title)
    : surface_(cairo_pdf_surface_create_for_stream(append, &bytes_, 1, 1), cairo_surface_destroy) {
    cairo_pdf_surface_restrict_to_version(surface_.get(), CAIRO_PDF_VERSION_1_4);  // any LaTeX can include it
    cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_TITLE, title.c_str());
    cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_CREATOR, "Gridlens");
    cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_CREATE_DATE, "");  // or else it is now
}

void PdfFile::add_page(const PaintList& list, const PageSetup& setup) {
    cairo_pdf_surface_set_size(surface_.get(), setup.pixel_width() / 2.0, setup.pixel_height() / 2.0);
    paint(surface_.get(), list, setup.background, setup.zoom / 2);
    cairo_surface_show_page(surface_.get());
}

std::string PdfFile::finish() {
    cairo_surface_finish(surface_.get());
    check(cairo_surface_status(surface_.get()));
    return std::move(bytes_);
}

}  // namespace gridlens::cairo
