// One lane's accesses within a statement, element by element.
#pragma once

#include "gpu/record/events.h"
#include "gpu/record/trace.h"

namespace gridlens::sim {

class AccessLog {
public:
    /// A statement can hide a loop in library code, so only this many are kept.
    static constexpr std::size_t most_kept = 4096;

    /// Joins the parts of a struct into one access.
    void add(const WarpAccess& access, u32 lane, const Array& array);

    std::size_t size() const { return entries_.size(); }
    u64 total() const { return entries_.size() + left_out_; }
    std::vector<Access> described(std::span<const Array> arrays) const;

private:
    struct Part {
        u32 begin = 0, bytes = 0;  ///< within the element
        std::array<std::byte, 16> value{};
    };
    struct LoggedAccess {
        u32 array = 0, line = 0;
        Operation operation = Operation::Read;
        i64 index = 0;
        bool outside = false, blocked = false;
        std::vector<Part> parts;
    };

    static std::string value_of(const LoggedAccess& entry, const ValueType& type);

    std::vector<LoggedAccess> entries_;
    u64 left_out_ = 0;
};

}  // namespace gridlens::sim
