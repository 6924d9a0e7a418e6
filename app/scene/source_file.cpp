#include "app/scene/source_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "gpu/base/text.h"

namespace gridlens::scene {

SourceFile::SourceFile(std::string file_name, std::string text, std::size_t& next_branch)
    : name(std::move(file_name)), first_branch(next_branch++), text_(std::move(text)) {
    tokens = source::all_tokens(text_);
    std::erase_if(tokens, [](const source::Token& token) { return token.kind == source::Token::Kind::Comment; });
    for (const source::Directive& directive : source::directives_in(text_)) {
        std::size_t begin = states.size();
        while (tokens[begin].directive == 0) ++begin;
        directives.push_back({directive, begin, begin + directive.tokens.size()});
        states.resize(directives.back().end, {.branch = next_branch - 1});
        if (directive.is_conditional()) ++next_branch;
    }
    states.resize(tokens.size(), {.branch = next_branch - 1});
}

std::string SourceFile::path_of(const Directive& include) const {
    return (std::filesystem::path(name).parent_path() / include.argument()).lexically_normal();
}

bool SourceFile::leaves_folder(const Directive& directive) const {
    return directive.word() == "include" &&
           (path_of(directive).starts_with('/') || path_of(directive).starts_with("../"));
}

std::string SourceFile::probed_text(std::string_view prefix) const {
    std::size_t branch = first_branch, copied = 0;
    std::string text = fmt::format("#define {}{}\n", prefix, branch);
    for (const Directive& directive : directives) {
        if (!directive.is_conditional()) continue;
        const std::size_t end = directive.tokens.back().end_in(text_);
        text += fmt::format("{}\n#define {}{}\n", text_.substr(copied, end - copied), prefix, ++branch);
        copied = end;
    }
    return text + text_.substr(copied) + '\n';
}

std::string SourceFile::kept_gap(std::size_t token, const std::set<u32>& shown) const {
    const std::size_t start = token == 0 ? 0 : tokens[token - 1].end_in(text_);
    const std::size_t end = token < tokens.size() ? tokens[token].offset_in(text_) : text_.size();
    const std::string_view gap = std::string_view(text_).substr(start, end - start);
    const std::vector<std::string> parts = split(std::string(gap) + '\n', '\n');
    const u32 first = token == 0 ? 1 : tokens[token - 1].last_line();
    const bool in_directive = token > 0 && token < tokens.size() && tokens[token].directive != 0 &&
                              tokens[token].directive == tokens[token - 1].directive;
    // Half of a block comment would not compile.
    bool keeps_comments = !in_directive || states[token].is_kept;
    for (u32 part = 0; part < parts.size() && gap.find("/*") != std::string_view::npos; ++part)
        keeps_comments &= trimmed(parts[part]).empty() || shown.contains(first + part);
    std::string text;
    for (u32 part = 0; part < parts.size(); ++part) {
        const bool is_last = part + 1 == parts.size();
        if (trimmed(parts[part]).empty() || (keeps_comments && shown.contains(first + part))) {
            text += parts[part];
        } else {
            text += in_directive && states[token].is_kept && !is_last ? " \\" : " ";
        }
        if (!is_last) text += '\n';
    }
    return text;
}

std::string SourceFile::kept_text(const std::set<u32>& shown) const {
    std::string text;
    std::map<std::size_t, u32> untaken;  // the first line that is left out of each such branch
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const TokenState& state = states[at];
        const std::string_view token = tokens[at].text;
        text += kept_gap(at, shown);
        text += state.is_kept ? std::string(token) : std::string(std::ranges::count(token, '\n'), '\n');
        if (!state.is_kept && !state.is_taken) untaken.try_emplace(state.branch, tokens[at].line);
    }
    std::vector<std::string> lines = split(text + kept_gap(tokens.size(), shown), '\n');
    const std::vector<std::string> whole = split(text_, '\n');
    lines.resize(whole.size());
    for (u32 at = 0; at < lines.size(); ++at) {
        if (!trimmed(lines[at]).empty()) continue;
        const bool follows_gap = at > 0 && lines[at - 1] == left_out_line;
        if (!trimmed(whole[at]).empty() || follows_gap) lines[at] = left_out_line;
    }
    for (const auto& [branch, line] : untaken) {
        if (lines[line - 1] == left_out_line) lines[line - 1] = "#error This branch was left out of the figure.";
    }
    while (!lines.empty() && lines.back() == left_out_line) lines.pop_back();
    text.clear();
    for (const std::string& line : lines) text += line + '\n';
    return text;
}

}  // namespace gridlens::scene
