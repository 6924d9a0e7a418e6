#include "gpu/compile/trimmer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/compile/build_folder.h"
#include "gpu/source/declarations.h"
#include "gpu/source/directives.h"
#include "gpu/source/rewrite.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

using source::NameSet;
using source::Tokens;

/// A header of the toolchain that other headers include, so that a kernel file often uses its names without it.
struct UsualHeader {
    std::string_view name;
    std::string_view signs;  ///< parts of nvcc's errors about those names, with spaces between
};

constexpr auto usual_headers = std::to_array<UsualHeader>({{"cstdint", "int8_t int16_t int32_t int64_t intptr_t"},
                                                           {"cfloat", "\"FLT_ \"DBL_"},
                                                           {"limits", "numeric_limits"},
                                                           {"type_traits", "\"is_ \"enable_if \"conditional"},
                                                           {"cuda_fp16.h", "half \"__h"},
                                                           {"cuda_bf16.h", "bfloat16"},
                                                           {"cuComplex.h", "Complex\" \"cuC"}});

bool says(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Whether nvcc would give this error for want of a declaration or a macro.
bool is_about_unknown_name(std::string_view error) {
    constexpr std::array signs = {"is undefined",    "namespace name",  "has no member",    "is not a template",
                                  "not a type name", "incomplete type", "no storage class", "explicit type is missing"};
    return std::ranges::any_of(signs, [error](std::string_view sign) { return says(error, sign); });
}

/// A top-level declaration in the source or in one of the user's headers.
struct Unit {
    std::string_view file;
    source::Declaration declaration;
    NameSet defines, needs;
    bool is_needed = false;  ///< by the kernels
};

/// The function's name; empty if the declaration defines no function.
std::string_view function_name(Tokens tokens) {
    const std::size_t open = source::find_outside(tokens, "(");
    const bool has_body = source::find_outside(tokens, "{", open) < tokens.size();
    return has_body && open < source::find_outside(tokens, "{") ? source::text_at(tokens, open - 1) : "";
}

/// A slip may have cost a kernel its `__global__`, so anything that reads a thread's index counts.
bool is_device_code(Tokens tokens, bool in_source) {
    return source::mentions(tokens, {"__global__"}) || source::text_at(tokens, 2).starts_with("gridlens_") ||
           (in_source && source::mentions(tokens, {"__device__", "__constant__", "threadIdx", "blockIdx"}));
}

/// Marks the units that the needed ones name, directly or through `macros`, which has the names in each macro's body.
void spread_need(std::vector<Unit>& units, const std::map<std::string_view, NameSet>& macros) {
    std::multimap<std::string_view, Unit*> definers;
    std::vector<std::string_view> pending;
    for (Unit& unit : units) {
        for (const std::string_view name : unit.defines) definers.emplace(name, &unit);
        if (unit.is_needed) pending.insert(pending.end(), unit.needs.begin(), unit.needs.end());
    }
    for (NameSet seen; !pending.empty();) {
        const std::string_view name = pending.back();
        pending.pop_back();
        if (!seen.insert(name).second) continue;
        if (const auto macro = macros.find(name); macro != macros.end())
            pending.insert(pending.end(), macro->second.begin(), macro->second.end());
        for (auto [each, end] = definers.equal_range(name); each != end; ++each) {
            each->second->is_needed = true;
            pending.insert(pending.end(), each->second->needs.begin(), each->second->needs.end());
        }
    }
}

/// The units point into `files`, and into `tokens`, which is filled.
std::vector<Unit> units_of(const std::map<std::string, std::string>& files, const std::string& source_name,
                           std::deque<std::vector<source::Token>>& tokens) {
    std::map<std::string_view, NameSet> macros;
    NameSet macro_names;
    for (const auto& [file, text] : files) {
        for (const source::Directive& line : source::directives_in(text)) {
            if (line.word() != "define") continue;
            macro_names.insert(line.argument());
            for (const source::Token& token : line.operands()) macros[line.argument()].insert(token.text);
        }
    }
    const auto makes_kernel = [&macros](std::string_view name) {
        return macros.contains(name) && macros.at(name).contains("__global__");
    };
    std::vector<Unit> units;
    for (const auto& [file, text] : files) {
        for (const source::Declaration& each : declarations_in(tokens.emplace_back(source::code_tokens(text)))) {
            Unit& unit = units.emplace_back(
                Unit{file, each, device_names(each.tokens, macro_names), needed_names(each.tokens, macro_names)});
            // A kernel that calls a host function is to hear of that function's own errors.
            if (const std::string_view name = function_name(each.tokens); !name.empty()) unit.defines.insert(name);
            unit.is_needed =
                is_device_code(each.tokens, file == source_name) || std::ranges::any_of(unit.needs, makes_kernel);
        }
    }
    spread_need(units, macros);
    return units;
}

}  // namespace

Trimmer::Texts Trimmer::texts() const {
    std::vector<fs::path> folders;
    folders.reserve(input_.include_folders.size());
    for (const fs::path& folder : input_.include_folders)
        folders.push_back(fs::absolute(folder.empty() ? "." : folder));
    Texts files = input_.headers;
    files[input_.name] = input_.text;
    std::string all;
    for (const auto& [name, text] : files) all += text + '\n';
    for (const auto& [path, text] : headers_of(all, folders)) {
        if (text) files[path] = *text;
    }
    for (const auto& [path, text] : input_.edited_headers) files[path] = text;
    return files;
}

void Trimmer::set_text(const std::string& file, std::string text) {
    (file == input_.name             ? input_.text
     : input_.headers.contains(file) ? input_.headers[file]
                                     : input_.edited_headers[file]) = std::move(text);
}

bool Trimmer::trim(const std::string& messages) {
    if (!input_.kernels_only) return false;
    std::vector<ErrorLine> errors, includers;
    for (const std::string& message : split(messages, '\n')) {
        const std::optional<ErrorLine> error = error_in(message), place = error ? error : includer_in(message);
        if (!place) continue;
        ErrorLine& added = (error ? errors : includers).emplace_back(*place);
        if (added.file != input_.name) added.file = fs::path(added.file).lexically_normal();
    }
    // The preprocessor stops at a missing header. If one of the toolkit's lacks it, the user's #include of that goes.
    if (!errors.empty() && errors.back().text.ends_with(": No such file or directory")) {
        includers.insert(includers.begin(), errors.back());
        return drop_include(includers, texts());
    }
    return drop_host_code(errors, texts()) || add_usual_headers(errors);
}

bool Trimmer::drop_include(const std::vector<ErrorLine>& places, const Texts& files) {
    const auto place = std::ranges::find_if(places, [&](const ErrorLine& each) { return files.contains(each.file); });
    if (place == places.end()) return false;
    const std::string& text = files.at(place->file);
    for (const source::Directive& line : source::directives_in(text)) {
        if (place->line < line.first_line || place->line > line.last_line || !line.word().starts_with("include"))
            continue;
        const std::string name(line.argument());
        omissions_.missing.insert(name);
        if (place->file == input_.name) omissions_.include_lines.insert(place->line);
        for (const fs::path& folder : input_.include_folders) missing_places_.insert(fs::absolute(folder / name));
        if (place->file.starts_with('/')) missing_places_.insert(fs::path(place->file).parent_path() / name);
        set_text(place->file, source::blanked(text, line.tokens));
        return true;
    }
    return false;
}

bool Trimmer::drop_host_code(const std::vector<ErrorLine>& errors, const Texts& files) {
    std::deque<std::vector<source::Token>> tokens;
    std::map<std::string, std::vector<source::Token>> dropped;
    for (const Unit& unit : units_of(files, input_.name, tokens)) {
        const Tokens own = unit.declaration.tokens;
        const auto is_here = [&](const ErrorLine& error) {
            return error.file == unit.file && error.line >= own.front().line && error.line <= own.back().last_line();
        };
        // While every header is there, an error in a type or a variable is a mistake that the user should hear of.
        const bool may_go = own[0].text == "using" || !function_name(own).empty() ||
                            (!unit.declaration.is_structure && !omissions_.missing.empty());
        if (!unit.is_needed && may_go && std::ranges::any_of(errors, is_here))
            std::ranges::copy(own, std::back_inserter(dropped[std::string(unit.file)]));
    }
    for (const auto& [file, gone] : dropped) {
        set_text(file, source::blanked(files.at(file), gone));
        if (file != input_.name) {
            omissions_.cut_headers.insert(fs::path(file).filename());
            continue;
        }
        for (const source::Token& token : gone) omissions_.host_lines.insert(token.line);
    }
    return !dropped.empty();
}

bool Trimmer::add_usual_headers(const std::vector<ErrorLine>& errors) {
    std::string& substitute = input_.headers[first_header_name];
    const std::size_t size = substitute.size();
    for (const UsualHeader& header : usual_headers) {
        const std::string line = fmt::format("#include <{}>\n", header.name);
        const auto is_asked_for = [&](const ErrorLine& error) {
            return is_about_unknown_name(error.text) &&
                   std::ranges::any_of(split(header.signs, ' '),
                                       [&](const auto& sign) { return says(error.text, sign); });
        };
        if (!says(substitute, line) && std::ranges::any_of(errors, is_asked_for)) substitute += line;
    }
    return substitute.size() > size;
}

std::string Trimmer::explained(const std::string& messages) const {
    const std::string missing = fmt::to_string(fmt::join(omissions_.missing, " or "));
    bool is_named = missing.empty();
    std::string text;
    for (const std::string& message : split(messages, '\n')) {
        text += (text.empty() ? "" : "\n") + message;
        const std::optional<ErrorLine> error = error_in(message);
        if (!error || !is_about_unknown_name(error->text)) continue;
        if (const std::size_t at = message.find('"' + std::string(source::python_value_prefix));
            at != std::string::npos) {
            text += fmt::format(". Python fills in this value, and Gridlens runs no Python. Give it with -D {}=VALUE.",
                                message.substr(at + 1, message.find('"', at + 1) - at - 1));
        } else if (!std::exchange(is_named, true)) {
            text += fmt::format(
                ". Check the spelling. The name may also come from {}, which cannot be found. Then put that header "
                "beside the code, or name its folder with -I.",
                missing);
        }
    }
    if (!is_named) text += fmt::format("\nnote: the code was compiled without {}, which cannot be found.", missing);
    return text;
}

}  // namespace gridlens::compile
