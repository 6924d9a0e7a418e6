#include "gpu/platform/process.h"

#include <gmock/gmock.h>

#include <thread>

#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens {
namespace {

TEST(Helper, GetsAllOfItsInputAndMayLeaveAServerBehind) {
    const test::Scratch folder;
    const std::string input(1 << 20, 'x'), copy = folder.path() / "copy", go = folder.path() / "go";
    const std::string script = R"(cat > "$0"; (while [ -e "$0" ] && [ ! -e "$1" ]; do sleep 0.01; done; rm "$0") &)";
    ASSERT_TRUE(feed_process({"/bin/sh", "-c", script, copy, go}, input));
    EXPECT_TRUE(read_file(copy) == input);
    write_file(go, "");
    // A server that has been killed makes the test time out.
    while (std::filesystem::exists(copy)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    EXPECT_FALSE(feed_process({"/bin/sh", "-c", "exit 1"}, input));
}

}  // namespace
}  // namespace gridlens
