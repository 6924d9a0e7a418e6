#include "app/views/cpu/speed_trials.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/run/growth.h"
#include "app/run/lessons.h"
#include "gpu/measure/kernel_work.h"
#include "gpu/sim/simulator.h"

namespace gridlens::views {
namespace {

// Without a GPU there is only a straight line to learn from large sizes, so they are not worth a wait.
constexpr u64 most_bytes_alone = u64{64} << 20, most_bytes_with_gpu = u64{1} << 30;
constexpr double seconds_alone = 0.8, seconds_with_gpu = 3;

// The simulator looks for errors at the sizes where that is quick.
constexpr u64 most_checked_threads = u64{1} << 16, most_checked_bytes = u64{4} << 20, most_checked_ops = u64{1} << 22;

double elements_at(const scene::BufferSpec& buffer, const scene::Values& values) {
    double elements = 1;
    try {
        for (const scene::Expression& size : buffer.shape)
            elements *= static_cast<double>(evaluate_integer(size, values));
    } catch (const BadInput&) {
        return 0;
    }
    return elements;
}

u64 bytes_of(const Job& job) {
    u64 bytes = 0;
    for (const Buffer& buffer : job.buffers) bytes += std::min(buffer.bytes(), u64{1} << 40);
    return bytes;
}

u64 threads_of(const Job& job) {
    u64 threads = 0;
    for (const Launch& launch : job.launches) threads += std::min(launch.shape.threads(), u64{1} << 40);
    return threads;
}

enum class SizeCheck : u8 { Unchecked, Sound, Grown, Faulty };

/// Guessed buffers grow to fit, as in any run.
SizeCheck check_size(const scene::Scene& scene, Job& job, Control& control) {
    if (threads_of(job) > most_checked_threads || bytes_of(job) > most_checked_bytes) return SizeCheck::Unchecked;
    const u64 before = bytes_of(job);
    job.work_budget = most_checked_ops;
    try {
        Record record;
        run::run_until_fitted(scene, record, job, [&] { record = sim::run(job, control); });
        if (findings::verdict_of(job, record).level() == findings::Level::Error) return SizeCheck::Faulty;
    } catch (const Unsupported&) {
        return SizeCheck::Unchecked;
    }
    return bytes_of(job) == before ? SizeCheck::Sound : SizeCheck::Grown;
}

/// None for a setting that the scene's expressions or a GPU would refuse.
std::optional<Job> job_at(const run::Outcome& outcome, const scene::Values& setting) {
    scene::Setup setup = outcome.setup;
    for (const auto& [name, value] : setting) setup.values[name] = value;
    try {
        Job job = scene::plan_of(*outcome.scene, setup, outcome.job().program).job;
        const auto refused = [&](const Launch& launch) { return refusal_of(launch, *job.program).has_value(); };
        return std::ranges::any_of(job.launches, refused) ? std::nullopt : std::optional(std::move(job));
    } catch (const BadInput&) {
        return std::nullopt;
    }
}

void choose_sizes(Trials& trials, const run::Outcome& outcome, const std::vector<scene::Slider>& sliders,
                  u64 most_bytes, Control& control) {
    std::optional<scene::Values> previous;
    SizeCheck last_checked = SizeCheck::Sound;
    for (i64 value = 1; value <= i64{1} << 32; value *= 2) {
        scene::Values setting;
        for (const scene::Slider& slider : sliders) setting[slider.name] = std::clamp(value, slider.min, slider.max);
        if (std::exchange(previous, setting) == setting) continue;
        std::optional<Job> job = job_at(outcome, setting);
        if (job && (bytes_of(*job) > most_bytes || threads_of(*job) > most_threads)) return;
        const SizeCheck verdict = job ? check_size(*outcome.scene, *job, control) : SizeCheck::Faulty;
        // What went wrong at the largest size that could be checked is likely to go wrong beyond it.
        if (verdict == SizeCheck::Unchecked && last_checked != SizeCheck::Sound) return;
        if (job && verdict != SizeCheck::Unchecked) last_checked = verdict;
        if (!job || verdict == SizeCheck::Faulty) {
            ++trials.left_out;
            continue;
        }
        if (problem_size(*job) <= (trials.jobs.empty() ? 0 : problem_size(trials.jobs.back()))) continue;
        trials.settings.push_back(setting);
        trials.jobs.push_back(std::move(*job));
    }
}

/// Whether a GPU is attached that can run the kernels. Where one cannot, the trials get the reason.
bool has_usable_gpu(Trials& trials, const run::Tools& tools) {
    if (!tools.attached_gpu().model) return false;
    try {
        tools.stopwatch.require_usable_gpu();
    } catch (const Unsupported& error) {
        trials.no_gpu_because = error.what();
    }
    return trials.no_gpu_because.empty();
}

void time_trials(Trials& trials, const run::Outcome& outcome, ViewCache& cache, bool with_gpu, Control& control) {
    const run::Stopwatch& stopwatch = outcome.tools().stopwatch;
    const source::CompileInput& source = outcome.listing.source;
    const measure::TimingLimits limits = {.budget = with_gpu ? seconds_with_gpu : seconds_alone};
    try {
        const auto library = cache.of_scene<std::string>("speed loop " + source::content_key(source), [&] {
            return stopwatch.cpu_loop(source, outcome.job(), control);
        });
        trials.cpu = stopwatch.time(measure::Processor::Cpu, *library, trials.jobs, trials.traffic, limits, control);
    } catch (const Error& error) {
        trials.no_cpu_because = error.what();
    }
    if (!with_gpu) return;
    try {
        const std::string ptx = outcome.tools().compiler.optimised_ptx(source, control);
        trials.gpu = stopwatch.time(measure::Processor::Gpu, ptx, trials.jobs, trials.traffic, limits, control);
    } catch (const Error& error) {
        trials.no_gpu_because = error.what();
    }
}

void measure_work(Trials& trials, const run::Outcome& outcome, Control& control) {
    // There are many sizes, and each has about twice the work of the one before.
    measure::WorkMeter meter([&](const Job& /*job*/) { return outcome.source->release_code(outcome, control).ptx; },
                             measure::most_steps_for_a_view / 4);
    for (const Job& job : trials.jobs) {
        std::vector<model::KernelWork> launches;
        while (launches.size() < job.launches.size()) {
            const auto work = meter.work_of(measure::with_only_launch(job, launches.size()), control);
            if (!work) return;
            launches.push_back(*work);
        }
        trials.work.push_back(std::move(launches));
        trials.work_caveat = meter.caveat();
    }
}

}  // namespace

std::vector<scene::Slider> size_sliders(const run::Outcome& outcome) {
    const scene::Scene& scene = *outcome.scene;
    // At the top of every range, so that the answer does not change as the sliders move.
    scene::Values top = outcome.setup.values;
    for (const scene::Slider& slider : scene.sliders) top[slider.name] = slider.max;
    double largest = 0;
    for (const scene::BufferSpec& buffer : scene.buffers) largest = std::max(largest, elements_at(buffer, top));

    std::vector<scene::Slider> sliders;
    for (const scene::Slider& slider : scene.sliders) {
        scene::Values lower = top;
        lower[slider.name] = std::max(slider.min, slider.max / 4);
        // A margin around a buffer is not its size.
        const auto grows = [&](const scene::BufferSpec& buffer) {
            const double elements = elements_at(buffer, top);
            return elements > largest / 16 && elements > elements_at(buffer, lower) * 1.25;
        };
        // Every trial runs the same compiled code, so a constant keeps its value.
        if (!slider.constant && std::ranges::any_of(scene.buffers, grows)) sliders.push_back(slider);
    }
    if (!std::ranges::all_of(sliders, &scene::Slider::sizes_block))
        std::erase_if(sliders, [](const scene::Slider& slider) { return slider.sizes_block; });
    return sliders;
}

u64 problem_size(const Job& job) {
    u64 size = 0;
    for (const Buffer& buffer : job.buffers) size = std::max(size, buffer.elements());
    return job.buffers.empty() ? threads_of(job) : size;
}

std::shared_ptr<const Trials> trials_of(const run::Outcome& outcome, ViewCache& cache, Control& control,
                                        Timing timing) {
    const bool timed = timing == Timing::Asked || run::is_built_in(*outcome.scene);
    const std::vector<scene::Slider> sliders = size_sliders(outcome);
    const std::vector<measure::Traffic> traffic = measure::traffic_of(outcome.job(), outcome.record);
    scene::Setup fixed = outcome.setup;
    for (const scene::Slider& slider : sliders) fixed.values.erase(slider.name);
    const Dim3 hand = fixed.hand_grid;
    std::string key = fmt::format("speed {} {} {} {} {} {} {}", timed, fixed.values, static_cast<int>(fixed.grid),
                                  hand.x, hand.y, hand.z, fixed.hand_launch);
    for (const measure::Traffic& use : traffic)
        key += fmt::format(" {:d}{:d}{:d}", use.read, use.written, use.copied_back);

    return cache.of_scene<Trials>(key, [&] {
        Trials trials = {.traffic = traffic, .timed = timed};
        const bool with_gpu = timed && has_usable_gpu(trials, outcome.tools());
        choose_sizes(trials, outcome, sliders, with_gpu ? most_bytes_with_gpu : most_bytes_alone, control);
        if (timed && !trials.jobs.empty()) time_trials(trials, outcome, cache, with_gpu, control);
        if (trials.gpu.jobs.empty()) measure_work(trials, outcome, control);
        return trials;
    });
}

}  // namespace gridlens::views
