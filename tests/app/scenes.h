// Scenes for the tests to change, and a way to run one in the simulator.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>

#include "app/native/launch_options.h"
#include "app/native/tools.h"
#include "app/run/frame.h"
#include "app/run/runner.h"
#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens::test {

/// Keeps what nvcc makes out of the user's own cache.
inline void use_build_cache() { ::setenv("XDG_CACHE_HOME", (build_folder() / "tests/cache").c_str(), 1); }

/// The scene's kernel is in add.cu.
inline constexpr std::string_view add_scene = R"toml(format = 1
title = "Add two matrices"
source = "add.cu"                # beside this file

[sliders]
rows = { value = 10, min = 1, max = 8192 }
cols = { value = 20, min = 1, max = 8192 }
bx = { value = 8, min = 1, max = 1024 }
by = { value = 4, min = 1, max = 1024 }

[buffers]                        # shapes read like C arrays
a = { shape = ["rows", "cols"], fill = "index" }
b = { shape = ["rows", "cols"], fill = "ones" }
c = { shape = ["rows", "cols"] }

[[launch]]
kernel = "add"
grid = ["(cols + bx - 1) / bx", "(rows + by - 1) / by"]
block = ["bx", "by"]
shared = 0
args = ["a", "b", "c", "rows", "cols"]
)toml";

/// `text` with its first `from` replaced. Throws if it has none.
inline std::string with(std::string_view text, std::string_view from, std::string_view to) {
    return std::string(text).replace(text.find(from), from.size(), to);
}

/// The message of the BadInput that `action` throws.
template <class Action>
std::string complaint(const Action& action) {
    try {
        action();
    } catch (const BadInput& error) {
        return error.what();
    }
    return "(it was accepted)";
}

struct Simulation {
    explicit Simulation(const native::SceneChoice& choice)
        : scene(std::make_shared<const scene::Scene>(native::open_choice(choice))), state(scene->deck.current.state) {
        use_build_cache();
    }

    /// Of `state` as it is now.
    std::shared_ptr<const run::Outcome> outcome() { return runner.run(scene, state.setup, control); }

    run::Frame frame() {
        const auto ran = outcome();
        run::Timeline timeline(ran);
        return run::complete_frame(ran, state, timeline, control);
    }

    std::shared_ptr<const scene::Scene> scene;
    scene::State state;
    run::Runner runner{native::tools()};
    Control control;
};

}  // namespace gridlens::test
