// A table of keys, which both acts on them and lists them.
#pragma once

#include <string_view>
#include <vector>

#include "app/ui/widgets/keyboard.h"
#include "app/ui/widgets/notices.h"

namespace gridlens::ui {

/// A chord or, for punctuation, the character typed, which is on different keys in different layouts.
struct Trigger {
    Trigger(int key, int passed = 0) : chord(key), argument(passed) {}
    Trigger(char typed, int passed = 0) : character(typed), argument(passed) {}

    int chord = 0;
    char character = 0;
    int argument = 0;  ///< passed to the action
};

struct Binding {
    std::string_view keys, meaning;  ///< as the list shows them
    std::vector<Trigger> triggers;
    std::function<void(int)> action;
    bool repeats = false;  ///< while the key is held
};

struct KeyGroup {
    std::string_view title;
    std::vector<Binding> bindings;
};

class Shortcuts {
public:
    void begin_group(std::string_view title) { groups_.push_back({title}); }
    /// Adds a binding to the last group. `action` takes the trigger's argument, or nothing.
    template <class Callable>
    Binding& add(std::string_view keys, std::string_view meaning, std::vector<Trigger> triggers, Callable action) {
        Binding& binding = groups_.back().bindings.emplace_back(keys, meaning, std::move(triggers));
        if constexpr (std::is_invocable_v<Callable, int>) {
            binding.action = std::move(action);
        } else {
            binding.action = [action = std::move(action)](int) { action(); };
        }
        return binding;
    }

    const std::vector<KeyGroup>& groups() const { return groups_; }
    /// False for a stroke that is no shortcut. An action that fails becomes a notice.
    bool run(const Keystroke& stroke, Notices& notices) const;

private:
    std::vector<KeyGroup> groups_;
};

}  // namespace gridlens::ui
