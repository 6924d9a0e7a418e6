// The tree of entries in a module's DWARF 2, without their meaning. Every read is checked, and throws Unsupported.
// PTX has its DWARF as text, with names of labels in place of addresses, so a library for ELF files cannot read it.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/ptx/module.h"

namespace gridlens::ptx::dwarf {

/// The standard's DW_TAG_ numbers.
enum class Tag : u8 {
    Vendor = 0xff,  ///< any above this
    Array = 0x01,
    Class = 0x02,
    Enumeration = 0x04,
    Parameter = 0x05,
    LexicalBlock = 0x0b,
    Member = 0x0d,
    Pointer = 0x0f,
    Reference = 0x10,
    Structure = 0x13,
    Typedef = 0x16,
    Union = 0x17,
    Inheritance = 0x1c,
    Inlined = 0x1d,
    Subrange = 0x21,
    Base = 0x24,
    Const = 0x26,
    Function = 0x2e,
    Variable = 0x34,
    Volatile = 0x35,
    Restrict = 0x37,
    RvalueReference = 0x42,
};

/// The standard's DW_AT_ numbers.
enum class Key : u16 {
    Location = 0x02,
    Name = 0x03,
    ByteSize = 0x0b,
    BitSize = 0x0d,
    LowPc = 0x11,
    HighPc = 0x12,
    ConstValue = 0x1c,
    UpperBound = 0x2f,
    AbstractOrigin = 0x31,
    Count = 0x37,
    MemberLocation = 0x38,
    File = 0x3a,
    Line = 0x3b,
    Encoding = 0x3e,
    Specification = 0x47,
    Type = 0x49,
    LinkageName = 0x2007,
};

[[noreturn]] void fail(std::string_view why);

/// Reads a range of a section's bytes. The section must outlive the reader.
class Reader {
public:
    Reader() = default;
    explicit Reader(const Section& section) : section_(&section), end_(section.bytes.size()) {}

    u64 position() const { return at_; }
    u64 left() const { return end_ - at_; }

    u64 fixed(u64 bytes);
    u64 unsigned_leb();
    i64 signed_leb();
    std::string text();
    /// The label or variable that the next number counts from; empty if it is a plain number.
    std::string symbol() const;
    /// Passes over `bytes`, and gives a reader of them.
    Reader part(u64 bytes);

private:
    const Section* section_ = nullptr;
    u64 at_ = 0, end_ = 0;
};

struct Value {
    u64 number = 0;    ///< for a reference, the other entry's offset
    std::string text;  ///< a string, or the symbol that `number` counts from
    std::optional<Reader> block;
};

struct Entry {
    Tag tag = Tag::Base;
    std::map<Key, Value> values;
    std::vector<const Entry*> children;
};

class Tree {
public:
    explicit Tree(const Module& module);
    Tree(const Tree&) = delete;
    Tree& operator=(const Tree&) = delete;

    /// Every entry, by offset.
    const std::map<u64, Entry>& entries() const { return entries_; }

    /// The entry's own value, or else that of the declaration it stands for; null if neither has one.
    const Value* find(const Entry& entry, Key key) const;
    u64 number(const Entry& entry, Key key) const;
    std::string text(const Entry& entry, Key key) const;
    /// The entry of this entry's type; null for void.
    const Entry* type_of(const Entry& entry) const;

private:
    void read_unit(Reader& section, const Section& abbreviations);
    const Entry& at(u64 offset) const;

    std::map<u64, Entry> entries_;
};

}  // namespace gridlens::ptx::dwarf
