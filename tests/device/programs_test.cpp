// A whole program's launches on the GPU engine.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/cli/capture.h"
#include "app/native/large_launches.h"
#include "gpu/capture/format/file.h"
#include "tests/capture/programs.h"
#include "tests/device/engines.h"
#include "tests/device/simulated_backend.h"

namespace gridlens::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class ProgramsOnGpu : public EngineTest {
protected:
    capture::Capture run_with_limit(std::optional<u64> limit, std::vector<std::string> arguments = {}) {
        Control control;
        const std::vector files = {source_folder() / "tests/data/gpu_launches.cu"};
        if (!executable_) executable_ = capture::build_program(native::project_of(files, {}), control);
        const auto open = [this]() -> std::unique_ptr<device::Gpu> {
            ++opened_;
            if (!has_gpu_) throw Unsupported("There is no GPU.");
            return on_gpu() ? device::Gpu::open() : device::gpu_on(make_simulated_backend(), nullptr);
        };
        native::LargeLaunches large(open, limit.value_or(0));
        capture::RunOptions options = {.arguments = std::move(arguments), .input = ""};
        if (limit) options.other_engine = std::bind_front(&native::LargeLaunches::run, &large);
        return capture::run_program(*executable_, options, control);
    }

    /// A letter for each launch: G for the GPU, and s for the simulator.
    static std::string engines_of(const capture::Capture& run) {
        std::string letters;
        for (const capture::CapturedLaunch& launch : run.launches) letters += launch.device.empty() ? 's' : 'G';
        return letters;
    }

    static std::string notes_of(const capture::Capture& run, std::size_t launch) {
        std::string text;
        for (const findings::Note& note : run.notes) text += note.launch == launch ? note.text : "";
        return text;
    }

    void expect_same_results_and_no_verdict(const capture::Capture& simulated) {
        const capture::Capture run = capture::read_capture(capture::file_bytes(run_with_limit(0)), "saved");
        EXPECT_EQ(run.output, simulated.output);
        EXPECT_THAT(finding_texts(run), IsEmpty());
        ASSERT_EQ(engines_of(run), "GGGGGssssGG");
        EXPECT_THAT(notes_of(run, 5), AllOf(HasSubstr("in place of the GPU"), HasSubstr("drops what a kernel prints")));
        EXPECT_THAT(notes_of(run, 6), HasSubstr("address of a __device__ variable"));
        EXPECT_THAT(notes_of(run, 7), HasSubstr("leads to no allocation"));
        EXPECT_THAT(notes_of(run, 8), HasSubstr("an SM's number"));
        EXPECT_EQ(cli::capture_status(run, {}), 3);
        EXPECT_THAT(run.checks, AllOf(testing::Contains("out-of-bounds"), testing::Contains("stream-race"),
                                      Not(testing::Contains("write-race"))));
        EXPECT_THAT(
            cli::capture_text(run),
            AllOf(Not(HasSubstr("No findings")), HasSubstr("Not judged. Launches 0, 1, 2, 3, 4, 9 and 10 ran on"),
                  HasSubstr("only for invalid-launch, out-of-bounds, misaligned, assertion and division-by-zero"),
                  HasSubstr("--engine cpu")));
    }

    void expect_same_findings() {
        const capture::Capture simulated = run_with_limit({}, {"mistakes"}), run = run_with_limit(0, {"mistakes"});
        EXPECT_EQ(engines_of(run), "GGssss");
        EXPECT_EQ(run.output, simulated.output);
        EXPECT_EQ(run.errors, simulated.errors);
        EXPECT_THAT(run.errors, HasSubstr("Assertion `in[INDEX] != 7` failed"));
        std::vector<std::string> found;
        found.reserve(run.findings.size());
        for (const capture::ProgramFinding& each : run.findings)
            found.push_back(fmt::format("{} {}", findings::name_of(each.finding.kind), each.finding.launch));
        EXPECT_THAT(found,
                    ElementsAre("out-of-bounds 0", "uninitialized-read 3", "uninitialized-read 4", "assertion 5"));
        EXPECT_EQ(run.findings.at(0).finding.message, simulated.findings.at(0).finding.message);
        EXPECT_THAT(notes_of(run, 4), HasSubstr("It reads in[64], which is unset"));
        EXPECT_THAT(notes_of(run, 5), HasSubstr("An assertion failed on the GPU"));
        EXPECT_EQ(cli::capture_status(run, {}), 1);
    }

    std::unique_ptr<compile::Executable> executable_;
    int opened_ = 0;
    bool has_gpu_ = true;
};

// One test, so that the program is built once.
TEST_P(ProgramsOnGpu, GiveTheSimulatorsResultsOrStayWithIt) {
    const capture::Capture simulated = run_with_limit({});
    ASSERT_EQ(simulated.output, "kernel: 693 2307493\nhost: 2307493 127007 332 3 7 4\nturns: 0 4950\n");
    ASSERT_EQ(cli::capture_status(simulated, {}), 0) << cli::capture_text(simulated);
    expect_same_results_and_no_verdict(simulated);
    expect_same_findings();

    // The counted work decides, and no GPU is opened for a program whose launches are small.
    EXPECT_EQ(engines_of(run_with_limit(10'000)), "ssssssssssG");
    opened_ = 0;
    EXPECT_EQ(cli::capture_text(run_with_limit(native::most_simulated_work)), cli::capture_text(simulated));
    EXPECT_EQ(opened_, 0);
    has_gpu_ = false;
    EXPECT_EQ(cli::capture_text(run_with_limit(0)), cli::capture_text(simulated));
    EXPECT_EQ(opened_, 1);
}

INSTANTIATE_TEST_SUITE_P(Way, ProgramsOnGpu, testing::Values(Way::Simulated, Way::HostCopy), way_name);

}  // namespace
}  // namespace gridlens::test
