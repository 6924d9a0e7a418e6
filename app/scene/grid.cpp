#include "app/scene/grid.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "gpu/source/tokens.h"

namespace gridlens::scene {
namespace {

/// gridDim = total / block, one way or the other.
struct Division {
    ExpressionNode total;
    GridMode rounding = GridMode::Down;
};

bool is(const ExpressionNode& node, std::string_view op) {
    return node.kind == ExpressionNode::Kind::Operation && node.text == op && node.operands.size() == 2;
}

ExpressionNode literal(i64 value) { return {ExpressionNode::Kind::Literal, value}; }

/// Whether `node` is `block - 1`, worked out or not.
bool is_one_less(const ExpressionNode& node, const ExpressionNode& block) {
    if (is(node, "-")) return node.operands[0] == block && node.operands[1] == literal(1);
    const i64* size = std::get_if<i64>(&block.literal);
    return block.kind == ExpressionNode::Kind::Literal && size != nullptr && node == literal(*size - 1);
}

/// The x of `x + term` or `term + x`; null for anything else.
const ExpressionNode* other_term(const ExpressionNode& node, const ExpressionNode& term) {
    if (!is(node, "+")) return nullptr;
    return node.operands[1] == term ? &node.operands[0] : node.operands[0] == term ? &node.operands[1] : nullptr;
}

/// The x of `x - 1`; null for anything else.
const ExpressionNode* less_one(const ExpressionNode& node) {
    return is(node, "-") && node.operands[1] == literal(1) ? &node.operands[0] : nullptr;
}

std::optional<Division> rounded_up(const ExpressionNode* total) {
    return total != nullptr ? std::optional(Division{*total, GridMode::Up}) : std::nullopt;
}

/// The operand of a cast or a function that has one of these names; null for anything else.
const ExpressionNode* operand_of(const ExpressionNode& node, std::initializer_list<std::string_view> names) {
    return node.operands.size() == 1 && source::is_one_of(node.text, names) ? node.operands.data() : nullptr;
}

/// Without what only gives a whole number a floating type: "(float)n", "n * 1.0" and "256.0" lose it.
ExpressionNode as_integer(ExpressionNode node) {
    if (const ExpressionNode* operand = operand_of(node, {"(float)", "(double)"})) return as_integer(*operand);
    const double* const real = std::get_if<double>(&node.literal);
    if (real != nullptr && *real == std::floor(*real) && *real < 0x1p53) return literal(static_cast<i64>(*real));
    if (!is(node, "*") && !is(node, "+") && !is(node, "-")) return node;
    for (ExpressionNode& operand : node.operands) operand = as_integer(operand);
    if (is(node, "*") && node.operands[0] == literal(1)) return node.operands[1];
    if (is(node, "*") && node.operands[1] == literal(1)) return node.operands[0];
    return node;
}

/// `quotient` has a floating type, and is rounded this way.
std::optional<Division> real_division_of(const ExpressionNode& quotient, const ExpressionNode& block,
                                         GridMode rounding) {
    if (!is(quotient, "/") || as_integer(quotient.operands[1]) != block) return {};
    const ExpressionNode total = as_integer(quotient.operands[0]);
    return is_real(total) ? std::nullopt : std::optional(Division{total, rounding});
}

std::optional<Division> division_of(const ExpressionNode& grid, const ExpressionNode& block) {
    if (const ExpressionNode* inner = operand_of(grid, {"ceil", "floor", "(int)", "(size_t)"})) {
        while (const ExpressionNode* operand = operand_of(*inner, {"(float)", "(double)"})) inner = operand;
        // In ceil(n / 256) the integers are divided first, and that has rounded down already.
        if (!is_real(*inner) || !is(*inner, "/")) return division_of(*inner, block);
        return real_division_of(*inner, block, grid.text == "ceil" ? GridMode::Up : GridMode::Down);
    }
    if (const ExpressionNode* quotient = other_term(grid, literal(1))) {  // (n - 1) / b + 1
        if (!is(*quotient, "/") || quotient->operands[1] != block) return {};
        return rounded_up(less_one(quotient->operands[0]));
    }
    if (!is(grid, "/") || grid.operands[1] != block) return {};
    const ExpressionNode& top = grid.operands[0];
    if (is(top, "+") && is_one_less(top.operands[1], block)) return Division{top.operands[0], GridMode::Up};
    if (const ExpressionNode* sum = less_one(top)) return rounded_up(other_term(*sum, block));    // (n + b - 1) / b
    if (const ExpressionNode* rest = other_term(top, block)) return rounded_up(less_one(*rest));  // (n - 1 + b) / b
    if (is(top, "+") || is(top, "-")) return {};  // some other rounding, which is not ours to change
    return Division{top, GridMode::Down};
}

std::optional<Division> division_of(const LaunchSpec& launch, int axis) {
    return division_of(launch.grid[axis].root, launch.block[axis].root);
}

/// C text for the node. Operations are in parentheses, except a product where `bare_product` allows it.
std::string text_of(const ExpressionNode& node, bool bare_product = false) {
    if (node.kind == ExpressionNode::Kind::Name) return node.text;
    if (node.kind == ExpressionNode::Kind::Literal) return number_text(node.literal);
    const std::vector<ExpressionNode>& parts = node.operands;
    if (operand_of(node, {"ceil", "floor"}) != nullptr)
        return fmt::format("{}({})", node.text, text_of(parts[0], true));
    if (parts.size() == 1) return fmt::format("({}{})", node.text, text_of(parts[0]));
    if (parts.size() == 3)
        return fmt::format("({} ? {} : {})", text_of(parts[0]), text_of(parts[1]), text_of(parts[2]));
    if (node.text == "min" || node.text == "max") {
        return fmt::format("{}({}, {})", node.text, text_of(parts[0]), text_of(parts[1]));
    }
    const bool product = node.text == "*";
    const std::string text = fmt::format("{} {} {}", text_of(parts[0], product), node.text, text_of(parts[1]));
    return product && bare_product ? text : "(" + text + ")";
}

}  // namespace

bool can_round(const LaunchSpec& launch) {
    return division_of(launch, 0) || division_of(launch, 1) || division_of(launch, 2);
}

GridMode written_rounding(const LaunchSpec& launch) {
    std::set<GridMode> modes;
    for (int axis = 0; axis < 3; ++axis) {
        if (const auto division = division_of(launch, axis)) modes.insert(division->rounding);
    }
    return modes.size() == 1 ? *modes.begin() : GridMode::AsWritten;
}

Expression grid_size(const Scene& scene, const Setup& setup, std::size_t launch, int axis) {
    const LaunchSpec& spec = scene.launches.at(launch);
    const Expression& written = spec.grid[axis];
    if (setup.grid == GridMode::ByHand && setup.hand_launch == launch) {
        return parse_expression(std::to_string(setup.hand_grid[axis]), written.place);
    }
    const auto division = division_of(spec, axis);
    const bool rounds = setup.grid == GridMode::Up || setup.grid == GridMode::Down;
    if (!rounds || !division || division->rounding == setup.grid) return written;
    const std::string total = text_of(division->total, true);
    const std::string block = text_of(spec.block[axis].root);
    return parse_expression(
        setup.grid == GridMode::Up ? fmt::format("({0} + {1} - 1) / {1}", total, block) : total + " / " + block,
        written.place);
}

}  // namespace gridlens::scene
