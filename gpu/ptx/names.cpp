#include "gpu/ptx/names.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "gpu/ptx/libraries.h"

namespace gridlens::ptx {
namespace {

/// Takes out the namespaces that the source cannot name: unnamed ones, nvcc's own around file-local things, and
/// those in which Thrust and CUB put their version.
std::string without_hidden_namespaces(std::string name) {
    for (const char* hidden : {"(anonymous namespace)", "_INTERNAL_", "CUB_3", "THRUST_3"}) {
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
    name.erase(0, last_outside(name, is_operator ? sign : name.size(), ' ') + 1);
    if (!is_library_kernel(ptx_name)) return name;
    // A library's inner namespaces and template arguments run to thousands of characters.
    name.resize(std::min(name.size(), name.find('<')));
    return name.substr(0, name.find(':') + 1) + name.substr(std::min(name.size(), name.rfind(':')));
}

}  // namespace gridlens::ptx
