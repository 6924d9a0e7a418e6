#include "gpu/ptx/parse.h"

#include <algorithm>
#include <span>

#include "gpu/ptx/parse_operand.h"

namespace gridlens::ptx {
namespace {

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
        instruction.operands.push_back(list ? parse_list(in) : parse_operand(in));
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
        return instruction != nullptr && (instruction->opcode == "bra" || instruction->opcode == "ret");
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

// parameters = ("(" (parameter ("," parameter)*)? ")")?
std::vector<Variable> parse_parameters(Lexer& in) {
    std::vector<Variable> parameters;
    if (!in.accept("(")) return parameters;
    while (!in.accept(")")) {
        if (!parameters.empty()) in.expect(",");
        parameters.push_back(parse_parameter(in));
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
