#include "app/figure/code_excerpt.h"

#include <fmt/format.h>

#include <cmath>

#include "app/picture/card_box.h"
#include "app/picture/code_card.h"
#include "app/picture/highlight.h"
#include "gpu/base/text.h"
#include "gpu/source/tokens.h"

namespace gridlens::figure {
namespace {

using namespace picture;

/// In units, which on a slide are points.
constexpr float code_size = 16, code_padding = 11;

/// The source lines of a function's name, its opening brace and its closing brace.
struct FunctionLines {
    u32 first = 0, open = 0, last = 0;
    bool holds(u32 line) const { return line >= first && line <= last; }
};

FunctionLines function_at(source::Tokens tokens, u32 line) {
    if (line == 0) return {};
    const auto start = std::ranges::lower_bound(tokens, line, {}, &source::Token::line) - tokens.begin();
    const std::size_t open = source::find_outside(tokens, "{", static_cast<std::size_t>(start));
    if (open >= tokens.size()) return {};
    return {line, tokens[open].line, tokens[std::min(source::past(tokens, open), tokens.size()) - 1].line};
}

/// The shown kernel, and then each other function of the user's file that has run.
std::vector<FunctionLines> functions_run(const run::Outcome& outcome) {
    const std::vector<source::Token> tokens = source::code_tokens(outcome.listing.source.text);
    std::vector<FunctionLines> functions = {function_at(tokens, outcome.launch_text().first_line)};
    const ptx::Program& program = *outcome.job().program;
    const std::map<u32, u64>& counts = outcome.summary().line_threads;
    for (const auto& [name, function] : program.debug.functions) {
        const FunctionLines lines = function_at(tokens, program.module.user_line({function.file, function.line}));
        if (const auto ran = counts.lower_bound(lines.first); ran != counts.end() && lines.holds(ran->first))
            functions.push_back(lines);
    }
    return functions;
}

/// The first finding of the shown launch that cites the line. Findings wait for the launch's end.
const findings::Finding* finding_on(const run::Frame& frame, u32 line) {
    if (frame.view.hidden || frame.stop) return nullptr;
    for (const findings::Finding& finding : frame.outcome->verdict.findings) {
        if (finding.launch == frame.outcome->setup.launch && (finding.line == line || finding.other_line == line))
            return &finding;
    }
    return nullptr;
}

void draw_dots(Drawing& drawing, const Style& style, Point centre) {
    for (const float offset : {-6.0F, 0.0F, 6.0F}) {
        const float x = centre.x + style.px(offset);
        drawing.fill(Rect{x, centre.y, x, centre.y}.inset(-style.px(1.3F)), style.theme.frame, style.px(1.3F));
    }
}

}  // namespace

CodeExcerpt::CodeExcerpt(const run::Frame& frame, u32 main_line) : frame_(frame), marked_(marked_line(frame)) {
    const std::vector<FunctionLines> functions = functions_run(*frame.outcome);
    const FunctionLines kernel = functions[0];
    calls_functions_ =
        std::ranges::any_of(functions, [&](const FunctionLines& any) { return any.first != kernel.first; });
    bool in_comment = false;
    for (const scene::ListedLine& listed : frame.outcome->listing.lines) {
        const auto holds_it = [&](const FunctionLines& function) { return function.holds(listed.number); };
        if (trimmed(listed.text).empty() || std::ranges::none_of(functions, holds_it)) continue;
        std::string text;
        for (const char c : listed.text) text.append(c == '\t' ? 4 - text.size() % 4 : 1, c == '\t' ? ' ' : c);
        lines_.push_back({listed.number, std::string(trimmed(text)), text.find_first_not_of(' '), in_comment});
        highlighted(text, in_comment, {});
        if (listed.number <= kernel.open) body_.first = lines_.size();
        if (listed.number < kernel.last || (listed.number == kernel.last && lines_.back().text != "}"))
            body_.end = lines_.size();
    }
    if (body_.end <= body_.first) body_ = {0, lines_.size()};
    // Two blanks a level are enough to see the nesting.
    if (!lines_.empty() && lines_[body_.first].indent >= lines_[0].indent + 4) {
        for (Line& line : lines_) line.indent /= 2;
    }
    auto focus = std::ranges::find(lines_, marked_, &Line::number);
    if (focus == lines_.end())
        focus = std::ranges::find_if(lines_, [&](const Line& line) { return finding_on(frame, line.number); });
    has_focus_ = focus != lines_.end();
    if (!has_focus_) focus = std::ranges::find(lines_, main_line, &Line::number);
    // A kernel starts with its indices, and does its work at the end.
    focus_ = focus != lines_.end() ? static_cast<std::size_t>(focus - lines_.begin())
                                   : std::max<std::size_t>(body_.end, 1) - 1;
}

CodeExcerpt::CodeExcerpt(const Side& side)
    : CodeExcerpt(*side.frame, side.diagram != nullptr ? side.diagram->main_line() : 0) {
    if (side.other != nullptr && !frame_.stop && !lines_.empty()) keep_differences(CodeExcerpt(*side.other, 0));
}

void CodeExcerpt::keep_differences(const CodeExcerpt& other) {
    Window mine = body_, theirs = other.body_;
    const auto are_same = [&](std::size_t one, std::size_t another) {
        return mine.first < mine.end && theirs.first < theirs.end && lines_[one].text == other.lines_[another].text;
    };
    while (are_same(mine.first, theirs.first)) ++mine.first, ++theirs.first;
    while (are_same(mine.end - 1, theirs.end - 1)) --mine.end, --theirs.end;
    if (mine.first == mine.end && theirs.first == theirs.end) return;
    // Where one side only adds lines, both also show the line that follows.
    if (mine.first == mine.end || theirs.first == theirs.end) mine.end = std::min(mine.end + 1, body_.end);
    mine.first = std::min(mine.first, mine.end - 1);
    lines_.resize(mine.end);
    lines_.erase(lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(mine.first));
    body_ = {0, lines_.size()};
    focus_ = 0;
    has_focus_ = true;
}

CodeExcerpt::Window CodeExcerpt::window_of(std::size_t count) const {
    const bool in_body = focus_ >= body_.first && focus_ < body_.end;
    const Window range = in_body && count < lines_.size() ? body_ : Window{0, lines_.size()};
    count = std::min(count, range.end - range.first);
    const std::size_t first = std::clamp(focus_ - std::min(focus_, count / 2), range.first, range.end - count);
    return {first, first + count};
}

CodeExcerpt::Window CodeExcerpt::window_in(const Style& style, const Rect& room) const {
    auto count = std::min(lines_.size(), static_cast<std::size_t>(std::max(room.height() / style.px(code_size), 0.0F)));
    // The signature is left out if it would wrap, or would indent the statements until they do.
    const Window all = {0, lines_.size()};
    const bool wraps = widest(style, all, calls_functions_ ? body_ : all) > room.width() + 0.5F;
    if (count == lines_.size() && count > body_.end - body_.first && wraps) --count;
    for (Drawing scrap; count > 0; --count) {
        if (draw_window(scrap, style, {{}, room.width()}, window_of(count)) <= room.height() + 0.5F) break;
    }
    return window_of(count);
}

/// What stands at the right of a line: its number if a finding cites it, or its threads where their count changes.
Run CodeExcerpt::tag_of(std::size_t at, const Style& style) const {
    const u32 number = lines_[at].number;
    if (const findings::Finding* finding = finding_on(frame_, number)) {
        return {fmt::format("line {}", number), Font::TextBold,
                finding->severity == findings::Severity::Error ? style.theme.bad : style.theme.warning};
    }
    const std::map<u32, u64>& counts = frame_.outcome->summary().line_threads;
    const auto count = counts.find(number);
    if (frame_.view.hidden || frame_.stop || frame_.view.kind != scene::ViewKind::Mapping || count == counts.end() ||
        lines_[at].text == "}")
        return {};
    const bool changed = count != counts.begin() && std::prev(count)->second != count->second;
    const bool drops = std::next(count) != counts.end() && std::next(count)->second < count->second;
    return changed || drops ? style.muted(grouped(count->second)) : Run();
}

/// The card's width for the `measured` lines, when they are indented as they are in `window`.
float CodeExcerpt::widest(const Style& style, Window window, Window measured) const {
    const float size = style.px(code_size);
    std::size_t margin = std::string::npos;
    for (std::size_t at = window.first; at < window.end; ++at) margin = std::min(margin, lines_[at].indent);
    float most = 0;
    for (std::size_t at = measured.first; at < measured.end; ++at) {
        const Run tag = tag_of(at, style);
        const std::string text = std::string(lines_[at].indent - margin, ' ') + lines_[at].text;
        most = std::max(most, style.width(text, Font::Code, size) +
                                  (tag.text.empty() ? 0 : style.width(tag.text, tag.font, size) + size / 2));
    }
    return std::ceil(most + 2 * style.px(code_padding));
}

float CodeExcerpt::width(const Style& style) const {
    return widest(style, calls_functions_ ? Window{0, lines_.size()} : body_, body_);
}

float CodeExcerpt::draw_window(Drawing& drawing, const Style& style, Spot spot, Window window) const {
    if (window.first == window.end) return 0;
    const float size = style.px(code_size), blank = style.width(" ", Font::Code, size);
    const auto shown = std::span(lines_).subspan(window.first, window.end - window.first);
    const std::size_t margin = std::ranges::min(shown, {}, &Line::indent).indent;
    CardBox box(drawing, style, spot);
    for (std::size_t at = window.first; at < window.end; ++at) {
        const Line& line = lines_[at];
        const std::size_t highlight = drawing.size();
        if (line.number == marked_) drawing.emplace_back(Box{{}, style.theme.highlight});
        const Run tag = tag_of(at, style);
        const float top = box.y();
        const float tag_width =
            put(drawing, style, tag, size, {box.left() + box.width(), top + size * line_spacing / 2}, Align::Right);
        const float indent = std::min(static_cast<float>(line.indent - margin) * blank, box.width() / 3);
        float room = box.width() - indent - (tag.text.empty() ? 0 : tag_width + size / 2);
        // A line that is only a little too long takes the card's padding, rather than wrap for a brace.
        if (tag.text.empty()) room += style.px(code_padding - 2);
        bool in_comment = line.starts_in_comment;
        box.skip(picture::flow(drawing, style, highlighted(line.text, in_comment, style.theme), size,
                               {box.left() + indent, top}, room, 4 * blank));
        if (line.number == marked_)
            std::get<Box>(drawing[highlight]).rect = {spot.corner.x + 1, top, spot.corner.x + spot.width - 1, box.y()};
    }
    const float card_height = box.close(), middle = spot.corner.x + spot.width / 2;
    if (window.first > body_.first) draw_dots(drawing, style, {middle, spot.corner.y + style.px(4.5F)});
    if (window.end < body_.end) draw_dots(drawing, style, {middle, spot.corner.y + card_height - style.px(4.5F)});
    return card_height;
}

float CodeExcerpt::height(const Style& style, float card_width, std::size_t most_lines) const {
    Drawing scrap;
    if (most_lines >= lines_.size()) return height_in(style, {0, 0, card_width, 1e6F});
    return draw_window(scrap, style, {{}, card_width}, window_of(most_lines));
}

float CodeExcerpt::height_in(const Style& style, const Rect& room) const {
    Drawing scrap;
    return draw_window(scrap, style, {{}, room.width()}, window_in(style, room));
}

std::vector<u32> CodeExcerpt::draw(Drawing& drawing, const Style& style, const Rect& room) const {
    const Window window = window_in(style, room);
    draw_window(drawing, style, {{room.left, room.top}, room.width()}, window);
    std::vector<u32> numbers;
    for (std::size_t at = window.first; at < window.end; ++at) numbers.push_back(lines_[at].number);
    return numbers;
}

}  // namespace gridlens::figure
