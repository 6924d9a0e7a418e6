// The editor's text: only the lines in view are drawn.
#include <cmath>

#include "app/picture/code_card.h"
#include "app/picture/highlight.h"
#include "app/picture/typeset.h"
#include "app/ui/widgets.h"
#include "gpu/base/text.h"

namespace gridlens::ui {
namespace {

using picture::Font;

struct Page {
    const picture::Style& style;
    float size = 0, line_height = 0, letter = 0;
    Rect gutter, view;  ///< the line numbers, and the text beside them
    Point origin;       ///< of the first line, as scrolled

    float top_of(std::size_t line) const { return origin.y + static_cast<float>(line) * line_height; }
    Rect row(std::size_t line) const { return {gutter.left, top_of(line), view.right, top_of(line + 1)}; }
    std::size_t line_at(float y, std::size_t count) const {
        return std::min(static_cast<std::size_t>(std::max((y - origin.y) / line_height, 0.0F)), count - 1);
    }
    /// Where text that starts `x` into a line ends.
    float advanced(float x, std::string_view text) const {
        const float stop = letter * editor::tab_columns;
        for (std::size_t tab = text.find('\t'); tab != std::string_view::npos; tab = text.find('\t')) {
            x = (std::floor((x + style.width(text.substr(0, tab), Font::Code, size) + 0.5F) / stop) + 1) * stop;
            text.remove_prefix(tab + 1);
        }
        return x + style.width(text, Font::Code, size);
    }
};

struct LineMark {
    picture::Colour colour, wash;  ///< of an error or a finding
    bool underlined = false, stepped = false;
    bool dim = false;  ///< it is not compiled
    std::string tip, count;
};

using LineMarks = std::map<u32, LineMark>;

void mark_run(const App& app, LineMarks& marks) {
    const run::Frame& frame = app.frame();
    if (!frame.outcome || !app.editor.problem.empty()) return;
    const picture::Theme& theme = app.style().theme;
    const auto code = frame.outcome->source->code_as_run(*frame.outcome);
    if (!code) return;
    const editor::LineMap map(*code, app.editor.buffer.text());
    marks[map.now(picture::marked_line(frame))].stepped = true;
    for (const u32 line : frame.outcome->source->switched_off_lines(*frame.outcome)) marks[map.now(line)].dim = true;
    if (frame.view.hidden) return;
    for (const auto& [line, threads] : frame.outcome->summary().line_threads)
        marks[map.now(line)].count = grouped(threads);
    for (const findings::Finding& finding : frame.outcome->verdict.findings) {
        LineMark& mark = marks[map.now(finding.line)];
        const bool error = finding.severity == findings::Severity::Error || mark.colour == theme.bad;
        mark.colour = error ? theme.bad : theme.warning;
        mark.wash = error ? theme.bad_wash : theme.warning_wash;
        mark.tip += (mark.tip.empty() ? "" : "\n") + picture::without_backticks(finding.title);
    }
}

LineMarks marks_of(const App& app) {
    LineMarks marks;
    mark_run(app, marks);
    for (const u32 line : app.scene().set_aside) marks[line] = {.dim = true, .count = "set aside"};
    const std::vector<u32> lines = error_lines(app.editor);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        LineMark& mark = marks[lines[i]];
        mark.colour = app.style().theme.bad;
        mark.wash = app.style().theme.bad_wash;
        mark.underlined = true;
        mark.tip += (mark.tip.empty() ? "" : "\n") + app.editor.errors[i].text;
    }
    marks.erase(0);
    return marks;
}

std::size_t place_under(const Page& page, const editor::TextBuffer& buffer, Point mouse) {
    const std::size_t number = page.line_at(mouse.y, buffer.line_count());
    const std::string_view line = buffer.line(number);
    std::size_t at = 0;
    for (float x = 0; at < line.size();) {
        const std::size_t end = editor::after_character(line, at);
        const float next = page.advanced(x, line.substr(at, end - at));
        if (page.origin.x + (x + next) / 2 > mouse.x) break;
        std::tie(x, at) = std::pair(next, end);
    }
    return buffer.line_start(number) + at;
}

void take_text_mouse(App& app, const Page& page, const LineMarks& marks) {
    Editor& editor = app.editor;
    const ImGuiIO& io = ImGui::GetIO();
    const Point mouse = point_of(io.MousePos);
    const std::size_t line = ImGui::IsMousePosValid() ? page.line_at(mouse.y, editor.buffer.line_count()) : 0;
    const auto mark = marks.find(static_cast<u32>(line + 1));
    const Hit hit = hit_area(app, "text", {page.gutter.left, page.view.top, page.view.right, page.view.bottom},
                             mark != marks.end() && page.row(line).contains(mouse) ? mark->second.tip : "");
    if (hit.hovered && page.view.contains(mouse)) ImGui::SetMouseCursor(ImGuiMouseCursor_TextInput);
    if (hit.hovered && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
        editor.focused = true;
        editor.groups.end();
        editor.buffer.place(place_under(page, editor.buffer, mouse), io.KeyShift);
        if (io.MouseClickedCount[0] == 2) editor.buffer.select_word(editor.buffer.caret());
        if (io.MouseClickedCount[0] > 2 || page.gutter.contains(mouse)) editor.buffer.select_line(line);
    } else if (hit.held && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 3) && ImGui::IsMousePosValid()) {
        editor.buffer.place(place_under(page, editor.buffer, mouse), true);
        editor.reveal = !page.view.contains(mouse);
        if (editor.reveal) app.wake_in(0.03);
    }
}

/// Gives where the line ends.
float draw_runs(picture::Drawing& drawing, const Page& page, const std::vector<picture::Run>& runs, float y, bool dim) {
    const picture::Theme& theme = page.style.theme;
    float x = 0;
    for (const picture::Run& run : runs) {
        const picture::Colour colour = dim ? blend(theme.ink, theme.card, 0.55F) : run.colour;
        for (std::size_t at = 0, end = 0; at < run.text.size() && page.origin.x + x < page.view.right; at = end) {
            end = run.text[at] == '\t' ? at + 1 : std::min(run.text.find('\t', at), run.text.size());
            const std::string piece = run.text.substr(at, end - at);
            if (piece != "\t") put(drawing, page.style, {piece, Font::Code, colour}, page.size, {page.origin.x + x, y});
            x = page.advanced(x, piece);
        }
    }
    return page.origin.x + x;
}

picture::Path squiggle(const Page& page, float left, float right, float y, picture::Colour colour) {
    picture::Path path = {.stroke = colour, .line = std::max(page.style.px(1.1F), 1.0F)};
    const float step = page.style.px(2.5F);
    for (int i = 0; left + static_cast<float>(i) * step <= right; ++i)
        path.points.push_back({left + static_cast<float>(i) * step, y - static_cast<float>(i % 2) * step * 0.8F});
    return path;
}

void draw_text_line(const App& app, picture::Drawing& drawing, const Page& page, std::size_t number,
                    const LineMark& mark, bool& in_comment) {
    const picture::Style& style = page.style;
    const picture::Theme& theme = style.theme;
    const editor::TextBuffer& buffer = app.editor.buffer;
    const std::string_view line = buffer.line(number);
    const std::size_t start = buffer.line_start(number), end = start + line.size();
    const auto x_of = [&](std::size_t place) {
        return page.origin.x + page.advanced(0, line.substr(0, place - start));
    };
    const Rect row = page.row(number);
    const float y = row.centre().y;
    const bool has_caret = editing(app) && buffer.line_of(buffer.caret()) == number, marked = mark.colour.a != 0;

    if (marked || mark.stepped) drawing.emplace_back(picture::Box{row, mark.stepped ? theme.highlight : mark.wash});
    if (marked) drawing.emplace_back(picture::Box{Rect(row).cut_left(std::round(style.px(3))), mark.colour});
    put(drawing, style,
        {std::to_string(number + 1), Font::Code,
         marked      ? mark.colour
         : has_caret ? theme.ink
                     : theme.frame},
        page.size, {page.gutter.right - page.letter, y}, picture::Align::Right);

    drawing.emplace_back(picture::Clip{page.view});
    if (buffer.selection_start() <= end && buffer.selection_end() > start &&
        buffer.selection_start() != buffer.selection_end()) {
        const float right = buffer.selection_end() > end ? x_of(end) + page.letter / 2 : x_of(buffer.selection_end());
        picture::Colour tint = editing(app) ? theme.accent : theme.frame;
        tint.a = 70;
        drawing.emplace_back(
            picture::Box{{x_of(std::max(buffer.selection_start(), start)), row.top, right, row.bottom}, tint});
    }
    const float right = draw_runs(drawing, page, highlighted(line, in_comment, theme), y, mark.dim);
    if (mark.underlined) {
        const float left = x_of(start + std::min(line.find_first_not_of(" \t"), line.size()));
        drawing.emplace_back(
            squiggle(page, left, std::max(right, left + 2 * page.letter), row.bottom - 1, mark.colour));
    }
    const picture::Run count = {mark.count, Font::Text, theme.muted};
    if (const float size = style.text_size(11.5F);
        right + style.width(count.text, count.font, size) + 2 * page.letter < row.right)
        put(drawing, style, count, size, {row.right - page.letter, y}, picture::Align::Right);
    if (has_caret) {
        const float x = std::round(x_of(buffer.caret())), half = std::round(style.px(1));
        drawing.emplace_back(picture::Box{{x - half, row.top + 1, x + half, row.bottom - 1}, theme.accent});
    }
    drawing.emplace_back(picture::Unclip{});
}

/// Scrolls by as little as brings that much of a line into view.
void scroll_to(App& app, const Page& page, std::size_t line, std::optional<float> x) {
    const auto needed = [](float low, float high, float first, float last) {
        return low < first ? low - first : high > last ? high - last : 0;
    };
    const float margin = std::min(page.line_height, page.view.height() / 4);
    const float down =
        needed(page.top_of(line) - margin, page.top_of(line + 1) + margin, page.view.top, page.view.bottom);
    const float across = x ? needed(*x - 4 * page.letter, *x + 2 * page.letter, page.view.left, page.view.right) : 0;
    if (down != 0) ImGui::SetScrollY(std::max(ImGui::GetScrollY() + down, 0.0F));
    if (across != 0) ImGui::SetScrollX(std::max(ImGui::GetScrollX() + across, 0.0F));
    if (down != 0 || across != 0) app.wake_in(0);
}

void follow_caret(App& app, const Page& page, const LineMarks& marks) {
    Editor& editor = app.editor;
    const auto stepped = std::ranges::find_if(marks, [](const auto& entry) { return entry.second.stepped; });
    const u32 line = stepped == marks.end() ? 0 : stepped->first;
    if (std::exchange(editor.followed_line, line) != line && line != 0 && !editing(app))
        scroll_to(app, page, line - 1, {});
    if (!std::exchange(editor.reveal, false)) return;
    const editor::TextBuffer& buffer = editor.buffer;
    const std::size_t number = buffer.line_of(buffer.caret());
    scroll_to(
        app, page, number,
        page.origin.x + page.advanced(0, buffer.line(number).substr(0, buffer.caret() - buffer.line_start(number))));
}

}  // namespace

void draw_editor_text(App& app, Rect area) {
    if (area.empty()) return;
    const picture::Style& style = app.style();
    const editor::TextBuffer& buffer = app.editor.buffer;
    Page page = {.style = style, .size = style.text_size(13)};
    page.line_height = std::round(page.size * 1.5F);
    page.letter = style.width(" ", Font::Code, page.size);
    const auto digits = static_cast<float>(std::max<std::size_t>(std::to_string(buffer.line_count()).size(), 2));
    const float gutter = std::round((digits + 2) * page.letter), pad = std::round(style.px(4));
    std::size_t columns = 0;  // at most: no character is wider than its bytes
    for (std::size_t number = 0; number < buffer.line_count(); ++number) {
        const std::string_view line = buffer.line(number);
        const auto tabs = line.find('\t') == std::string_view::npos ? 0 : std::ranges::count(line, '\t');
        columns = std::max(columns, line.size() + tabs * (editor::tab_columns - 1));
    }

    ImGui::SetCursorScreenPos({area.left, area.top});
    ImGui::SetNextWindowContentSize({gutter + pad + static_cast<float>(columns + 1) * page.letter,
                                     2 * pad + static_cast<float>(buffer.line_count()) * page.line_height});
    ImGui::BeginChild("code text", {area.width(), area.height()}, ImGuiChildFlags_None,
                      ImGuiWindowFlags_HorizontalScrollbar);
    page.view = area;
    if (ImGui::GetScrollMaxY() > 0) page.view.cut_right(ImGui::GetStyle().ScrollbarSize);
    if (ImGui::GetScrollMaxX() > 0) page.view.cut_bottom(ImGui::GetStyle().ScrollbarSize);
    page.gutter = page.view.cut_left(gutter);
    page.origin = {page.view.left + pad - std::round(ImGui::GetScrollX()),
                   page.view.top + pad - std::round(ImGui::GetScrollY())};
    app.editor.page_lines = std::max(static_cast<int>(page.view.height() / page.line_height) - 1, 1);

    const LineMarks marks = marks_of(app);
    take_text_mouse(app, page, marks);
    follow_caret(app, page, marks);
    const std::size_t first = page.line_at(page.view.top, buffer.line_count());
    bool in_comment = false;
    for (std::size_t number = 0; number < first; ++number) {
        const std::string_view line = buffer.line(number);
        if (line.find(in_comment ? "*/" : "/*") != std::string_view::npos) highlighted(line, in_comment, style.theme);
    }
    picture::Drawing drawing;
    for (std::size_t number = first; number <= page.line_at(page.view.bottom, buffer.line_count()); ++number) {
        const auto mark = marks.find(static_cast<u32>(number + 1));
        draw_text_line(app, drawing, page, number, mark == marks.end() ? LineMark{} : mark->second, in_comment);
    }
    app.canvas.paint(drawing);
    ImGui::EndChild();
}

}  // namespace gridlens::ui
