#include "gpu/ptx/parse.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <span>

#include "gpu/base/reals.h"
#include "gpu/ptx/lexer.h"

namespace gridlens::ptx {
namespace {

using Kind = Operand::Kind;

constexpr int deepest_nesting = 32;
/// More than any GPU has, and so little that no sum of sizes overflows.
constexpr u64 largest_variable = u64{1} << 40;

/// Reads the whole of `digits`. An integer takes a base, and a double takes none.
template <class Number>
Number number_in(const Lexer& in, std::string_view digits, auto... base) {
    Number value = 0;
    const char* const last = digits.data() + digits.size();
    std::from_chars_result end{};
    if constexpr (std::is_integral_v<Number>) {
        end = std::from_chars(last - digits.size(), last, value, base...);
    } else {
        end = read_double(digits, value);
    }
    if (end.ec != std::errc() || end.ptr != last) in.fail("a number");
    return value;
}

bool has_prefix(std::string_view number, char letter) {
    return number.size() > 1 && number[0] == '0' && (number[1] | ' ') == letter;
}

bool at_float(const Lexer& in) {
    const std::string_view text = in.peek().text;
    if (!in.at(Token::Kind::Number) || has_prefix(text, 'x')) return false;
    return has_prefix(text, 'f') || has_prefix(text, 'd') || text.find_first_of(".eE") != std::string_view::npos;
}

// float = 0f hex | 0d hex | decimal
Operand parse_float(Lexer& in, bool negative) {
    const std::string_view text = in.peek().text;
    const bool single = has_prefix(text, 'f');
    u64 bits = single || has_prefix(text, 'd') ? number_in<u64>(in, text.substr(2), 16)
                                               : std::bit_cast<u64>(number_in<double>(in, text));
    in.take();
    if (negative) bits ^= u64{1} << (single ? 31 : 63);
    return {.kind = single ? Kind::Float32 : Kind::Float64, .value = static_cast<i64>(bits)};
}

// count = (decimal | 0x hex | 0b binary | 0 octal) "U"?
u64 parse_count(Lexer& in) {
    if (!in.at(Token::Kind::Number)) in.fail("a number");
    std::string_view text = in.peek().text;
    if (text.ends_with('U')) text.remove_suffix(1);
    const u64 value = has_prefix(text, 'x')   ? number_in<u64>(in, text.substr(2), 16)
                      : has_prefix(text, 'b') ? number_in<u64>(in, text.substr(2), 2)
                                              : number_in<u64>(in, text, text[0] == '0' ? 8 : 10);
    in.take();
    return value;
}

u64 parse_binary(Lexer& in, int lowest, int depth);

// unary = ("-" | "+" | "~") unary | "(" binary ")" | count
u64 parse_unary(Lexer& in, int depth) {
    if (depth > deepest_nesting) in.fail("less nesting");
    if (in.accept("-")) return 0 - parse_unary(in, depth + 1);
    if (in.accept("+")) return parse_unary(in, depth + 1);
    if (in.accept("~")) return ~parse_unary(in, depth + 1);
    if (!in.accept("(")) return parse_count(in);
    const u64 value = parse_binary(in, 1, depth + 1);
    in.expect(")");
    return value;
}

int precedence(const Token& token) {
    if (token.kind != Token::Kind::Symbol) return 0;
    if (token.text == "<<") return 3;
    switch (token.text[0]) {
        case '|': return 1;
        case '&': return 2;
        case '+':
        case '-': return 4;
        case '*': return 5;
        default: return 0;
    }
}

// binary = unary (("|" | "&" | "<<" | "+" | "-" | "*") unary)*
u64 parse_binary(Lexer& in, int lowest, int depth) {
    u64 value = parse_unary(in, depth);
    for (int level = precedence(in.peek()); level >= lowest; level = precedence(in.peek())) {
        const char sign = in.take().text[0];
        const u64 right = parse_binary(in, level + 1, depth);
        switch (sign) {
            case '|': value |= right; break;
            case '&': value &= right; break;
            case '<': value = right < 64 ? value << right : 0; break;
            case '+': value += right; break;
            case '-': value -= right; break;
            default: value *= right;
        }
    }
    return value;
}

i64 parse_integer(Lexer& in) { return static_cast<i64>(parse_binary(in, 1, 0)); }

// offset = (&("+" | "-") binary)?
i64 parse_offset(Lexer& in) { return in.at("+") || in.at("-") ? parse_integer(in) : 0; }

// constant = "-"? float | binary
Operand parse_constant(Lexer& in) {
    Lexer past_sign = in;
    const bool negative = past_sign.accept("-");
    if (!at_float(past_sign)) return {.kind = Kind::Integer, .value = parse_integer(in)};
    in = past_sign;
    return parse_float(in, negative);
}

// name = word dotted*
std::string parse_name(Lexer& in) {
    std::string name(in.expect(Token::Kind::Word, "a name"));
    while (in.at(Token::Kind::Dotted)) name += in.take().text;
    return name;
}

// simple = "!"? name offset | constant
Operand parse_simple(Lexer& in) {
    if (!in.at(Token::Kind::Word) && !in.at("!")) return parse_constant(in);
    Operand operand;
    operand.negated = in.accept("!");
    operand.name = parse_name(in);
    operand.value = parse_offset(in);
    return operand;
}

// group = open (simple ("," simple)*)? close
Operand parse_group(Lexer& in, Kind kind, std::string_view open, std::string_view close) {
    Operand group{.kind = kind};
    in.expect(open);
    while (!in.accept(close)) {
        if (!group.items.empty()) in.expect(",");
        group.items.push_back(parse_simple(in));
    }
    return group;
}

// value = "{" group "}" | simple
Operand parse_value(Lexer& in) { return in.at("{") ? parse_group(in, Kind::Vector, "{", "}") : parse_simple(in); }

// address = "[" (name offset | binary) ("," value)* "]"
Operand parse_address(Lexer& in) {
    Operand address{.kind = Kind::Address};
    in.expect("[");
    if (in.at(Token::Kind::Word)) address.name = parse_name(in);
    address.value = address.name.empty() ? parse_integer(in) : parse_offset(in);
    while (in.accept(",")) address.items.push_back(parse_value(in));  // a texture's coordinates
    in.expect("]");
    return address;
}

/// The bits that a constant has as a value of `type`.
u64 bits_as(const Operand& constant, std::string_view type) {
    const auto bits = static_cast<u64>(constant.value);
    if (type == "f32" || type == "f64") {
        if (constant.kind == (type == "f32" ? Kind::Float32 : Kind::Float64)) return bits;
        const double number = constant.kind == Kind::Integer   ? static_cast<double>(constant.value)
                              : constant.kind == Kind::Float64 ? std::bit_cast<double>(bits)
                                                               : std::bit_cast<float>(static_cast<u32>(bits));
        return type == "f32" ? std::bit_cast<u32>(static_cast<float>(number)) : std::bit_cast<u64>(number);
    }
    const u32 bytes = type_bytes(type);
    return bytes >= 8 ? bits : bits & ((u64{1} << (8 * bytes)) - 1);
}

// pointer = ("generic" "(" word ")" | word) offset
Initializer parse_pointer(Lexer& in) {
    Initializer entry;
    entry.symbol = in.expect(Token::Kind::Word, "a name");
    entry.generic = entry.symbol == "generic" && in.accept("(");
    if (entry.generic) {
        entry.symbol = in.expect(Token::Kind::Word, "a name");
        in.expect(")");
    }
    entry.bits = static_cast<u64>(parse_offset(in));
    return entry;
}

// entry = pointer | constant "(" pointer ")" | constant
Initializer parse_entry(Lexer& in, std::string_view type) {
    if (in.at(Token::Kind::Word)) return parse_pointer(in);
    const Operand constant = parse_constant(in);
    if (!in.accept("(")) return {.bits = bits_as(constant, type)};
    Initializer entry = parse_pointer(in);
    entry.mask = static_cast<u64>(constant.value);
    in.expect(")");
    return entry;
}

// initializer = "{" entry ("," entry)* "}" | entry
void parse_initializer(Lexer& in, Variable& variable) {
    const bool list = in.accept("{");
    do {
        variable.initial.push_back(parse_entry(in, variable.type));
    } while (list && in.accept(","));
    if (list) in.expect("}");
    if (variable.count == u64{0}) variable.count = ceil_div(variable.initial.size(), variable.vector);
    if (variable.initial.size() > saturating_mul(variable.count.value_or(1), variable.vector)) {
        in.fail("no more values than the variable holds");
    }
}

std::optional<Space> space_at(const Lexer& in) {
    const auto found = std::ranges::find(space_names, in.peek().text);
    if (found == space_names.end()) return std::nullopt;
    return static_cast<Space>(found - space_names.begin());
}

bool at_variable(const Lexer& in) { return space_at(in).has_value(); }

// qualifiers = space (".align" count | ".v2" | ".v4" | ".attribute" "(" ".managed" ")" | type | pointee)+
// pointee = ".ptr" space? (".align" count)?
Variable parse_qualifiers(Lexer& in) {
    if (!at_variable(in)) in.fail("a state space");
    Variable variable{.space = *space_at(in)};
    in.take();
    while (in.at(Token::Kind::Dotted)) {
        if (in.accept(".align")) {
            const u64 align = parse_count(in);
            if (!std::has_single_bit(align) || align > u64{1} << 31) in.fail("an alignment that is a power of two");
            variable.align = static_cast<u32>(align);
        } else if (in.at(".v2") || in.at(".v4")) {
            variable.vector = in.take().text == ".v2" ? 2 : 4;
        } else if (in.accept(".attribute")) {
            for (const char* part : {"(", ".managed", ")"}) in.expect(part);
            variable.managed = true;
        } else if (in.accept(".ptr")) {  // only a hint to the optimiser
            if (at_variable(in)) in.take();
            if (in.accept(".align")) parse_count(in);
        } else {
            if (type_bytes(in.peek().text.substr(1)) == 0) in.fail("a type");
            variable.type = in.take().text.substr(1);
        }
    }
    if (variable.type.empty()) in.fail("a type");
    return variable;
}

// declarator = word ("<" count ">")? ("[" count? "]")* ("=" initializer)?
Variable parse_declarator(Lexer& in, Variable variable) {
    variable.name = in.expect(Token::Kind::Word, "a name");
    if (in.accept("<")) {
        variable.registers = static_cast<u32>(parse_count(in));
        in.expect(">");
    }
    while (in.accept("[")) {
        variable.count = saturating_mul(variable.count.value_or(1), in.at("]") ? 0 : parse_count(in));
        in.expect("]");
    }
    if (saturating_mul(variable.count.value_or(1), u64{type_bytes(variable.type)} * variable.vector) > largest_variable)
        in.fail("a variable of at most 1 TiB");
    if (in.accept("=")) parse_initializer(in, variable);
    return variable;
}

// operand = address | value ("|" simple)?
Operand parse_operand(Lexer& in) {
    if (in.at("[")) return parse_address(in);
    Operand first = parse_value(in);
    if (!in.accept("|")) return first;
    return {.kind = Kind::Pair, .items = {std::move(first), parse_simple(in)}};
}

// variables = qualifiers declarator ("," declarator)* ";"
std::vector<Variable> parse_variables(Lexer& in) {
    const Variable common = parse_qualifiers(in);
    std::vector<Variable> variables;
    do {
        variables.push_back(parse_declarator(in, common));
    } while (in.accept(","));
    in.expect(";");
    return variables;
}

// instruction = ("@" operand)? word dotted* ((list | operand) ("," (list | operand))*)? ";"
Instruction parse_instruction(Lexer& in, Location location) {
    Instruction instruction{.location = location};
    if (in.accept("@")) {
        const bool negated = in.accept("!");
        instruction.guard = {.name = std::string(in.expect(Token::Kind::Word, "a predicate")), .negated = negated};
    }
    instruction.opcode = in.expect(Token::Kind::Word, "an instruction");
    while (in.at(Token::Kind::Dotted)) instruction.modifiers.emplace_back(in.take().text.substr(1));
    while (!in.accept(";")) {
        if (!instruction.operands.empty()) in.expect(",");
        const bool list = instruction.opcode == "call" && in.at("(");
        instruction.operands.push_back(list ? parse_group(in, Kind::List, "(", ")") : parse_operand(in));
    }
    return instruction;
}

// place = count count count
Location parse_place(Lexer& in) {
    Location location;
    for (u32* field : {&location.file, &location.line, &location.column}) *field = static_cast<u32>(parse_count(in));
    // Counts are kept in tables by line. Only `#line` gives such a number, and it is no line that could be shown.
    constexpr u32 last_line = 1U << 24;
    if (location.line > last_line) location.line = 0;
    return location;
}

// loc = ".loc" place ("," "function_name" word offset "," "inlined_at" place)?
Location parse_loc(Lexer& in) {
    const Location location = parse_place(in);
    if (!in.accept(",")) return location;
    in.expect("function_name");
    in.take();
    parse_offset(in);
    in.expect(",");
    in.expect("inlined_at");
    parse_place(in);
    return location;
}

/// Code at line 0 prepares constants and addresses for what follows. Right after a label the line before it may be
/// one that the thread never ran, so there it takes the location that comes next, unless it branches first.
void adopt_preparations(std::span<Statement> statements, Location location) {
    const auto branches = [](const Statement& statement) {
        const auto* instruction = std::get_if<Instruction>(&statement);
        return instruction != nullptr && instruction->is_any({"bra", "ret"});
    };
    if (std::ranges::any_of(statements, branches)) return;
    for (Statement& statement : statements) {
        if (auto* instruction = std::get_if<Instruction>(&statement)) instruction->location = location;
    }
}

// directive = token* ";"
Directive parse_directive(Lexer& in, const Token& first) {
    while (!in.accept(";")) in.take();
    return {std::string(in.since(first))};
}

// label = word ":" ((".callprototype" | ".branchtargets" | ".calltargets") directive)?
Statement parse_label(Lexer& in) {
    const Token name = in.take();
    in.expect(":");
    if (in.at(".callprototype") || in.at(".branchtargets") || in.at(".calltargets")) return parse_directive(in, name);
    return Label{std::string(name.text)};
}

bool at_label(Lexer in) { return in.take().kind == Token::Kind::Word && in.at(":"); }

// body = "{" (body | loc | variables | ".pragma" directive | label | instruction | ";")* "}"
std::vector<Statement> parse_body(Lexer& in) {
    std::vector<Statement> body;
    Location location;
    bool preparing = false;
    std::size_t preparations = 0;
    in.expect("{");
    for (int depth = 1; depth > 0;) {
        if (in.accept("{")) {
            ++depth;
            body.emplace_back(OpenScope{});
        } else if (in.accept("}")) {
            if (--depth > 0) body.emplace_back(CloseScope{});
        } else if (in.accept(".loc")) {
            if (const Location next = parse_loc(in); next.line != 0) {
                if (preparing) adopt_preparations(std::span(body).subspan(preparations), next);
                preparing = false;
                location = next;
            } else if (!preparing && !body.empty() && std::holds_alternative<Label>(body.back())) {
                preparing = true;
                preparations = body.size();
            }
        } else if (at_variable(in)) {
            for (Variable& variable : parse_variables(in)) body.emplace_back(std::move(variable));
        } else if (in.at(".pragma")) {
            body.emplace_back(parse_directive(in, in.take()));
        } else if (at_label(in)) {
            body.push_back(parse_label(in));
        } else if (!in.accept(";")) {
            body.emplace_back(parse_instruction(in, location));
        }
    }
    return body;
}

// parameters = ("(" (qualifiers declarator ("," qualifiers declarator)*)? ")")?
std::vector<Variable> parse_parameters(Lexer& in) {
    std::vector<Variable> parameters;
    if (!in.accept("(")) return parameters;
    while (!in.accept(")")) {
        if (!parameters.empty()) in.expect(",");
        parameters.push_back(parse_declarator(in, parse_qualifiers(in)));
    }
    return parameters;
}

// attribute = ".pragma" directive | dotted (count ("," count)*)?
std::string parse_attribute(Lexer& in) {
    const Token first = in.take();
    if (first.text == ".pragma") return parse_directive(in, first).text;
    while (in.at(Token::Kind::Number) || in.at(",")) in.take();
    return std::string(in.since(first));
}

/// An engine keeps a function's parameters for every thread, at offsets of 32 bits.
void check_parameter_space(const Lexer& in, const Function& function) {
    constexpr u64 most_bytes = u64{16} << 20;
    u64 total = 0;
    const auto add = [&](const Variable& variable) {
        total += variable.bytes() + variable.align;
        if (total > most_bytes) in.fail("at most 16 MiB of parameters in the function before");
    };
    std::ranges::for_each(function.results, add);
    std::ranges::for_each(function.parameters, add);
    for (const Variable& variable : function.all<Variable>()) {
        if (variable.space == Space::Param) add(variable);
    }
}

// function = (".entry" | ".func" parameters) word parameters attribute* (";" | body)
Function parse_function(Lexer& in) {
    Function function;
    function.is_kernel = in.take().text == ".entry";
    if (!function.is_kernel) function.results = parse_parameters(in);
    function.name = in.expect(Token::Kind::Word, "a function's name");
    function.parameters = parse_parameters(in);
    while (in.at(Token::Kind::Dotted)) function.attributes.push_back(parse_attribute(in));
    function.defined = !in.accept(";");
    if (function.defined) function.body = parse_body(in);
    check_parameter_space(in, function);
    return function;
}

// datum = (word | dotted) ("-" word | offset) | integer
void parse_datum(Lexer& in, u32 bytes, Section& section) {
    i64 value = 0;
    if (in.at(Token::Kind::Word) || in.at(Token::Kind::Dotted)) {
        section.symbols[section.bytes.size()] = in.take().text;
        if (in.accept("-")) in.expect(Token::Kind::Word, "a label");  // a length, which no reader here needs
        value = parse_offset(in);
    } else {
        value = parse_integer(in);
    }
    for (u32 byte = 0; byte < bytes; ++byte) section.bytes.push_back(static_cast<u8>(value >> (8 * byte)));
}

// section = ".section" dotted "{" (word ":" | type datum ("," datum)*)* "}"
void parse_section(Lexer& in, Module& module) {
    Section& section = module.sections[std::string(in.expect(Token::Kind::Dotted, "a section's name"))];
    in.expect("{");
    while (!in.accept("}")) {
        if (in.at(Token::Kind::Word)) {
            in.take();
            in.expect(":");
            continue;
        }
        const u32 bytes = in.at(".b8") ? 1 : in.at(".b16") ? 2 : in.at(".b32") ? 4 : in.at(".b64") ? 8 : 0;
        if (bytes == 0) in.fail("data");
        do {
            in.take();
            parse_datum(in, bytes, section);
        } while (in.at(","));
    }
}

// file = ".file" count string ("," count)*
void parse_file(Lexer& in, Module& module, std::string_view user_file_name) {
    const auto number = static_cast<u32>(parse_count(in));
    const std::string_view quoted = in.expect(Token::Kind::String, "a file's name");
    const std::string_view path = quoted.substr(1, quoted.size() - 2);
    while (in.accept(",")) parse_count(in);
    module.files[number] = path;
    if (!user_file_name.empty() && path.substr(path.rfind('/') + 1) == user_file_name) module.user_file = number;
}

// header = ".version" number ".target" word ("," word)* ".address_size" "64"
void parse_header(Lexer& in, Module& module) {
    in.expect(".version");
    module.version = in.expect(Token::Kind::Number, "a version");
    in.expect(".target");
    module.target = in.expect(Token::Kind::Word, "a target");
    while (in.accept(",")) in.expect(Token::Kind::Word, "a target's option");
    in.expect(".address_size");
    in.expect("64");
}

/// A definition takes the place of its declaration.
void add_function(Module& module, std::map<std::string, std::size_t>& places, Function function) {
    const auto [place, is_new] = places.try_emplace(function.name, module.functions.size());
    if (is_new) module.functions.emplace_back();
    if (is_new || function.defined) module.functions[place->second] = std::move(function);
}

// definition = (".visible" | ".extern" | ".weak" | ".common")? (function | variables)
void parse_definition(Lexer& in, Module& module, std::map<std::string, std::size_t>& places) {
    std::string linkage;
    if (in.at(".visible") || in.at(".extern") || in.at(".weak") || in.at(".common")) linkage = in.take().text.substr(1);
    if (in.at(".entry") || in.at(".func")) {
        Function function = parse_function(in);
        function.linkage = linkage;
        add_function(module, places, std::move(function));
        return;
    }
    if (!at_variable(in)) in.fail("a function or a variable");
    for (Variable& variable : parse_variables(in)) {
        variable.linkage = linkage;
        module.variables.push_back(std::move(variable));
    }
}

}  // namespace

// module = header (file | section | ".pragma" directive | definition)*
Module parse(std::string_view text, std::string_view user_file_name) {
    Lexer in(text);
    Module module;
    std::map<std::string, std::size_t> places;
    parse_header(in, module);
    while (!in.at(Token::Kind::End)) {
        if (in.accept(".file")) {
            parse_file(in, module, user_file_name);
        } else if (in.accept(".section")) {
            parse_section(in, module);
        } else if (in.at(".pragma")) {  // only a hint to the optimiser
            parse_directive(in, in.take());
        } else {
            parse_definition(in, module, places);
        }
    }
    return module;
}

}  // namespace gridlens::ptx
