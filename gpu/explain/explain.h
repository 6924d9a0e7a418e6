// A thread's source lines with its own values put in: "i = 2 × 256 + 5 = 517".
// Every value and every outcome comes from the trace. The text is evaluated only to check a line: one that would not
// add up is shown as the source has it, without values.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/record/trace.h"

namespace gridlens::explain {

/// Where a piece of text came from, for its colour.
enum class Role : u8 { Plain, BlockIdx, BlockDim, ThreadIdx, GridDim, Remark };

struct Piece {
    std::string text;
    Role role = Role::Plain;
};

struct Explanation {
    u32 line = 0;                   ///< 0 in a remark, such as "… 96 more times round the loop"
    std::vector<Piece> pieces;      ///< "8 < 10 and 13 < 20"; they carry their own spaces
    std::optional<bool> condition;  ///< for a check: whether it held
    bool stopped = false;           ///< this check is where a masked thread was turned away
    bool out_of_bounds = false;     ///< this statement made such an access

    std::string text() const;
};

/// `source` is the text that was compiled. A long trace is cut down to a few dozen lines, its start and end kept.
std::vector<Explanation> explain(std::string_view source, const LaunchShape& shape, const ThreadTrace& trace);

/// The start and the end of `lines`, with a remark between them: `most` in all, but at least three.
std::vector<Explanation> abridged(std::vector<Explanation> lines, std::size_t most);

/// The end of `lines`, after a remark that stands for the rest: `most` in all, but at least three.
std::vector<Explanation> latest(std::vector<Explanation> lines, std::size_t most);

}  // namespace gridlens::explain
