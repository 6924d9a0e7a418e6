#include "tests/window/invariants.h"

#include <gmock/gmock.h>

#include <set>

#include "app/native/tools.h"
#include "app/run/runner.h"
#include "app/scene/fitting.h"
#include "gpu/platform/files.h"

namespace gridlens::test {
namespace {

/// A background job's failure arrives as text, and the standard library's are in its own words.
void expect_for_people(const std::string& message) {
    for (const char* sign : {"std::", "::at", "_M_", "bad optional", "bad_", "basic_string", "vector::"}) {
        if (message.find("error") == std::string::npos) {
            EXPECT_EQ(message.find(sign), std::string::npos) << message;  // or it is nvcc's
        }
    }
}

bool is_shown(Puppet& puppet) {
    return !puppet.editor.typing() && puppet.outcome() != nullptr && puppet.view.live.error().empty();
}

/// Each cell of the threads and of the buffer in view, as far as a quick check can go.
std::vector<picture::CellCode> cells_of(const run::Frame& frame, const picture::Style& style) {
    constexpr u64 most = 1 << 14;
    const picture::Stage stage = picture::lay_out_stage(frame, {0, 0, 800, 600}, style);
    std::vector<picture::CellCode> cells;
    for (const auto* pane : {&stage.threads, &stage.memory}) {
        if (!*pane || !(*pane)->sheet) continue;
        const picture::Sheet& sheet = *(*pane)->sheet;
        const u64 count = sheet.buffer ? sheet.lead + sheet.count : sheet.shape.threads();
        std::vector<u64> ids;
        for (u64 id = 0; id < count; id += count / most + 1) ids.push_back(id);
        std::ranges::copy(codes_of(sheet, ids), std::back_inserter(cells));
    }
    return cells;
}

std::vector<std::string> messages_of(const run::Outcome& outcome) {
    std::vector<std::string> messages(outcome.verdict.findings.size());
    std::ranges::transform(outcome.verdict.findings, messages.begin(), &findings::Finding::message);
    return messages;
}

}  // namespace

void expect_sound(Puppet& puppet) {
    EXPECT_EQ(puppet.notices.defect, "");
    for (const ui::LiveView* view : {&puppet.pictures.main, &puppet.pictures.beside}) {
        for (const std::string& message : {view->live.error(), view->diagram.error(), view->live.frame().detail_error})
            expect_for_people(message);
    }
    for (const std::string& message :
         {puppet.notices.latest().text, puppet.step.problem(), puppet.step.feedback().text})
        expect_for_people(message);

    if (puppet.dialogs.current() != nullptr) expect_for_people(puppet.dialogs.current()->error());

    const scene::Deck& deck = puppet.document.deck();
    EXPECT_FALSE(puppet.document.pin() >= deck.pins.size());
    scene::Slide fitted = deck.current;
    scene::fit_slide(puppet.scene(), fitted);
    EXPECT_TRUE(fitted == deck.current) << "the state names what the scene does not have";
    if (puppet.editor.synced()) {
        EXPECT_EQ(puppet.editor.buffer.text(), puppet.scene().code);
    }

    std::set<u32> ids;
    for (const ui::MouseTarget& target : puppet.widgets.targets)
        EXPECT_TRUE(ids.insert(target.id).second) << "two controls are named " << target.name;
}

void expect_caught_up(Puppet& puppet) {
    if (!is_shown(puppet)) return;
    const run::Frame& frame = puppet.view.frame();
    const run::Outcome& outcome = *frame.outcome;
    const scene::State& state = puppet.document.state();
    ASSERT_EQ(outcome.scene, puppet.document.scene());
    EXPECT_TRUE(outcome.setup == state.setup);
    scene::View view = state.view;
    if (view.colouring == scene::Colouring::Value) view.memory_label = scene::MemoryLabel::Value;
    EXPECT_TRUE(frame.view == view);
    scene::Cursor cursor = state.cursor;
    if (cursor.time && cursor.time->wave >= run::wave_count(outcome, cursor.order)) cursor.time.reset();  // the end
    EXPECT_TRUE(frame.cursor == cursor);
    EXPECT_EQ(frame.stop != nullptr, cursor.time.has_value());
    if (frame.stop) {
        EXPECT_LE(frame.stop->moment.time.wave, run::wave_count(outcome, frame.cursor.order));
    }
    if (const auto& thread = frame.selection.thread) {
        for (int axis = 0; axis < 3; ++axis) {
            EXPECT_LT(thread->block[axis], outcome.shape().grid[axis]);
            EXPECT_LT(thread->thread[axis], outcome.shape().block[axis]);
        }
    }
    if (frame.selection.element && frame.view.kind == scene::ViewKind::Mapping) {
        EXPECT_TRUE(run::selected_buffer(frame));
    }
}

void expect_as_fresh_run(Puppet& puppet) {
    if (!is_shown(puppet)) return;
    const run::Frame& frame = puppet.view.frame();
    scene::State state = puppet.document.state();
    if (puppet.view.pointed) state.selection = frame.selection;
    Control control;
    const auto outcome = run::Runner(native::tools()).run(puppet.document.scene(), state.setup, control);
    run::Timeline timeline(outcome);
    const run::Frame fresh = run::complete_frame(outcome, state, timeline, control);
    EXPECT_TRUE(outcome->summary() == frame.outcome->summary());
    EXPECT_EQ(messages_of(*outcome), messages_of(*frame.outcome));
    EXPECT_TRUE(fresh.selection == frame.selection);
    EXPECT_EQ(run::time_text(fresh), run::time_text(frame));
    EXPECT_EQ(run::line_threads(fresh), run::line_threads(frame));
    EXPECT_TRUE(!fresh.so_far || (frame.so_far && fresh.so_far->trace.accesses == frame.so_far->trace.accesses));
    EXPECT_TRUE(cells_of(fresh, puppet.widgets.style) == cells_of(frame, puppet.widgets.style));
}

Work work_of(const scene::Scene& scene, const scene::Deck& deck) {
    Work work = {scene.code};
    for (const scene::Slide& pin : deck.pins) work.captions.push_back(pin.caption);
    return work;
}

bool is_recoverable(const Work& work) {
    std::error_code no_folder;
    std::set<std::filesystem::path, std::greater<>> newest_first;
    for (const auto& entry : std::filesystem::directory_iterator(state_folder() / "unsaved", no_folder)) {
        if (entry.path().extension() == ".toml") newest_first.insert(entry.path());
    }
    return std::ranges::any_of(newest_first, [&](const std::filesystem::path& file) {
        const scene::Scene kept = scene::parse_scene(read_file(file), file.string(), {});
        return work_of(kept, kept.deck) == work;
    });
}

}  // namespace gridlens::test
