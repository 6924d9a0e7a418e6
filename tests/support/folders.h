// Where tests find their data and leave their files.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gridlens::test {

/// The checkout: the one that built the tests or, where they were copied to another machine, the current folder.
std::filesystem::path source_folder();

/// The build folder, or a temporary stand-in on another machine.
std::filesystem::path build_folder();

/// The rows of a table in tests/data, each by column name.
std::vector<std::map<std::string, std::string>> read_table(const std::string& name);

/// A new empty folder, removed with this object.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path write(const std::string& name, std::string_view bytes) const;

private:
    std::filesystem::path path_;
};

}  // namespace gridlens::test
