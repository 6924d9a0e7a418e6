// CUDA's rules of order, one at a time, on a machine with round figures: 12 GB/s over the link.
#include <gmock/gmock.h>

#include "gpu/model/host_memory.h"
#include "gpu/model/host_races.h"

namespace gridlens::test::host_model {
namespace {

using namespace model::host;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

constexpr u32 pageable = 0, pinned = 1, device = 2, other = 3, managed = 4;
constexpr u64 size = 1'200'000;  // 100 µs over the link, and 19 pages

Use all(u32 array, bool writes = false) { return {array, 0, size, size, writes}; }

Call copy(u32 from, u32 to, std::optional<u32> stream = {}) {
    return {.type = CallType::Copy,
            .function = "copy",
            .async = stream.has_value(),
            .stream = stream.value_or(0),
            .amount = size,
            .uses = {all(from), all(to, true)}};
}

/// 100 µs, on one of the ten SMs.
Call kernel(u32 stream = 0, std::vector<Use> uses = {}) {
    return {.type = CallType::Launch,
            .function = "k",
            .stream = stream,
            .work = model::KernelWork{.block = {1024, 32}, .block_cycles = 98'000},
            .uses = std::move(uses)};
}

Call apart(Call call) {
    call.non_blocking = true;
    return call;
}

Call touch(Use use) { return {.type = CallType::HostAccess, .uses = {use}}; }

model::GpuModel round_gpu() {
    return {.threads = 1024,
            .sms = 10,
            .clock_hertz = 1e9,
            .memory_bytes_per_second = 400e9,
            .link_bytes_per_second = 16e9};
}

struct Played {
    explicit Played(std::vector<Call> calls)
        : program{{{"pageable", Memory::Pageable, size, true},
                   {"pinned", Memory::Pinned, size, true},
                   {"device", Memory::Device, size},
                   {"other", Memory::Device, size},
                   {"managed", Memory::Managed, size}},
                  std::move(calls)},
          schedule(schedule_of(program, round_gpu(), control)) {}

    // In microseconds.
    u64 returns(std::size_t call) const { return schedule.calls.at(call).end / 1000; }
    u64 begins(std::size_t call) const { return schedule.calls.at(call).begins / 1000; }
    u64 done(std::size_t call) const { return schedule.calls.at(call).done / 1000; }
    std::vector<MemoryRange> held(u32 array, u64 time) {
        return memories_at(program, schedule, time * 1000, control).at(array).ranges;
    }

    /// By the later call.
    std::map<std::size_t, std::string> races() const {
        std::map<std::size_t, std::string> messages;
        for (const Race& race : races_in(program, [](std::size_t call) { return " at " + std::to_string(call); }))
            messages[race.later.number] = race_finding(race, program.arrays[race.array].name).message;
        return messages;
    }

    Control control;
    Program program;
    Schedule schedule;
};

TEST(HostModel, ALaunchReturnsAtOnceAndEachWaitCoversItsOwnWork) {
    const Played run({kernel(1),
                      {.type = CallType::Record, .stream = 1, .event = 1},
                      kernel(1),
                      kernel(2),
                      kernel(2),
                      kernel(2),
                      {.type = CallType::WaitForEvent, .event = 1},
                      {.type = CallType::WaitForStream, .stream = 1},
                      {.type = CallType::WaitForDevice}});
    EXPECT_THAT((std::array{run.returns(0), run.done(0), run.returns(6), run.returns(7), run.returns(8)}),
                ElementsAre(5, 105, 105, 205, 316));
    EXPECT_EQ(run.schedule.totals.overlap, 189'000);
    EXPECT_EQ(Played({apart(kernel(1)), {.type = CallType::Free, .uses = {all(other)}}}).returns(1), 105);
    EXPECT_EQ(Played({kernel(), {.type = CallType::Free, .async = true, .uses = {all(other)}}}).returns(1), 10);
}

TEST(HostModel, TheDefaultStreamWaitsForBlockingStreamsAndTheyForIt) {
    const Played blocking({kernel(1), kernel(0), kernel(2)}), free({apart(kernel(1)), kernel(0), apart(kernel(2))});
    EXPECT_THAT((std::array{blocking.begins(1), blocking.begins(2), free.begins(1), free.begins(2)}),
                ElementsAre(105, 205, 10, 15));
}

TEST(HostModel, KernelsThatFillTheGpuTakeTurns) {
    Call wide = kernel(1);
    wide.work->blocks = 10;
    Call second = wide;
    second.stream = 2;
    EXPECT_EQ(Played({wide, second}).begins(1), 105);
    wide.work->blocks = 30;
    EXPECT_EQ(Played({wide}).done(0), 5 + 2 + 3 * 98);
    wide.work.reset();
    EXPECT_THAT(Played({wide}).schedule.tasks, IsEmpty());
}

TEST(HostModel, ARunningProgramGetsTheTimelinesTimesAfterItsOwnWork) {
    const Played run({copy(pageable, device), kernel(1), {.type = CallType::WaitForDevice}});
    LiveSchedule live(run.program, round_gpu());
    live.advance_host(7'000'000);
    for (std::size_t call = 0; call < run.program.calls.size(); ++call)
        EXPECT_EQ(live.add(run.program.calls[call]).done, 7'000'000 + run.schedule.calls[call].done);
    EXPECT_EQ(live.advance_host(0), 7'000'000 + run.schedule.totals.elapsed);
}

TEST(HostModel, WhichCopiesHoldTheHost) {
    const auto returns = [](const Call& call) { return Played({call}).returns(0); };
    EXPECT_EQ(returns(copy(pinned, device)), 107);
    EXPECT_EQ(returns(copy(device, pinned)), 107);
    EXPECT_EQ(returns(copy(pinned, device, 1)), 5);
    EXPECT_EQ(returns(copy(device, pinned, 1)), 5);
    EXPECT_EQ(returns(copy(device, pageable, 1)), 227);
    EXPECT_EQ(returns(copy(pageable, device, 1)), 221);
    EXPECT_EQ(returns(copy(pageable, pinned, 1)), 125);
    EXPECT_EQ(returns(copy(device, other)), 5);
    EXPECT_EQ(returns({.type = CallType::Fill, .amount = size, .uses = {all(device, true)}}), 5);
    EXPECT_EQ(returns({.type = CallType::Fill, .amount = size, .uses = {all(pinned, true)}}), 107);
}

TEST(HostModel, ThereIsOneCopyEngineEachWay) {
    const Played run({copy(pinned, device, 1), copy(pinned, other, 2), copy(managed, pinned, 3)});
    EXPECT_THAT((std::array{run.begins(0), run.begins(1), run.begins(2)}), ElementsAre(5, 107, 15));
    // A copy that must wait for its stream does not hold up another stream's.
    EXPECT_EQ(Played({kernel(1), kernel(1), copy(pinned, device, 1), copy(pinned, other, 2)}).begins(3), 20);
}

TEST(HostModel, OnlyOrderExcusesAUseNotLuck) {
    const Call writer = kernel(1, {all(device, true)}), reader = kernel(2, {all(device)});
    const Call long_work = {.type = CallType::HostWork, .amount = 1'000'000};
    EXPECT_THAT(Played({writer, long_work, reader}).races(),
                ElementsAre(Pair(2, HasSubstr("reads `device` at 2 without waiting for `k` at 0"))));
    const Played joined({writer,
                         {.type = CallType::Record, .stream = 1, .event = 7},
                         {.type = CallType::StreamWaits, .stream = 2, .event = 7},
                         reader});
    EXPECT_THAT(joined.races(), IsEmpty());
    EXPECT_THAT((std::array{joined.returns(2), joined.begins(3)}), ElementsAre(7, 105));
    EXPECT_THAT(Played({kernel(1, {{device, 0, 8, 8, true}}), kernel(2, {{device, 8, 8, 8, true}})}).races(),
                IsEmpty());
    const Use counter = {device, 0, 4, 4, true, true};
    EXPECT_THAT(Played({kernel(1, {counter}), kernel(2, {counter})}).races(), IsEmpty());
    EXPECT_THAT(
        Played({copy(device, pinned, 1), {.type = CallType::WaitForStream, .stream = 2}, touch(all(pinned))}).races(),
        ElementsAre(Pair(2, HasSubstr("still be writing"))));
    EXPECT_THAT(Played({copy(pinned, device, 1), touch(all(pinned, true))}).races(),
                ElementsAre(Pair(1, HasSubstr("still be reading"))));
}

TEST(HostModel, AWaitForAStreamCoversTheBlockingStreamsOnlyIfItIsTheDefault) {
    const auto races = [](u32 working, u32 awaited) {
        return Played({kernel(working, {all(managed, true)}),
                       {.type = CallType::WaitForStream, .stream = awaited},
                       touch(all(managed))})
            .races();
    };
    EXPECT_THAT(races(1, 0), IsEmpty());
    EXPECT_THAT(races(0, 1), ElementsAre(Pair(2, HasSubstr("waits for another stream"))));
}

TEST(HostModel, OnlyALargePageableCopyMayStillBeArrivingWhenItReturns) {
    Call small = copy(pageable, device);
    small.amount = staged_bytes;
    const Call reader = apart(kernel(1, {all(device)}));
    EXPECT_THAT(Played({small, reader}).races(), IsEmpty());
    EXPECT_THAT(Played({copy(pageable, device), reader}).races(), ElementsAre(Pair(1, HasSubstr("last bytes"))));
}

TEST(HostModel, FinishedStreamsMakeRoomForNewOnes) {
    std::vector<Call> calls;
    for (u32 stream = 1; stream <= 3 * most_checked_streams; ++stream) {
        calls.push_back(kernel(stream, {all(device, true)}));
        calls.push_back({.type = CallType::WaitForStream, .stream = stream});
    }
    calls.push_back(kernel(1, {all(device, true)}));
    calls.push_back(kernel(2, {all(device)}));
    EXPECT_THAT(Played(calls).races(), ElementsAre(Pair(calls.size() - 1, HasSubstr("Put both in one stream"))));
}

TEST(HostModel, AFootprintIsRefinedOnlyWhenItSeemsToRace) {
    const Program program = Played({}).program;
    RaceCheck check(program);
    int refined = 0;
    const auto add = [&](std::size_t number, u32 stream, ByteRun exact) {
        const Footprint footprint = {{{.array = device, .runs = {{0, 64}}, .writes = true, .sure = false}},
                                     [&refined, exact] {
                                         ++refined;
                                         return std::vector<model::host::Access>{{device, {exact}, true}};
                                     }};
        return check.add(kernel(stream), number, "", footprint).races.size();
    };
    EXPECT_EQ(add(0, 1, {0, 4}), 0);
    EXPECT_EQ(add(1, 1, {0, 4}), 0);
    EXPECT_EQ(refined, 0);
    EXPECT_EQ(add(2, 2, {4, 8}), 0);
    EXPECT_EQ(refined, 2);
    EXPECT_EQ(add(3, 3, {7, 9}), 1);
}

TEST(HostModel, PagesMoveOnFirstTouchEitherWay) {
    Played run({touch({managed, 0, 3 * page_bytes, 0, true}),
                kernel(0, {all(managed, true)}),
                kernel(0, {all(managed)}),
                {.type = CallType::WaitForDevice},
                touch({managed, page_bytes - 1, 2}),
                touch({managed, 0, 4})});
    const Totals& totals = run.schedule.totals;
    EXPECT_THAT((std::array{totals.pages_to_device, totals.pages_to_host, totals.faults}), ElementsAre(3, 2, 19 + 2));
    EXPECT_THAT((std::array{run.begins(1), run.begins(2)}), ElementsAre(5 + 100 + 190 + 16, 411));
    const auto end = run.held(managed, 1000);
    ASSERT_EQ(end.size(), 2);
    EXPECT_EQ(std::tuple(end[0].side, end[0].end, end[1].side),
              std::tuple(PageLocation::Host, 2 * page_bytes, PageLocation::Device));

    const Played ahead({touch(all(managed, true)),
                        {.type = CallType::Prefetch, .async = true, .to_device = true, .uses = {{managed, 0, size}}},
                        kernel(0, {all(managed)})});
    EXPECT_THAT((std::array{ahead.schedule.totals.pages_to_device, ahead.schedule.totals.faults, ahead.begins(2)}),
                ElementsAre(19, 0, 207));
}

TEST(HostModel, ACopyGoesStaleWhereTheOtherIsRewritten) {
    Played run({copy(pinned, device), kernel(0, {{device, 400, 800, 800, true}})});
    const auto holdings = [&run](u32 array, u64 time) {
        std::vector<std::pair<u64, Freshness>> found;
        for (const MemoryRange& range : run.held(array, time)) found.emplace_back(range.first, range.freshness);
        return found;
    };
    using enum Freshness;
    EXPECT_THAT(holdings(device, 0), ElementsAre(Pair(0, Blank)));
    EXPECT_THAT(holdings(device, 50), ElementsAre(Pair(0, Changing)));
    EXPECT_THAT(holdings(pinned, 110), ElementsAre(Pair(0, Current)));
    EXPECT_THAT(holdings(pinned, 300), ElementsAre(Pair(0, Current), Pair(400, Stale), Pair(1200, Current)));
}

TEST(HostModel, ManyRunsAreJoinedWithoutGainingAPage) {
    ByteSet bytes(4 * page_bytes, false);
    for (u64 at = 0; at < page_bytes; at += 8) bytes.add(at, 4);
    bytes.add(3 * page_bytes, 4);
    std::vector<Use> uses;
    add_uses(uses, bytes, {});
    ASSERT_EQ(uses.size(), 2);
    EXPECT_THAT((std::array{uses[0].bytes, uses[0].sure, uses[1].first}),
                ElementsAre(page_bytes - 4, 4, 3 * page_bytes));
}

}  // namespace
}  // namespace gridlens::test::host_model
