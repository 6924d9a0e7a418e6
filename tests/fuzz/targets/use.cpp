// What is done with an input that was accepted.
#include <algorithm>

#include "app/figure/layout.h"
#include "app/guess/launch_scene.h"
#include "app/native/tools.h"
#include "app/run/commands.h"
#include "app/run/program_commands.h"
#include "app/run/runner.h"
#include "app/scene/captured.h"
#include "gpu/capture/format/file.h"
#include "gpu/measure/counters.h"
#include "gpu/platform/files.h"
#include "tests/fuzz/targets/checks.h"
#include "tests/support/folders.h"

namespace gridlens::fuzz {

std::string data_file(const std::string& name) { return read_file(test::source_folder() / "tests/data" / name); }

const capture::Capture& varied_capture() {
    static const capture::Capture run = capture::read_capture(data_file("stored/varied.glcap"), "varied.glcap");
    return run;
}

bool make_quick(Job& job) {
    constexpr u64 most = 1 << 14;
    job.loop_budget = std::min<u64>(job.loop_budget, 50);
    job.work_budget = 1 << 16;
    const auto is_large = [](const ptx::Variable& variable) { return variable.bytes() > most; };
    bool large = std::ranges::any_of(job.program->module.variables, is_large);
    for (const ptx::Function& function : job.program->module.functions) {
        large |= std::ranges::any_of(function.parameters, is_large) || std::ranges::any_of(function.results, is_large);
        for (const ptx::Statement& statement : function.body) {
            if (const auto* variable = std::get_if<ptx::Variable>(&statement)) large |= is_large(*variable);
        }
    }
    for (const Buffer& buffer : job.buffers) large |= buffer.elements() > most && buffer.elements() <= most_elements;
    for (const Launch& launch : job.launches)
        large |= launch.shape.threads() > most / 8 && launch.shape.threads() <= most_threads;
    return !large;
}

void draw(const std::shared_ptr<const run::Outcome>& outcome, const scene::State& state) {
    Control control;
    run::Timeline timeline(outcome);
    figure::FigurePage page = {.slide = {state}, .frame = run::complete_frame(outcome, state, timeline, control)};
    // The other views start a compiler.
    using enum scene::ViewKind;
    const scene::ViewKind subject = state.view.kind;
    if (subject != Mapping && subject != Arrays && subject != Coalescing && subject != Banks && subject != Host) return;
    views::ViewCache memo;
    if (subject != Mapping) page.diagram = views::make_diagram(page.frame, memo, control);
    const figure::Options options;
    const figure::PageSeries series = {
        [&page](const auto& visit) { visit(page); }, false, page.frame.stop != nullptr, {""}, {page.passage}};
    require(!figure::compose(page, figure::lay_out(series, options), options).empty(), "a figure shows something");
}

void use_capture(capture::Capture run, u64 whim) {
    const auto choose = [&whim](std::size_t count) { return (whim = mix(whim)) % count; };
    for (capture::CapturedLaunch& launch : run.launches) {
        if (!launch.job) continue;
        const auto job = std::make_shared<Job>(*launch.job);
        launch.job = make_quick(*job) ? job : nullptr;
    }
    const auto shared = std::make_shared<const capture::Capture>(std::move(run));
    const auto scene = std::make_shared<const scene::Scene>(scene::with_capture({}, shared));
    scene::State state = scene->deck.current.state;
    if (!shared->calls.empty()) run::show_call(state, *shared, choose(shared->calls.size()));
    for (const capture::Call& call : shared->calls) line_text(*shared, call.where);

    Control control;
    run::Runner runner(native::tools());
    auto outcome = runner.run(scene, state.setup, control);
    switch (choose(9)) {
        case 0: guess::scene_of_launch(*shared, state.setup.launch, {}); return;
        case 1:
            if (!outcome->job().buffers.empty()) run::reshaped(*shared, state.setup.launch, 0, 1, 0);
            state.selection.element = 0;
            break;
        case 2:
            if (outcome->verdict.findings.empty()) break;
            if (const auto move = show_finding(state, *outcome,
                                               outcome->verdict.findings[choose(outcome->verdict.findings.size())])) {
                outcome = runner.run(scene, state.setup, control);
                state.cursor = run::Timeline(outcome).moved(state.cursor, *move, control).cursor;
            }
            break;
        case 3:
            state.view.kind = scene::ViewKind::Arrays;
            state.selection.element = 0;
            break;
        case 4: state.view.kind = scene::ViewKind::Host; break;
        case 5: state.view.kind = choose(2) == 0 ? scene::ViewKind::Coalescing : scene::ViewKind::Banks; break;
        case 6: state.cursor = {scene::Grain::Line, {}, Time{0, choose(8)}}; [[fallthrough]];
        case 7:
            state.selection.thread = {{0, 0, 0}, {1, 0, 0}};
            state.view.memory_label = scene::MemoryLabel::Value;
            break;
        default: measure::count_requests(outcome->job(), outcome->record.launches, control); return;
    }
    draw(state.setup == outcome->setup ? outcome : runner.run(scene, state.setup, control), state);
}

}  // namespace gridlens::fuzz
