// Keeps the folders of the author's computer out of a page.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridlens::page_file {

/// The file's name alone. A header below a folder called "include" keeps that part of its path, by which the simulator
/// knows a library's code.
std::string public_name(std::string_view path);

class PathFilter {
public:
    /// Has `path`, which may be relative or hold spaces, replaced by `name` wherever it is not part of a longer word.
    void add(std::string path, std::string name);

    std::string without_known_paths(std::string_view text) const;
    /// For a compiler's or a program's messages: any other absolute path also becomes its public_name().
    std::string without_paths(std::string_view text) const;

private:
    std::vector<std::pair<std::string, std::string>> names_;  ///< the longest path first
};

}  // namespace gridlens::page_file
