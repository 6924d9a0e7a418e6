#include "gpu/record/byte_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace gridlens {
namespace {

/// A set, beside a plain list with a flag for each byte.
struct ListedSet {
    ByteSet set;
    std::string list;

    void assign(u64 first, u64 bytes, bool member) {
        set.assign(first, bytes, member);
        list.replace(first, bytes, bytes, member ? 1 : 0);
    }
};

/// Ranges of all lengths, often at a page's edge, in whole units.
ByteRun random_run(std::mt19937& random, u64 size, u64 unit) {
    const u64 units = size / unit, bytes = random() % 40 == 0 ? units : random() % (units + 1) >> random() % 14;
    u64 first = random() % (units - bytes + 1);
    if (random() % 4 == 0) first -= first % ByteSet::page_bytes;
    return {first * unit, (first + bytes) * unit};
}

void change_at_random(ListedSet& own, std::mt19937& random, u64 unit) {
    const u64 size = own.list.size();
    const auto [first, end] = random_run(random, size, unit);
    const u64 kind = random() % 8, bytes = end - first;
    if (kind == 0) {
        const u64 from = random() % (size - bytes + 1) / unit * unit;
        own.set.copy(first, own.set, from, bytes);
        own.list.replace(first, bytes, own.list.substr(from, bytes));
    } else if (kind == 1) {
        std::vector<ByteRun> runs;
        for (u64 at = first; at < end && runs.size() < 40; at = runs.back().end + (1 + random() % 300) * unit)
            runs.push_back({at, std::min(end, at + (1 + (random() % 5000 >> random() % 12)) * unit)});
        own.set.add(runs);
        for (const ByteRun& run : runs) own.list.replace(run.first, run.end - run.first, run.end - run.first, 1);
    } else if (kind == 2 && unit == 1 && first < size) {
        const u64 number = first / ByteSet::page_bytes;
        ByteSet::Page bits = own.set.page(number);
        bits[first % ByteSet::page_bytes / 64] ^= u64{1} << first % 64;
        own.set.set_page(number, bits);
        own.list[first] ^= 1;
    } else {
        own.assign(first, bytes, random() % 2 == 0);
    }
}

void expect_same_answers(const ListedSet& own, std::mt19937& random) {
    const u64 size = own.list.size();
    const auto [first, end] = random_run(random, size, 1);
    const std::string_view part = std::string_view(own.list).substr(first, end - first);
    const auto count = static_cast<u64>(std::ranges::count(part, 1));
    EXPECT_EQ(own.set.count_in(first, part.size()), count);
    EXPECT_EQ(own.set.has_any(first, part.size()), count != 0);
    EXPECT_TRUE(part.empty() || own.set.has_all(first, part.size()) == (count == part.size()));
    for (const bool member : {false, true})
        EXPECT_EQ(own.set.find(first, member), std::min<u64>(own.list.find(member ? '\1' : '\0', first), size));
    for (const u64 element : {4, 12}) {
        u64 elements = 0;
        for (u64 index = first / element; index < end / element; ++index)
            elements += std::string_view(&own.list[index * element], element).find('\1') < element ? 1 : 0;
        EXPECT_EQ(own.set.count_elements(first / element, end / element - first / element, element), elements);
    }
    std::vector<i64> lanes;
    bool all = true;
    for (u64 at = first - first % 4; at + 4 <= size && lanes.size() < 3; at += random() % 2000 * 4) {
        lanes.push_back(static_cast<i64>(at));
        all &= own.list.compare(at, 4, "\1\1\1\1") == 0;
    }
    EXPECT_EQ(own.set.has_each(lanes, 4), all);
}

std::string list_of(std::span<const ByteRun> runs, u64 size) {
    std::string list(size, 0);
    for (const ByteRun& run : runs) list.replace(run.first, run.end - run.first, run.end - run.first, 1);
    return list;
}

TEST(ByteSet, AgreesWithAListOfBytesAndLeavesItsCopiesAlone) {
    std::mt19937 random(2);
    for (const auto& [size, unit] : {std::pair{200, 1}, {4096, 1}, {70'001, 1}, {70'001, 12}, {135'000, 4}}) {
        ListedSet own = {ByteSet(size, false), std::string(size, 0)}, old = own;
        for (int round = 0; round < 400 && !testing::Test::HasFailure(); ++round) {
            if (round % 5 == 0) old = own;
            change_at_random(own, random, unit);
            expect_same_answers(own, random);
            ASSERT_TRUE(list_of(own.set.runs(), size) == own.list && list_of(old.set.runs(), size) == old.list);
            ASSERT_EQ(own.set == old.set, own.list == old.list);
            ByteSet rebuilt = old.set;
            rebuilt.add(own.set.without(old.set));
            for (const ByteRun& run : old.set.without(own.set)) rebuilt.assign(run.first, run.end - run.first, false);
            ASSERT_TRUE(rebuilt == own.set);
        }
    }
}

TEST(ByteSet, AChangedCopyTakesLittleMoreMemory) {
    ByteSet set(u64{1} << 30, false);
    for (u64 at = 0; at < set.size(); at += 1 << 18) set.add(at, 4);
    ByteSet copy = set;
    copy.add(8, 4);
    std::vector<const void*> known;
    set.visit_memory([&known](const void* piece, u64 /*bytes*/) { return known.emplace_back(piece) != nullptr; });
    u64 fresh = 0;
    copy.visit_memory([&](const void* piece, u64 bytes) {
        const bool is_new = std::ranges::count(known, piece) == 0;
        fresh += is_new ? bytes : 0;
        return is_new;
    });
    EXPECT_GT(fresh, 0);
    EXPECT_LT(fresh, 4096);
}

}  // namespace
}  // namespace gridlens
