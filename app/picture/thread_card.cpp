#include "app/picture/thread_card.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "app/picture/card_box.h"
#include "app/picture/labels.h"
#include "app/picture/links.h"
#include "gpu/base/text.h"
#include "gpu/explain/explain.h"

namespace gridlens::picture {
namespace {

using explain::Role;
using run::Frame;

Run run_of(const explain::Piece& piece, const Theme& theme) {
    switch (piece.role) {
        case Role::BlockIdx: return {piece.text, Font::CodeBold, theme.block_index};
        case Role::BlockDim: return {piece.text, Font::CodeBold, theme.block_size};
        case Role::ThreadIdx: return {piece.text, Font::CodeBold, theme.thread_index};
        case Role::GridDim: return {piece.text, Font::CodeBold, theme.grid_size};
        case Role::Remark: return {piece.text, Font::Text, theme.muted};
        case Role::Plain: break;
    }
    return {piece.text, Font::Code, theme.ink};
}

std::vector<Run> runs_of(const explain::Explanation& line, const Theme& theme) {
    std::vector<Run> runs;
    runs.reserve(line.pieces.size() + 1);
    for (const explain::Piece& piece : line.pieces) runs.push_back(run_of(piece, theme));
    if (line.out_of_bounds) {
        runs.push_back({"  blocked", Font::TextBold, theme.bad});
    } else if (line.stopped) {
        runs.push_back({line.condition == true ? "  true: stops" : "  fails", Font::TextBold, theme.warning});
    } else if (line.condition) {
        runs.push_back(*line.condition ? Run{"  passes", Font::TextBold, theme.good}
                                       : Run{"  false", Font::TextBold, theme.muted});
    }
    return runs;
}

void write_arithmetic(CardBox& box, const Frame& frame, const Style& style, std::size_t most_lines) {
    std::vector<std::vector<Run>> lines;
    // Of a thread that is under way, the line that it has just run must stay in sight.
    constexpr std::size_t most_latest = 8;
    const auto& [trace, explanation] = *frame.so_far;
    for (const auto& line : trace.next ? explain::latest(explanation, std::min(most_lines, most_latest))
                                       : explain::abridged(explanation, most_lines))
        lines.push_back(runs_of(line, style.theme));
    float size = style.text_size(trace.next || lines.size() > 8 ? 14 : 19);
    for (const auto& runs : lines) size = size_to_fit(style, runs, size, style.text_size(13), box.width());
    for (const auto& runs : lines) {
        box.skip(size * 0.2F);
        box.write(runs, size, size * 1.2F);
    }
}

/// Of a thread that is under way, the latest accesses are listed; of any other, the first.
void write_accesses(CardBox& box, const ThreadTrace& trace, const Style& style) {
    constexpr std::size_t most_listed = 6;
    const Theme& theme = style.theme;
    const float size = style.text_size(13);
    box.skip(size * 0.6F);
    std::vector<const Access*> accesses = latest_accesses(trace);
    if (!trace.next) std::ranges::reverse(accesses);
    for (const bool writes : {false, true}) {
        std::vector<const Access*> listed;
        std::set<std::pair<std::string_view, i64>> seen;
        for (const Access* access : accesses) {
            if ((access->operation != Operation::Read) != writes) continue;
            if (seen.emplace(access->array, access->index).second && listed.size() < most_listed)
                listed.push_back(access);
        }
        if (trace.next) std::ranges::reverse(listed);
        std::vector<Run> runs = {{writes ? "writes " : "reads  ", Font::Code, theme.muted}};
        for (const Access* access : listed) {
            const std::string name =
                access->array.empty() ? "(wild pointer)" : fmt::format("{}[{}]", access->array, access->index);
            if (runs.size() > 1) runs.back().text += ", ";
            runs.push_back({name, access->out_of_bounds ? Font::CodeBold : Font::Code,
                            access->out_of_bounds ? theme.bad : theme.ink});
        }
        if (seen.size() > listed.size()) {
            runs.push_back(
                style.muted(fmt::format(" and {}{} {}", trace.accesses_left_out > 0 ? "over " : "",
                                        grouped(seen.size() - listed.size()), trace.next ? "earlier" : "more")));
        }
        if (runs.size() > 1) box.write(runs, size, style.width(runs[0].text, Font::Code, size));
    }
    if (trace.state == ThreadState::NotRun) box.remark("It has not started.");
    if (trace.state == ThreadState::Masked && !trace.next) box.remark("Masked: it touches no memory.");
    const char* const blocked = "Out of bounds. Gridlens blocked it; a real GPU may silently corrupt memory.";
    if (trace.state == ThreadState::OutOfBounds) box.write({{blocked, Font::Text, theme.bad}}, size);
}

void write_element(CardBox& box, const Frame& frame, const Style& style) {
    const Theme& theme = style.theme;
    const std::size_t number = *run::selected_buffer(frame);
    const Buffer& buffer = frame.outcome->job().buffers[number];
    const i64 index = *frame.selection.element;
    const bool inside = index >= 0 && static_cast<u64>(index) < buffer.elements();
    std::vector<Run> title = {
        {fmt::format("{}[{}]", buffer.name, index), Font::CodeBold, inside ? theme.ink : theme.bad}};
    const auto value = inside && !frame.view.hidden ? value_of(frame, number, index) : std::nullopt;
    if (value) title.push_back(style.code(" = " + *value));
    box.write(title, style.text_size(15));

    std::string text;
    if (!inside) text = fmt::format("Outside {}, which has {}. ", buffer.name, counted(buffer.elements(), "element"));
    if (inside && buffer.shape.size() == 2)
        text = fmt::format("Row {}, column {}. ", index / buffer.shape[1], index % buffer.shape[1]);
    if (frame.view.hidden) {
        text += "Its threads are hidden.";
    } else if (const auto& threads = frame.element_threads) {
        std::vector<std::string> parts;
        const auto add = [&](u64 count, const char* verb) {
            if (count == 0) return;
            parts.push_back(fmt::format("{} {}{} it", counted(count, "thread"), verb, count == 1 ? "s" : ""));
        };
        add(threads->writer_count, "write");
        add(threads->reader_count, "read");
        if (frame.stop && !parts.empty()) text += "In the whole launch, ";
        text += parts.empty() ? "No thread of this launch touches it." : fmt::format("{}:", fmt::join(parts, ", and "));
    } else {
        text += "Finding its threads…";
    }
    box.remark(text);
    box.skip(style.text_size(13) * 0.4F);
}

}  // namespace

float draw_thread(Drawing& drawing, const Frame& frame, const Style& style, Spot spot, std::size_t most_lines) {
    const auto thread = run::focused_thread(frame);
    const bool of_element = run::selected_buffer(frame).has_value();
    if (!thread && !of_element) return 0;
    const Theme& theme = style.theme;
    CardBox box(drawing, style, spot);
    if (of_element) write_element(box, frame, style);
    if (!thread || (frame.view.hidden && of_element)) return box.close();

    const run::Outcome& outcome = *frame.outcome;
    const ThreadPlace place = place_of(*thread, outcome.shape());
    const int dimensions = outcome.launch_text().dimensions;
    const std::vector<Run> title = {
        {"blockIdx " + index_text(place.block, dimensions) + "  ", Font::CodeBold, theme.block_index},
        {"threadIdx " + index_text(place.thread, dimensions), Font::CodeBold, theme.thread_index}};
    const float title_size = size_to_fit(style, title, style.text_size(15), style.text_size(12), box.width());
    if (width_of(style, title, title_size) <= box.width() + 0.5F) {
        box.write(title, title_size);
    } else {
        for (const Run& run : title) box.write({run}, title_size);
    }
    if (frame.view.hidden) {
        box.remark("Its working is hidden.");
    } else if (frame.so_far) {
        const ThreadTrace& trace = frame.so_far->trace;
        const Record& record = outcome.record;
        const std::string sm = fmt::format(" · SM {}{}", record.cells.threads->cell<ThreadCell>(*thread).sm,
                                           record.engine == Engine::Simulator ? " (modelled)" : "");
        // On a slide, the arithmetic comes before the list of accesses, and the warp matters only if it has a colour.
        const bool brief = style.sparse && (trace.next || most_lines < 8);
        if (!style.sparse || frame.view.colouring == scene::Colouring::Warp ||
            frame.view.colouring == scene::Colouring::Sm)
            box.remark(fmt::format("warp {} · lane {}{}{}", trace.warp, trace.lane,
                                   frame.view.colouring == scene::Colouring::Sm ? sm : "",
                                   trace.next ? " · so far" : ""));
        write_arithmetic(box, frame, style, most_lines);
        if (!brief || trace.state == ThreadState::OutOfBounds || (trace.state == ThreadState::Masked && !trace.next))
            write_accesses(box, trace, style);
    } else {
        box.remark(frame.detail_error.empty() ? "Running it again…" : frame.detail_error);
    }
    return box.close();
}

}  // namespace gridlens::picture
