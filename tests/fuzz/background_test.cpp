// Requests and cancels at random, against all that works off the UI thread. What is asserted is that the last answer is
// the right one; `./run sanitize thread` also looks for races on the way.
#include <fstream>
#include <future>
#include <random>

#include "app/batch/sweep.h"
#include "app/document/recovery.h"
#include "app/editor/proposer.h"
#include "app/native/tools.h"
#include "app/run/commands.h"
#include "app/run/runner.h"
#include "app/views/live_diagram.h"
#include "gpu/platform/file_watcher.h"
#include "gpu/sim/simulator.h"
#include "tests/app/scenes.h"

namespace gridlens::test::background {
namespace {

using namespace std::chrono_literals;

/// Cancels the work some time after it starts. None if that stopped it.
template <class Work>
auto unless_cancelled(std::chrono::microseconds delay, const Work& work) {
    Control control;
    auto running = std::async(std::launch::async, [&] { return std::optional(work(control)); });
    running.wait_for(delay);
    control.cancel();
    try {
        return running.get();
    } catch (const Cancelled&) {
        return decltype(running.get())();
    }
}

/// What the window has, without the window.
struct Desk {
    explicit Desk(scene::Scene scene) : work(std::move(scene), {}) { use_build_cache(); }

    void follow() {
        live.follow(work.scene(), work.state(), {});
        proposer.follow(work, live, false);
        diagram.follow(live.frame());
    }

    void settle() {
        do {
            std::this_thread::sleep_for(1ms);
            follow();
        } while (!live.settled() || !diagram.settled() || proposer.busy());
    }

    /// The frame is the one that a single thread works out.
    void expect_right() {
        settle();
        ASSERT_EQ(live.error(), "");
        Control control;
        const auto outcome = runner.run(work.scene(), work.state().setup, control);
        run::Timeline timeline(outcome);
        const run::Frame right = complete_frame(outcome, work.state(), timeline, control), &shown = live.frame();
        EXPECT_TRUE(shown.outcome->setup == outcome->setup && shown.outcome->summary() == outcome->summary());
        EXPECT_TRUE(shown.cursor == right.cursor && shown.selection == right.selection);
        ASSERT_EQ(std::pair(!shown.trace, !shown.element_threads), std::pair(!right.trace, !right.element_threads));
        EXPECT_TRUE(!right.trace || shown.trace->thread == right.trace->thread);
        EXPECT_TRUE(!right.element_threads || shown.element_threads->readers == right.element_threads->readers);
        if (shown.view.kind == scene::ViewKind::Mapping) return;
        views::ViewCache memo;
        ASSERT_NE(diagram.shown(), nullptr) << diagram.error();
        EXPECT_EQ(diagram.shown()->diagram->facts(), views::make_diagram(right, memo, control)->facts());
    }

    std::atomic<int> wakes = 0;
    std::function<void()> wake = [this] { ++wakes; };
    run::RunService service{[] { return std::make_unique<run::Runner>(native::tools()); }, {}, wake};
    document::Document work;
    run::LiveFrame live{service};
    editor::Proposer proposer{wake};
    views::LiveDiagram diagram{wake};
    run::Runner runner{native::tools()};
};

void act(Desk& desk, std::mt19937& random) {
    using enum scene::ViewKind;
    scene::State& state = desk.work.state();
    const auto below = [&random](u32 end) { return static_cast<u32>(random() % end); };
    switch (below(12)) {
        case 0: run::set_value(state, "tiles", 1 + below(3)); break;
        case 1: run::set_value(state, "tiles", 40 + below(40)); break;  // too long to be waited for
        case 2: run::set_value(state, "use_tiles", below(2)); break;
        case 3: state.selection = {.thread = ThreadPlace{{below(2), 0, 0}, {below(8), below(8), 0}}}; break;
        case 4: state.selection = {.element = below(64)}; break;
        case 5: state.view.buffer = std::array{"a", "c"}[below(2)]; break;
        case 6: state.view.kind = std::array{Mapping, Arrays, Coalescing, Banks, Host}[below(5)]; break;
        case 7: state.cursor = {static_cast<scene::Grain>(below(5)), {below(2), 1 + below(2)}}; break;
        case 8:
        case 9: desk.live.move({static_cast<run::Move::Kind>(below(2))}); break;
        case 10: below(2) == 0 ? desk.live.forget() : desk.work.refresh(); break;
        default: desk.live.stop_run();
    }
}

TEST(Background, TheLastRequestWins) {
    std::mt19937 random(1);
    for (int sitting = 0; sitting < 4; ++sitting) {
        Desk desk(native::open_choice({.name = "tiled-product"}));
        for (int request = 1; request <= 70; ++request) {
            act(desk, random);
            desk.follow();
            if (request % 20 != 0) continue;
            run::set_value(desk.work.state(), "tiles", 4 + request / 20 % 2);
            desk.live.move({run::Move::Kind::Back});
            desk.expect_right();
        }
        EXPECT_GT(desk.wakes, 0);  // and it closes with work under way
    }
}

TEST(Background, AProposalIsForTheLastEdit) {
    const auto code = [](int edit) {
        return "__global__ void k" + std::to_string(edit) + "(int* a) { a[threadIdx.x] = 1; }\n";
    };
    Desk desk(scene::bare_scene(code(0), {}));
    for (int edit = 1; edit <= 6; ++edit) {
        desk.follow();
        std::this_thread::sleep_for(edit * edit * 2ms);
        desk.work.edit(scene::with_code(*desk.work.scene(), code(edit)), false);
    }
    desk.settle();
    desk.expect_right();
    EXPECT_EQ(desk.work.scene()->launches.at(0).kernel, "k6");
}

TEST(Background, ParallelBlocksGiveOneThreadsRecordOrNone) {
    for (const char* lesson : {"tiled-product", "histogram"}) {
        const auto alone = Simulation({.name = lesson, .set = {lesson[0] == 't' ? "tiles=5" : "n=8000"}}).outcome();
        const auto run = [&alone](Control& control) {
            const auto look = [](const Record& part) { part.cells.threads->cells<ThreadCell>(); };
            return sim::run(alone->job(), control,
                            {.threads = 4, .chunk_ops = 64, .on_partial = look, .partial_every = 0ms});
        };
        for (const auto delay : {0us, 200us, 500us, 1000us, 2000us, 5000us, 20'000us, 100'000us, 500'000'000us}) {
            const std::optional<Record> record = unless_cancelled(delay, run);
            EXPECT_TRUE(record ? record->launches == alone->record.launches : delay < 1s) << lesson;
        }
    }
}

TEST(Background, ASweepGivesAllItsVerdictsOrNone) {
    const Simulation lesson({.name = "vector-add", .grid = "down"});
    const auto sweep = [&lesson](Control& control) {
        return run_sweep(lesson.scene, batch::SweepRequest{lesson.state.setup, {{"n", 1, 100}}}, control).results;
    };
    const auto whole = unless_cancelled(500s, sweep);
    ASSERT_EQ(whole.value().size(), 100);
    for (const auto delay : {0ms, 1ms, 5ms, 30ms}) EXPECT_EQ(unless_cancelled(delay, sweep).value_or(*whole), *whole);
}

TEST(Background, TheWatcherSeesTheLastWrite) {
    const Scratch folder;
    const auto busy = folder.write("busy.h", ""), quiet = folder.write("quiet.h", "");
    std::atomic<int> wakes = 0;
    FileWatcher watcher([&wakes] { ++wakes; });
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        watcher.watch(random() % 2 == 0 ? Paths{busy, quiet} : Paths{quiet});
        std::ofstream(busy, std::ios::app) << 'x';
        EXPECT_FALSE(watcher.take_changes().contains(quiet));
        std::this_thread::sleep_for(1ms);
    }
    watcher.watch({busy, quiet});
    std::ofstream(quiet, std::ios::app) << 'x';
    while (!watcher.take_changes().contains(quiet)) std::this_thread::sleep_for(10ms);
    EXPECT_GT(wakes, 0);
}

TEST(Background, WindowsNeverOfferEachOthersWork) {
    const Scratch folder;
    auto other = std::async(std::launch::async, [&folder] {
        for (int round = 0; round < 100; ++round) {
            document::Recovery recovery(folder.path());
            recovery.keep("title = 'Mine'");
            recovery.discard();
        }
    });
    while (other.wait_for(0s) != std::future_status::ready)
        ASSERT_THAT(document::Recovery(folder.path()).abandoned(), testing::IsEmpty());
}

}  // namespace
}  // namespace gridlens::test::background
