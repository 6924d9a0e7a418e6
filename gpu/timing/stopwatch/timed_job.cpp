#include "gpu/timing/stopwatch/timed_job.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace gridlens::timing {
namespace {

constexpr u64 alignment = 256;

constexpr u64 aligned(u64 bytes) { return (bytes / alignment + 1) * alignment; }

}  // namespace

double seconds_now() {
    timespec now{};
    ::clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

bool runs_again(int runs, double start) {
    const double spent = seconds_now() - start;
    return runs < 2 || (runs < 4 && spent < 0.1) || (runs < 30 && spent < 0.01);
}

std::byte* allocate(u64 bytes) {
    void* const memory = std::aligned_alloc(alignment, aligned(bytes));
    if (memory == nullptr) give_up("there is not enough memory");
    // Every page is touched now, so that no run is charged for that.
    ::explicit_bzero(memory, bytes);
    return static_cast<std::byte*>(memory);
}

u64 offset_of(const TimedJob& job, std::size_t buffer) {
    u64 offset = 0;
    for (const WireBuffer& earlier : job.buffers.first(buffer)) offset += aligned(earlier.bytes());
    return offset;
}

void fill_buffers(const TimedJob& job, std::byte* memory, bool again) {
    for (std::size_t number = 0; number < job.buffers.size(); ++number) {
        const WireBuffer buffer = job.buffers[number];
        if (buffer.fill == Fill::Unset || (again && !buffer.written)) continue;
        if (buffer.pattern_bytes != 0) {
            std::byte* const start = memory + offset_of(job, number);
            for (u64 done = 0; done < buffer.bytes(); done += buffer.pattern_bytes)
                std::memcpy(start + done, &job.words[buffer.pattern_word],
                            std::min(buffer.pattern_bytes, buffer.bytes() - done));
            continue;
        }
        for (u32 part = 0; part < buffer.scalars; ++part) {
            const WireScalar scalar = job.scalars[buffer.first_scalar + part];
            std::byte* at = memory + offset_of(job, number) + scalar.offset;
            for (u64 element = 0; element < buffer.elements; ++element, at += buffer.element_bytes) {
                const u64 bits = fill_bits(buffer.fill, scalar.kind, scalar.bytes, number, element, part);
                // A size that the compiler knows makes the commonest case a plain store.
                scalar.bytes == 4 ? std::memcpy(at, &bits, 4)
                                  : std::memcpy(at, &bits, scalar.bytes < 8 ? scalar.bytes : 8);
            }
        }
    }
}

void** arguments_at(const TimedJob& job, u64 base) {
    const std::size_t count = job.arguments.size();
    std::byte* const memory = allocate(count * (sizeof(void*) + sizeof(u64)));
    void** const addresses = reinterpret_cast<void**>(memory);
    u64* const pointers = reinterpret_cast<u64*>(memory + count * sizeof(void*));
    for (std::size_t at = 0; at < count; ++at) {
        const WireArgument& argument = job.arguments[at];
        u64& value = job.words[argument.word];
        if (argument.buffer != 0) pointers[at] = base + offset_of(job, argument.buffer - 1) + value;
        addresses[at] = argument.buffer != 0 ? &pointers[at] : &value;
    }
    return addresses;
}

u64 digest_of_results(const TimedJob& job, const std::byte* memory) {
    u64 digest = 0;
    for (std::size_t number = 0; number < job.buffers.size(); ++number) {
        const WireBuffer& buffer = job.buffers[number];
        if (!buffer.copied_back) continue;
        if (buffer.bytes() > most_digested_bytes) return 0;
        for (const std::byte next : std::span(memory + offset_of(job, number), buffer.bytes()))
            digest = digest_with(digest, next);
    }
    return digest;
}

}  // namespace gridlens::timing
