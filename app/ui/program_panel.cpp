// The left panel for a whole program: how it ended, its calls, and the shape of the buffer in view.
#include <fmt/format.h>

#include <cmath>

#include "app/run/commands.h"
#include "app/run/program_commands.h"
#include "app/scene/captured.h"
#include "app/ui/widgets.h"
#include "gpu/base/text.h"

namespace gridlens::ui {
namespace {

using picture::Font;

void draw_sentence(App& app, Rect& area, const std::string& text, picture::Colour colour) {
    picture::Drawing drawing;
    area.cut_top(app.style().px(5));
    area.cut_top(flow(drawing, app.style(), picture::with_code({text, Font::Text, colour}),
                      app.style().text_size(12.5F), {area.left, area.top}, area.width()));
    app.canvas.paint(drawing);
}

void draw_ending(App& app, Rect& area, const capture::Capture& run) {
    const picture::Theme& theme = app.style().theme;
    if (app.scene().code != run.files[0].text)
        draw_sentence(app, area, "Stale: the code has changed since this run.", theme.bad);
    if (run.ending.kind != capture::Ending::Kind::Exited) {
        draw_sentence(app, area, run.ending.labelled_message(), theme.bad);
    } else if (run.ending.status != 0) {
        draw_sentence(app, area, fmt::format("It exited with status {}.", run.ending.status), theme.warning);
    }
}

/// The colour of the worst finding about a call; none if it has none.
std::optional<picture::Colour> call_colour(const App& app, const capture::Capture& run, std::size_t call) {
    const auto found = std::ranges::equal_range(
        run.findings, call, {}, [](const capture::ProgramFinding& finding) { return finding.call.value_or(SIZE_MAX); });
    const auto is_error = [](const capture::ProgramFinding& each) {
        return each.finding.severity == findings::Severity::Error;
    };
    if (!run.calls[call].error.empty() || std::ranges::any_of(found, is_error)) return app.style().theme.bad;
    return found.empty() ? std::nullopt : std::optional(app.style().theme.warning);
}

void draw_call(App& app, const capture::Capture& run, std::size_t number, Rect row) {
    const picture::Style& style = app.style();
    const capture::Call& call = run.calls[number];
    const capture::CapturedLaunch* const launch = call.launch ? &run.launches[*call.launch] : nullptr;
    const std::string source = line_text(run, call.where);
    std::string tip = launch != nullptr ? launch->text : call.what;
    if (!call.error.empty()) tip += (tip.empty() ? "" : "\n") + call.error;
    if (!source.empty()) tip += fmt::format("{}{}: {}", tip.empty() ? "" : "\n", place_text(run, call.where), source);
    const Hit hit = hit_area(app, "call " + std::to_string(number), row, tip);
    if (hit.clicked) {
        app.main.live.stop_moving();
        run::show_call(app.state(), run, number);
    }
    const bool shown = call.launch == app.state().setup.launch;
    if (shown || hit.hovered)
        fill(app, row, shown ? style.theme.highlight : style.theme.paper, style.px(4),
             shown ? style.theme.accent : picture::Colour{});
    row = row.inset(style.px(2));
    row.cut_left(style.px(3));
    Rect top = row.cut_top(row.height() / 2);
    if (call.where.line != 0) {
        label(app, top.cut_right(style.px(26)), {std::to_string(call.where.line), Font::Code, style.theme.muted}, 11,
              picture::Align::Right);
    }
    const auto marked = app.frame().view.hidden ? std::nullopt : call_colour(app, run, number);
    label(app, top,
          {launch != nullptr ? fmt::format("{} · {}", *call.launch, call.function) : call.function,
           launch != nullptr ? Font::TextBold : Font::Text, marked.value_or(style.theme.ink)},
          12.5F);
    std::string detail = call.error.empty() ? call.what : call.error;
    if (launch != nullptr && call.error.empty())
        detail = launch->text.substr(launch->kernel.size(), launch->text.find(">>>(") + 3 - launch->kernel.size());
    if (call.stream != 0) detail += fmt::format("{}stream {}", detail.empty() ? "" : ", ", call.stream);
    label(app, row, {detail, Font::Text, style.theme.muted}, 11.5F);
}

void draw_calls(App& app, Rect& area, const capture::Capture& run, float most_height) {
    section(app, area, "CALLS", "LINE ");
    const float height = std::round(app.style().px(36)), whole = height * static_cast<float>(run.calls.size());
    const Rect window = area.cut_top(std::min(whole, std::floor(most_height / height) * height) + app.style().px(14));
    scrolling(app, "calls", window, 0, [&](Rect& rest) {
        if (ImGui::GetScrollMaxY() > 0) rest.cut_right(ImGui::GetStyle().ScrollbarSize);
        const auto first = static_cast<std::size_t>(std::max((window.top - rest.top) / height, 0.0F));
        for (std::size_t call = first; call < run.calls.size(); ++call) {
            const float top = rest.top + height * static_cast<float>(call);
            if (top > window.bottom) break;
            draw_call(app, run, call, {rest.left, top, rest.right, top + height});
        }
        // The list follows the shown launch.
        const std::size_t launch = app.state().setup.launch;
        int& followed = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("followed"), -1);
        if (launch < run.launches.size() &&
            std::exchange(followed, static_cast<int>(launch)) != static_cast<int>(launch)) {
            const float at = height * static_cast<float>(run.launches[launch].call);
            if (rest.top + at < window.top || rest.top + at + height > window.bottom) {
                ImGui::SetScrollY(at - std::floor(window.height() / height * 0.6F) * height);
                app.wake_in(0);
            }
        }
        rest.cut_top(whole);
    });
    if (run.calls_left_out != 0)
        draw_sentence(app, area, fmt::format("{} more are not listed.", grouped(run.calls_left_out)),
                      app.style().theme.muted);
}

/// The shape is a guess, so it can be put right.
void draw_shape(App& app, Rect& area) {
    const run::Outcome* const outcome = app.outcome();
    const auto number = outcome != nullptr ? run::shown_buffer(*outcome, app.frame().view) : std::nullopt;
    if (!number || outcome->scene->capture() != app.scene().capture()) return;
    const Buffer& buffer = outcome->job().buffers[*number];
    const std::size_t axes = buffer.shape.size();
    section(app, area, "SHAPE (0 FOR NONE)");
    std::array<i64, 2> sizes = {axes > 1 ? static_cast<i64>(buffer.shape.back()) : 0,
                                axes > 2 ? static_cast<i64>(buffer.shape[axes - 2]) : 0};
    const std::array<std::string, 2> names = {"Row of " + buffer.name, "Rows a slice"};
    for (std::size_t at = 0; at < (axes > 1 ? 2U : 1U); ++at) {
        Rect line = area.cut_top(app.style().px(24));
        area.cut_top(app.style().px(3));
        const auto typed = number_entry(app, names[at], line.cut_right(line.width() * 0.4F), sizes[at]);
        label(app, line, {names[at], Font::Text, app.style().theme.ink}, 13);
        if (!typed || std::exchange(sizes[at], *typed) == *typed) continue;
        attempt(app, [&](App& a) {
            const auto changed =
                run::reshaped(*a.scene().capture(), outcome->setup.launch, *number, sizes[0], sizes[1]);
            a.document.edit(scene::with_capture(a.scene(), changed), false);
            a.state().view.memory_camera.reset();
        });
    }
}

}  // namespace

void draw_run_button(App& app, Rect& area) {
    if (!has_program(app)) return;
    const picture::Style& style = app.style();
    const bool running = app.program.task != nullptr, ran = app.scene().capture() != nullptr;
    section(app, area, "PROGRAM");
    Rect line = area.cut_top(style.px(27));
    if (app.program.agreed && !running) {
        if (button(app, line.cut_right(button_width(app, "Input")), "Input",
                   "Its arguments, its stdin and its other files"))
            attempt(app, offer_run);
        line.cut_right(style.px(6));
    }
    const bool due = !ran || app.scene().code != app.scene().capture()->files[0].text;
    if (button(app, line,
               running ? "Stop"
               : ran   ? "Run again"
                       : "Run it",
               running ? "The launches so far are kept (F6)" : "Build it, and run its host code (F6)",
               due && !running)) {
        attempt(app, run_or_stop);
    }
    if (running) draw_sentence(app, area, "Building and running…", style.theme.muted);
    if (!running && !ran && app.scene().proposed)
        draw_sentence(app, area, "It has not run. The launch below is a proposed one.", style.theme.muted);
}

void draw_program(App& app, Rect& area, float panel_height) {
    const std::shared_ptr<const capture::Capture> run = app.scene().capture();
    draw_ending(app, area, *run);
    draw_calls(app, area, *run, std::max(panel_height * 0.42F, app.style().px(110)));
    if (run->launches.empty()) return;
    area.cut_top(app.style().px(8));
    if (button(app, area.cut_top(app.style().px(27)), "Launch with sliders",
               "Make this launch a scene of its own (Shift+F6)")) {
        attempt(app, make_launch_scene);
    }
    draw_shape(app, area);
}

}  // namespace gridlens::ui
