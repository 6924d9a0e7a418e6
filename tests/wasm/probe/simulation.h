// A run of the simulator, in a form that passes between a native test and the probe.
#pragma once

#include "gpu/capture/format/file_fields.h"

namespace gridlens::test {

struct SimulationRequest {
    std::string ptx;  ///< empty for that of the last request
    Job job;          ///< its program is not sent
    u32 times = 1;
    bool wants_values = true;
};

struct SimulatedFault {
    FindingKind kind = FindingKind::OutOfBounds;
    std::string array, detail;
};

struct Simulation {
    std::vector<SimulatedFault> faults;   ///< of the first launch
    std::shared_ptr<const Store> values;  ///< of the last buffer
    u64 untouched = 0;                    ///< elements of that buffer
    std::string printed;
    std::vector<u64> microseconds;  ///< of each run
};

inline void fields(capture::Archive& a, SimulationRequest& v) { a(v.ptx, v.job, v.times, v.wants_values); }
inline void fields(capture::Archive& a, SimulatedFault& v) { a(v.kind, v.array, v.detail); }
inline void fields(capture::Archive& a, Simulation& v) {
    a(v.faults, v.values, v.untouched, v.printed, v.microseconds);
}

/// The request's job must have its program.
Simulation simulate(const SimulationRequest& request);

template <class Message>
std::string bytes_of(Message message) {
    capture::Archive archive;
    archive(message);
    return archive.bytes();
}

template <class Message>
Message message_in(std::string_view bytes) {
    capture::Archive archive(bytes, ~0U);
    Message message;
    archive(message);
    return message;
}

}  // namespace gridlens::test
