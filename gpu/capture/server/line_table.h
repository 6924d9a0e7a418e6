// Which source line an address in a program's host code belongs to, from the DWARF 4 in its ELF file.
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
        u32 line = 0;      ///< 0 for code without one
        u32 function = 0;  ///< that the line is in; only find_with_inlined_calls() gives it
    };
    Row find(u64 address) const;
    /// The address's own row, and then the line of each inlined call that it is in, from the innermost outwards.
    std::vector<Row> find_with_inlined_calls(u64 address) const;

    /// A run of the code that a call on this line has become. A function's own code is one with no line.
    struct InlinedCall {
        Row row;
        u64 end = 0;
        u32 callee = 0;
    };

    const std::string& file_name(u32 file) const { return files_[file]; }
    /// Without its class and namespaces: "sort<int*>". Empty if it is not known.
    const std::string& function_name(u32 function) const { return functions_[function]; }

private:
    std::vector<Row> rows_;             ///< by address; each holds up to the next
    std::vector<InlinedCall> inlined_;  ///< each comes before the calls inside it
    std::vector<std::string> files_ = {""}, functions_ = {""};
};

}  // namespace gridlens::capture
