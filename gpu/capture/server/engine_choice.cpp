#include "gpu/capture/server/engine_choice.h"

#include "gpu/ptx/names.h"

namespace gridlens::capture {

Record EngineChoice::run(std::size_t launch, const Job& job, const sim::Options& simulating) {
    std::shared_ptr<void> announcement;
    const auto announce = [&] {
        announcement.reset();
        if (!options.on_launch) return;
        announcement = options.on_launch(
            {ptx::source_name(job.launches[0].entry), left_because, [this] { return child.only_waits(); }});
    };
    announce();
    try {
        std::optional<Record> record = options.other_engine ? options.other_engine(job, child.control()) : std::nullopt;
        if (record) return std::move(*record);
    } catch (const Unsupported& reason) {
        left_because = std::string("The simulator took this launch in place of the GPU. ") + reason.what();
        announce();
    }
    Record record = sim::run(job, child.control(), simulating);
    if (!left_because.empty()) findings.notes.push_back({launch, std::exchange(left_because, {})});
    return record;
}

}  // namespace gridlens::capture
