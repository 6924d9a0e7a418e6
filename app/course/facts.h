// The numbers that a lesson may state or ask for. Each is read off a run; docs/lessons.md lists their names.
#pragma once

#include "app/run/runner.h"
#include "app/views/diagram.h"

namespace gridlens::course {

/// One state, run.
struct FactSource {
    run::Frame frame;
    std::shared_ptr<const views::Diagram> diagram;  ///< null for threads and memory
};

/// What facts are read from.
struct FactSources {
    FactSource main;
    std::optional<FactSource> beside;
    std::map<std::string, scene::Number> names;  ///< a question's own, and `answer`
};

/// Of an expression from scene::parse_fact(). Throws BadInput, naming the fact, where the run has no such thing.
scene::Number value_of(const scene::Expression& expression, const FactSources& shown);

double real_of(scene::Number number);

/// By its launch or an earlier one.
inline bool was_written(const ElementCell& cell) {
    return cell.writer != 0 || (cell.flags & ElementCell::written_earlier) != 0;
}

/// Runs slides in the simulator, on the caller's thread.
class SlideRunner {
public:
    explicit SlideRunner(const run::Tools& tools) : runner_(tools) {}

    FactSources show(const std::shared_ptr<const scene::Scene>& scene, const scene::Slide& slide, Control& control);

private:
    FactSource read(const std::shared_ptr<const scene::Scene>& scene, const scene::State& state, Control& control);

    run::Runner runner_;
    std::shared_ptr<const run::Outcome> last_;
    views::ViewCache cache_;
};

}  // namespace gridlens::course
