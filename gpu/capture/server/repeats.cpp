#include "gpu/capture/server/repeats.h"

#include <algorithm>

#include "gpu/record/patched_store.h"

namespace gridlens::capture {
namespace {

constexpr std::size_t most_known = 256, most_known_of_one_call = 8;
/// Known launches hold old versions of the program's memory. They may hold three times what they reach, within these.
constexpr u64 least_known_bytes = u64{16} << 20, most_known_bytes = u64{256} << 20;

u64 hash_of(const Launch& launch) {
    u64 hash = std::hash<std::string>()(launch.entry);
    for (int axis = 0; axis < 3; ++axis)
        hash = mix(hash + (u64{launch.shape.grid[axis]} << 32 | launch.shape.block[axis]));
    for (const Argument& argument : launch.arguments) {
        for (const std::byte byte : argument.bytes) hash = mix(hash + static_cast<u8>(byte));
    }
    return hash;
}

/// About how much memory a store's patches for these bytes take.
u64 patch_bytes_of(std::span<const ByteRun> written) {
    u64 bytes = 0, end = 0;
    for (const ByteRun& run : written) {
        const u64 first = std::max(end, run.first / PatchedStore::page_bytes);
        end = ceil_div(run.end, PatchedStore::page_bytes);
        bytes += (end - first) * PatchedStore::page_bytes;
    }
    return bytes;
}

/// Compares an earlier job with a new one by what their pointers lead to, and turns the earlier record into the new
/// one.
class JobMatch {
public:
    JobMatch(const Job& earlier, const Job& now, u64& differed_at)
        : earlier_(earlier), now_(now), differed_at_(differed_at) {}

    bool holds() {
        if (earlier_.launches != now_.launches || earlier_.placements != now_.placements) return false;
        const auto same = [this](const auto& a, const auto& b) { return a && b ? this->is_same(*a, *b) : a == b; };
        const auto same_memory = [&same](const Buffer& a, const Buffer& b) {
            return same(a.touched, b.touched) && same(a.set, b.set) && same(a.contents, b.contents);
        };
        if (!std::ranges::equal(earlier_.buffers, now_.buffers, same_memory) ||
            !std::ranges::equal(earlier_.variables, now_.variables, same) ||
            !std::ranges::equal(earlier_.unset, now_.unset, same))
            return false;
        // Whatever else a job has must be equal as it stands.
        Job rest = now_;
        for (std::size_t number = 0; number < rest.buffers.size(); ++number) {
            const Buffer& buffer = earlier_.buffers[number];
            rest.buffers[number].contents = buffer.contents;
            rest.buffers[number].set = buffer.set;
            rest.buffers[number].touched = buffer.touched;
        }
        rest.variables = earlier_.variables;
        rest.unset = earlier_.unset;
        return rest == earlier_;
    }

    /// What a launch leaves alone is its job's own, and each unset value that arises in it has a new explanation.
    void renew(Cells& cells) {
        for (std::size_t number = 0; number < now_.buffers.size(); ++number) {
            if (cells.values[number] == earlier_.buffers[number].contents)
                cells.values[number] = now_.buffers[number].contents;
        }
        for (std::size_t number = 0; number < cells.variables.size(); ++number) {
            if (cells.variables[number] == earlier_.variables[number]) cells.variables[number] = now_.variables[number];
        }
        for (std::shared_ptr<const UnsetValues>& values : cells.unset) {
            if (!values || values->empty()) continue;
            const auto renewed = std::make_shared<UnsetValues>(values->layers()[0].bytes.size());
            for (const UnsetValues::Layer& layer : values->layers()) {
                UnsetValues::Explanation& fault = explanations_[layer.fault];
                if (!fault) fault = std::make_shared<const Fault>(*layer.fault);
                renewed->add({layer.bytes, fault});
            }
            values = renewed;
        }
    }

private:
    static bool is_same(const ByteSet& a, const ByteSet& b) { return a == b; }

    bool is_same(const Store& a, const Store& b) {
        if (&a == &b || a.bytes() != b.bytes()) return &a == &b;
        if (differed_at_ < a.bytes()) {
            const u64 count = std::min(a.bytes() - differed_at_, PatchedStore::page_bytes);
            if (a.cells<std::byte>(differed_at_, count) != b.cells<std::byte>(differed_at_, count)) return false;
        }
        const std::optional<u64> difference = first_difference(a, b);
        differed_at_ = difference.value_or(differed_at_);
        return !difference;
    }

    /// An explanation is known by its address, so those of the two jobs must pair off.
    bool is_same(const UnsetValues& a, const UnsetValues& b) {
        return std::ranges::equal(a.layers(), b.layers(), [this](const auto& one, const auto& other) {
            const auto [pair, is_new] = explanations_.try_emplace(one.fault, other.fault);
            if (is_new ? !paired_.insert(other.fault.get()).second : pair->second != other.fault) return false;
            return one.bytes == other.bytes && (one.fault == other.fault || *one.fault == *other.fault);
        });
    }

    const Job &earlier_, &now_;
    u64& differed_at_;
    std::map<UnsetValues::Explanation, UnsetValues::Explanation> explanations_;  ///< from the earlier to the new
    std::unordered_set<const Fault*> paired_;
};

}  // namespace

void Repeats::run_or_repeat(FinishedLaunch& launch, const std::function<void()>& run) {
    const u64 call = hash_of(launch.job.launches[0]);
    // A call's first run mostly changes which bytes are set and touched, and many calls never come again.
    if (calls_.insert(call).second) return run();
    for (auto known = known_.begin(); known != known_.end(); ++known) {
        JobMatch match(known->job, launch.job, differed_at_);
        if (known->call != call || !match.holds()) continue;
        match.renew(known->record.cells);
        known->job = launch.job;
        for (std::size_t number = 0; number < known->shapes.size(); ++number)
            launch.job.buffers[number].shape = known->shapes[number];
        launch.record = known->record;
        launch.facts = known->facts;
        launch.kept = known->kept;
        known_.splice(known_.begin(), known_, known);
        return;
    }
    Job job = launch.job;
    run();
    Known& known = known_.emplace_front(Known{call, std::move(job), {}, launch.record, launch.facts, launch.kept});
    known.record.launches[0].lost_values.reset();
    known.own_bytes = launch.facts->held_bytes() + launch.record.output.size();
    for (std::size_t number = 0; number < launch.job.buffers.size(); ++number) {
        const Buffer& buffer = launch.job.buffers[number];
        known.shapes.push_back(buffer.shape);
        const Store& after = *launch.record.cells.values[number];
        if (&after != buffer.contents.get() && &after != &origin_of(after))
            known.own_bytes += patch_bytes_of(launch.facts->of(number).written.runs);
    }
    make_room();
}

void Repeats::make_room() {
    std::unordered_set<u64> addresses;
    std::unordered_set<const Store*> origins;
    u64 reached = 0, held = 0;
    std::size_t count = 0, of_latest_call = 0;
    const u64 latest_call = known_.front().call;
    known_.remove_if([&](const Known& known) {
        if (known.call == latest_call && ++of_latest_call > most_known_of_one_call) return true;
        held += known.own_bytes;
        for (const Placement& placement : known.job.placements) {
            const std::size_t array = placement.array, buffers = known.job.buffers.size();
            const auto& before =
                array < buffers ? known.job.buffers[array].contents : known.job.variables[array - buffers];
            const auto& after =
                array < buffers ? known.record.cells.values[array] : known.record.cells.variables[array - buffers];
            if (!before) continue;
            // The latest version of an allocation is the program's own.
            if (addresses.insert(placement.address).second) {
                reached += after->bytes();
                origins.insert(&origin_of(*after));
            }
            for (const Store* version : {before.get(), after.get()})
                held += origins.insert(&origin_of(*version)).second ? version->bytes() : 0;
        }
        return ++count > most_known || held > std::clamp(3 * reached, least_known_bytes, most_known_bytes);
    });
}

void Repeats::forget(const Allocation& allocation) {
    known_.remove_if([&allocation](const Known& known) {
        return std::ranges::count(known.job.placements, allocation.address, &Placement::address) != 0;
    });
}

}  // namespace gridlens::capture
