#include "gpu/explain/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpu/explain/substitute.h"

namespace gridlens::explain {
namespace {

using Kind = source::Node::Kind;
using source::precedence;

/// Of two variables with one name, the later is the inner one.
const VariableValue* find_variable(const std::vector<VariableValue>& variables, std::string_view name) {
    const auto found = std::ranges::find(variables.rbegin(), variables.rend(), name, &VariableValue::name);
    return found == variables.rend() ? nullptr : &*found;
}

void for_each_node(const source::Clause& clause, const auto& visit) {
    if (clause.expression) for_each_node(*clause.expression, visit);
}

source::Node grouped_below(const source::Node& node, int level) {
    const bool loose = node.kind == Kind::Choice || (node.kind == Kind::Binary && precedence(node.text) < level);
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
        return value.assigns() || bitwise ? value : grouped_below(value, precedence("<<"));
    }
    const std::string sign = assignment.text.substr(0, assignment.text.size() - 1);
    return {Kind::Binary, sign, {place, grouped_below(value, precedence(sign) + (sign == "+" ? 0 : 1))}};
}

class Writer {
public:
    Writer(const Segment& segment, const source::Constants& constants, const LaunchShape& shape, u64 thread)
        : segment_(segment), common_{shape, place_of(thread, shape), constants, {}, segment.accesses} {
        for (std::size_t at = 0; at < segment.clauses.size(); ++at) {
            for_each_node(*segment.clauses[at], [&](const source::Node& node) {
                if (node.assigns() && node.parts[0].kind == Kind::Name) writers_[node.parts[0].text].push_back(at);
            });
        }
        for (std::size_t at = 0; at < segment.clauses.size(); ++at) survey(at);
        pair_shuffles();
    }

    std::vector<Explanation> write() {
        std::vector<Explanation> lines;
        std::optional<Explanation> check;
        for (std::size_t at = 0; at < segment_.clauses.size(); ++at) {
            Explanation line = explain_clause(at);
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
    /// A variable's value where a clause starts is known if all that change it come before, or none does.
    KnownValues known_at(std::size_t at) const {
        KnownValues known = common_;
        if (!shuffles_.empty()) known.shuffles = shuffles_[at];
        const source::Clause& clause = *segment_.clauses[at];
        for (const source::Token& token : clause.tokens) {
            if (token.kind != source::Token::Kind::Name) continue;
            const VariableValue* before = find_variable(segment_.before, token.text);
            const VariableValue* after = find_variable(segment_.after, token.text);
            const auto writers = writers_.find(token.text);
            if (before == nullptr && after == nullptr) continue;
            const VariableValue* value = nullptr;
            if (writers == writers_.end()) {
                // One that changed all the same was changed by a macro, or through a reference.
                if (before == nullptr || after == nullptr || *before == *after)
                    value = before != nullptr ? before : after;
            } else if (writers->second.back() < at) {
                value = after;
            } else if (writers->second.front() >= at && !changes_midway(clause, token.text)) {
                value = before;
            }
            known.variables[std::string(token.text)] = value != nullptr ? *value : VariableValue{};
        }
        return known;
    }

    static bool changes_midway(const source::Clause& clause, std::string_view name) {
        bool found = false;
        for_each_node(clause, [&](const source::Node& node) {
            const bool inner =
                &node != &*clause.expression || clause.kind != source::Clause::Kind::Action || clause.declares;
            found = found || (inner && node.assigns() && node.parts[0].is(Kind::Name, name));
        });
        return found;
    }

    /// Notes which arrays a clause reaches into, and which it stores to.
    void survey(std::size_t at) {
        const KnownValues known = known_at(at);
        std::set<std::string>& arrays = arrays_.emplace_back();
        for_each_node(*segment_.clauses[at], [&](const source::Node& node) {
            if (node.kind == Kind::Name) {
                const std::string array = target_of(node, known).array;
                arrays.insert(array);
                ++common_.mentions[array];
            }
            if (const auto array = stored_array(node, known)) stores_[*array].push_back(&node);
        });
    }

    /// Gives each call of a shuffle its result, if there are as many of one as of the other.
    void pair_shuffles() {
        std::vector<std::map<std::size_t, Shuffled>> paired(segment_.clauses.size());
        std::size_t calls = 0;
        // A call comes after its arguments.
        const auto visit = [&](const auto& self, const source::Node& node, std::size_t at) -> void {
            for (const source::Node& part : node.parts) self(self, part, at);
            if (is_shuffle(node) && calls++ < segment_.shuffles.size())
                paired[at][node.at] = segment_.shuffles[calls - 1];
        };
        for (std::size_t at = 0; at < paired.size(); ++at) {
            if (const auto& expression = segment_.clauses[at]->expression) visit(visit, *expression, at);
        }
        if (calls == segment_.shuffles.size()) shuffles_ = std::move(paired);
    }

    static std::optional<std::string> stored_array(const source::Node& node, const KnownValues& known) {
        const source::Node* root = node.assigns() ? root_of(node.parts[0]) : nullptr;
        if (root == nullptr || (root == node.parts.data() && known.variables.contains(root->text))) return {};
        return target_of(*root, known).array;
    }

    bool went_outside(std::size_t at) const {
        return std::ranges::any_of(segment_.accesses, [&](const Access& access) {
            return access.out_of_bounds && (arrays_[at].contains(access.array) || segment_.clauses.size() == 1);
        });
    }

    /// The store of an assignment, if stores and assignments pair off.
    const Access* store_of(const source::Node& assignment, const std::string& array) const {
        std::vector<const Access*> writes;
        for (const Access& access : segment_.accesses) {
            if (access.array == array && access.operation == Operation::Write) writes.push_back(&access);
        }
        const auto stores = stores_.find(array);
        if (stores == stores_.end() || stores->second.size() != writes.size()) return nullptr;
        const auto place = std::ranges::find(stores->second, &assignment);
        return place == stores->second.end() ? nullptr : writes[place - stores->second.begin()];
    }

    std::optional<std::string> result_of(std::size_t at, const KnownValues& known) const {
        const source::Clause& clause = *segment_.clauses[at];
        const source::Node& assignment = *clause.expression;
        const source::Node& place = assignment.parts[0];
        if (went_outside(at) || clause.declares_reference) return std::nullopt;
        if (const auto array = stored_array(assignment, known)) {
            const Access* store = store_of(assignment, *array);
            const bool whole = store != nullptr && (place.kind != Kind::Member || !store->value.starts_with('{'));
            return whole && !store->value.empty() ? std::optional(store->value) : std::nullopt;
        }
        const VariableValue* after = place.kind == Kind::Name ? find_variable(segment_.after, place.text) : nullptr;
        if (after == nullptr || !after->text || writers_.at(place.text).back() != at) return std::nullopt;
        if (after->is_number || number_in(*after->text))
            return after->text->starts_with("0x") ? std::nullopt : after->text;
        // A reference reads as the pointer that it is underneath, and assigning through it leaves that alone.
        const VariableValue* before = find_variable(segment_.before, place.text);
        return clause.declares || (before != nullptr && *before != *after) ? after->text : std::nullopt;
    }

    void write_assignment(std::size_t at, const KnownValues& known, std::vector<Piece>& pieces) const {
        const source::Node& assignment = *segment_.clauses[at]->expression;
        const source::Node value = stored_by(assignment);
        const std::optional<std::string> result = result_of(at, known);
        const std::optional<Number> number = result ? number_in(*result) : std::nullopt;
        const Agreement agreement = number ? check_value(value, *number, known.lookup()) : Agreement::Agrees;
        if (agreement == Agreement::Differs) return print(assignment, nullptr, pieces);

        Explanation right;
        print(value, &known, right.pieces);
        print_place(assignment.parts[0], &known, pieces);
        append(pieces, " = ");
        // A value that came from an absent lane is undefined, whatever the simulator made of it.
        const bool undefined = std::ranges::any_of(
            known.shuffles, [](const auto& call) { return call.second.source == Shuffled::Source::Absent; });
        const bool only_shuffled = result && is_shuffle(value) && right.pieces.front().text == *result + ' ';
        const bool needs_no_result = !result || right.text() == *result || undefined || only_shuffled ||
                                     (value.kind == Kind::Binary && value.assigns()) ||
                                     (!number && (value.kind == Kind::List || value.kind == Kind::Group));
        if (!needs_no_result && agreement == Agreement::Agrees && number_in(right.text()))
            return append(pieces, *result);
        for (const Piece& piece : right.pieces) append(pieces, piece.text, piece.role);
        if (needs_no_result) return;
        if (agreement == Agreement::Agrees) append(pieces, " = ");
        if (agreement == Agreement::Converted) append(pieces, ", stored as ", Role::Remark);
        append(pieces, *result);
    }

    Explanation explain_clause(std::size_t at) const {
        const source::Clause& clause = *segment_.clauses[at];
        const KnownValues known = known_at(at);
        Explanation line{.line = clause.line()};
        if (clause.kind == source::Clause::Kind::Check) {
            line.condition = segment_.condition;
            if (!line.condition) return line;  // the compiler decided it
            if (!clause.expression) return {line.line, {{"the condition", Role::Remark}}, line.condition};
            const Agreement agreement = check_outcome(*clause.expression, *line.condition, known.lookup());
            print(*clause.expression, agreement == Agreement::Differs ? nullptr : &known, line.pieces);
            if (agreement == Agreement::Converted) append(line.pieces, " (as unsigned)", Role::Remark);
        } else if (!clause.keyword.empty()) {
            append(line.pieces, clause.keyword);
            if (!clause.expression) return line;
            append(line.pieces, " ");
            print(*clause.expression, &known, line.pieces);
        } else if (clause.expression && clause.expression->assigns()) {
            write_assignment(at, known, line.pieces);
        } else if (clause.expression) {
            print(*clause.expression, &known, line.pieces);
        }
        return line;
    }

    void add_facts(std::vector<Explanation>& lines) const {
        const u32 line = segment_.clauses.empty() ? segment_.tokens.front().line : segment_.clauses.back()->line();
        for (const Shuffled& shuffled : segment_.shuffles) {
            if (!shuffles_.empty()) break;  // the clauses show them
            lines.push_back({line, {{"a shuffle gives ", Role::Remark}}});
            print_shuffled(shuffled, "", false, lines.back().pieces);
        }
        for (const VariableValue& variable : segment_.after) {
            const VariableValue* before = find_variable(segment_.before, variable.name);
            const bool named = source::mentions(segment_.tokens, {variable.name});
            if (!variable.is_number || !variable.text || !named || writers_.contains(variable.name) ||
                before == nullptr || *before == variable || find_variable(segment_.after, variable.name) != &variable) {
                continue;
            }
            lines.push_back({line, {{variable.name + " = " + *variable.text}}});
        }
        const bool outside_shown = std::ranges::any_of(lines, &Explanation::out_of_bounds) ||
                                   (segment_.condition && went_outside(segment_.clauses.size() - 1));
        for (const Access& access : segment_.accesses) {
            const bool unshown_store = access.operation == Operation::Write && !access.out_of_bounds && stores_.empty();
            if (access.array.empty() || (!unshown_store && (!access.out_of_bounds || outside_shown))) continue;
            std::string text = fmt::format("{}[{}]", access.array, access.index);
            if (unshown_store && !access.value.empty()) text += " = " + access.value;
            lines.push_back({.line = line, .pieces = {{text}}, .out_of_bounds = access.out_of_bounds});
        }
    }

    const Segment& segment_;
    KnownValues common_;
    std::map<std::string, std::vector<std::size_t>, std::less<>> writers_;  ///< by variable: the clauses that assign it
    std::map<std::string, std::vector<const source::Node*>> stores_;        ///< by array: the assignments to it
    std::vector<std::set<std::string>> arrays_;                             ///< for each clause
    std::vector<std::map<std::size_t, Shuffled>> shuffles_;  ///< for each clause; empty if they do not pair off
};

}  // namespace

std::vector<Explanation> explain_segment(const Segment& segment, const source::Constants& constants,
                                         const LaunchShape& shape, u64 thread) {
    return Writer(segment, constants, shape, thread).write();
}

}  // namespace gridlens::explain
