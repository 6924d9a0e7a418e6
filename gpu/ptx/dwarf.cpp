#include "gpu/ptx/dwarf.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/error.h"

namespace gridlens::ptx::dwarf {
namespace {

constexpr std::size_t deepest_nesting = 512;

struct Abbreviation {
    Tag tag = Tag::Base;
    bool has_children = false;
    std::vector<std::pair<Key, u64>> forms;
};

std::map<u64, Abbreviation> read_abbreviations(const Section& section, u64 offset) {
    Reader in(section);
    in.part(offset);
    std::map<u64, Abbreviation> table;
    for (u64 code = in.unsigned_leb(); code != 0; code = in.unsigned_leb()) {
        Abbreviation& entry = table[code];
        entry.tag = static_cast<Tag>(std::min(in.unsigned_leb(), static_cast<u64>(Tag::Vendor)));
        entry.has_children = in.fixed(1) != 0;
        for (;;) {
            const u64 key = in.unsigned_leb();
            const u64 form = in.unsigned_leb();
            if (key == 0) break;
            entry.forms.emplace_back(static_cast<Key>(key), form);
        }
    }
    return table;
}

Value read_number(Reader& in, u64 bytes, u64 base = 0) {
    Value value{.text = in.symbol()};
    value.number = base + in.fixed(bytes);
    return value;
}

Value read_value(Reader& in, u64 form, u64 unit_start) {
    switch (form) {
        case 0x0b:                                                        // data1
        case 0x0c: return read_number(in, 1);                             // flag
        case 0x05: return read_number(in, 2);                             // data2
        case 0x06: return read_number(in, 4);                             // data4
        case 0x01:                                                        // addr
        case 0x07:                                                        // data8
        case 0x10: return read_number(in, 8);                             // ref_addr
        case 0x11: return read_number(in, 1, unit_start);                 // ref1
        case 0x12: return read_number(in, 2, unit_start);                 // ref2
        case 0x13: return read_number(in, 4, unit_start);                 // ref4
        case 0x14: return read_number(in, 8, unit_start);                 // ref8
        case 0x0d: return {.number = static_cast<u64>(in.signed_leb())};  // sdata
        case 0x0f: return {.number = in.unsigned_leb()};                  // udata
        case 0x08: return {.text = in.text()};                            // string
        case 0x0a: return {.block = in.part(in.fixed(1))};                // block1
        case 0x03: return {.block = in.part(in.fixed(2))};                // block2
        case 0x04: return {.block = in.part(in.fixed(4))};                // block4
        case 0x09: return {.block = in.part(in.unsigned_leb())};          // block
        default: fail(fmt::format("it uses form {:#x}", form));
    }
}

}  // namespace

void fail(std::string_view why) {
    throw Unsupported(fmt::format("Gridlens cannot read the debug information in the PTX: {}.", why));
}

Reader Reader::part(u64 bytes) {
    if (bytes > left()) fail("it ends too soon");
    Reader inner = *this;
    at_ += bytes;
    inner.end_ = at_;
    return inner;
}

u64 Reader::fixed(u64 bytes) {
    const u64 start = part(bytes).at_;
    u64 value = 0;
    for (u64 byte = bytes; byte > 0; --byte) value = value << 8 | section_->bytes[start + byte - 1];
    return value;
}

u64 Reader::unsigned_leb() {
    u64 value = 0;
    for (u64 shift = 0;; shift += 7) {
        const u64 byte = fixed(1);
        if (shift < 64) value |= (byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
}

i64 Reader::signed_leb() {
    const u64 start = at_;
    const u64 value = unsigned_leb();
    const u64 bits = 7 * (at_ - start);
    return bits >= 64 ? static_cast<i64>(value) : static_cast<i64>(value << (64 - bits)) >> (64 - bits);
}

std::string Reader::text() {
    std::string result;
    for (u64 byte = fixed(1); byte != 0; byte = fixed(1)) result += static_cast<char>(byte);
    return result;
}

std::string Reader::symbol() const {
    const auto found = section_->symbols.find(at_);
    return found == section_->symbols.end() ? "" : found->second;
}

Tree::Tree(const Module& module) {
    const auto info = module.sections.find(".debug_info");
    if (info == module.sections.end()) return;
    const auto abbreviations = module.sections.find(".debug_abbrev");
    if (abbreviations == module.sections.end()) fail("it has no .debug_abbrev");
    for (Reader in(info->second); in.left() > 0;) read_unit(in, abbreviations->second);
}

void Tree::read_unit(Reader& section, const Section& abbreviations) {
    const u64 start = section.position();
    Reader in = section.part(section.fixed(4));
    if (const u64 version = in.fixed(2); version != 2) fail(fmt::format("it is DWARF {}, not 2", version));
    const std::map<u64, Abbreviation> table = read_abbreviations(abbreviations, in.fixed(4));
    if (in.fixed(1) != 8) fail("its addresses do not have 64 bits");
    std::vector<Entry*> parents;
    while (in.left() > 0) {
        const u64 offset = in.position();
        const u64 code = in.unsigned_leb();
        if (code == 0) {
            if (!parents.empty()) parents.pop_back();
            continue;
        }
        const auto abbreviation = table.find(code);
        if (abbreviation == table.end()) fail("an entry has no abbreviation");
        Entry& entry = entries_[offset];
        entry.tag = abbreviation->second.tag;
        for (const auto& [key, form] : abbreviation->second.forms) entry.values[key] = read_value(in, form, start);
        if (!parents.empty()) parents.back()->children.push_back(&entry);
        if (abbreviation->second.has_children) parents.push_back(&entry);
        if (parents.size() > deepest_nesting) fail("it is nested too deeply");
    }
}

const Entry& Tree::at(u64 offset) const {
    const auto found = entries_.find(offset);
    if (found == entries_.end()) fail("an entry refers to one that is not there");
    return found->second;
}

const Value* Tree::find(const Entry& entry, Key key) const {
    const Entry* current = &entry;
    for (int hops = 0; hops < 4; ++hops) {
        const auto& values = current->values;
        if (const auto own = values.find(key); own != values.end()) return &own->second;
        auto origin = values.find(Key::AbstractOrigin);
        if (origin == values.end()) origin = values.find(Key::Specification);
        if (origin == values.end()) return nullptr;
        current = &at(origin->second.number);
    }
    fail("its declarations refer to each other");
}

u64 Tree::number(const Entry& entry, Key key) const {
    const Value* value = find(entry, key);
    return value != nullptr ? value->number : 0;
}

std::string Tree::text(const Entry& entry, Key key) const {
    const Value* value = find(entry, key);
    return value != nullptr ? value->text : "";
}

const Entry* Tree::type_of(const Entry& entry) const {
    const Value* value = find(entry, Key::Type);
    return value != nullptr ? &at(value->number) : nullptr;
}

}  // namespace gridlens::ptx::dwarf
