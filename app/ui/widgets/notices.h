// The message that the window shows for a few seconds, and the way that a failure becomes one.
#pragma once

#include <functional>
#include <string>

namespace gridlens::ui {

using Action = std::function<void()>;

class Notices {
public:
    struct Notice {
        std::string text;
        bool is_error = false;
        double until = 0;  ///< on Dear ImGui's clock
    };

    void tell(std::string text);
    void warn(std::string text);
    void clear() { latest_ = {}; }
    const Notice& latest() const { return latest_; }

    /// Why the work failed; empty if it did not. Whatever the work had begun in Dear ImGui is ended, so the frame can
    /// go on.
    std::string failure_of(const Action& work);
    /// Does the work, and tells the user if it fails.
    void attempt(const Action& work);

    std::string defect;  ///< the latest failure that was Gridlens's own fault

private:
    Notice latest_;
};

}  // namespace gridlens::ui
