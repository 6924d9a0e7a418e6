#include "app/course/question.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/scene/prose.h"
#include "gpu/base/text.h"

namespace gridlens::course {
namespace {

i64 sum_of(const std::string& text, const scene::Values& values) {
    return evaluate_integer(scene::parse_expression(text, "the question"), values);
}

/// None if the values drawn before leave these choices empty.
std::optional<i64> drawn_value(const std::string& choices, const scene::Values& values, u64 random) {
    std::vector<std::pair<i64, u64>> ranges;
    u64 count = 0;
    for (const scene::ValueRange& range : scene::parse_choices(choices, "vary")) {
        const i64 from = evaluate_integer(range.from, values), to = evaluate_integer(range.to, values);
        if (from > to) continue;
        ranges.emplace_back(from, static_cast<u64>(to) - static_cast<u64>(from) + 1);
        count += ranges.back().second;
    }
    random %= std::max<u64>(count, 1);
    for (const auto& [from, size] : ranges) {
        if (random < size) return static_cast<i64>(static_cast<u64>(from) + random);
        random -= size;
    }
    return std::nullopt;
}

scene::Values drawn_values(const scene::Varied& vary, const scene::Values& sliders, u64 seed) {
    constexpr int most_tries = 100;
    u64 random = mix(seed + 1);
    std::string empty;
    for (int tries = 0; tries < most_tries; ++tries) {
        scene::Values values = sliders;
        empty.clear();
        for (const auto& [name, choices] : vary) {
            random = mix(random + 1);
            const auto value = drawn_value(choices, values, random);
            if (!value) {
                empty = fmt::format("vary: {} has no value to take in \"{}\"", name, choices);
                break;
            }
            values[name] = *value;
        }
        if (empty.empty()) return values;
    }
    throw BadInput(empty);
}

/// A name is a slider; or else a setting of the hardware view, if one is shown; or else only the question's own.
void put_value(scene::State& state, const std::string& name, i64 value) {
    if (state.setup.values.contains(name)) {
        state.setup.values[name] = value;
    } else if (state.view.kind != scene::ViewKind::Mapping &&
               std::ranges::count(scene::hardware_numbers, name, &scene::HardwareNumber::key) > 0) {
        scene::assign_hardware(state.view.hardware, fmt::format("{}={}", name, value));
    }
}

Dim3 index_from(const std::vector<std::string>& sums, const scene::Values& values) {
    Dim3 index = {0, 0, 0};
    for (int axis = 0; const std::string& sum : sums) {
        const i64 value = sum_of(sum, values);
        if (value < 0 || value > std::numeric_limits<u32>::max())
            throw BadInput(fmt::format("the question: {} is {}, which is no index", sum, value));
        index[axis++] = static_cast<u32>(value);
    }
    return index;
}

/// So that 7 / 2 is 3.5.
void make_real(scene::ExpressionNode& node) {
    if (node.kind == scene::ExpressionNode::Kind::Literal) node.literal = real_of(node.literal);
    for (scene::ExpressionNode& operand : node.operands) make_real(operand);
}

std::string as_c(std::string_view typed) {
    std::string text(trimmed(typed.substr(typed.rfind('=') + 1)));  // of "2 x 256 + 5 = 517", the result counts
    for (const auto& [sign, in_c] :
         {std::pair<std::string_view, const char*>("×", "*"), {"x", "*"}, {"−", "-"}, {"÷", "/"}}) {
        for (std::size_t at = 0; (at = text.find(sign)) != std::string::npos;) text.replace(at, sign.size(), in_c);
    }
    if (text.ends_with('%')) text.pop_back();
    // A comma before three digits parts thousands; any other is a decimal comma.
    for (std::size_t at = 0; (at = text.find(',')) != std::string::npos;) {
        const std::size_t digits = std::min(text.find_first_not_of("0123456789", at + 1), text.size()) - at - 1;
        text.replace(at, 1, digits == 3 ? "" : ".");
    }
    while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.erase(0, 1);  // 010 is not octal
    return text;
}

}  // namespace

scene::Slide posed(scene::Slide slide, u64 seed) {
    if (!slide.teaching.question) return slide;
    scene::Question& question = *slide.teaching.question;
    const scene::Values values = drawn_values(question.vary, slide.state.setup.values, seed);
    for (auto& [name, choices] : question.vary) {
        choices = std::to_string(values.at(name));
        put_value(slide.state, name, values.at(name));
    }
    scene::Selection& selection = slide.state.selection;
    if (!question.block.empty())
        selection = {.thread = ThreadPlace{index_from(question.block, values), index_from(question.thread, values)}};
    if (!question.element.empty()) selection = {.element = sum_of(question.element, values)};
    scene::hide_answers(slide, true);
    return slide;
}

bool is_posed(const scene::Question& question) {
    return std::ranges::all_of(question.vary, [](const auto& entry) {
        return entry.second.find_first_not_of("-0123456789") == std::string::npos;
    });
}

void add_question_names(const scene::Question& question, FactSources& shown) {
    for (const auto& [name, value] : question.vary) shown.names[name] = sum_of(value, {});
    shown.names.insert_or_assign("answer", value_of(scene::parse_fact(question.answer, "answer"), shown));
}

bool is_right(std::string_view typed, scene::Number answer) {
    const auto matches = [answer](scene::Number given) {
        const double wanted = real_of(answer), slack = std::holds_alternative<i64>(answer) ? 1e-13 : 0.01 + 1e-9;
        return std::abs(real_of(given) - wanted) <= slack * std::abs(wanted);
    };
    scene::Expression sum;
    try {
        sum = scene::parse_expression(as_c(typed), {});
        if (matches(evaluate(sum, {}))) return true;
    } catch (const BadInput&) {
        throw BadInput("Type a number, or a sum such as 2 * 256 + 5.");
    }
    // A student may divide as C does, or as a calculator does.
    if (sum.text.find_first_of("%&|^<>~") != std::string::npos) return false;
    make_real(sum.root);
    return matches(evaluate(sum, {}));
}

}  // namespace gridlens::course
