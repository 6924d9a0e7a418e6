// What must hold of the window, whatever its user has done. Each breach fails the test.
#pragma once

#include "tests/window/puppet.h"

namespace gridlens::test {

/// After any frame: the document is whole, nothing has failed by Gridlens's own fault, and no two controls share an id.
void expect_sound(Puppet& puppet);

/// Once the background work has ended: the frame is that of the state, and its selection and its time exist.
void expect_caught_up(Puppet& puppet);

/// Once the background work has ended: a new run of the same state gives the same cells and findings.
void expect_as_fresh_run(Puppet& puppet);

/// The code and the pins, which the user must never lose.
struct Work {
    std::string code;
    std::vector<std::string> captions;
    bool operator==(const Work&) const = default;
};

Work work_of(const scene::Scene& scene, const scene::Deck& deck);

/// Whether a crash now would leave the work in a file that the next window offers.
bool is_recoverable(const Work& work);

}  // namespace gridlens::test
