#include "app/figure/cards.h"

#include <fmt/format.h>

#include "app/figure/code_excerpt.h"
#include "app/picture/block_card.h"
#include "app/picture/card_box.h"
#include "app/picture/finding_card.h"
#include "app/picture/labels.h"
#include "app/picture/lanes_card.h"
#include "app/picture/thread_card.h"
#include "gpu/base/text.h"

namespace gridlens::figure {
namespace {

using namespace picture;
using run::Frame;
using run::Outcome;

float draw_grid(Drawing& drawing, const Frame& frame, const Style& style, Spot spot) {
    const Outcome& outcome = *frame.outcome;
    const float size = style.text_size(15);
    CardBox box(drawing, style, spot);
    for (int axis = 0; const std::string& sum : grid_sums(*outcome.scene, outcome.setup, frame.view.hidden)) {
        const std::string name = fmt::format("gridDim.{}", axis_name(axis++));
        box.write({{name, Font::TextBold, style.theme.grid_size}, style.plain(" = " + sum)}, size, size * 1.2F);
    }
    if (!outcome.summary().refusal && !frame.view.hidden) {
        box.remark(fmt::format("{} × {} = {}", counted(outcome.shape().grid.count(), "block"),
                               grouped(outcome.shape().block.count()),
                               counted(outcome.summary().threads.launched, "thread")));
    }
    return box.close();
}

/// Findings are about the whole launch, so they wait for its end.
std::vector<const findings::Finding*> findings_of(const Side& side) {
    if (side.finding != nullptr) return {side.finding};
    std::vector<const findings::Finding*> findings;
    for (const findings::Finding& finding : side.frame->outcome->verdict.findings) {
        if (finding.launch == side.frame->outcome->setup.launch && !side.frame->stop) findings.push_back(&finding);
    }
    return findings;
}

constexpr std::size_t most_titles = 3;

/// Draws the first `level` titles. Above most_titles, a lone finding has its sentences.
float draw_findings(Drawing& drawing, const Side& side, const Style& style, Spot spot, std::size_t level) {
    const Outcome& outcome = *side.frame->outcome;
    const Theme& theme = style.theme;
    const std::vector<const findings::Finding*> findings = findings_of(side);
    if (side.frame->view.hidden) return 0;
    if (findings.empty()) {
        // A clean run needs no card. One that was not fully judged must not pass for clean.
        if (side.frame->stop || outcome.verdict.level() != findings::Level::NotJudged) return 0;
        CardBox box(drawing, style, spot, theme.warning_wash, {});
        box.say(verdict_of(outcome, theme));
        return box.close();
    }
    if (level > most_titles && findings.size() == 1 && side.other == nullptr)
        return draw_finding(drawing, outcome, findings[0], style, spot);
    const auto is_error = [](const findings::Finding* finding) {
        return finding->severity == findings::Severity::Error;
    };
    CardBox box(drawing, style, spot, is_error(findings[0]) ? theme.bad_wash : theme.warning_wash, {});
    // One slip often gives the same finding for each array, so each kind has one title.
    std::vector<const findings::Finding*> titled;
    for (const findings::Finding* finding : findings) {
        if (std::ranges::count(titled, finding->kind, &findings::Finding::kind) == 0) titled.push_back(finding);
    }
    const std::size_t shown = std::min({titled.size(), level, most_titles});
    for (std::size_t i = 0; i < shown; ++i) {
        std::vector<Run> runs =
            with_code({titled[i]->title, Font::TextBold, is_error(titled[i]) ? theme.bad : theme.warning});
        if (i + 1 == shown && shown < findings.size())
            runs.push_back(style.muted(fmt::format(" +{}\u00A0more", findings.size() - shown)));
        if (i > 0) box.skip(style.px(4));
        box.write(runs, style.text_size(14));
    }
    return box.close();
}

/// The levels of a card, for each Detail. A level is a count of lines or titles; for shared memory, which cannot say
/// less, it is a size in tenths.
std::array<std::size_t, all_details.size()> levels_of(Card card, const Side& side) {
    switch (card) {
        case Card::Code: return {side.other != nullptr || side.is_hardware() ? 1U : 3U, 7, 40};
        case Card::Block: return {4, 10, 10};
        case Card::Thread: return {3, 7, 12};
        case Card::Findings: return {1, most_titles, most_titles + 1};
        case Card::Grid:
        case Card::Lanes: break;
    }
    return {1, 1, 1};
}

Style shrunk(Style style, float factor) {
    for (float* size : {&style.scale, &style.smallest_text, &style.smallest_words}) *size *= factor;
    return style;
}

/// For every card but the code.
float draw_level(Drawing& drawing, Card card, const Side& side, const Style& style, Spot spot, std::size_t level) {
    const Frame& frame = *side.frame;
    switch (card) {
        case Card::Grid: return draw_grid(drawing, frame, style, spot);
        case Card::Lanes: return draw_lanes(drawing, frame, style, spot);
        case Card::Block: return draw_block(drawing, frame, shrunk(style, static_cast<float>(level) / 10), spot);
        case Card::Thread: return draw_thread(drawing, frame, style, spot, level);
        case Card::Findings: return draw_findings(drawing, side, style, spot, level);
        case Card::Code: break;
    }
    return 0;
}

bool has_grid_arithmetic(const Frame& frame) {
    const std::vector<std::string> sums = grid_sums(*frame.outcome->scene, frame.outcome->setup, false);
    return std::ranges::any_of(sums, [](const std::string& sum) { return sum.find(" = ") != std::string::npos; });
}

bool has_waiting_warp(const Frame& frame) {
    return shows_block(frame) &&
           std::ranges::count(frame.moment()->block->warps, WarpStatus::AtBarrier, &WarpState::status) > 0;
}

}  // namespace

bool needs_shared_memory(const Side& side) {
    return side.diagram == nullptr && shows_block(*side.frame) && !side.frame->moment()->block->shared.empty();
}

bool serves_point(Card card, const Side& side) {
    const Frame& frame = *side.frame;
    const bool alone = side.other == nullptr, maps = side.diagram == nullptr;
    switch (card) {
        case Card::Code: return (alone && !side.is_hardware()) || CodeExcerpt(side).has_focus();
        case Card::Grid: return maps && alone && !shows_block(frame) && has_grid_arithmetic(frame);
        case Card::Lanes: return maps;
        case Card::Block: return needs_shared_memory(side) || (maps && alone && has_waiting_warp(frame));
        case Card::Thread: return alone && !side.is_hardware();
        case Card::Findings: break;
    }
    // Every picture explains a refusal by itself.
    return !frame.outcome->summary().refusal;
}

float card_height(Card card, Detail detail, const Side& side, const Style& style, float width) {
    std::size_t level = levels_of(card, side).at(static_cast<std::size_t>(detail));
    if (card == Card::Code) {
        const CodeExcerpt excerpt(side);
        // One line is worth showing only if it is the point.
        return excerpt.height(style, width, level == 1 && !excerpt.has_focus() ? 3 : level);
    }
    if (card == Card::Block && !needs_shared_memory(side)) level = levels_of(card, side).back();
    Drawing scrap;
    return draw_level(scrap, card, side, style, {{}, width}, level);
}

float draw_card(Drawing& drawing, Card card, const Side& side, const Style& style, const Rect& room) {
    if (card == Card::Code) {
        const CodeExcerpt excerpt(side);
        excerpt.draw(drawing, style, room);
        return excerpt.height_in(style, room);
    }
    const auto levels = levels_of(card, side);
    for (std::size_t level = levels.back(); level >= levels.front(); --level) {
        Drawing marks;
        const float height = draw_level(marks, card, side, style, {{room.left, room.top}, room.width()}, level);
        if (height > room.height() + 0.5F) continue;
        drawing.insert(drawing.end(), marks.begin(), marks.end());
        return height;
    }
    return 0;
}

}  // namespace gridlens::figure
