#include "app/ui/panels/inspector.h"

#include <fmt/format.h>

#include "app/guess/proposal.h"
#include "app/picture/block_card.h"
#include "app/picture/code_card.h"
#include "app/picture/finding_card.h"
#include "app/picture/thread_card.h"
#include "app/scene/fragment.h"

namespace gridlens::ui {
namespace {

Rect message_card(Widgets& ui, Rect& area, const std::vector<picture::Run>& runs, Colour wash) {
    const float pad = ui.px(8);
    picture::Drawing drawing = {picture::Box{{}, wash, {}, ui.px(6)}};
    const float height = picture::flow(drawing, ui.style, runs, ui.text_size(12.5F),
                                       {area.left + pad, std::round(area.top + pad)}, area.width() - 2 * pad);
    const Rect rect = std::get<picture::Box>(drawing[0]).rect = ui.take_top(area, height + 2 * pad, 5);
    ui.paint(drawing);
    return rect;
}

}  // namespace

/// Gives the number of the file's part that the user has asked for, or 0.
u32 Inspector::draw_parts(Rect& area) {
    const scene::FilePart& part = document_.scene()->part;
    if (part.titles.size() < 2 || !scene_file::has_parts(document_.code_path())) return 0;
    const auto count = static_cast<u32>(part.titles.size());
    Rect row = ui_.take_top(area, ui_.whole_px(24), 8);
    u32 chosen = 0;
    for (const auto& [text, number] :
         {std::pair("Next", part.number % count + 1), {"Back", (part.number + count - 2) % count + 1}}) {
        if (ui_.button_right(row, 6, text, "Open " + part.titles[number - 1])) chosen = number;
    }
    ui_.label(row, ui_.bold(fmt::format("Part {} of {}, {}", part.number, count, part.titles[part.number - 1])), 12.5F);
    return chosen;
}

void Inspector::draw_kernel(Rect& area, float panel_height) {
    const run::Frame frame = view_.code_frame();
    ui_.section(area, "KERNEL", frame.stop ? "THREADS SO FAR " : "THREADS ");
    picture::Drawing drawing;
    const picture::CodeCard card = draw_code(drawing, frame, ui_.style, spot_in(area));
    const float most = panel_height * 0.5F;
    const auto paint = [&](const picture::Drawing& marks, const picture::CodeCard& lines) {
        ui_.paint(marks);
        for (const auto& [line, rect] : lines.lines) {
            if (!frame.outcome->summary().line_threads.contains(line)) continue;
            const Hit hit =
                ui_.hit_area(fmt::format("line {}", line), rect, fmt::format("Click to run to line {} (R)", line));
            if (hit.clicked) view_.live.move({run::Move::Kind::ToLine, line});
        }
    };
    if (card.height <= most) {
        area.cut_top(card.height);
        return paint(drawing, card);
    }
    // A long file scrolls by itself, and follows the marked line.
    const Rect window = area.cut_top(most);
    ui_.scrolling("code", window, 0, [&](Rect& rest) {
        rest.cut_right(ImGui::GetStyle().ScrollbarSize);
        picture::Drawing scrolled;
        const picture::CodeCard lines = draw_code(scrolled, frame, ui_.style, spot_in(rest));
        paint(scrolled, lines);
        const u32 marked = picture::marked_line(frame),
                  wanted = marked != 0 ? marked : frame.outcome->launch_text().first_line;
        for (const auto& [line, rect] : lines.lines) {
            if (line != wanted || std::exchange(followed_, {line, most}) == std::pair(line, most)) continue;
            if (rect.top < window.top || rect.bottom > window.bottom - (marked != 0 ? 0 : most / 2)) {
                ImGui::SetScrollY(rect.top - rest.top - (marked != 0 ? most / 2 : 0));
                ui_.wake_in(0);
            }
        }
        rest.cut_top(lines.height);
    });
}

/// Draws one finding in full, and the titles of the others: the same slip often gives a finding for each array.
void Inspector::draw_findings(Rect& area) {
    const run::Outcome& outcome = *view_.outcome();
    const bool stale = view_.live.stale();
    ui_.section(area, stale ? "FINDINGS OF AN EARLIER RUN" : "FINDINGS");
    const auto card = [&](const findings::Finding* finding, bool brief) {
        picture::Drawing drawing;
        const Rect rect =
            area.cut_top(picture::draw_finding(drawing, outcome, finding, ui_.style, spot_in(area), brief));
        if (finding == nullptr && !stale && outcome.verdict.level() == findings::Level::Guessed)
            sizes_.draw(rect, area);
        ui_.paint(drawing);
        if (stale) ui_.fill(rect, translucent(ui_.theme.panel, 170));
        area.cut_top(ui_.px(6));
        return rect;
    };
    if (outcome.verdict.findings.empty()) card(nullptr, false);
    for (std::size_t i = 0; i < outcome.verdict.findings.size(); ++i) {
        const bool brief = i != navigator_.visited_finding.value_or(0) % outcome.verdict.findings.size();
        const std::string tip = brief ? "Click to read it and see an example (N)" : "Click to see an example (N)";
        if (ui_.hit_area("finding " + std::to_string(i), card(&outcome.verdict.findings[i], brief), tip).clicked)
            navigator_.go_to_finding(i);
    }
}

void Inspector::draw_errors(Rect& area) {
    constexpr std::size_t most = 30;
    const picture::Theme& theme = ui_.theme;
    const std::vector<u32> lines = code_.error_lines();
    ui_.section(area, "ERRORS FROM NVCC", lines.size() > most ? fmt::format("THE FIRST {} ", most) : "");
    for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) {
        const editor::Diagnostic& error = code_.errors()[i];
        const std::string place =
            error.file.empty()
                ? fmt::format("Line {}: ", lines[i] != 0 ? lines[i] : error.line)
                : fmt::format("{}, line {}: ", std::filesystem::path(error.file).filename().string(), error.line);
        const Rect rect =
            message_card(ui_, area, {{place, Font::TextBold, theme.bad}, ui_.plain(error.text)}, theme.bad_wash);
        const std::string tip = error.file.empty() ? "Click to go there (F8)" : "In " + error.file;
        if (ui_.hit_area(fmt::format("error {}", i), rect, tip).clicked) code_.go_to_error(i);
    }
}

/// Says what a proposal has assumed or set aside.
void Inspector::draw_remarks(Rect& area) {
    const scene::Scene& scene = *document_.scene();
    std::string text = guess::set_aside_text(scene);
    const auto add = [&text](const std::string& more) { text += (text.empty() || more.empty() ? "" : " ") + more; };
    if (view_.outcome() != nullptr) add(scene::omissions_text(view_.outcome()->listing.omissions));
    add(scene.part.remark);
    std::ranges::for_each(scene.remarks, add);
    if (text.empty()) return;
    ui_.section(area, scene.proposed ? "THIS SETUP IS PROPOSED" : "ABOUT THIS SCENE");
    message_card(ui_, area, picture::with_code(ui_.plain(text)), ui_.theme.highlight);
}

void Inspector::draw_output(Rect& area) {
    constexpr std::size_t most_bytes = 2000;
    const std::string_view by_kernels =
        view_.outcome() != nullptr ? view_.outcome()->record.output : std::string_view();
    for (const auto& [title, output] : document_.scene()->launch_list->printed(by_kernels)) {
        if (output.empty()) continue;
        ui_.section(area, std::string(title));
        std::string text(output.substr(0, most_bytes));
        if (output.size() > most_bytes) text = text.substr(0, output.rfind('\n', most_bytes)) + "\n…";
        ui_.paragraph(area, {{text, Font::Code, ui_.theme.ink}}, ui_.text_size(12));
    }
}

void Inspector::draw_selection(Rect& area) {
    const run::Frame& frame = view_.frame();
    picture::Drawing drawing;
    if (picture::shows_block(frame)) {
        ui_.section(area, "BLOCK IN FLIGHT");
        area.cut_top(draw_block(drawing, frame, ui_.style, spot_in(area)));
    }
    if (frame.selection.thread || run::selected_buffer(frame)) {
        const std::string what = frame.selection.thread ? "THREAD" : "ELEMENT";
        ui_.section(area, view_.pointed ? what + " UNDER THE POINTER" : "SELECTED " + what);
        // The thread's values may be on a GPU that has just been lost.
        ui_.attempt([&] { area.cut_top(draw_thread(drawing, frame, ui_.style, spot_in(area))); });
    } else if (!frame.outcome->summary().refusal && !picture::shows_block(frame) &&
               frame.view.kind == scene::ViewKind::Mapping) {
        ui_.section(area, "SELECTED THREAD");
        ui_.label(area.cut_top(ui_.px(22)), ui_.muted("Point at a thread or an element; click to keep it."), 13);
    }
    ui_.paint(drawing);
}

void Inspector::draw_verdict(Rect area) {
    area.cut_left(ui_.px(6));
    if (view_.outcome() != nullptr && !view_.frame().view.hidden && !view_.live.stale())
        ui_.label(area, picture::verdict_of(*view_.outcome(), ui_.theme), 13);
}

void Inspector::draw(Rect area, bool under_editor) {
    ui_.fill(area, ui_.theme.panel);
    u32 part = 0;
    ui_.scrolling("inspector", area, ui_.whole_px(11), [&](Rect& rest) {
        part = draw_parts(rest);
        const run::Frame& frame = view_.frame();
        if (under_editor && !code_.errors().empty()) return draw_errors(rest);
        if (!frame.outcome) return draw_output(rest);
        if (!under_editor) draw_kernel(rest, area.height());
        // There is little room under the editor, and the findings are what an edit is made for. A finding that the user
        // has gone to must not be pushed out of sight by its own example.
        const bool findings_first =
            (under_editor && !frame.stop) || (navigator_.visited_finding && !frame.outcome->verdict.findings.empty());
        if (findings_first && !frame.view.hidden) draw_findings(rest);
        draw_remarks(rest);
        draw_selection(rest);
        if (frame.view.hidden) return;
        if (!findings_first) draw_findings(rest);
        draw_output(rest);
    });
    if (part != 0) ui_.attempt([&] { opener_.open_part(part); });
}

}  // namespace gridlens::ui
