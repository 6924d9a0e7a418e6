#include "gpu/capture/server/library_calls.h"

#include <algorithm>
#include <filesystem>

#include "gpu/base/text.h"
#include "gpu/findings/library_faults.h"
#include "gpu/findings/phrases.h"
#include "gpu/source/tokens.h"

namespace gridlens::capture {
namespace {

constexpr std::string_view vector_function = "thrust::device_vector";

/// "DeviceRadixSort" for "device_radix_sort".
std::string class_of_header(std::string_view stem) {
    std::string name;
    for (std::string word : split(stem, '_')) {
        if (!word.empty()) word[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
        name += word;
    }
    return name;
}

/// The vectors that the line declares with a size or a value: a and c in `device_vector<int> a(n), b, c = a;`.
std::vector<std::string> vectors_declared(source::Tokens tokens) {
    std::vector<std::string> names;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (!tokens[at].text.ends_with("_vector") || tokens[at].text == "host_vector") continue;
        const source::Tokens rest = tokens.subspan(source::past_template(tokens, at + 1));
        for (const source::Tokens declarator :
             source::split_outside(rest.first(source::find_outside(rest, ";")), ",")) {
            if (source::is_name_at(declarator, 0) && source::is_one_of(source::text_at(declarator, 1), {"(", "{", "="}))
                names.emplace_back(declarator[0].text);
        }
    }
    return names;
}

/// The message and the cause of a finding that lies on no line of the user's; empty where the engine's will do.
std::pair<std::string, std::string> caller_words(const FinishedLaunch& launch, const findings::Finding& finding) {
    const std::string& call = launch.caller->text;
    const std::string array = '`' + finding.array + '`';
    if (finding.kind == FindingKind::UninitializedRead && finding.buffer) {
        const bool wholly = launch.job.buffers[*finding.buffer].set->count() == 0;
        return {fmt::format("{} reads {}[{}], and nothing has set it. Gridlens gave 0. On a real GPU it holds whatever "
                            "was there before.",
                            call, finding.array, finding.index.value_or(0)),
                wholly
                    ? fmt::format("No part of {} is set before this call: copy its values to the device first.", array)
                    : fmt::format("Only a part of {} is set: give the call only that part, or set the rest.", array)};
    }
    if (finding.kind != FindingKind::OutOfBounds || finding.space != MemorySpace::Global) return {};
    if (!finding.buffer) {
        return {call +
                    " uses a pointer that does not lead to memory that the GPU can reach. A real GPU stops the "
                    "kernel with cudaErrorIllegalAddress.",
                "The call runs on the GPU, so give it a thrust::device_vector or memory from cudaMalloc, and copy the "
                "data there."};
    }
    if (const Allocation& allocation = *launch.allocations[*finding.buffer]; allocation.freed) {
        return {fmt::format("{} uses {}, whose memory is gone. A real GPU may fault, or use whatever is there now.",
                            call, array),
                fmt::format("It was freed{}: free it after its last use.", allocation.freed_on_line())};
    }
    const Fault& fault = *std::ranges::find_if(launch.summary().faults, [&finding](const Fault& any) {
        return any.kind == finding.kind && any.buffer == finding.buffer;
    });
    return {fmt::format("{} {} {}, but {} {}. Gridlens blocked it. A real GPU may silently use other memory.", call,
                        findings::verb_of(fault.operation), findings::element_of(fault), array,
                        fault.index < 0 ? "starts at index 0" : "has " + counted(fault.array_elements, "element")),
            fault.operation == Operation::Read
                ? fmt::format("A range or a count that the call is given goes outside {}.", array)
                : fmt::format("The call does not make {} larger: it needs room for all that is written.", array)};
}

}  // namespace

std::string library_function(std::string_view header, std::string_view function) {
    const bool in_cub = header.find("/cub/") != std::string_view::npos;
    if (!in_cub && header.find("/thrust/") == std::string_view::npos) return {};
    const std::string stem = std::filesystem::path(header).stem().string();
    const std::string_view name = function.substr(0, function.find_first_of("<."));
    if (in_cub) return stem.starts_with("device_") ? fmt::format("cub::{}::{}", class_of_header(stem), name) : "CUB";
    if (stem == "host_vector") return "thrust::host_vector";
    if (source::is_one_of(stem,
                          {"device_vector", "vector_base", "contiguous_storage", "reference", "device_reference"}))
        return std::string(vector_function);
    return source::is_name(name) ? fmt::format("thrust::{}", name) : "Thrust";
}

std::string library_allocation_name(const CallLog& calls) {
    const Call& call = calls.current;
    if (call.library != vector_function && !call.library.starts_with("thrust::device_") &&
        call.library != "thrust::malloc")
        return std::string(findings::temporary_storage);
    const std::string line = calls.source_line();
    const std::vector<source::Token> tokens = source::code_tokens(line);
    if (const std::vector<std::string> names = vectors_declared(tokens); !names.empty()) {
        std::size_t earlier = 0;
        for (auto other = calls.listed.rbegin(); other != calls.listed.rend() && other->where == call.where; ++other) {
            earlier += other->kind == CallKind::Allocation ? 1 : 0;
            if (names.size() == 1) break;
        }
        return names[earlier % names.size()];
    }
    // The line assigns to the vector, or resizes it.
    const std::size_t sign = std::min(source::find_outside(tokens, "="), source::find_outside(tokens, "."));
    return sign < tokens.size() && source::is_name_at(tokens, sign - 1) ? std::string(tokens[sign - 1].text) : "";
}

void add_library_caller(const CallLog& calls, u32 file, Reach& reach) {
    const FileLine where = calls.current.where;
    reach.caller = {calls.function(), calls.text(), where.file == file ? where.line : 0};
    for (std::size_t number = 0; number < reach.allocations.size(); ++number) {
        const std::string& name = reach.allocations[number]->source_name();
        reach.job.buffers[number].name = name.empty() ? fmt::format("array_{}", number + 1) : name;
    }
    reach.arguments = {"..."};
}

void reword_for_caller(const FinishedLaunch& launch, findings::Finding& finding) {
    const Reach::Caller& caller = *launch.caller;
    if (finding.line != 0) {
        const bool races = finding.kind == FindingKind::WriteRace || finding.kind == FindingKind::ReadWriteRace;
        const std::string cause = races && !finding.cause.empty() ? ' ' + finding.cause : "";
        return set_cause(finding, fmt::format("{} runs that line{}.{}", caller.text,
                                              races ? " for many elements at once" : "", cause));
    }
    finding.line = caller.line;
    auto [message, cause] = caller_words(launch, finding);
    if (message.empty()) return set_cause(finding, fmt::format("This happens inside {}.", caller.text));
    if (finding.kind == FindingKind::OutOfBounds && (!finding.buffer || launch.allocations[*finding.buffer]->freed)) {
        finding = {.kind = FindingKind::ApiError,
                   .launch = finding.launch,
                   .space = MemorySpace::Global,
                   .array = finding.array,
                   .line = finding.line,
                   .title = caller.function + " is given memory that the GPU cannot use"};
    }
    finding.message = std::move(message);
    finding.cause.clear();
    set_cause(finding, std::move(cause));
}

}  // namespace gridlens::capture
