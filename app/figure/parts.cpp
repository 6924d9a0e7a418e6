#include "app/figure/parts.h"

#include <fmt/format.h>

#include "app/course/paragraphs.h"
#include "app/picture/legend.h"
#include "app/run/commands.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"

namespace gridlens::figure {
namespace {

using namespace picture;
using run::Frame;
using run::Outcome;

std::string time_of(const Frame& frame) {
    const Outcome& outcome = *frame.outcome;
    const std::string time = run::time_text(frame);
    return outcome.launch_count() > 1 ? fmt::format("launch {}: {}", outcome.setup.launch, time) : time;
}

}  // namespace

std::vector<Side> sides_of(const FigurePage& page) {
    if (!page.beside) return {{&page.frame, page.diagram.get()}};
    return {{&*page.beside, page.diagram_beside.get(), &page.frame}, {&page.frame, page.diagram.get(), &*page.beside}};
}

std::vector<Stage> stages_of(const FigurePage& page, std::span<const Rect> areas, const Style& style,
                             const Options& options) {
    const auto runs = [](const Frame& frame) { return !frame.outcome->summary().refusal; };
    if (page.beside && !page.diagram && !page.diagram_beside && runs(page.frame) && runs(*page.beside)) {
        const auto [left, right] =
            lay_out_pair({&*page.beside, &page.frame}, {areas[0], areas[1]}, style,
                         {.call = !options.bare, .threads = options.parts.threads, .memory = options.parts.memory});
        return {left, right};
    }
    std::vector<Stage> stages;
    for (const Side& side : sides_of(page)) {
        const std::string title = side.other != nullptr ? run::contrast_text(*side.frame, *side.other) : "";
        const bool maps = side.diagram == nullptr;
        // The words of a refusal need the room, and nothing has happened to the memory.
        const bool explains = options.parts.threads && side.frame->outcome->summary().refusal;
        stages.push_back(lay_out_stage(*side.frame, areas[stages.size()], style,
                                       {.title = title,
                                        .call = !options.bare,
                                        .threads = maps && options.parts.threads,
                                        .memory = maps && options.parts.memory && !explains}));
    }
    return stages;
}

std::vector<views::KeyEntry> draw_pictures(Drawing& drawing, const FigurePage& page, std::span<const Rect> areas,
                                           const Style& style, const Options& options) {
    std::vector<views::KeyEntry> key;
    if (areas[0].empty()) return key;
    const std::vector<Stage> stages = stages_of(page, areas, style, options);
    for (std::size_t i = 0; const Side& side : sides_of(page)) {
        if (side.diagram != nullptr) {
            draw_diagram(drawing, *side.diagram, *side.frame, style, areas[i], stages[i].title, &key);
        } else {
            draw_stage(drawing, stages[i], *side.frame, style);
        }
        ++i;
    }
    return key;
}

float draw_passage(Drawing& drawing, const course::Passage& passage, const Options& options, Spot spot) {
    if (!options.parts.caption) return 0;
    const Style style = options.slide_style();
    return draw_paragraphs(drawing, style, paragraphs_of(passage, options.theme), style.smallest_words, spot);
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
    const Style style = options.slide_style();
    const std::size_t start = drawing.size();
    for (std::u32string kept = decode_utf8(run.text);;) {
        const float height = picture::flow(drawing, style, {run}, size, spot.corner, spot.width);
        if (height <= most_height + 0.5F || kept.empty()) return height;
        drawing.resize(start);
        kept.resize(kept.size() * 19 / 20);
        run.text = encode_utf8(kept + U'…');
    }
}

float draw_key(Drawing& drawing, std::span<const Side> sides, const std::vector<views::KeyEntry>& entries,
               const Style& style, bool stepping, Spot spot, std::span<const Stage> stages) {
    std::vector<const Frame*> mapped;
    for (const Side& side : sides) {
        if (side.diagram == nullptr) mapped.push_back(side.frame);
    }
    const float legend = mapped.empty() ? 0
                                        : draw_legend(drawing, mapped, style, spot, stepping,
                                                      stages.size() == mapped.size() ? stages : stages.first(0));
    // A view draws its key off the bottom of an area.
    std::vector<views::Hotspot> hotspots;
    const auto draw_entries = [&](Drawing& marks, float bottom) {
        Rect area = {spot.corner.x, bottom - 1e4F, spot.corner.x + spot.width, bottom};
        views::Sketch{style, marks, hotspots}.draw_key(area, entries);
        return entries.empty() ? 0 : bottom - area.bottom - style.px(4);
    };
    Drawing scrap;
    return legend + draw_entries(drawing, spot.corner.y + legend + draw_entries(scrap, 0));
}

std::vector<Run> footer_of(std::span<const Side> sides, const Style& style, bool stepping, bool names_simulator) {
    const Frame &left = *sides.front().frame, &right = *sides.back().frame;
    std::vector<Run> runs;
    std::vector<std::string> remarks;
    const auto remark = [&](const std::string& sentence) {
        if (!sentence.empty() && std::ranges::count(remarks, sentence) == 0) remarks.push_back(sentence);
    };
    if (stepping) {
        std::string time = time_of(right);
        if (time_of(left) != time) time = fmt::format("left: {}; right: {}", time_of(left), time);
        if (time[0] >= 'a' && time[0] <= 'z') time[0] += 'A' - 'a';
        runs.push_back(style.bold(time + ". "));
        remark(views::first_sentence(run::order_text(right.cursor.order)));
    }
    bool on_gpu = false;
    for (const Side& side : sides) {
        if (side.diagram != nullptr) remark(views::first_sentence(side.diagram->basis()));
        on_gpu |= side.frame->outcome->record.engine != Engine::Simulator;
    }
    const std::string engine = run::engine_text(right.outcome->record);
    const std::string other = run::engine_text(left.outcome->record);
    // The speed view's times are not the engine's.
    const char* const ran = right.view.kind == scene::ViewKind::Speed ? "Checked" : "Ran";
    if (on_gpu || names_simulator) {
        remark(other == engine ? fmt::format("{} on {}.", ran, engine)
                               : fmt::format("The left ran on {}, the right on {}.", other, engine));
    }
    for (const std::string& sentence : remarks) runs.push_back(style.muted(sentence + ' '));
    return runs;
}

}  // namespace gridlens::figure
