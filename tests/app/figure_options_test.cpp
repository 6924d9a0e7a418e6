// The options of `gridlens figure` that choose a buffer, a look and the pages.
#include <gmock/gmock.h>

#include "app/scene_file/scene_file.h"
#include "gpu/platform/files.h"
#include "tests/app/command_line.h"

namespace gridlens::test {
namespace {

TEST(FigureOptions, BufferAndColourReachTheState) {
    const Scratch folder;
    const std::string file = folder.path() / "a.png";
    ASSERT_EQ(
        run_gridlens({"figure", "vector-add", "--buffer", "b", "--colour", "warp", "--size", "320x180", "-o", file})
            .status,
        0);
    EXPECT_EQ(scene_file::load(file).deck.current.state.view.buffer, "b");
    EXPECT_EQ(scene_file::load(file).deck.current.state.view.colouring, scene::Colouring::Warp);
}

TEST(FigureOptions, AnAnimationReplacesAnEarlierOne) {
    const Scratch folder;
    const std::string file = folder.path() / "a.gif";
    for (const char* values : {"n=1..2", "n=5"}) {
        const Answer answer =
            run_gridlens({"figure", "vector-add", "--slider", values, "--bare", "--size", "320x180", "-o", file});
        EXPECT_EQ(answer.status, 0) << answer.err;
    }
    EXPECT_TRUE(read_file(file).starts_with("GIF89a"));
}

TEST(FigureOptions, BadOnesNameTheirCauseAndWriteNothing) {
    const Scratch folder;
    const std::vector<std::pair<Arguments, std::string>> cases = {
        {{"--buffer", "cc"}, "no buffer named cc; did you mean c?"},
        {{"--range", "1..2"}, "--steps or --slider"},
        {{"--steps", "block", "--slider", "n"}, "excludes"},
        {{"--slider", "rows=1..2"}, "no slider or switch named rows"},
        {{"--seconds", "nan"}, "from 0.02 to 60"},
        {{"--text-size", "3"}, "from 8 to 32"},
        {{"--editable-text"}, "must end in .svg"},
        {{"--bare", "--parts", "code"}, "threads or memory"}};
    for (auto [arguments, cause] : cases) {
        arguments.insert(arguments.begin(), {"figure", "vector-add", "-o", folder.path() / "a.gif"});
        const Answer answer = run_gridlens(arguments);
        EXPECT_EQ(answer.status, 2) << cause;
        EXPECT_THAT(answer.err, testing::HasSubstr(cause));
    }
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace gridlens::test
