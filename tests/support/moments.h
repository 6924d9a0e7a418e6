// Reads single cells of a moment of either form, so that tests can compare the two. `record` is the full run of `job`.
// Where blocks share elements that they only read, the derived form sets their `several_...` flags early.
#pragma once

#include "gpu/record/moment.h"

namespace gridlens::test {

ThreadCell thread_at(const Moment& moment, const Job& job, const Record& record, u32 thread);

/// `index` may be outside the buffer.
ElementCell element_at(const Moment& moment, const Job& job, const Record& record, std::size_t buffer, i64 index);

/// The element's bytes. `index` is inside the buffer.
std::vector<std::byte> value_at(const Moment& moment, const Job& job, const Record& record, std::size_t buffer,
                                u64 index);

}  // namespace gridlens::test
