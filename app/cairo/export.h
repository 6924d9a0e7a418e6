// Figures as PNG, SVG, PDF or GIF files. They need no display, and the same input always gives the same bytes.
#pragma once

#include <filesystem>

#include "app/figure/figure.h"
#include "app/native/outputs.h"
#include "app/run/runner.h"

namespace gridlens::cairo {

enum class Format : u8 { Png, Svg, Pdf, Gif };
inline constexpr std::array<std::string_view, 4> format_words = {"png", "svg", "pdf", "gif"};

/// Whether one file of the format holds all the pages.
constexpr bool holds_pages(Format format) { return format == Format::Pdf || format == Format::Gif; }

/// By the file's extension. Throws BadInput for any other.
Format format_of(const std::filesystem::path& path);

/// Throws BadInput or Unsupported for options that the format cannot follow.
void check_options(Format format, const figure::Options& options);

struct Preview {
    u32 width = 0, height = 0;
    std::vector<u32> pixels;  ///< as pixels_of() gives them
    float points = 0;         ///< the size that the page's words came out in
};

/// The page as render() would draw it, scaled down to fit in `most_width` by `most_height` pixels.
Preview preview_of(const figure::FigurePage& page, figure::Options options, u32 most_width, u32 most_height);

/// One page, as the bytes of a file. Under Carry::All the file carries `deck`, with the page's slide as the current
/// one. `manifest`, if there is one, is told what the file carries.
std::string render(const figure::FigurePage& page, const scene::Deck& deck, Format format, figure::Options options,
                   figure::Manifest* manifest = nullptr);

/// Runs the deck's current slide, or a sequence, and writes one file; or, for a sequence as PNG or SVG, numbered files.
/// Gives the files written. A failure leaves every old file whole. No file is written unless check_outputs() accepts
/// them all, together with the caller's `other_outputs`.
std::vector<std::filesystem::path> export_deck(const std::shared_ptr<const scene::Scene>& scene,
                                               const scene::Deck& deck, const figure::Sequence& sequence,
                                               figure::Options options, const std::filesystem::path& path,
                                               run::Runner& runner, Control& control,
                                               figure::Manifest* manifest = nullptr,
                                               std::vector<native::OutputFile> other_outputs = {});

}  // namespace gridlens::cairo
