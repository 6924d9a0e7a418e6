// gridlens figure
#include <fmt/format.h>

#include <algorithm>

#include "app/cairo/export.h"
#include "app/cli/options.h"
#include "app/figure/figure.h"
#include "gpu/base/utf8.h"

namespace gridlens::cli {
namespace {

struct FigureOptions {
    native::SceneChoice scene;
    native::EngineChoice engine = native::EngineChoice::Cpu;  ///< whose result is the same on every machine
    std::string file;
    std::string size;    ///< "WxH", or empty
    std::string aspect;  ///< empty for 16:9, or for tight with `bare`
    figure::Steps steps = figure::Steps::None;
    std::string slider, range;       ///< may be empty
    std::vector<std::string> parts;  ///< empty for all
    std::optional<std::string> caption;
    picture::ThemeKind theme = picture::ThemeKind::Light;
    figure::Carry carry = figure::Carry::Shown;
    bool colour_blind = false, transparent = false, bare = false, editable_text = false;
    float points = figure::slide_points, seconds = 1;
};

figure::Options look_of(const FigureOptions& given) {
    figure::Options options = {.tight = given.aspect == "tight" || (given.aspect.empty() && given.bare),
                               .transparent = given.transparent,
                               .editable_text = given.editable_text,
                               .points = given.points,
                               .seconds = given.seconds};
    options.carry = given.carry;
    if (given.scene.asks_to_measure()) options.timing = views::Timing::Asked;
    if (given.aspect == "4:3") options.width = options.height / 3 * 4;
    if (!given.size.empty()) std::tie(options.width, options.height) = parse_size("--size", given.size);
    const auto has = [&](std::string_view part) {
        return given.parts.empty() || std::ranges::find(given.parts, part) != given.parts.end();
    };
    options.parts = {has("threads"), has("memory"), has("code"), has("arithmetic"), has("legend"), has("caption")};
    options.parts.named = !given.parts.empty();
    options.theme = picture::theme_of(given.theme, given.colour_blind);
    if (!given.bare) return options;
    if (!options.parts.threads && !options.parts.memory)
        throw BadInput("--bare draws only the picture, so --parts must have threads or memory");
    return figure::bare_options(options);
}

figure::Sequence sequence_of(const FigureOptions& given, const scene::Scene& scene) {
    figure::Sequence sequence = given.steps;
    if (!given.slider.empty()) sequence = figure::slider_sequence(scene, scene.deck.current.state.setup, given.slider);
    if (given.range.empty()) return sequence;
    if (sequence.is_single())
        throw BadInput("--range chooses among the pages of --steps or --slider, so give one of those");
    figure::keep_range(sequence, given.range);
    return sequence;
}

std::string export_text(const std::vector<std::filesystem::path>& files, const figure::Manifest& manifest) {
    std::string text = files.size() == 1 ? fmt::format("Wrote {}\n", files[0].string())
                                         : fmt::format("Wrote {} files, {} to {}\n", files.size(),
                                                       files.front().string(), files.back().string());
    text += manifest.text();
    if (const auto enough = manifest.enough()) {
        text += fmt::format(" To open a figure like this as a scene, make it with --carry {}.",
                            figure::carry_words.at(static_cast<std::size_t>(*enough)));
    }
    return text + '\n';
}

/// CLI::Range would let "nan" pass.
CLI::Validator number_between(float least, float most) {
    const auto complaint = [=](const std::string& text) {
        const float number = std::strtof(text.c_str(), nullptr);
        return number >= least && number <= most ? ""
                                                 : fmt::format("it must be from {} to {}, not {}", least, most, text);
    };
    return {complaint, ""};
}

void add_figure_options(Parser& parser, FigureOptions& options) {
    parser.add_option("scene", options.scene.name, scene_help)->required();
    parser.add_option("-o,--output", options.file, "The .png, .svg, .pdf or .gif file to write")
        ->type_name("FILE")
        ->required();
    add_scene_options(parser, options.scene, options.engine);
    add_view_options(parser, options.scene);
    parser.add_option("--size", options.size, "In pixels, up to 8192 a side")->type_name("WxH");
    parser.add_option("--aspect", options.aspect, "The figure's shape")->check(one_of({"16:9", "4:3", "tight"}));
    add_word_option(parser, "--steps", options.steps, figure::steps_words,
                    "A page for each step, or with lesson for each pin", figure::Steps::Launch);
    parser.add_option("--slider", options.slider, "A page for each of these values of a slider, or for all of them")
        ->type_name("NAME[=A..B,C]")
        ->excludes("--steps");
    parser.add_option("--range", options.range, "Only these of the pages, counted from 1")->type_name("FIRST..LAST");
    parser.add_option("--seconds", options.seconds, "How long a GIF shows each page")
        ->type_name("S")
        ->check(number_between(figure::fewest_seconds, figure::most_seconds));
    parser.add_option("--parts", options.parts, "What to draw, with commas between")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(one_of({"threads", "memory", "code", "arithmetic", "legend", "caption"}));
    parser.add_flag("--bare", options.bare, "Draw only the picture, cut to its size, for a slide of your own");
    parser
        .add_option("--text-size", options.points,
                    "Of words, in points on a slide; 18 by default. Smaller text leaves room for more")
        ->type_name("PT")
        ->check(number_between(figure::fewest_points, figure::most_points));
    parser.add_flag("--editable-text", options.editable_text,
                    "Give an SVG text that can be edited, in place of outlines");
    parser.add_option("--caption", options.caption, "In place of the scene's caption");
    add_word_option(parser, "--carry", options.carry, figure::carry_words,
                    "How much of the scene a PNG or an SVG holds, so that it can be opened; shown by default");
    add_word_option(parser, "--theme", options.theme, picture::theme_words, "The colours");
    parser.add_flag("--colour-blind", options.colour_blind, "Use the colour-blind-safe hues");
    parser.add_flag("--transparent", options.transparent, "Leave the background clear");
}

int export_figure(const FigureOptions& options, Invocation& call) {
    const figure::Options look = look_of(options);
    // Numbered pages are checked by the export, once it knows how many there are.
    const std::vector<native::OutputFile> report = call.outputs;
    const cairo::Format format = cairo::format_of(options.file);
    if (options.editable_text && format != cairo::Format::Svg)
        throw BadInput("--editable-text is for an SVG, so the output's name must end in .svg");
    if ((options.steps == figure::Steps::None && options.slider.empty()) || cairo::holds_pages(format))
        call.add_output(options.file, native::FileKind::Figure);
    const auto scene = call.open(options.scene);
    scene::Deck deck = scene->deck;
    if (options.caption) deck.current.caption = normalized_text(*options.caption);
    if (scene::teaches(deck.current)) {
        scene::parse_prose(deck.current.caption, "--caption");
        if (options.scene.pin && options.steps == figure::Steps::Lesson) deck.pins = {deck.current};
    }

    Control& control = call.begin_running(*scene);
    const auto runner = native::make_runner(options.engine);
    const scene::State& state = deck.current.state;
    if (options.scene.selects_thread()) native::check_thread(options.scene, runner->plan(scene, state.setup, control));
    figure::Manifest manifest;
    const auto written = cairo::export_deck(scene, deck, sequence_of(options, *scene), look, options.file, *runner,
                                            control, &manifest, report);
    call.give(export_text(written, manifest), {{"files", written}, {"carries", manifest.text()}});
    return 0;
}

}  // namespace

Action add_figure(Parser& parser) { return action_of(parser, add_figure_options, export_figure); }

}  // namespace gridlens::cli
