#include "app/cli/flow_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/run/commands.h"
#include "app/run/following.h"
#include "app/run/frame.h"
#include "gpu/base/text.h"

namespace gridlens::cli {
namespace {

constexpr std::size_t most_stretches_printed = 8;

/// "3, 40 to 47, 6 to 62 in steps of 8"
std::string indices_text(std::span<const u32> indices) {
    std::vector<std::string> stretches;
    while (!indices.empty() && stretches.size() < most_stretches_printed) {
        const u32 step = indices.size() > 1 ? indices[1] - indices[0] : 0;
        std::size_t count = 1;
        while (count < indices.size() && indices[count] - indices[count - 1] == step) ++count;
        if (count < 3) count = 1;
        stretches.push_back(count == 1 ? std::to_string(indices[0])
                                       : fmt::format("{} to {}{}", indices[0], indices[count - 1],
                                                     step == 1 ? "" : fmt::format(" in steps of {}", step)));
        indices = indices.subspan(count);
    }
    if (!indices.empty()) stretches.push_back(fmt::format("and {} more", grouped(indices.size())));
    return fmt::format("{}", fmt::join(stretches, ", "));
}

/// A line for each array that has any of the indices.
std::string arrays_text(std::span<const Array> arrays, const flow::Indices& indices, std::string_view verb) {
    std::string text;
    for (std::size_t array = 0; array < arrays.size(); ++array) {
        if (indices[array].empty()) continue;
        text += fmt::format("  {}{} of {}: {}\n", verb, counted(indices[array].size(), "element"), arrays[array].name,
                            indices_text(indices[array]));
    }
    return text;
}

std::string report_element(const std::string& name, const run::Outcome& outcome, flow::Follower& follower, Json& report,
                           Control& control) {
    const scene::Selection named = run::element_named(outcome, name);
    const std::span<const Array> arrays = follower.arrays();
    const auto array = std::ranges::find(arrays, named.array, &Array::name);
    if (!flow::outlives_block(*array)) {
        throw BadInput(
            fmt::format("{} is in shared memory, which holds nothing after the launch. To see where its values "
                        "come from, use `gridlens figure --show arrays`.",
                        named.array));
    }
    const flow::Element element = {static_cast<u32>(array - arrays.begin()), static_cast<u32>(named.element.value())};
    const auto cell = array->buffer ? std::optional(final_cell(outcome, *array->buffer, element.index)) : std::nullopt;
    const flow::History history = history_before(follower, outcome, element, cell, control);
    const flow::Indices sources = history.sources(element);

    const Store& values =
        array->buffer ? *outcome.record.cells.values[element.array] : follower.after(element.array, control);
    const std::string value =
        value_text(array->type, values.cells<std::byte>(u64{element.index} * array->type.bytes, array->type.bytes));
    Json& entry = report["element"] = {{"buffer", array->name},
                                       {"index", element.index},
                                       {"value", Json::accept(value) ? Json::parse(value) : Json(value)},
                                       {"sources", Json::object()}};
    for (std::size_t from = 0; from < arrays.size(); ++from) {
        if (!sources[from].empty()) entry["sources"][arrays[from].name] = sources[from];
    }
    const bool is_written = std::ranges::any_of(history.latest(element), [&history](flow::ValueId part) {
        return history[part].origin != flow::Origin::Start;
    });
    const std::string lines = arrays_text(arrays, sources, "");
    return fmt::format("\n{}[{}] = {}. {}\n{}", array->name, element.index, value,
                       !lines.empty() ? "Its sources are:"
                       : is_written   ? "No element of an array was computed into it."
                                      : "This launch does not write it.",
                       lines);
}

std::string report_footprint(Dim3 block, const run::Outcome& outcome, flow::Follower& follower, Json& report,
                             Control& control) {
    const flow::Footprint footprint =
        follower.footprint(static_cast<u32>(rank_of(block, outcome.shape().grid)), control);
    const std::span<const Array> arrays = follower.arrays();
    Json& entry = report["footprint"] = {{"read", Json::object()}, {"written", Json::object()}};
    for (std::size_t array = 0; array < arrays.size(); ++array) {
        if (!footprint.read[array].empty()) entry["read"][arrays[array].name] = footprint.read[array].size();
        if (!footprint.written[array].empty()) entry["written"][arrays[array].name] = footprint.written[array].size();
    }
    const std::string lines =
        arrays_text(arrays, footprint.read, "reads ") + arrays_text(arrays, footprint.written, "writes ");
    return fmt::format("\nblock {}\n{}", index_text(block, outcome.launch_text().dimensions),
                       lines.empty() ? "  touches no global or constant memory\n" : lines);
}

}  // namespace

std::string report_flow(const native::SceneChoice& choice, const run::Outcome& outcome, Json& report,
                        Control& control) {
    if (choice.block.empty() && choice.element.empty()) return {};
    flow::Follower follower = follower_of(outcome);
    std::string text;
    if (!choice.block.empty() && !outcome.summary().refusal)
        text += report_footprint(choice.named_thread().block, outcome, follower, report, control);
    if (!choice.element.empty()) text += report_element(choice.element, outcome, follower, report, control);
    return text;
}

}  // namespace gridlens::cli
