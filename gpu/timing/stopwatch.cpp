#include "gpu/timing/stopwatch.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <sstream>

#include "gpu/base/text.h"
#include "gpu/compile/workshop.h"
#include "gpu/platform/files.h"
#include "gpu/platform/process.h"
#include "gpu/timing/orders.h"

extern "C" const char gridlens_stopwatch_program[];
extern "C" const unsigned long gridlens_stopwatch_program_size;

namespace gridlens::timing {
namespace {

template <class T>
void append_orders(std::string& bytes, const std::vector<T>& items) {
    if (!items.empty()) bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T));
}

/// Gives the first word. The value is aligned for any argument, and a zero byte follows it.
u32 add_words(std::vector<u64>& words, std::span<const std::byte> value) {
    const std::size_t first = words.size();
    words.resize(first + (value.size() / 16 + 1) * 2);
    std::ranges::copy(value, reinterpret_cast<std::byte*>(&words[first]));
    return static_cast<u32>(first);
}

std::string orders_for(const Job& job, std::span<const Traffic> traffic) {
    std::vector<BufferOrder> buffers;
    std::vector<ScalarOrder> scalars;
    for (const Buffer& buffer : job.buffers) {
        const Traffic& use = traffic[buffers.size()];
        buffers.push_back({buffer.elements(), buffer.type.bytes, static_cast<u32>(scalars.size()),
                           static_cast<u32>(buffer.type.scalars.size()), buffer.fill, use.written, use.copied_in,
                           use.copied_back});
        for (const Scalar& scalar : buffer.type.scalars) scalars.push_back({scalar.kind, scalar.bytes, scalar.offset});
    }
    std::vector<LaunchOrder> launches;
    std::vector<ArgumentOrder> arguments;
    std::vector<u64> words;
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
    append_orders<JobOrder>(bytes, {{buffers.size(), scalars.size(), launches.size(), arguments.size(), words.size()}});
    append_orders(bytes, buffers);
    append_orders(bytes, scalars);
    append_orders(bytes, launches);
    append_orders(bytes, arguments);
    append_orders(bytes, words);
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

Timings run_stopwatch(const char* side, std::string_view code, std::span<const Job> jobs,
                      std::span<const Traffic> traffic, Limits limits, Control& control) {
    namespace fs = std::filesystem;
    const compile::Workshop workshop({});
    const auto file = [&](const char* name, std::string_view bytes) {
        write_file(workshop.folder() / name, bytes);
        return (workshop.folder() / name).string();
    };
    std::string orders;
    for (const Job& job : jobs) orders += orders_for(job, traffic);
    const std::string program = file("stopwatch", {gridlens_stopwatch_program, gridlens_stopwatch_program_size});
    fs::permissions(program, fs::perms::owner_all);
    const std::string results = file("results", "");
    Command command = {.arguments = {program, side, file("code", code), file("orders", orders), results,
                                     fmt::to_string(limits.budget)},
                       .time_limit = limits.deadline};
    // The driver is found, and its GPU chosen, as in this process.
    for (char** variable = environ; *variable != nullptr; ++variable) command.environment.emplace_back(*variable);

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

}  // namespace

Timings time_on_cpu(std::string_view library, std::span<const Job> jobs, std::span<const Traffic> traffic,
                    Limits limits, Control& control) {
    return run_stopwatch("cpu", library, jobs, traffic, limits, control);
}

Timings time_on_gpu(std::string_view ptx, std::span<const Job> jobs, std::span<const Traffic> traffic, Limits limits,
                    Control& control) {
    return run_stopwatch("gpu", ptx, jobs, traffic, limits, control);
}

}  // namespace gridlens::timing
