// Jobs over kernels that take (a, b, flags, n), and their verdicts in a few words.
#pragma once

#include <fmt/format.h>

#include "gpu/findings/verdict.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {

/// Goes before the kernels of a test's source.
#define ORDER_PRELUDE                                                                \
    "#define KERNEL(name) __global__ void name(int* a, int* b, int* flags, int n)\n" \
    "#define T threadIdx.x\n#define B blockIdx.x\n#define X (B * blockDim.x + T)\n"  \
    "#define VOLATILE(x) (*(volatile int*)&(x))\n"

/// `a` holds its indices and `b` zeros, one for each thread; `flags` holds four zeros.
inline Job order_job(std::string_view source, std::string_view kernel, LaunchShape shape, int n = 0) {
    return job_of(source, kernel, shape,
                  {ints("a", {shape.threads()}, Fill::Index), ints("b", {shape.threads()}, Fill::Zeros),
                   ints("flags", {4}, Fill::Zeros)},
                  {n});
}

inline findings::Verdict verdict_for(const Job& job) { return findings::verdict_of(job, simulate(job)); }

/// The kind and the array of each fault that is not an idiom: "write-race b, read-write-race b".
inline std::string slips_in(const Record& record) {
    std::string text;
    for (const Fault& fault : record.launches.at(0).faults) {
        if (fault.idiom != Idiom::None) continue;
        text += fmt::format("{}{}{}{}", text.empty() ? "" : ", ", findings::name_of(fault.kind),
                            fault.array.empty() ? "" : " ", fault.array);
    }
    return text;
}

inline std::vector<Idiom> idioms_in(const Record& record) {
    std::vector<Idiom> idioms;
    for (const Fault& fault : record.launches.at(0).faults) {
        if (fault.idiom != Idiom::None) idioms.push_back(fault.idiom);
    }
    return idioms;
}

inline u64 raced_cells(const Record& record) {
    u64 count = 0;
    for (const auto& buffer : record.cells.elements) {
        for (const ElementCell& cell : buffer->cells<ElementCell>())
            count += (cell.flags & (ElementCell::raced | ElementCell::read_raced)) != 0 ? 1 : 0;
    }
    return count;
}

/// The message of the first finding of this kind; empty if there is none.
inline std::string message_in(const Job& job, FindingKind kind) {
    const findings::Verdict verdict = verdict_for(job);
    const auto found = std::ranges::find(verdict.findings, kind, &findings::Finding::kind);
    return found == verdict.findings.end() ? "" : found->message;
}

}  // namespace gridlens::test
