// Figures: pictures composed for a slide, as PNG, SVG or PDF. They need no display, and the same input always gives
// the same bytes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/course/telling.h"
#include "app/figure/manifest.h"
#include "app/native/outputs.h"
#include "app/picture/theme.h"
#include "app/run/frame.h"
#include "app/views/exhibit.h"

namespace gridlens::figure {

enum class Format : u8 { Png, Svg, Pdf };
inline constexpr std::array<std::string_view, 3> format_words = {"png", "svg", "pdf"};

/// A page for each stop of the timeline at that grain, or for each pin.
enum class Steps : u8 { None, Launch, Block, Warp, Line, Lesson };
inline constexpr std::array<std::string_view, 6> steps_words = {"none", "launch", "block", "warp", "line", "lesson"};

struct Parts {
    bool threads = true, memory = true, code = true, arithmetic = true, legend = true, caption = true;
};

inline constexpr u32 largest_side = 8192, smallest_width = 320, smallest_height = 180;
inline constexpr std::size_t most_pages = 2000;

struct Options {
    u32 width = 1920, height = 1080;
    bool tight = false;  ///< cut down to what is drawn, so the size is an upper bound
    bool transparent = false;
    Parts parts;
    picture::Theme theme = picture::theme_of(picture::ThemeKind::Light);
    Carry carry = Carry::Shown;
    views::Timing timing = views::Timing::Unasked;
};

struct Page {
    scene::Slide slide;  ///< for its caption, and to be carried in a PNG or an SVG
    run::Frame frame;
    std::optional<run::Frame> beside;
    std::shared_ptr<const views::Exhibit> exhibit, exhibit_beside;  ///< where their subject is a hardware view
    course::Passage passage;                                        ///< of a lesson's step

    const views::Exhibit* exhibit_of(const run::Frame& side) const {
        return (&side == &frame ? exhibit : exhibit_beside).get();
    }
};

/// By the file's extension. Throws BadInput for any other.
Format format_of(const std::filesystem::path& path);

/// One page, as the bytes of a file. Under Carry::All it carries `deck`, with the page's slide as the current one.
/// `manifest`, if there is one, is told what it carries.
std::string render(const Page& page, const scene::Deck& deck, Format format, const Options& options,
                   Manifest* manifest = nullptr);

/// Runs the deck's current slide, or its steps, and writes one file; or, for steps as PNG or SVG, numbered files.
/// Gives the files written. A failure leaves every old file whole. No file is written unless check_outputs() accepts
/// them all, together with the caller's `other_outputs`.
std::vector<std::filesystem::path> export_deck(const std::shared_ptr<const scene::Scene>& scene,
                                               const scene::Deck& deck, Steps steps, const Options& options,
                                               const std::filesystem::path& path, run::Runner& runner, Control& control,
                                               Manifest* manifest = nullptr,
                                               std::vector<native::OutputFile> other_outputs = {});

}  // namespace gridlens::figure
