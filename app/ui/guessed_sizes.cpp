#include "app/ui/guessed_sizes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "app/run/growth.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

constexpr float size_row = 28, size_gap = 5;

void state_size(App& app, std::size_t buffer, const std::string& text) {
    scene::Draft draft = scene::draft_of(app.scene());
    draft.buffers.at(buffer).shape = scene::split_expressions(text);
    draft.buffers.at(buffer).guessed = false;
    if (const auto problem = guess::problem_in(draft, app.scene(), nullptr)) {
        throw BadInput(fmt::format("The size of {} is not set: {}", draft.buffers[buffer].name,
                                   problem->text.substr(0, problem->text.find('\n'))));
    }
    app.document.revise(guess::with_setup(app.scene(), draft));
    app.notice = {};
}

void draw_size_field(App& app, Rect row, const scene::BufferSpec& buffer, std::size_t number, float name_width) {
    std::vector<std::string> sides;
    std::ranges::transform(buffer.shape, std::back_inserter(sides), &scene::Expression::text);
    const std::string guess = fmt::format("{}", fmt::join(sides, ", "));
    GuessedSizes::Field& field = app.guessed_sizes.fields[buffer.name];
    if (field.guess != guess) field = {guess, guess};

    label(app, row.cut_left(name_width), {buffer.name, picture::Font::Code, app.style().theme.ink}, 13);
    const Rect set = row.cut_right(button_width(app, "Set"));
    row.cut_right(app.style().px(size_gap));
    if (app.entries.first == app.entries.drawn) ++app.entries.first;  // Tab goes to the sliders first
    const bool entered = text_entry(app, "The size of " + buffer.name, row, field.text);
    const std::string tip = fmt::format("State that {} has this size (Enter)", buffer.name);
    if (button(app, set, "Set", tip) || entered) attempt(app, [&](App& a) { state_size(a, number, field.text); });
}

}  // namespace

void draw_guessed_sizes(App& app, const Rect& card, Rect& area) {
    if (app.outcome()->verdict.level() != findings::Level::Guessed || app.main.live.stale()) return;
    GuessedSizes& sizes = app.guessed_sizes;
    if (sizes.identity != app.document.identity()) sizes = {.identity = app.document.identity()};
    const picture::Style& style = app.style();
    const std::shared_ptr<const scene::Scene> scene = app.document.scene();  // stating a size replaces it
    const std::vector<std::size_t> guessed = run::guessed_buffers(*scene);
    if (guessed.empty()) return;

    const float pad = std::round(style.px(11)), row = std::round(style.px(size_row)),
                gap = std::round(style.px(size_gap));
    picture::Drawing words;
    const std::string request = fmt::format("State the size that your host code gives {}, such as `n` or `rows, cols`:",
                                            guessed.size() == 1 ? "it" : "each");
    const float words_height =
        flow(words, style, picture::with_code({request, picture::Font::Text, style.theme.ink}), style.text_size(13),
             {area.left + pad, std::round(area.top)}, area.width() - 2 * pad);
    Rect rows = area.cut_top(words_height + static_cast<float>(guessed.size()) * (row + gap) + pad);
    fill(app, Rect{card.left, card.top, card.right, rows.bottom}.inset(0.5F), style.theme.warning_wash, style.px(8));
    app.canvas.paint(words);
    rows.cut_top(words_height);
    rows.cut_left(pad);
    rows.cut_right(pad);
    float name_width = 0;
    for (const std::size_t number : guessed)
        name_width = std::max(name_width, button_width(app, scene->buffers[number].name));
    for (const std::size_t number : guessed) {
        rows.cut_top(gap);
        draw_size_field(app, rows.cut_top(row), scene->buffers[number], number, std::min(name_width, rows.width() / 3));
    }
}

}  // namespace gridlens::ui
