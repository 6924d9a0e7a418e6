// The numbers that a lesson may state or ask for. Each is read off a run; docs/lessons.md lists their names.
#pragma once

#include "app/run/runner.h"
#include "app/views/diagram.h"

namespace gridlens::course {

/// What facts are read from.
struct FactSources {
    views::ShownDiagram main;
    std::optional<views::ShownDiagram> beside;
    std::map<std::string, scene::Number> names;  ///< a question's own, and `answer`
};

/// The value of an expression from scene::parse_fact(). Throws BadInput, naming the fact, where the run has no such
/// thing.
scene::Number value_of(const scene::Expression& expression, const FactSources& shown);

double real_of(scene::Number number);

/// Whether the element was written, by the shown launch or an earlier one.
inline bool was_written(const ElementCell& cell) {
    return cell.writer != 0 || (cell.flags & ElementCell::written_earlier) != 0;
}

/// Runs slides on the caller's thread, and keeps the last two runs for the next slide.
class SlideRunner {
public:
    struct KeptRun {
        std::shared_ptr<const run::Outcome> outcome;
        std::unique_ptr<run::Timeline> timeline;
    };

    explicit SlideRunner(run::Runner& runner, views::Timing timing = views::Timing::Unasked)
        : runner_(runner), timing_(timing) {}

    FactSources show(const std::shared_ptr<const scene::Scene>& scene, const scene::Slide& slide, Control& control);
    /// The result lasts until the next call.
    const KeptRun& run_of(const std::shared_ptr<const scene::Scene>& scene, const scene::Setup& setup,
                          Control& control);

private:
    run::Runner& runner_;
    views::Timing timing_;
    std::vector<KeptRun> runs_;  ///< the latest last
    views::ViewCache cache_, cache_beside_;
};

}  // namespace gridlens::course
