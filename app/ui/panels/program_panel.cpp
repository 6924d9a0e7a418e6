#include "app/ui/panels/program_panel.h"

#include <fmt/format.h>

#include "app/guess/launch_scene.h"
#include "app/guess/proposal.h"
#include "app/run/program_commands.h"
#include "app/scene/captured.h"
#include "gpu/base/text.h"

namespace gridlens::ui {
namespace {

void draw_sentence(Widgets& ui, Rect& area, const std::string& text, Colour colour) {
    area.cut_top(ui.px(5));
    ui.paragraph(area, picture::with_code({text, Font::Text, colour}), ui.text_size(12.5F));
}

/// The colour of the worst finding about a call; none if it has none.
std::optional<Colour> call_colour(const picture::Theme& theme, const capture::Capture& run, std::size_t call) {
    const auto found = std::ranges::equal_range(
        run.findings, call, {}, [](const capture::ProgramFinding& finding) { return finding.call.value_or(SIZE_MAX); });
    const auto is_error = [](const auto& each) { return each.finding.severity == findings::Severity::Error; };
    if (!run.calls[call].error.empty() || std::ranges::any_of(found, is_error)) return theme.bad;
    return found.empty() ? std::nullopt : std::optional(theme.warning);
}

}  // namespace

/// Whether the code has a main(), or is that of a capture.
bool ProgramPanel::has_program() {
    if (std::exchange(judged_, document_.scene()) != document_.scene())
        has_program_ = last_run() != nullptr || guess::is_whole_program(judged_->code);
    return has_program_;
}

void ProgramPanel::run_or_stop() {
    if (dialog_.running()) return dialog_.stop();
    if (dialog_.agreed()) return dialog_.start();
    if (!has_program()) throw BadInput("This code has no main(), so there is no program to run.");
    dialog_.open();
}

void ProgramPanel::follow() {
    const auto ended = dialog_.take_run();
    if (!ended) return;
    const bool again = last_run() != nullptr;
    scene::Scene scene = scene::with_capture(*document_.scene(), ended);
    const scene::Slide opening = scene.deck.current;
    live_.stop_moving();
    // A setup or pins of the user's are one Ctrl+Z away.
    const bool own_work = !again && !document_.scene()->proposed && !scene::awaits_proposal(*document_.scene());
    own_work ? document_.revise(std::move(scene)) : document_.adopt(std::move(scene));
    if (again) return;
    document_.slide() = opening;
    adopted_();
    live_.forget();
}

void ProgramPanel::open_launch() {
    if (last_run() == nullptr) throw BadInput("Run the program first: F6.");
    opener_.open_new(guess::scene_of_launch(*last_run(), document_.state().setup.launch, document_.scene()->folder),
                     "This launch is now a scene, with fills in place of the program's data. Ctrl+Z goes back.");
}

void ProgramPanel::list_calls() {
    if (std::exchange(listed_, document_.scene()->capture()) == document_.scene()->capture()) return;
    rows_.clear();
    for (const capture::FoldedCalls& calls : folded_calls(*listed_)) {
        const bool of_library = !listed_->calls[calls.first].library.empty();
        if (of_library) rows_.push_back({calls, true});
        if (of_library && !unfolded_.contains(calls.first)) continue;
        for (std::size_t call = calls.first; call < calls.end; ++call) rows_.push_back({{call, call + 1}});
    }
}

Rect ProgramPanel::begin_row(Rect& row, capture::FileLine where, bool shown, bool hovered) {
    if (shown || hovered)
        ui_.fill(row, shown ? ui_.theme.highlight : ui_.theme.paper, ui_.px(4), shown ? ui_.theme.accent : Colour{});
    row = row.inset(ui_.px(2));
    row.cut_left(ui_.px(3));
    Rect top = row.cut_top(row.height() / 2);
    if (where.line != 0)
        ui_.label(top.cut_right(ui_.px(26)), {std::to_string(where.line), Font::Code, ui_.theme.muted}, 11,
                  Align::Right);
    return top;
}

void ProgramPanel::draw_heading(const capture::Capture& run, const capture::FoldedCalls& calls, Rect row) {
    const capture::Call& first = run.calls[calls.first];
    const bool open = unfolded_.contains(calls.first);
    const std::string source =
        first.where.line == 0 ? "" : fmt::format("{}: {}\n", place_text(run, first.where), line_text(run, first.where));
    const Hit hit =
        ui_.hit_area("library " + std::to_string(calls.first), row,
                     fmt::format("{}Click to {} what the library does for this line.", source, open ? "hide" : "list"));
    if (hit.clicked) {
        open ? void(unfolded_.erase(calls.first)) : void(unfolded_.insert(calls.first));
        listed_.reset();
        ui_.wake_in(0);
    }
    const std::size_t launch = document_.state().setup.launch;
    const bool holds_shown =
        launch < run.launches.size() && run.launches[launch].call - calls.first < calls.end - calls.first;
    const Rect top = begin_row(row, first.where, holds_shown && !open, hit.hovered);
    std::optional<Colour> marked;
    for (std::size_t call = calls.first; call < calls.end && marked != ui_.theme.bad && !live_.frame().view.hidden;
         ++call) {
        if (const auto own = call_colour(ui_.theme, run, call)) marked = own;
    }
    ui_.label(top, {first.library, Font::Text, marked.value_or(ui_.theme.ink)}, 12.5F);
    const std::string contents =
        calls.launches == 0 && calls.end == calls.first + 1 && !first.what.empty() ? first.what : contents_text(calls);
    ui_.label(row, ui_.muted((open ? "− " : "+ ") + contents), 11.5F);
}

void ProgramPanel::draw_call(const capture::Capture& run, std::size_t number, Rect row) {
    const capture::Call& call = run.calls[number];
    const capture::CapturedLaunch* const launch = call.launch ? &run.launches[*call.launch] : nullptr;
    const std::string source = line_text(run, call.where);
    std::string tip = launch != nullptr ? launch->text : call.what;
    if (!call.error.empty()) tip += (tip.empty() ? "" : "\n") + call.error;
    if (!source.empty()) tip += fmt::format("{}{}: {}", tip.empty() ? "" : "\n", place_text(run, call.where), source);
    const Hit hit = ui_.hit_area("call " + std::to_string(number), row, tip);
    if (hit.clicked) {
        live_.stop_moving();
        run::show_call(document_.state(), run, number);
    }
    if (!call.library.empty()) row.cut_left(ui_.px(12));
    const Rect top = begin_row(row, call.library.empty() ? call.where : capture::FileLine(),
                               call.launch == document_.state().setup.launch, hit.hovered);
    const auto marked = live_.frame().view.hidden ? std::nullopt : call_colour(ui_.theme, run, number);
    ui_.label(top,
              {launch != nullptr ? fmt::format("{} · {}", *call.launch, call.function) : call.function,
               launch != nullptr ? Font::TextBold : Font::Text, marked.value_or(ui_.theme.ink)},
              12.5F);
    std::string detail = call.error.empty() ? call.what : call.error;
    if (launch != nullptr && call.error.empty())
        detail = launch->text.substr(launch->kernel.size(), launch->text.find(">>>(") + 3 - launch->kernel.size());
    if (call.stream != 0) detail += fmt::format("{}stream {}", detail.empty() ? "" : ", ", call.stream);
    ui_.label(row, ui_.muted(detail), 11.5F);
}

void ProgramPanel::draw_calls(Rect& area, const capture::Capture& run, float most_height) {
    ui_.section(area, "CALLS", "LINE ");
    list_calls();
    const float height = ui_.whole_px(36), whole = height * static_cast<float>(rows_.size());
    const Rect window = area.cut_top(std::min(whole, std::floor(most_height / height) * height) + ui_.px(14));
    ui_.scrolling("calls", window, 0, [&](Rect& rest) {
        if (ImGui::GetScrollMaxY() > 0) rest.cut_right(ImGui::GetStyle().ScrollbarSize);
        const auto first = static_cast<std::size_t>(std::max((window.top - rest.top) / height, 0.0F));
        for (std::size_t at = first; at < rows_.size(); ++at) {
            const float top = rest.top + height * static_cast<float>(at);
            if (top > window.bottom) break;
            const Rect row = {rest.left, top, rest.right, top + height};
            rows_[at].is_heading ? draw_heading(run, rows_[at].calls, row) : draw_call(run, rows_[at].calls.first, row);
        }
        // The list follows the shown launch.
        const std::size_t launch = document_.state().setup.launch;
        if (launch < run.launches.size() && std::exchange(followed_launch_, launch) != launch) {
            const auto after = std::ranges::upper_bound(rows_, run.launches[launch].call, {},
                                                        [](const CallRow& row) { return row.calls.first; });
            const float at = height * static_cast<float>(after - rows_.begin() - 1);
            if (rest.top + at < window.top || rest.top + at + height > window.bottom) {
                ImGui::SetScrollY(at - std::floor(window.height() / height * 0.6F) * height);
                ui_.wake_in(0);
            }
        }
        rest.cut_top(whole);
    });
    if (run.calls_left_out != 0)
        draw_sentence(ui_, area, fmt::format("{} more are not listed.", grouped(run.calls_left_out)), ui_.theme.muted);
}

/// The shape is a guess, so the user can put it right.
void ProgramPanel::draw_shape(Rect& area) {
    const run::Outcome* const outcome = live_.frame().outcome.get();
    const auto number = outcome != nullptr ? run::shown_buffer(*outcome, live_.frame().view) : std::nullopt;
    if (!number || outcome->scene->capture().get() != last_run()) return;
    const Buffer& buffer = outcome->job().buffers[*number];
    const std::size_t axes = buffer.shape.size();
    ui_.section(area, "SHAPE (0 FOR NONE)");
    std::array<i64, 2> sizes = {axes > 1 ? static_cast<i64>(buffer.shape.back()) : 0,
                                axes > 2 ? static_cast<i64>(buffer.shape[axes - 2]) : 0};
    const std::array<std::string, 2> names = {"Row of " + buffer.name, "Rows a slice"};
    for (std::size_t at = 0; at < (axes > 1 ? 2U : 1U); ++at) {
        Rect line = ui_.take_top(area, ui_.px(24), 3);
        const auto typed = ui_.number_entry(names[at], line.cut_right(line.width() * 0.4F), sizes[at], {});
        ui_.label(line, ui_.plain(names[at]), 13);
        if (!typed || std::exchange(sizes[at], *typed) == *typed) continue;
        ui_.attempt([&] {
            const auto changed = run::reshaped(*last_run(), outcome->setup.launch, *number, sizes[0], sizes[1]);
            document_.edit(scene::with_capture(*document_.scene(), changed), false);
            document_.state().view.memory_camera.reset();
        });
    }
}

void ProgramPanel::draw_run_button(Rect& area) {
    if (!has_program()) return;
    const bool running = dialog_.running(), ran = last_run() != nullptr;
    ui_.section(area, "PROGRAM");
    Rect line = area.cut_top(ui_.px(27));
    if (dialog_.agreed() && !running &&
        ui_.button_right(line, 6, "Input", "Its arguments, its stdin and its other files"))
        ui_.attempt([&] { dialog_.open(); });
    const bool due = !ran || document_.scene()->code != last_run()->files[0].text;
    const char* const verb = ran ? "Run again" : "Run it";
    if (running ? ui_.button(line, "Stop", "The launches so far are kept (F6)")
                : ui_.button(line, verb, "Build it, and run its host code (F6)", due))
        ui_.attempt([&] { run_or_stop(); });
    if (running) draw_sentence(ui_, area, "Building and running…", ui_.theme.muted);
    if (!running && !ran && document_.scene()->proposed)
        draw_sentence(ui_, area, "It has not run. The launch below is a proposed one.", ui_.theme.muted);
}

void ProgramPanel::draw_run(Rect& area, float panel_height) {
    if (last_run() == nullptr) return;
    const capture::Capture& run = *last_run();
    const picture::Theme& theme = ui_.theme;
    if (document_.scene()->code != run.files[0].text)
        draw_sentence(ui_, area, "Stale: the code has changed since this run.", theme.bad);
    if (run.ending.kind != capture::Ending::Kind::Exited) {
        draw_sentence(ui_, area, run.ending.labelled_message(), theme.bad);
    } else if (run.ending.status != 0) {
        draw_sentence(ui_, area, fmt::format("It exited with status {}.", run.ending.status), theme.warning);
    }
    draw_calls(area, run, std::max(panel_height * 0.42F, ui_.px(110)));
    if (run.launches.empty()) return;
    area.cut_top(ui_.px(8));
    if (ui_.button(area.cut_top(ui_.px(27)), "Launch with sliders", "Make this launch a scene of its own (Shift+F6)"))
        ui_.attempt([&] { open_launch(); });
    draw_shape(area);
}

}  // namespace gridlens::ui
