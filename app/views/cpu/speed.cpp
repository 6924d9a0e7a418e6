// Time against size, for a CPU loop and for the GPU with and without the copies.
#include "gpu/model/speed.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <ranges>

#include "app/run/commands.h"
#include "app/run/gpus.h"
#include "app/views/cpu/speed_trials.h"
#include "app/views/gpu_control.h"
#include "app/views/parts.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"
#include "gpu/model/host_schedule.h"

namespace gridlens::views {
namespace {

using model::SpeedPoint;

struct Curve {
    std::string name;
    Colour Theme::* colour = nullptr;
    bool estimated = false;
    std::vector<SpeedPoint> points;
};

/// The timeline's time for the calls that a stopwatch would time: the launches, with or without pageable copies.
double estimated_seconds(const Trials& trials, std::size_t at, const model::GpuModel& gpu, bool with_copies) {
    using namespace model::host;
    const Job& job = trials.jobs[at];
    Program program = {.arrays = {{.memory = Memory::Pageable}, {.memory = Memory::Device}}};
    const auto add_copies = [&](bool measure::Traffic::* wanted, u32 from) {
        for (std::size_t buffer = 0; with_copies && buffer < job.buffers.size(); ++buffer) {
            if (!(trials.traffic[buffer].*wanted)) continue;
            program.calls.push_back(
                {.type = CallType::Copy, .amount = job.buffers[buffer].bytes(), .uses = {{from}, {1 - from}}});
        }
    };
    add_copies(&measure::Traffic::copied_in, 0);
    for (const model::KernelWork& work : trials.work[at])
        program.calls.push_back({.type = CallType::Launch, .work = work});
    add_copies(&measure::Traffic::copied_back, 1);
    Control control;
    return static_cast<double>(schedule_of(program, gpu, control).totals.elapsed) / 1e9;
}

/// "250", "16k", "1.2M"
std::string size_text(double size) {
    size = model::two_digits(size);
    return size >= 1e6   ? fmt::format("{:g}M", size / 1e6)
           : size >= 1e3 ? fmt::format("{:g}k", size / 1e3)
                         : fmt::format("{:.0f}", size);
}

class SpeedDiagram final : public Diagram {
public:
    SpeedDiagram(run::Frame frame, std::shared_ptr<const Trials> trials)
        : frame_(std::move(frame)), trials_(std::move(trials)) {
        const bool estimated = trials_->gpu.jobs.empty();
        gpu_ = estimated ? gpu_of(frame_) : *frame_.outcome->tools().attached_gpu().model;
        curves_ = {{{"CPU loop", &Theme::thread_index},
                    {"kernel alone", &Theme::good, estimated},
                    {"with copies", &Theme::accent, estimated}}};
        for (std::size_t at = 0; at < trials_->jobs.size(); ++at) {
            const auto add = [&](Curve& curve, double seconds) {
                curve.points.push_back({size_at(at), std::max(seconds, 1e-10)});
            };
            if (at < trials_->cpu.jobs.size()) add(curves_[0], trials_->cpu.jobs[at].seconds);
            if (at < trials_->work.size()) {
                add(curves_[1], estimated_seconds(*trials_, at, gpu_, false));
                add(curves_[2], estimated_seconds(*trials_, at, gpu_, true));
            } else if (at < trials_->gpu.jobs.size()) {
                add(curves_[1], trials_->gpu.jobs[at].seconds);
                add(curves_[2], trials_->gpu.jobs[at].with_copies);
            }
        }
    }

    void paint(const Sketch& sketch, Rect area) const override {
        sketch.draw_headlines(area, headlines(sketch.theme));
        if (const std::string text = shortcomings(); !text.empty()) {
            const std::vector<Run> runs = {{text, Font::Text, sketch.theme.warning}};
            const float size = sketch.text_size(12), height = flow_height(sketch, runs, size, area.width());
            if (height < area.height() / 2)
                picture::flow(sketch.drawing, sketch, runs, size, {area.left, area.cut_bottom(height).top},
                              area.width());
        }
        const Plot plot = sketch.draw_axes(area, size_axis(), time_axis());
        draw_present(sketch, plot);
        if (frame_.view.hidden) return;
        for (const Curve& curve : curves_) draw_curve(sketch, plot, curve);
        draw_crossover(sketch, plot, curves_[2], 1);
        draw_crossover(sketch, plot, curves_[1], 0);
        add_hotspots(sketch, plot);
    }

    std::string basis() const override {
        const std::string loop =
            curves_[0].points.empty() ? "" : "The loop is measured on one core of this computer, at -O2. ";
        if (!curves_[1].estimated) {
            return fmt::format(
                "{}The kernel is measured on the {}: optimised, by the host's clock, with pageable copies. "
                "Each point is the best of a few runs.",
                loop, gpu_.name);
        }
        return fmt::format(
            "Dashed lines are estimates for the {}, from the work of the kernel's warps. {}No GPU was timed, and the "
            "copies are pageable.{}",
            gpu_.name, loop, trials_->work_caveat);
    }

    /// No time is among them, so that nothing which a lesson states depends on the computer.
    Facts facts() const override {
        Facts all = {{"size", present()}, {"copies", 0}, {"copied_bytes", 0}, {"memory_bytes", 0}};
        for (std::size_t buffer = 0; buffer < trials_->traffic.size(); ++buffer) {
            const measure::Traffic& use = trials_->traffic[buffer];
            const auto bytes = static_cast<double>(frame_.outcome->job().buffers[buffer].bytes());
            const int copies = int{use.copied_in} + int{use.copied_back};
            all["copies"] += copies;
            all["copied_bytes"] += bytes * copies;
            all["memory_bytes"] += bytes * (int{use.read} + int{use.written});
        }
        return all;
    }

    std::vector<ViewControl> controls() const override {
        return curves_[1].estimated ? std::vector{gpu_control(frame_)} : std::vector<ViewControl>{};
    }

    bool offers_timing() const override { return !trials_->timed; }

private:
    double size_at(std::size_t trial) const { return static_cast<double>(problem_size(trials_->jobs[trial])); }
    double present() const { return static_cast<double>(std::max<u64>(problem_size(frame_.outcome->job()), 1)); }

    static std::string time_text(const Curve& curve, double size) {
        const auto seconds = model::seconds_at(curve.points, size);
        return seconds ? (curve.estimated ? "≈ " : "") + model::seconds_text(*seconds) : "–";
    }

    std::vector<Headline> headlines(const Theme& theme) const {
        std::vector<Headline> all = {{grouped(std::llround(present())), "elements now"}};
        for (const Curve& curve : curves_) {
            all.push_back({answer(frame_, time_text(curve, present())),
                           curve.name + (curve.estimated ? " (estimate)" : ""), theme.*curve.colour});
        }
        return all;
    }

    std::string shortcomings() const {
        std::vector<std::string> all;
        const auto add = [&](const char* what, const std::string& because, const measure::Timings& timings) {
            if (!because.empty()) all.push_back(fmt::format("No {}. {}", what, because));
            if (!timings.failure.empty()) {
                all.push_back(fmt::format("No {} from {}: {}.", what,
                                          counted(std::llround(size_at(timings.jobs.size())), "element"),
                                          timings.failure));
            }
        };
        if (!trials_->timed) {
            all.emplace_back(
                "Nothing is measured, because that would run this code on your computer. If you trust the code, click "
                "Measure in the window, or add --measure to the command.");
        }
        add("CPU loop", trials_->no_cpu_because, trials_->cpu);
        add("GPU time", trials_->no_gpu_because, trials_->gpu);
        if (const std::size_t known = trials_->work.size(); curves_[1].estimated && known < trials_->jobs.size()) {
            all.push_back(fmt::format("No estimate from {}: a block has too much work to simulate.",
                                      counted(std::llround(size_at(known)), "element")));
        }
        if (trials_->settings[0].empty()) all.emplace_back("No slider sizes the buffers, so there is only one size.");
        if (trials_->left_out > 0)
            all.push_back(
                fmt::format("Left out: {} at which the launch has errors.", counted(trials_->left_out, "size")));
        return fmt::format("{}", fmt::join(all, " "));
    }

    PlotAxis size_axis() const {
        double least = std::min(size_at(0), present()), most = std::max(size_at(trials_->jobs.size() - 1), present());
        if (most < least * 10) std::tie(least, most) = std::pair(std::max(least / 10, 1.0), most * 10);
        const auto names = std::views::keys(trials_->settings[0]);
        const std::string sliders = fmt::format(", as {} grows", fmt::join(names, " = "));
        return {"elements in the largest buffer" + (names.empty() ? "" : sliders), {least, most, true}, size_text};
    }

    PlotAxis time_axis() const {
        double least = 1e-5, most = 1e-4;
        for (const Curve& curve : curves_) {
            for (const SpeedPoint& point : curve.points)
                std::tie(least, most) = std::pair(std::min(least, point.seconds), std::max(most, point.seconds));
        }
        // The room below the lowest point is for the crossovers' labels.
        return {"", {std::min(least / 1.5, 1e-6), most * 3, true}, model::seconds_text};
    }

    void draw_present(const Sketch& sketch, const Plot& plot) const {
        const float x = plot.at(present(), plot.y.min).x, size = sketch.text_size(12);
        sketch.line({{x, plot.rect.top + size * 0.6F}, {x, plot.rect.bottom}}, sketch.theme.ink);
        sketch.put({"now", Font::TextBold, sketch.theme.ink}, size,
                   {std::min(std::max(x, plot.rect.left + size), plot.rect.right), plot.rect.top - size * 0.1F},
                   Align::Centre);
    }

    void draw_curve(const Sketch& sketch, const Plot& plot, const Curve& curve) const {
        if (curve.points.empty()) return;
        const Colour colour = sketch.theme.*curve.colour;
        std::vector<Point> points;
        points.reserve(curve.points.size());
        for (const SpeedPoint& point : curve.points) points.push_back(plot.at(point.size, point.seconds));
        if (curve.estimated) sketch.dashed_line(points, colour, 2.5F);
        if (!curve.estimated && points.size() > 1) sketch.line(points, colour, 2.5F);
        for (const Point& at : std::span(points).first(curve.estimated && points.size() > 1 ? 0 : points.size()))
            sketch.box(around(at, sketch.px(3)), curve.estimated ? Colour{} : colour, colour, 3);
        // Each is named at its left end, where a launch's fixed cost keeps the three apart.
        const float size = sketch.text_size(plot.rect.height() > sketch.px(300) ? 15 : 12);
        const Run name = {curve.name, Font::TextBold, colour};
        const float width = sketch.width(name, size);
        const float left = std::min(points[0].x + size / 2, plot.rect.right - width);
        float highest = points[0].y, lowest = highest;
        for (const Point& at : points) {
            std::tie(highest, lowest) = std::pair(std::min(highest, at.y), std::max(lowest, at.y));
            if (at.x > left + width) break;
        }
        sketch.put(name, size, {left, &curve == &curves_[1] ? lowest + size * 0.9F : highest - size * 0.9F});
    }

    void draw_crossover(const Sketch& sketch, const Plot& plot, const Curve& curve, float row) const {
        if (curves_[0].points.size() < 2 || curve.points.size() < 2) return;
        const auto crossing = model::crossover(curves_[0].points, curve.points);
        const float size = sketch.text_size(plot.rect.height() > sketch.px(300) ? 15 : 12),
                    y = plot.rect.bottom - size * (0.8F + 1.3F * row);
        const bool always = crossing && crossing->size == curve.points[0].size;
        const char* const wins = curve.estimated ? "could win" : "wins";
        const Run label = {
            !crossing ? fmt::format("{}: behind the loop at {}", curve.name,
                                    size_text(std::min(curves_[0].points.back().size, curve.points.back().size)))
            : always  ? fmt::format("{} {} at every size", curve.name, wins)
                      : fmt::format("{} {} from {}", curve.name, wins, size_text(crossing->size)),
            Font::TextBold, sketch.theme.*curve.colour};
        const float width = sketch.width(label, size);
        float left = plot.rect.right - width;
        if (crossing && !always) {
            const Point at = plot.at(crossing->size, crossing->seconds);
            sketch.line({at, {at.x, std::max(y, at.y)}}, label.colour);
            sketch.box(around(at, sketch.px(6)), sketch.theme.paper, label.colour, 6, 2.5F);
            left = std::min(left, at.x + size * 0.3F);
        }
        sketch.fill({left - size * 0.2F, y - size * 0.6F, left + width + size * 0.2F, y + size * 0.6F},
                    sketch.theme.paper);
        sketch.put(label, size, {left, y});
    }

    void add_hotspots(const Sketch& sketch, const Plot& plot) const {
        const std::size_t count = trials_->jobs.size();
        const auto edge = [&](std::size_t at) {
            return at == 0       ? plot.rect.left
                   : at == count ? plot.rect.right
                                 : plot.at(std::sqrt(size_at(at - 1) * size_at(at)), plot.y.min).x;
        };
        for (std::size_t at = 0; at < count; ++at) {
            const scene::Values& setting = trials_->settings[at];
            std::string tip = setting.empty() ? "This size" : "";
            for (const auto& [name, value] : setting)
                tip += fmt::format("{}{} = {}", tip.empty() ? "" : ", ", name, grouped(value));
            for (const Curve& curve : curves_)
                tip += fmt::format("\n{}: {}", curve.name, time_text(curve, size_at(at)));
            sketch.hotspot({edge(at), plot.rect.top, edge(at + 1), plot.rect.bottom}, tip,
                           [setting](scene::State& state) {
                               for (const auto& [name, value] : setting) run::set_value(state, name, value);
                           });
        }
    }

    run::Frame frame_;
    std::shared_ptr<const Trials> trials_;
    model::GpuModel gpu_;
    std::array<Curve, 3> curves_;  ///< the loop, the kernel alone, and with copies
};

}  // namespace

std::shared_ptr<const Diagram> make_speed_diagram(const run::Frame& frame, const ViewContext& context) {
    const run::Outcome& outcome = *frame.outcome;
    if (const std::string reason = outcome.source->not_timed_because(); !reason.empty()) return remark(reason);
    const auto error =
        std::ranges::find(outcome.verdict.findings, findings::Severity::Error, &findings::Finding::severity);
    if (error != outcome.verdict.findings.end()) {
        return remark(
            fmt::format("This launch is not timed, because it has an error: {}. Timing runs a kernel with no "
                        "guards, so put that right first.",
                        picture::without_backticks(error->title)));
    }
    if (measure::prints(outcome.job()))
        return remark("This kernel is not timed, because the time would be that of its printf.");
    std::shared_ptr<const Trials> trials = trials_of(outcome, context.cache, context.control, context.timing);
    if (trials->jobs.empty())
        return remark("Nothing is timed: at every size that was tried, the launch has an error or is too large.");
    return std::make_shared<SpeedDiagram>(frame, std::move(trials));
}

}  // namespace gridlens::views
