#include "app/ui/widgets/shortcuts.h"

namespace gridlens::ui {

bool Shortcuts::run(const Keystroke& stroke, Notices& notices) const {
    // Punctuation comes first: on some layouts it is on a key that would otherwise be a digit.
    for (const bool by_character : {true, false}) {
        const auto matches = [&](const Trigger& trigger) {
            return by_character ? trigger.character != 0 && stroke.character == static_cast<char32_t>(trigger.character)
                                : trigger.character == 0 && stroke.chord == trigger.chord;
        };
        for (const KeyGroup& group : groups_) {
            for (const Binding& binding : group.bindings) {
                const auto trigger = std::ranges::find_if(binding.triggers, matches);
                if (trigger == binding.triggers.end()) continue;
                if (stroke.repeated && !binding.repeats && !by_character) return false;
                notices.attempt([&] { binding.action(trigger->argument); });
                return true;
            }
        }
    }
    return false;
}

}  // namespace gridlens::ui
