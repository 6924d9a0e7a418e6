#include "app/views/arrays/array_words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpu/base/text.h"

namespace gridlens::views::arrays {
namespace {

/// "a", "a and b", "a, b and c"
std::string listed(std::vector<std::string> items) {
    constexpr std::size_t most = 4;
    if (items.size() > most) {
        const std::size_t others = items.size() - (most - 1);
        items.resize(most - 1);
        items.push_back(fmt::format("{} more arrays", others));
    }
    if (items.size() < 2) return items.empty() ? "" : items[0];
    return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

/// Lists the arrays in the order of their numbers. `text` describes the indices of one.
template <class Text>
std::string listed(const ArrayUses& uses, const flow::Indices& indices, const Text& text) {
    std::vector<std::string> items;
    for (u32 number = 0; number < indices.size(); ++number) {
        const auto use = std::ranges::find(uses.arrays, number, &ArrayUse::number);
        if (use != uses.arrays.end() && !indices[number].empty()) items.push_back(text(use->array, indices[number]));
    }
    return listed(std::move(items));
}

std::string block_summary(const std::string& block, const ArrayUses& uses, const flow::Footprint& footprint) {
    bool first = true;
    const auto count = [&first](const Array& array, const std::vector<u32>& indices) {
        const std::string amount =
            std::exchange(first, false) ? counted(indices.size(), "element") : grouped(indices.size());
        return fmt::format("{} of `{}`", amount, array.name);
    };
    const std::string read = listed(uses, footprint.read, count), written = listed(uses, footprint.written, count);
    if (read.empty() && written.empty()) return fmt::format("Block {} touches no global memory.", block);
    if (read.empty()) return fmt::format("Block {} writes {}.", block, written);
    return fmt::format("Block {} reads {}, and writes {}.", block, read, written.empty() ? "nothing" : written);
}

std::string element_summary(const run::Frame& frame, const ArrayUses& uses, const Highlights& highlights) {
    const auto [number, index] = highlights.element.value();
    const std::string name = element_text(std::ranges::find(uses.arrays, number, &ArrayUse::number)->array, index);
    const auto source_text = [&](const Array& array, const std::vector<u32>& indices) {
        const bool is_own = indices.size() == 1 && element_text(array, indices[0]) == name;
        return is_own ? "its own earlier value" : elements_text(array, indices);
    };
    const std::string sources = listed(uses, highlights.sources, source_text);
    const std::string feeds = listed(uses, highlights.feeds, elements_text);
    const std::string fed = feeds.empty() ? "no result" : feeds;
    switch (highlights.link) {
        using enum Highlights::Link;
        case None: return fmt::format("Nothing has set `{}`{}.", name, frame.stop ? " yet" : "");
        case Sources: break;
        case Feeds:
            if (frame.selected_cell && !frame.selected_cell->touched())
                return fmt::format("No thread reads or writes `{}`.", name);
            return fmt::format("`{}` feeds {}.", name, fed);
        case Both:
            if (sources.empty()) return fmt::format("`{}` feeds {}.", name, fed);
            return fmt::format("`{}` comes from {}, and feeds {}.", name, sources, fed);
    }
    if (sources.empty()) return fmt::format("No value of an input was computed into `{}`.", name);
    return fmt::format("`{}` comes from {}.", name, sources);
}

std::string thread_summary(const run::Frame& frame, const ArrayUses& uses, const Highlights& highlights) {
    const std::string thread =
        index_text(frame.selection.thread.value().thread, frame.outcome->launch_text().dimensions);
    flow::Indices selected;
    for (const ArrayHighlights& array : highlights.arrays) selected.push_back(array.selected);
    const std::string written = listed(uses, selected, elements_text);
    const std::string sources = listed(uses, highlights.sources, elements_text);
    if (written.empty()) return fmt::format("Thread {} writes nothing.", thread);
    return fmt::format("Thread {} writes {}{}{}.", thread, written, sources.empty() ? "" : " from ", sources);
}

}  // namespace

std::string element_text(const Array& array, u32 index) {
    return array.extents.empty() ? array.name : array.name + subscripts_text(index, array.extents);
}

std::string elements_text(const Array& array, std::span<const u32> indices) {
    std::string ranges;
    u64 stride = 1, in_box = 1;
    for (const u64 extent : array.extents | std::views::reverse) {
        const auto [low, high] =
            std::ranges::minmax(indices | std::views::transform([&](u32 index) { return index / stride % extent; }));
        ranges.insert(0, low == high ? fmt::format("[{}]", low) : fmt::format("[{}..{}]", low, high));
        in_box *= high - low + 1;
        stride *= extent;
    }
    if (in_box == indices.size()) return fmt::format("`{}{}`", array.name, ranges);
    if (indices.size() == 2)
        return fmt::format("`{}`, `{}`", element_text(array, indices[0]), element_text(array, indices[1]));
    return fmt::format("{} of `{}`", counted(indices.size(), "element"), array.name);
}

std::string summary_of(const run::Frame& frame, const ArrayUses& uses, const Highlights& highlights) {
    if (frame.view.hidden) return "";
    if (!highlights.too_large.empty()) return "The values were not followed. " + highlights.too_large;
    if (highlights.element) return element_summary(frame, uses, highlights);
    if (!highlights.block) return "";
    if (frame.selection.thread && highlights.link != Highlights::Link::None)
        return thread_summary(frame, uses, highlights);
    const Dim3 block = index_of(*highlights.block, frame.outcome->shape().grid);
    return block_summary(index_text(block, frame.outcome->launch_text().dimensions), uses, highlights.footprint);
}

}  // namespace gridlens::views::arrays
