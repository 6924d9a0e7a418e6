#include "gpu/record/time.h"

#include <gtest/gtest.h>

namespace gridlens {
namespace {

TEST(Order, PositionAndBlockAreInversePermutations) {
    for (const u32 blocks : {1, 2, 3, 4, 5, 16, 17, 63, 1000, 4097}) {
        for (u32 seed = 0; seed < 8; ++seed) {
            for (u32 block = 0; block < blocks; ++block) {
                const u32 position = position_of({seed}, block, blocks);
                ASSERT_LT(position, blocks);
                ASSERT_EQ(block_at({seed}, position, blocks), block);
            }
        }
    }
    constexpr u32 most = 1U << 28;
    EXPECT_EQ(block_at({9}, position_of({9}, most - 1, most), most), most - 1);
}

TEST(Order, OnlySeedZeroKeepsRankOrder) {
    for (u32 seed = 0; seed < 8; ++seed) {
        u32 in_place = 0;
        for (u32 block = 0; block < 1000; ++block) in_place += position_of({seed}, block, 1000) == block ? 1 : 0;
        EXPECT_TRUE(seed == 0 ? in_place == 1000 : in_place < 20) << seed << ": " << in_place;
    }
}

TEST(Order, TheLastWaveMayBeShort) {
    EXPECT_EQ(wave_count({0, 4}, 9), 3);
    EXPECT_EQ(blocks_before({0, 4}, 2, 9), 8);
    EXPECT_EQ(blocks_before({0, 4}, 3, 9), 9);
}

}  // namespace
}  // namespace gridlens
