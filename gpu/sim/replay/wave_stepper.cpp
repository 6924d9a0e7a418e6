#include "gpu/sim/replay/wave_stepper.h"

#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/sim/replay/replay.h"

namespace gridlens::sim {

WaveStepper::WaveStepper(const Job& job, const Snapshot& before, Order order, std::optional<u64> only_wave)
    : memory(before),
      by_wave(job, job.launches[job.shown], memory, fastest_mode()),
      by_tick(job, job.launches[job.shown], memory, DecodeMode::Debug),
      lines(by_tick),
      order_(order),
      only_wave_(only_wave),
      queue_(by_wave.shape(), order, first_block_of(only_wave.value_or(0))),
      time_{only_wave.value_or(0)} {
    if (only_wave) queue_.cut_at(first_block_of(*only_wave + 1));
}

void WaveStepper::go_to_wave(u64 wave, Control& control) {
    for (const u64 first = time_.wave; time_.wave < wave; time_ = {time_.wave + 1}) {
        if (in_flight_) {
            while (lines.step(control)) continue;
            in_flight_ = false;
        } else if (!halted()) {
            by_wave.start(queue_, first_block_of(time_.wave + 1));
            by_wave.finish(control);
        }
        control.set_progress(fraction_of(time_.wave + 1 - first, wave - first));
    }
}

bool WaveStepper::step(Control& control) {
    if (time_.tick == 0 && !halted()) {
        by_tick.start(queue_, first_block_of(time_.wave + 1));
        in_flight_ = !by_tick.blocks().empty();
    }
    if (in_flight_ ? !lines.step(control) : time_.tick != 0) return false;
    ++time_.tick;
    return true;
}

std::vector<Tick> WaveStepper::ticks(u64 wave, Control& control) {
    go_to_wave(wave, control);
    const u32 first_block = BlockQueue(by_wave.shape(), order_, first_block_of(wave)).take();
    std::vector<Tick> ticks;
    while (step(control)) {
        if (ticks.size() == most_ticks) {
            throw Unsupported(fmt::format("These blocks take more than {} steps, which is the limit for stepping.",
                                          grouped(most_ticks)));
        }
        ticks.push_back(in_flight_ ? lines.tick() : Tick{.block = first_block, .ends_slice = true});
    }
    return ticks;
}

}  // namespace gridlens::sim
