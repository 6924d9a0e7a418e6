// A run that is out of time or steps is not judged, and waiting for a processor uses no time.
#include <sched.h>

#include <future>

#include "gpu/capture/server/run.h"
#include "tests/grading/course.h"

namespace gridlens::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* walk_kernel = R"(#include <unistd.h>
__global__ void walk(int* x, long steps) { unsigned s = 1; for (long k = 0; k < steps; ++k) s = s * 69069 + 1; *x = s; })";

TEST_F(Course, ARunThatIsOutOfTimeIsNotJudged) {
    submit("host.cu", "for (volatile int i = 0;; i = 0) {}");
    submit("sleep.cu", "for (;;) { usleep(2000); cudaDeviceSynchronize(); }", walk_kernel);
    submit("launches.cu", "for (;;) walk<<<1, 1>>>(x, 100000);", walk_kernel);
    submit("kernel.cu", "walk<<<1, 1>>>(x, 1L << 39);", walk_kernel);
    const auto results = check("done", {"--timeout", "0.5", "--loop-limit", "1000000000000"});
    EXPECT_EQ(answer.status, 3);
    EXPECT_EQ(results.size(), 4);
    for (const auto& [name, result] : results) {
        EXPECT_THAT(result,
                    AllOf(StartsWith("unsupported: Not judged: "), HasSubstr("of 0.5 s"), HasSubstr("--timeout")))
            << name;
    }
    const Answer captured = run_gridlens({"capture", in("class/launches.cu"), "--timeout", "0.5"});
    EXPECT_EQ(captured.status, 3);
    EXPECT_THAT(captured.err, AllOf(HasSubstr("--timeout"), testing::Not(HasSubstr("No findings"))));
}

TEST_F(Course, AFindingBeforeTheTimeoutStillFails) {
    submit("a.cu", "one<<<1, 1>>>(x + 1); for (;;) pause();", walk_kernel);
    EXPECT_THAT(check("", {"--timeout", "0.5"})["a.cu"], AllOf(StartsWith("fail: "), HasSubstr("x[1]")));
}

TEST_F(Course, ARunThatIsOutOfStepsIsNotJudged) {
    submit("a.cu", "walk<<<1, 1>>>(x, 50000); cudaDeviceSynchronize();", walk_kernel);
    EXPECT_THAT(check("", {"--loop-limit", "1000"})["a.cu"],
                AllOf(StartsWith("unsupported: Not judged: "), HasSubstr("1,000"), HasSubstr("--loop-limit")));
    EXPECT_EQ(answer.status, 3);
    EXPECT_EQ(check("", {"--loop-limit", "100000"})["a.cu"], "pass");
}

// Each run needs a third of its limit. They share one core, so each lasts twice the limit on a clock on the wall.
TEST(Timeout, DoesNotCountWaitingForAProcessor) {
    Control control;
    const auto program = capture::build_program(
        {.sources = {{"a.cu", "#include <ctime>\nint main() { while (clock() < CLOCKS_PER_SEC / 3) {} }"}}}, control);
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET(::sched_getcpu(), &one_core);
    const auto run = [&] {
        constexpr std::chrono::seconds limit{1};
        ::sched_setaffinity(0, sizeof one_core, &one_core);
        return capture::run_program(
            *program, {.input = "", .host_time = limit, .total_time = limit, .one_thread = true}, control);
    };
    std::array<std::future<capture::Capture>, 6> runs;
    for (auto& each : runs) each = std::async(std::launch::async, run);
    for (auto& each : runs) EXPECT_EQ(each.get().ending, capture::Ending());
}

}  // namespace
}  // namespace gridlens::test
