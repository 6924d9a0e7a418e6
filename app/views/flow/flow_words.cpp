#include "app/views/flow/flow_words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

constexpr std::size_t most_operands_named = 6;

std::string short_number(double number) {
    const double size = std::abs(number);
    if (size < 1e6 && (size >= 100 || number == std::round(number))) return fmt::format("{:.0f}", number + 0.0);
    if (size >= 0.005 && size < 100) return fmt::format("{:.{}f}", number, size < 10 ? 2 : 1);
    if (!std::isfinite(number)) return fmt::format("{}", number);
    const std::vector<std::string> parts = split(fmt::format("{:.1e}", number), 'e');
    return fmt::format("{}e{}", parts[0], std::stoi(parts[1]));
}

std::string with_value(const flow::History& history, flow::ValueId value) {
    return fmt::format("{} = {}", element_name(history, value), history[value].unset ? "?" : history.text(value));
}

std::string listed(const flow::History& history, std::span<const flow::ValueId> values) {
    if (values.size() > most_operands_named) return counted(values.size(), "value");
    std::vector<std::string> texts;
    for (const flow::ValueId value : values) texts.push_back(with_value(history, value));
    return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace

std::string cell_text(const flow::History& history, flow::ValueId value) {
    if (history[value].unset) return "?";
    const std::vector<Scalar>& scalars = history.arrays()[history[value].element.array].type.scalars;
    if (scalars.empty() || scalars.size() > 2) return {};
    std::vector<std::string> texts;
    texts.reserve(scalars.size());
    for (const Scalar& scalar : scalars) texts.push_back(short_number(scalar_number(scalar, history.bytes(value))));
    return fmt::format("{}", fmt::join(texts, ", "));
}

std::string element_name(const flow::History& history, flow::ValueId value) {
    const auto [number, index] = history[value].element;
    const Array& array = history.arrays()[number];
    if (array.space == MemorySpace::Local) return fmt::format("{} of thread {}", array.name, index);
    return array.name + (array.buffer ? fmt::format("[{}]", index) : subscripts_text(index, array.extents));
}

std::string cell_tip(const FlowGraph& graph, const FlowCell& cell) {
    const flow::History& history = graph.part.history;
    std::string tip = with_value(history, cell.value);
    for (const flow::ValueId copy : cell.copies)
        tip += fmt::format("\nIt is copied to {}.", element_name(history, copy));
    if (history[cell.value].unset) tip += "\nNothing has set this value, or a value that it comes from.";
    if (history[cell.value].raced) tip += "\nIt is in a race: no barrier puts its store and another access in order.";
    if (cell.lost) tip += "\nIt is lost: it reaches no result.";
    return tip;
}

std::string node_tip(const FlowGraph& graph, const FlowNode& node) {
    const flow::History& history = graph.part.history;
    const FlowStep& step = node.step;
    const std::string who = step.atomics > 1 ? counted(step.atomics, "atomic operation")
                                             : thread_text(step.thread, graph.part.shape_of(step.phase));
    std::string tip = fmt::format("{}\n{} {}", who, step.keeps ? "keeps" : "makes", with_value(history, step.value));
    if (!step.keeps && !step.operands.empty()) tip += "\nfrom " + listed(history, step.operands);
    if (!step.compared.empty()) tip += "\nafter a comparison with " + listed(history, step.compared);
    return tip;
}

}  // namespace gridlens::views
