#include "app/viewer/page_engine.h"

#include <fmt/format.h>

#include "gpu/base/text.h"

namespace gridlens::viewer {
namespace {

void check_page_limits(const Job& job) {
    const auto refuse = [](const std::string& what, const std::string& limit) {
        throw Unsupported(
            fmt::format("{}, and a page's limit is {}. Choose a smaller size, or use the desktop app.", what, limit));
    };
    for (const Buffer& buffer : job.buffers) {
        if (buffer.elements() > most_page_elements) {
            refuse(fmt::format("{} would have {}", buffer.name, counted(buffer.elements(), "element")),
                   grouped(most_page_elements) + " in a buffer");
        }
    }
    for (const Launch& launch : job.launches) {
        if (launch.shape.threads() > most_page_threads && !refusal_of(launch, *job.program))
            refuse("The launch has " + counted(launch.shape.threads(), "thread"), grouped(most_page_threads));
    }
    if (const u64 bytes = record_bytes(job); bytes > most_page_bytes)
        refuse(fmt::format("The run needs {} of memory", byte_size(bytes)), byte_size(most_page_bytes));
}

}  // namespace

run::Execution PageEngine::run(const Job& job, const sim::Options& simulating, Control& control) {
    check_page_limits(job);
    sim::Options options = simulating;
    options.partial_every = std::chrono::milliseconds(300);
    options.on_partial = [&](const Record&) { listener_(control.progress()); };
    return {sim::run(job, control, options), "A page has only the simulator."};
}

}  // namespace gridlens::viewer
