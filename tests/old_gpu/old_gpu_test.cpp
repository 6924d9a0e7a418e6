// A GPU or a driver that is too old for CUDA 13.
#include <gmock/gmock.h>

#include <sstream>

#include "app/cli/cli.h"
#include "app/native/open.h"
#include "tests/old_gpu/driver/fake_driver.h"
#include "tests/views/viewing.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;

constexpr FakeGpu old_driver = {12040, 8, 6}, old_gpu = {13000, 6, 1}, both_old = {12020, 7, 0},
                  very_old = {10010, 3, 0};

std::string doctor_on(FakeGpu gpu) {
    attach_fake_gpu(gpu);
    std::ostringstream out;
    EXPECT_EQ(cli::run({"doctor"}, {{}, [] { return native::Graphics{.problem = "no display"}; }}, out, out), 0);
    return out.str();
}

TEST(OldGpu, DoctorAdvisesANewerDriverOnlyWhereOneWouldHelp) {
    EXPECT_THAT(doctor_on(old_driver), HasSubstr("Install a newer driver to use the Fake GPU."));
    for (const FakeGpu gpu : {old_gpu, both_old, very_old}) {
        EXPECT_THAT(doctor_on(gpu), testing::AllOf(HasSubstr("needs 7.5 (Turing) or newer. No driver changes that."),
                                                   Not(HasSubstr("Install")), HasSubstr("engine   cpu")));
    }
}

TEST(OldGpu, TheSpeedViewFallsBackToItsEstimatesAndSaysWhy) {
    const FakeGpu fails_to_run = {13000, 8, 6};
    for (const auto& [gpu, cause] : {std::pair(old_driver, "runs CUDA up to 12.4"),
                                     {old_gpu, "compute capability 6.1"},
                                     {fails_to_run, "No GPU time"}}) {
        attach_fake_gpu(gpu);
        Viewing shown(native::open_scene("block-sums"), scene::ViewKind::Speed);
        EXPECT_TRUE(shown.says("kernel alone (estimate)")) << cause;
        EXPECT_TRUE(shown.says("≈")) << cause;
        EXPECT_TRUE(shown.says(cause)) << cause;
        EXPECT_FALSE(shown.says("The kernel is measured")) << cause;
    }
}

}  // namespace
}  // namespace gridlens::test
