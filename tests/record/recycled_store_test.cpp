#include "gpu/record/recycled_store.h"

#include <gtest/gtest.h>

#include <cstring>

#include "gpu/base/error.h"

namespace gridlens {
namespace {

TEST(RecycledStore, UsesMemoryAgainButNeverTwiceAtOnce) {
    constexpr u64 size = u64{1} << 20;
    release_recycled_memory();
    const std::byte* first_start = nullptr;
    {
        RecycledStore first(size);
        std::memset(first.data(), 7, size);
        first_start = first.host_data();
    }
    const RecycledStore second(size - 100), third(size);
    EXPECT_EQ(second.host_data(), first_start);
    EXPECT_EQ(second.cell<u8>(5000), 7);
    EXPECT_NE(third.host_data(), first_start);
}

TEST(RecycledStore, HasRoomForAllItsBytesWhateverCameBefore) {
    for (const u64 kib : {0, 1, 128, 129, 4096, 6000, 4100, 7000, 2049}) {
        RecycledStore store((kib << 10) + 1);
        std::memset(store.data(), static_cast<int>(kib % 251), store.bytes());
        EXPECT_EQ(store.cell<u8>(kib << 10), kib % 251);
    }
}

TEST(RecycledStore, RefusesMoreThanThereIs) { EXPECT_THROW(RecycledStore(u64{1} << 60), Unsupported); }

}  // namespace
}  // namespace gridlens
