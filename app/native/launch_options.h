// What passes between the command line and the window.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/native/engine.h"
#include "app/native/open.h"

namespace gridlens::native {

/// A scene, and changes to the state that it opens in.
struct SceneChoice {
    std::string name;                   ///< a file or a lesson's id
    std::optional<u64> pin;             ///< from 1
    std::vector<std::string> set;       ///< "NAME=VALUE"
    std::string grid;                   ///< "up", "down", "X,Y,Z", or empty
    std::optional<u64> launch;          ///< from 0, as in reports
    std::string block, thread;          ///< "X,Y,Z" of the block and the thread to select, or empty
    std::string show;                   ///< one of scene::view_kind_words, or empty
    std::vector<std::string> hardware;  ///< "KEY=VALUE"
    bool measure = false;
    std::optional<u64> loop_limit;
    std::string element;  ///< "c[46]" or "c[5][6]" to select, or empty
    std::string buffer;   ///< the one to show in the Memory view, or empty
    std::optional<scene::Colouring> colouring;
    SourceChoice source;

    bool selects_thread() const { return !block.empty() || !thread.empty(); }
    /// The thread that `block` and `thread` give, with 0 for what is left out. Throws BadInput.
    ThreadPlace named_thread() const;
    /// Whether the user has asked for the scene's code to be run natively and timed.
    bool asks_to_measure() const { return measure || show == "speed"; }

    std::function<void(const std::string&)> tell;  ///< if set, it is given what was proposed and set aside
};

/// The scene, with the choice's changes made to its deck's current slide. To find an element, it compiles the code.
/// Throws BadInput.
scene::Scene with_choice(scene::Scene scene, const SceneChoice& choice);
/// Opens the choice's scene, and makes those changes.
scene::Scene open_choice(const SceneChoice& choice);

/// Throws BadInput where the choice names a thread that the outcome's launch does not have. A plan is enough.
void check_thread(const SceneChoice& choice, const run::Outcome& outcome);

struct LaunchOptions {
    SceneChoice scene;
    EngineChoice engine = EngineChoice::Auto;
    bool interop = true;
    bool named = false;         ///< the user gave the scene, so a lesson opens at its first step
    u32 width = 0, height = 0;  ///< 0 to suit the screen
};

/// What a window would be drawn with.
struct Graphics {
    std::string problem;  ///< why there can be no window; empty if there can
    std::string description;
    std::string interop_refusal;  ///< empty where interop works
};

}  // namespace gridlens::native
