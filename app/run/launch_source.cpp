#include "app/run/launch_source.h"

#include "app/run/captured_source.h"
#include "app/run/written_source.h"

namespace gridlens::run {

std::shared_ptr<LaunchSource> source_of(const scene::Scene& scene, const Tools& tools) {
    const auto run = scene.capture();
    return run ? captured_source(run, tools) : written_source(tools);
}

}  // namespace gridlens::run
