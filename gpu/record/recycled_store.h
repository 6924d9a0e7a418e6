// Memory that an earlier run has finished with. The system takes longer to hand over a fresh page than the simulator
// takes to fill it, so a slider that runs a job again and again would spend most of its time there.
#pragma once

#include <memory>

#include "gpu/record/store.h"

namespace gridlens {

/// Starts with any contents, so write each byte before reading it. The bytes are aligned to 64. Throws Unsupported if
/// the memory is not there.
class RecycledStore final : public ContiguousStore {
public:
    explicit RecycledStore(u64 bytes);
    ~RecycledStore() override;

    /// The memory that a store of that size may hold.
    static u64 bytes_taken_by(u64 bytes);
};

/// Starts as zeros. Its owner must put zeros back wherever it has written, before the store goes. A large table of
/// which a launch uses a little then costs only that little. Throws Unsupported if the memory is not there.
class BlankStore final : public ContiguousStore {
public:
    explicit BlankStore(u64 bytes);
    ~BlankStore() override;
};

/// `store` itself if it has host_data(); otherwise a copy that has. A large copy starts on a page.
std::shared_ptr<const Store> in_one_piece(std::shared_ptr<const Store> store);

/// Gives the system all that is kept for reuse, so that a measurement starts from nothing.
void release_recycled_memory();

}  // namespace gridlens
