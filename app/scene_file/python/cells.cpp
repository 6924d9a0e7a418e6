#include "app/scene_file/python/cells.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "gpu/base/error.h"
#include "gpu/source/rewrite.h"

// The library checks the JSON and reads its strings, but cannot say where a value stands. Valid JSON is also a valid
// list of C++ tokens, which can.

namespace gridlens::scene_file::python {
namespace {

/// The value of a key of the object that `tokens` are; empty if there is none.
source::Tokens member_of(source::Tokens tokens, std::string_view quoted_key) {
    if (source::text_at(tokens, 0) != "{") return {};
    for (const source::Tokens entry : source::split_outside(source::inside(tokens, 0), ",")) {
        if (entry[0].text == quoted_key) return entry.subspan(2);
    }
    return {};
}

std::string json_text(const source::Token& token) {
    return token.kind == source::Token::Kind::Quoted ? nlohmann::json::parse(token.text).get<std::string>() : "";
}

}  // namespace

std::vector<Cell> cells_of(std::string_view notebook, const std::string& name) {
    // Python writes these two numbers, which JSON lacks.
    if (!nlohmann::json::accept(source::renamed(notebook, {{"NaN", "0"}, {"Infinity", "0"}})))
        throw BadInput(fmt::format("{} is damaged or cut short, or is no notebook: it is not JSON.", name));
    const std::vector<source::Token> tokens = source::all_tokens(notebook);
    const source::Tokens list = member_of(tokens, "\"cells\"");
    if (source::text_at(list, 0) != "[")
        throw BadInput(
            fmt::format("{} has no list of cells. If it is an old notebook, save it again in Jupyter.", name));
    std::vector<Cell> cells;
    for (u32 number = 0; const source::Tokens entry : source::split_outside(source::inside(list, 0), ",")) {
        ++number;
        if (source::text_at(member_of(entry, "\"cell_type\""), 0) != "\"code\"") continue;
        const source::Tokens lines = member_of(entry, "\"source\"");
        Cell& cell = cells.emplace_back(Cell{.number = number, .json = source::text_of(lines)});
        for (const source::Token& token : lines) cell.text += json_text(token);
    }
    return cells;
}

std::string with_cell_text(std::string_view notebook, const Cell& cell, std::string_view text) {
    const std::vector<source::Token> old = source::all_tokens(cell.json);
    std::string json = nlohmann::json(text).dump();
    if (old.size() > 2) {  // a list of lines
        std::map<std::string, std::string_view> spellings;
        for (const source::Token& token : old) spellings.try_emplace(json_text(token), token.text);
        std::vector<std::string> lines;
        while (!text.empty()) {
            const std::string line(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
            lines.push_back(spellings.contains(line) ? std::string(spellings[line]) : nlohmann::json(line).dump());
            text.remove_prefix(line.size());
        }
        const auto gap_before = [&](std::size_t at) {
            return std::string(old[at - 1].text.end(), old[at].text.begin());
        };
        const std::string comma = ',' + gap_before(old.size() > 3 ? 3 : 1);
        json = fmt::format("[{}{}{}]", gap_before(1), fmt::join(lines, comma), gap_before(old.size() - 1));
    }
    return std::string(notebook).replace(cell.json.data() - notebook.data(), cell.json.size(), json);
}

}  // namespace gridlens::scene_file::python
