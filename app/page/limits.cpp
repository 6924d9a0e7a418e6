#include "app/page/limits.h"

#include <fmt/format.h>

#include "gpu/base/text.h"

namespace gridlens::page {

void check_limits(const Job& job) {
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

}  // namespace gridlens::page
