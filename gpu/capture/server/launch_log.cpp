#include "gpu/capture/server/launch_log.h"

#include "gpu/record/patched_store.h"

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
    // What the heap and the list of kept pieces need for each piece.
    constexpr u64 piece_overhead = 80;
    constexpr std::size_t many_pieces = 4096;
    const u64 room = room_ * (has_new_finding ? 2 : 1);
    u64 total = kept_bytes_ + job->buffers.size() * (sizeof(Buffer) + sizeof(Placement)) + sizeof(Job);
    std::vector<const void*> fresh;
    const MemoryVisitor count = [&](const void* piece, u64 bytes) {
        if (total > room || !kept_.insert(piece).second) return false;
        fresh.push_back(piece);
        total += bytes + piece_overhead;
        return true;
    };
    for (const Buffer& buffer : job->buffers) {
        if (buffer.contents) visit_memory(*buffer.contents, count);
        for (const auto& set : {buffer.set, buffer.touched}) {
            if (set) set->visit_memory(count);
        }
    }
    for (const auto& variable : job->variables) visit_memory(*variable, count);
    if (total > room) {
        for (const void* piece : fresh) kept_.erase(piece);
        // Each later launch would go through those pieces again, and fail too.
        if (fresh.size() > many_pieces) kept_bytes_ = std::max(kept_bytes_, room);
        return;
    }
    kept_bytes_ = total;
    all.back().job = job;
}

}  // namespace gridlens::capture
