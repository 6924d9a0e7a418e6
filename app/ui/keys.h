// Every key, in one table that both acts on them and lists them.
#pragma once

#include "app/ui/app.h"

namespace gridlens::ui {

/// A key with its modifiers or, for punctuation, the character typed, which is on different keys in different layouts.
struct Trigger {
    ImGuiKeyChord chord = ImGuiKey_None;
    char character = 0;
    int argument = 0;  ///< passed to the action
};

struct Binding {
    std::string_view keys, meaning;  ///< as the list shows them
    std::vector<Trigger> triggers;
    std::function<void(App&, int)> action;
    bool repeats = false;
};

struct KeyGroup {
    std::string_view title;
    std::vector<Binding> bindings;
};

const std::vector<KeyGroup>& key_groups();

void handle_keys(App& app);

}  // namespace gridlens::ui
