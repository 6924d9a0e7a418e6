// One run, with everything that led to it.
#pragma once

#include <memory>

#include "app/run/launch_source.h"
#include "app/scene/listing.h"
#include "app/scene/plan.h"

namespace gridlens::run {

/// An outcome never changes once it is shared.
struct Outcome {
    std::shared_ptr<const scene::Scene> scene;
    scene::Setup setup;
    scene::Listing listing;
    scene::Plan plan;
    Record record;
    findings::Verdict verdict;
    std::string slower_because;  ///< why a faster path was not taken; empty on the fastest
    std::shared_ptr<const LaunchSource> source;
    std::shared_ptr<const model::host::Program> stated_calls;  ///< the scene's own host calls, once they are judged

    const Tools& tools() const { return source->tools(); }
    /// How many launches the source has. The job may have only the shown one.
    std::size_t launch_count() const { return scene->launch_count(); }
    const Job& job() const { return plan.job; }
    const Launch& launch() const { return plan.job.launches[plan.job.shown]; }
    const LaunchShape& shape() const { return launch().shape; }
    const LaunchSummary& summary() const { return record.launches[plan.job.shown]; }
    const scene::LaunchText& launch_text() const { return plan.launches[plan.job.shown]; }
};

}  // namespace gridlens::run
