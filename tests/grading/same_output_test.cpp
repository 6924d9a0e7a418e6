#include "app/batch/same_output.h"

#include "tests/grading/course.h"

namespace gridlens::test {
namespace {

bool same(const char* printed, const char* expected, batch::Tolerance tolerance = {}) {
    return !batch::first_difference(printed, expected, tolerance);
}

TEST(SameOutput, AllowsOnlySpacingAndTheTolerance) {
    EXPECT_TRUE(same("sum=3.141592,  n = 4.\r\n\n", "sum=3.141593, n = 4."));
    EXPECT_TRUE(same("1.0000001e+06 -0.000000 2", "1000000 0 2.0"));
    EXPECT_FALSE(same("1000001", "1000000"));
    EXPECT_FALSE(same("9007199254740993", "9007199254740992"));
    EXPECT_FALSE(same("3.1417", "3.1416"));
    EXPECT_FALSE(same("nan", "1.5"));
    EXPECT_FALSE(same("-1.5", "1.5"));
    EXPECT_FALSE(same("1 2", "12"));
    EXPECT_FALSE(same("ok", "ok 1"));
    EXPECT_EQ(batch::first_difference("a\nb 1\n", "a\nb 2\n", {}),
              R"(Line 2 of its output is "b 1", where "b 2" is expected.)");
}

TEST(SameOutput, ASmallValueMustBeRightToo) {
    for (const char* wrong : {"0", "0.0", "0.000000", "0.000e+00", "0.000007", "7e-06", "6.7e-06", "6.684e-06",
                              "-6.674e-06", "6.674e-07", "1.335e-05", "6.674e-11"}) {
        EXPECT_FALSE(same(wrong, "6.674e-06")) << wrong;
    }
    const std::vector<std::pair<const char*, const char*>> wrong = {
        {"0.000000", "0.000007"}, {"0.000004", "0.000007"}, {"6.674e-06", "0"},     {"6.674e-06", "0.0"},
        {"2e-06", "1e-06"},       {"0", "1e-30"},           {"0.000105", "0.0001"}, {"6.679000e-06", "6.674000e-06"},
        {"0.000108", "0.000100"}, {"0.6", "0.5"},           {"0.00000", "0.000001"}};
    for (const auto& [printed, expected] : wrong) EXPECT_FALSE(same(printed, expected)) << printed << " " << expected;
}

TEST(SameOutput, TheLastDigitOfASmallValueMayDiffer) {
    const std::vector<std::pair<const char*, const char*>> right = {
        {"6.675e-06", "6.674e-06"},       {"6.674001E-06", "6.674e-06"},
        {"0.000006674", "6.674e-06"},     {"0.001235", "0.00123457"},
        {"0.012347", "0.012345"},         {"0.123459", "0.123456"},
        {"0.000008", "0.000007"},         {"0.000001", "0.000000"},
        {"-0.000001", "-0.000000"},       {"-8.74e-08", "0.000000"},
        {"1.602178e-19", "1.602177e-19"}, {"0.10000", "0.09999"},
        {"1.000e-07", "9.999e-08"},       {"0.00003", "0.00002"}};
    for (const auto& [printed, expected] : right) {
        EXPECT_TRUE(same(printed, expected)) << printed << " " << expected;
    }
    EXPECT_FALSE(same("6.675e-06", "6.674e-06", {.relative = 0}));
}

TEST_F(Course, OnlyTheToleranceOptionAllowsAFixedDistance) {
    submit("a.cu", "puts(\"0 101.0\");");
    EXPECT_THAT(check("6.674e-06 101.0")["a.cu"], testing::StartsWith("fail: Line 1 of its output"));
    EXPECT_THAT(check("6.674e-06 100.0", {"--relative-tolerance", "0.02"})["a.cu"], testing::StartsWith("fail"));
    EXPECT_EQ(check("6.674e-06 100.0", {"--tolerance", "0.02"})["a.cu"], "pass");
}

}  // namespace
}  // namespace gridlens::test
