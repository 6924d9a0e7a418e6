#include "tests/support/folders.h"

#include <cstdlib>
#include <stdexcept>

#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens::test {
namespace fs = std::filesystem;

fs::path source_folder() {
    const fs::path built_from = GRIDLENS_SOURCE_FOLDER;
    return fs::exists(built_from / "tests") ? built_from : fs::current_path();
}

fs::path build_folder() {
    return fs::exists(GRIDLENS_BUILD_FOLDER) ? GRIDLENS_BUILD_FOLDER : fs::temp_directory_path() / "gridlens-tests";
}

std::vector<std::map<std::string, std::string>> read_table(const std::string& name) {
    const std::vector<std::string> lines = split(read_file(source_folder() / "tests/data" / name), '\n');
    const std::vector<std::string> columns = split(trimmed(lines.at(0)), ',');
    std::vector<std::map<std::string, std::string>> rows;
    for (std::size_t line = 1; line < lines.size(); ++line) {
        const std::vector<std::string> cells = split(trimmed(lines[line]), ',');
        auto& row = rows.emplace_back();
        for (std::size_t column = 0; column < columns.size(); ++column) row[columns[column]] = cells.at(column);
    }
    return rows;
}

Scratch::Scratch() {
    std::string name = (fs::temp_directory_path() / "gridlens-test-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
    path_ = name;
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const std::string& name, std::string_view bytes) const {
    fs::create_directories((path_ / name).parent_path());
    write_file(path_ / name, bytes);
    return path_ / name;
}

}  // namespace gridlens::test
