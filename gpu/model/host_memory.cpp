#include "gpu/model/host_memory.h"

#include <fmt/format.h>

#include <numeric>

#include "gpu/model/interval_map.h"

namespace gridlens::model::host {
namespace {

/// Each write makes a new version, copies share it, and a byte is stale once any copy of it has been written over.
class Contents {
public:
    explicit Contents(const Program& program) : program_(program), versions_(program.arrays.size()) {
        for (u32 number = 0; number < program.arrays.size(); ++number) {
            const Array& array = program.arrays[number];
            replaced_[number] = IntervalMap<bool>(array.awaited);
            held_.emplace_back(Versioned{array.awaited ? number : array.twin.value_or(number), 0, array.set});
        }
    }

    void apply(const Call& call, bool finished = true) {
        if (call.type == CallType::Copy) return copy(call.uses[0], call.uses[1], finished);
        for (const Use& use : call.uses) {
            if (use.writes) write(use, finished);
        }
    }

    /// Calls `visit(first, end, set, stale, changing)`.
    template <class Visit>
    void each(u32 array, u64 first, u64 end, const Visit& visit) const {
        held_[array].each(first, end, [&](u64 from, u64 to, const Versioned& held) {
            const auto replaced = replaced_.find(held.version);
            if (replaced == replaced_.end()) return visit(from, to, held.set, false, held.changing);
            replaced->second.each(from + held.shift, to + held.shift, [&](u64 begin, u64 stop, bool stale) {
                visit(begin - held.shift, stop - held.shift, held.set, stale, held.changing);
            });
        });
    }

    bool has_stale(u32 array, u64 first, u64 end) const {
        bool found = false;
        each(array, first, end, [&found](u64, u64, bool, bool stale, bool) { found |= stale; });
        return found;
    }

private:
    struct Versioned {
        std::size_t version = 0;
        u64 shift = 0;  ///< from a byte's place here to its place where the version was written; it wraps
        bool set = false, changing = false;
        bool operator==(const Versioned&) const = default;
    };

    void write(const Use& use, bool finished) {
        const auto replace = [this](u64 first, u64 end, const Versioned& held) {
            replaced_[held.version].assign(first + held.shift, end + held.shift, true);
        };
        held_[use.array].each(use.first, use.end(), replace);
        if (const auto twin = program_.arrays[use.array].twin) held_[*twin].each(use.first, use.end(), replace);
        held_[use.array].assign(use.first, use.end(), {versions_++, 0, true, !finished});
    }

    void copy(const Use& from, const Use& to, bool finished) {
        // Rows that lie differently on the two sides cannot be followed byte by byte.
        if (from.bytes != to.bytes) return write(to, finished);
        if (!program_.complete && program_.arrays[from.array].memory != Memory::Device) {
            // The host may have written it, unseen.
            held_[from.array].assign(from.first, from.end(), {versions_++, 0, true});
        }
        std::vector<std::tuple<u64, u64, Versioned>> pieces;
        held_[from.array].each(from.first, from.end(), [&pieces](u64 first, u64 end, const Versioned& held) {
            pieces.emplace_back(first, end, held);
        });
        const u64 moved = to.first - from.first;
        for (const auto& [first, end, held] : pieces)
            held_[to.array].assign(first + moved, end + moved, {held.version, held.shift - moved, held.set, !finished});
    }

    const Program& program_;
    std::vector<IntervalMap<Versioned>> held_;
    std::map<std::size_t, IntervalMap<bool>> replaced_;  ///< by version
    std::size_t versions_;
};

std::vector<IntervalMap<PageLocation>> locations_at(const Program& program, const Schedule& schedule, u64 time) {
    std::vector<IntervalMap<PageLocation>> sides;
    sides.reserve(program.arrays.size());
    for (const Array& array : program.arrays)
        sides.emplace_back(array.set ? PageLocation::Host : PageLocation::Nowhere);
    for (const PageMove& move : schedule.moves) {
        if (move.done <= time) {
            sides[move.array].assign(move.first, move.end, move.to);
        } else if (move.begins < time) {
            const double share = static_cast<double>(time - move.begins) / static_cast<double>(move.done - move.begins);
            const auto arrived = static_cast<u64>(static_cast<double>(move.end - move.first) * share);
            sides[move.array].assign(move.first, move.first + arrived, move.to);
        }
    }
    return sides;
}

findings::Finding stale_finding(const std::string& array, std::string_view state, std::string message) {
    return {.kind = FindingKind::ApiError,
            .launch = findings::host_code,
            .space = MemorySpace::Global,
            .array = array,
            .title = fmt::format("`{}` {}", array, state),
            .message = std::move(message)};
}

std::optional<findings::Finding> stale_use(const Program& program, const Contents& contents, std::size_t number) {
    const Call& call = program.calls[number];
    const std::string caller = call.type == CallType::Launch ? '`' + call.function + '`' : call.function;
    const std::string subject =
        fmt::format("{} (call {})", call.type == CallType::HostAccess ? "Host code" : caller, number);
    if (call.type == CallType::Copy) {
        const Use &from = call.uses[0], &to = call.uses[1];
        bool spoils = false;
        contents.each(from.array, from.first, from.end(), [&](u64 first, u64 end, bool, bool stale, bool) {
            if (!stale) return;
            contents.each(to.array, first - from.first + to.first, end - from.first + to.first,
                          [&spoils](u64, u64, bool set, bool older, bool) { spoils |= set && !older; });
        });
        if (!spoils) return {};
        const std::string& target = program.arrays[to.array].name;
        return stale_finding(
            target, "is overwritten with old values",
            fmt::format("{} overwrites `{}` with `{}`, which is out of date. The launches ran as if it "
                        "did not.",
                        subject, target, program.arrays[from.array].name));
    }
    for (const Use& use : call.uses) {
        if ((use.writes && !use.atomic) || !contents.has_stale(use.array, use.first, use.first + use.sure)) continue;
        const Array& array = program.arrays[use.array];
        const std::string_view how = array.memory == Memory::Managed ? " before the host has filled it."
                                     : call.type == CallType::HostAccess
                                         ? ", which lacks the latest values: no copy has brought them."
                                         : " before its input has been copied there. The launch ran as if it had been.";
        return stale_finding(array.name, "is read without its values",
                             fmt::format("{} reads `{}`{}", subject, array.name, how));
    }
    return {};
}

}  // namespace

std::vector<ArrayState> memories_at(const Program& program, const Schedule& schedule, u64 time, Control& control) {
    std::vector<std::size_t> order(program.calls.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::stable_sort(order, {}, [&schedule](std::size_t call) { return schedule.calls[call].done; });
    Contents contents(program);
    std::vector<bool> exists(program.arrays.size(), true);
    for (const std::size_t number : order) {
        control.throw_if_cancelled();
        const Call& call = program.calls[number];
        const CallTiming& timing = schedule.calls[number];
        const bool finished = timing.done <= time;
        if (finished || timing.begins < time) contents.apply(call, finished);
        if (call.type == (finished ? CallType::Free : CallType::Allocate)) exists[call.uses[0].array] = false;
    }
    const std::vector<IntervalMap<PageLocation>> sides = locations_at(program, schedule, time);
    std::vector<ArrayState> states;
    for (u32 number = 0; number < program.arrays.size(); ++number) {
        if (!exists[number]) continue;
        const Array& array = program.arrays[number];
        std::vector<MemoryRange>& ranges = states.emplace_back(ArrayState{number}).ranges;
        if (array.memory == Memory::Managed) {
            sides[number].each(0, ceil_div(array.bytes, page_bytes), [&](u64 first, u64 end, PageLocation side) {
                ranges.push_back({first * page_bytes, std::min(end * page_bytes, array.bytes),
                                  side == PageLocation::Nowhere ? Freshness::Blank : Freshness::Current, side});
            });
            continue;
        }
        contents.each(number, 0, array.bytes, [&](u64 first, u64 end, bool set, bool stale, bool changing) {
            using enum Freshness;
            const Freshness freshness = changing ? Changing : !set ? Blank : stale ? Stale : Current;
            if (ranges.empty() || ranges.back().freshness != freshness) ranges.push_back({first, end, freshness});
            ranges.back().end = end;
        });
    }
    return states;
}

std::map<std::size_t, findings::Finding> stale_uses(const Program& program, Control& control) {
    std::map<std::size_t, findings::Finding> found;
    Contents contents(program);
    for (std::size_t number = 0; number < program.calls.size(); ++number) {
        control.throw_if_cancelled();
        if (auto finding = stale_use(program, contents, number)) found[number] = std::move(*finding);
        contents.apply(program.calls[number]);
    }
    return found;
}

}  // namespace gridlens::model::host
