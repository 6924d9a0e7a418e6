// What playing and navigating need of the front end that they serve, which is the window or a page.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::explore {

class Host {
public:
    virtual ~Host() = default;

    virtual const std::shared_ptr<const scene::Scene>& scene() const = 0;
    /// The state that the controls change.
    virtual scene::State& state() = 0;
    /// Shows a sentence for a few seconds.
    virtual void tell(std::string notice) = 0;
    /// In seconds, from any start.
    virtual double now() const = 0;
    /// Asks for another frame within this many seconds.
    virtual void wake_in(double seconds) = 0;
};

}  // namespace gridlens::explore
