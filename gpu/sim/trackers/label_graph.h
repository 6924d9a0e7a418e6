// Labels that stand for sets of origins. Each is a leaf, which is one origin, or the union of two earlier labels.
#pragma once

#include "gpu/sim/trackers/taint_rules.h"

namespace gridlens::sim {

template <class Leaf>
class LabelGraph {
public:
    /// Past this many labels, a union keeps only its first part. This limit bounds the memory, and loses only counts.
    static constexpr std::size_t most_labels = std::size_t{1} << 23;

    bool is_full() const { return nodes_.size() >= most_labels; }
    Label end() const { return static_cast<Label>(nodes_.size()); }

    Label add(Leaf leaf) {
        nodes_.push_back({0, static_cast<u32>(leaves_.size())});
        leaves_.push_back(std::move(leaf));
        return end() - 1;
    }

    Label merge(Label first, Label second) {
        if (is_full() || has_part(first, second)) return first;
        if (has_part(second, first)) return second;
        nodes_.push_back({first, second});
        return end() - 1;
    }

    /// The label's origin; null for a union.
    Leaf* leaf(Label label) { return nodes_[label].first == 0 ? &leaves_[nodes_[label].second] : nullptr; }
    /// The two labels of a union.
    std::array<Label, 2> parts(Label label) const { return {nodes_[label].first, nodes_[label].second}; }

    /// Calls `each(label)` for the label and all its parts, leaving out those in `seen`, to which it adds them.
    template <class Each>
    void visit(Label label, std::vector<bool>& seen, const Each& each) {
        if (seen.size() < nodes_.size()) seen.resize(2 * nodes_.size());
        if (seen[label]) return;
        for (pending_.assign(1, label); !pending_.empty();) {
            const Label next = pending_.back();
            pending_.pop_back();
            if (seen[next]) continue;
            seen[next] = true;
            each(next);
            if (nodes_[next].first != 0) pending_.insert(pending_.end(), {nodes_[next].second, nodes_[next].first});
        }
    }

private:
    /// A leaf has 0, and its place in `leaves_`.
    struct Node {
        u32 first = 0, second = 0;
    };

    bool has_part(Label whole, Label part) const {
        return nodes_[whole].first != 0 && (nodes_[whole].first == part || nodes_[whole].second == part);
    }

    std::vector<Node> nodes_ = {{}};
    std::vector<Leaf> leaves_;
    std::vector<Label> pending_;  ///< for visit()
};

}  // namespace gridlens::sim
