// A whole program's calls, with their lines of source and their findings.
#include <fmt/format.h>

#include "app/run/host_calls.h"
#include "gpu/base/text.h"

namespace gridlens::run {
namespace {

/// Format 1 kept each call's allocation and a sentence on it, but no offsets, events or stream flags.
class OldCalls {
public:
    explicit OldCalls(const capture::Capture& run) : run_(run) {
        program_.origin =
            " This older capture lacks offsets, stream flags, which event is which, prefetches, and host code's use of "
            "managed memory.";
    }

    model::host::Program take(Control& control) {
        using model::host::Deed;
        for (std::size_t number = 0; number < run_.calls.size(); ++number) {
            const capture::Call& old = run_.calls[number];
            model::host::Call call = {.function = old.function,
                                      .async = old.function.ends_with("Async"),
                                      .stream = old.stream,
                                      .amount = old.launch ? 0 : std::min(old.bytes, most_bytes),
                                      .listed = number};
            if (old.launch) {
                add_launch(run_.launches[*old.launch], call, control);
            } else if (old.error.empty() && old.address != 0 && old.kind < capture::CallKind::Launch) {
                call.deed = std::array{Deed::Allocate, Deed::Free, Deed::Copy, Deed::Fill}[static_cast<u8>(old.kind)];
                add_memory(old, call);
            } else if (old.error.empty()) {
                call.deed = model::host::ordering_deed(old.function);
            }
            program_.calls.push_back(std::move(call));
        }
        return std::move(program_);
    }

private:
    using Memory = model::host::Memory;
    static constexpr u64 most_bytes = u64{1} << 44;

    u32 add_array(std::string name, Memory memory, u64 bytes) {
        program_.arrays.push_back({std::move(name), memory, bytes, memory == Memory::Managed});
        return by_name_[program_.arrays.back().name] = static_cast<u32>(program_.arrays.size() - 1);
    }

    model::host::Use start_of(u32 array, u64 bytes, bool writes) {
        program_.arrays[array].bytes = std::max(program_.arrays[array].bytes, bytes);
        return {array, 0, bytes, 0, writes};
    }

    /// "d_a: 4,096 bytes of device memory", "4,096 bytes, host to d_a"
    void add_memory(const capture::Call& old, model::host::Call& call) {
        const std::string& what = old.what;
        const std::size_t colon = what.find(": "), comma = what.find(", "), to = what.rfind(" to ");
        const bool copies = old.kind == capture::CallKind::Copy && comma < to && to != std::string::npos;
        const std::string source = copies ? what.substr(comma + 2, to - comma - 2) : "host";
        const std::string target = copies ? what.substr(to + 4) : "host";
        if (old.kind == capture::CallKind::Allocation) {
            const Memory memory = what.ends_with("device memory")    ? Memory::Device
                                  : what.ends_with("managed memory") ? Memory::Managed
                                                                     : Memory::Pinned;
            by_address_[old.address] =
                add_array(colon != std::string::npos ? what.substr(0, colon)
                                                     : fmt::format("allocation {}", program_.arrays.size()),
                          memory, call.amount);
        } else if (!by_address_.contains(old.address)) {
            by_address_[old.address] = add_array(!copies          ? "a variable"
                                                 : old.looks_back ? source
                                                                  : target,
                                                 Memory::Device, 0);
        }
        const u32 own = by_address_[old.address];
        if (old.kind != capture::CallKind::Copy) {
            call.uses = {start_of(own, call.amount, old.kind == capture::CallKind::Fill)};
            return;
        }
        std::string name = old.looks_back ? target : source;
        if (name == "host") name = program_.arrays[own].name + " on the host";
        const u32 other = by_name_.contains(name) ? by_name_[name] : add_array(name, Memory::Pageable, 0);
        call.uses = {start_of(old.looks_back ? own : other, call.amount, false),
                     start_of(old.looks_back ? other : own, call.amount, true)};
    }

    void add_launch(const capture::CapturedLaunch& launch, model::host::Call& call, Control& control) {
        // Setting a launch up takes time for all its memory, however few threads it has.
        constexpr u64 least_threads = 4096;
        threads_ += std::max(launch.shape.threads(), least_threads);
        const bool whole = launch.job && launch.summary.threads.not_run == 0 && threads_ <= most_retraced_threads;
        const auto footprints = whole ? footprints_of(*launch.job, {&launch.summary, 1}, control) : std::nullopt;
        if (!footprints) {
            if (!std::exchange(has_unknown_, true)) program_.origin += " Some launches' bytes are not known.";
            return;
        }
        for (model::host::Use use : footprints->front()) {
            const auto placed = std::ranges::find(launch.job->placements, use.array, &Placement::array);
            call.amount += use.bytes;
            if (placed == launch.job->placements.end() || !by_address_.contains(placed->address)) continue;
            use.array = by_address_[placed->address];
            use.sure = 0;
            if (use.end() <= program_.arrays[use.array].bytes) call.uses.push_back(use);
        }
    }

    const capture::Capture& run_;
    model::host::Program program_;
    std::map<u64, u32> by_address_;
    std::map<std::string, u32> by_name_;
    u64 threads_ = 0;
    bool has_unknown_ = false;
};

constexpr std::size_t most_line_bytes = 200;

/// Without what follows it on its line, such as the end of a macro that checks it.
std::string first_call(std::string_view text) {
    int depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += text[at] == '(' ? 1 : 0;
        if (text[at] == ')' && --depth == 0) return std::string(text.substr(0, at + 1)) + ';';
    }
    return std::string(text) + " ...";
}

/// The code of the function's call from this line that has so many before it; empty if that cannot be told.
std::string call_on_line(std::string_view line, const std::string& function, std::size_t before) {
    std::vector<std::size_t> starts;
    for (std::size_t at = 0; (at = line.find(function + '(', at)) != std::string::npos; ++at) starts.push_back(at);
    const auto branches = [line](std::string_view word) { return line.find(word) != std::string::npos; };
    const bool in_turn =
        line.size() < most_line_bytes &&
        std::ranges::none_of(std::array{"if (", "if(", "else ", "for (", "for(", "while", "?", "//", "/*"}, branches);
    if (starts.empty() || (starts.size() > 1 && !in_turn)) return {};
    return first_call(line.substr(starts[before % starts.size()]));
}

/// Host code is not seen filling its own arrays, but one that is first of all read must have been filled.
void presume_filled(model::host::Program& program) {
    std::vector<bool> seen(program.arrays.size());
    for (const model::host::Call& call : program.calls) {
        if (call.deed != model::host::Deed::Copy && call.deed != model::host::Deed::Launch) continue;
        for (const model::host::Use& use : call.uses) {
            model::host::Array& array = program.arrays[use.array];
            array.set |= !seen[use.array] && !use.writes && array.memory <= model::host::Memory::Pinned;
            seen[use.array] = true;
        }
    }
}

}  // namespace

std::string stream_code(u32 stream) {
    if (stream == model::host::per_thread_stream) return "cudaStreamPerThread";
    return stream == 0 ? "0" : fmt::format("s{}", stream);
}

std::string launch_code(std::string text, const LaunchShape& shape, u32 stream) {
    if (const std::size_t close = text.rfind(">>>("); stream != 0 && close != std::string::npos)
        text.insert(close, (shape.shared_bytes == 0 ? ", 0, " : ", ") + stream_code(stream));
    return text + ';';
}

model::host::Program captured_host_calls(const capture::Capture& run, Control& control) {
    model::host::Program program = run.host ? *run.host : OldCalls(run).take(control);
    program.origin.insert(0, "The calls are the program's; the time of its own code is left out.");
    presume_filled(program);
    std::map<std::size_t, std::string> faults;
    for (const capture::ProgramFinding& found : run.findings) {
        if (found.call) faults.try_emplace(*found.call, found.finding.message);
    }
    // Looking a line up takes time for the whole file.
    std::map<std::pair<u32, u32>, std::pair<std::string, std::map<std::string, std::size_t>>> lines;
    for (model::host::Call& call : program.calls) {
        control.throw_if_cancelled();
        call.code = call.deed == model::host::Deed::Touch
                        ? "// host code uses " + program.arrays[call.uses[0].array].name
                    : call.function == "host code" ? "// host code"
                                                   : call.function + "(...);";
        // A query is listed only if it fails, which this answer is not.
        if (call.deed == model::host::Deed::Other && call.function.ends_with("Query")) call.error = "cudaErrorNotReady";
        if (!call.listed) continue;
        const capture::Call& listed = run.calls[*call.listed];
        call.error = listed.error;
        if (listed.where.line != 0) {
            call.line = run.files.size() == 1 ? fmt::format("line {}", listed.where.line)
                                              : capture::place_text(run, listed.where);
        }
        if (const auto fault = faults.find(*call.listed); fault != faults.end()) call.fault = fault->second;
        const auto [line, is_new] = lines.try_emplace({listed.where.file, listed.where.line});
        auto& [text, calls] = line->second;
        if (is_new) text = capture::line_text(run, listed.where).substr(0, most_line_bytes);
        if (call.function == "host code" && !text.empty()) call.code = text;
        if (std::string code = call_on_line(text, call.function, calls[call.function]++); !code.empty())
            call.code = std::move(code);
        if (!listed.launch) continue;
        const capture::CapturedLaunch& launch = run.launches[*listed.launch];
        call.deed = model::host::Deed::Launch;
        call.launch = listed.launch;
        call.code = launch_code(launch.text, launch.shape, call.stream);
        call.blocks = launch.summary.refusal ? 0 : std::min(launch.shape.grid.count(), most_threads);
        call.block_threads = static_cast<u32>(std::min<u64>(launch.shape.block.count(), 1024));
    }
    return program;
}

}  // namespace gridlens::run
