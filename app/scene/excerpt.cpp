#include "app/scene/excerpt.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "gpu/base/text.h"

namespace gridlens::scene {
namespace {

using source::Declaration;
using source::NameSet;

constexpr std::string_view probe_macro = "GRIDLENS_TAKEN_", probe_variable = "gridlens_taken_";

/// A macro without a value, or with a reserved name, may be meant for a system header.
bool is_setting(const SourceFile::Directive& define) {
    return define.end == define.begin + 3 || define.argument().starts_with('_') || define.argument() == "NDEBUG";
}

}  // namespace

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

std::string SourceFile::probed_text(std::string_view prefix, Probe probe) const {
    std::size_t branch = first_branch, copied = 0;
    std::string text = fmt::format("#define {}{}\n", prefix, branch);
    for (const Directive& directive : directives) {
        const bool is_needed = source::is_one_of(directive.word(), {"define", "undef", "include"}) ||
                               (directive.word() == "pragma" && directive.argument() == "once");
        if (!directive.is_conditional() && (probe == Probe::WholeText || !is_needed)) continue;
        if (probe == Probe::Directives) copied = directive.tokens.front().offset_in(text_);
        const std::size_t end = directive.tokens.back().end_in(text_);
        text += text_.substr(copied, end - copied) + '\n';
        if (directive.is_conditional()) text += fmt::format("#define {}{}\n", prefix, ++branch);
        copied = end;
    }
    return probe == Probe::WholeText ? text + text_.substr(copied) + '\n' : text;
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
    return lines.empty() ? "" : fmt::format("{}\n", fmt::join(lines, "\n"));
}

Excerpt::Excerpt(const Sources& sources) {
    files_.emplace_back("", sources.code, branches_);
    for (const auto& [name, text] : sources.headers) files_.emplace_back(name, text, branches_);
}

std::optional<Sources> Excerpt::probed(Probe probe) const {
    if (branches_ == 1) return std::nullopt;
    Sources sources;
    for (const SourceFile& file : files_)
        (file.name.empty() ? sources.code : sources.headers[file.name]) = file.probed_text(probe_macro, probe);
    for (std::size_t branch = 0; branch < branches_; ++branch)
        sources.code +=
            fmt::format("#ifdef {0}{2}\n__device__ int {1}{2};\n#endif\n", probe_macro, probe_variable, branch);
    return sources;
}

SourceFile* Excerpt::included_file(const SourceFile& file, const SourceFile::Directive& include) {
    for (const std::string& name : {file.path_of(include), std::string(include.argument())}) {
        const auto found = std::ranges::find(files_, name, &SourceFile::name);
        if (found != files_.end() && !name.empty()) return &*found;
    }
    return nullptr;
}

std::vector<Excerpt::Item> Excerpt::items_of(SourceFile& file, const std::vector<bool>& taken, const NameSet& macros) {
    std::vector<source::Token> code;
    std::vector<std::size_t> places;
    for (std::size_t at = 0; at < file.tokens.size(); ++at) {
        SourceFile::TokenState& state = file.states[at];
        state.is_taken |= taken[state.branch];
        if (file.tokens[at].directive != 0 || !taken[state.branch]) continue;
        code.push_back(file.tokens[at]);
        places.push_back(at);
    }
    std::vector<Item> items;
    for (const Declaration& declaration : declarations_in(code)) {
        const auto first = places.begin() + (declaration.tokens.data() - code.data());
        items.push_back({.file = &file,
                         .tokens = {first, first + std::ssize(declaration.tokens)},
                         .defines = device_names(declaration.tokens, macros),
                         .needs = needed_names(declaration.tokens, macros),
                         .is_kept = declaration.is_structure});
    }
    const auto declarations = std::ssize(items);
    for (const SourceFile::Directive& directive : file.directives) {
        if (!directive.is_conditional() &&
            (!taken[file.states[directive.begin].branch] || file.leaves_folder(directive)))
            continue;
        // A pragma or an include inside a declaration goes with that declaration.
        const auto around = std::find_if(items.begin(), items.begin() + declarations, [&](const Item& item) {
            return item.tokens.front() < directive.begin && directive.begin < item.tokens.back();
        });
        const bool is_inner =
            around != items.begin() + declarations && (directive.word() == "pragma" || directive.word() == "include");
        Item& item = is_inner ? *around : items.emplace_back(Item{.file = &file});
        if (directive.word() == "define") item.defines = {directive.argument()};
        if (!is_inner) item.is_kept = directive.word() == "define" ? is_setting(directive) : directive.word() != "line";
        if (is_inner && directive.word() == "include") item.inserts.push_back(included_file(file, directive));
        for (std::size_t at = directive.begin; at < directive.end; ++at) {
            // The declaration's last token must stay last.
            item.tokens.insert(is_inner ? item.tokens.end() - 1 : item.tokens.end(), at);
            const bool names_file = directive.word() == "include" && !macros.contains(file.tokens[at].text);
            if (at > directive.begin + 1 && !names_file) item.needs.insert(file.tokens[at].text);
        }
    }
    return items;
}

void Excerpt::keep(const std::vector<std::string>& kernels, const ptx::Module* probed) {
    std::vector<bool> taken(branches_, true);
    for (std::size_t branch = 0; probed != nullptr && branch < branches_; ++branch) {
        const std::string name = fmt::format("{}{}", probe_variable, branch);
        taken[branch] = std::ranges::count(probed->variables, name, &ptx::Variable::name) > 0;
    }
    NameSet macros, needed;
    for (const SourceFile& file : files_) {
        for (const SourceFile::Directive& directive : file.directives) {
            if (directive.word() == "define" && taken[file.states[directive.begin].branch])
                macros.insert(directive.argument());
        }
    }
    std::vector<Item> items;
    for (SourceFile& file : files_) {
        if (!taken[file.first_branch]) continue;
        taken_files_.insert(&file);
        std::ranges::move(items_of(file, taken, macros), std::back_inserter(items));
    }
    for (const std::string& kernel : kernels) {
        for (const source::Token& token : source::code_tokens(kernel)) needed.insert(token.text);
    }
    std::set<const SourceFile*> inserted;
    const auto is_wanted = [&](const Item& item) {
        return item.is_kept || inserted.contains(item.file) ||
               std::ranges::any_of(item.defines, [&](std::string_view name) { return needed.contains(name); });
    };
    for (auto next = items.begin(), end = std::partition(next, items.end(), is_wanted); next != end;
         end = std::partition(next, items.end(), is_wanted)) {
        for (; next != end; ++next) {
            needed.merge(next->needs);
            inserted.insert(next->inserts.begin(), next->inserts.end());
            for (const std::size_t token : next->tokens) next->file->states[token].is_kept = true;
        }
    }
}

void Excerpt::keep_lines(const std::set<u32>& lines) {
    SourceFile& code = files_[0];
    for (std::size_t at = 0; at < code.tokens.size(); ++at)
        code.states[at].is_kept |= lines.contains(code.tokens[at].line);
    for (const SourceFile::Directive& directive : code.directives) {
        for (std::size_t at = directive.begin; at < directive.end && code.leaves_folder(directive); ++at)
            code.states[at].is_kept = false;
    }
}

std::set<u32> Excerpt::kept_lines() const {
    const SourceFile& code = files_[0];
    const std::vector<std::string> texts = split(code.text(), '\n');
    std::set<u32> lines;
    int depth = 0;
    for (std::size_t at = 0; at < code.tokens.size(); ++at) {
        const source::Token& token = code.tokens[at];
        if (!code.states[at].is_kept) continue;
        // The tokens of an #else or an #endif belong to the branch that they end, as the gap before them does.
        const u32 after_last = at == 0 ? 1 : code.tokens[at - 1].last_line() + 1;
        const bool is_inside = depth > 0 && code.states[at - 1].is_kept;
        u32 first = token.line;
        while (code.states[at].is_taken && first > after_last && (is_inside || !trimmed(texts.at(first - 2)).empty()))
            --first;
        for (u32 line = first; line <= token.last_line(); ++line) lines.insert(line);
        if (token.directive == 0) depth += token.text == "{" ? 1 : token.text == "}" ? -1 : 0;
    }
    return lines;
}

Sources Excerpt::text(const std::set<u32>& shown) const {
    Sources sources = {files_[0].kept_text(shown)};
    for (const SourceFile* file : taken_files_) {
        if (!file->name.empty()) sources.headers[file->name] = file->kept_text({});
    }
    return sources;
}

}  // namespace gridlens::scene
