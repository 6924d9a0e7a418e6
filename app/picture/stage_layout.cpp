#include "app/picture/stage_layout.h"

#include <cmath>
#include <numeric>

#include "app/picture/fold_planner.h"
#include "app/picture/labels.h"
#include "app/picture/rulers.h"
#include "app/picture/strip_layout.h"
#include "app/run/commands.h"

namespace gridlens::picture {
namespace {

/// A pane whose lattice is still to be chosen.
struct PaneDraft {
    std::optional<std::size_t> buffer;
    std::vector<MemoryLattice> choices;  ///< none for a refused launch's threads
    std::optional<scene::Camera> camera;
    std::optional<MemoryLattice> frozen;  ///< the one that the camera was set on
    float controls = 0;
    float ruler_width = 0;
    double labelled = 0;  ///< the scale at which its cells have labels that are easy to read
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
    double largest_cell = options.largest_cell.value_or(style.px(60));  ///< a small sheet is not blown up beyond this
};

/// `widest` is the width of a label at size 1.
double labelled_scale(float widest, const Style& style) {
    const float size = std::max(style.smallest_text, style.px(10));
    return size * std::max(1.6, widest / 0.88);
}

double labelled_scale(const std::string& longest_label, const Style& style) {
    return labelled_scale(style.measure(longest_label, Font::Text), style);
}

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
    const Dim3 block = outcome.shape().block;
    const std::string last = std::to_string(block.x - 1) + (dimensions > 1 ? "," + std::to_string(block.y - 1) : "");
    draft.labelled = labelled_scale(last, input.style);
    return draft;
}

PaneDraft memory_draft(const LayoutInput& input, std::size_t buffer) {
    const MemoryExtent extent = memory_extent(input.frame, buffer);
    const scene::View& view = input.frame.view;
    PaneDraft draft = {.buffer = buffer};
    if (buffer == run::shown_buffer(*input.frame.outcome, view))
        std::tie(draft.camera, draft.controls) = std::pair(view.memory_camera, input.options.memory_controls);
    const bool by_value = view.memory_label == scene::MemoryLabel::Value;
    draft.labelled =
        labelled_scale(by_value ? "000" : std::to_string(std::max<u64>(extent.count(), 1) - 1), input.style);
    for (const Wrapping wrapping : memory_wrappings(extent)) draft.choices.push_back(memory_lattice(extent, wrapping));
    if (draft.camera && draft.camera->wrap != 0)
        draft.frozen = memory_lattice(extent, {draft.camera->wrap, draft.camera->fold});
    draft.ruler_width = memory_ruler_width(extent, input.style);
    if (constexpr u64 few = 1024; view.memory_label == scene::MemoryLabel::Value && extent.count() <= few) {
        const run::Frame ended = {input.frame.outcome, view};
        const Sheet sheet = memory_sheet(ended, buffer, draft.choices[0]);
        std::vector<u64> ids(sheet.count);
        std::iota(ids.begin(), ids.end(), sheet.lead);
        draft.labelled = labelled_scale(widest_label(sheet, ended, ids, input.style), input.style);
    }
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
    if (draft.choices.empty()) best.score = best.scale = legible;
    for (const MemoryLattice& choice : draft.choices) {
        const Lattice& lattice = choice.lattice;
        const double scale = std::min(fit_scale(lattice, pane.lens.viewport), input.largest_cell);
        double score = scale > legible ? legible + (scale - legible) / 4 : scale;
        if (!draft.buffer && lattice.x.tile >= std::min<u64>(warp_size, lattice.tile_cells)) score *= 1.1;
        if (!draft.buffer && lattice.x.tile == 8 && lattice.tile_cells > 8) score *= 0.9;
        if (draft.buffer && lattice.x.cells == like) score *= 1.2;
        if (score >= best.score) best = {pane, choice, scale, score};
    }
    return best;
}

/// How the area is shared between the threads and the memory.
struct Split {
    bool beside = false;
    float share = 0.5F;
};

struct Arrangement {
    Split split;
    std::vector<Fit> fits;
    double score = -1;
};

std::vector<Rect> divided(Rect area, Split split, const Style& style) {
    const Rect first = split.beside ? area.cut_left(area.width() * split.share - style.px(10))
                                    : area.cut_top(area.height() * split.share - style.px(4));
    split.beside ? area.cut_left(style.px(20)) : area.cut_top(style.px(8));
    return {first, area};
}

std::vector<Rect> equal_parts(Rect area, std::size_t count, bool beside, const Style& style) {
    std::vector<Rect> parts;
    for (; count > 1; --count) {
        const std::vector<Rect> two = divided(area, {beside, 1 / static_cast<float>(count)}, style);
        parts.push_back(two[0]);
        area = two[1];
    }
    parts.push_back(area);
    return parts;
}

/// Those with these shares that the options allow. A 1D launch has its threads above their elements.
std::vector<Split> splits_to_try(const LayoutInput& input, std::initializer_list<float> shares) {
    const bool is_1d = input.frame.outcome->launch_text().dimensions == 1;
    std::vector<Split> splits;
    for (const bool beside : {false, true}) {
        if (beside != input.options.beside.value_or(beside && !is_1d)) continue;
        for (const float share : shares) splits.push_back({beside, input.options.share.value_or(share)});
    }
    return splits;
}

/// Has no fits if a pane is too narrow for its buttons and `must_fit` is true.
Arrangement arrange(const LayoutInput& input, std::vector<PaneDraft> drafts, Split split,
                    const std::vector<Rect>& areas, bool must_fit = true) {
    const float heading_width = input.style.text_size(15) * (drafts.size() > 2 ? 8.0F : 15.0F);
    bool stacked_controls = false;
    for (std::size_t i = 0; i < drafts.size(); ++i) {
        if (must_fit && areas[i].width() < drafts[i].controls) return {};
        stacked_controls |= drafts[i].controls > 0 && areas[i].width() < drafts[i].controls + heading_width;
        // Sheets that stand one above the other line up.
        for (std::size_t other = 0; other < drafts.size(); ++other) {
            if (areas[other].left == areas[i].left && areas[other].right == areas[i].right)
                drafts[i].ruler_width = std::max(drafts[i].ruler_width, drafts[other].ruler_width);
        }
    }
    Arrangement result = {.split = split, .score = 1};
    for (std::size_t i = 0; i < drafts.size(); ++i) {
        const u64 like = i > 0 ? result.fits[0].lattice.lattice.x.cells : 0;
        result.fits.push_back(fit(input, drafts[i], areas[i], stacked_controls, like));
        result.score *= result.fits.back().score;
    }
    // Cells of one size are easier to compare.
    const double first = result.fits.front().score, second = result.fits.back().score;
    result.score *= std::pow(std::min(first, second) / std::max(first, second), 0.55);
    if (split.beside) result.score /= 1.3;  // the arrow reads best from top to bottom
    return result;
}

Arrangement best_arrangement(const LayoutInput& input, const std::vector<PaneDraft>& drafts, const Rect& area) {
    if (drafts.size() == 1) return arrange(input, drafts, {}, {area}, false);
    Arrangement best;
    for (const Split split :
         splits_to_try(input, {0.5F, 0.53F, 0.47F, 0.56F, 0.44F, 0.6F, 0.4F, 0.65F, 0.35F, 0.72F, 0.28F})) {
        Arrangement candidate = arrange(input, drafts, split, divided(area, split, input.style));
        if (candidate.score > std::max(best.score * 1.001, 0.0)) best = std::move(candidate);
    }
    return best.fits.empty() ? arrange(input, drafts, {}, divided(area, {}, input.style), false) : best;
}

/// For the threads, if they are shown, and several buffers. Has no fits unless every cell can be labelled.
Arrangement arrangement_of_all(const LayoutInput& input, const std::vector<PaneDraft>& drafts, const Rect& area) {
    const Style& style = input.style;
    Arrangement best;
    const auto consider = [&](Split split, const std::vector<Rect>& areas) {
        Arrangement candidate = arrange(input, drafts, split, areas);
        if (candidate.fits.empty()) return;
        candidate.score = 1e9;
        for (std::size_t i = 0; i < drafts.size(); ++i)
            candidate.score = std::min(candidate.score, candidate.fits[i].scale / drafts[i].labelled);
        if (candidate.score >= 1 && candidate.score > best.score * 1.05) best = std::move(candidate);
    };
    if (drafts[0].buffer) {
        for (const bool beside : {false, true}) consider({}, equal_parts(area, drafts.size(), beside, style));
        return best;
    }
    for (const Split split : splits_to_try(input, {0.5F, 0.4F, 0.6F, 1 / static_cast<float>(drafts.size())})) {
        const std::vector<Rect> halves = divided(area, split, style);
        for (const bool in_a_row : {false, true}) {
            std::vector<Rect> areas = equal_parts(halves[1], drafts.size() - 1, in_a_row, style);
            areas.insert(areas.begin(), halves[0]);
            consider(split, areas);
        }
    }
    if (drafts.size() == 4 && input.frame.outcome->launch_text().dimensions > 1 && input.options.beside != false) {
        // The threads and the output above the two inputs.
        const std::vector<Rect> rows = divided(area, {}, style);
        const std::vector<Rect> top = divided(rows[0], {true}, style), bottom = divided(rows[1], {true}, style);
        consider({true}, {top[0], bottom[0], bottom[1], top[1]});
    }
    return best;
}

bool is_too_small(const Fit& fit, const Style& style) {
    return fit.scale < std::min(style.smallest_text * 1.4F, style.px(12.6F));
}

bool may_fold(const scene::View& view, bool memory) {
    return !view.unfolded && !(memory && view.colouring == scene::Colouring::Value);
}

/// The buffers that stand in place of the threads and the memory: the shown one, and the launch's others of about its
/// size. There are none unless a buffer with rows is coloured by value, and is too large to have labels.
std::vector<PaneDraft> picture_drafts(const LayoutInput& input, const PaneDraft& shown, const Fit& fit) {
    constexpr std::size_t most_pictures = 3;
    const run::Frame& frame = input.frame;
    if (frame.view.colouring != scene::Colouring::Value || !shown.buffer || fit.scale >= shown.labelled ||
        frame.outcome->summary().refusal)
        return {};
    const MemoryExtent own = memory_extent(frame, *shown.buffer);
    if (own.shape.size() < 2) return {};
    std::vector<PaneDraft> drafts;
    for (const std::size_t buffer : input.options.others ? buffers_to_show(frame) : std::vector{*shown.buffer}) {
        const MemoryExtent extent = memory_extent(frame, buffer);
        if (extent.shape.size() < 2 || extent.count() * 4 < own.count() || extent.count() > own.count() * 4) continue;
        drafts.push_back(memory_draft(input, buffer));
        drafts.back().labelled = 1e-4;  // a picture can be seen at any size
    }
    return drafts.size() > most_pictures ? std::vector{shown} : drafts;
}

/// Folds the sheets whose cells are too small, if that makes them much larger. The panes are then arranged for the
/// folded sheets, also while a camera looks at one unfolded.
void fold_small_sheets(Arrangement& whole, const LayoutInput& input, const std::vector<PaneDraft>& drafts,
                       const Rect& area) {
    const run::Frame& frame = input.frame;
    const FindTileChanges& on_gpu = input.options.find_tile_changes;
    std::vector<std::size_t> folded;
    std::vector<FoldableSheet> sheets;
    double smallest = 1e9;
    const bool is_needed =
        std::ranges::any_of(whole.fits, [&](const Fit& fit) { return is_too_small(fit, input.style); });
    for (std::size_t i = 0; i < drafts.size() && is_needed; ++i) {
        const auto buffer = drafts[i].buffer;
        // Sheets of nearly one size are folded together, so that they still look alike.
        const Fit doubtful = {.scale = whole.fits[i].scale / 1.3};
        if (drafts[i].choices.empty() || !is_too_small(doubtful, input.style) ||
            !may_fold(frame.view, buffer.has_value()))
            continue;
        auto sheet = buffer ? foldable_memory(frame, *buffer, frame.outcome->shape().block, on_gpu)
                            : foldable_threads(frame, on_gpu);
        if (!sheet) continue;
        folded.push_back(i);
        sheets.push_back(std::move(*sheet));
        smallest = std::min(smallest, whole.fits[i].scale);
    }
    if (folded.empty()) return;

    FoldPlanner planner(std::move(sheets), frame, input.options.focus ? *input.options.focus : focus_of(frame),
                        input.style);
    const auto rooms_in = [&folded](const Arrangement& arrangement) {
        std::vector<Rect> rooms;
        rooms.reserve(folded.size());
        for (const std::size_t i : folded) rooms.push_back(arrangement.fits[i].pane.lens.viewport);
        return rooms;
    };
    Arrangement best;
    FoldPlanner::Choice best_choice;
    for (const Split split :
         drafts.size() > 1 ? splits_to_try(input, {0.5F, 0.58F, 0.66F, 0.36F}) : std::vector<Split>(1)) {
        Arrangement candidate =
            arrange(input, drafts, split, drafts.size() > 1 ? divided(area, split, input.style) : std::vector{area});
        if (candidate.fits.empty()) continue;
        const FoldPlanner::Choice choice =
            planner.choose(rooms_in(candidate), std::min<double>(input.largest_cell, input.style.px(40)));
        candidate.score = choice.score;
        if (folded.size() < drafts.size()) candidate.score *= candidate.fits[1 - folded[0]].score;
        if (candidate.score > best.score * 1.05) std::tie(best, best_choice) = std::pair(std::move(candidate), choice);
    }
    if (best_choice.scale < std::max(smallest * 1.3, double{smallest_shape} + 1)) return;
    const std::vector<Rect> rooms = rooms_in(best);
    for (std::size_t sheet = 0; sheet < folded.size(); ++sheet) {
        if (!drafts[folded[sheet]].camera) planner.fold(best.fits[folded[sheet]].pane, sheet, rooms, best_choice);
    }
    whole = std::move(best);
}

/// `smallest` is the scale of the smallest cells on the stage.
Pane unfolded_pane(const LayoutInput& input, const PaneDraft& draft, const Fit& fit, double smallest) {
    Pane pane = fit.pane;
    if (draft.choices.empty()) return pane;
    const Rect viewport = pane.lens.viewport;
    // A camera holds its wrapping until the sliders have made that a poor one; then it lets go.
    const bool keep = draft.frozen && fit_scale(draft.frozen->lattice, viewport) * 4 > fit.scale;
    const MemoryLattice& chosen = keep ? *draft.frozen : fit.lattice;
    const double largest = fit.scale < smallest * 1.2 ? smallest : fit.scale;
    pane.lens = lens_of(chosen.lattice, viewport, keep || !draft.frozen ? draft.camera : std::nullopt, largest);
    pane.bands = bands_of(pane.lens, chosen.lattice, input.style.smallest_cell);
    pane.sheet = std::make_shared<Sheet>(draft.buffer ? memory_sheet(input.frame, *draft.buffer, chosen)
                                                      : thread_sheet(input.frame, chosen.lattice));
    return pane;
}

bool has_labels(const Arrangement& arrangement, const std::vector<PaneDraft>& drafts) {
    return std::ranges::equal(arrangement.fits, drafts, std::greater_equal(), &Fit::scale, &PaneDraft::labelled);
}

}  // namespace

std::vector<const Pane*> Stage::panes() const {
    std::vector<const Pane*> all;
    if (threads && threads->sheet) all.push_back(&*threads);
    if (memory) all.push_back(&*memory);
    for (const Pane& other : others) all.push_back(&other);
    return all;
}

std::vector<std::size_t> buffers_to_show(const run::Frame& frame) {
    const auto shown = run::shown_buffer(*frame.outcome, frame.view);
    if (!shown) return {};
    const std::vector<BufferSummary>& summaries = frame.outcome->summary().buffers;
    std::vector<std::size_t> buffers;
    for (std::size_t buffer = 0; buffer < summaries.size(); ++buffer) {
        const BufferSummary& summary = summaries[buffer];
        const bool touched = summary.read + summary.written > 0 || !summary.outside.empty();
        if (buffer == shown || (touched && frame.view.buffer.empty())) buffers.push_back(buffer);
    }
    std::ranges::stable_partition(buffers, [&](std::size_t buffer) { return summaries[buffer].written == 0; });
    return buffers;
}

Stage lay_out_stage(const run::Frame& frame, Rect area, const Style& style, const StageOptions& options) {
    constexpr std::size_t most_buffers = 5;
    const LayoutInput input = {frame, style, options};
    const scene::View& view = frame.view;
    Stage stage = {.title = options.title};
    if (!options.title.empty()) stage.title_area = area.cut_top(style.text_size(16) * 1.6F);
    if (options.call) stage.call = area.cut_top(style.text_size(20) * 1.9F);
    const auto shown = options.memory ? run::shown_buffer(*frame.outcome, view) : std::nullopt;
    std::vector<PaneDraft> drafts;
    if (options.threads) drafts.push_back(thread_draft(input));
    std::vector<PaneDraft> with_others = drafts;
    if (shown) drafts.push_back(memory_draft(input, *shown));
    if (drafts.empty()) return stage;

    const bool has_camera = (options.threads && view.thread_camera) || (shown && view.memory_camera);
    Stage strip = stage;
    const auto hides_cells = [](const Pane* pane) { return pane->bands.columns.size() < pane->sheet->count; };
    const bool has_strip = !has_camera && !view.unfolded && lay_out_strip(strip, frame, area, style, options) &&
                           (may_fold(view, shown.has_value()) || std::ranges::none_of(strip.panes(), hides_cells));
    if (has_strip && std::ranges::none_of(strip.panes(), hides_cells)) return strip;
    // Wrapping everything whole is better than folding, unless the blocks would then look like a 2D grid.
    Arrangement arrangement = best_arrangement(input, drafts, area);
    const bool looks_1d =
        !options.threads || frame.outcome->shape().grid.x == 1 || arrangement.fits[0].lattice.lattice.y.cells == 1;
    if (has_strip && !(looks_1d && has_labels(arrangement, drafts))) return strip;

    const std::vector<std::size_t> buffers =
        shown && options.others ? buffers_to_show(frame) : std::vector<std::size_t>();
    if (std::vector<PaneDraft> pictures = picture_drafts(input, drafts.back(), arrangement.fits.back());
        !pictures.empty()) {
        arrangement = arrangement_of_all(input, pictures, area);
        drafts = arrangement.fits.empty() ? std::vector{drafts.back()} : std::move(pictures);
        if (arrangement.fits.empty()) arrangement = best_arrangement(input, drafts, area);
    } else if (buffers.size() > 1 && buffers.size() <= most_buffers && has_labels(arrangement, drafts)) {
        for (const std::size_t buffer : buffers) with_others.push_back(memory_draft(input, buffer));
        if (Arrangement all = arrangement_of_all(input, with_others, area); !all.fits.empty())
            std::tie(arrangement, drafts) = std::pair(std::move(all), std::move(with_others));
    } else {
        fold_small_sheets(arrangement, input, drafts, area);
    }
    std::tie(stage.beside, stage.share) = std::pair(arrangement.split.beside, arrangement.split.share);
    const double smallest = std::ranges::min(arrangement.fits, {}, &Fit::scale).scale;
    for (std::size_t i = 0; i < drafts.size(); ++i) {
        const Fit& fit = arrangement.fits[i];
        Pane pane = fit.pane.folding ? fit.pane : unfolded_pane(input, drafts[i], fit, smallest);
        if (drafts[i].buffer && drafts[i].buffer != shown) {
            stage.others.push_back(std::move(pane));
        } else {
            (drafts[i].buffer ? stage.memory : stage.threads) = std::move(pane);
        }
    }
    return stage;
}

std::array<Stage, 2> lay_out_pair(const std::array<const run::Frame*, 2>& frames, const std::array<Rect, 2>& areas,
                                  const Style& style, const StageOptions& options) {
    StageOptions both = options;
    const auto lay_out = [&] {
        std::array<Stage, 2> stages;
        for (const std::size_t side : {0, 1}) {
            both.title = run::contrast_text(*frames.at(side), *frames.at(1 - side));
            stages.at(side) = lay_out_stage(*frames.at(side), areas.at(side), style, both);
        }
        return stages;
    };
    std::array<Stage, 2> stages = lay_out();
    if (stages[0].others.size() != stages[1].others.size()) {
        both.others = false;
        stages = lay_out();
    }
    std::tie(both.beside, both.share) = std::pair(stages[1].beside, stages[1].share);
    stages = lay_out();
    double least = 1e9, most = 0;
    for (const std::size_t side : {0, 1}) {
        if (frames.at(side)->view.thread_camera || frames.at(side)->view.memory_camera) return stages;
        double largest = 0;
        for (const Pane* pane : stages.at(side).panes()) {
            if (pane->folding && pane->folding->in_strip) return stages;
            largest = std::max(largest, pane->lens.scale);
        }
        std::tie(least, most) = std::pair(std::min(least, largest), std::max(most, largest));
    }
    if (least == most || most > 3 * least) return stages;
    both.largest_cell = least;
    return lay_out();
}

}  // namespace gridlens::picture
