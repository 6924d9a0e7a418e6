#include "app/picture/legend.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <set>

#include "app/picture/cell_rule.h"
#include "app/picture/pixel_sheet.h"
#include "app/picture/typeset.h"
#include "app/picture/value_colours.h"
#include "app/picture/value_field.h"

namespace gridlens::picture {
namespace {

struct LegendEntry {
    std::vector<CellCode> swatches;
    std::string text;
    bool also_plain = false;      ///< the state looks different enough when small to need a second swatch
    bool spare = false;           ///< no cell of this run has the state
    std::vector<Colour> colours;  ///< of values, which stand side by side in place of swatches
    bool is_border = false;
    bool is_outlined = false;  ///< in the plain colour of its state
};

std::string hue_text(const run::Frame& frame) {
    switch (frame.view.colouring) {
        case scene::Colouring::Value:
        case scene::Colouring::Block: return "by block";
        case scene::Colouring::Warp: return "by warp";
        case scene::Colouring::Thread: return "by threadIdx";
        case scene::Colouring::Sm: break;
    }
    const bool modelled = frame.outcome->record.engine == Engine::Simulator;
    return fmt::format("by SM ({} {})", modelled ? "a model with" : "measured, of", frame.outcome->record.sm_count);
}

constexpr u64 merges_from = 30000;  // cells; fewer have pixels of their own on any screen

bool colours_by_threads(const run::Frame& frame) {
    return frame.view.colouring == scene::Colouring::Warp || frame.view.colouring == scene::Colouring::Thread;
}

/// Whether the buffer has an element in this state that has several owners. Of a large buffer, only the start, the
/// middle and the end are searched.
bool has_shared_element(const run::Frame& frame, std::size_t buffer, CellState state) {
    const run::Outcome& outcome = *frame.outcome;
    if (outcome.summary().refusal || (outcome.summary().blocks_disjoint && !colours_by_threads(frame))) return false;
    const bool written = state == CellState::Written;
    const BufferSummary& summary = outcome.summary().buffers[buffer];
    if (written ? summary.several_writers == 0 : summary.read == 0) return false;
    const u64 count = outcome.job().buffers[buffer].elements();
    const auto is_shared = [&](const ElementCell& cell) {
        return (cell.writer != 0) == written && (cell.flags & ElementCell::finding_flags) == 0 &&
               has_several_owners(cell, frame.view.colouring);
    };
    const u64 length = count < merges_from ? count : merges_from / 3;
    return std::ranges::any_of(std::set{u64{0}, (count - length) / 2, count - length}, [&](u64 first) {
        return std::ranges::any_of(outcome.record.cells.elements[buffer]->cells<ElementCell>(first, length), is_shared);
    });
}

std::vector<LegendEntry> entries_of(const run::Frame& frame, std::optional<std::size_t> buffer, bool stepping,
                                    const Stage* stage) {
    using enum CellState;
    const run::Outcome& outcome = *frame.outcome;
    const BufferSummary none;
    const BufferSummary& summary = buffer ? outcome.summary().buffers[*buffer] : none;
    const auto raced = [&](const Fault& fault) {
        return fault.kind == FindingKind::WriteRace && fault.idiom == Idiom::None && fault.buffer == buffer;
    };
    const auto race = std::ranges::find_if(outcome.summary().faults, raced);
    const u64 race_elements = race == outcome.summary().faults.end() ? 0 : race->elements;
    const ptx::Module& module = outcome.job().program->module;
    const Launch& launch = outcome.launch();
    const bool shared =
        launch.shape.shared_bytes + ptx::static_shared_bytes(module, *module.find_function(launch.entry)) > 0;
    const ThreadCounts& threads = outcome.summary().threads;
    const auto is_written = [](const BufferSummary& each) { return each.written != 0; };
    const bool only_reads = std::ranges::none_of(outcome.summary().buffers, is_written) && threads.working() > 0;
    const auto blames = [&](FindingKind kind) {
        return buffer && outcome.verdict.blames(outcome.setup.launch, *buffer, kind);
    };

    // While the answers are hidden, what is left out would give away what the cells do not show yet.
    const bool open = !frame.view.hidden || !frame.stop;
    std::vector<LegendEntry> entries = {{{CellCode(Written, 0), CellCode(Written, 1)}, "written, " + hue_text(frame)}};
    entries[0].spare = open && std::ranges::none_of(outcome.summary().buffers, is_written);
    const auto add = [&](CellCode code, std::string_view text) { entries.push_back({{code}, std::string(text)}); };
    const u64 count = buffer ? outcome.job().buffers[*buffer].elements() : 0;
    const auto merges = [](const Pane* pane) { return pane->bands.merge > 1; };
    if (stage != nullptr ? std::ranges::any_of(stage->panes(), merges)
                         : std::max(count, threads.launched) >= merges_from)
        add(CellCode(Written, mixed_hue), "hues merged");
    if (summary.several_writers > race_elements) add(CellCode(Written, 0, true), "by several, safely");
    if (summary.read > (stepping ? 0 : summary.written) || shared || only_reads)
        add(CellCode(Read, 0), shared ? "no global write" : "read only");
    const std::string several = colours_by_threads(frame) ? " by several threads" : " by several blocks";
    if (buffer && has_shared_element(frame, *buffer, Read)) add(CellCode(Read, mixed_hue), "read" + several);
    if (summary.several_writers > race_elements && has_shared_element(frame, *buffer, Written))
        add(CellCode(Written, mixed_hue, true), "written" + several);
    const bool starts_unset = buffer && outcome.job().buffers[*buffer].fill == Fill::Unset;
    const bool has_values = buffer && (!starts_unset || outcome.setup.launch > 0);
    if (has_values && (stepping || std::max(summary.read, summary.written) < count)) add(CellCode(Idle), "untouched");
    if (stepping || outcome.setup.launch + 1 < outcome.launch_count() || threads.not_run > 0) {
        add(CellCode(Pending), "not yet");
    } else if (starts_unset && summary.untouched != 0 && !blames(FindingKind::Unwritten)) {
        add(CellCode(Pending), "left unset");
    }
    if (stepping && frame.cursor.grain >= scene::Grain::Barrier) add(CellCode(Started), "running");
    // Races always have an entry, below. Other faults have one only where the buffer in view shows them.
    for (const ElementFault& fault : element_faults) {
        if (fault.state != Raced && blames(fault.kind)) add(CellCode(fault.state), fault.legend);
    }
    const auto lacks = [&](FindingKind kind) {
        return std::ranges::none_of(outcome.verdict.findings, [&](const findings::Finding& finding) {
            return finding.kind == kind && finding.launch == outcome.setup.launch;
        });
    };
    const std::string race_text(std::ranges::find(element_faults, Raced, &ElementFault::state)->legend);
    const bool no_race = lacks(FindingKind::WriteRace) && lacks(FindingKind::ReadWriteRace);
    const bool all_inside = lacks(FindingKind::OutOfBounds) && threads.out_of_bounds == 0;
    entries.push_back({{CellCode(Masked)}, "masked", false, open && threads.masked == 0});
    entries.push_back({{CellCode(Unwritten)}, "never written", true, open && lacks(FindingKind::Unwritten)});
    entries.push_back({{CellCode(Raced)}, race_text, false, open && no_race});
    entries.push_back({{CellCode(OutOfBounds)}, "out of bounds", false, open && all_inside});
    return entries;
}

LegendEntry scale_entry(const run::Frame& frame, std::size_t buffer) {
    constexpr int shades = 8;
    const ValueScale scale = value_scale(frame, buffer, elements_in_cell(frame, buffer).has_value());
    if (scale.kind == ValueScale::Kind::Rgb)
        return {.text = fmt::format("RGB, 0 to {:.4g}", scale.high),
                .colours = {rgb(0xff0000), rgb(0x00ff00), rgb(0x0000ff)}};
    const Buffer& array = frame.outcome->job().buffers[buffer];
    const auto text_of = [](double number) {
        return number == std::floor(number) && std::abs(number) < 1e10 ? fmt::format("{:.0f}", number)
                                                                       : fmt::format("{:.3g}", number);
    };
    LegendEntry entry = {.text = frame.view.hidden && scale.kind == ValueScale::Kind::Ramp
                                     ? "low to high"
                                     : fmt::format("{} to {}", text_of(scale.low), text_of(scale.high))};
    if (scale.kind == ValueScale::Kind::Ramp)
        entry.text =
            fmt::format("{}{}: {}", array.name, scale.scalars.empty() ? "" : scale.scalars[0].path, entry.text);
    for (int shade = 0; shade < shades; ++shade)
        entry.colours.push_back(scale.colour(std::lerp(scale.low, scale.high, shade / (shades - 1.0))));
    return entry;
}

/// By value, an element has no hue, and only a fault or the lack of a value has a look of its own.
void key_values(std::vector<LegendEntry>& entries, const run::Frame& frame, std::span<const std::size_t> buffers,
                const Stage* stage, const Style& style) {
    const bool has_threads = stage != nullptr ? stage->threads.has_value() : !is_large_picture(frame);
    const auto is_written = [](const BufferSummary& each) { return each.written != 0; };
    const bool writes = std::ranges::any_of(frame.outcome->summary().buffers, is_written);
    std::erase_if(entries, [&](const LegendEntry& entry) {
        const CellCode code = entry.swatches[0];
        if (code.state() == CellState::Pending || code.state() >= CellState::Unwritten) return false;
        return !has_threads || code.state() == CellState::Idle || code.several() ||
               (code.state() == CellState::Read && (code.hue() == mixed_hue || (writes && entry.text == "read only")));
    });
    for (LegendEntry& entry : entries) entry.is_outlined = std::exchange(entry.also_plain, false);
    if (buffers.empty()) return;
    std::vector<LegendEntry> scales;
    for (const std::size_t buffer : buffers) scales.push_back(scale_entry(frame, buffer));
    const auto has_borders = [&](const Pane* pane) {
        return pane->sheet->buffer && shows_borders(*pane, frame, style);
    };
    // While stepping, the legend must not change as the first border appears.
    if (stage == nullptr || frame.stop || std::ranges::any_of(stage->panes(), has_borders))
        scales.push_back({.text = "block", .is_border = true});
    entries.insert(entries.begin(), scales.begin(), scales.end());
}

/// The codes of all the frame's threads, and of these buffers' elements. None if there are too many to look at.
std::optional<std::set<u8>> codes_in(const run::Frame& frame, std::span<const std::size_t> buffers) {
    const run::Outcome& outcome = *frame.outcome;
    std::set<u8> codes;
    if (outcome.summary().refusal) return codes;
    std::vector<Sheet> sheets = {thread_sheet(frame, {})};
    for (const std::size_t buffer : buffers) sheets.push_back(memory_sheet(frame, buffer, {}));
    for (const Sheet& sheet : sheets) {
        if (sheet.count >= merges_from) return std::nullopt;
        std::vector<u64> ids(sheet.count);
        std::iota(ids.begin(), ids.end(), 0);
        for (const CellCode code : codes_of(sheet, ids)) codes.insert(code.bits);
    }
    return codes;
}

void mark_spare(std::vector<LegendEntry>& entries, const std::set<u8>& codes) {
    for (LegendEntry& entry : entries) {
        const CellCode swatch = entry.swatches[0];
        entry.spare = std::ranges::none_of(codes, [swatch](u8 bits) {
            const CellCode code = CellCode::of_bits(bits);
            return code.state() == swatch.state() && (code.several() || !swatch.several()) &&
                   (code.hue() == mixed_hue || swatch.hue() != mixed_hue ||
                    swatch == CellCode(CellState::Written, mixed_hue));
        });
    }
}

/// Those of the shown buffer, with any more that the other buffers need put in before the faults.
/// With `is_exact`, the cells of a small launch are looked at to find the states that are spare.
std::vector<LegendEntry> entries_of(const run::Frame& frame, bool stepping, const Stage* stage, const Style& style,
                                    bool is_exact) {
    std::vector<LegendEntry> entries =
        entries_of(frame, run::shown_buffer(*frame.outcome, frame.view), stepping, stage);
    // Only a strip has room for the other buffers of a large launch.
    constexpr u64 most_labelled = 4096;
    const bool may_have_others =
        frame.outcome->launch_text().dimensions == 1 || frame.outcome->shape().threads() <= most_labelled;
    std::vector<std::size_t> others =
        stage == nullptr && may_have_others ? buffers_to_show(frame) : std::vector<std::size_t>();
    for (std::size_t i = 0; stage != nullptr && i < stage->others.size(); ++i)
        others.push_back(*stage->others[i].sheet->buffer);
    for (const std::size_t buffer : others) {
        for (const LegendEntry& entry : entries_of(frame, buffer, stepping, stage)) {
            if (std::ranges::count(entries, entry.text, &LegendEntry::text) == 0)
                entries.insert(std::ranges::find(entries, "masked", &LegendEntry::text), entry);
        }
    }
    if (frame.view.colouring == scene::Colouring::Value) {
        if (stage == nullptr) others = buffers_to_show(frame);
        if (stage != nullptr && stage->memory) others.push_back(*stage->memory->sheet->buffer);
        key_values(entries, frame, others, stage, style);
    } else if (is_exact) {
        if (const auto shown = run::shown_buffer(*frame.outcome, frame.view)) others.push_back(*shown);
        if (const auto codes = codes_in(frame, others)) mark_spare(entries, *codes);
    }
    return entries;
}

float draw_entries(Drawing& drawing, const std::vector<LegendEntry>& entries, const Style& style, Spot spot) {
    const float size = style.text_size(12.5F), side = std::round(size * (style.sparse ? 1.05F : 1.35F)),
                row = std::round(size * (style.sparse ? 1.5F : 1.85F));
    float x = 0, y = 0;
    for (const LegendEntry& entry : entries) {
        const std::size_t squares =
            entry.swatches.size() + (entry.also_plain || entry.is_border ? 1 : 0) + (entry.colours.empty() ? 0 : 2);
        const float swatches = static_cast<float>(squares) * (side + 2) + size * 0.3F;
        const float width = swatches + style.width(entry.text, Font::Text, size);
        if (x > 0 && x + width > spot.width) std::tie(x, y) = std::pair(0.0F, y + row);
        const float top = std::round(spot.corner.y + y + (row - side) / 2);
        float left = std::round(spot.corner.x + x);
        for (const CellCode code : entry.swatches) {
            cell_marks(drawing, code, {left, top, left + side, top + side}, style.theme);
            if (entry.is_outlined)
                drawing.outline({left, top, left + side, top + side}, look_of(code, style.theme).plain, 0,
                                std::round(style.px(2)));
            left += side + 2;
        }
        if (entry.is_border) border_marks(drawing, {left, top, left + side, top + side}, style);
        for (float shade = 0; const Colour colour : entry.colours) {
            const float from = std::round(left + 2 * side * shade++ / static_cast<float>(entry.colours.size()));
            drawing.fill({from, top, left + 2 * side, top + side}, colour);
        }
        if (!entry.colours.empty()) drawing.outline({left, top, left + 2 * side, top + side}, style.theme.frame, 0, 1);
        if (entry.also_plain)
            drawing.fill({left, top, left + side, top + side}, look_of(entry.swatches[0], style.theme).plain);
        put(drawing, style, style.muted(entry.text), size, {spot.corner.x + x + swatches, top + side / 2});
        x += width + size * 0.9F;
    }
    return entries.empty() ? 0 : y + row;
}

}  // namespace

float draw_legend(Drawing& drawing, std::span<const run::Frame* const> frames, const Style& style, Spot spot,
                  bool stepping, std::span<const Stage> stages) {
    std::vector<LegendEntry> all;
    for (std::size_t i = 0; i < frames.size(); ++i) {
        for (const LegendEntry& entry :
             entries_of(*frames[i], stepping || frames[i]->stop, stages.empty() ? nullptr : &stages[i], style,
                        style.sparse && !stepping)) {
            const auto known = std::ranges::find(all, entry.text, &LegendEntry::text);
            if (known == all.end()) {
                all.push_back(entry);
            } else {
                known->spare &= entry.spare;
            }
        }
    }
    std::vector<LegendEntry> needed = all;
    std::erase_if(needed, [](const LegendEntry& entry) { return entry.spare; });
    Drawing scrap;
    const bool saves_room = draw_entries(scrap, needed, style, spot) < draw_entries(scrap, all, style, spot);
    return draw_entries(drawing, style.sparse || saves_room ? needed : all, style, spot);
}

float draw_legend(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot, bool stepping,
                  const Stage* stage) {
    return draw_legend(drawing, std::array{&frame}, style, spot, stepping, {stage, stage != nullptr ? 1U : 0U});
}

}  // namespace gridlens::picture
