#include "app/ui/dialogs/sweep_dialog.h"

#include <fmt/format.h>

#include <bit>

#include "gpu/base/text.h"

namespace gridlens::ui {
namespace {

using batch::Range;
using batch::RunResult;
using batch::Sweep;

/// `length` values from the slider's least, or a switch's two.
Range opening_range(const scene::Scene& scene, const std::string& name, i64 length) {
    const auto slider = std::ranges::find(scene.sliders, name, &scene::Slider::name);
    if (slider == scene.sliders.end()) return {name, 0, 1};
    const bool room = static_cast<u64>(slider->max) - static_cast<u64>(slider->min) >= static_cast<u64>(length);
    return {name, slider->min, room ? slider->min + length - 1 : slider->max};
}

/// The first two sliders that are a buffer's size; or else the first of any.
std::vector<Range> opening_ranges(const scene::Scene& scene) {
    std::vector<std::string> names;
    for (const scene::Slider& slider : scene.sliders) {
        const auto sized = [&](const scene::BufferSpec& buffer) {
            return std::ranges::count(buffer.shape, slider.name, &scene::Expression::text) > 0;
        };
        if (names.size() < 2 && std::ranges::any_of(scene.buffers, sized)) names.push_back(slider.name);
    }
    if (names.size() == 2) return {opening_range(scene, names[0], 24), opening_range(scene, names[1], 48)};
    if (names.empty()) names.push_back(scene.sliders.empty() ? scene.switches.at(0).name : scene.sliders[0].name);
    return {opening_range(scene, names[0], 1024)};
}

/// One range wraps in rows. Of two, the first goes down and the second across.
SweepMap map_of(const Sweep& sweep) {
    constexpr u64 row_length = 64, most_rows = 64, most_columns = 128;
    const u64 runs = sweep.results.size();
    const bool wrapped = sweep.request.ranges.size() == 1;
    const u64 across = wrapped ? std::min(runs, row_length * std::bit_ceil(ceil_div(runs, row_length * most_rows)))
                               : sweep.request.ranges[1].count();
    const u64 wide = ceil_div(across, wrapped ? row_length : most_columns),
              high = ceil_div(ceil_div(runs, across), most_rows);
    SweepMap map = {ceil_div(across, wide), ceil_div(ceil_div(runs, across), high)};
    const auto gravity = [&](u64 run) {
        return sweep.results[run] == RunResult::Skipped ? -1 : static_cast<int>(sweep.results[run]);
    };
    for (u64 run = 0; run < runs; ++run) {
        const u64 cell = run / across / high * map.columns + run % across / wide;
        if (cell == map.runs.size()) map.runs.push_back(run);
        if (gravity(run) > gravity(map.runs[cell])) map.runs[cell] = run;
    }
    return map;
}

Colour verdict_colour(const picture::Theme& theme, RunResult verdict) {
    switch (verdict) {
        case RunResult::Passes: return blend(theme.good_wash, theme.good, 0.12F);
        case RunResult::Warning: return blend(theme.warning_wash, theme.warning, 0.6F);
        case RunResult::Error: return theme.bad;
        case RunResult::Skipped: break;
    }
    return theme.idle;
}

constexpr std::array<const char*, 4> verdict_words = {"passes", "warning", "error", "could not start"};

/// Gives the run that was clicked.
std::optional<u64> draw_sweep_map(Widgets& ui, const Sweep& sweep, const SweepMap& map) {
    const picture::Theme& theme = ui.theme;
    const std::vector<Range>& ranges = sweep.request.ranges;
    const float em = ImGui::GetFontSize(), margin = std::round(em * 4), head = std::round(em * 1.3F);
    const auto columns = static_cast<float>(map.columns), rows = static_cast<float>(map.rows);
    const float room = std::max(ImGui::GetIO().DisplaySize.y * 0.95F - em * 28.5F, em * 4);
    const float width = std::floor(std::clamp((ImGui::GetContentRegionAvail().x - margin) / columns, 1.0F, em * 2));
    const float height = std::floor(std::clamp(room / rows, 1.0F, width)), gap = height >= 5 ? 1 : 0;
    const ImVec2 origin = {std::round(ImGui::GetCursorScreenPos().x) + margin,
                           std::round(ImGui::GetCursorScreenPos().y) + head};
    const bool clicked = ImGui::InvisibleButton("map", {margin + width * columns, head + height * rows});
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto value = [&](u64 cell, std::size_t range) {
        return std::to_string(batch::setup_of_run(sweep.request, map.runs[cell]).values.at(ranges[range].name));
    };
    const auto write = [&](const std::string& text, float x, float y, float align) {
        list.AddText({std::round(x - align * ImGui::CalcTextSize(text.c_str()).x), std::round(y)}, im(theme.muted),
                     text.c_str());
    };
    write(ranges[0].name, origin.x - em / 2, origin.y - head, 1);
    const u64 row_step = std::bit_ceil(static_cast<u64>(std::ceil(em * 1.2F / height)));
    const u64 column_step = std::bit_ceil(static_cast<u64>(std::ceil(em * 5 / width)));
    std::optional<u64> pointed;
    for (u64 cell = 0; cell < map.runs.size(); ++cell) {
        const u64 row = cell / map.columns, column = cell % map.columns;
        const ImVec2 low = {origin.x + width * static_cast<float>(column), origin.y + height * static_cast<float>(row)};
        const ImVec2 high = {low.x + width - gap, low.y + height - gap};
        list.AddRectFilled(low, high, im(verdict_colour(theme, sweep.results[map.runs[cell]])));
        if (column == 0 && row % row_step == 0) write(value(cell, 0), low.x - em / 2, low.y + (height - em) / 2, 1);
        if (ranges.size() > 1 && row == 0 && column % column_step == 0)
            write((column == 0 ? ranges[1].name + " " : "") + value(cell, 1), low.x, origin.y - head, 0);
        if (!ImGui::IsItemHovered() || !ImGui::IsMouseHoveringRect(low, {low.x + width, low.y + height})) continue;
        pointed = map.runs[cell];
        list.AddRect(low, high, im(theme.ink), 0, 0, 2);
    }
    if (pointed) {
        ImGui::SetTooltip("%s: %s", batch::run_text(sweep.request, *pointed).c_str(),
                          verdict_words.at(static_cast<std::size_t>(sweep.results[*pointed])));
    }
    return clicked ? pointed : std::nullopt;
}

void sweep_legend(Widgets& ui, const Sweep& sweep) {
    const float em = ImGui::GetFontSize();
    for (std::size_t verdict = 0; verdict < (sweep.skipped > 0 ? 4U : 3U); ++verdict) {
        const ImVec2 at = ImGui::GetCursorScreenPos();
        ImGui::GetWindowDrawList()->AddRectFilled({at.x, at.y + em * 0.15F}, {at.x + em * 0.7F, at.y + em * 0.85F},
                                                  im(verdict_colour(ui.theme, static_cast<RunResult>(verdict))));
        ImGui::Dummy({em * 0.5F, em});
        ImGui::SameLine();
        ImGui::TextUnformatted(verdict_words.at(verdict));
        ImGui::SameLine(0, em);
    }
    ui.hint("Click a cell to set the sliders there.");
}

}  // namespace

void SweepDialog::collect_result() {
    if (!task_ || !task_->wait({})) return;
    const auto task = std::move(task_);
    error_ = task->error();
    result_ = task->value();
    if (!result_) return;
    const Sweep& sweep = *result_;
    map_ = map_of(sweep);
    summary_ = batch::where_it_fails(sweep);
    if (sweep.skipped > 0)
        summary_.push_back(
            fmt::format("{} could not start, as {}", counted(sweep.skipped, "run"), sweep.skipped_because));
    if (sweep.failing == 0) summary_.push_back(sweep.outcome->verdict.not_checked);
}

void SweepDialog::draw_range(std::size_t row) {
    const float em = ImGui::GetFontSize();
    ImGui::PushID(static_cast<int>(row));
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(row == 0 ? "Vary" : "and");
    ImGui::SameLine(em * 4);
    ImGui::SetNextItemWidth(em * 9);
    if (ImGui::BeginCombo("##name", row < ranges_.size() ? ranges_[row].name.c_str() : "nothing else")) {
        if (row > 0 && ImGui::Selectable("nothing else")) ranges_.resize(1);
        for (const auto& [name, value] : document_.state().setup.values) {
            if (std::ranges::count(ranges_, name, &Range::name) > 0 || !ImGui::Selectable(name.c_str())) continue;
            ranges_.resize(std::max(ranges_.size(), row + 1));
            ranges_[row] = opening_range(*document_.scene(), name, ranges_.size() == 1 ? 1024 : 32);
        }
        ImGui::EndCombo();
    }
    for (const auto& [word, end] : {std::pair("from", &Range::from), {"to", &Range::to}}) {
        if (row >= ranges_.size()) break;
        ImGui::SameLine();
        ImGui::TextUnformatted(word);
        ImGui::SameLine();
        ImGui::SetNextItemWidth(em * 6);
        ImGui::InputScalar(fmt::format("##{}", word).c_str(), ImGuiDataType_S64, &(ranges_[row].*end));
    }
    ImGui::PopID();
}

void SweepDialog::draw_run_button() {
    start_here();
    const bool pressed = ImGui::Button(task_ ? "Cancel###run" : "Run###run", {ImGui::GetFontSize() * 5, 0});
    ImGui::SameLine();
    if (task_) {
        ImGui::PushStyleColor(ImGuiCol_PlotHistogram, im(ui_.theme.accent));
        ImGui::ProgressBar(task_->progress(), {-1, 0}, "");
        ImGui::PopStyleColor();
        ui_.wake_in(0.1);
        if (pressed) task_.reset();
        return;
    }
    const batch::SweepRequest request = {document_.state().setup, ranges_};
    try {
        ui_.hint(counted(batch::count_runs(*scene_, request), "run") +
                 " in the simulator. The other sliders stay as they are.");
    } catch (const Error& error) {
        return ImGui::TextColored(ImColor(im(ui_.theme.bad)), "No: %s.", error.what());
    }
    if (!pressed) return;
    error_.clear();
    task_ = std::make_unique<Future<batch::Sweep>>(queue_, [scene = scene_, request](Control& control) {
        return std::make_shared<const Sweep>(batch::run_sweep(scene, request, control));
    });
    ui_.wake_in(0);
}

void SweepDialog::draw_result() {
    const Sweep& sweep = *result_;
    const std::string runs = counted(sweep.results.size(), "run");
    ImGui::Separator();
    ui_.heading(sweep.failing == 0
                    ? "No finding in " + runs
                    : fmt::format("{} of {} {}", grouped(sweep.failing), runs, sweep.failing == 1 ? "fails" : "fail"));
    std::optional<u64> chosen = draw_sweep_map(ui_, sweep, map_);
    sweep_legend(ui_, sweep);
    for (const std::string& line : summary_) ImGui::TextWrapped("%s", line.c_str());
    if (sweep.smallest) {
        ImGui::AlignTextToFramePadding();
        ui_.heading("Smallest failing case: " + batch::run_text(sweep.request, *sweep.smallest));
        ImGui::SameLine();
        if (ImGui::Button("Show it")) chosen = sweep.smallest;
        const std::vector<findings::Finding>& findings = sweep.outcome->verdict.findings;
        for (const findings::Finding& finding : std::span(findings).first(std::min<std::size_t>(findings.size(), 3)))
            ui_.hint(picture::without_backticks(finding.title) +
                     (finding.line != 0 ? fmt::format(" (line {})", finding.line) : ""));
    }
    if (!chosen) return;
    submit([&] {
        document_.state().setup = batch::setup_of_run(sweep.request, *chosen);
        document_.state().cursor.time.reset();
    });
}

void SweepDialog::draw() {
    ui_.heading("Sweep");
    if (document_.state().setup.values.empty()) return ui_.hint("This has no sliders to vary.");
    ui_.hint("Runs the kernel at every value in a range, and maps where it has findings.");
    if (std::exchange(scene_, document_.scene()) != document_.scene()) {
        task_.reset();
        result_.reset();
        const auto known = [&](const Range& range) { return document_.state().setup.values.contains(range.name); };
        if (ranges_.empty() || !std::ranges::all_of(ranges_, known)) ranges_ = opening_ranges(*scene_);
    }
    collect_result();
    draw_range(0);
    if (document_.state().setup.values.size() > 1) draw_range(1);
    draw_run_button();
    if (result_) draw_result();
    const std::array heights = {ImGui::GetCursorPosY(), ImGui::GetWindowPos().y};
    if (std::exchange(heights_, heights) != heights) ui_.wake_in(0);
}

}  // namespace gridlens::ui
