#include "gpu/capture/server/launch_log.h"

namespace gridlens::capture {

void LaunchLog::add(CapturedLaunch launch, u32 file) {
    all.push_back(std::move(launch));
    files_.push_back(file);
}

ProgramFinding LaunchLog::in_launch(std::size_t launch, findings::Finding finding) const {
    finding.launch = launch;
    return {std::move(finding), true, all[launch].call, files_[launch]};
}

void LaunchLog::keep_if_room(const std::shared_ptr<const Job>& job, bool has_new_finding) {
    std::map<const void*, u64> fresh;
    for (const Buffer& buffer : job->buffers) {
        if (buffer.contents) fresh[buffer.contents.get()] = buffer.contents->bytes();
        for (const auto& set : {buffer.set, buffer.touched}) {
            if (set) fresh[set.get()] = set->full() || set->count() == 0 ? 0 : set->size() / 8;
        }
    }
    for (const auto& variable : job->variables) fresh[variable.get()] = variable->bytes();
    u64 bytes = job->buffers.size() * (sizeof(Buffer) + sizeof(Placement)) + sizeof(Job);
    for (const auto& [store, size] : fresh) bytes += kept_.contains(store) ? 0 : size;
    if (kept_bytes_ + bytes > room_ * (has_new_finding ? 2 : 1)) return;
    kept_bytes_ += bytes;
    for (const auto& [store, size] : fresh) kept_.insert(store);
    all.back().job = job;
}

}  // namespace gridlens::capture
