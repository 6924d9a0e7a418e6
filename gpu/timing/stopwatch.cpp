#include "gpu/timing/stopwatch.h"

#include <fmt/format.h>

#include <cstring>
#include <sstream>

#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "gpu/platform/process.h"
#include "gpu/platform/temporary_folder.h"
#include "gpu/record/repeated_store.h"
#include "gpu/timing/protocol.h"

extern "C" const char gridlens_stopwatch_program[];
extern "C" const unsigned long gridlens_stopwatch_program_size;

namespace gridlens::timing {
namespace {

template <class T>
void append_items(std::string& bytes, const std::vector<T>& items) {
    if (!items.empty()) bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T));
}

/// Gives the first word. The value is aligned for any argument, and a zero byte follows it.
u32 add_words(std::vector<u64>& words, std::span<const std::byte> value) {
    const std::size_t first = words.size();
    words.resize(first + (value.size() / 16 + 1) * 2);
    std::ranges::copy(value, reinterpret_cast<std::byte*>(&words[first]));
    return static_cast<u32>(first);
}

std::string serialised(const Job& job, std::span<const Traffic> traffic) {
    std::vector<WireBuffer> buffers;
    std::vector<WireScalar> scalars;
    std::vector<u64> words;
    for (const Buffer& buffer : job.buffers) {
        const Traffic& use = traffic[buffers.size()];
        const auto pattern = buffer.contents ? pattern_of(*buffer.contents) : std::vector<std::byte>();
        buffers.push_back({buffer.elements(), buffer.type.bytes, static_cast<u32>(scalars.size()),
                           static_cast<u32>(buffer.type.scalars.size()), buffer.fill, use.written, use.copied_in,
                           use.copied_back, add_words(words, pattern), pattern.size()});
        for (const Scalar& scalar : buffer.type.scalars) scalars.push_back({scalar.kind, scalar.bytes, scalar.offset});
    }
    std::vector<WireLaunch> launches;
    std::vector<WireArgument> arguments;
    for (const Launch& launch : job.launches) {
        launches.push_back({launch.shape, add_words(words, std::as_bytes(std::span(launch.entry))),
                            static_cast<u32>(arguments.size()), static_cast<u32>(launch.arguments.size())});
        for (const Argument& argument : launch.arguments) {
            const u32 word = add_words(words, argument.bytes);
            if (argument.buffer) words[word] -= buffer_address(*argument.buffer);
            arguments.push_back({argument.buffer ? static_cast<u32>(*argument.buffer) + 1 : 0, word});
        }
    }
    std::string bytes;
    append_items<WireJob>(bytes, {{buffers.size(), scalars.size(), launches.size(), arguments.size(), words.size()}});
    append_items(bytes, buffers);
    append_items(bytes, scalars);
    append_items(bytes, launches);
    append_items(bytes, arguments);
    append_items(bytes, words);
    return bytes;
}

Timings read_results(const std::string& text) {
    Timings timings;
    for (const std::string& line : split(text, '\n')) {
        std::istringstream words(line);
        words.imbue(std::locale::classic());
        if (Timed timed; words >> timed.seconds >> timed.with_copies >> timed.digest) timings.jobs.push_back(timed);
        if (line.starts_with('!')) timings.failure = line.substr(1);
    }
    return timings;
}

}  // namespace

Timings time_jobs(measure::Processor processor, std::string_view code, std::span<const Job> jobs,
                  std::span<const Traffic> traffic, Limits limits, Control& control) {
    const TemporaryFolder folder;
    const auto file = [&](const char* name, std::string_view bytes) {
        write_file(folder.path() / name, bytes);
        return (folder.path() / name).string();
    };
    std::string input;
    for (const Job& job : jobs) input += serialised(job, traffic);
    const std::string program = file("stopwatch", {gridlens_stopwatch_program, gridlens_stopwatch_program_size});
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
    const std::string results = file("results", "");
    // The driver is found, and its GPU chosen, as in this process.
    const Command command = {
        .arguments = {program, processor == measure::Processor::Cpu ? "cpu" : "gpu", file("code", code),
                      file("jobs", input), results, fmt::to_string(limits.budget)},
        .environment = own_environment(),
        .time_limit = limits.deadline};

    std::string failure;
    const auto start = std::chrono::steady_clock::now();
    try {
        const int status = run_process(command, control).status;
        if (status > 128) failure = fmt::format("it crashed ({})", lowered(::strsignal(status - 128)));
        if (status > 0 && status <= 128) failure = fmt::format("it ended with status {}", status);
    } catch (const Unsupported& error) {
        const bool late = std::chrono::steady_clock::now() - start >= limits.deadline;
        failure = late ? "it was stopped after " + counted(limits.deadline.count(), "second") : error.what();
    }
    Timings timings = read_results(read_file(results));
    if (timings.failure.empty() && timings.jobs.size() < jobs.size()) timings.failure = failure;
    return timings;
}

}  // namespace gridlens::timing
