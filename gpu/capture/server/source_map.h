// The user's files, and what their lines say about the program's calls.
#pragma once

#include "gpu/capture/format/capture.h"
#include "gpu/capture/format/protocol.h"
#include "gpu/capture/server/line_table.h"
#include "gpu/compile/executable.h"

namespace gridlens::capture {

class SourceMap {
public:
    explicit SourceMap(const compile::Executable& executable);

    /// The sources, and then the user's headers that have been met so far.
    const std::vector<TextFile>& files() const { return files_; }
    /// The number of the user's file that debug information means by `path`; none for any other file.
    std::optional<u32> file_of(const std::string& path);
    /// The first of these places that is in a file of the user's.
    FileLine line_of(const Callers& callers);
    /// The function of Thrust or CUB through which that place has made the call; empty if there is none.
    std::string library_of(const Callers& callers);

    std::string on_line(FileLine where) const { return on_line_text(files_, where); }

private:
    /// What an address is in, with the calls that were inlined there.
    struct Place {
        FileLine users;       ///< the innermost line of the user's
        std::string library;  ///< the outermost library function inside that
    };
    const Place& place_of(u64 address);

    const compile::Executable& executable_;
    LineTable lines_;
    std::vector<TextFile> files_;
    std::map<std::string, std::optional<u32>> numbers_;  ///< by the path in debug information
    std::map<u64, Place> places_;                        ///< by address, for those that have been looked up
};

/// What an allocating line of source calls the memory: "d_a" in `cudaMalloc((void**)&d_a, n)`. May be empty.
std::string allocated_name(std::string_view line, std::string_view function);

/// What a call's line of source names as that argument: "h_a" for `(void*)&h_a[3]`. May be empty.
std::string argument_name(std::string_view line, std::string_view function, std::size_t wanted);

}  // namespace gridlens::capture
