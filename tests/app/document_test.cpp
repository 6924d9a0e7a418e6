#include "app/document/document.h"

#include <sys/resource.h>

#include <csignal>

#include "app/document/recovery.h"
#include "app/native/open.h"
#include "app/run/commands.h"
#include "app/run/lessons.h"
#include "app/scene_file/scene_file.h"
#include "tests/app/scenes.h"
#include "tests/support/moments.h"

namespace gridlens::test {
namespace {

using namespace document;
using scene::Grain;
using testing::HasSubstr;

/// A pin for each letter.
Document pinned(std::string_view captions) {
    scene::Scene scene = native::open_scene("square");
    scene.deck.pins.clear();
    Document work(std::move(scene), {});
    for (const char letter : captions) {
        run::set_value(work.state(), "n", letter);
        work.add_pin({letter});
        work.checkpoint();
    }
    return work;
}

std::string captions(const Document& work) {
    std::string text;
    for (const scene::Slide& pin : work.deck().pins) text += pin.caption;
    return text;
}

TEST(Pins, AClickerWalksThemAndRevealsFirst) {
    Document work = pinned("ac");
    EXPECT_FALSE(work.walk(1));
    EXPECT_TRUE(work.walk(-1));
    EXPECT_EQ(work.state().setup.values.at("n"), 'a');
    EXPECT_FALSE(work.walk(-1));
    work.state().view.hidden = true;
    work.add_pin("b");
    EXPECT_EQ(captions(work), "abc");
    EXPECT_TRUE(work.walk(1));
    EXPECT_EQ(work.slide().caption, "b");
    EXPECT_FALSE(work.state().view.hidden);
    EXPECT_TRUE(work.deck().pins[1].state.view.hidden);
    work.remove_pin();
    EXPECT_EQ(captions(work), "ac");
    EXPECT_EQ(work.slide().caption, "c");
}

TEST(Pins, ReorderingKeepsTheCurrentOne) {
    for (std::size_t move = 0; move < 64; ++move) {
        const std::size_t from = move % 4, to = move / 4 % 4, current = move / 16;
        std::string order = "abcd";
        Document work = pinned(order);
        work.show_pin(current);
        work.move_pin(from, to);
        const char moved = order[from], shown = order[current];
        EXPECT_EQ(captions(work), order.erase(from, 1).insert(to, 1, moved));
        EXPECT_EQ(order.at(work.pin().value()), shown);
    }
}

TEST(Undo, TakesBackWorkButNotLookingAround) {
    Document work = pinned("ab");
    work.state().selection = {.element = 3};
    work.checkpoint();
    EXPECT_TRUE(work.undo());
    EXPECT_EQ(captions(work), "a");
    EXPECT_TRUE(work.undo());
    EXPECT_FALSE(work.modified());
    EXPECT_FALSE(work.undo());
    EXPECT_TRUE(work.redo());
    EXPECT_EQ(captions(work), "a");
    run::set_value(work.state(), "n", 5);
    EXPECT_FALSE(work.redo());
    work.open(native::open_scene("volume"), {});
    EXPECT_TRUE(work.undo());
    EXPECT_EQ(work.state().setup.values.at("n"), 5);
    EXPECT_TRUE(work.has_unsaved_class());
}

TEST(Save, KeepsWhatAnEditorHasWrittenMeanwhile) {
    const Scratch folder;
    const std::filesystem::path file = folder.path() / "class.toml";
    Document work = pinned("a");
    work.save(file);
    work.add_pin("b");
    work.save(file);
    const std::string edited = "# My notes\n" + read_file(file);
    write_file(file, edited);
    EXPECT_THAT(complaint([&] { work.save(file); }), HasSubstr("changed by another program"));
    EXPECT_EQ(read_file(file), edited);
    work.save(folder.path() / "other.toml");
    EXPECT_EQ(scene_file::load(folder.path() / "other.toml").deck.pins.size(), 2);
}

TEST(Save, AFailedOneLeavesTheFileWhole) {
    const Scratch folder;
    const std::filesystem::path file = folder.path() / "class.toml";
    Document work = pinned("ab");
    work.save(file);
    EXPECT_FALSE(work.modified());
    EXPECT_TRUE(scene_file::load(file).deck == work.deck());
    const std::string before = read_file(file);

    work.add_pin("c");
    rlimit usual{};
    ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit small = {100, usual.rlim_max};  // as a disk that fills partway through
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &small);
    const std::string message = complaint([&] { work.save(file); });
    ::setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_THAT(message, HasSubstr("class.toml: File too large"));
    EXPECT_THAT(complaint([&] { work.save(folder.path() / "gone/class.toml"); }), HasSubstr("cannot write"));
    EXPECT_EQ(read_file(file), before);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
    EXPECT_TRUE(work.has_unsaved_class());
    EXPECT_EQ(work.path(), file);
}

TEST(Recovery, OffersOnlyWorkThatNoWindowOwns) {
    const Scratch folder;
    const Recovery next(folder.path() / "unsaved");
    const Document work = pinned("ab");
    {
        Recovery running(folder.path() / "unsaved");
        running.keep("saved since");
        running.discard();
        running.keep("older");
        running.keep(scene_text(*work.scene(), work.deck()));
        EXPECT_THAT(next.abandoned(), testing::IsEmpty());
    }
    ASSERT_EQ(next.abandoned().size(), 1U);
    std::filesystem::path file = next.abandoned()[0];
    EXPECT_TRUE(scene_file::load(file).deck == work.deck());
    write_file(file.replace_extension(".lock"), "");  // a crash leaves it behind, unlocked
    EXPECT_EQ(next.abandoned().size(), 1U);
}

TEST(GoTo, FindsAThreadOrAnElement) {
    Simulation run({.name = "matrix-add"});
    const auto outcome = run.outcome();
    run::go_to(run.state, *outcome, "(13, 8)");
    EXPECT_TRUE(run.state.selection.thread == (ThreadPlace{{1, 1, 0}, {5, 2, 0}}));
    run::go_to(run.state, *outcome, "a[8][13]");
    EXPECT_EQ(run.state.selection.element, 173);
    EXPECT_EQ(run.state.view.buffer, "a");
    EXPECT_THAT(complaint([&] { run::go_to(run.state, *outcome, "[0][20]"); }), HasSubstr("no such element"));
    EXPECT_THAT(complaint([&] { run::go_to(run.state, *outcome, "24"); }), HasSubstr("from 0 to 23"));
}

/// All that can be seen of a launch at one position.
struct Seen {
    std::vector<ThreadCell> threads;
    std::vector<ElementCell> elements;
    std::vector<std::vector<std::byte>> values;
    std::optional<BlockState> block;
    bool operator==(const Seen&) const = default;
};

/// Two launches with barriers and shared memory, the first of three blocks.
class Stepping : public testing::Test {
protected:
    Stepping() {
        for (std::size_t launch = 0; launch < 2; ++launch) {
            run.state.setup.launch = launch;
            outcomes.push_back(run.outcome());
            timelines.push_back(std::make_unique<run::Timeline>(outcomes.back()));
        }
    }

    run::Position moved(const run::Position& from, run::Move::Kind kind, u64 target = 0) {
        return timelines.at(from.launch)->moved(from.cursor, {kind, target}, run.control);
    }

    Moment moment(const run::Position& at) { return timelines.at(at.launch)->stop_at(at.cursor, run.control).moment; }

    Seen seen(const run::Position& at) {
        if (!at.cursor.time) return {};
        const Moment now = moment(at);
        const run::Outcome& outcome = *outcomes.at(at.launch);
        Seen result = {.block = now.block};
        for (u32 rank = 0; rank < outcome.shape().threads(); ++rank) {
            result.threads.push_back(thread_at(now, outcome.job(), outcome.record, rank));
        }
        const std::size_t output = at.launch + 1;
        for (u64 i = 0; i < outcome.job().buffers[output].elements(); ++i) {
            result.elements.push_back(element_at(now, outcome.job(), outcome.record, output, static_cast<i64>(i)));
            result.values.push_back(value_at(now, outcome.job(), outcome.record, output, i));
        }
        return result;
    }

    std::vector<run::Position> walk(Grain grain, Order order) {
        std::vector<run::Position> stops = {{0, {grain, order, Time{}}}};
        while (stops.size() < 5000) {
            const run::Position next = moved(stops.back(), run::Move::Kind::Forward);
            if (next == stops.back()) break;
            stops.push_back(next);
        }
        return stops;
    }

    Simulation run{{.name = "block-sums", .set = {"n=150"}}};
    std::vector<std::shared_ptr<const run::Outcome>> outcomes;
    std::vector<std::unique_ptr<run::Timeline>> timelines;
};

TEST_F(Stepping, BackVisitsTheStopsThatForwardDid) {
    for (const Order order : {Order{}, Order{11, 2}}) {
        std::size_t coarser = 0;
        for (const Grain grain : {Grain::Launch, Grain::Block, Grain::Barrier, Grain::Warp, Grain::Line}) {
            SCOPED_TRACE(testing::Message() << "grain " << static_cast<int>(grain) << ", seed " << order.seed);
            const std::vector<run::Position> stops = walk(grain, order);
            ASSERT_TRUE(stops.back() == (run::Position{1, {grain, order, std::nullopt}}));
            EXPECT_GT(stops.size(), coarser);
            coarser = stops.size();
            std::vector<Seen> first;
            first.reserve(stops.size());
            for (const run::Position& stop : stops) first.push_back(seen(stop));
            for (std::size_t i = stops.size() - 1; i > 0; --i) {
                const run::Position back = moved(stops[i], run::Move::Kind::Back);
                ASSERT_TRUE(back == stops[i - 1]) << i;
                ASSERT_TRUE(moved(back, run::Move::Kind::Forward) == stops[i]) << i;
                ASSERT_TRUE(seen(back) == first[i - 1]) << i;
            }
            EXPECT_TRUE(moved(stops[0], run::Move::Kind::Back) == stops[0]);
        }
    }
}

TEST_F(Stepping, TheLastLineLeavesTheFullRunsRecord) {
    for (const Order order : {Order{}, Order{11, 2}}) {
        for (std::size_t launch = 0; launch < 2; ++launch) {
            const Seen last = seen(moved({launch, {Grain::Line, order, std::nullopt}}, run::Move::Kind::Back));
            const Cells& cells = outcomes[launch]->record.cells;
            EXPECT_TRUE(last.threads == cells.threads->cells<ThreadCell>());
            EXPECT_TRUE(last.elements == cells.elements[launch + 1]->cells<ElementCell>());
            EXPECT_EQ(last.values.at(0), cells.values[launch + 1]->cells<std::byte>(0, 4));
        }
    }
    EXPECT_EQ(outcomes[1]->record.cells.values[2]->cell<i32>(0), 149 * 150 / 2);
}

TEST_F(Stepping, RunsToALineInEachBlockAndGoesRound) {
    constexpr u32 store = 13;
    const Order order = {11, 1};
    run::Position at = {0, {Grain::Block, order, Time{}}};
    for (u32 turn = 0; turn < 4; ++turn) {
        at = moved(at, run::Move::Kind::ToLine, store);
        const Tick tick = moment(at).block.value().tick;
        EXPECT_EQ(tick.line, store);
        EXPECT_EQ(tick.lanes, 1U);
        EXPECT_EQ(tick.block, block_at(order, turn % 3, 3));
    }
    EXPECT_EQ(at.cursor.grain, Grain::Line);
    EXPECT_THAT(complaint([&] { moved(at, run::Move::Kind::ToLine, 99); }), HasSubstr("No thread"));
}

TEST_F(Stepping, GoesToTheWarpOfAThread) {
    const run::Position end = {0, {Grain::Block, {11, 2}, std::nullopt}};
    for (u32 thread = 5; thread < 192; thread += 32) {
        const Tick tick = moment(moved(end, run::Move::Kind::ToThread, thread)).block.value().tick;
        EXPECT_EQ(tick.block, thread / 64);
        EXPECT_EQ(tick.warp, thread / 32 % 2);
        EXPECT_LE(tick.line, 3U);
    }
    EXPECT_THAT(complaint([&] { moved(end, run::Move::Kind::ToThread, 192); }), HasSubstr("no such thread"));
}

}  // namespace
}  // namespace gridlens::test
