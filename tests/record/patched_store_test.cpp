#include "gpu/record/patched_store.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace gridlens {
namespace {

/// A store, beside a plain copy of its bytes.
struct Version {
    std::shared_ptr<const Store> store;
    std::vector<std::byte> bytes;
};

std::vector<ByteRun> pages_that_differ(const Version& a, const Version& b) {
    ByteSet pages(a.bytes.size(), false);
    for (u64 first = 0; first < pages.size(); first += PatchedStore::page_bytes) {
        const u64 count = std::min(PatchedStore::page_bytes, pages.size() - first);
        if (std::memcmp(&a.bytes[first], &b.bytes[first], count) != 0) pages.add(first, count);
    }
    return pages.runs();
}

TEST(PatchedStore, VersionsAgreeWithPlainCopies) {
    std::mt19937 random(3);
    for (const u64 size : {1, 512, 513, 8192, 140'001}) {
        std::vector<Version> versions(3, {std::make_shared<HostStore>(size), std::vector<std::byte>(size)});
        for (int round = 0; round < 300; ++round) {
            Version& own = versions[random() % 3];
            if (random() % 4 == 0) own = Version(versions[random() % 3]);
            const u64 count = 1 + (random() % size >> random() % 12), first = random() % (size - count + 1);
            const std::vector<std::byte> before = own.bytes;
            const Store* const pointer = own.store.get();
            std::memset(&own.bytes[first], static_cast<int>(random() % 2), count);
            overwrite(own.store, first, std::span(own.bytes).subspan(first, count), count);
            ASSERT_TRUE(own.bytes != before || own.store.get() == pointer);
            for (const Version& other : versions) {
                ASSERT_TRUE(other.store->cells<std::byte>() == other.bytes);
                const std::vector<ByteRun> expected = pages_that_differ(own, other);
                ASSERT_EQ(differences(*own.store, *other.store), expected);
                ASSERT_EQ(first_difference(*own.store, *other.store),
                          expected.empty() ? std::nullopt : std::optional(expected[0].first));
            }
        }
    }
}

TEST(PatchedStore, ASmallChangeTakesLittleMemory) {
    std::shared_ptr<const Store> store = std::make_shared<HostStore>(u64{1} << 28);
    std::vector<std::shared_ptr<const Store>> versions;
    const std::array bytes = {std::byte{1}};
    for (u64 at = 0; at < store->bytes(); at += 1 << 20) {
        versions.push_back(store);
        overwrite(store, at, bytes, 1);
    }
    std::set<const void*> known;
    u64 total = 0;
    for (const auto& version : versions) {
        visit_memory(*version, [&](const void* piece, u64 size) {
            total += known.contains(piece) ? 0 : size;
            return known.insert(piece).second;
        });
    }
    EXPECT_GT(total, store->bytes());
    EXPECT_LT(total, store->bytes() + versions.size() * 2048);
}

}  // namespace
}  // namespace gridlens
