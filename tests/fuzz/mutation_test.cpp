// Each target on its seeds, and on the same changes to them every time. `./run fuzz` goes much further.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/app/scenes.h"
#include "tests/fuzz/targets/targets.h"

namespace gridlens::fuzz {
namespace {

/// Gives how many were refused.
int try_changes(std::string_view name, int rounds) {
    test::use_build_cache();
    const Target& target = target_named(name);
    const std::vector<std::string> seeds = target.seeds();
    for (const std::string& seed : seeds) EXPECT_NO_THROW(target.check(seed)) << seed;
    // --gtest_shuffle --gtest_repeat=N tries other changes.
    std::mt19937 random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
    int refused = 0;
    for (int round = 0; round < rounds; ++round) {
        std::string bytes = seeds[round % seeds.size()];
        for (int change = 0; change <= round % 3; ++change) bytes = mutated(std::move(bytes), random);
        EXPECT_NO_THROW(refused += accepts(target, bytes) ? 0 : 1) << fmt::format("{:?}", bytes);
    }
    EXPECT_LT(refused, rounds - rounds / 20) << "too few changes get past the reader";
    return refused;
}

TEST(Changed, Ptx) { EXPECT_GT(try_changes("ptx", 1000), 0); }
TEST(Changed, Dwarf) { EXPECT_GT(try_changes("dwarf", 300), 0); }
TEST(Changed, Expressions) { EXPECT_GT(try_changes("expression", 5000), 0); }
TEST(Changed, Scenes) { EXPECT_GT(try_changes("scene", 600), 0); }
TEST(Changed, Python) { EXPECT_GT(try_changes("python", 1000), 0); }
TEST(Changed, Figures) { EXPECT_GT(try_changes("figure", 1000), 0); }
TEST(Changed, Captures) { EXPECT_GT(try_changes("capture", 500), 0); }

// These two leave out what they cannot read.
TEST(Changed, LineTables) { EXPECT_EQ(try_changes("elf", 5000), 0); }
TEST(Changed, Source) { EXPECT_EQ(try_changes("source", 500), 0); }

}  // namespace
}  // namespace gridlens::fuzz
