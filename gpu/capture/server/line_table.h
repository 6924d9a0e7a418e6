// Which source line an address in a program's host code belongs to, from the DWARF 4 line table in its ELF file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::capture {

class LineTable {
public:
    /// The program is not trusted. What cannot be read is left out, since lines only make messages better.
    explicit LineTable(const std::filesystem::path& program);

    struct Row {
        u64 address = 0;
        u32 file = 0;
        u32 line = 0;  ///< 0 for code without one
    };
    Row find(u64 address) const;

    const std::string& file_name(u32 file) const { return files_[file]; }

private:
    std::vector<Row> rows_;  ///< by address; each holds up to the next
    std::vector<std::string> files_ = {""};
};

}  // namespace gridlens::capture
