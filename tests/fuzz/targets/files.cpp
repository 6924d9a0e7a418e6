// Scenes and their expressions, the figures that carry them, and capture files.
#include <algorithm>
#include <cmath>

#include <zlib.h>
#include "app/figure_file/carried.h"
#include "app/figure_file/png.h"
#include "app/native/open.h"
#include "app/native/tools.h"
#include "app/run/lessons.h"
#include "app/scene/prose.h"
#include "gpu/capture/format/file.h"
#include "gpu/capture/format/file_checks.h"
#include "gpu/capture/format/file_fields.h"
#include "gpu/capture/format/migrations.h"
#include "gpu/record/patched_store.h"
#include "gpu/sim/simulator.h"
#include "tests/fuzz/targets/checks.h"

namespace gridlens::fuzz {
namespace {

bool same_number(scene::Number a, scene::Number b) {
    const auto is_nan = [](scene::Number n) { return n.index() == 1 && std::isnan(std::get<double>(n)); };
    return a == b || (is_nan(a) && is_nan(b));
}

/// What `work` gives, where it may not be refused.
template <class Work>
auto surely(const char* property, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw std::logic_error(std::string(property) + ": " + error.what());
    }
}

/// The lessons' programs, by title. A changed scene runs with its lesson's, since nvcc takes too long.
std::shared_ptr<const ptx::Program> program_titled(const std::string& title) {
    static std::map<std::string, std::shared_ptr<const ptx::Program>> programs;
    const auto lesson = std::ranges::find(run::lessons(), title, &run::Lesson::title);
    if (lesson == run::lessons().end()) return nullptr;
    auto& program = programs[title];
    if (program) return program;
    const scene::Scene scene = native::open_scene(lesson->id);
    Control control;
    return program = native::tools().compiler.program(scene, initial_state(scene).setup.values, control);
}

void use_scene(const std::shared_ptr<const scene::Scene>& scene, const scene::State& state) {
    const auto outcome = std::make_shared<run::Outcome>(run::Outcome{scene, state.setup});
    outcome->source = run::source_of(*scene, native::tools());
    outcome->listing = listing_of(*scene, state.setup.values);
    scene->launch_list->grid_arithmetic(*scene, state.setup);
    const auto program = program_titled(scene->title);
    if (!program) return;
    outcome->plan = plan_of(*scene, state.setup, program);
    if (!make_quick(outcome->plan.job)) return;
    Control control;
    outcome->record = sim::run(outcome->job(), control);
    outcome->verdict = findings::verdict_of(outcome->job(), outcome->record);
    draw(outcome, state);
}

/// A PNG's chunks, with checksums that fit whatever they now hold.
std::string with_checksums(std::string_view png) {
    std::string whole(png.substr(0, figure_file::png_signature.size()));
    for (png.remove_prefix(whole.size()); png.size() >= 12;) {
        const std::size_t length = static_cast<u8>(png[2]) << 8 | static_cast<u8>(png[3]);
        const std::string_view chunk = png.substr(4, 4 + length);  // its type and its data
        const auto append = [&whole](u64 number) {
            for (const int shift : {24, 16, 8, 0}) whole += static_cast<char>(number >> shift);
        };
        append(chunk.size() - 4);
        whole += chunk;
        append(crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()));
        png.remove_prefix(std::min(png.size(), length + 12));
    }
    return whole;
}

std::string body_of(capture::Capture run) {
    capture::Archive archive;
    archive(run);
    return archive.bytes();
}

}  // namespace

void check_expression(std::string_view text) {
    if (text.starts_with('$')) return static_cast<void>(scene::parse_prose(text.substr(1), "prose"));
    if (text.starts_with('@')) return static_cast<void>(scene::parse_choices(text.substr(1), "choices"));
    const scene::Values values = {{"n", 1000}, {"bx", 32}, {"zero", 0}, {"m", -1}, {"big", ~u64{0} >> 1}};
    const scene::Expression expression = scene::parse_expression(std::string(text), "size");
    const scene::Number value = evaluate(expression, values);
    const std::string filled = substituted(expression, values);
    if (filled.size() > 900) return;
    surely("an expression with its values put in can be worked out", [&] {
        require(same_number(evaluate(scene::parse_expression(filled, "filled"), {}), value),
                "the arithmetic that is shown gives the value that is used");
    });
}

Seeds expression_seeds() {
    return {"(n + bx - 1) / bx",
            "min(n, 0x400u) * sizeof(unsigned int) % 010",
            "n > 3 && !zero || m <= 2 ? (int)(1.5e+2f / bx) : -~m",
            "(big >> 3 | 1 << 4) ^ max(n, true) & (size_t)(float)+m != 2",
            "$Its `n` is *only* {70 = threads.masked[n - 1]}, not {96} or {n + 1}.",
            "@64, 128, 200..n - 1"};
}

void check_scene(std::string_view bytes) {
    // That key would have it read any file of this computer's.
    std::string text(bytes);
    for (std::size_t at = 0; (at = text.find("source", at)) != std::string::npos;) text[at] = 'S';
    const auto scene = std::make_shared<const scene::Scene>(scene::parse_scene(text, "scene.toml", {}));
    const scene::Scene again = surely("a saved scene opens", [&scene] {
        return scene::parse_scene(scene_text(*scene, scene->deck), "scene.toml", {});
    });
    require(again.deck == scene->deck, "a saved scene keeps its pins");
    require(again.code == scene->code && again.headers == scene->headers, "a saved scene keeps its code");
    require(initial_state(again) == initial_state(*scene), "a saved scene keeps its sliders");
    if (scene->capture()) return;
    const std::size_t pin = whim_of(bytes) % (scene->deck.pins.size() + 1);
    use_scene(scene, pin == 0 ? scene->deck.current.state : scene->deck.pins[pin - 1].state);
}

Seeds scene_seeds() {
    Seeds seeds = {data_file("class_format_1.toml")};
    for (const run::Lesson& lesson : run::lessons()) {
        const scene::Scene whole = native::open_scene(lesson.id);
        // Without most of its steps, which would take most of the changes.
        scene::Deck deck = whole.deck;
        deck.pins.erase(deck.pins.begin(), deck.pins.end() - std::min<i64>(std::ssize(deck.pins), 1));
        seeds.push_back(scene_text(whole, deck));
    }
    return seeds;
}

void check_figure(std::string_view bytes) {
    if (bytes.empty()) return;
    const std::array<u32, 1> pixel = {0xFF000000};
    for (const std::string& file :
         {figure_file::encode_png(pixel, 1, 1, bytes), "<svg>" + figure_file::scene_element(bytes) + "</svg>"}) {
        require(surely("a figure opens", [&file] { return figure_file::carried_scene(file, "figure"); }) == bytes,
                "a figure gives back the text that it was given");
    }
    if (capture::is_capture_file(bytes)) return static_cast<void>(capture::read_capture(bytes, "run.glcap"));
    const bool mends = bytes.starts_with(figure_file::png_signature) && whim_of(bytes) % 4 != 0;
    figure_file::carried_scene(mends ? with_checksums(bytes) : std::string(bytes), "figure");
}

Seeds figure_seeds() {
    const std::array<u32, 1> pixel = {0x80000000};
    return {figure_file::encode_png(pixel, 1, 1, "title = 'a'"),
            "<?xml version='1.0'?>\n<svg>" + figure_file::scene_element("title = 'a'") + "</svg>\n",
            capture::file_bytes({.files = {{"a.cu", "int main() {}"}}})};
}

// The body is not packed. PTX and source have targets of their own, so here an empty text stands for the sample's.
void check_capture(std::string_view body) {
    const capture::Capture& sample = varied_capture();
    capture::Capture run;
    try {
        capture::Archive archive(body, capture::file_version);
        archive(run);
        const std::string written = body_of(run);
        capture::Capture again;
        capture::Archive(written, capture::file_version)(again);
        require(body_of(again) == written, "a saved capture reads back the same");

        if (!run.files.empty() && run.files[0].text.empty()) run.files[0].text = sample.files[0].text;
        for (capture::CodeUnit& unit : run.units) {
            if (run.code == std::vector<Seeds>{{""}}) unit.program = sample.units[0].program;
        }
        if (whim_of(body) % 4 == 0) run.host = nullptr;  // as in format 1
        complete(run);
        migrate(run, capture::file_version);
    } catch (const capture::Damaged&) {
        throw BadInput("The capture is damaged.");
    }
    use_capture(std::move(run), mix(whim_of(body)));
}

Seeds capture_seeds() {
    capture::Capture run = varied_capture();
    run.files[0].text.clear();
    run.code = {{""}};
    // Sentences would take most of the changes.
    run.checks = {"a"};
    run.not_checked.clear();
    for (capture::ProgramFinding& found : run.findings) found.finding.title = found.finding.message = "a";
    // The last launch's memory is then stored as changes.
    const auto last = std::make_shared<Job>(*run.launches[2].job);
    Buffer& buffer = last->buffers[0] = run.launches[1].job->buffers[0];
    overwrite(buffer.contents, 1, std::array{std::byte{7}}, 0);
    const auto set = std::make_shared<ByteSet>(*buffer.set);
    set->assign(2, 1, !set->has_any(2, 1));
    buffer.set = set;
    run.launches[2].job = last;
    return {body_of(run)};
}

}  // namespace gridlens::fuzz
