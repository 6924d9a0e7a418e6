#include "gpu/capture/format/migrations.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpu/model/host_races.h"

namespace gridlens::capture {
namespace {

/// Infers the timeline's calls. Format 1 has each call's allocation and a sentence on it, but no offsets, events or
/// stream flags, and not the bytes that a launch uses.
class Format1Calls {
public:
    explicit Format1Calls(Capture& run) : run_(run) {
        program_.origin =
            " This older capture lacks offsets, stream flags, which event is which, prefetches, and host code's use of "
            "managed memory.";
    }

    void infer() {
        using model::host::CallType;
        for (std::size_t number = 0; number < run_.calls.size(); ++number) {
            const Call& old = run_.calls[number];
            model::host::Call call = {.function = old.function,
                                      .async = old.function.ends_with("Async"),
                                      .stream = old.stream,
                                      .amount = old.launch ? 0 : std::min(old.bytes, most_bytes),
                                      .listed = number};
            const bool succeeded = !old.launch && old.error.empty();
            if (succeeded && old.address != 0 && old.kind < CallKind::Launch) {
                call.type = std::array{CallType::Allocate, CallType::Free, CallType::Copy,
                                       CallType::Fill}[static_cast<u8>(old.kind)];
                add_memory(old, call);
            } else if (succeeded) {
                call.type = model::host::ordering_type_of(old.function);
            }
            program_.calls.push_back(std::move(call));
        }
        run_.host = std::make_shared<model::host::Program>(std::move(program_));
        run_.unmeasured_arrays = std::move(by_address_);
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
    void add_memory(const Call& old, model::host::Call& call) {
        const std::string& what = old.what;
        const std::size_t colon = what.find(": "), comma = what.find(", "), to = what.rfind(" to ");
        const bool copies = old.kind == CallKind::Copy && comma < to && to != std::string::npos;
        const std::string source = copies ? what.substr(comma + 2, to - comma - 2) : "host";
        const std::string target = copies ? what.substr(to + 4) : "host";
        if (old.kind == CallKind::Allocation) {
            const Memory memory = what.ends_with("device memory")    ? Memory::Device
                                  : what.ends_with("managed memory") ? Memory::Managed
                                                                     : Memory::Pinned;
            const std::string unnamed = fmt::format("allocation {}", program_.arrays.size());
            by_address_[old.address] =
                add_array(colon != std::string::npos ? what.substr(0, colon) : unnamed, memory, call.amount);
        } else if (!by_address_.contains(old.address)) {
            const std::string& device_side = old.looks_back ? source : target;
            by_address_[old.address] = add_array(copies ? device_side : "a variable", Memory::Device, 0);
        }
        const u32 own = by_address_[old.address];
        if (old.kind != CallKind::Copy) {
            call.uses = {start_of(own, call.amount, old.kind == CallKind::Fill)};
            return;
        }
        std::string name = old.looks_back ? target : source;
        if (name == "host") name = program_.arrays[own].name + " on the host";
        const u32 other = by_name_.contains(name) ? by_name_[name] : add_array(name, Memory::Pageable, 0);
        call.uses = {start_of(old.looks_back ? own : other, call.amount, false),
                     start_of(old.looks_back ? other : own, call.amount, true)};
    }

    Capture& run_;
    model::host::Program program_;
    std::map<u64, u32> by_address_;
    std::map<std::string, u32> by_name_;
};

/// Format 2 has the calls that races follow from, but left the races to the timeline. It tells exactly of only some
/// bytes, so the capture still says that races between streams are not checked.
void add_stream_races(Capture& capture) {
    const model::host::Program& program = *capture.host;
    const auto where = [&](std::size_t call) {
        const std::optional<std::size_t> listed = program.calls[call].listed;
        return listed ? capture.calls[*listed].where : FileLine{};
    };
    std::set<std::tuple<u32, u32, u32>> seen;
    for (const model::host::Race& race :
         races_in(program, [&](std::size_t call) { return on_line_text(capture, where(call)); })) {
        const FileLine place = where(race.later.number);
        if (!seen.emplace(race.array, place.file, place.line).second) continue;
        findings::Finding finding = model::host::race_finding(race, program.arrays[race.array].name);
        finding.line = place.line;
        capture.findings.push_back({std::move(finding), false, program.calls[race.later.number].listed, place.file});
    }
    sort_by_call(capture.findings);
}

}  // namespace

void migrate(Capture& capture, u32 version) {
    if (version < 3 && capture.host) add_stream_races(capture);
    // A capture that was first saved in format 1 lacks the timeline's calls in any format.
    if (!capture.host) Format1Calls(capture).infer();
    // Some files of each format have the label in a timeout's message.
    if (capture.ending.message.starts_with(not_judged_label)) capture.ending.message.erase(0, not_judged_label.size());
}

}  // namespace gridlens::capture
