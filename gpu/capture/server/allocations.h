// The memory that a program has from the runtime. No address is ever used twice, and allocations lie far apart, so a
// stray pointer is still known by the allocation that it was aimed at, even after that is freed.
#pragma once

#include <map>

#include "gpu/capture/server/source_map.h"
#include "gpu/record/unset_values.h"

namespace gridlens::capture {

struct LatestUse;

/// A cudaMemset whose bytes nothing has used or replaced yet.
struct ByteFill {
    int value = 0;
    std::string call;  ///< "cudaMemset on line 9"
};

/// What a launch has written, and nothing has read since.
struct UnreadOutput {
    std::size_t launch = 0;
    std::string overwritten_by;  ///< the copy or the fill that has replaced all of it; empty if none has
};

/// The words of an allocation whose values may be pointers. It spares each launch a search of all the bytes.
struct PointerSearch {
    std::shared_ptr<const Store> searched;
    bool with_registered = false;  ///< whether the program's own addresses counted too
    ByteSet suspects;
};

struct Allocation {
    MemoryKind kind = MemoryKind::Device;
    u64 address = 0, bytes = 0;
    u64 slack = 0;  ///< an address this far before or after it is aimed at it
    u64 pitch = 0, slice_rows = 0;
    u64 row_bytes = 0;                   ///< without the padding
    u32 flags = 0;                       ///< for cudaHostGetFlags
    u64 filled = 0;                      ///< at most this many of its bytes on the device have been copied into or set
    const SourceMap* sources = nullptr;  ///< that `made` and `freed` are in
    FileLine made;
    std::optional<FileLine> freed;
    std::string host_name;  ///< what the line that made it calls it; may be empty
    Buffer view;            ///< as the latest launch saw it, without its contents; it has no name before the first

    std::optional<std::size_t> module;  ///< for a module's variable, with
    std::size_t variable = 0;           ///< its number there

    /// Launches share these, so they are replaced rather than changed. Where the program can reach the memory
    /// itself, `contents` is only what the latest launch saw.
    std::shared_ptr<const Store> contents;
    std::shared_ptr<const ByteSet> set, touched;
    std::shared_ptr<const UnsetValues> unset;  ///< that kernels have stored; null for none
    PointerSearch pointer_search;

    // Of managed and pinned memory.
    ByteSet known_pages;  ///< that a hook or Gridlens has read; it has no size before the first
    bool host_wrote = false;

    ByteSet copied_out;                       ///< the bytes that copies have read; it has no size before the first
    std::pair<std::string, u64> latest_fill;  ///< the latest copy or memset ("cudaMemset on line 9"), and its bytes
    std::shared_ptr<LatestUse> latest_use;
    bool judged = true;  ///< false once a launch that was to use it did not run to its end

    // For the notes on host code.
    bool is_output = false;  ///< some launch has written it
    std::optional<UnreadOutput> unread;
    std::optional<ByteFill> byte_fill;
    std::optional<ProgramFinding> pitch_ignored;  ///< the first use that ran all its rows together
    bool pitch_used = false;

    std::optional<u32> array;  ///< its number in the log of the host's calls

    bool on_host() const { return kind != MemoryKind::Device && kind != MemoryKind::Variable; }
    bool holds(u64 pointer) const { return pointer - address < bytes; }

    /// What host code or else the latest launch calls the allocation; may be empty.
    const std::string& source_name() const { return host_name.empty() ? view.name : host_name; }
    /// "d_a", "the memory allocated on line 12".
    std::string name() const;
    /// The name for a message, where a name from the source stands between backticks.
    std::string quoted_name() const { return source_name().empty() ? name() : '`' + name() + '`'; }
    std::string freed_on_line() const { return sources->on_line(*freed); }

    ByteSet& writable_set();
};

class Allocations {
public:
    explicit Allocations(const SourceMap& sources) : sources_(sources) {}

    bool one_has_failed = false;  ///< so a null pointer needs no finding of its own
    bool has_registered = false;  ///< some allocation lies, or has lain, outside the arena

    /// Finds the allocation an address, unless it is the program's own memory. Throws Unsupported when there are too
    /// many.
    Allocation& add(Allocation allocation);
    /// Counts bytes that are copied into the allocation or set, which from then on take real memory.
    void fill(Allocation& allocation, u64 bytes);
    u64 filled_bytes() const { return filled_bytes_; }
    /// Keeps what identifies the allocation. Registered memory is forgotten, since the program still has it.
    void free(Allocation& allocation, FileLine where);

    /// Freed or not; null for a pointer that is near none.
    Allocation* aimed_at(u64 pointer);
    /// The allocation that is not freed and holds the pointer; null if there is none.
    Allocation* holding(u64 pointer);
    /// The first allocation that ends after `pointer`; null if there is none.
    Allocation* next_from(u64 pointer);

    /// Where a pointer's address was passed in place of the pointer: a space and a sentence on that. Otherwise empty.
    std::string address_of_pointer_text(u64 first_word);

    std::map<u64, Allocation>& all() { return by_address_; }
    u64 device_bytes_used() const { return device_bytes_; }

private:
    const SourceMap& sources_;
    std::map<u64, Allocation> by_address_;
    u64 next_address_ = arena_begin, device_bytes_ = 0, filled_bytes_ = 0;
};

}  // namespace gridlens::capture
