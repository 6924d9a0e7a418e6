// Feeds the checks random events, and compares the races that they find with a search over every pair of accesses.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <set>

#include "gpu/check/recorder.h"

namespace gridlens::check {
namespace {

constexpr u32 block_threads = 64, elements = 3;

struct Made {
    u32 thread = 0;
    i64 offset = 0;
    u32 bytes = 0;
    Operation operation = Operation::Write;
    std::set<u32> known_to;  ///< the threads whose next accesses come after it
};

class Trial {
public:
    Trial(u32 seed, u32 element_bytes)
        : random_(seed),
          size_(element_bytes),
          memory_(u64{elements} * size_),
          arrays_({{"a", MemorySpace::Global, 0, {"T", size_, {}}, memory_.size()}}),
          recorder_({{{2}, {block_threads}}, arrays_, {{}}, 4, true, {{0, Sharing::AcrossBlocks}}}) {
        for (u32 block = 0; block < 2; ++block) {
            recorder_.block_begins(block);
            for (u32 warp = 0; warp < 2; ++warp) recorder_.warp_begins(place(block, warp));
        }
    }

    void act() {
        // Few threads take part, and mostly of one warp, so that many writes are ordered.
        const WarpPlace warp = place(below(8) == 0 ? 1 : 0, below(6) == 0 ? 1 : 0);
        const u32 choice = below(10);
        if (choice == 0) {
            recorder_.block_synced(warp.slot);
            std::set<u32> all;
            for (u32 thread = 0; thread < block_threads; ++thread) all.insert(warp.block * block_threads + thread);
            tell(all);
        } else if (choice < 5) {
            const u32 lanes = 1 + below(7);
            recorder_.lanes_synced(warp, lanes);
            std::set<u32> group;
            for (const u32 lane : EachLane(lanes)) group.insert(warp.first_thread + lane);
            tell(group);
        } else {
            access(warp, below(3));
        }
    }

    std::set<i64> found(u32 flag) {
        std::set<i64> indices;
        for (u32 index = 0; index < elements; ++index) {
            if ((recorder_.cell(0, index).flags & flag) != 0) indices.insert(index);
        }
        return indices;
    }

    std::set<i64> write_races, read_races;

private:
    u32 below(u64 bound) { return static_cast<u32>(random_() % bound); }

    static WarpPlace place(u32 block, u32 warp) {
        return {block, block, warp, block * block_threads + warp * warp_size, ~0U, block};
    }

    void tell(const std::set<u32>& group) {
        for (Made& made : writes_) {
            if (std::ranges::any_of(group, [&made](u32 thread) { return made.known_to.contains(thread); })) {
                made.known_to.insert(group.begin(), group.end());
            }
        }
    }

    void access(const WarpPlace& warp, u32 lane) {
        const u32 thread = warp.first_thread + lane;
        const auto operation = static_cast<Operation>(below(3));
        const bool atomic = operation == Operation::Atomic;
        const u32 bytes = atomic ? 4 : 1U << below(4);
        const Made made = {thread, i64{below(memory_.size() / bytes)} * bytes, bytes, operation, {thread}};
        for (const Made& old : writes_) {
            if (old.known_to.contains(thread) || (old.operation == operation && operation != Operation::Write))
                continue;
            std::set<i64>& expected =
                operation == Operation::Read || old.operation == Operation::Read ? read_races : write_races;
            const i64 end = std::min(old.offset + old.bytes, made.offset + bytes);
            for (i64 at = std::max(old.offset, made.offset); at < end; ++at) expected.insert(at / size_);
        }
        writes_.push_back(made);
        const std::array<std::byte, 64> zeros{};
        WarpAccess access = {0, operation, bytes, 1, 1U << lane, 0, 0, {}, zeros.data(), zeros.data()};
        access.offsets[lane] = made.offset;
        recorder_.accessed(warp, access);
    }

    std::mt19937 random_;
    u32 size_;
    std::vector<std::byte> memory_;
    std::vector<Array> arrays_;
    Recorder recorder_;
    std::vector<Made> writes_;
};

TEST(Races, AreThoseThatASearchOfAllPairsFinds) {
    u32 racy = 0;
    constexpr u32 trials = 4000;
    for (u32 seed = 0; seed < trials; ++seed) {
        Trial trial(seed, std::array{4U, 12U, 40U}[seed % 3]);
        for (int step = 0; step < 24; ++step) trial.act();
        ASSERT_EQ(trial.found(ElementCell::raced), trial.write_races) << "seed " << seed;
        ASSERT_EQ(trial.found(ElementCell::read_raced), trial.read_races) << "seed " << seed;
        racy += trial.write_races.empty() || trial.read_races.empty() ? 0 : 1;
    }
    EXPECT_GT(racy, trials / 10);
    EXPECT_LT(racy, trials - trials / 10);
}

/// Threads of one warp store these values in turn to one element, each on its own line; -1 is a barrier.
std::vector<Fault> faults_after(const std::vector<std::pair<int, int>>& stores) {
    const std::vector<Array> arrays = {{"a", MemorySpace::Global, 0, {"int", 4, {}}, 4}};
    Recorder recorder({{{1}, {32}}, arrays, {{}}, 4});
    const WarpPlace warp = {.lanes = ~0U};
    recorder.block_begins(0);
    recorder.warp_begins(warp);
    std::array<int, warp_size> before{}, after{};
    u32 line = 0;
    for (const auto& [thread, value] : stores) {
        if (thread < 0) {
            recorder.block_synced(0);
            continue;
        }
        before = after;
        after.fill(value);
        recorder.accessed(warp, {0,
                                 Operation::Write,
                                 4,
                                 ++line,
                                 1U << thread,
                                 0,
                                 0,
                                 {},
                                 std::as_bytes(std::span(after)).data(),
                                 std::as_bytes(std::span(before)).data()});
    }
    std::vector<BufferUse> touched(1);
    return recorder.finish(touched).summary.faults;
}

TEST(Races, ValuesDifferIfAnyRacingPairDoes) {
    EXPECT_FALSE(faults_after({{0, 1}, {1, 1}, {2, 1}}).at(0).values_differ);
    EXPECT_FALSE(faults_after({{0, 1}, {1, 1}, {-1, 0}, {0, 2}, {1, 2}}).at(0).values_differ);
    EXPECT_TRUE(faults_after({{0, 1}, {0, 2}, {1, 2}}).at(0).values_differ);
    EXPECT_TRUE(faults_after({{0, 1}, {1, 1}, {1, 2}}).at(0).values_differ);
}

TEST(Races, TheExampleIsTheTwoLowestThreads) {
    const Fault fault = faults_after({{7, 1}, {3, 1}, {9, 1}, {4, 1}}).at(0);
    EXPECT_EQ(std::tuple(fault.thread, fault.other_thread, fault.line), std::tuple(3, 4, 2));
}

}  // namespace
}  // namespace gridlens::check
