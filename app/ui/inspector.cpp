// The right panel: the code, the selected thread or the block in flight, and the findings.
#include <cmath>

#include "app/picture/block_card.h"
#include "app/picture/code_card.h"
#include "app/picture/finding_card.h"
#include "app/picture/thread_card.h"
#include "app/picture/typeset.h"
#include "app/ui/exhibits.h"
#include "app/ui/navigate.h"
#include "app/ui/panels.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

picture::Spot spot_in(const Rect& area) { return {{area.left, std::round(area.top)}, area.width()}; }

void draw_kernel(App& app, Rect& area, float panel_height) {
    const picture::Style& style = app.style();
    const run::Frame frame = code_frame(app);
    section(app, area, "KERNEL", "THREADS ");
    picture::Drawing drawing;
    const picture::CodeCard card = draw_code(drawing, frame, style, spot_in(area));
    const float most = panel_height * 0.5F;
    const auto paint = [&](const picture::Drawing& marks, const picture::CodeCard& lines) {
        app.canvas.paint(marks);
        for (const auto& [line, rect] : lines.lines) {
            if (!frame.outcome->summary().line_threads.contains(line)) continue;
            const Hit hit = hit_area(app, "line " + std::to_string(line), rect,
                                     "Click to run to line " + std::to_string(line) + " (R)");
            if (hit.clicked) app.main.live.move({run::Move::Kind::ToLine, line});
        }
    };
    if (card.height <= most) {
        paint(drawing, card);
        area.cut_top(card.height);
        return;
    }
    // A long file scrolls by itself, and follows the marked line.
    const Rect window = area.cut_top(most);
    scrolling(app, "code", window, 0, [&](Rect& rest) {
        rest.cut_right(ImGui::GetStyle().ScrollbarSize);
        picture::Drawing scrolled;
        const picture::CodeCard lines = draw_code(scrolled, frame, style, spot_in(rest));
        paint(scrolled, lines);
        const u32 marked = picture::marked_line(frame),
                  wanted = marked != 0 ? marked : frame.outcome->launch_text().first_line;
        float& room = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID("room"));
        int& followed = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("followed"));
        if (std::exchange(room, most) != most) followed = 0;
        for (const auto& [line, rect] : lines.lines) {
            if (line != wanted || std::exchange(followed, static_cast<int>(line)) == static_cast<int>(line)) continue;
            if (rect.top < window.top || rect.bottom > window.bottom - (marked != 0 ? 0 : most / 2)) {
                ImGui::SetScrollY(rect.top - rest.top - (marked != 0 ? most / 2 : 0));
                app.wake_in(0);
            }
        }
        rest.cut_top(lines.height);
    });
}

/// One in full, and the titles of the others: the same slip often gives a finding for each array.
void draw_findings(App& app, Rect& area) {
    const run::Outcome& outcome = *app.outcome();
    const bool stale = app.main.live.stale();
    section(app, area, stale ? "FINDINGS OF AN EARLIER RUN" : "FINDINGS");
    const auto card = [&](const findings::Finding* finding, bool brief) {
        picture::Drawing drawing;
        const Rect rect =
            area.cut_top(picture::draw_finding(drawing, outcome, finding, app.style(), spot_in(area), brief));
        if (finding == nullptr) draw_guessed_sizes(app, rect, area);
        app.canvas.paint(drawing);
        picture::Colour veil = app.style().theme.panel;
        veil.a = 170;
        if (stale) fill(app, rect, veil);
        area.cut_top(app.style().px(6));
        return rect;
    };
    if (outcome.verdict.findings.empty()) card(nullptr, false);
    for (std::size_t i = 0; i < outcome.verdict.findings.size(); ++i) {
        const bool brief = i != (std::max<std::size_t>(app.next_finding, 1) - 1) % outcome.verdict.findings.size();
        const std::string tip = brief ? "Click to read it and see an example (N)" : "Click to see an example (N)";
        if (hit_area(app, "finding " + std::to_string(i), card(&outcome.verdict.findings[i], brief), tip).clicked)
            go_to_finding(app, i);
    }
}

void draw_printed(App& app, Rect& area, const std::string& title, const std::string& output) {
    constexpr std::size_t most_bytes = 2000;
    if (output.empty()) return;
    section(app, area, title);
    const std::string text = output.size() <= most_bytes
                                 ? output
                                 : output.substr(0, output.rfind('\n', most_bytes)).substr(0, most_bytes) + "\n…";
    picture::Drawing drawing;
    area.cut_top(flow(drawing, app.style(), {{text, picture::Font::Code, app.style().theme.ink}},
                      app.style().text_size(12), {area.left, area.top}, area.width()));
    app.canvas.paint(drawing);
}

void draw_output(App& app, Rect& area) {
    const std::string_view by_kernels = app.outcome() != nullptr ? app.outcome()->record.output : std::string_view();
    for (const auto& [title, text] : app.scene().launch_list->printed(by_kernels))
        draw_printed(app, area, std::string(title), std::string(text));
}

}  // namespace

void draw_inspector(App& app, Rect area) {
    const picture::Style& style = app.style();
    fill(app, area, style.theme.panel);
    scrolling(app, "inspector", area, std::round(style.px(11)), [&](Rect& rest) {
        const run::Frame& frame = app.frame();
        const bool under_editor = app.editor.open;
        if (under_editor && !app.editor.errors.empty()) return draw_errors(app, rest);
        if (!frame.outcome) return draw_output(app, rest);
        if (!under_editor) draw_kernel(app, rest, area.height());
        // There is little room under the editor, and the findings are what an edit is made for. A finding that the user
        // has gone to must not be pushed out of sight by its own example.
        const bool findings_first =
            (under_editor && !frame.stop) || (app.next_finding > 0 && !frame.outcome->verdict.findings.empty());
        if (findings_first && !frame.view.hidden) draw_findings(app, rest);
        draw_remarks(app, rest);
        picture::Drawing drawing;
        if (picture::shows_block(frame)) {
            section(app, rest, "BLOCK IN FLIGHT");
            rest.cut_top(draw_block(drawing, frame, style, spot_in(rest)));
        }
        if (frame.selection.thread || frame.selection.element) {
            const std::string what = frame.selection.thread ? "THREAD" : "ELEMENT";
            section(app, rest, app.main.pointed ? what + " UNDER THE POINTER" : "SELECTED " + what,
                    frame.stop ? "ITS WHOLE RUN " : "");
            // Its values may be on a GPU that has just been lost.
            attempt(app, [&](App&) { rest.cut_top(draw_thread(drawing, frame, style, spot_in(rest))); });
        } else if (!frame.outcome->summary().refusal && !picture::shows_block(frame) &&
                   frame.view.subject == scene::Subject::Mapping) {
            section(app, rest, "SELECTED THREAD");
            label(app, rest.cut_top(style.px(22)),
                  {"Point at a thread or an element; click to keep it.", picture::Font::Text, style.theme.muted}, 13);
        }
        app.canvas.paint(drawing);
        if (frame.view.hidden) return;
        if (!findings_first) draw_findings(app, rest);
        draw_output(app, rest);
    });
}

}  // namespace gridlens::ui
