#include "gpu/ptx/names.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace gridlens::ptx {
namespace {

/// Takes out the namespaces that the source cannot name: unnamed ones, and nvcc's own around file-local things.
std::string without_hidden_namespaces(std::string name) {
    for (const char* hidden : {"(anonymous namespace)", "_INTERNAL_"}) {
        for (std::size_t at = name.find(hidden); at != std::string::npos; at = name.find(hidden, at)) {
            const std::size_t end = name.find("::", at);
            const bool starts_name = at == 0 || std::string_view(" :<(").find(name[at - 1]) != std::string::npos;
            if (starts_name && end != std::string::npos) {
                name.erase(at, end + 2 - at);
            } else {
                ++at;
            }
        }
    }
    return name;
}

/// The last place before `end` that holds `wanted` outside all brackets; npos if there is none.
std::size_t last_outside(std::string_view text, std::size_t end, char wanted) {
    int depth = 0;
    while (end-- > 0) {
        const char c = text[end];
        if (c == '(' || c == '<' || c == '{') --depth;
        if (c == wanted && depth == 0) return end;
        if (c == ')' || c == '>' || c == '}') ++depth;
    }
    return std::string_view::npos;
}

}  // namespace

std::string source_name(const std::string& ptx_name) {
    if (!ptx_name.starts_with("_Z")) return ptx_name;
    const std::unique_ptr<char, void (*)(void*)> demangled(
        abi::__cxa_demangle(ptx_name.c_str(), nullptr, nullptr, nullptr), std::free);
    if (!demangled) return ptx_name;
    std::string name = without_hidden_namespaces(demangled.get());
    if (name.ends_with(") const")) name.resize(name.rfind(' '));
    if (!name.ends_with(')')) return ptx_name.starts_with("_ZZ") ? name.substr(name.rfind(':') + 1) : name;
    name.resize(std::min(name.size(), last_outside(name, name.size(), '(')));
    // A template's name comes after its result type. An operator's sign may look like a bracket.
    const std::size_t sign = name.rfind("operator");
    const bool is_operator = sign != std::string::npos && (sign == 0 || name[sign - 1] == ' ' || name[sign - 1] == ':');
    return name.substr(last_outside(name, is_operator ? sign : name.size(), ' ') + 1);
}

}  // namespace gridlens::ptx
