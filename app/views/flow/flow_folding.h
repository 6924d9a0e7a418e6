// Chooses the rows and the columns of a flow graph that there is room for.
#pragma once

#include <set>

#include "app/views/flow/flow_graph.h"

namespace gridlens::views {

/// Rows or columns, of which some stretches are folded away. Lengths are in rows or columns.
class FoldedAxis {
public:
    static constexpr float fold_length = 0.6F;

    struct Fold {
        u32 first = 0, end = 0;
        float centre = 0;
    };

    /// Keeps the groups in their order, each whole or not at all, while they fit in `room`. The first group is kept
    /// in any case.
    FoldedAxis(u32 count, float room, std::span<const std::vector<u32>> groups);

    float length() const { return length_; }
    bool shows(u32 index) const { return centres_.contains(index); }
    /// The middle of the row or the column, or of the fold that hides it.
    float centre(u32 index) const;
    const std::map<u32, float>& shown() const { return centres_; }
    std::span<const Fold> folds() const { return folds_; }

private:
    void lay_out(const std::set<u32>& kept);

    u32 count_;
    std::map<u32, float> centres_;
    std::vector<Fold> folds_;
    float length_ = 0;
};

/// The first and the last row, the row in `focus`, the rows in which something goes wrong, and then rows from both
/// ends.
FoldedAxis fold_rows(const FlowGraph& graph, float room, std::optional<u32> focus);

/// Both ends, the columns in `focus` and those in which something goes wrong. Then each row's first threads, each with
/// all its operands, so that every row shows its pattern.
FoldedAxis fold_columns(const FlowGraph& graph, const FoldedAxis& rows, float room, std::span<const u32> focus);

}  // namespace gridlens::views
