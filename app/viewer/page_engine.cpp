#include "app/viewer/page_engine.h"

#include "app/page/limits.h"

namespace gridlens::viewer {

run::Execution PageEngine::run(const Job& job, const sim::Options& simulating, Control& control) {
    page::check_limits(job);
    sim::Options options = simulating;
    options.partial_every = std::chrono::milliseconds(300);
    options.on_partial = [&](const Record&) { listener_(control.progress()); };
    return {sim::run(job, control, options), "A page has only the simulator."};
}

}  // namespace gridlens::viewer
