#include "app/guess/host_launch.h"

#include <algorithm>
#include <numeric>

#include "app/guess/host_values.h"
#include "app/guess/names.h"
#include "app/guess/source.h"
#include "gpu/base/text.h"
#include "gpu/source/rewrite.h"

namespace gridlens::guess {
namespace {

using source::text_at;
using source::Tokens;

/// `name<template arguments><<<sizes>>>(arguments)`, or only `name<template arguments>`.
struct Mention {
    std::size_t place = 0;
    std::vector<Tokens> template_arguments, sizes, arguments;
};

std::vector<Mention> mentions_of(std::string_view kernel, Tokens tokens) {
    std::vector<Mention> found;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at].text != kernel) continue;
        Mention mention = {at};
        const Tokens rest = tokens.first(source::find_outside(tokens, ";", at)).subspan(at + 1);
        const auto pair_from = [&](std::size_t from, std::string_view first, std::string_view second) {
            while (from < rest.size() && (rest[from].text != first || text_at(rest, from + 1) != second))
                from = source::past(rest, from);
            return from;
        };
        const std::size_t open = pair_from(0, "<<", "<"), close = pair_from(open, ">>", ">");
        const bool templated = text_at(rest, 0) == "<", launches = close < rest.size() && (templated || open == 0);
        const std::size_t end = launches ? open : source::past_template(rest, 0);
        if (templated && end > 2) mention.template_arguments = source::split_outside(rest.subspan(1, end - 2), ",");
        if (launches) {
            mention.sizes = source::split_outside(rest.subspan(open + 2, close - open - 2), ",");
            mention.arguments = source::split_outside(source::inside(rest, close + 2), ",");
        }
        if (mention.sizes.size() >= 2 || !mention.template_arguments.empty()) found.push_back(std::move(mention));
    }
    std::ranges::stable_partition(found, [](const Mention& mention) { return mention.sizes.size() >= 2; });
    return found;
}

std::vector<std::string> spelled_arguments(const Mention& mention, HostValues& values) {
    std::vector<std::string> arguments;
    for (const Tokens argument : mention.template_arguments) {
        const std::optional<i64> number = values.value_of(argument).number();
        arguments.push_back(number ? std::to_string(*number) : std::string(source::text_of(argument)));
    }
    return arguments;
}

/// Whether `key` has `part` in it, and not only the start of a longer name.
bool key_has(const std::string& key, const std::string& part) {
    for (std::size_t at = 0; (at = key.find(part, at)) != std::string::npos; ++at) {
        if (!source::is_name_character(key[at + part.size()])) return true;
    }
    return false;
}

/// A constant that sizes the block, or by which the host divides another argument, is a tile's side. The kernel may
/// rely on how such constants relate to each other, so they stay as they are.
void fix_tile_sides(HostLaunch& launch, const Mention& mention, std::span<const std::string> integers,
                    HostValues& values) {
    if (std::ssize(integers) - std::ranges::count(integers, "") < 2) return;
    std::string uses;
    for (int axis = 0; axis < 3; ++axis) uses += '/' + values.value_of(mention.sizes[1], axis).key + ' ';
    for (const Tokens argument : mention.arguments) uses += values.value_of(argument).key + ' ';
    for (std::size_t i = 0; i < integers.size(); ++i) {
        const HostValue value = values.value_of(mention.arguments[i]);
        const bool side = key_has(uses, '/' + value.key) || key_has(uses, "/real" + value.key);
        if (!integers[i].empty() && side && value.number() > 0 && value.key.starts_with('@'))
            launch.derived[integers[i]] = value.text;
    }
}

/// Where the host passes `part = whole / count`, the whole must be a multiple of the count. So the part gets the
/// slider, and the whole follows it. `keys` has the key of each integer so far.
bool turn_quotient(HostLaunch& launch, const std::string& part, const HostValue& value,
                   const std::map<std::string, std::string>& keys, HostValues& values) {
    const std::vector<std::string> words = split(value.text, ' ');
    if (words.size() != 3 || words[1] != "/" || words[0] == words[2] || !keys.contains(words[0]) ||
        !keys.contains(words[2]))
        return false;
    const std::string product = part + " * " + words[2], enclosed = '(' + product + ')';
    for (auto& entry : launch.derived) entry.second = source::renamed(entry.second, {{words[0], enclosed}});
    launch.derived[words[0]] = product;
    values.bind(keys.at(words[0]), enclosed);
    values.bind(value.key, part);
    return true;
}

/// Gives the host's values the names of the parameters that they are passed as. Plain values come first, so that
/// those which are worked out from them are formulas.
void bind_arguments(HostLaunch& launch, const Mention& mention, std::span<const std::string> integers,
                    HostValues& values) {
    std::map<std::string, std::string> keys;
    for (const bool compound : {false, true}) {
        for (std::size_t i = 0; i < integers.size(); ++i) {
            const std::string& name = integers[i];
            const HostValue value = name.empty() ? HostValue() : values.value_of(mention.arguments[i]);
            if (value.key.empty() || value.compound != compound || launch.derived.contains(name)) continue;
            const bool follows = !value.text.empty() && !value.number();
            if (value.number() > 0) launch.values[name] = *value.number();
            if (values.is_bound(value.key) && !sounds_like_pitch(name)) {
                values.bind(value.key, "");  // sizes are never tied, so the host's value is not any one of them
            } else if (follows) {
                if (!turn_quotient(launch, name, value, keys, values)) launch.derived[name] = value.text;
            } else if (value.key.find('@') != std::string::npos) {
                values.bind(keys[name] = value.key, name);
            }
        }
    }
}

/// Reads the assertions before the launch, and the conditions around it.
void read_multiples(HostLaunch& launch, const Mention& mention, HostValues& values) {
    const Tokens tokens = values.tokens();
    std::vector<Tokens> conditions;
    for (const std::size_t brace : values.open_braces(mention.place)) {
        if (text_at(tokens, brace - 1) != ")") continue;
        std::ranges::copy(assertions_in(tokens.subspan(brace, mention.place - brace)), std::back_inserter(conditions));
        for (std::size_t at = brace; at > 0 && !source::is_one_of(tokens[at - 1].text, {";", "{", "}"}); --at) {
            if (tokens[at - 1].text == "if") conditions.push_back(source::inside(tokens, at));
        }
    }
    for (const Tokens condition : conditions) {
        for (const auto& [dividend, divisor] : divisibilities_in(condition)) {
            const std::string name = values.value_of(dividend).text;
            const i64 step = values.value_of(divisor).number().value_or(0);
            if (!source::is_name(name) || step < 2 || step > largest_multiple) continue;
            i64& multiple = launch.multiples.try_emplace(name, 1).first->second;
            multiple = std::lcm(multiple, step);
        }
    }
}

}  // namespace

std::optional<Dim3> constant_size(const SizeTexts& size) {
    Dim3 result;
    for (int axis = 0; axis < 3; ++axis) {
        const i64 value = whole_number(size.at(axis)).value_or(0);
        if (value < 1 || value > INT32_MAX) return std::nullopt;
        result[axis] = static_cast<u32>(value);
    }
    return result;
}

HostLaunch host_launch_of(std::string_view instance, std::span<const std::string> integers, std::string_view code) {
    HostValues values(code);
    const std::vector<std::string> wanted = template_arguments_of(instance);
    std::vector<Mention> mentions = mentions_of(bare_name(instance), values.tokens());
    std::erase_if(mentions, [&](const Mention& mention) {
        const std::vector<std::string> given = spelled_arguments(mention, values);
        for (std::size_t i = 0; i < std::min(given.size(), wanted.size()); ++i) {
            if (whole_number(given[i]) && whole_number(wanted[i]) && given[i] != wanted[i]) return true;
        }
        return mention.sizes.size() < 2;
    });
    const auto is_complete = [&](const Mention& mention) { return mention.arguments.size() == integers.size(); };
    std::ranges::stable_partition(mentions, is_complete);
    if (mentions.empty()) return {};

    const Mention& mention = mentions[0];
    HostLaunch launch = {values.tokens()[mention.place].line, is_complete(mention)};
    if (launch.complete) {
        fix_tile_sides(launch, mention, integers, values);
        bind_arguments(launch, mention, integers, values);
        read_multiples(launch, mention, values);
    }
    for (int axis = 0; axis < 3; ++axis) {
        const HostValue grid = values.value_of(mention.sizes[0], axis);
        launch.grid.at(axis) = grid.text;
        launch.grid_is_apart.at(axis) =
            launch.complete && grid.text.empty() && !grid.compound && key_has(grid.key, ".size");
        launch.block.at(axis) = values.value_of(mention.sizes[1], axis).text;
    }
    launch.shared = mention.sizes.size() > 2 ? values.value_of(mention.sizes[2]).text : "0";
    return launch;
}

std::vector<std::string> host_template_arguments(std::string_view kernel, std::string_view code) {
    HostValues values(code);
    for (const Mention& mention : mentions_of(kernel, values.tokens())) {
        if (!mention.template_arguments.empty()) return spelled_arguments(mention, values);
    }
    return {};
}

}  // namespace gridlens::guess
