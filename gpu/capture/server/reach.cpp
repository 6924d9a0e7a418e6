#include "gpu/capture/server/reach.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpu/capture/server/host_memory.h"
#include "gpu/capture/server/unset_check.h"
#include "gpu/measure/shapes.h"
#include "gpu/record/cell_store.h"
#include "gpu/record/patched_store.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::capture {
namespace {

/// Above this are the simulator's own addresses, which kernels may store.
constexpr u64 host_addresses_end = u64{1} << 47;
/// A smaller number whose type does not say that it is a pointer is not taken for one.
constexpr u64 lowest_pointer = u64{1} << 32;

u64 word_at(std::span<const std::byte> bytes, u64 offset) {
    u64 word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    return word;
}

/// Whether a program might keep a pointer in it without the type saying so.
bool may_hide_pointers(const ValueType& type) {
    const auto is_opaque = [&type](const Scalar& scalar) {
        const bool whole = scalar.kind == ScalarKind::Signed || scalar.kind == ScalarKind::Unsigned;
        return whole && (scalar.bytes == 8 || (scalar.bytes == 1 && type.is_scalar()));
    };
    return type.scalars.empty() || std::ranges::any_of(type.scalars, is_opaque);
}

/// Brings the allocation's PointerSearch up to date, and returns its suspects.
const ByteSet& suspects_in(Allocation& allocation, bool with_registered) {
    constexpr u64 words_at_once = 1024;
    PointerSearch& search = allocation.pointer_search;
    const Store& now = *allocation.contents;
    const bool has_earlier =
        search.searched && search.with_registered == with_registered && &origin_of(*search.searched) == &origin_of(now);
    const auto changed = has_earlier ? differences(*search.searched, now) : std::vector<ByteRun>{{0, now.bytes()}};
    search = {allocation.contents, with_registered, has_earlier ? search.suspects : ByteSet(now.bytes(), false)};
    const u64 lowest = with_registered ? lowest_pointer : arena_begin;
    const u64 range = (with_registered ? host_addresses_end : arena_end) - lowest;
    std::array<u64, words_at_once> room{};
    std::vector<ByteRun> found;
    for (const auto& [first, end] : changed) {
        search.suspects.assign(first, end - first, false);
        for (u64 start = first; start < end; start += sizeof room) {
            const std::span words = std::span(room).first(std::min(words_at_once, (end - start) / sizeof(u64)));
            now.read(start, std::as_writable_bytes(words));
            found.clear();
            for (u64 at = start; const u64 word : words) {
                if (word - lowest < range) found.push_back({at, at + sizeof word});
                at += sizeof word;
            }
            search.suspects.add(found);
        }
    }
    return search.suspects;
}

struct PointerWalk {
    const Module& module;
    const Modules& modules;
    Allocations& allocations;
    Child& child;
    Reach reach;
    Job& job = reach.job;
    const ptx::Program& program = *job.program;
    std::vector<const TypeNode*> nodes;  ///< beside the buffers
    std::map<const Allocation*, std::size_t> numbers;
    std::map<std::string, u32> name_uses;

    Reach run() {
        job.variables = module.variables;
        for (Allocation* variable : module.named_variables) {
            fetch(child, *variable);
            job.variables[variable->variable] = variable->contents;
        }
        add_arguments(job.launches[0]);
        add_variables();
        for (std::size_t number = 0; number < job.buffers.size(); ++number) {
            const std::string name = job.buffers[number].name;
            if (job.buffers[number].contents) look_into(*reach.allocations[number], nodes[number], name);
        }
        place();
        add_unset_values();
        measure::guess_types(job);
        for (std::size_t number = 0; number < job.buffers.size(); ++number) give_shape(number);
        return std::move(reach);
    }

    void add_arguments(Launch& launch) {
        const auto source = program.debug.functions.find(launch.entry);
        for (std::size_t number = 0; number < launch.arguments.size(); ++number) {
            Argument& argument = launch.arguments[number];
            const bool named =
                source != program.debug.functions.end() && !source->second.variables[number].name.empty();
            const std::string name =
                named ? source->second.variables[number].name : fmt::format("argument{}", number + 1);
            const TypeNode* const node = module.types.parameter(launch.entry, number);
            const bool is_plain =
                node != nullptr && node->type.is_scalar() && node->type.bytes == argument.bytes.size();
            if (is_plain && node->type.scalars[0].kind == ScalarKind::Pointer) {
                const u64 pointer = word_at(argument.bytes, 0);
                argument.buffer = follow(pointer, node->target_of(node->type.scalars[0]), name);
                reach.arguments.push_back(pointer_text(pointer, argument.buffer, name));
            } else {
                look_into(argument.bytes, node, name);
                reach.arguments.push_back(is_plain ? value_text(node->type, argument.bytes) : name);
            }
        }
    }

    std::string pointer_text(u64 pointer, std::optional<std::size_t> number, const std::string& name) const {
        if (!number) return pointer == 0 ? "nullptr" : name;
        const Buffer& buffer = job.buffers[*number];
        const auto offset = static_cast<i64>(pointer - reach.allocations[*number]->address);
        if (offset == 0 || buffer.type.bytes == 0) return buffer.name;
        return fmt::format("{} {} {}", buffer.name, offset < 0 ? '-' : '+', std::abs(offset) / buffer.type.bytes);
    }

    void add_variables() {
        const std::vector<ptx::Variable>& variables = program.module.variables;
        for (std::size_t number = 0; number < variables.size(); ++number) {
            const TypeNode* const node = module.types.variable(variables[number].name);
            const auto known = program.debug.statics.find(variables[number].name);
            if (node == nullptr || known == program.debug.statics.end()) continue;
            // A module's pointer may be meant for another kernel, so one that is null says nothing.
            const auto null_pointer = reach.null_pointer;
            const auto named = std::ranges::find(module.named_variables, number, &Allocation::variable);
            if (named != module.named_variables.end()) {
                look_into(**named, node, known->second.name);
            } else if (may_hold_pointers(node)) {
                look_into(job.variables[number]->cells<std::byte>(), node, known->second.name);
            }
            reach.null_pointer = null_pointer;
        }
    }

    static bool may_hold_pointers(const TypeNode* node) {
        return node == nullptr || !node->targets.empty() || may_hide_pointers(node->type);
    }
    static bool is_opaque(const TypeNode* node) {
        return node == nullptr || node->type.bytes == 0 || may_hide_pointers(node->type);
    }

    void look_into(Allocation& allocation, const TypeNode* node, const std::string& name) {
        if (!may_hold_pointers(node)) return;
        const std::shared_ptr<const Store> store = allocation.contents;
        if (node != nullptr && std::ranges::count(node->type.scalars, ScalarKind::Pointer, &Scalar::kind) != 0) {
            const std::shared_ptr<const Store> whole = in_one_piece(store);
            follow_members({whole->host_data(), whole->bytes()}, node, name);
        }
        if (!is_opaque(node)) return;
        CellReader<u64> words(*store);
        suspects_in(allocation, allocations.has_registered).for_each_run([&](u64 first, u64 bytes) {
            for (u64 at = first; at < first + bytes; at += sizeof(u64)) follow_word(words[at / sizeof(u64)], name);
        });
    }

    void look_into(std::span<const std::byte> bytes, const TypeNode* node, const std::string& name) {
        follow_members(bytes, node, name);
        for (u64 offset = 0; is_opaque(node) && offset + sizeof(u64) <= bytes.size(); offset += sizeof(u64))
            follow_word(word_at(bytes, offset), name);
    }

    void follow_members(std::span<const std::byte> bytes, const TypeNode* node, const std::string& name) {
        const u64 size = node != nullptr ? node->type.bytes : 0;
        for (std::size_t member = 0; size != 0 && member < node->type.scalars.size(); ++member) {
            const Scalar& scalar = node->type.scalars[member];
            if (scalar.kind != ScalarKind::Pointer) continue;
            const TypeNode* const target = node->target_of(scalar);
            for (u64 element = 0; element < bytes.size() / size; ++element) {
                const u64 pointer = word_at(bytes, element * size + scalar.offset);
                if (!is_new(pointer)) continue;
                follow(pointer, target,
                       (bytes.size() == size ? name : fmt::format("{}[{}]", name, element)) + scalar.path);
            }
        }
    }

    /// Follows a word of no known type, if its value is an address inside an allocation.
    void follow_word(u64 word, const std::string& name) {
        const Allocation* const allocation =
            word >= lowest_pointer && word < host_addresses_end ? allocations.holding(word) : nullptr;
        if (allocation != nullptr && is_new(word))
            follow(word, nullptr, allocation->host_name.empty() ? name + " (pointed to)" : allocation->host_name);
    }

    /// Saves making a name for each of a million pointers into one allocation.
    bool is_new(u64 pointer) {
        if (pointer == 0) return !reach.null_pointer;
        const Allocation* const allocation = allocations.aimed_at(pointer);
        return allocation != nullptr ? !numbers.contains(allocation) : !reach.host_pointer;
    }

    std::optional<std::size_t> follow(u64 pointer, const TypeNode* node, const std::string& name) {
        Allocation* const allocation = allocations.aimed_at(pointer);
        if (allocation == nullptr) {
            auto& stray = pointer == 0 ? reach.null_pointer : reach.host_pointer;
            if (!stray && pointer < host_addresses_end) stray = {name, modules.is_symbol(pointer)};
            return std::nullopt;
        }
        if (allocation->module == module.number) return std::nullopt;
        const auto [known, fresh] = numbers.try_emplace(allocation, reach.allocations.size());
        if (!fresh) return known->second;
        fetch(child, *allocation);
        if (node == nullptr || !node->type.is_scalar()) fill_member_gaps(*allocation, 0, allocation->bytes);
        // Indices count from the allocation's start, so a pointer into its middle cannot lend it its name.
        const bool whole = pointer == allocation->address || allocation->host_name.empty();
        Buffer buffer = {.name = unused_name(whole ? name : allocation->host_name),
                         .type = node != nullptr && node->type.bytes != 0 ? node->type : allocation->view.type,
                         .contents = allocation->contents,
                         .set = allocation->set,
                         .touched = allocation->touched};
        if (buffer.set && buffer.set->full()) buffer.fill = Fill::Zeros;  // which says that it has values to show
        job.buffers.push_back(std::move(buffer));
        reach.allocations.push_back(allocation);
        nodes.push_back(node);
        return known->second;
    }

    std::string unused_name(std::string name) {
        // The way to the end of a linked list would be as long as the list.
        constexpr std::size_t longest = 48;
        if (name.size() > longest)
            name = name.substr(0, name.find_first_of(".[")) + "..." + name.substr(name.rfind('.') + 1, longest / 2);
        const u32 uses = ++name_uses[name];
        return uses == 1 ? name : fmt::format("{} ({})", name, uses);
    }

    void place() {
        const auto add = [this](const Allocation& allocation, std::size_t array) {
            job.placements.push_back({allocation.address - allocation.slack,
                                      allocation.address + allocation.bytes + allocation.slack, allocation.address,
                                      static_cast<u32>(array)});
        };
        for (std::size_t number = 0; number < job.buffers.size(); ++number) add(*reach.allocations[number], number);
        for (const Allocation* variable : module.named_variables)
            add(*variable, job.buffers.size() + variable->variable);
        std::ranges::sort(job.placements, {}, &Placement::begin);
    }

    void add_unset_values() {
        for (const Allocation* allocation : reach.allocations) job.unset.push_back(allocation->unset);
        job.unset.insert(job.unset.end(), module.unset.begin(), module.unset.end());
        job.unset.resize(job.buffers.size() + job.variables.size());
        for (const Allocation* variable : module.named_variables)
            job.unset[job.buffers.size() + variable->variable] = variable->unset;
    }

    void give_shape(std::size_t number) {
        Buffer& buffer = job.buffers[number];
        const Allocation& allocation = *reach.allocations[number];
        const u64 bytes = allocation.freed ? 0 : allocation.bytes, size = buffer.type.bytes, elements = bytes / size;
        buffer.spare_bytes = static_cast<u32>(bytes % size);
        std::vector<u64> inner = nodes[number] != nullptr ? nodes[number]->extents : std::vector<u64>();
        if (allocation.pitch != 0 && allocation.pitch % size == 0) inner = {allocation.pitch / size};
        if (allocation.slice_rows != 0 && allocation.pitch % size == 0)
            inner.insert(inner.begin(), allocation.slice_rows);
        if (inner.empty() && allocation.view.type == buffer.type && !allocation.view.shape.empty())
            inner.assign(allocation.view.shape.begin() + 1, allocation.view.shape.end());
        buffer.shape = measure::shape_with_rows(elements, inner).value_or(std::vector{elements});
    }
};

}  // namespace

Reach reach_of(Job job, const Module& module, const Modules& modules, Allocations& allocations, Child& child) {
    return PointerWalk{module, modules, allocations, child, {std::move(job)}}.run();
}

}  // namespace gridlens::capture
