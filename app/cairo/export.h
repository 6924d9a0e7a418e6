// Figures as PNG, SVG or PDF files. They need no display, and the same input always gives the same bytes.
#pragma once

#include <filesystem>

#include "app/figure/figure.h"
#include "app/native/outputs.h"
#include "app/run/runner.h"

namespace gridlens::cairo {

enum class Format : u8 { Png, Svg, Pdf };
inline constexpr std::array<std::string_view, 3> format_words = {"png", "svg", "pdf"};

/// By the file's extension. Throws BadInput for any other.
Format format_of(const std::filesystem::path& path);

/// One page, as the bytes of a file. Under Carry::All the file carries `deck`, with the page's slide as the current
/// one. `manifest`, if there is one, is told what the file carries.
std::string render(const figure::FigurePage& page, const scene::Deck& deck, Format format, figure::Options options,
                   figure::Manifest* manifest = nullptr);

/// Runs the deck's current slide, or its steps, and writes one file; or, for steps as PNG or SVG, numbered files.
/// Gives the files written. A failure leaves every old file whole. No file is written unless check_outputs() accepts
/// them all, together with the caller's `other_outputs`.
std::vector<std::filesystem::path> export_deck(const std::shared_ptr<const scene::Scene>& scene,
                                               const scene::Deck& deck, figure::Steps steps, figure::Options options,
                                               const std::filesystem::path& path, run::Runner& runner, Control& control,
                                               figure::Manifest* manifest = nullptr,
                                               std::vector<native::OutputFile> other_outputs = {});

}  // namespace gridlens::cairo
