// Changes of state that have consequences for other parts of it. Panels and keys both use them.
#pragma once

#include "app/run/frame.h"

namespace gridlens::run {

// A command that changes the run goes to its end, because a time in the old run means nothing in the new.
void set_value(scene::State& state, const std::string& name, i64 value);
void set_hand_grid(scene::State& state, Dim3 grid);
void show_launch(scene::State& state, std::size_t launch);
/// GridMode::ByHand starts from the grid as it is.
void set_grid_mode(const scene::Scene& scene, scene::State& state, scene::GridMode mode);

/// Shows the buffer of this number, modulo their count. A buffer of another shape is shown whole.
void show_buffer(scene::State& state, const Outcome& outcome, std::size_t buffer);
void toggle_flat(scene::State& state);

/// How one side differs from the other, as a title for it: "Grid rounded down, Bounds check off".
std::string contrast_text(const Frame& frame, const Frame& other);

/// A new shuffle with several blocks at once, or rank order again; either way from the launch's start.
void toggle_shuffle(scene::State& state, u64 blocks, u32 seed);

/// Selects the finding's example, in its launch and buffer. The move, if there is one, takes the timeline to it.
std::optional<Move> show_finding(scene::State& state, const Outcome& outcome, const findings::Finding& finding);

/// Selects what `text` names: a thread by its global index ("517", "13, 8"), a block ("block 1, 1"), or an element
/// ("c[173]", or "[8][13]" in the shown buffer). That may change the buffer or the view. Throws BadInput where there is
/// no such thing.
void go_to(scene::State& state, const Outcome& outcome, std::string_view text);

/// The selection of "c[46]" or "c[5][6]", in any of the launch's arrays. A plan is enough. Throws BadInput.
scene::Selection element_named(const Outcome& outcome, std::string_view text);

/// Whether the view follows values through every array, so that a whole block can be selected in it.
constexpr bool shows_data(scene::ViewKind kind) {
    return kind == scene::ViewKind::Arrays || kind == scene::ViewKind::Flow;
}

}  // namespace gridlens::run
