// A property: whatever the kernel and the launch, a cell is painted as a fault only if a finding says so.
#include <fmt/format.h>

#include <numeric>
#include <random>
#include <set>

#include "app/picture/sheet.h"
#include "tests/sim/jobs.h"

namespace gridlens::picture {
namespace {

// Each number chooses one part of the kernel, so random numbers make right kernels, idioms and mistakes alike.
constexpr std::string_view mixed_source = R"(
__global__ void mixed(int* in, int* out, int n, int guard, int source, int target, int store) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if ((guard == 1 && i >= n) || (guard == 2 && i > n) || (guard == 3 && (i < 1 || i >= n - 1))) return;
    if (guard == 4 && (i >= n || i % 3 != 0)) return;
    int value = source == 0 ? 1 : source == 1 ? in[i] : source == 2 ? in[i + 1] : source == 3 ? out[i] : out[i / 2];
    int* place = out + (target == 0 ? i : target == 1 ? 0 : target == 2 ? threadIdx.x : target == 3 ? 2 * i : n - 1 - i);
    if (store == 0) *place = value;
    if (store == 1) *place = 1;
    if (store == 2) atomicAdd(place, value);
    if (store == 3 && value > 3) *place += 1;
}
)";

std::shared_ptr<run::Outcome> random_outcome(std::mt19937& random) {
    const auto below = [&random](u32 limit) { return static_cast<u32>(random() % limit); };
    const auto choice = [&below](u32 limit) { return static_cast<int>(below(limit)); };
    const auto fill = [&below] { return below(3) == 0 ? Fill::Unset : Fill::Index; };
    const u32 n = 1 + below(150);
    const std::vector<Buffer> buffers = {test::ints("in", {n}, fill()),
                                         test::ints("out", {n + below(2) * below(n)}, fill())};
    auto outcome = std::make_shared<run::Outcome>();
    Job& job = outcome->plan.job;
    std::vector<Launch> launches;
    for (u32 left = 1 + below(2); left != 0; --left) {
        const u32 block = 8 << below(3);
        job = test::job_of(mixed_source, "mixed", {{std::max(n / block + below(2), 1U)}, {block}}, buffers,
                           {static_cast<int>(n), choice(5), choice(5), choice(2) * choice(5), choice(4)});
        launches.push_back(job.launches[0]);
    }
    job.launches = launches;
    job.shown = outcome->setup.launch = below(static_cast<u32>(launches.size()));
    outcome->scene = std::make_shared<scene::Scene>();
    outcome->record = test::simulate(job);
    // Now and then a size is a guess, or the record has yet to be checked.
    outcome->record.all_checked = below(8) != 0;
    outcome->verdict = findings::verdict_of(job, outcome->record, std::vector<std::size_t>(below(4) == 0 ? 1 : 0, 1));
    return outcome;
}

std::map<CellState, u64> painted_cells(const run::Frame& frame, std::size_t buffer) {
    const Sheet sheet = memory_sheet(frame, buffer, memory_lattice(memory_extent(frame, buffer), {}));
    std::vector<u64> ids(sheet.lattice.tiles * sheet.lattice.tile_cells);
    std::iota(ids.begin(), ids.end(), 0);
    std::map<CellState, u64> counts;
    for (const CellCode code : codes_of(sheet, ids)) ++counts[code.state()];
    return counts;
}

TEST(PaintedFaults, EachHasItsFinding) {
    const std::map<CellState, std::set<FindingKind>> kinds = {
        {CellState::Unwritten, {FindingKind::Unwritten}},
        {CellState::Raced, {FindingKind::WriteRace, FindingKind::ReadWriteRace}},
        {CellState::ReadUnset, {FindingKind::UninitializedRead}},
        {CellState::OutOfBounds, {FindingKind::OutOfBounds}}};
    std::map<CellState, int> times_seen;
    for (u32 seed = 0; seed < 1500; ++seed) {
        std::mt19937 random(seed);
        const run::Frame frame = {.outcome = random_outcome(random)};
        for (const std::size_t buffer : {0, 1}) {
            std::map<CellState, u64> painted = painted_cells(frame, buffer);
            for (const auto& [state, blaming] : kinds) {
                u64 reported = 0;
                for (const findings::Finding& finding : frame.outcome->verdict.findings) {
                    if (blaming.contains(finding.kind) && finding.buffer == buffer &&
                        finding.launch == frame.outcome->setup.launch)
                        reported += finding.elements;
                }
                SCOPED_TRACE(fmt::format("seed {}, buffer {}, state {}", seed, buffer, static_cast<int>(state)));
                ASSERT_LE(painted[state], reported);
                if (state == CellState::Unwritten) {
                    ASSERT_EQ(painted[state], reported);
                }
                times_seen[state] += painted[state] != 0 ? 1 : 0;
            }
        }
    }
    for (const auto& [state, blaming] : kinds) EXPECT_GT(times_seen[state], 20) << static_cast<int>(state);
}

}  // namespace
}  // namespace gridlens::picture
