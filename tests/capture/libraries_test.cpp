// Thrust, CUB, cuRAND and cooperative launches. nvcc is slow over these, so each program has many cases, of which its
// argument chooses one.
#include <gmock/gmock.h>

#include "gpu/capture/format/file.h"
#include "gpu/capture/format/folded_calls.h"
#include "gpu/platform/files.h"
#include "gpu/sim/simulator.h"
#include "tests/capture/programs.h"
#include "tests/capture/samples.h"

namespace gridlens::test {
namespace {

using testing::AllOf, testing::Contains, testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::Not;

class ManyCases {
public:
    explicit ManyCases(const std::string& name) : text_(read_file(sample("libraries", name))) {
        executable_ = capture::build_program({.sources = {{name, text_}}}, control_);
    }

    capture::Capture run(const std::string& chosen = {}) {
        capture::RunOptions options = {.input = ""};
        if (!chosen.empty()) options.arguments = {chosen};
        return capture::run_program(*executable_, options, control_);
    }

    /// The number of the line that ends with this comment.
    u32 line(const std::string& comment) const {
        const std::size_t at = text_.find("  // " + comment + '\n');
        EXPECT_NE(at, std::string::npos) << comment;
        return 1 + static_cast<u32>(std::ranges::count(text_.substr(0, at), '\n'));
    }

    /// Expects this to be among the case's findings, and none to name a library's insides.
    void expect_finding(const std::string& chosen, FindingKind kind, const std::string& comment,
                        const std::string& words) {
        const capture::Capture ran = run(chosen);
        const auto is_it = [&](const capture::ProgramFinding& found) {
            return found.finding.kind == kind && found.finding.line == line(comment) &&
                   found.finding.message.find(words) != std::string::npos;
        };
        EXPECT_TRUE(std::ranges::any_of(ran.findings, is_it)) << chosen << testing::PrintToString(finding_texts(ran));
        EXPECT_THAT(finding_texts(ran), Not(Contains(testing::ContainsRegex("cub::[A-Za-z_]*[Kk]ernel|`d_|_SM_"))));
    }

private:
    Control control_;
    std::string text_;
    std::unique_ptr<compile::Executable> executable_;
};

void expect_clean_run(const capture::Capture& run, const std::string& output) {
    EXPECT_EQ(run.output, output);
    EXPECT_EQ(run.ending, capture::Ending{}) << run.ending.message;
    EXPECT_THAT(finding_texts(run), IsEmpty());
    for (const findings::Note& note : run.notes) ADD_FAILURE() << note.text;
}

using LibraryProgram = testing::TestWithParam<std::string>;

TEST_P(LibraryProgram, PrintsWhatAGpuDid) {
    expect_clean_run(captured_file(sample("courses", GetParam() + ".cu")),
                     read_file(sample("courses", GetParam() + ".out")));
}
INSTANTIATE_TEST_SUITE_P(Courses, LibraryProgram,
                         testing::Values("cub-block-scan", "curand-darts", "grid-sync", "thrust-sort"), sample_name);

void expect_folded_calls(const capture::Capture& run) {
    std::vector<std::string> launching;
    for (const capture::FoldedCalls& calls : folded_calls(run)) {
        const capture::Call& first = run.calls[calls.first];
        EXPECT_NE(first.where.line, 0U) << first.function;
        if (calls.launches != 0) launching.push_back(first.library.empty() ? first.function : first.library);
    }
    launching.resize(launching.size() / 2);
    EXPECT_THAT(launching, ElementsAre("thrust::device_vector", "scramble", "thrust::inclusive_scan", "thrust::copy_if",
                                       "thrust::count_if", "thrust::device_vector", "thrust::for_each",
                                       "thrust::reduce", "cub::DeviceScan::ExclusiveSum", "thrust::stable_sort",
                                       "thrust::sequence", "thrust::sort_by_key"));
    for (const capture::CapturedLaunch& launch : run.launches) {
        EXPECT_LT(launch.text.size(), 80U) << launch.text;
        EXPECT_TRUE(launch.job || !library_of(run, launch).empty());
    }
}

TEST(Libraries, ThrustRunsAndBlamesOnlyTheUser) {
    ManyCases program("thrust.cu");
    const capture::Capture right = program.run();
    const std::string sorts = "cub scan right\nmerge sort right\nsort_by_key right\n";
    expect_clean_run(right, "scan right\ncopy_if right\n18 odd, 18 kept\nsum 19182, twice 38364\n" + sorts +
                                "scan right\ncopy_if right\n3497 odd, 3497 kept\nsum 3529337, twice 7058674\n" + sorts);
    expect_folded_calls(right);
    EXPECT_LT(capture::file_bytes(right).size(), 6U << 20);

    using enum FindingKind;
    program.expect_finding("functor", OutOfBounds, "looks up", "table[1000]");
    program.expect_finding("range", OutOfBounds, "too far", "reads values[1000], but `values` has 1,000 elements");
    program.expect_finding("host", ApiError, "host memory", "does not lead to memory that the GPU can reach");
    program.expect_finding("unset", UninitializedRead, "unset sum", "reads raw[0], and nothing has set it");
    program.expect_finding("race", WriteRace, "adds plainly", "runs that line for many elements at once");
    program.expect_finding("element", ApiError, "one past", "points outside `values`");
    EXPECT_THAT(finding_texts(program.run("short")),
                ElementsAre(testing::StartsWith("unwritten: No thread reaches 104 of")));
}

TEST(Libraries, CubsBlocksRunAndBlameOnlyTheUser) {
    ManyCases program("blocks.cu");
    expect_clean_run(program.run(),
                     "raking scan 4797 9513\nwarp scans 4797 7974\nsums 3505 96\nmax 84 84\nwarps 523 1016\n"
                     "merged 100 50\nbins 16 16\nsorted 50 100\n");
    using enum FindingKind;
    program.expect_finding("barrier", ReadWriteRace, "first use", "`scratch` is CUB's TempStorage");
    program.expect_finding("block", UninitializedRead, "stores the offset", "must be the launch's, which is 64");
    program.expect_finding("unset", UninitializedRead, "stores the offset", "reads in[0]");
    program.expect_finding("tile", OutOfBounds, "stores a tile", "data[301]");
}

// The numbers in random.out are from cuRAND 10.4's own generator for the host.
TEST(Libraries, CurandGivesItsOwnNumbers) {
    ManyCases program("random.cu");
    const std::string numbers = read_file(sample("libraries", "random.out"));
    expect_clean_run(program.run("on-host"), numbers);
    const capture::Capture run = program.run();
    expect_clean_run(run, numbers + "4096 alike\n");
    // As nvcc compiles it, seeding one warp takes more instructions than this.
    Job seeding = *run.launches.at(0).job;
    seeding.work_budget = 128 * 20'000;
    Control control;
    EXPECT_NO_THROW(sim::run(seeding, control));

    program.expect_finding("unseeded", FindingKind::UninitializedRead, "draws", "needs curand_init");
    program.expect_finding("too-many", FindingKind::ApiError, "generates", "curandGenerate");
    EXPECT_THAT(program.run("sobol").ending.message, HasSubstr("only CURAND_RNG_PSEUDO_DEFAULT"));
}

TEST(Cooperative, AGridsSyncOrdersItsBlocks) {
    ManyCases program("cooperative.cu");
    const std::string rotated = "cudaSuccess cudaSuccess 72 128\n";
    for (const char* chosen : {"right", "many-blocks", "sized"}) expect_clean_run(program.run(chosen), rotated);
    expect_clean_run(program.run("split"), "cudaSuccess cudaSuccess 32640 32640\n");
    EXPECT_EQ(program.run("valid").output, "cudaSuccess cudaSuccess 1 0\n");

    using enum FindingKind;
    program.expect_finding("one-sync", ReadWriteRace, "reads a", "Only the grid's sync() orders different blocks");
    program.expect_finding("plain", Assertion, "first sync", "cudaLaunchCooperativeKernel");
    program.expect_finding("early", NoProgress, "sync after return", "block 3 has ended without reaching it");
    for (const auto& [chosen, fit] : {std::pair("one-too-many", "1,056 fit"), {"too-many-blocks", "4,224 fit"}}) {
        const capture::Capture run = program.run(chosen);
        EXPECT_EQ(run.output, "cudaErrorCooperativeLaunchTooLarge cudaSuccess 0 200\n");
        EXPECT_THAT(finding_texts(run), ElementsAre(AllOf(HasSubstr("invalid-launch"), HasSubstr(fit))));
    }

    const capture::Capture saved = capture::read_capture(capture::file_bytes(program.run("right")), "saved");
    Control control;
    const Record again = sim::run(*saved.launches.at(0).job, control);
    EXPECT_THAT(again.launches[0].faults, IsEmpty());
    EXPECT_EQ(again.cells.values[0]->cell<int>(200), 128);
}

}  // namespace
}  // namespace gridlens::test
