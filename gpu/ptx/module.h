// A PTX module as plain data. Printing a parsed module gives PTX with the same meaning.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::ptx {

/// An instruction's place in the source, from the latest `.loc` with a line other than 0; or from the next, where line
/// 0 comes right after a label. All zero in code without one, such as libdevice's.
struct Location {
    u32 file = 0, line = 0, column = 0;
    bool operator==(const Location&) const = default;
};

struct Operand {
    enum class Kind : u8 {
        Name,     ///< a register, a special register ("%tid.x"), a variable, a label, a function or "_"; plus `value`
        Integer,  ///< `value`
        Float32,  ///< 0f...: the bits are in `value`
        Float64,  ///< 0d... or a decimal: the bits are in `value`
        Address,  ///< [name+value]; `name` is empty in an absolute address
        Vector,   ///< {items}
        List,     ///< (items), in a call
        Pair,     ///< items[0]|items[1]
    };
    Kind kind = Kind::Name;
    std::string name;
    i64 value = 0;
    bool negated = false;  ///< !name
    std::vector<Operand> items;
    bool operator==(const Operand&) const = default;
};

struct Instruction {
    std::optional<Operand> guard;        ///< @%p or @!%p
    std::string opcode;                  ///< "ld"
    std::vector<std::string> modifiers;  ///< {"global", "v2", "f32"}: in order, without their dots
    std::vector<Operand> operands;
    Location location;

    bool is_any(std::initializer_list<std::string_view> opcodes) const;
    bool has(std::string_view modifier) const;
    bool has_any(std::initializer_list<std::string_view> wanted) const;
    /// "ld.global.v2.f32"
    std::string spelling() const;
    bool operator==(const Instruction&) const = default;
};

enum class Space : u8 { Register, Param, Local, Shared, Global, Const };
/// How PTX spells each Space.
inline constexpr auto space_names =
    std::to_array<std::string_view>({".reg", ".param", ".local", ".shared", ".global", ".const"});

/// One entry of an initializer list: a number, or the address of `symbol` plus `bits`.
struct Initializer {
    u64 bits = 0;
    std::string symbol;
    bool generic = false;  ///< generic(symbol)
    u64 mask = 0;          ///< 0xFF00(symbol) takes those bits of the address; 0 for all of it
    bool operator==(const Initializer&) const = default;
};

struct Variable {
    std::string linkage;  ///< "", "visible", "extern", "weak" or "common"
    Space space = Space::Register;
    std::string type;  ///< "b8", "f32", "pred"
    std::string name;
    u32 align = 0;             ///< 0 where not given
    u32 vector = 1;            ///< .v2 or .v4
    u32 registers = 0;         ///< 5 in `.reg .b32 %r<5>`, which declares %r0 to %r4; otherwise 0
    std::optional<u64> count;  ///< an array's length, over all its dimensions; 0 for `name[]`
    bool managed = false;
    std::vector<Initializer> initial;  ///< may be shorter than the array: the rest is zero

    u64 bytes() const;
    bool operator==(const Variable&) const = default;
};

struct Label {
    std::string name;
    bool operator==(const Label&) const = default;
};

/// `{` and `}` inside a body. Names declared between them, labels included, hide the outer ones.
struct OpenScope {
    bool operator==(const OpenScope&) const = default;
};
struct CloseScope {
    bool operator==(const CloseScope&) const = default;
};

/// A directive is kept as written, with its semicolon: `.pragma ...;`, `name: .callprototype ...;`, `name:
/// .branchtargets ...;`.
struct Directive {
    std::string text;

    /// The name and the labels of `name: .branchtargets a, b, c;`. None for any other directive.
    std::optional<std::pair<std::string, std::vector<std::string>>> branch_list() const;
    bool operator==(const Directive&) const = default;
};

using Statement = std::variant<Instruction, Variable, Label, OpenScope, CloseScope, Directive>;

struct Function {
    std::string linkage;
    bool is_kernel = false;
    std::string name;  ///< mangled
    std::vector<Variable> results, parameters;
    std::vector<std::string> attributes;  ///< as written: ".maxntid 256, 1, 1", ".noreturn"
    bool defined = false;                 ///< false where it is only declared, as vprintf is
    std::vector<Statement> body;

    /// Whether some branch goes back to an earlier label.
    bool has_loop() const;
    /// The statements of the body that are a T, such as an Instruction.
    template <class T>
    auto all() const {
        return body | std::views::filter([](const Statement& any) { return std::holds_alternative<T>(any); }) |
               std::views::transform([](const Statement& any) -> const T& { return std::get<T>(any); });
    }
    bool operator==(const Function&) const = default;
};

/// A DWARF section. Where it names a label or a variable, `bytes` has the added offset and `symbols` the name.
struct Section {
    std::vector<u8> bytes;
    std::map<u64, std::string> symbols;  ///< by position in `bytes`
};

struct Module {
    std::string version = "9.0";
    std::string target = "sm_75";
    std::vector<Variable> variables;
    std::vector<Function> functions;  ///< each once: a definition replaces its declaration
    std::map<u32, std::string> files;
    u32 user_file = 0;                        ///< the key in `files` of the source that the user wrote; 0 if none
    std::map<std::string, Section> sections;  ///< by name: ".debug_info"

    const Function* find_function(std::string_view name) const;
    /// The line in the user's source, or 0 for a location in library code.
    u32 user_line(Location location) const { return location.file == user_file ? location.line : 0; }
};

/// 4 for "f32" and "f16x2", 1 for "pred"; 0 for a word that is not a type.
u32 type_bytes(std::string_view type);

/// `function` and every defined function that it may call, directly or not; `function` comes first.
std::vector<const Function*> reachable_functions(const Module& module, const Function& function);

/// The shared memory that a block of `kernel` needs besides the dynamic part.
u64 static_shared_bytes(const Module& module, const Function& kernel);

}  // namespace gridlens::ptx
