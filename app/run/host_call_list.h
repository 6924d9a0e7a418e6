// A scene's host calls while they are being listed: its arrays, and the calls that make and move them.
#pragma once

#include "app/scene/host_script.h"
#include "gpu/model/host_program.h"
#include "gpu/record/job.h"

namespace gridlens::run {

inline constexpr u64 most_host_steps = 100'000;

struct CallList {
    /// The list starts with the allocations of the job's buffers.
    CallList(const Job& of_job, const scene::HostScript& of_script, scene::Values setting);

    bool holds(const scene::Expression& condition) const;
    /// Throws BadInput, naming `what`, outside 0 to `most`.
    u64 number(const std::optional<scene::Expression>& expression, std::string_view what, u64 most,
               u64 usual = 0) const;
    /// The number of a stream or an event.
    u32 handle(const std::optional<scene::Expression>& expression, std::string_view what) const;

    bool is_managed(std::size_t buffer) const;
    /// The step's part of its buffer in that array, and a pointer to it.
    std::pair<model::host::Use, std::string> part(const scene::HostStep& step, u32 array, bool writes) const;

    model::host::Call& add(model::host::CallType type, const std::string& function, std::string_view arguments,
                           u32 stream = 0);
    void copy(const scene::HostStep& step);
    void prefetch(const scene::HostStep& step);

    /// A buffer's arrays. They are the same, for managed memory.
    struct Pair {
        u32 host = 0, device = 0;
    };

    const Job& job;
    const scene::HostScript& script;
    scene::Values values;  ///< with the counters of the loops
    model::host::Program program;
    std::vector<Pair> pairs;
    std::map<std::string, std::string> device_names;  ///< by the buffer's name

private:
    u32 add_array(model::host::Array array, const char* function);
    void allocate(std::size_t index);
};

}  // namespace gridlens::run
