#include "gpu/findings/phrases.h"

#include <fmt/format.h>

#include "gpu/base/text.h"

namespace gridlens::findings {

std::string elements_are(u64 count, const std::string& array) {
    return fmt::format("{} of {} {}", counted(count, "element"), array, count == 1 ? "is" : "are");
}

std::string on_line(u32 line) { return line == 0 ? "" : fmt::format(" on line {}", line); }

std::string_view verb_of(Operation operation) {
    return operation == Operation::Read ? "reads" : operation == Operation::Write ? "writes" : "atomically updates";
}

std::string thread_name(u64 thread, const LaunchShape& shape, bool opens_sentence) {
    const ThreadPlace place = place_of(thread, shape);
    return fmt::format("{}hread {} of block {}", opens_sentence ? 'T' : 't',
                       index_text(place.thread, shape.dimensions()), index_text(place.block, shape.dimensions()));
}

std::string array_of(const Fault& fault) {
    const std::string& spelling = fault.evidence.spelling;
    const std::string name = spelling.empty() ? fault.array : spelling.substr(0, spelling.find('['));
    return name.empty() ? fmt::format("{} memory", name_of(fault.space)) : '`' + name + '`';
}

std::string element_of(const Fault& fault) {
    if (!fault.evidence.spelling.empty()) return fault.evidence.spelling;
    return fault.array.empty() ? array_of(fault) : fmt::format("{}[{}]", fault.array, fault.index);
}

std::string alias_sentence(const Fault& fault) {
    const std::string& spelling = fault.evidence.other_spelling;
    const std::string other = spelling.empty() ? fmt::format("{}[{}]", fault.array, fault.index) : spelling;
    if (!fault.other_thread || fault.array.empty() || other == element_of(fault)) return {};
    return fmt::format(" The second thread calls it {}: both pointers lead into the same memory.", other);
}

std::string assertion_output(const Fault& fault, const LaunchShape& shape) {
    const AssertSite& site = fault.evidence.assertion;
    std::string text;
    for (const u64 rank : site.threads) {
        if (site.line == 0) break;  // a trap prints nothing
        const auto [block, thread] = place_of(rank, shape);
        text += fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n", site.file,
                            site.line, site.function, block.x, block.y, block.z, thread.x, thread.y, thread.z,
                            fault.detail);
    }
    return text;
}

}  // namespace gridlens::findings
