#include "app/figure/parts.h"

#include <fmt/format.h>

#include "app/course/paragraphs.h"
#include "app/picture/block_card.h"
#include "app/picture/card_box.h"
#include "app/picture/code_card.h"
#include "app/picture/finding_card.h"
#include "app/picture/labels.h"
#include "app/picture/lanes_card.h"
#include "app/picture/legend.h"
#include "app/picture/thread_card.h"
#include "app/run/commands.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"

namespace gridlens::figure {
namespace {

using namespace picture;
using run::Frame;
using run::Outcome;

float draw_grid(Drawing& drawing, const Frame& frame, const Style& style, Spot spot) {
    const Outcome& outcome = *frame.outcome;
    std::vector<std::vector<Run>> lines;
    float size = style.text_size(15);
    CardBox box(drawing, style, spot);
    for (const std::string& sum : picture::grid_sums(*outcome.scene, outcome.setup, frame.view.hidden)) {
        const std::string name = fmt::format("gridDim.{}", axis_name(static_cast<int>(lines.size())));
        lines.push_back({{name, Font::CodeBold, style.theme.grid_size}, style.code(" = " + sum)});
        size = size_to_fit(style, lines.back(), size, style.text_size(11), box.width());
    }
    for (const auto& line : lines) box.write(line, size, size * 1.2F);
    if (!outcome.summary().refusal && !frame.view.hidden) {
        box.remark(fmt::format("{} × {} = {}", counted(outcome.shape().grid.count(), "block"),
                               grouped(outcome.shape().block.count()),
                               counted(outcome.summary().threads.launched, "thread")));
    }
    return box.close();
}

float draw_titles(Drawing& drawing, const std::vector<const findings::Finding*>& findings, const Style& style,
                  Spot spot) {
    constexpr std::size_t most_titles = 4;
    const Theme& theme = style.theme;
    const auto is_error = [](const findings::Finding* finding) {
        return finding->severity == findings::Severity::Error;
    };
    CardBox box(drawing, style, spot, is_error(findings[0]) ? theme.bad_wash : theme.warning_wash, {});
    const float size = style.text_size(14);
    for (const findings::Finding* finding : std::span(findings).first(std::min(findings.size(), most_titles))) {
        box.write(with_code({finding->title, Font::TextBold, is_error(finding) ? theme.bad : theme.warning}), size,
                  size);
    }
    if (findings.size() > most_titles)
        box.write({style.muted(fmt::format("and {} more", findings.size() - most_titles))}, size);
    return box.close();
}

float draw_findings(Drawing& drawing, const Frame& frame, const Style& style, Spot spot, bool explained) {
    // Findings are about the whole launch, so they wait for its end.
    if (frame.view.hidden || frame.stop) return 0;
    const Outcome& outcome = *frame.outcome;
    std::vector<const findings::Finding*> findings;
    for (const findings::Finding& finding : outcome.verdict.findings) {
        if (finding.launch == outcome.setup.launch) findings.push_back(&finding);
    }
    if (findings.empty()) {
        // A hardware view may be showing a fault of another kind, which "no errors" beside it would deny.
        const bool says_so =
            explained && outcome.verdict.findings.empty() && frame.view.kind == scene::ViewKind::Mapping;
        return says_so ? draw_finding(drawing, outcome, nullptr, style, spot) : 0;
    }
    // Several would be a wall of text, and the stage explains a refusal.
    if (!explained || findings.size() > 1 || outcome.summary().refusal)
        return draw_titles(drawing, findings, style, spot);
    return draw_finding(drawing, outcome, findings[0], style, spot);
}

std::vector<std::string> legend_words(const Frame& frame, const Style& style, bool stepping) {
    Drawing drawing;
    draw_legend(drawing, frame, style, {{}, 1000}, stepping);
    std::vector<std::string> words;
    for (const Mark& mark : drawing) {
        if (const auto* text = std::get_if<Text>(&mark)) words.push_back(text->text);
    }
    return words;
}

void arrange_like(Stage& stage, const Frame& frame, const Stage& model, float offset, const Style& style) {
    const auto alone = [&](const Pane& pane, bool threads) {
        const Rect area = {pane.area.left + offset, pane.area.top, pane.area.right + offset, pane.area.bottom};
        return lay_out_stage(frame, area, style, {.call = false, .threads = threads, .memory = !threads});
    };
    stage.threads = alone(*model.threads, true).threads;
    stage.memory = alone(*model.memory, false).memory;
}

/// Unless one sheet is so much larger that the other would become a speck.
void match_cells(std::optional<Pane>& left, std::optional<Pane>& right, const Style& style) {
    if (!left || !right || !left->sheet || !right->sheet) return;
    const double scale = std::min(left->lens.scale, right->lens.scale);
    if (std::max(left->lens.scale, right->lens.scale) > scale * 3) return;
    for (Pane* pane : {&*left, &*right}) {
        pane->lens = lens_of(pane->sheet->lattice, pane->lens.viewport, std::nullopt, scale);
        pane->bands = bands_of(pane->lens, pane->sheet->lattice, style.smallest_cell);
    }
}

}  // namespace

std::vector<const Frame*> frames_of(const FigurePage& page) {
    if (page.beside) return {&*page.beside, &page.frame};
    return {&page.frame};
}

std::vector<Stage> stages_of(const FigurePage& page, std::span<const Rect> areas, const Style& style,
                             const Parts& parts) {
    if (!page.beside)
        return {lay_out_stage(page.frame, areas[0], style, {.threads = parts.threads, .memory = parts.memory})};
    const auto titled = [&](const Frame& frame, const Frame& other, const Rect& area) {
        return lay_out_stage(frame, area, style, {run::contrast_text(frame, other), true, parts.threads, parts.memory});
    };
    Stage left = titled(*page.beside, page.frame, areas[0]), right = titled(page.frame, *page.beside, areas[1]);
    if (left.threads && left.memory) {
        // A refusal needs the most room, so its side leads.
        const float offset = areas[1].left - areas[0].left;
        if (left.threads->sheet) arrange_like(left, *page.beside, right, -offset, style);
        if (!left.threads->sheet) arrange_like(right, page.frame, left, offset, style);
    }
    const scene::View &one = page.beside->view, &other = page.frame.view;
    if (!one.thread_camera && !other.thread_camera) match_cells(left.threads, right.threads, style);
    if (!one.memory_camera && !other.memory_camera) match_cells(left.memory, right.memory, style);
    return {left, right};
}

float draw_card(Drawing& drawing, Card card, const FigurePage& page, const Frame& frame, const Options& options,
                const Density& density, Spot spot) {
    // A hardware view needs the room, and has its own account of the warp.
    if (page.diagram_of(frame) != nullptr && (page.beside || card == Card::Lanes || card == Card::Block)) return 0;
    if (!(card == Card::Code ? options.parts.code : options.parts.arithmetic)) return 0;
    // In a narrow card, smaller code reads better than code that wraps.
    const float scale = card == Card::Code    ? std::min(density.scale, spot.width / 420)
                        : card == Card::Lanes ? density.lanes_scale
                                              : density.scale;
    const Style style = options.style(scale);
    switch (card) {
        case Card::Code: return draw_code(drawing, frame, style, spot, density.code_lines).height;
        case Card::Lanes: return draw_lanes(drawing, frame, style, spot);
        case Card::Block: return draw_block(drawing, frame, style, spot);
        case Card::Thread: return draw_thread(drawing, frame, style, spot, density.thread_lines);
        case Card::Findings: return draw_findings(drawing, frame, style, spot, density.explained);
        case Card::Grid: break;
    }
    const bool alone = !frame.selection.thread && !frame.selection.element && frame.cursor.grain < scene::Grain::Warp;
    return density.grid || alone ? draw_grid(drawing, frame, style, spot) : 0;
}

float draw_passage(Drawing& drawing, const course::Passage& passage, const Options& options, float size, Spot spot) {
    if (!options.parts.caption) return 0;
    return draw_paragraphs(drawing, options.style(slide_scale), paragraphs_of(passage, options.theme), size, spot);
}

std::string headline_of(const scene::Slide& slide, const course::Passage& passage, const scene::Scene& scene) {
    if (!passage.headline.empty()) return plain_text(passage.headline);
    const std::string_view caption = trimmed(slide.caption);
    if (scene::teaches(slide) && !caption.empty()) return plain_text(course::rich_text(slide.caption));
    return caption.empty() ? scene.title : std::string(caption);
}

float draw_headline(Drawing& drawing, const std::string& text, const Options& options, float size, Spot spot,
                    float most_height) {
    Run run = {text, Font::TextBold, options.theme.ink};
    if (!options.parts.caption || run.text.empty()) return 0;
    const Style style = options.style(slide_scale);
    const std::size_t start = drawing.size();
    for (std::u32string kept = decode_utf8(run.text);;) {
        const float height = picture::flow(drawing, style, {run}, size, spot.corner, spot.width);
        if (height <= most_height + 0.5F || kept.empty()) return height;
        drawing.resize(start);
        kept.resize(kept.size() * 19 / 20);
        run.text = encode_utf8(kept + U'…');
    }
}

float draw_legends(Drawing& drawing, const FigurePage& page, const Options& options, bool stepping, Spot spot) {
    if (!options.parts.legend) return 0;
    const Style style = options.style(slide_scale);
    const float width = (spot.width - side_gap) / 2;
    if (page.diagram || page.diagram_beside) {
        if (!page.beside || (page.diagram && page.diagram_beside)) return 0;
        const Point corner = {spot.corner.x + (page.diagram ? 0 : width + side_gap), spot.corner.y};
        return draw_legend(drawing, page.diagram ? *page.beside : page.frame, style, {corner, width}, stepping);
    }
    if (!page.beside || legend_words(*page.beside, style, stepping) == legend_words(page.frame, style, stepping))
        return draw_legend(drawing, page.frame, style, spot, stepping);
    const float left = draw_legend(drawing, *page.beside, style, {spot.corner, width}, stepping);
    const Point corner = {spot.corner.x + width + side_gap, spot.corner.y};
    return std::max(left, draw_legend(drawing, page.frame, style, {corner, width}, stepping));
}

float draw_footer(Drawing& drawing, const FigurePage& page, const Options& options, bool stepping, Spot spot) {
    const Style style = options.style(slide_scale);
    std::vector<Run> runs;
    std::string remarks;
    if (stepping) {
        scene::Cursor cursor = page.frame.cursor;
        for (const Frame* frame : frames_of(page)) {
            const Outcome& outcome = *frame->outcome;
            std::string text = !page.beside ? "" : frame == &page.frame ? "Right: " : "Left: ";
            if (const std::size_t launches = outcome.launch_count(); launches > 1)
                text += fmt::format("launch {} (of 0 to {}), ", outcome.setup.launch, launches - 1);
            text += run::time_text(outcome, frame->moment()) + ".  ";
            if (text[0] >= 'a' && text[0] <= 'z') text[0] += 'A' - 'a';
            runs.push_back(style.bold(text));
            if (frame->stop && frame->cursor.order.seed != 0) cursor = frame->cursor;
        }
        remarks = run::order_text(cursor.order) + "  ";
    }
    const std::string engine = run::engine_text(page.frame.outcome->record);
    const std::string other = page.beside ? run::engine_text(page.beside->outcome->record) : engine;
    // The speed view's times are not the engine's.
    const char* const ran = page.frame.view.kind == scene::ViewKind::Speed ? "Checked" : "Ran";
    remarks += other == engine ? fmt::format("{} on {}.", ran, engine)
                               : fmt::format("The left ran on {}, the right on {}.", other, engine);
    runs.push_back(style.muted(remarks));
    return picture::flow(drawing, style, runs, 18, spot.corner, spot.width);
}

}  // namespace gridlens::figure
