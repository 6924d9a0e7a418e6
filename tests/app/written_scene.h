// Runs a scene whose text is in the test, and reads what its pictures say.
#pragma once

#include "app/picture/stage.h"
#include "tests/app/scenes.h"

namespace gridlens::test {

struct WrittenScene {
    explicit WrittenScene(std::string_view text) : run({.name = folder.write("scene.toml", text).string()}) {}

    /// Takes so many steps at this grain: from the start, unless the state has a time already.
    void step(scene::Grain grain, int steps) {
        scene::Cursor& cursor = run.state.cursor;
        cursor = {grain, cursor.order, cursor.time.value_or(Time{})};
        run::Timeline timeline(run.outcome());
        for (; steps > 0; --steps) cursor = timeline.moved(cursor, {}, run.control).cursor;
    }

    /// The focused thread's worked lines, up to the cursor.
    std::vector<std::string> worked_lines() {
        std::vector<std::string> lines;
        const run::Frame frame = run.frame();
        for (const explain::Explanation& line : frame.so_far->explanation) lines.push_back(line.text());
        return lines;
    }

    Scratch folder;
    Simulation run;
};

inline picture::Style plain_style() {
    return {.measure = [](std::string_view text, auto) { return static_cast<float>(text.size()) / 2; }};
}

/// Each piece of text, in the order of painting.
inline std::vector<std::string> texts_of(const picture::Drawing& drawing) {
    std::vector<std::string> texts;
    for (const picture::Mark& mark : drawing) {
        if (const auto* text = std::get_if<picture::Text>(&mark)) texts.push_back(text->text);
    }
    return texts;
}

}  // namespace gridlens::test
