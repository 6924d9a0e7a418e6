// Threads that fall short of an array are a finding. A border, a sparse output and spare room are at most a note.
#include "gpu/findings/verdict.h"
#include "tests/sim/jobs.h"

namespace gridlens::findings {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view coverage_source = R"(
#define KERNEL(name) __global__ void name(const int* in, int* out, int n, int m)
#define X (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define Y (int)(blockIdx.y * blockDim.y + threadIdx.y)
#define Z (int)(blockIdx.z * blockDim.z + threadIdx.z)
KERNEL(copy) { if (X < n) out[X] = in[X]; }
KERNEL(unguarded) { out[X] = in[X]; }
KERNEL(numbers) { out[X] = X; }
KERNEL(up_to_128) { if (X < 128) out[X] = X; }
KERNEL(in_place) { if (X < n) out[X] *= 2; }
KERNEL(reversed) { if (X < n) out[n - 1 - X] = in[X]; }
KERNEL(one_short) { if (X < n - 1) out[X] = in[X]; }
KERNEL(difference) { if (X < n - 1) out[X] = in[X + 1] - in[X]; }
KERNEL(shifted) { if (X > 0 && X < n) out[X] = in[X - 1]; }
KERNEL(ghosts) { out[X + m] = in[X]; }
KERNEL(evens) { out[2 * X] = in[X]; }
KERNEL(pairs) { out[X] = in[2 * X] + in[2 * X + 1]; }
KERNEL(sparse) { if (X < n && in[X] % 7 == 0) out[X] = 1; }
KERNEL(lower_half) { if (X < n && in[X] < n / 2) out[X] = 1; }
KERNEL(all_pairs) { if (X < n) { int sum = 0; for (int j = 0; j < n; ++j) sum += in[j]; out[X] = sum; } }
KERNEL(per_block) { int v = X < n ? in[X] : 0; if (threadIdx.x == 0) out[blockIdx.x] = v; }
KERNEL(fours) { if (X < n / 4) ((int4*)out)[X] = ((const int4*)in)[X]; }
KERNEL(strided_fours) { for (int i = X; i < n / 4; i += gridDim.x * blockDim.x) ((int4*)out)[i] = ((const int4*)in)[i]; }
KERNEL(chunks) { int each = n / (gridDim.x * blockDim.x); for (int i = 0; i < each; ++i) out[X * each + i] = in[X * each + i]; }
KERNEL(strides) { for (int i = X; i < n; i += gridDim.x * blockDim.x) out[i] = in[i]; }
KERNEL(every_other_block) { int i = 2 * blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = in[i]; }
KERNEL(no_block_index) { out[threadIdx.x] = X; }
KERNEL(from_one) { if (X < n) out[X + 1] = in[X]; }
// n rows of m.
KERNEL(matrix) { if (Y < n && X < m) out[Y * m + X] = in[Y * m + X]; }
KERNEL(rows_on_x) { if (X < n && Y < m) out[X * m + Y] = in[X * m + Y]; }
KERNEL(transposed) { if (Y < n && X < m) out[X * n + Y] = in[Y * m + X]; }
KERNEL(pixels) { if (Y < n && X < m) for (int c = 0; c < 3; ++c) out[3 * (Y * m + X) + c] = in[Y * m + X]; }
KERNEL(red_only) { if (Y < n && X < m) out[3 * (Y * m + X)] = in[Y * m + X]; }
KERNEL(square_check) { if (Y < n && X < n) out[Y * m + X] = in[Y * m + X]; }
KERNEL(relax) { int i = Y * m + X; if (Y > 0 && X > 0 && Y < n - 1 && X < m - 1) out[i] = in[i - 1] + in[i + 1] + in[i - m] + in[i + m]; }
KERNEL(inner) { int i = (Y + 1) * m + X + 1; out[i] = in[i - 1] + in[i + 1] + in[i - m] + in[i + m]; }
KERNEL(triangle) { if (Y < n && X <= Y) out[Y * m + X] = in[Y * m + X]; }
KERNEL(red_black) { if (Y < n && X < m && (X + Y) % 2 == 0) out[Y * m + X] = in[Y * m + X]; }
KERNEL(top_row) { if (X < m) out[X] = 100; }
KERNEL(diagonal) { if (X < n) out[X * m + X] = 1; }
KERNEL(block_rows) { if (threadIdx.x < m) out[blockIdx.x * m + threadIdx.x] = in[blockIdx.x * m + threadIdx.x]; }
KERNEL(tiles) { for (int j = 0; j < 16; j += 4) { int i = (blockIdx.y * 16 + threadIdx.y + j) * m + X; out[i] = in[i]; } }
KERNEL(flattened) { int i = (blockIdx.y * gridDim.x + blockIdx.x) * 32 + threadIdx.y * 8 + threadIdx.x; if (i < n) out[i] = in[i]; }
KERNEL(cube) { if (Z < n && Y < m && X < m) out[(Z * m + Y) * m + X] = 1; }
__global__ void corner(const int* in, int* out, int n, int lda) { if (Y < n && X < n) out[Y * lda + X] = in[Y * lda + X]; }
KERNEL(chunk_at) { if (X < n) out[m + X] = X; }
KERNEL(square_transposed) { if (Y < n && X < m) out[X * m + Y] = in[Y * m + X]; }
__global__ void bytes(const unsigned char* in, unsigned char* out, int n, int m) { if (Y < n && X < m) out[Y * m + X] = in[Y * m + X]; }
KERNEL(half_the_input) { if (X < n) out[X] = in[X / 2]; }
)";

struct Coverage {
    std::string kernel;
    LaunchShape shape;
    u64 in = 0, out = 0;
    int n = 0, m = 0;
    u64 unwritten = 0;
    std::string cause;
};

Verdict verdict_on(const Coverage& run, Fill fill) {
    const Job job =
        test::job_of(coverage_source, run.kernel, run.shape,
                     {test::ints("in", {run.in}, Fill::Index), test::ints("out", {run.out}, fill)}, {run.n, run.m});
    return verdict_of(job, test::simulate(job));
}

TEST(Unwritten, ThreadsThatFallShortAreAFindingWhetherOrNotTheArrayWasSet) {
    const LaunchShape rounded_down = {{3, 6}, {16, 16}};
    const std::vector<Coverage> slips = {
        {"copy",
         {{3}, {32}},
         100,
         100,
         100,
         0,
         4,
         "gridDim.x is 3, but 100 elements in blocks of 32 need 4: round up."},
        {"copy", {{1}, {32}}, 100, 100, 100, 0, 68, "too few threads"},
        {"copy", {{1}, {1}}, 100, 100, 100, 0, 99, "too few threads"},
        {"copy", {{40}, {1}}, 100, 100, 100, 0, 60, "too few threads"},
        {"copy", {{3}, {32}}, 97, 97, 97, 0, 1, "round up"},
        {"copy", {{3}, {32}}, 128, 128, 100, 0, 32, "need 4"},
        {"unguarded", {{3}, {32}}, 100, 100, 0, 0, 4, "round up"},
        {"numbers", {{1}, {32}}, 1, 128, 0, 0, 96, "too few threads"},
        {"reversed", {{3}, {32}}, 100, 100, 100, 0, 4, "round up"},
        {"all_pairs", {{3}, {32}}, 100, 100, 100, 0, 4, "round up"},
        {"all_pairs", {{1}, {32}}, 100, 100, 100, 0, 68, "too few threads"},
        {"sparse", {{3}, {32}}, 120, 120, 120, 0, 106, "round up"},
        {"one_short", {{4}, {32}}, 100, 100, 100, 0, 1, "off by one"},
        {"fours", {{1}, {32}}, 103, 103, 103, 0, 3, "groups of 4"},
        {"strided_fours", {{1}, {8}}, 103, 103, 103, 0, 3, "groups of 4"},
        {"chunks", {{1}, {32}}, 1000, 1000, 1000, 0, 8, "1,000 / 32 = 31 elements"},
        {"per_block", {{3}, {32}}, 100, 4, 100, 0, 1, "too few blocks"},
        {"every_other_block", {{2}, {32}}, 128, 128, 128, 0, 64, "starts 64 further on"},
        {"no_block_index", {{4}, {32}}, 1, 128, 0, 0, 96, "No index depends on blockIdx.x"},
        {"from_one", {{4}, {32}}, 100, 100, 100, 0, 1, ""},
        {"matrix", rounded_down, 4800, 4800, 100, 48, 192,
         "gridDim.y is 6, but 100 rows in blocks of 16 need 7: round up."},
        {"matrix", rounded_down, 5000, 5000, 100, 50, 392,
         "50 columns in blocks of 16 need 4: round up. gridDim.y is 6"},
        {"matrix", {{4, 10}, {16, 16}}, 9000, 9000, 60, 150, 5160, "x and y are swapped"},
        {"matrix", {{2, 4}, {16, 16}}, 2048, 2048, 32, 64, 1024, "x and y are swapped"},
        {"matrix", {{2, 2}, {16, 16}}, 2048, 2048, 32, 64, 1024, "64 columns"},
        {"matrix", {{2}, {32}}, 500, 500, 10, 50, 450, "one thread along y"},
        {"rows_on_x", {{1, 2}, {16, 16}}, 600, 600, 20, 30, 120, "gridDim.x is 1, but 20 rows"},
        {"transposed", rounded_down, 4800, 4800, 100, 48, 192, "gridDim.y is 6"},
        {"pixels", rounded_down, 4800, 14400, 100, 48, 576, "100 rows"},
        {"square_check", {{3, 2}, {16, 16}}, 960, 960, 24, 40, 384, "Along x the threads stop at 24"},
        {"relax", {{2, 2}, {16, 16}}, 1600, 1600, 40, 40, 639, "round up"},
        {"block_rows", {{10}, {32}}, 500, 500, 10, 50, 180, "each block has 32 threads"},
        {"tiles", {{2, 2}, {16, 4}}, 1600, 1600, 40, 40, 576, "too few blocks"},
        {"flattened", {{2, 2}, {8, 4}}, 150, 150, 150, 0, 22, "too few threads"},
        {"cube", {{2, 2, 2}, {4, 4, 4}}, 1, 640, 10, 8, 128, "10 slices"},
    };
    for (const Coverage& slip : slips) {
        for (const Fill fill : {Fill::Unset, Fill::Zeros}) {
            SCOPED_TRACE(testing::Message() << slip.kernel << ", leaving " << slip.unwritten);
            const Verdict verdict = verdict_on(slip, fill);
            const auto found = std::ranges::find(verdict.findings, FindingKind::Unwritten, &Finding::kind);
            EXPECT_NE(found, verdict.findings.end());
            if (found == verdict.findings.end()) continue;
            EXPECT_EQ(found->elements, slip.unwritten);
            EXPECT_THAT(found->cause, HasSubstr(slip.cause));
        }
    }
    EXPECT_EQ(verdict_on({"in_place", {{3}, {32}}, 1, 100, 100}, Fill::Index).findings.at(0).elements, 4);
}

TEST(Unwritten, EveryGridThatIsRoundedDownIsFound) {
    for (u32 rows = 4; rows <= 20; ++rows) {
        for (u32 columns = 8; columns <= 26; ++columns) {
            for (const char* kernel : {"matrix", "transposed"}) {
                const u64 size = u64{rows} * columns;
                const Coverage run = {kernel,
                                      {{columns / 8, rows / 4}, {8, 4}},
                                      size,
                                      size,
                                      static_cast<int>(rows),
                                      static_cast<int>(columns)};
                EXPECT_EQ(verdict_on(run, Fill::Zeros).findings.size(), rows % 4 == 0 && columns % 8 == 0 ? 0U : 1U)
                    << kernel << ": " << rows << " x " << columns;
            }
        }
    }
}

TEST(Unwritten, ABorderASparseOutputAndSpareRoomAreANote) {
    const LaunchShape enough = {{3, 2}, {16, 16}};
    const std::vector<Coverage> meant = {
        {"copy", {{4}, {32}}, 100, 128, 100},
        {"copy", {{4}, {32}}, 1024, 1024, 128},
        {"copy", {{4}, {32}}, 1024, 1024, 128, 1024},
        {"copy", {{4}, {32}}, 100, 100, 50},
        {"unguarded", {{4}, {32}}, 128, 1024},
        {"numbers", {{1}, {10}}, 1, 100},
        {"no_block_index", {{1}, {32}}, 1, 1024},
        {"up_to_128", {{4}, {32}}, 1, 1024},
        {"difference", {{4}, {32}}, 100, 100, 100},
        {"difference", {{4}, {32}}, 129, 129, 129},
        {"shifted", {{4}, {32}}, 100, 100, 100},
        {"ghosts", {{4}, {32}}, 128, 134, 0, 3},
        {"evens", {{4}, {32}}, 128, 256},
        {"pairs", {{2}, {32}}, 128, 128, 128},
        {"sparse", {{4}, {32}}, 100, 100, 100},
        {"lower_half", {{4}, {32}}, 128, 128, 128},
        {"per_block", {{4}, {32}}, 128, 128, 128},
        {"per_block", {{1}, {32}}, 32, 32, 32},
        {"strides", {{1}, {32}}, 1024, 1024, 128},
        {"fours", {{1}, {32}}, 103, 103, 100},
        {"relax", enough, 960, 960, 24, 40},
        {"relax", {{2, 2}, {16, 16}}, 1089, 1089, 33, 33},
        {"inner", {{2, 2}, {16, 16}}, 1156, 1156, 34, 34},
        {"triangle", enough, 576, 576, 24, 24},
        {"red_black", enough, 960, 960, 24, 40},
        {"red_only", enough, 960, 2880, 24, 40},
        {"top_row", {{1}, {32}}, 1, 1024, 32, 32},
        {"top_row", {{2}, {32}}, 1, 960, 24, 40},
        {"diagonal", {{1}, {32}}, 1, 576, 24, 24},
        {"corner", {{2, 2}, {16, 16}}, 2048, 2048, 32, 64},
        {"matrix", enough, 2048, 2048, 24, 40},
    };
    for (const Coverage& run : meant) {
        for (const Fill fill : {Fill::Unset, Fill::Zeros}) {
            SCOPED_TRACE(testing::Message() << run.kernel << " into " << run.out << ", n = " << run.n);
            const Verdict verdict = verdict_on(run, fill);
            for (const Finding& finding : verdict.findings) ADD_FAILURE() << finding.message;
            EXPECT_THAT(verdict.notes, testing::Contains(testing::Field(&Note::text, HasSubstr("in `out`"))));
        }
    }
}

TEST(Unwritten, IsJudgedAtTheLastLaunchThatStoresWhicheverIsShown) {
    Job job = test::job_of(coverage_source, "copy", {{1}, {32}},
                           {test::ints("in", {100}, Fill::Index), test::ints("out", {10, 10})}, {100, 0});
    job.launches.resize(3, job.launches[0]);
    job.launches[1].shape.grid.x = 3;
    job.launches[2].arguments[2] = test::scalar(0);
    for (job.shown = 0; job.shown < 3; ++job.shown) {
        const Finding finding = verdict_of(job, test::simulate(job)).findings.at(0);
        EXPECT_EQ(std::tie(finding.severity, finding.launch, finding.elements, finding.index),
                  std::tuple(Severity::Warning, 1U, 4U, 96));
        EXPECT_THAT(finding.message, HasSubstr("the first is out[96] (that is, out[9][6])."));
    }
    job.shown = 0;
    const std::array<std::size_t, 1> out = {1};
    EXPECT_EQ(verdict_of(job, test::simulate(job), out).level(), Level::Guessed);
    job.launches[2].shape.block.x = 1025;
    const Verdict refused = verdict_of(job, test::simulate(job));
    EXPECT_THAT(refused.findings, ElementsAre(testing::Field(&Finding::kind, FindingKind::InvalidLaunch)));
    EXPECT_THAT(refused.checks, testing::Not(testing::Contains("unwritten")));
    EXPECT_THAT(refused.not_checked, HasSubstr("unwritten"));
}

TEST(Unwritten, ChunksThatFallShortAreAFinding) {
    const auto in_chunks = [](int chunk, u32 blocks, u64 size) {
        Job job = test::job_of(coverage_source, "chunk_at", {{blocks}, {32}},
                               {test::ints("in", {1}), test::ints("out", {size})}, {chunk, 0});
        job.launches.resize(4, job.launches[0]);
        for (int number = 0; number < 4; ++number) job.launches[number].arguments[3] = test::scalar(number * chunk);
        const Verdict verdict = verdict_of(job, test::simulate(job));
        return verdict.findings.empty() ? "" : verdict.findings[0].cause;
    };
    EXPECT_THAT(in_chunks(100, 3, 400), HasSubstr("a chunk of 100 elements in blocks of 32 needs 4"));
    EXPECT_THAT(in_chunks(100, 4, 403), HasSubstr("one more launch"));
    EXPECT_EQ(in_chunks(100, 4, 512), "");
}

TEST(Unwritten, ForgottenChannelsAreAFinding) {
    const ValueType byte = scalar_type("unsigned char", ScalarKind::Unsigned, 1);
    const Job job = test::job_of(coverage_source, "bytes", {{3, 2}, {16, 16}},
                                 {{"in", byte, {2880}, Fill::Zeros}, {"out", byte, {2880}}}, {24, 40});
    EXPECT_THAT(verdict_of(job, test::simulate(job)).findings.at(0).cause, HasSubstr("3 bytes for each pixel"));
}

TEST(OutOfBounds, AWrongRowLengthIsNamed) {
    const Job job = test::job_of(coverage_source, "square_transposed", {{3, 2}, {16, 16}},
                                 {test::ints("in", {24, 40}, Fill::Index), test::ints("out", {40, 24})}, {24, 40});
    EXPECT_EQ(verdict_of(job, test::simulate(job)).findings.at(0).cause,
              "The index steps by 40 from row to row, which is the number of rows. A row of `out` has 24 elements.");
}

TEST(Unread, MuchOfAnInputIsANote) {
    EXPECT_THAT(verdict_on({"half_the_input", {{4}, {32}}, 100, 100, 100}, Fill::Unset).notes,
                ElementsAre(testing::Field(&Note::text, HasSubstr("No thread reads 50 of the 100 elements in `in`"))));
    EXPECT_THAT(verdict_on({"copy", {{4}, {32}}, 400, 100, 100}, Fill::Unset).notes, IsEmpty());
}

}  // namespace
}  // namespace gridlens::findings
