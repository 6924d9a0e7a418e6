// The buttons in the headings of Threads and Memory.
#pragma once

#include "app/ui/app.h"

namespace gridlens::ui {

/// A row of choices.
struct ButtonGroup {
    std::vector<std::string> texts;
    std::size_t on = 0;
    std::string tip;
    std::function<void(std::size_t)> choose;
};

std::vector<ButtonGroup> thread_groups(App& app, scene::View& view, bool is_main);
std::vector<ButtonGroup> memory_groups(App& app, scene::State& state, const run::Outcome& outcome);

float groups_width(const App& app, const std::vector<ButtonGroup>& groups);
void draw_groups(App& app, Rect area, const std::vector<ButtonGroup>& groups);

}  // namespace gridlens::ui
