#include "app/scene_file/python/cuda_cell.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "app/scene_file/python/python_tokens.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens::scene_file::python {
namespace {

/// None unless the line is a cell magic for CUDA, C or C++.
std::optional<CudaCell> cell_for_magic(std::string_view line) {
    const std::vector<std::string> words = words_in(line);
    const bool writes = !words.empty() && source::is_one_of(words[0], {"%%writefile", "%%file"});
    if (!writes && (words.empty() || !source::is_one_of(words[0], {"%%cuda", "%%cu", "%%cuda_group_save"})))
        return std::nullopt;
    CudaCell cell;
    for (std::size_t at = 1; at < words.size(); ++at) {
        const std::string &word = words[at], &option = words[at - 1];
        if (writes && source::is_one_of(word, {"-a", "--append"})) {
            cell.appends = true;
        } else if (writes || source::is_one_of(option, {"-n", "--name"})) {
            cell.file = word;
        } else if (source::is_one_of(option, {"-g", "--group"})) {
            cell.group = word;
        }
    }
    const bool is_source =
        source::is_one_of(extension_of(cell.file), {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".inl"});
    return is_source || !writes ? std::optional(cell) : std::nullopt;
}

/// The length of the "# " that starts a line at `at`; 0 if there is none.
std::size_t comment_mark_at(std::string_view text, std::size_t at) {
    const std::string_view rest = text.substr(at);
    return rest.starts_with("# ") ? 2 : rest.starts_with("#\n") || rest == "#" ? 1 : 0;
}

/// Reads the cell's code from the end of its magic at `at`, or from 0 if it has none, and gives the place where it
/// stops.
std::size_t read_body(CudaCell& cell, std::string_view text, std::size_t at, const Literal& literal,
                      std::vector<Literal>& literals) {
    cell.literal = static_cast<u32>(literals.size());
    literals.push_back(literal);
    literals.back().name = std::filesystem::path(cell.file).stem();
    auto line = static_cast<u32>(std::ranges::count(text.substr(0, at), '\n') + 1);
    const bool has_magic = at != 0;
    while (at < text.size()) {
        std::size_t end = at + (text.substr(at).starts_with("\r\n") ? 2 : 1);
        const char value = text[end - 1] == '\r' ? ' ' : text[end - 1];
        if (value == '\n' && literal.kind == Literal::Kind::Comments) {
            if (comment_mark_at(text, end) == 0) break;
            end += comment_mark_at(text, end);
        }
        cell.code.push_back({.value = value,
                             .literal = cell.literal,
                             .line = line,
                             .begin = static_cast<u32>(at),
                             .end = static_cast<u32>(end)});
        line += value == '\n' ? 1 : 0;
        at = end;
    }
    // The magic's own line end is not the code's, so no edit reaches that line.
    if (has_magic && !cell.code.empty()) cell.code.erase(cell.code.begin());
    return at;
}

}  // namespace

std::vector<std::string> words_in(std::string_view line) {
    std::string text(line);
    std::ranges::replace(text, '\'', '"');
    std::istringstream stream(text);
    std::vector<std::string> words;
    for (std::string word; stream >> std::quoted(word);) words.push_back(word);
    return words;
}

std::optional<CudaCell> cuda_cell_of(std::string_view text, std::size_t cell, std::vector<Literal>& literals) {
    // Colab allows comments, such as a title, above the magic.
    std::size_t start = text.find_first_not_of(" \t\r\n");
    while (start != std::string_view::npos && text[start] == '#')
        start = text.find_first_not_of(" \t\r\n", text.find('\n', start));
    if (start == std::string_view::npos) return std::nullopt;
    const bool has_magic = text.substr(start).starts_with("%%");
    const std::size_t end = has_magic ? std::min(text.find_first_of("\r\n", start), text.size()) : 0;
    std::optional<CudaCell> found = has_magic ? cell_for_magic(text.substr(start, end - start)) : std::nullopt;
    // There are other magics, and notebooks whose language is C++. In Python, this word stands only in strings.
    if (!found && source::mentions(python_tokens(text), {"__global__"})) found.emplace();
    if (found) read_body(*found, text, end, {Literal::Kind::CellBody, cell}, literals);
    return found;
}

std::vector<CudaCell> commented_cells_in(std::string_view text, std::size_t cell, std::vector<Literal>& literals) {
    constexpr std::string_view mark = "# %%";
    std::vector<CudaCell> cells;
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string_view::npos;) {
        const std::size_t end = std::min(text.find('\n', at), text.size());
        const bool starts_line = at == 0 || text[at - 1] == '\n';
        const std::optional<CudaCell> found =
            starts_line ? cell_for_magic(text.substr(at + 2, end - at - 2)) : std::nullopt;
        at = found ? read_body(cells.emplace_back(*found), text, end, {Literal::Kind::Comments, cell}, literals) : end;
    }
    return cells;
}

}  // namespace gridlens::scene_file::python
