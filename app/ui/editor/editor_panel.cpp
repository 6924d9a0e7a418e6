#include "app/ui/editor/editor_panel.h"

#include <map>

#include "app/picture/code_card.h"
#include "app/picture/highlight.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"

namespace gridlens::ui {
namespace {

/// Whether the splitter is being dragged.
bool splitter(Widgets& ui, const char* id, const Rect& rect, ImGuiMouseCursor cursor) {
    const Hit hit = ui.hit_area(id, rect);
    const bool dragged = hit.held || ImGui::IsItemDeactivated();  // on a slow frame, the move comes with the release
    if (!hit.hovered && !dragged) return false;
    ImGui::SetMouseCursor(cursor);
    ui.fill(rect, ui.theme.highlight);
    return dragged && ImGui::IsMousePosValid();
}

/// What is shown on a line of the code besides its text.
struct LineMark {
    picture::Colour colour, wash;  ///< of an error or a finding
    bool underlined = false, stepped = false;
    bool dim = false;  ///< the line is not compiled
    std::string tip, count;
};

/// By line, from 1.
using LineMarks = std::map<u32, LineMark>;

/// Where the lines and the letters are on the screen.
struct TextLayout {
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

std::size_t place_under(const TextLayout& layout, const editor::TextBuffer& buffer, Point mouse) {
    const std::size_t number = layout.line_at(mouse.y, buffer.line_count());
    const std::string_view line = buffer.line(number);
    std::size_t at = 0;
    for (float x = 0; at < line.size();) {
        const std::size_t end = character_end(line, at);
        const float next = layout.advanced(x, line.substr(at, end - at));
        if (layout.origin.x + (x + next) / 2 > mouse.x) break;
        std::tie(x, at) = std::pair(next, end);
    }
    return buffer.line_start(number) + at;
}

void take_text_mouse(Widgets& ui, CodeEditor& editor, const TextLayout& layout, const LineMarks& marks) {
    const ImGuiIO& io = ImGui::GetIO();
    const Point mouse = point_of(io.MousePos);
    const std::size_t line = ImGui::IsMousePosValid() ? layout.line_at(mouse.y, editor.buffer.line_count()) : 0;
    const auto mark = marks.find(static_cast<u32>(line + 1));
    const Hit hit = ui.hit_area("text", {layout.gutter.left, layout.view.top, layout.view.right, layout.view.bottom},
                                mark != marks.end() && layout.row(line).contains(mouse) ? mark->second.tip : "");
    if (hit.hovered && layout.view.contains(mouse)) ImGui::SetMouseCursor(ImGuiMouseCursor_TextInput);
    if (hit.hovered && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
        editor.place_caret(place_under(layout, editor.buffer, mouse), io.KeyShift);
        if (io.MouseClickedCount[0] == 2) editor.buffer.select_word(editor.buffer.caret());
        if (io.MouseClickedCount[0] > 2 || layout.gutter.contains(mouse)) editor.buffer.select_line(line);
    } else if (hit.held && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 3) && ImGui::IsMousePosValid()) {
        editor.buffer.place(place_under(layout, editor.buffer, mouse), true);
        editor.reveal_caret = !layout.view.contains(mouse);
        if (editor.reveal_caret) ui.wake_in(0.03);
    }
}

/// Gives where the line ends.
float draw_runs(picture::Drawing& drawing, const TextLayout& layout, const std::vector<picture::Run>& runs, float y,
                bool dim) {
    const picture::Theme& theme = layout.style.theme;
    float x = 0;
    for (const picture::Run& run : runs) {
        const Colour colour = dim ? blend(theme.ink, theme.card, 0.55F) : run.colour;
        for (std::size_t at = 0, end = 0; at < run.text.size() && layout.origin.x + x < layout.view.right; at = end) {
            end = run.text[at] == '\t' ? at + 1 : std::min(run.text.find('\t', at), run.text.size());
            const std::string piece = run.text.substr(at, end - at);
            if (piece != "\t")
                put(drawing, layout.style, {piece, Font::Code, colour}, layout.size, {layout.origin.x + x, y});
            x = layout.advanced(x, piece);
        }
    }
    return layout.origin.x + x;
}

picture::Path squiggle(const TextLayout& layout, float left, float right, float y, Colour colour) {
    picture::Path path = {.stroke = colour, .line = std::max(layout.style.px(1.1F), 1.0F)};
    const float step = layout.style.px(2.5F);
    for (int i = 0; left + static_cast<float>(i) * step <= right; ++i)
        path.points.push_back({left + static_cast<float>(i) * step, y - static_cast<float>(i % 2) * step * 0.8F});
    return path;
}

void draw_text_line(const CodeEditor& editor, picture::Drawing& drawing, const TextLayout& layout, std::size_t number,
                    const LineMark& mark, bool& in_comment) {
    const picture::Style& style = layout.style;
    const picture::Theme& theme = style.theme;
    const editor::TextBuffer& buffer = editor.buffer;
    const std::string_view line = buffer.line(number);
    const std::size_t start = buffer.line_start(number), end = start + line.size();
    const auto x_of = [&](std::size_t place) {
        return layout.origin.x + layout.advanced(0, line.substr(0, place - start));
    };
    const Rect row = layout.row(number);
    const float y = row.centre().y;
    const bool has_caret = editor.has_keyboard() && buffer.line_of(buffer.caret()) == number,
               marked = mark.colour.a != 0;

    if (marked || mark.stepped) drawing.emplace_back(picture::Box{row, mark.stepped ? theme.highlight : mark.wash});
    if (marked) drawing.emplace_back(picture::Box{Rect(row).cut_left(std::round(style.px(3))), mark.colour});
    const Colour unmarked = has_caret ? theme.ink : theme.frame;
    put(drawing, style, {std::to_string(number + 1), Font::Code, marked ? mark.colour : unmarked}, layout.size,
        {layout.gutter.right - layout.letter, y}, Align::Right);

    drawing.emplace_back(picture::Clip{layout.view});
    if (buffer.selection_start() <= end && buffer.selection_end() > start &&
        buffer.selection_start() != buffer.selection_end()) {
        const float right = buffer.selection_end() > end ? x_of(end) + layout.letter / 2 : x_of(buffer.selection_end());
        const Colour tint = translucent(editor.has_keyboard() ? theme.accent : theme.frame, 70);
        drawing.emplace_back(
            picture::Box{{x_of(std::max(buffer.selection_start(), start)), row.top, right, row.bottom}, tint});
    }
    const float right = draw_runs(drawing, layout, highlighted(line, in_comment, theme), y, mark.dim);
    if (mark.underlined) {
        const float left = x_of(start + std::min(line.find_first_not_of(" \t"), line.size()));
        drawing.emplace_back(
            squiggle(layout, left, std::max(right, left + 2 * layout.letter), row.bottom - 1, mark.colour));
    }
    const picture::Run count = {mark.count, Font::Text, theme.muted};
    if (const float size = style.text_size(11.5F);
        right + style.width(count.text, count.font, size) + 2 * layout.letter < row.right)
        put(drawing, style, count, size, {row.right - layout.letter, y}, Align::Right);
    if (has_caret) {
        const float x = std::round(x_of(buffer.caret())), half = std::round(style.px(1));
        drawing.emplace_back(picture::Box{{x - half, row.top + 1, x + half, row.bottom - 1}, theme.accent});
    }
    drawing.emplace_back(picture::Unclip{});
}

/// Scrolls by as little as brings that much of a line into view.
void scroll_to(Widgets& ui, const TextLayout& layout, std::size_t line, std::optional<float> x) {
    const auto needed = [](float low, float high, float first, float last) {
        return low < first ? low - first : high > last ? high - last : 0;
    };
    const float margin = std::min(layout.line_height, layout.view.height() / 4);
    const float down =
        needed(layout.top_of(line) - margin, layout.top_of(line + 1) + margin, layout.view.top, layout.view.bottom);
    const float across =
        x ? needed(*x - 4 * layout.letter, *x + 2 * layout.letter, layout.view.left, layout.view.right) : 0;
    if (down != 0) ImGui::SetScrollY(std::max(ImGui::GetScrollY() + down, 0.0F));
    if (across != 0) ImGui::SetScrollX(std::max(ImGui::GetScrollX() + across, 0.0F));
    if (down != 0 || across != 0) ui.wake_in(0);
}

void mark_run(LineMarks& marks, const run::Frame& frame, const std::string& text, const picture::Theme& theme) {
    const auto code = frame.outcome->source->code_as_run(*frame.outcome);
    if (!code) return;
    const editor::LineMap map(*code, text);
    marks[map.now(picture::marked_line(frame))].stepped = true;
    for (const u32 line : frame.outcome->source->switched_off_lines(*frame.outcome)) marks[map.now(line)].dim = true;
    if (frame.view.hidden) return;
    for (const auto& [line, threads] : run::line_threads(frame)) marks[map.now(line)].count = grouped(threads);
    for (const findings::Finding& finding : frame.outcome->verdict.findings) {
        LineMark& mark = marks[map.now(finding.line)];
        const bool error = finding.severity == findings::Severity::Error || mark.colour == theme.bad;
        mark.colour = error ? theme.bad : theme.warning;
        mark.wash = error ? theme.bad_wash : theme.warning_wash;
        mark.tip += (mark.tip.empty() ? "" : "\n") + picture::without_backticks(finding.title);
    }
}

}  // namespace

picture::Run EditorPanel::status_text() const {
    const std::size_t errors = code_.errors().size();
    if (view_.live.running() && view_.live.progress()) return ui_.muted("Running…");
    if (!code_.current() || (code_.proposing() && errors == 0)) return ui_.muted("Compiling…");
    if (errors > 0) return {counted(errors, "error"), Font::TextBold, ui_.theme.bad};
    if (!code_.problem().empty()) return {"Cannot run", Font::TextBold, ui_.theme.bad};
    return ui_.muted(editor_.has_keyboard() ? "Esc leaves the editor" : "Click or F2 to type");
}

void EditorPanel::draw_heading(Rect area) {
    if (ui_.button_right(area, 6, "Close", "Close the editor (F2)")) editor_.show(false);
    if (ui_.button_right(area, 10, "New kernel", "Start from a small kernel (Ctrl+N)")) ui_.attempt(new_kernel_);
    const picture::Run status = status_text();
    const float width = ui_.text_width(status.text, status.font, 12) + ui_.px(8);
    ui_.label(area.cut_right(std::min(width, area.width() * 0.6F)), status, 12, Align::Right);
    const std::filesystem::path& file = document_.code_path();
    const std::string name = file.empty()                  ? "Code"
                             : scene_file::has_parts(file) ? document_.scene()->source_name
                                                           : file.filename().string();
    ui_.label(area, ui_.bold(name + (document_.has_unsaved_code() ? " *" : "")), 13);
}

/// Only the lines in view are drawn.
void EditorPanel::draw_text(Rect area) {
    if (area.empty()) return;
    LineMarks marks;
    if (view_.outcome() != nullptr && code_.problem().empty())
        mark_run(marks, view_.frame(), editor_.buffer.text(), ui_.theme);
    // What the compiler left out is known only for the code as it last ran.
    const scene::Scene& scene = *document_.scene();
    const bool ran = view_.outcome() != nullptr && view_.outcome()->scene->code == scene.code;
    const scene::Listing no_listing;
    for (const u32 line : set_aside_lines(scene, ran ? view_.outcome()->listing : no_listing))
        marks[line] = {.dim = true, .count = "set aside"};
    const std::vector<u32> lines = code_.error_lines();
    for (std::size_t i = 0; i < lines.size(); ++i) {
        LineMark& mark = marks[lines[i]];
        mark.colour = ui_.theme.bad;
        mark.wash = ui_.theme.bad_wash;
        mark.underlined = true;
        mark.tip += (mark.tip.empty() ? "" : "\n") + code_.errors()[i].text;
    }
    marks.erase(0);

    const editor::TextBuffer& buffer = editor_.buffer;
    TextLayout layout = {.style = ui_.style, .size = ui_.text_size(13)};
    layout.line_height = std::round(layout.size * 1.5F);
    layout.letter = ui_.style.width(" ", Font::Code, layout.size);
    const auto digits = static_cast<float>(std::max<std::size_t>(std::to_string(buffer.line_count()).size(), 2));
    const float gutter = std::round((digits + 2) * layout.letter), pad = ui_.whole_px(4);
    std::size_t columns = 0;  // at most: no character is wider than its bytes
    for (std::size_t number = 0; number < buffer.line_count(); ++number) {
        const std::string_view line = buffer.line(number);
        const auto tabs = line.find('\t') == std::string_view::npos ? 0 : std::ranges::count(line, '\t');
        columns = std::max(columns, line.size() + tabs * (editor::tab_columns - 1));
    }

    ImGui::SetCursorScreenPos({area.left, area.top});
    ImGui::SetNextWindowContentSize({gutter + pad + static_cast<float>(columns + 1) * layout.letter,
                                     2 * pad + static_cast<float>(buffer.line_count()) * layout.line_height});
    ImGui::BeginChild("code text", {area.width(), area.height()}, ImGuiChildFlags_None,
                      ImGuiWindowFlags_HorizontalScrollbar);
    layout.view = area;
    if (ImGui::GetScrollMaxY() > 0) layout.view.cut_right(ImGui::GetStyle().ScrollbarSize);
    if (ImGui::GetScrollMaxX() > 0) layout.view.cut_bottom(ImGui::GetStyle().ScrollbarSize);
    layout.gutter = layout.view.cut_left(gutter);
    layout.origin = {layout.view.left + pad - std::round(ImGui::GetScrollX()),
                     layout.view.top + pad - std::round(ImGui::GetScrollY())};
    editor_.page_lines = std::max(static_cast<int>(layout.view.height() / layout.line_height) - 1, 1);

    take_text_mouse(ui_, editor_, layout, marks);
    const auto stepped = std::ranges::find_if(marks, [](const auto& entry) { return entry.second.stepped; });
    const u32 stepped_line = stepped == marks.end() ? 0 : stepped->first;
    if (std::exchange(followed_line_, stepped_line) != stepped_line && stepped_line != 0 && !editor_.has_keyboard())
        scroll_to(ui_, layout, stepped_line - 1, {});
    if (const std::optional<std::size_t> top = std::exchange(editor_.top_line, std::nullopt)) {
        ImGui::SetScrollX(0);
        ImGui::SetScrollY(static_cast<float>(*top) * layout.line_height);
        ui_.wake_in(0);
    } else if (std::exchange(editor_.reveal_caret, false)) {
        const std::size_t number = buffer.line_of(buffer.caret());
        const std::string_view before = buffer.line(number).substr(0, buffer.caret() - buffer.line_start(number));
        scroll_to(ui_, layout, number, layout.origin.x + layout.advanced(0, before));
    }

    const std::size_t first = layout.line_at(layout.view.top, buffer.line_count());
    bool in_comment = false;
    for (std::size_t number = 0; number < first; ++number) {
        const std::string_view line = buffer.line(number);
        if (line.find(in_comment ? "*/" : "/*") != std::string_view::npos) highlighted(line, in_comment, ui_.theme);
    }
    picture::Drawing drawing;
    for (std::size_t number = first; number <= layout.line_at(layout.view.bottom, buffer.line_count()); ++number) {
        const auto mark = marks.find(static_cast<u32>(number + 1));
        draw_text_line(editor_, drawing, layout, number, mark == marks.end() ? LineMark{} : mark->second, in_comment);
    }
    ui_.paint(drawing);
    ImGui::EndChild();
}

Rect EditorPanel::draw(Rect& area, bool behind_dialog) {
    const float window = ImGui::GetIO().DisplaySize.x, pad = ui_.whole_px(11);
    const Point mouse = point_of(ImGui::GetIO().MousePos);
    const float widest = std::max(area.width() - ui_.px(330), area.width() / 2);
    Rect column = area.cut_right(std::round(std::min(std::max(window * width_share_, ui_.px(300)), widest)));
    const Rect whole = column;
    ui_.fill(column, ui_.theme.panel);

    // Short code leaves its room to the findings. The text grows five lines at a time, so that they seldom move.
    const float lines = std::floor(static_cast<float>(editor_.buffer.line_count()) / 5) * 5 + 6;
    const float needed = std::min(ui_.px(66) + lines * ui_.text_size(13) * 1.5F, column.height() * 0.62F);
    Rect pane = column.cut_top(std::round(height_share_ ? column.height() * *height_share_ : needed));
    if (splitter(ui_, "editor width", pane.cut_left(pad), ImGuiMouseCursor_ResizeEW))
        width_share_ = std::clamp((window - mouse.x + pad / 2) / window, 0.1F, 0.9F);
    pane.cut_right(pad);
    const Rect edge = pane.cut_bottom(ui_.whole_px(7));
    if (splitter(ui_, "editor height", edge, ImGuiMouseCursor_ResizeNS))
        height_share_ = std::clamp((mouse.y + edge.height() / 2 - whole.top) / whole.height(), 0.25F, 0.92F);
    Rect heading = pane.cut_top(ui_.whole_px(40));
    heading.cut_top(ui_.px(8));
    heading.cut_bottom(ui_.px(7));
    draw_heading(heading);
    editor_.sync();

    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && !pane.contains(mouse) && !behind_dialog)
        editor_.focused = false;
    ui_.fill(pane, ui_.theme.card, ui_.px(5), editor_.has_keyboard() ? ui_.theme.accent : ui_.theme.border);
    draw_text(pane.inset(2));
    return column;
}

}  // namespace gridlens::ui
