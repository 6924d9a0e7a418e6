// A lesson, ready to be changed and made into figures.
#pragma once

#include "app/cairo/export.h"
#include "app/figure/pages.h"
#include "app/native/launch_options.h"
#include "app/native/tools.h"
#include "app/run/runner.h"
#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens::test {

struct Lesson {
    explicit Lesson(const native::SceneChoice& choice)
        : scene(std::make_shared<const scene::Scene>(native::open_choice(choice))), deck(scene->deck) {}

    scene::State& state() { return deck.current.state; }
    figure::FigurePages pages(const figure::Sequence& sequence = {}) {
        return {scene, deck, sequence, runner, control};
    }

    std::vector<std::filesystem::path> write(const std::string& name, const figure::Sequence& sequence = {}) {
        return cairo::export_deck(scene, deck, sequence, options, folder.path() / name, runner, control);
    }
    std::string bytes(const std::string& name) { return read_file(write(name).at(0)); }

    std::shared_ptr<const scene::Scene> scene;
    scene::Deck deck;
    figure::Options options;
    run::Runner runner{native::tools()};
    Control control;
    Scratch folder;
};

}  // namespace gridlens::test
