#include "app/scene_file/parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "app/scene/fragment.h"
#include "app/scene_file/python/cells.h"
#include "app/scene_file/python/cuda_cell.h"
#include "app/scene_file/python/layout.h"
#include "app/scene_file/python/python_tokens.h"
#include "app/scene_file/python/string_reader.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "gpu/source/compile_input.h"
#include "gpu/source/directives.h"

namespace gridlens::scene_file {
namespace {

/// "Numba", "Triton", or empty.
std::string_view kernel_language(source::Tokens python) {
    for (std::size_t at = 0; at + 1 < python.size(); ++at) {
        const std::string_view word = python[at].text, next = python[at + 1].text;
        if (!source::is_one_of(word, {"import", "from", "@"})) continue;
        if (next == "triton") return "Triton";
        if (next == "numba" || (next == "cuda" && source::text_at(python, at + 3) == "jit")) return "Numba";
    }
    return {};
}

[[noreturn]] void refuse_language(std::string_view language, const std::string& name) {
    throw Unsupported(fmt::format(
        "{} uses {}, whose kernels are written in Python. Gridlens runs no Python, and shows only CUDA C++ kernels.",
        name, language));
}

/// The names of the functions that the code defines and that are kernels or main().
std::vector<std::string_view> entry_names(source::Tokens tokens) {
    std::vector<std::string_view> names;
    bool is_kernel = false;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const std::string_view word = tokens[at].text;
        const bool defines = (is_kernel || word == "main") && source::text_at(tokens, at + 1) == "(" &&
                             source::text_at(tokens, source::past(tokens, at + 1)) == "{";
        if (defines) names.push_back(word);
        if (is_kernel && word == "{") names.emplace_back("__global__");  // its first line has a slip
        is_kernel = word == "__global__" || (is_kernel && !defines && word != ";" && word != "{");
    }
    return names;
}

/// What a notebook or a Python file holds. It points into the file's text.
class PythonFile {
public:
    /// One piece of CUDA code.
    struct Piece {
        python::CudaCell source;  ///< for a string, only its code and the literal with its first kernel
        python::LaidOut laid;
        std::string code;  ///< the laid-out text
    };

    PythonFile(std::string_view text, std::string name, const std::filesystem::path& folder);

    std::vector<Part> parts() const;
    /// See python::with_edits().
    std::string with_edits(u32 number, std::string_view code, bool escapes_quotes) const;

private:
    void add_cell(python::CudaCell cell);
    const python::Cell& cell_of(const Piece& piece) const { return cells_[literals_[piece.source.literal].cell]; }
    std::string name_of(const Piece& piece) const;
    std::string title_of(const Piece& piece) const;
    const Piece* written_file(const std::filesystem::path& name, const Piece& user) const;
    void add_headers(std::string_view code, const Piece& user, scene::Headers& headers) const;
    std::vector<std::string> files_built_with(const Piece& piece) const;
    std::string remark_on(const Piece& piece) const;

    std::string_view text_, language_;
    std::string name_;
    std::vector<python::Cell> cells_;
    std::vector<python::Literal> literals_;
    std::vector<Piece> pieces_;       ///< in the order of the file
    std::vector<std::size_t> parts_;  ///< the pieces that have a kernel or a main()
};

PythonFile::PythonFile(std::string_view text, std::string name, const std::filesystem::path& folder)
    : text_(text), name_(std::move(name)) {
    if (extension_of(name_) == ".ipynb") {
        cells_ = python::cells_of(text, name_);
    } else {
        cells_.push_back({0, std::string(text)});
    }
    python::StringReader strings(literals_, folder);
    for (std::size_t at = 0; at < cells_.size(); ++at) {
        const std::string& cell = cells_[at].text;
        if (auto cuda = python::cuda_cell_of(cell, at, literals_)) {
            add_cell(std::move(*cuda));
            continue;
        }
        for (python::CudaCell& cuda : python::commented_cells_in(cell, at, literals_)) add_cell(std::move(cuda));
        const std::vector<source::Token> tokens = python::python_tokens(cell);
        strings.read(tokens, cell, at);
        if (language_.empty()) language_ = kernel_language(tokens);
    }
    std::set<std::pair<const void*, std::size_t>> taken;
    for (const auto& [literal, value] : strings.kernel_strings()) {
        if (value && taken.emplace(value.get(), literals_[literal].cell).second)
            pieces_.push_back({{value->text, literal}});
    }
    std::ranges::stable_sort(pieces_, {}, [](const Piece& piece) { return piece.source.literal; });
    for (std::size_t at = 0; at < pieces_.size(); ++at) {
        Piece& piece = pieces_[at];
        piece.laid = laid_out(piece.source.code, piece.source.literal, literals_);
        piece.code = plain_text(piece.laid.text);
        if (!entry_names(source::code_tokens(piece.code)).empty()) parts_.push_back(at);
    }
}

void PythonFile::add_cell(python::CudaCell cell) {
    const auto earlier = std::find_if(pieces_.rbegin(), pieces_.rend(),
                                      [&](const Piece& piece) { return piece.source.file == cell.file; });
    if (cell.appends && earlier != pieces_.rend()) {
        python::TracedText before = earlier->source.code;
        before.push_back({python::soft_break});
        cell.code.insert(cell.code.begin(), before.begin(), before.end());
    }
    pieces_.push_back({std::move(cell)});
}

std::string PythonFile::name_of(const Piece& piece) const {
    return cell_of(piece).number == 0 ? name_ : fmt::format("{}, cell {}", name_, cell_of(piece).number);
}

std::string PythonFile::title_of(const Piece& piece) const {
    constexpr std::size_t most_named = 3;
    const std::vector<source::Token> tokens = source::code_tokens(piece.code);
    std::vector<std::string_view> names = entry_names(tokens);
    if (std::ranges::count(names, "main") < std::ssize(names)) std::erase(names, "main");
    const std::string list =
        fmt::format("{}{}", fmt::join(std::span(names).first(std::min(names.size(), most_named)), ", "),
                    names.size() > most_named ? " and more" : "");
    if (cell_of(piece).number != 0) return fmt::format("cell {}: {}", cell_of(piece).number, list);
    return fmt::format("line {}: {}", std::ranges::find(tokens, names.front(), &source::Token::text)->line, list);
}

/// The version of the file that is there when `user` runs, or else the first.
const PythonFile::Piece* PythonFile::written_file(const std::filesystem::path& name, const Piece& user) const {
    const Piece* found = nullptr;
    for (const Piece& piece : pieces_) {
        const std::string& file = piece.source.file;
        if (&piece == &user || file.empty() || std::filesystem::path(file).filename() != name.filename()) continue;
        if (found == nullptr || &piece < &user) found = &piece;
    }
    return found;
}

void PythonFile::add_headers(std::string_view code, const Piece& user, scene::Headers& headers) const {
    for (const source::Include& include : source::includes_in(code)) {
        const std::filesystem::path name = std::filesystem::path(include.name).lexically_normal();
        const Piece* const header = written_file(name, user);
        if (header == nullptr || name.is_absolute() || *name.begin() == ".." ||
            !headers.try_emplace(name, header->code).second)
            continue;
        headers.insert(header->laid.headers.begin(), header->laid.headers.end());
        add_headers(header->code, user, headers);
    }
}

/// The words of the first nvcc command that names the piece's file, or else the files of its group.
std::vector<std::string> PythonFile::files_built_with(const Piece& piece) const {
    const std::filesystem::path file = std::filesystem::path(piece.source.file).filename();
    const auto is_it = [&file](const std::string& word) { return std::filesystem::path(word).filename() == file; };
    for (const python::Cell* cell = &cell_of(piece); !file.empty() && cell != cells_.data() + cells_.size(); ++cell) {
        for (const std::string& line : split(cell->text, '\n')) {
            if (line.find("nvcc ") == std::string::npos || trimmed(line).starts_with("//")) continue;
            if (std::vector<std::string> words = python::words_in(line); std::ranges::any_of(words, is_it))
                return words;
        }
    }
    std::vector<std::string> files;
    for (const Piece& other : pieces_) {
        const std::string& group = other.source.group;
        if (!group.empty() && (group == piece.source.group || group == "shared")) files.push_back(other.source.file);
    }
    return files;
}

std::string PythonFile::remark_on(const Piece& piece) const {
    std::vector<std::string> sentences;
    for (const source::Include& include : source::includes_in(piece.code)) {
        if (!include.name.starts_with(source::python_value_prefix)) continue;
        sentences.push_back(
            fmt::format("Python adds code that Gridlens cannot work out, and {} stands for it.", include.name));
    }
    if (!language_.empty())
        sentences.push_back(fmt::format("The file also uses {}, whose kernels are not shown.", language_));
    return fmt::to_string(fmt::join(sentences, " "));
}

std::vector<Part> PythonFile::parts() const {
    if (parts_.empty() && !language_.empty()) refuse_language(language_, name_);
    if (parts_.empty()) {
        throw BadInput(fmt::format(
            "{} has no CUDA C++ kernel. Gridlens looks for a __global__ function in a Python string, or in a cell that "
            "starts with %%writefile or %%cuda. If Python reads the kernel from another file, open that file.",
            name_));
    }
    std::vector<std::string> titles;
    titles.reserve(parts_.size());
    for (const std::size_t at : parts_) titles.push_back(title_of(pieces_[at]));
    std::vector<Part> parts;
    for (const std::size_t at : parts_) {
        const Piece& piece = pieces_[at];
        const std::vector<source::Token> tokens = source::code_tokens(piece.code);
        const std::vector<std::string_view> names = entry_names(tokens);
        const auto mains = std::ranges::count(names, "main");
        Part part = {name_of(piece),
                     piece.code,
                     piece.laid.headers,
                     {static_cast<u32>(parts.size() + 1), titles, remark_on(piece)},
                     std::ssize(names) > mains,
                     mains > 0};
        add_headers(piece.code, piece, part.headers);
        for (const auto& [name, text] : piece.laid.headers) add_headers(text, piece, part.headers);
        for (const std::string& file : part.is_program ? files_built_with(piece) : std::vector<std::string>()) {
            const Piece* const other = written_file(file, piece);
            if (other == nullptr || other->source.file == piece.source.file ||
                !source::is_one_of(extension_of(file), {".cu", ".c", ".cc", ".cpp", ".cxx"}))
                continue;
            part.linked[std::filesystem::path(file).filename()] = other->code;
            add_headers(other->code, piece, part.headers);
        }
        parts.push_back(std::move(part));
    }
    return parts;
}

std::string PythonFile::with_edits(u32 number, std::string_view code, bool escapes_quotes) const {
    const Piece& piece = pieces_[parts_.at(number - 1)];
    const python::Cell& cell = cell_of(piece);
    std::string text = python::with_edits(cell.text, piece.laid.text, code, literals_, escapes_quotes);
    return cell.number == 0 ? text : with_cell_text(text_, cell, text);
}

/// The code's tokens and comments, each with the number of its preprocessor line.
std::vector<std::pair<std::string_view, u32>> meaning_of(std::string_view code) {
    std::vector<std::pair<std::string_view, u32>> meaning;
    for (const source::Token& token : source::all_tokens(code)) {
        if (token.text != scene::python_line) meaning.emplace_back(token.text, token.directive);
    }
    return meaning;
}

std::string numbered_titles(const std::vector<Part>& parts, bool only_programs) {
    std::string text;
    for (const Part& part : parts) {
        const u32 number = part.place.number;
        if (part.is_program || !only_programs)
            text += fmt::format("\n  --part {}  {}", number, part.place.titles[number - 1]);
    }
    return text;
}

}  // namespace

bool has_parts(const std::filesystem::path& path) {
    return extension_of(path) == ".py" || extension_of(path) == ".ipynb";
}

std::vector<Part> parts_of(std::string_view text, const std::string& name, const std::filesystem::path& folder) {
    return PythonFile(text, name, folder).parts();
}

std::vector<Part> parts_in(const std::filesystem::path& file) {
    return parts_of(read_text_file(file), file.filename(), absolute(file).parent_path());
}

scene::Scene with_part(const scene::Scene& scene, const Part& part) {
    scene::Scene result = with_code(scene, part.code);
    result.source_name = part.name;
    result.headers = part.headers;
    result.part = part.place;
    return result;
}

const Part& part_numbered(const std::vector<Part>& parts, u32 number) {
    if (number > parts.size())
        throw BadInput(
            fmt::format("There is no part {}. The file's CUDA code is in:{}", number, numbered_titles(parts, false)));
    if (number != 0) return parts[number - 1];
    const auto first = std::ranges::find(parts, true, &Part::has_kernel);
    return first == parts.end() ? parts.front() : *first;
}

const Part& program_numbered(const std::vector<Part>& parts, u32 number) {
    const auto programs = std::ranges::count(parts, true, &Part::is_program);
    if (number == 0 && programs > 1) {
        throw BadInput(
            fmt::format("The file has {} programs. Choose one with --part:{}", programs, numbered_titles(parts, true)));
    }
    const Part& part = number == 0 && programs == 1 ? *std::ranges::find(parts, true, &Part::is_program)
                                                    : part_numbered(parts, number);
    if (!part.is_program)
        throw BadInput(fmt::format(
            "The CUDA code in {} has no main(), so it is no program. gridlens inspect runs its kernels.", part.name));
    return part;
}

std::string with_part_edited(std::string_view text, const std::filesystem::path& path, u32 number,
                             std::string_view code) {
    const std::string name = path.filename();
    const PythonFile file(text, name, path.parent_path());
    const std::size_t count = file.parts().size();
    for (const bool escapes_quotes : {false, true}) {
        std::string edited = file.with_edits(number, code, escapes_quotes);
        try {
            const std::vector<Part> parts = parts_of(edited, name, path.parent_path());
            if (parts.size() == count && meaning_of(parts[number - 1].code) == meaning_of(code)) return edited;
        } catch (const Error&) {
            continue;  // the edit has left no part
        }
    }
    throw BadInput(fmt::format(
        "{} is not saved, because it would not give this code back. That happens if you change what Python fills in, "
        "type what would end the Python string, or leave no whole kernel. Your edits are still here: save them as a "
        ".cu file.",
        name));
}

void refuse_python_kernels(std::string_view text, const std::string& name) {
    if (text.find("__global__") != std::string_view::npos) return;
    if (const std::string_view language = kernel_language(python::python_tokens(text)); !language.empty())
        refuse_language(language, name);
}

}  // namespace gridlens::scene_file
