// What the elements of any array hold at the cursor, as labels, colours and tips.
#pragma once

#include "app/picture/value_colours.h"
#include "app/views/arrays/array_panel.h"

namespace gridlens::views::arrays {

/// A buffer's values come from the record, which may be in GL buffers, so only the drawing thread may use this.
struct ArrayValues {
    const run::Frame& frame;
    const ArrayUse& use;
    const ArrayHighlights& lit;
    const ArrayUse* origin = nullptr;  ///< the array that a shared one copies, whose colours it has

    /// While the answers are hidden, only the inputs show their values.
    bool is_hidden() const { return frame.view.hidden && use.role != Role::Input; }

    /// The indices rise.
    std::vector<CellValue> cells(std::span<const u64> indices) const;
    /// Some labels from all over the array. A buffer's are those of the launch's end, so they are alike at every step.
    std::vector<std::string> sample_labels() const;
    /// "c[5][6] = 15"
    std::string tip(u32 index) const;
    /// The kinds of fault that cells() may give.
    std::vector<KeyEntry> fault_key(const Theme& theme) const;

private:
    std::vector<Content> contents(const run::Frame& at, std::span<const u64> indices) const;
    std::string label_of(const Content& content) const;
    picture::ValueScale scale(std::span<const Content> shown) const;
};

}  // namespace gridlens::views::arrays
