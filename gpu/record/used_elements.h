// Which elements of a buffer one launch has read and written, as runs.
#pragma once

#include <memory>

#include "gpu/record/record.h"

namespace gridlens {

struct ElementRun {
    u32 first = 0, end = 0;
    bool operator==(const ElementRun&) const = default;
};

/// In each list the runs rise, and have gaps between them.
struct UsedElements {
    std::vector<ElementRun> read, written, touched;

    /// Takes the elements of a run that lies after all so far, and whose cells are used as `cell` is.
    void add(ElementRun run, const ElementCell& cell) {
        if (!cell.touched()) return;
        if (cell.reader != 0) append(read, run);
        if (cell.writer != 0) append(written, run);
        append(touched, run);
    }
    bool operator==(const UsedElements&) const = default;

private:
    static void append(std::vector<ElementRun>& runs, ElementRun run) {
        if (runs.empty() || runs.back().end != run.first) return runs.push_back(run);
        runs.back().end = run.end;
    }
};

/// For a store of ElementCells that can tell without a look at every cell.
class KnowsUsedElements {
public:
    virtual ~KnowsUsedElements() = default;
    virtual std::shared_ptr<const UsedElements> used_elements() const = 0;
};

/// `cells` and `summary` are of one buffer, after a launch has ended.
std::shared_ptr<const UsedElements> used_elements(const Store& cells, const BufferSummary& summary);

std::vector<ByteRun> bytes_of(std::span<const ElementRun> runs, u64 element_bytes);

}  // namespace gridlens
