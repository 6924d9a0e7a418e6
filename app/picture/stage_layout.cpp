#include "app/picture/stage_layout.h"

#include <cmath>

#include "app/picture/rulers.h"

namespace gridlens::picture {
namespace {

/// A pane whose lattice is still to be chosen.
struct PaneDraft {
    bool is_memory = false;
    std::vector<MemoryLattice> choices;  ///< none for a refused launch's threads
    std::optional<scene::Camera> camera;
    std::optional<MemoryLattice> frozen;  ///< the one that the camera was set on
    float controls = 0;
    float ruler_width = 0;
};

struct Fit {
    Pane pane;
    MemoryLattice lattice;
    double scale = 0;
    double score = 0;  ///< the scale, as far as more helps, weighted for layouts that teach better
};

struct LayoutInput {
    const run::Frame& frame;
    const Style& style;
    const StageOptions& options;
};

PaneDraft thread_draft(const LayoutInput& input) {
    const run::Outcome& outcome = *input.frame.outcome;
    PaneDraft draft = {.camera = input.frame.view.thread_camera, .controls = input.options.thread_controls};
    if (outcome.summary().refusal) return draft;
    const int dimensions = outcome.launch_text().dimensions;
    for (const Wrapping wrapping : thread_wrappings(outcome.shape(), dimensions))
        draft.choices.push_back({thread_lattice(outcome.shape(), dimensions, wrapping)});
    if (draft.camera && draft.camera->wrap != 0)
        draft.frozen = {thread_lattice(outcome.shape(), dimensions, {draft.camera->wrap, draft.camera->fold})};
    draft.ruler_width = thread_ruler_width(outcome, input.style);
    return draft;
}

PaneDraft memory_draft(const LayoutInput& input, std::size_t buffer) {
    const MemoryExtent extent = memory_extent(input.frame, buffer);
    PaneDraft draft = {
        .is_memory = true, .camera = input.frame.view.memory_camera, .controls = input.options.memory_controls};
    for (const Wrapping wrapping : memory_wrappings(extent)) draft.choices.push_back(memory_lattice(extent, wrapping));
    if (draft.camera && draft.camera->wrap != 0)
        draft.frozen = memory_lattice(extent, {draft.camera->wrap, draft.camera->fold});
    draft.ruler_width = memory_ruler_width(extent, input.style);
    return draft;
}

/// `like` is the other pane's row length, which a flat buffer does well to share.
Fit fit(const LayoutInput& input, const PaneDraft& draft, Rect area, bool stacked_controls, u64 like) {
    const Style& style = input.style;
    Fit best = {.pane = {.area = area}};
    Pane& pane = best.pane;
    const float line = style.text_size(15) * 1.5F;
    pane.heading = area.cut_top(stacked_controls ? line : std::max(line, input.options.controls_height));
    pane.controls = stacked_controls ? area.cut_top(input.options.controls_height).cut_left(draft.controls)
                                     : pane.heading.cut_right(draft.controls);
    area.cut_top(ruler_height(style));
    area.cut_left(draft.ruler_width);
    pane.lens.viewport = {std::ceil(area.left), std::ceil(area.top), std::floor(area.right), std::floor(area.bottom)};

    const double legible = std::max(style.px(30), style.smallest_text * 2.4F);
    const double largest_cell = style.px(54);  // a small sheet is not blown up beyond this
    if (draft.choices.empty()) best.score = best.scale = legible;
    for (const MemoryLattice& choice : draft.choices) {
        const Lattice& lattice = choice.lattice;
        const double scale = std::min(fit_scale(lattice, pane.lens.viewport), largest_cell);
        double score = scale > legible ? legible + (scale - legible) / 4 : scale;
        if (!draft.is_memory && lattice.x.tile >= std::min<u64>(warp_size, lattice.tile_cells)) score *= 1.1;
        if (!draft.is_memory && lattice.x.tile == 8 && lattice.tile_cells > 8) score *= 0.9;
        if (draft.is_memory && lattice.x.cells == like) score *= 1.2;
        if (score >= best.score) best = {pane, choice, scale, score};
    }
    return best;
}

struct Arrangement {
    std::vector<Fit> fits;
    double score = -1;
};

Arrangement arrange(const LayoutInput& input, const std::vector<PaneDraft>& drafts, const std::vector<Rect>& areas) {
    const float heading_width = input.style.text_size(15) * 15;
    bool stacked_controls = false;
    for (std::size_t i = 0; i < drafts.size(); ++i)
        stacked_controls |= drafts[i].controls > 0 && areas[i].width() < drafts[i].controls + heading_width;
    Arrangement result = {.score = 1};
    for (std::size_t i = 0; i < drafts.size(); ++i) {
        const u64 like = i > 0 ? result.fits[0].lattice.lattice.x.cells : 0;
        result.fits.push_back(fit(input, drafts[i], areas[i], stacked_controls, like));
        result.score *= result.fits.back().score;
    }
    // Cells of one size are easier to compare.
    const double first = result.fits.front().score, second = result.fits.back().score;
    result.score *= std::pow(std::min(first, second) / std::max(first, second), 0.55);
    return result;
}

Arrangement best_arrangement(const LayoutInput& input, const std::vector<PaneDraft>& drafts, const Rect& area) {
    if (drafts.size() == 1) return arrange(input, drafts, {area});
    std::vector<PaneDraft> aligned = drafts;
    aligned[0].ruler_width = aligned[1].ruler_width = std::max(drafts[0].ruler_width, drafts[1].ruler_width);
    Arrangement best;
    for (const bool beside : {false, true}) {
        if (beside && area.width() / 2 < std::max(drafts[0].controls, drafts[1].controls) + input.style.px(12))
            continue;
        for (const float share : {0.5F, 0.53F, 0.47F, 0.56F, 0.44F, 0.6F, 0.4F, 0.65F, 0.35F, 0.72F, 0.28F}) {
            Rect second = area;
            const Rect first = beside ? second.cut_left(area.width() * share - input.style.px(10))
                                      : second.cut_top(area.height() * share - input.style.px(4));
            beside ? second.cut_left(input.style.px(20)) : second.cut_top(input.style.px(8));
            if (second.width() < drafts[1].controls || first.width() < drafts[0].controls) continue;
            Arrangement candidate = arrange(input, beside ? drafts : aligned, {first, second});
            if (beside) candidate.score /= 1.3;  // the arrow reads best from top to bottom
            if (candidate.score > best.score * 1.001) best = std::move(candidate);
        }
    }
    if (!best.fits.empty()) return best;
    Rect second = area;
    const Rect first = second.cut_top(area.height() / 2);
    return arrange(input, aligned, {first, second});
}

}  // namespace

Stage lay_out_stage(const run::Frame& frame, Rect area, const Style& style, const StageOptions& options) {
    const LayoutInput input = {frame, style, options};
    Stage stage = {.title = options.title};
    if (!options.title.empty()) stage.title_area = area.cut_top(style.text_size(16) * 1.6F);
    if (options.call) stage.call = area.cut_top(style.text_size(20) * 1.9F);
    const auto buffer = run::shown_buffer(*frame.outcome, frame.view);
    std::vector<PaneDraft> drafts;
    if (options.threads) drafts.push_back(thread_draft(input));
    if (options.memory && buffer) drafts.push_back(memory_draft(input, *buffer));
    if (drafts.empty()) return stage;

    const std::vector<Fit> fits = best_arrangement(input, drafts, area).fits;
    const double smaller = std::min(fits.front().scale, fits.back().scale);
    for (std::size_t i = 0; i < drafts.size(); ++i) {
        const PaneDraft& draft = drafts[i];
        Pane& pane = (draft.is_memory ? stage.memory : stage.threads).emplace(fits[i].pane);
        if (draft.choices.empty()) continue;
        const Rect viewport = pane.lens.viewport;
        // A camera holds its wrapping until the sliders have made that a poor one; then it lets go.
        const bool keep = draft.frozen && fit_scale(draft.frozen->lattice, viewport) * 4 > fits[i].scale;
        const MemoryLattice& chosen = keep ? *draft.frozen : fits[i].lattice;
        const double largest = fits[i].scale < smaller * 1.2 ? smaller : fits[i].scale;
        pane.lens = lens_of(chosen.lattice, viewport, keep || !draft.frozen ? draft.camera : std::nullopt, largest);
        pane.bands = bands_of(pane.lens, chosen.lattice, style.smallest_cell);
        pane.sheet = std::make_shared<Sheet>(draft.is_memory ? memory_sheet(frame, *buffer, chosen)
                                                             : thread_sheet(frame, chosen.lattice));
    }
    return stage;
}

}  // namespace gridlens::picture
