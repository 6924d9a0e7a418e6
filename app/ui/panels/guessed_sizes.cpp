#include "app/ui/panels/guessed_sizes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "app/guess/proposal.h"
#include "app/guess/setup_edit.h"
#include "app/run/growth.h"

namespace gridlens::ui {

constexpr float size_row = 28, size_gap = 5;

void GuessedSizes::state_size(std::size_t buffer, const std::string& text) {
    scene::Draft draft = scene::draft_of(*document_.scene());
    draft.buffers.at(buffer).shape = scene::split_expressions(text);
    draft.buffers.at(buffer).guessed = false;
    if (const auto problem = guess::problem_in(draft, *document_.scene(), nullptr)) {
        throw BadInput(fmt::format("The size of {} is not set: {}", draft.buffers[buffer].name,
                                   problem->text.substr(0, problem->text.find('\n'))));
    }
    document_.revise(guess::with_setup(*document_.scene(), draft));
    ui_.notices.clear();
}

void GuessedSizes::draw_field(Rect row, const scene::BufferSpec& buffer, std::size_t number, float name_width) {
    const std::string guess =
        fmt::format("{}", fmt::join(buffer.shape | std::views::transform(&scene::Expression::text), ", "));
    SizeField& field = fields_[buffer.name];
    if (field.guess != guess) field = {guess, guess};

    ui_.label(row.cut_left(name_width), {buffer.name, Font::Code, ui_.theme.ink}, 13);
    const Rect set = ui_.take_right(row, ui_.button_width("Set"), size_gap);
    ui_.put_entry_last();  // Tab goes to the sliders first
    const bool entered = ui_.text_entry("The size of " + buffer.name, row, field.text);
    const std::string tip = fmt::format("State that {} has this size (Enter)", buffer.name);
    if (ui_.button(set, "Set", tip) || entered) ui_.attempt([&] { state_size(number, field.text); });
}

void GuessedSizes::draw(const Rect& card, Rect& area) {
    if (std::exchange(identity_, document_.identity()) != document_.identity()) fields_.clear();
    const std::shared_ptr<const scene::Scene> scene = document_.scene();  // stating a size replaces it
    const std::vector<std::size_t> guessed = run::guessed_buffers(*scene);
    if (guessed.empty()) return;

    const float pad = ui_.whole_px(11), row = ui_.whole_px(size_row), gap = ui_.whole_px(size_gap);
    picture::Drawing words;
    const std::string request = fmt::format("State the size that your host code gives {}, such as `n` or `rows, cols`:",
                                            guessed.size() == 1 ? "it" : "each");
    const float words_height =
        picture::flow(words, ui_.style, picture::with_code(ui_.plain(request)), ui_.text_size(13),
                      {area.left + pad, std::round(area.top)}, area.width() - 2 * pad);
    Rect rows = area.cut_top(words_height + static_cast<float>(guessed.size()) * (row + gap) + pad);
    ui_.fill(Rect{card.left, card.top, card.right, rows.bottom}.inset(0.5F), ui_.theme.warning_wash, ui_.px(8));
    ui_.paint(words);
    rows.cut_top(words_height);
    rows.cut_left(pad);
    rows.cut_right(pad);
    float name_width = 0;
    for (const std::size_t number : guessed)
        name_width = std::max(name_width, ui_.button_width(scene->buffers[number].name));
    for (const std::size_t number : guessed) {
        rows.cut_top(gap);
        draw_field(rows.cut_top(row), scene->buffers[number], number, std::min(name_width, rows.width() / 3));
    }
}

}  // namespace gridlens::ui
