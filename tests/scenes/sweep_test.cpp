// gridlens sweep, and the other subcommands on a bare kernel.
#include "app/batch/sweep.h"

#include <nlohmann/json.hpp>

#include "tests/app/command_line.h"

namespace gridlens::cli {
namespace {

using nlohmann::json;
using test::Answer;
using testing::AllOf;
using testing::HasSubstr;

Answer say(const test::Arguments& arguments) {
    test::use_build_cache();
    return test::run_gridlens(arguments);
}

TEST(Sweep, FindsTheSizesThatARoundedDownGridMisses) {
    const std::vector<std::string> words = {"sweep", "vector-add", "--vary", "n=32..130",
                                            "--set", "bx=32",      "--grid", "down"};
    const Answer text = say(words);
    EXPECT_EQ(text.status, 1);
    EXPECT_THAT(text.out,
                AllOf(HasSubstr("95 runs fail: unwritten in 95"), HasSubstr("n = 33..63, 65..95, 97..127, 129..130"),
                      HasSubstr("n is a multiple of 32"), HasSubstr("smallest failing case is n = 33"),
                      HasSubstr("gridlens vector-add --grid down --set bx=32 --set n=33")));
    auto more = words;
    more.insert(more.end(), {"--report", "-"});
    json report = json::parse(say(more).out);
    EXPECT_EQ(report["runs"], 99);
    EXPECT_EQ(report["failing"], 95);
    EXPECT_EQ(report["smallest"], json({{"n", 33}}));
    EXPECT_EQ(report["findings"][0]["elements"], 1);
    EXPECT_EQ(report["failing_ranges"]["n"][0], json({33, 63}));

    more.insert(more.end(), {"--allow", "unwritten"});
    const Answer allowed = say(more);
    EXPECT_EQ(allowed.status, 0);
    EXPECT_TRUE(json::parse(allowed.out)["smallest"].is_null());
}

TEST(Sweep, MapsASwitchAgainstASlider) {
    const Answer said = say({"sweep", "vector-add", "--vary", "check", "--vary", "n=-1..8", "--set", "bx=4"});
    EXPECT_THAT(said.out,
                AllOf(HasSubstr("0  -XXXX.XXX.\n"), HasSubstr("1  -X........\n"), HasSubstr("2 runs could not start"),
                      HasSubstr("smallest failing case is check = 0, n = 0")));
}

TEST(Sweep, RefusesBadRanges) {
    const std::map<std::string, std::string> cases = {
        {"n", "NAME=FROM..TO"},     {"n=9..1", "goes backwards"},  {"m=1..2", "no slider"},
        {"n=1..x", "whole number"}, {"check=0..2", "is a switch"}, {"n=-5..-1", "cannot be negative"}};
    for (const auto& [range, message] : cases) {
        const Answer said = say({"sweep", "vector-add", "--vary", range});
        EXPECT_EQ(said.status, 2) << range;
        EXPECT_THAT(said.err, HasSubstr(message));
    }
    EXPECT_THAT(say({"sweep", "vector-add", "--vary", "n=1", "--vary", "n=2"}).err, HasSubstr("varied twice"));
    for (const char* range : {"n=1..2000000", "n=-9223372036854775808..9223372036854775807"})
        EXPECT_EQ(say({"sweep", "vector-add", "--vary", range}).status, 3);
}

TEST(Sweep, CanBeCancelled) {
    const test::Simulation lesson({"vector-add"});
    Control control;
    control.cancel();
    EXPECT_THROW(batch::run_sweep(lesson.scene, {lesson.state.setup, {{"n", 1, 1'000'000}}}, control), Cancelled);
}

TEST(Sweep, TakesABareKernelAsTheOtherSubcommandsDo) {
    const test::Scratch folder;
    const std::string file = folder.write(
        "k.cu",
        "__global__ void k(int* a, int n) {\n  a[blockIdx.x * blockDim.x + threadIdx.x] = 1;\n}\ncudaFree(a);\n");
    const Answer swept = say({"sweep", file, "--vary", "n=1..64", "--report", "-"});
    EXPECT_EQ(json::parse(swept.out)["failing"], 62);
    EXPECT_THAT(swept.err, AllOf(HasSubstr("a[n]: unset"), HasSubstr("Line 4 is set aside")));
    EXPECT_THAT(say({"inspect", file, "--set", "n=64"}).out,
                AllOf(HasSubstr("Proposed for k.cu"), HasSubstr("No findings")));
    const std::string figure = folder.path() / "k.svg";
    EXPECT_EQ(say({"figure", file, "-o", figure}).status, 0);
    EXPECT_EQ(say({"inspect", figure}).status, 1);
}

}  // namespace
}  // namespace gridlens::cli
