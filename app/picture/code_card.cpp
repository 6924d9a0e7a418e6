#include "app/picture/code_card.h"

#include "app/picture/card_box.h"
#include "app/picture/highlight.h"
#include "gpu/base/text.h"

namespace gridlens::picture {
namespace {

/// Each listed line, with its tabs as blanks.
std::vector<std::vector<Run>> coloured_lines(const scene::Listing& listing, const Theme& theme) {
    std::vector<std::vector<Run>> lines;
    bool in_comment = false;
    for (const scene::ListedLine& listed : listing.lines) {
        std::string line;
        for (const char c : listed.text) line.append(c == '\t' ? 4 - line.size() % 4 : 1, c == '\t' ? ' ' : c);
        lines.push_back(highlighted(line, in_comment, theme));
    }
    return lines;
}

/// A line that a finding is about stands out.
Run line_number(const findings::Verdict& verdict, u32 line, const Theme& theme) {
    const auto finding = std::ranges::find_if(
        verdict.findings, [line](const findings::Finding& any) { return any.line == line || any.other_line == line; });
    if (finding == verdict.findings.end()) return {std::to_string(line), Font::Code, theme.muted};
    return {std::to_string(line), Font::CodeBold,
            finding->severity == findings::Severity::Error ? theme.bad : theme.warning};
}

}  // namespace

u32 marked_line(const run::Frame& frame) {
    if (frame.marked != 0) return frame.marked;
    if (const Moment* moment = frame.moment(); moment != nullptr && frame.cursor.grain == scene::Grain::Line)
        return moment->block ? moment->block->tick.line : 0;
    if (const auto block = run::block_progress(frame); block && frame.cursor.grain == scene::Grain::Barrier)
        return block->barrier_line;
    if (!frame.so_far || frame.view.hidden || frame.view.kind != scene::ViewKind::Mapping) return 0;
    const ThreadTrace& trace = frame.so_far->trace;
    const auto bad = std::ranges::find_if(trace.accesses, &Access::out_of_bounds);
    if (bad != trace.accesses.end()) return bad->line;
    for (const findings::Finding& finding : frame.outcome->verdict.findings) {
        const bool raced = finding.kind == FindingKind::WriteRace || finding.kind == FindingKind::ReadWriteRace;
        if (raced && finding.launch == frame.outcome->setup.launch &&
            std::ranges::count(trace.accesses, finding.line, &Access::line) > 0)
            return finding.line;
    }
    u32 line = 0;
    for (const TraceStep& step : trace.steps) {
        if (step.condition && (line == 0 || trace.state == ThreadState::Masked)) line = step.line;
    }
    return line;
}

CodeCard draw_code(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot) {
    const Theme& theme = style.theme;
    const u32 marked = marked_line(frame);
    const std::map<u32, u64>& counts = frame.outcome->summary().line_threads;
    const std::vector<scene::ListedLine>& all = frame.outcome->listing.lines;
    const std::vector<std::vector<Run>> colours = coloured_lines(frame.outcome->listing, theme);
    CardBox box(drawing, style, spot);

    // Findings and notes speak of lines by number, so beside them every line shows its own.
    const findings::Verdict& verdict = frame.outcome->verdict;
    const auto names_a_line = [](const findings::Note& note) { return note.text.find(" line ") != std::string::npos; };
    const bool numbered = !frame.view.hidden && !all.empty() &&
                          (!verdict.findings.empty() || std::ranges::any_of(verdict.notes, names_a_line));
    const std::string widest_number = numbered ? std::to_string(all.back().number) + ' ' : "";

    // One size for all: the largest at which no line has to wrap, within reason.
    float size = style.text_size(15);
    for (const scene::ListedLine& line : all) {
        std::vector<Run> runs = colours[&line - all.data()];
        runs.push_back({widest_number + ' ', Font::Code});
        if (counts.contains(line.number)) runs.push_back({grouped(counts.at(line.number))});
        size = size_to_fit(style, runs, size, style.text_size(10), box.width());
    }

    const float gutter = style.width(widest_number, Font::Code, size);
    const auto& so_far = run::line_threads(frame);
    CodeCard card;
    for (const scene::ListedLine& line : all) {
        const std::size_t mark = drawing.size();
        if (line.number == marked) drawing.emplace_back(Box{{}, theme.highlight});
        const bool has_count = so_far.contains(line.number) && !frame.view.hidden;
        const Run count = style.muted(has_count ? grouped(so_far.at(line.number)) : "");
        const float room = box.width() - gutter - style.width(count.text, count.font, size) - size * 0.55F;
        const float top = box.y(), lead = size * 0.12F, middle = top + lead + size * line_spacing / 2;
        const auto blanks = static_cast<float>(std::min(line.text.find_first_not_of(" \t"), std::size_t{12}));
        const float indent = std::min((blanks + 4) * size * 0.6F, room / 2);
        const std::vector<Run>& runs = colours[&line - all.data()];
        box.skip(flow(drawing, style, runs, size, {box.left() + gutter, top + lead}, room, indent) + 2 * lead);
        put(drawing, style, count, size, {box.left() + box.width(), middle}, Align::Right);
        const Point number_end = {box.left() + gutter - style.width(" ", Font::Code, size), middle};
        if (numbered) put(drawing, style, line_number(verdict, line.number, theme), size, number_end, Align::Right);
        const Rect rect = {spot.corner.x + 1, top, spot.corner.x + spot.width - 1, box.y()};
        if (line.number == marked) std::get<Box>(drawing[mark]).rect = rect;
        card.lines.emplace_back(line.number, rect);
    }
    card.height = box.close();
    return card;
}

}  // namespace gridlens::picture
