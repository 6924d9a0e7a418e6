#include "gpu/device/emitter.h"

#include <fmt/format.h>

#include <cstddef>

#include "gpu/base/text.h"
#include "gpu/device/kernels/layout.h"
#include "gpu/ptx/parse.h"

extern "C" const char gridlens_hooks_ptx[];

namespace gridlens::device {

const ptx::Module& hooks_module() {
    static const ptx::Module module = ptx::parse(gridlens_hooks_ptx);
    return module;
}

Emitter::Emitter() {
    for (const ptx::Operand& wide : {own::thread, own::marks, own::wide, own::spare})
        declare(ptx::Space::Register, "b64", wide.name);
    for (const ptx::Operand& word : {own::lines, own::word}) declare(ptx::Space::Register, "b32", word.name);
    declare(ptx::Space::Register, "pred", own::test.name);
}

void Emitter::add(std::string_view spelling, std::vector<ptx::Operand> operands, std::optional<ptx::Operand> guard) {
    const std::vector<std::string> words = split(spelling, '.');
    add(ptx::Instruction{std::move(guard), words.front(), {words.begin() + 1, words.end()}, std::move(operands)});
}

void Emitter::declare(ptx::Space space, std::string type, std::string name) {
    add(ptx::Variable{.space = space, .type = std::move(type), .name = std::move(name)});
}

void Emitter::call_hook(std::string_view hook, std::vector<ptx::Operand> arguments) {
    const ptx::Function& callee = *hooks_module().find_function(fmt::format("gridlens_{}", hook));
    arguments.insert(arguments.begin(), own::thread);
    add(ptx::OpenScope{});
    ptx::Operand list{ptx::Operand::Kind::List};
    for (std::size_t place = 0; place < arguments.size(); ++place) {
        const std::string& type = callee.parameters.at(place).type;
        list.items.push_back(named(fmt::format("gridlens_argument{}", place)));
        declare(ptx::Space::Param, type, list.items.back().name);
        add("st.param." + type, {at(list.items.back()), arguments[place]});
    }
    if (callee.results.empty()) {
        add("call", {named(callee.name), list});
    } else {
        const ptx::Operand result = named("gridlens_result");
        ptx::Variable variable = callee.results.front();
        variable.name = result.name;
        add(variable);
        add("call", {{.kind = ptx::Operand::Kind::List, .items = {result}}, named(callee.name), list});
        add("ld.param.b64", {own::wide, at(result)});
        if (variable.bytes() > sizeof(u64)) add("ld.param.b64", {own::marks, at(result, sizeof(u64))});
    }
    add(ptx::CloseScope{});
}

void Emitter::call_ending_hook(std::string_view hook, std::vector<ptx::Operand> arguments) {
    arguments.insert(arguments.begin(), {own::marks, own::lines});
    call_hook(hook, std::move(arguments));
}

void Emitter::save_marks() {
    // The marks and lines seldom change, and a load is much cheaper than a store.
    const auto save = [this](const std::string& type, const ptx::Operand& value, const ptx::Operand& old, u64 offset) {
        add("ld." + type, {old, at(own::thread, offset)});
        add("setp.ne." + type, {own::test, old, value});
        add("st." + type, {at(own::thread, offset), value}, own::test);
    };
    save("u64", own::marks, own::spare, offsetof(Thread, marks));
    save("u32", own::lines, own::word, sizeof(Thread));
}

void Emitter::load_marks() {
    add("ld.u64", {own::marks, at(own::thread, offsetof(Thread, marks))});
    add("ld.u32", {own::lines, at(own::thread, sizeof(Thread))});
}

std::string Emitter::begin_if(const std::optional<ptx::Operand>& guard) {
    if (!guard) return {};
    std::string label = fmt::format("$gridlens_skip{}", labels_++);
    add("bra", {named(label)}, negated(*guard));
    return label;
}

void Emitter::end_if(const std::string& label) {
    if (!label.empty()) add(ptx::Label{label});
}

}  // namespace gridlens::device
