#include "gpu/explain/substitute.h"

#include <fmt/format.h>

#include <set>

namespace gridlens::explain {
namespace {

using Kind = source::Node::Kind;

/// "2.0f" as "2.0".
std::string without_suffix(std::string_view number) {
    const bool hex = number.starts_with("0x") || number.starts_with("0X");
    return std::string(number.substr(0, number.find_last_not_of(hex ? "uUlL" : "uUlLfF") + 1));
}

std::optional<Piece> built_in(const source::Node& node, const KnownValues& known) {
    if (node.kind != Kind::Member || node.parts[0].kind != Kind::Name) return std::nullopt;
    const std::string& name = node.parts[0].text;
    if (!source::is_one_of(node.text, {".x", ".y", ".z"}) || known.variables.contains(name)) return std::nullopt;
    const int axis = node.text[1] - 'x';
    if (name == "threadIdx") return Piece{std::to_string(known.place.thread[axis]), Role::ThreadIdx};
    if (name == "blockIdx") return Piece{std::to_string(known.place.block[axis]), Role::BlockIdx};
    if (name == "blockDim") return Piece{std::to_string(known.shape.block[axis]), Role::BlockDim};
    if (name == "gridDim") return Piece{std::to_string(known.shape.grid[axis]), Role::GridDim};
    return std::nullopt;
}

/// What to show in place of a name or a built-in's member.
std::optional<Piece> value_of(const source::Node& node, const KnownValues& known) {
    if (node.kind != Kind::Name) return built_in(node, known);
    if (const auto found = known.variables.find(node.text); found != known.variables.end()) {
        const auto& text = found->second.text;
        return text && (found->second.is_number || text == "true" || text == "false") ? std::optional(Piece{*text})
                                                                                      : std::nullopt;
    }
    const auto constant = known.constants.find(node.text);
    return constant == known.constants.end() ? std::nullopt : std::optional(Piece{without_suffix(constant->second)});
}

/// The subscript of `name[...]` as one number, where the trace shows that the thread went there.
std::optional<i64> reached_index(const source::Node& node, const KnownValues& known) {
    if (node.kind != Kind::Index || node.parts[0].kind != Kind::Name) return std::nullopt;
    const PointerTarget target = target_of(node.parts[0], known);
    std::set<i64> reached;
    for (const Access& access : known.accesses) {
        if (access.array == target.array) reached.insert(access.index - target.offset);
    }
    if (const auto index = whole_value(node.parts[1], known.lookup())) {
        return reached.contains(*index) ? index : std::nullopt;
    }
    // A subscript with a macro or a call in it. A local pointer may count in another type than the array does.
    const auto pointer = known.variables.find(node.parts[0].text);
    const bool own_type =
        pointer == known.variables.end() || pointer->second.is_parameter || pointer->first == target.array;
    const auto mentions = known.mentions.find(target.array);
    const bool alone = mentions != known.mentions.end() && mentions->second == 1;
    return own_type && alone && reached.size() == 1 ? std::optional(*reached.begin()) : std::nullopt;
}

std::optional<Number> loaded_value(const source::Node& node, const KnownValues& known) {
    const std::optional<i64> index = reached_index(node, known);
    if (!index) return std::nullopt;
    const PointerTarget target = target_of(node.parts[0], known);
    std::set<std::string> values;
    for (const Access& access : known.accesses) {
        if (access.operation != Operation::Read || access.array != target.array) continue;
        if (access.index - target.offset == *index) values.insert(access.value);
    }
    return values.size() == 1 ? number_in(*values.begin()) : std::nullopt;
}

const Shuffled* shuffled_by(const source::Node& node, const KnownValues& known) {
    const auto found = is_shuffle(node) ? known.shuffles.find(node.at) : known.shuffles.end();
    return found == known.shuffles.end() ? nullptr : &found->second;
}

std::string source_text(const Shuffled& shuffled, std::string_view name) {
    const std::string_view what = name.empty() ? "value" : name;
    switch (shuffled.source) {
        case Shuffled::Source::OutOfRange: return fmt::format("no such lane, so its own {}", what);
        case Shuffled::Source::Absent: return fmt::format("lane {} takes no part", shuffled.lane);
        case Shuffled::Source::Present: break;
    }
    return name.empty() ? fmt::format("from lane {}", shuffled.lane)
                        : fmt::format("{} of lane {}", name, shuffled.lane);
}

struct Printer {
    const KnownValues* known;
    std::vector<Piece>& pieces;

    void text(std::string_view text) const { append(pieces, text); }

    /// `after_sign`: it directly follows an arithmetic sign, where a negative value needs parentheses.
    void value(const source::Node& node, bool after_sign = false) const {
        if (const auto piece = known != nullptr ? value_of(node, *known) : std::nullopt) {
            const bool encloses = after_sign && piece->text.starts_with('-');
            return append(pieces, encloses ? "(" + piece->text + ")" : piece->text, piece->role);
        }
        if (const Shuffled* shuffled = known != nullptr ? shuffled_by(node, *known) : nullptr)
            return shuffle(node, *shuffled, after_sign);
        switch (node.kind) {
            case Kind::Number: return text(without_suffix(node.text));
            case Kind::Binary: return binary(node, after_sign);
            case Kind::Choice:
                value(node.parts[0]);
                enclosed(" ? ", std::span(node.parts).subspan(1, 1), " : ");
                return value(node.parts[2]);
            case Kind::Prefix:
                if (node.text == "*") return place(node);
                if (node.text == "-" && after_sign) return enclosed("(", std::span(&node, 1), ")");
                text(node.text);
                return node.assigns() || node.text == "&" ? place(node.parts[0]) : value(node.parts[0], true);
            case Kind::Postfix: place(node.parts[0]); return text(node.text);
            case Kind::Cast: text("(" + node.text + ")"); return value(node.parts[0], true);
            case Kind::Call: place(node.parts[0]); return enclosed("(", std::span(node.parts).subspan(1), ")");
            case Kind::Group: return enclosed("(", node.parts, ")");
            case Kind::List: return enclosed("{", node.parts, "}");
            default: return place(node);
        }
    }

    void shuffle(const source::Node& call, const Shuffled& shuffled, bool after_sign) const {
        // The value comes after the mask, where there is one.
        const std::size_t place = call.parts[0].text.ends_with("_sync") ? 2 : 1;
        const bool named = place < call.parts.size() && call.parts[place].kind == Kind::Name;
        print_shuffled(shuffled, named ? call.parts[place].text : "", after_sign, pieces);
    }

    void binary(const source::Node& node, bool after_sign) const {
        if (node.assigns()) place(node.parts[0]);
        if (!node.assigns()) value(node.parts[0], after_sign);
        const std::string& sign = node.text;
        text(sign == "*"    ? " × "
             : sign == "&&" ? " and "
             : sign == "||" ? " or "
             : sign == ","  ? ", "
                            : " " + sign + " ");
        value(node.parts[1], source::precedence(sign) >= source::precedence("<<"));
    }

    void enclosed(std::string_view open, std::span<const source::Node> nodes, std::string_view close) const {
        text(open);
        for (const source::Node& node : nodes) {
            if (&node != nodes.data()) text(", ");
            value(node);
        }
        text(close);
    }

    /// `is_row`: a further subscript follows, so this one is no flat index.
    void place(const source::Node& node, bool is_row = false) const {
        if (node.kind == Kind::Name || node.kind == Kind::Verbatim) return text(node.text);
        if (node.kind == Kind::Member) {
            place(node.parts[0]);
            return text(node.text);
        }
        if (node.is(Kind::Prefix, "*")) {
            text("*");
            return place(node.parts[0]);
        }
        if (node.kind != Kind::Index) return value(node);
        place(node.parts[0], true);
        const auto index = known != nullptr && !is_row ? reached_index(node, *known) : std::nullopt;
        // A lone threadIdx.x is already one number, and keeps its colour.
        if (index && !built_in(node.parts[1], *known)) return text("[" + std::to_string(*index) + "]");
        enclosed("[", std::span(node.parts).subspan(1), "]");
    }
};

}  // namespace

Lookup KnownValues::lookup() const {
    return [this](const source::Node& node) {
        if (const Shuffled* shuffled = shuffled_by(node, *this))
            return shuffled->value.empty() ? std::nullopt : number_in(shuffled->value);
        const auto piece = value_of(node, *this);
        return piece ? number_in(piece->text) : loaded_value(node, *this);
    };
}

bool is_shuffle(const source::Node& node) {
    if (node.kind != Kind::Call) return false;
    const source::Node& callee = node.parts[0];
    if (callee.kind == Kind::Member)
        return source::is_one_of(callee.text, {".shfl", ".shfl_up", ".shfl_down", ".shfl_xor"});
    return callee.kind == Kind::Name && callee.text.starts_with("__shfl");
}

void print_shuffled(const Shuffled& shuffled, std::string_view name, bool after_sign, std::vector<Piece>& pieces) {
    const std::string& value = shuffled.value;
    if (shuffled.source == Shuffled::Source::Absent) {
        append(pieces, "? ");
    } else if (value.empty()) {
        append(pieces, "a value ", Role::Remark);
    } else {
        append(pieces, after_sign && value.starts_with('-') ? "(" + value + ") " : value + " ");
    }
    append(pieces, "(" + source_text(shuffled, name) + ")", Role::Remark);
}

const source::Node* root_of(const source::Node& node) {
    if (node.kind == Kind::Name) return &node;
    const bool leads_on = node.kind == Kind::Index || node.kind == Kind::Member || node.kind == Kind::Group ||
                          node.is(Kind::Prefix, "*") || node.is(Kind::Binary, "+") || node.is(Kind::Binary, "-");
    return leads_on ? root_of(node.parts[0]) : nullptr;
}

PointerTarget target_of(const source::Node& name, const KnownValues& known) {
    const auto found = known.variables.find(name.text);
    if (found == known.variables.end()) return {name.text};
    const VariableValue& variable = found->second;
    // A pointer whose value is unknown leads nowhere, though it may share a buffer's name.
    if (!variable.text || variable.is_number || variable.text->starts_with('{')) return {"?" + name.text};
    const std::string& text = *variable.text;
    const std::size_t open = text.find('[');
    if (!text.starts_with('&') || open == std::string::npos || !text.ends_with(']')) return {text};
    const auto offset = number_in(std::string_view(text).substr(open + 1, text.size() - open - 2));
    return offset ? PointerTarget{text.substr(1, open - 1), static_cast<i64>(*offset)} : PointerTarget{text};
}

void print(const source::Node& node, const KnownValues* known, std::vector<Piece>& pieces) {
    Printer{known, pieces}.value(node);
}

void print_place(const source::Node& node, const KnownValues* known, std::vector<Piece>& pieces) {
    Printer{known, pieces}.place(node);
}

void append(std::vector<Piece>& pieces, std::string_view text, Role role) {
    if (pieces.empty() || pieces.back().role != role) pieces.push_back({"", role});
    pieces.back().text += text;
}

}  // namespace gridlens::explain
