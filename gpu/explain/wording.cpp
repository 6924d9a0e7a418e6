#include "gpu/explain/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpu/explain/substitute.h"

namespace gridlens::explain {
namespace {

using Kind = source::Node::Kind;

/// Of two variables with one name, the later is the inner one.
const VariableValue* find_variable(const std::vector<VariableValue>& variables, std::string_view name) {
    const auto found = std::ranges::find(variables.rbegin(), variables.rend(), name, &VariableValue::name);
    return found == variables.rend() ? nullptr : &*found;
}

template <class Visit>
void for_each_node(const source::Unit& unit, const Visit& visit) {
    if (unit.expression) for_each_node(*unit.expression, visit);
}

source::Node grouped_below(const source::Node& node, int level) {
    const bool loose =
        node.kind == Kind::Choice || (node.kind == Kind::Binary && source::precedence(node.text) < level);
    return loose ? source::Node{Kind::Group, "", {node}} : node;
}

/// What an assignment stores: `x + 1` for `x++`.
source::Node stored_by(const source::Node& assignment) {
    const source::Node& place = assignment.parts[0];
    if (assignment.kind != Kind::Binary) return {Kind::Binary, assignment.text.substr(1), {place, {Kind::Number, "1"}}};
    const source::Node& value = assignment.parts[1];
    if (assignment.text == "=") {
        // "ok = 3 < 5 = true" would read as a chain of comparisons.
        const bool bitwise = value.kind == Kind::Binary && source::is_one_of(value.text, {"&", "|", "^"});
        return value.assigns() || bitwise ? value : grouped_below(value, source::precedence("<<"));
    }
    const std::string sign = assignment.text.substr(0, assignment.text.size() - 1);
    return {Kind::Binary, sign, {place, grouped_below(value, source::precedence(sign) + (sign == "+" ? 0 : 1))}};
}

class Writer {
public:
    Writer(const Stretch& stretch, const source::Constants& constants, const LaunchShape& shape, u64 thread)
        : stretch_(stretch), common_{shape, place_of(thread, shape), constants, {}, stretch.accesses} {
        for (std::size_t at = 0; at < stretch.units.size(); ++at) {
            for_each_node(*stretch.units[at], [&](const source::Node& node) {
                if (node.assigns() && node.parts[0].kind == Kind::Name) writers_[node.parts[0].text].push_back(at);
            });
        }
        for (std::size_t at = 0; at < stretch.units.size(); ++at) survey(at);
    }

    std::vector<Explanation> write() {
        std::vector<Explanation> lines;
        std::optional<Explanation> check;
        for (std::size_t at = 0; at < stretch_.units.size(); ++at) {
            Explanation line = explain_unit(at);
            if (line.pieces.empty()) continue;
            line.out_of_bounds = went_outside(at);
            if (line.condition) check = line;
            if (!line.condition) lines.push_back(std::move(line));
        }
        add_facts(lines);
        if (check) lines.push_back(std::move(*check));
        return lines;
    }

private:
    /// A variable's value where a unit starts is known if all that change it come before, or none does.
    Knowledge knowledge_at(std::size_t at) const {
        Knowledge knowledge = common_;
        const source::Unit& unit = *stretch_.units[at];
        for (const source::Token& token : unit.tokens) {
            if (token.kind != source::Token::Kind::Name) continue;
            const VariableValue* before = find_variable(stretch_.before, token.text);
            const VariableValue* after = find_variable(stretch_.after, token.text);
            const auto writers = writers_.find(token.text);
            if (before == nullptr && after == nullptr) continue;
            const VariableValue* value = nullptr;
            if (writers == writers_.end()) {
                // One that changed all the same was changed by a macro, or through a reference.
                if (before == nullptr || after == nullptr || *before == *after)
                    value = before != nullptr ? before : after;
            } else if (writers->second.back() < at) {
                value = after;
            } else if (writers->second.front() >= at && !changes_midway(unit, token.text)) {
                value = before;
            }
            knowledge.variables[std::string(token.text)] = value != nullptr ? *value : VariableValue{};
        }
        return knowledge;
    }

    static bool changes_midway(const source::Unit& unit, std::string_view name) {
        bool found = false;
        for_each_node(unit, [&](const source::Node& node) {
            const bool inner = &node != &*unit.expression || unit.kind != source::Unit::Kind::Action || unit.declares;
            found = found || (inner && node.assigns() && node.parts[0].is(Kind::Name, name));
        });
        return found;
    }

    /// Notes which arrays a unit reaches into, and which it stores to.
    void survey(std::size_t at) {
        const Knowledge knowledge = knowledge_at(at);
        std::set<std::string>& arrays = arrays_.emplace_back();
        for_each_node(*stretch_.units[at], [&](const source::Node& node) {
            if (node.kind == Kind::Name) {
                const std::string array = target_of(node, knowledge).array;
                arrays.insert(array);
                ++common_.mentions[array];
            }
            if (const auto array = stored_array(node, knowledge)) stores_[*array].push_back(&node);
        });
    }

    static std::optional<std::string> stored_array(const source::Node& node, const Knowledge& knowledge) {
        const source::Node* root = node.assigns() ? root_of(node.parts[0]) : nullptr;
        if (root == nullptr || (root == node.parts.data() && knowledge.variables.contains(root->text))) return {};
        return target_of(*root, knowledge).array;
    }

    bool went_outside(std::size_t at) const {
        return std::ranges::any_of(stretch_.accesses, [&](const Access& access) {
            return access.out_of_bounds && (arrays_[at].contains(access.array) || stretch_.units.size() == 1);
        });
    }

    /// The store of an assignment, if stores and assignments pair off.
    const Access* store_of(const source::Node& assignment, const std::string& array) const {
        std::vector<const Access*> writes;
        for (const Access& access : stretch_.accesses) {
            if (access.array == array && access.operation == Operation::Write) writes.push_back(&access);
        }
        const auto stores = stores_.find(array);
        if (stores == stores_.end() || stores->second.size() != writes.size()) return nullptr;
        const auto place = std::ranges::find(stores->second, &assignment);
        return place == stores->second.end() ? nullptr : writes[place - stores->second.begin()];
    }

    std::optional<std::string> result_of(std::size_t at, const Knowledge& knowledge) const {
        const source::Unit& unit = *stretch_.units[at];
        const source::Node& assignment = *unit.expression;
        const source::Node& place = assignment.parts[0];
        if (went_outside(at) || unit.declares_reference) return std::nullopt;
        if (const auto array = stored_array(assignment, knowledge)) {
            const Access* store = store_of(assignment, *array);
            const bool whole = store != nullptr && (place.kind != Kind::Member || !store->value.starts_with('{'));
            return whole && !store->value.empty() ? std::optional(store->value) : std::nullopt;
        }
        const VariableValue* after = place.kind == Kind::Name ? find_variable(stretch_.after, place.text) : nullptr;
        if (after == nullptr || !after->text || writers_.at(place.text).back() != at) return std::nullopt;
        if (after->is_number || number_in(*after->text))
            return after->text->starts_with("0x") ? std::nullopt : after->text;
        // A reference reads as the pointer that it is underneath, and assigning through it leaves that alone.
        const VariableValue* before = find_variable(stretch_.before, place.text);
        return unit.declares || (before != nullptr && *before != *after) ? after->text : std::nullopt;
    }

    void write_assignment(std::size_t at, const Knowledge& knowledge, std::vector<Piece>& pieces) const {
        const source::Node& assignment = *stretch_.units[at]->expression;
        const source::Node value = stored_by(assignment);
        const std::optional<std::string> result = result_of(at, knowledge);
        const std::optional<Number> number = result ? number_in(*result) : std::nullopt;
        const Verdict verdict = number ? check_value(value, *number, knowledge.lookup()) : Verdict::Agrees;
        if (verdict == Verdict::Differs) return print(assignment, nullptr, pieces);

        Explanation right;
        print(value, &knowledge, right.pieces);
        print_place(assignment.parts[0], &knowledge, pieces);
        append(pieces, " = ");
        const bool needs_no_result = !result || right.text() == *result ||
                                     (value.kind == Kind::Binary && value.assigns()) ||
                                     (!number && (value.kind == Kind::List || value.kind == Kind::Group));
        if (!needs_no_result && verdict == Verdict::Agrees && number_in(right.text())) return append(pieces, *result);
        for (const Piece& piece : right.pieces) append(pieces, piece.text, piece.role);
        if (needs_no_result) return;
        if (verdict == Verdict::Agrees) append(pieces, " = ");
        if (verdict == Verdict::Converted) append(pieces, ", stored as ", Role::Remark);
        append(pieces, *result);
    }

    Explanation explain_unit(std::size_t at) const {
        const source::Unit& unit = *stretch_.units[at];
        const Knowledge knowledge = knowledge_at(at);
        Explanation line{.line = unit.line()};
        if (unit.kind == source::Unit::Kind::Check) {
            line.condition = stretch_.condition;
            if (!line.condition) return line;  // the compiler decided it
            if (!unit.expression) return {line.line, {{"the condition", Role::Remark}}, line.condition};
            const Verdict verdict = check_outcome(*unit.expression, *line.condition, knowledge.lookup());
            print(*unit.expression, verdict == Verdict::Differs ? nullptr : &knowledge, line.pieces);
            if (verdict == Verdict::Converted) append(line.pieces, " (as unsigned)", Role::Remark);
        } else if (!unit.keyword.empty()) {
            append(line.pieces, unit.keyword);
            if (!unit.expression) return line;
            append(line.pieces, " ");
            print(*unit.expression, &knowledge, line.pieces);
        } else if (unit.expression && unit.expression->assigns()) {
            write_assignment(at, knowledge, line.pieces);
        } else if (unit.expression) {
            print(*unit.expression, &knowledge, line.pieces);
        }
        return line;
    }

    void add_facts(std::vector<Explanation>& lines) const {
        const u32 line = stretch_.units.empty() ? stretch_.tokens.front().line : stretch_.units.back()->line();
        for (const VariableValue& variable : stretch_.after) {
            const VariableValue* before = find_variable(stretch_.before, variable.name);
            const bool named =
                std::ranges::find(stretch_.tokens, variable.name, &source::Token::text) != stretch_.tokens.end();
            if (!variable.is_number || !variable.text || !named || writers_.contains(variable.name) ||
                before == nullptr || *before == variable || find_variable(stretch_.after, variable.name) != &variable) {
                continue;
            }
            lines.push_back({line, {{variable.name + " = " + *variable.text}}});
        }
        const bool outside_shown = std::ranges::any_of(lines, &Explanation::out_of_bounds) ||
                                   (stretch_.condition && went_outside(stretch_.units.size() - 1));
        for (const Access& access : stretch_.accesses) {
            const bool unshown_store = access.operation == Operation::Write && !access.out_of_bounds && stores_.empty();
            if (access.array.empty() || (!unshown_store && (!access.out_of_bounds || outside_shown))) continue;
            std::string text = fmt::format("{}[{}]", access.array, access.index);
            if (unshown_store && !access.value.empty()) text += " = " + access.value;
            lines.push_back({.line = line, .pieces = {{text}}, .out_of_bounds = access.out_of_bounds});
        }
    }

    const Stretch& stretch_;
    Knowledge common_;
    std::map<std::string, std::vector<std::size_t>, std::less<>> writers_;  ///< by variable: the units that assign it
    std::map<std::string, std::vector<const source::Node*>> stores_;        ///< by array: the assignments to it
    std::vector<std::set<std::string>> arrays_;                             ///< for each unit
};

}  // namespace

std::vector<Explanation> word(const Stretch& stretch, const source::Constants& constants, const LaunchShape& shape,
                              u64 thread) {
    return Writer(stretch, constants, shape, thread).write();
}

}  // namespace gridlens::explain
