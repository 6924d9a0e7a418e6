#include "app/guess/setup_edit.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene/constants.h"
#include "app/scene/plan.h"
#include "gpu/base/error.h"
#include "gpu/source/rewrite.h"

namespace gridlens::guess {
namespace {

/// The error message that the draft causes; empty if there is none. A draft without launches is judged on the rest.
std::string complaint_about(scene::Draft draft, const scene::Scene& scene,
                            const std::shared_ptr<const ptx::Program>& program) {
    const bool launches = !draft.launches.empty();
    if (!launches) draft.launches.push_back({"none", {"1"}, {"1"}});
    try {
        scene::Scene changed = scene::with_draft(scene, draft);
        if (!launches || !program) changed.launches.clear();
        // The program has such a kernel only for the values that it was compiled with.
        std::erase_if(changed.launches, [&](const auto& launch) { return names_constant(changed, launch); });
        scene::plan_of(changed, scene::initial_state(changed).setup, program);
        return {};
    } catch (const Error& error) {
        std::string_view text = error.what();
        if (text.starts_with(scene.name + ':')) text.remove_prefix(text.find(' ', scene.name.size()) + 1);
        return std::string(text);
    }
}

}  // namespace

std::optional<SetupProblem> problem_in(const scene::Draft& draft, const scene::Scene& scene,
                                       const std::shared_ptr<const ptx::Program>& program) {
    if (draft.launches.empty()) return SetupProblem{.text = "A scene needs at least one launch."};
    const std::string whole = complaint_about(draft, scene, program);
    if (whole.empty()) return std::nullopt;
    scene::Scene rows_only = scene;
    rows_only.host.reset();
    // The row at fault is the first with which the draft so far goes wrong.
    scene::Draft part = {.title = draft.title, .fragment = draft.fragment};
    std::optional<SetupProblem> problem;
    const auto add_rows = [&](SetupProblem::Part kind, const auto& rows, auto& so_far) {
        for (std::size_t row = 0; row < rows.size() && !problem; ++row) {
            so_far.push_back(rows[row]);
            if (std::string text = complaint_about(part, rows_only, program); !text.empty())
                problem = {kind, row, std::move(text)};
        }
    };
    add_rows(SetupProblem::Part::Slider, draft.sliders, part.sliders);
    add_rows(SetupProblem::Part::Buffer, draft.buffers, part.buffers);
    add_rows(SetupProblem::Part::Launch, draft.launches, part.launches);
    if (problem) return problem;
    return SetupProblem{.text = fmt::format("The file's [host] table no longer fits: {}", whole)};
}

void follow_rename(scene::Draft& draft, const std::string& from, const std::string& to) {
    const auto follow = [&](std::span<std::string> expressions) {
        for (std::string& expression : expressions) expression = source::renamed(expression, {{from, to}});
    };
    const auto earlier = std::ranges::find(draft.new_names, from, [](const auto& entry) { return entry.second; });
    // A slider that was added under a name which another gave up has no old name.
    const auto entry = earlier != draft.new_names.end() ? earlier : draft.new_names.try_emplace(from, to).first;
    if (entry == earlier) entry->second = to;
    if (entry->first == entry->second) draft.new_names.erase(entry);
    for (scene::BufferDraft& buffer : draft.buffers) follow(buffer.shape);
    for (scene::LaunchDraft& launch : draft.launches) {
        for (auto* expressions : {&launch.grid, &launch.block, &launch.arguments}) follow(*expressions);
        follow({&launch.shared, 1});
        if (const std::size_t open = launch.kernel.find('<'); open != std::string::npos)
            launch.kernel = launch.kernel.substr(0, open) + source::renamed(launch.kernel.substr(open), {{from, to}});
    }
}

std::string unused_name(const scene::Draft& draft, const scene::Scene& scene, const std::string& stem) {
    const auto is_taken = [&](const std::string& name) {
        return std::ranges::count(draft.sliders, name, &scene::SliderDraft::name) > 0 ||
               std::ranges::count(draft.buffers, name, &scene::BufferDraft::name) > 0 || scene::is_switch(scene, name);
    };
    std::string name = stem;
    for (int number = 2; is_taken(name); ++number) name = fmt::format("{}_{}", stem, number);
    return name;
}

}  // namespace gridlens::guess
