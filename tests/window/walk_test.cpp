// A seeded random walk through the window. GRIDLENS_WALK_SEED and GRIDLENS_WALK_ACTIONS choose another walk. With
// GRIDLENS_WALK_HASTY set, most actions do not wait for the one before, which finds races but does not repeat exactly.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "app/picture/block_card.h"
#include "app/picture/typeset.h"
#include "gpu/platform/files.h"
#include "tests/window/invariants.h"
#include "tests/window/walker.h"

namespace gridlens::test {
namespace {

constexpr u64 usual_actions = 5000;

u64 walk_setting(const char* name, u64 usual) {
    const std::string text = environment(name);
    return text.empty() ? usual : std::stoull(text);
}

/// Says what led up to a crash or a hang, and lets the signal go on to end the process.
class LastWords {
public:
    LastWords() {
        for (const int number : {SIGSEGV, SIGABRT, SIGFPE, SIGALRM}) {
            struct sigaction action = {};
            if (::sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;  // a sanitizer's
            action.sa_handler = say;
            action.sa_flags = static_cast<int>(SA_RESETHAND);
            ::sigaction(number, &action, nullptr);
        }
    }
    LastWords(const LastWords&) = delete;
    LastWords& operator=(const LastWords&) = delete;
    ~LastWords() { ::alarm(0); }

    /// Call this again within 150 seconds.
    static void are(const std::string& words) {
        size = static_cast<int>(words.copy(text.data(), text.size()));
        ::alarm(150);
    }

private:
    static void say(int number) {
        [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, text.data(), size);
        ::raise(number);
    }
    static inline std::array<char, 8192> text;
    static inline volatile std::sig_atomic_t size = 0;
};

/// A slider goes up to millions, which would take the whole walk's time.
void keep_small(Puppet& puppet) {
    constexpr i64 most_blocks_an_axis = 40;
    scene::Setup& setup = puppet.document.state().setup;
    for (const scene::Slider& slider : puppet.scene().sliders) {
        i64 most = slider.sizes_block ? 1025 : std::max<i64>(std::min<i64>(slider.value, 4096), 100);
        i64& value = setup.values.at(slider.name);
        for (const scene::Slide& pin : puppet.scene().deck.pins) {
            if (pin.state.setup.values == setup.values) most = std::max(most, value);
        }
        value = std::min(value, most);
    }
    for (int axis = 0; axis < 3; ++axis)
        setup.hand_grid[axis] = std::min<u32>(setup.hand_grid[axis], most_blocks_an_axis);
}

/// Some views need an optimised compile, which only the lessons about them bring along, and one times whole programs.
/// Only a longer walk has time for those.
void avoid_compiling_views(Puppet& puppet) {
    using enum scene::ViewKind;
    const auto needs_compile = [](scene::ViewKind view) {
        return view == Sms || view == Warps || view == Occupancy || view == Chip;
    };
    const auto is_about_sms = [](const scene::Slide& pin) {
        return pin.state.view.kind == Sms || pin.state.view.kind == Warps || pin.state.view.kind == Occupancy;
    };
    const bool brought = std::ranges::any_of(puppet.scene().deck.pins, is_about_sms) &&
                         ui::lesson_number(puppet.scene()) && !puppet.document.has_unsaved_code();
    scene::Slide& slide = puppet.document.slide();
    for (scene::State* state : {&slide.state, slide.beside ? &*slide.beside : &slide.state}) {
        scene::ViewKind& view = state->view.kind;
        if (view == Speed) view = Host;
        if (needs_compile(view) && !brought) view = view == Chip ? CpuGpu : Coalescing;
    }
}

/// Work that goes on beside the picture is let finish now and then, and is otherwise dropped at once.
void ration_work(Walker& walker, Puppet& puppet) {
    const auto ration = [&](const Task* task, const std::string& name, u64 every, const ui::Action& cancel) {
        if (task == nullptr) return;
        if (!walker.affords(name, every) || !task->wait(std::chrono::seconds(20))) cancel();
        puppet.frame();
    };
    ration(puppet.sweep.task(), "a sweep", 2600, [&] { puppet.sweep.cancel(); });
    ration(puppet.step.judging(), "an exercise", 2600, [&] { puppet.step.check_exercise(); });
    if (puppet.export_dialog.steps() != figure::Steps::Lesson) puppet.exporter.cancel();  // it may be 2,000 pages
    ration(puppet.exporter.task(), "an export", 2500, [&] { puppet.exporter.cancel(); });
    if (puppet.program.running()) {
        puppet.program.stop();  // its host code may be anything by now
        EXPECT_TRUE(puppet.wait_for([&] { return !puppet.program.running(); }));
    }
}

void catch_up(Puppet& puppet) {
    constexpr double patience = 10;
    if (puppet.busy()) puppet.frame(0);  // at once, so that work which the walk avoids is dropped
    // An edit may have made an endless loop.
    if (!puppet.wait_for([&] { return !puppet.busy(); }, patience)) {
        for (ui::LiveView* view : {&puppet.pictures.main, &puppet.pictures.beside}) view->live.stop_run();
    }
    puppet.settle();
}

void note_reached(Puppet& puppet, std::map<std::string, u64>& reached) {
    const run::Frame& frame = puppet.view.frame();
    const bool run = frame.outcome != nullptr;
    const scene::Teaching& teaching = puppet.step.slide().teaching;
    for (const auto& [name, shown] :
         {std::pair("presenting", puppet.display.presenting),
          {"two states", puppet.document.slide().beside.has_value()},
          {"editor", puppet.editor.open},
          {"compile errors", !puppet.code.errors().empty()},
          {"findings", run && !frame.outcome->verdict.findings.empty()},
          {"refused launch", run && frame.outcome->summary().refusal},
          {"thread", frame.trace != nullptr},
          {"element", frame.element_threads != nullptr},
          {"lanes", picture::shows_block(frame) && frame.cursor.grain == scene::Grain::Line},
          {"playing", puppet.player.playing()},
          {"zoomed", frame.view.thread_camera || frame.view.memory_camera},
          {"pins", puppet.pin_strip.is_shown()},
          {"question", teaching.question.has_value()},
          {"exercise", teaching.exercise.has_value()},
          {"program", puppet.scene().capture() != nullptr},
          {"recovery", !puppet.autosave.abandoned().empty()},
          {"unsaved work", puppet.document.has_unsaved_class()}}) {
        reached[std::string("panel ") + name] += shown ? 1 : 0;
    }
    if (!puppet.dialog().empty()) ++reached["dialog " + puppet.dialog()];
    if (puppet.view.diagram.shown() != nullptr)
        ++reached[fmt::format("view {}", scene::view_kind_words.at(static_cast<std::size_t>(frame.view.kind)))];
}

/// Unsaved work is in a recovery file, both while it is open and once other work has taken its place.
class WorkWatch {
public:
    /// Call it between frames. Work is written once the gesture or the typing has paused.
    void check(Puppet& puppet) {
        const document::Document& document = puppet.document;
        if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
        if (std::exchange(revision_, document.revision()) != document.revision()) {
            const std::optional<Work> before = std::exchange(unsaved_, std::nullopt);
            if (std::exchange(identity_, document.identity()) != document.identity() && before) {
                EXPECT_TRUE(is_recoverable(*before)) << "the work before";
            }
            if (document.has_unsaved_class()) {
                // While a solution is shown, the work is still the user's own code.
                unsaved_ = work_of(document.shows_solution()
                                       ? scene::parse_scene(document.unsaved_work().scene_text, "work", {})
                                       : puppet.scene(),
                                   document.deck());
            }
            due_ |= unsaved_ != before;
        }
        if (!puppet.editor.typing() && std::exchange(due_, false) && unsaved_) {
            EXPECT_TRUE(is_recoverable(*unsaved_));
        }
    }

private:
    u64 revision_ = 0, identity_ = 0;
    std::optional<Work> unsaved_;
    bool due_ = false;
};

TEST(Walk, NothingThatAUserDoesBreaksTheWindowOrLosesWork) {
    const auto seed = static_cast<u32>(walk_setting("GRIDLENS_WALK_SEED", 1));
    const u64 length = walk_setting("GRIDLENS_WALK_ACTIONS", usual_actions);
    const bool hasty = !environment("GRIDLENS_WALK_HASTY").empty();
    const Scratch home;
    const LastWords last_words;
    std::map<std::string, u64> reached;
    with_puppet(home, "vector-add", [&](Puppet& puppet) {
        Walker walker(puppet, home, seed);
        const auto story = [&] {
            return fmt::format("Seed {}, in \"{}\", whose last notice was \"{}\", after:\n{}\n", seed,
                               puppet.scene().title, puppet.notices.latest().text, fmt::join(walker.trail, "\n"));
        };
        u64 told = 0;
        WorkWatch work;
        puppet.before_frame = [&] {
            work.check(puppet);
            keep_small(puppet);
            if (length <= usual_actions && !puppet.editor.typing()) avoid_compiling_views(puppet);
            if (std::exchange(told, walker.actions) != walker.actions) LastWords::are(story());
        };
        puppet.exporter.options.width = 480;
        puppet.exporter.options.height = 270;
        for (u64 turn = 0; walker.actions < length && !HasFailure(); ++turn) {
            EXPECT_NO_THROW({
                walker.act();
                ration_work(walker, puppet);
                if (!hasty || turn % 8 == 0) {
                    catch_up(puppet);
                    if (turn % 96 == 0) puppet.frame(0, true);
                    if (!puppet.busy()) expect_caught_up(puppet);
                    if (!puppet.busy() && turn % 32 == 0) expect_as_fresh_run(puppet);
                }
                expect_sound(puppet);
            });
            note_reached(puppet, reached);
        }
        ASSERT_FALSE(HasFailure()) << story();
        fmt::print("{} actions, {} frames, {} controls clicked. Reached: {}\n", walker.actions, puppet.frames,
                   walker.clicked.size(), reached);
        if (length >= usual_actions) {
            EXPECT_GE(walker.clicked.size(), 60);
        }
    });
    if (length < usual_actions || HasFailure()) return;
    const auto count = [&](std::string_view kind) {
        return std::ranges::count_if(
            reached, [&](const auto& entry) { return entry.first.starts_with(kind) && entry.second > 0; });
    };
    EXPECT_GE(count("dialog"), 13) << "of 15";
    EXPECT_GE(count("view"), 6) << "of 8";
    EXPECT_GE(count("panel"), 14) << "of 17";
}

}  // namespace
}  // namespace gridlens::test
