#include "app/native/large_launches.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/native/engine.h"
#include "gpu/record/cell_store.h"
#include "gpu/record/unset_values.h"
#include "gpu/sim/executor.h"

namespace gridlens::native {
namespace {

/// The names that the code of a kernel and its functions uses as values or addresses, and those that it calls.
struct NamesInCode {
    std::set<std::string> used, called;

    explicit NamesInCode(const Job& job) {
        const ptx::Module& module = job.program->module;
        for (const ptx::Function* function :
             reachable_functions(module, *module.find_function(job.launches[0].entry))) {
            for (const ptx::Instruction& instruction : function->all<ptx::Instruction>()) {
                for (const ptx::Operand& operand : instruction.operands)
                    (instruction.opcode == "call" ? called : used).insert(operand.name);
            }
        }
    }
};

/// Throws Unsupported for what the GPU engine would run, but not as the program expects.
void require_suitable(const Job& job, const NamesInCode& names) {
    if (names.called.contains("vprintf")) throw Unsupported("The GPU engine drops what a kernel prints.");
    for (const std::string_view name : names.used) {
        if (name.starts_with("%clock") || name.starts_with("%globaltimer") || name.ends_with("smid"))
            throw Unsupported("The kernel reads a clock or an SM's number, which follow a model.");
        if (job.program->module.find_function(name) != nullptr)
            throw Unsupported("The kernel takes the address of a function.");
    }
    if (job.launches[0].cooperative_sms != 0) throw Unsupported("The launch is cooperative.");
    if (ptx::sync_analysis_of(job.program, job.launches[0].entry).waits_for_global_memory())
        throw Unsupported("Its threads wait for each other through global memory.");
    if (repeats_itself(job)) throw Unsupported("Every thread runs the same loops, which the simulator can cut short.");
    for (const Buffer& buffer : job.buffers) {
        if (buffer.spare_bytes != 0)
            throw Unsupported(fmt::format("The size of `{}` is not a whole number of elements.", buffer.name));
    }
}

/// The two engines put the module's variables at different addresses, so a pointer to one cannot pass between them.
class VariableAddresses {
public:
    VariableAddresses(const Job& job, const NamesInCode& names) {
        u64 on_gpu = most_buffers, simulated = sim::variable_windows;
        for (const ptx::Variable& variable : job.program->module.variables) {
            if (variable.space == ptx::Space::Global || variable.space == ptx::Space::Const) {
                if (names.used.contains(variable.name)) {
                    sizes_[buffer_address(on_gpu)] = variable.bytes();
                    sizes_[sim::window_origin(simulated)] = variable.bytes();
                }
                ++on_gpu;
            }
            ++simulated;
        }
    }

    void require_none_in(const std::shared_ptr<const Store>& store) const {
        if (!store || sizes_.empty()) return;
        const u64 lowest = sizes_.begin()->first, range = sizes_.rbegin()->first + sizes_.rbegin()->second - lowest;
        CellReader<u64> words(*store);
        for (u64 at = 0, count = words.size(); at < count; ++at) {
            const u64 word = words[at];
            if (word - lowest > range) continue;
            if (const auto& [start, bytes] = *std::prev(sizes_.upper_bound(word)); word - start <= bytes)
                throw Unsupported("The program keeps the address of a __device__ variable in memory.");
        }
    }

private:
    std::map<u64, u64> sizes_;  ///< by address on either engine, of the variables that the kernel names
};

void require_no_fault_for_simulator(const LaunchSummary& summary) {
    for (const Fault& fault : summary.faults) {
        if (fault.kind == FindingKind::NoProgress)
            throw Unsupported("A thread has more iterations than the GPU engine allows.");
        if (fault.kind == FindingKind::Assertion)
            throw Unsupported("An assertion failed on the GPU, and only the simulator prints its message.");
        // It may be an address that an earlier launch has left in the simulator.
        if (fault.kind == FindingKind::OutOfBounds && fault.space == MemorySpace::Global && fault.array.empty())
            throw Unsupported("On the GPU, a thread used a pointer that leads to no allocation.");
    }
}

/// The buffer's set bytes after the launch. An element that a thread has written counts as set.
std::shared_ptr<const ByteSet> set_after(const Buffer& buffer, const BufferSummary& summary, const Store& cells) {
    if (!buffer.set || buffer.set->full() || summary.read + summary.written == 0) return buffer.set;
    if (summary.written == buffer.elements()) return nullptr;
    const auto set = std::make_shared<ByteSet>(*buffer.set);
    CellReader<ElementCell> reader(cells);
    for (u64 index = 0, count = reader.size(); index < count; ++index) {
        const ElementCell cell = reader[index];
        if (cell.writer != 0) {
            set->add(index * buffer.type.bytes, buffer.type.bytes);
        } else if (cell.reader != 0 && !buffer.is_set(index)) {
            throw Unsupported(fmt::format(
                "It reads {}[{}], which is unset, and only the simulator follows unset values.", buffer.name, index));
        }
    }
    return set;
}

/// Adds what only the simulator's record has. Memory that the launch has not written stays the job's own.
void complete_for_program(Record& record, const Job& job, const VariableAddresses& addresses) {
    Cells& cells = record.cells;
    cells.unset = job.unset;
    cells.unset.resize(job.buffers.size() + job.variables.size());
    for (std::size_t number = 0; number < job.buffers.size(); ++number) {
        const Buffer& buffer = job.buffers[number];
        const BufferSummary& summary = record.launches[0].buffers[number];
        if (cells.unset[number] && summary.read + summary.written != 0) {
            throw Unsupported(
                fmt::format("An earlier launch has stored unset values in `{}`, and only the simulator follows those.",
                            buffer.name));
        }
        cells.set.push_back(set_after(buffer, summary, *cells.elements[number]));
        if (summary.written == 0 && buffer.contents) cells.values[number] = buffer.contents;
        if (summary.written != 0) addresses.require_none_in(cells.values[number]);
    }
    for (std::size_t number = 0; number < job.variables.size(); ++number) {
        if (cells.unset[job.buffers.size() + number])
            throw Unsupported("A __device__ variable holds unset values, and only the simulator follows those.");
        if (cells.variables[number] != job.variables[number]) addresses.require_none_in(cells.variables[number]);
    }
}

}  // namespace

bool is_larger_than(const Job& job, u64 limit, Control& control) {
    // The samples cost a small part of simulating the launch.
    constexpr u64 blocks_for_a_sample = 32, most_samples = 17;
    const Launch& launch = job.launches[0];
    const u64 blocks = launch.shape.grid.count(), samples = std::min(blocks / blocks_for_a_sample, most_samples);
    if (samples == 0 || launch.cooperative_sms != 0 || launch.shape.threads() > most_threads) return false;
    const u64 enough = saturating_mul(limit, samples) / blocks;
    sim::Memory memory(sim::initial_memory(job));
    sim::Executor executor(job, launch, memory, sim::fastest_mode());
    try {
        for (u64 sample = 0; sample < samples && !executor.halted(); ++sample) {
            // Steps of the golden ratio spread the samples over the rows and the columns of any grid.
            executor.start(static_cast<u32>(static_cast<u32>((sample + 1) * 0x9e3779b9) * blocks >> 32));
            while (executor.work() <= enough && executor.next_warp()) executor.run_slice(control);
            if (executor.work() > enough) return !executor.halted();
        }
    } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): the whole run names what the simulator lacks
    }
    return false;
}

std::optional<Record> LargeLaunches::run(const Job& job, Control& control) {
    if ((!gpu_ && !open_) || refusal_of(job.launches[0], *job.program)) return std::nullopt;
    if (limit_ != 0 && !is_larger_than(job, limit_, control)) return std::nullopt;
    try {
        if (!gpu_) gpu_ = std::exchange(open_, nullptr)();
    } catch (const Unsupported&) {
        return std::nullopt;
    }
    const NamesInCode names(job);
    require_suitable(job, names);
    const VariableAddresses addresses(job, names);
    for (const Buffer& buffer : job.buffers) addresses.require_none_in(buffer.contents);
    for (const auto& variable : job.variables) addresses.require_none_in(variable);
    try {
        Record record = gpu_->run(job, control);
        require_no_fault_for_simulator(record.launches[0]);
        complete_for_program(record, job, addresses);
        return record;
    } catch (const device::GpuLost&) {
        gpu_.reset();
        throw;
    }
}

}  // namespace gridlens::native
