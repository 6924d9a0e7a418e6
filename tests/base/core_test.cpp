#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/launch/launch.h"
#include "gpu/launch/value_type.h"
#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Launch, RanksRunXFastest) {
    const LaunchShape shape = {{3, 2, 2}, {5, 3, 7}};
    EXPECT_EQ(launch_rank({{1, 1, 0}, {2, 1, 3}}, shape), 4 * 105 + 3 * 15 + 5 + 2);
    for (u64 rank = 0; rank < shape.threads(); ++rank) ASSERT_EQ(launch_rank(place_of(rank, shape), shape), rank);
}

TEST(Launch, ARefusalNamesTheLimit) {
    EXPECT_EQ(refusal_of({{}, {33, 32, 1}})->reason,
              "The block has 33 × 32 = 1,056 threads, and the limit is 1,024 threads a block.");
    EXPECT_EQ(refusal_of({{}, {1, 1, 65}})->reason, "blockDim.z is 65, and its limit is 64.");
    EXPECT_THAT(refusal_of({{1, 0, 1}, {}})->reason, HasSubstr("gridDim.y is 0"));
    EXPECT_THAT(refusal_of({{}, {}, 49152}, 4)->reason, HasSubstr("49,156 bytes"));
    EXPECT_TRUE(refusal_of({{}, {1U << 31, 1U << 31, 4}}));  // the product overflows 64 bits
}

TEST(Text, GroupsDigits) {
    EXPECT_EQ(grouped(999), "999");
    EXPECT_EQ(grouped(-123456), "-123,456");
    EXPECT_EQ(counted(1, "block"), "1 block");
    EXPECT_EQ(counted(16777216, "thread"), "16,777,216 threads");
    EXPECT_EQ(byte_size(u64{3} << 29), "1.5 GiB");
}

TEST(Values, ReadByTheirType) {
    const struct {
        float x = 0.1F;
        i16 k = -2;
        u16 half = 0x3e00;
    } value;
    const ValueType type = {
        "P", 8, {{ScalarKind::Float, 4, 0, ".x"}, {ScalarKind::Signed, 2, 4, ".k"}, {ScalarKind::Float, 2, 6, ".h"}}};
    EXPECT_EQ(value_text(type, std::as_bytes(std::span(&value, 1))), "{0.1, -2, 1.5}");
}

TEST(Files, AFullDiskLeavesTheOldFileWhole) {
    const test::Scratch folder;
    const fs::path file = folder.write("class.toml", "old");
    rlimit limit{};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit small = {16, limit.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &small);
    std::string message;
    try {
        write_file(file, std::string(100, 'x'));
    } catch (const BadInput& error) {
        message = error.what();
    }
    ::setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_THAT(message, HasSubstr("class.toml: File too large"));
    EXPECT_EQ(read_file(file), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
    EXPECT_THAT([] { write_file("/dev/full", "x"); }, ThrowsMessage<BadInput>(HasSubstr("No space left")));
}

TEST(Files, AReadOnlyFileIsNotReplaced) {
    const test::Scratch folder;
    const fs::path file = folder.write("class.toml", "old");
    fs::permissions(folder.path(), fs::perms::all);
    fs::permissions(file, fs::perms::owner_read | fs::perms::others_read);
    const auto write_as_user = [&] {
        if (::geteuid() == 0 && ::setuid(65534) != 0) std::_Exit(1);  // root may write anything
        try {
            write_file(file, "new");
        } catch (const BadInput& error) {
            std::fputs(error.what(), stderr);
        }
        std::_Exit(0);
    };
    EXPECT_EXIT(write_as_user(), testing::ExitedWithCode(0), "Permission denied");
    EXPECT_EQ(read_file(file), "old");
}

TEST(Files, WritingThroughALinkKeepsTheLink) {
    const test::Scratch folder;
    fs::create_symlink(folder.write("real", "old"), folder.path() / "link");
    write_file(folder.path() / "link", "new");
    EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
    EXPECT_EQ(read_file(folder.path() / "real"), "new");
}

}  // namespace
}  // namespace gridlens
