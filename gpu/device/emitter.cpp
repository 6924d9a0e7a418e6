#include "gpu/device/emitter.h"

#include <fmt/format.h>

#include "gpu/core/text.h"
#include "gpu/device/embedded.h"

namespace gridlens::device {

Emitter::Emitter() {
    for (const ptx::Operand& wide : {own::thread, own::wide, own::spare})
        declare(ptx::Space::Register, "b64", wide.name);
    declare(ptx::Space::Register, "b32", own::word.name);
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
        declare(ptx::Space::Param, "b64", result.name);
        add("call", {{.kind = ptx::Operand::Kind::List, .items = {result}}, named(callee.name), list});
        add("ld.param.b64", {own::wide, at(result)});
    }
    add(ptx::CloseScope{});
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
