// What lights up in each array: the shown block's footprint, what its shared memory holds at the cursor, and the
// elements that are linked to the selection.
#pragma once

#include "app/views/arrays/array_uses.h"
#include "app/views/diagram.h"

namespace gridlens::views::arrays {

/// What an element of a shared array or a variable holds at the cursor.
struct Content {
    std::vector<std::byte> bytes;  ///< empty where nothing has set it, or where only its text is known
    std::string text;              ///< stands in for the bytes: "?" for a value that was made from unset ones
};

/// Flat indices, rising.
struct ArrayHighlights {
    std::vector<u32> footprint;  ///< that the block reads or writes in its whole run
    std::vector<u32> current;    ///< the part that shared memory holds or this phase reads; all, if it has no such part
    std::vector<u32> halo;       ///< read by the block, around the places of its own output
    std::vector<u32> linked;     ///< computed into the selection, or from it
    std::vector<u32> stepped;    ///< touched by the line that has just run
    std::vector<u32> selected;

    /// For an array that is no buffer. An element that is not in `contents` is in `rest`, if there is one.
    std::map<u32, Content> contents;
    std::shared_ptr<const Store> rest;
};

/// Values went from some elements of one array to some of another. No indices stand for a whole shared array.
struct Transfer {
    u32 from = 0, to = 0;
    std::vector<u32> from_indices, to_indices;
};

/// Ranks in the shown block, rising.
struct ThreadRoles {
    std::vector<u32> storing;    ///< write global memory
    std::vector<u32> only_load;  ///< copy global memory to shared memory, and store nothing else
};

struct Highlights {
    enum class Link : u8 { None, Sources, Feeds, Both };

    std::vector<ArrayHighlights> arrays;  ///< by the numbers of Follower::arrays()
    std::optional<u32> block;             ///< the rank of the shown block
    flow::Footprint footprint;            ///< of that block
    ThreadRoles threads;
    std::vector<Transfer> transfers;

    std::optional<flow::Element> element;  ///< the selected one, if the launch has it
    Link link = Link::None;
    flow::Indices sources, feeds;  ///< in global and constant memory, over the whole run
    std::string too_large;         ///< why values were not followed; empty if they were
};

/// Runs blocks again for one outcome, and keeps the latest results. One thread at a time may use it.
class Highlighter {
public:
    explicit Highlighter(std::shared_ptr<const run::Outcome> outcome);

    std::shared_ptr<const ArrayUses> uses(Control& control);
    /// The shown block is the one in progress at the cursor. Without one, it is the selected block, the one that has
    /// just finished, or the selected thread's. A kernel with shared memory always has a shown block.
    Highlights highlights(const run::Frame& frame, Control& control);

private:
    struct Links {
        flow::Element element;
        Highlights::Link link = Highlights::Link::None;
        flow::Indices indices;
        std::string too_large;
    };

    std::shared_ptr<const BlockRun> block_run(u32 rank, Control& control);
    const Links& links_of(flow::Element element, const std::optional<ElementCell>& cell, Control& control);
    std::shared_ptr<const Store> variable_values(u32 number, bool after, Control& control);
    void add_variables(Highlights& highlights, const run::Frame& frame, Control& control);

    std::shared_ptr<const run::Outcome> outcome_;
    std::shared_ptr<flow::Follower> follower_;
    std::shared_ptr<const ArrayUses> uses_;
    std::pair<u32, std::shared_ptr<const BlockRun>> block_;
    std::optional<Links> links_;
};

}  // namespace gridlens::views::arrays
