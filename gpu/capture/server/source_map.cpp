#include "gpu/capture/server/source_map.h"

#include <algorithm>

#include "gpu/capture/server/library_calls.h"
#include "gpu/source/tokens.h"

namespace gridlens::capture {
namespace {

/// The tokens after the function's name. There are none if the line has two calls, since either may be meant.
std::vector<source::Token> tokens_after(std::string_view line, std::string_view function) {
    const std::vector<source::Token> tokens = source::code_tokens(line);
    const auto name = std::ranges::find_if(tokens, [function](const source::Token& token) {
        return token.kind == source::Token::Kind::Name && token.text.find(function) != std::string_view::npos;
    });
    if (name == tokens.end() || source::mentions({name + 1, tokens.end()}, {function})) return {};
    return {name + 1, tokens.end()};
}

}  // namespace

SourceMap::SourceMap(const compile::Executable& executable) : executable_(executable), lines_(executable.path()) {
    for (const compile::SourceFile& source : executable.project().sources) files_.push_back({source.name, source.text});
}

std::optional<u32> SourceMap::file_of(const std::string& path) {
    const auto [known, fresh] = numbers_.try_emplace(path);
    if (!fresh) return known->second;
    if (const auto source = executable_.users_file(path)) {
        const TextFile file = {source->name, source->text};
        known->second = static_cast<u32>(std::ranges::find(files_, file) - files_.begin());
        if (known->second == files_.size()) files_.push_back(file);
    }
    return known->second;
}

const SourceMap::Place& SourceMap::place_of(u64 address) {
    const auto [known, fresh] = places_.try_emplace(address);
    Place& place = known->second;
    if (!fresh) return place;
    for (const LineTable::Row& row : lines_.find_with_inlined_calls(address)) {
        if (row.line == 0) continue;
        const std::string& path = lines_.file_name(row.file);
        if (const auto file = file_of(path)) {
            place.users = {*file, row.line};
            break;
        }
        if (std::string name = library_function(path, lines_.function_name(row.function)); !name.empty())
            place.library = std::move(name);
    }
    return place;
}

FileLine SourceMap::line_of(const Callers& callers) {
    for (const u64 address : callers) {
        if (const FileLine where = place_of(address).users; where.line != 0) return where;
    }
    return {};
}

std::string SourceMap::library_of(const Callers& callers) {
    std::string library;
    for (const u64 address : callers) {
        const Place& place = place_of(address);
        if (!place.library.empty()) library = place.library;
        if (place.users.line != 0) break;
    }
    return library;
}

std::string allocated_name(std::string_view line, std::string_view function) {
    // Without an &, the name is only that of a wrapper's parameter.
    std::optional<std::string> name;
    for (const source::Token& token : tokens_after(line, function)) {
        if (token.text == ",") break;
        if (name && token.text != "(" && token.text != ")") *name += token.text;
        if (token.text == "&") name = "";
    }
    return name.value_or("");
}

std::string argument_name(std::string_view line, std::string_view function, std::size_t wanted) {
    const std::vector<source::Token> tokens = tokens_after(line, function);
    if (source::text_at(tokens, 0) != "(") return {};
    const std::vector<source::Tokens> arguments = source::split_outside(source::inside(tokens, 0), ",");
    if (wanted >= arguments.size()) return {};
    const source::Tokens argument = arguments[wanted];
    std::size_t at = 0;
    while (at < argument.size() && !source::is_name_at(argument, at)) at = source::past(argument, at);
    const std::string_view name = source::text_at(argument, at);
    return std::string(name.ends_with("_cast") || name.starts_with("cudaMemcpy") ? "" : name);
}

}  // namespace gridlens::capture
