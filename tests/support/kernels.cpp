#include "tests/support/kernels.h"

#include <cxxabi.h>

#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "gpu/compile/compiler.h"
#include "tests/support/folders.h"

namespace gridlens::test {
namespace {

/// Demangled without relying on DWARF, so that tests of the DWARF reader can use it too.
std::string signature_of(const std::string& name) {
    const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                      std::free);
    const std::string signature = text && name.starts_with("_Z") ? text.get() : name + "(";
    return signature.starts_with("void ") ? signature.substr(5) : signature;
}

}  // namespace

std::string ptx_of(std::string_view source) {
    Control control;
    return compile::to_ptx({.text = std::string(source)}, build_folder() / "kernel-cache", control);
}

std::shared_ptr<const ptx::Program> program(std::string_view source) {
    static std::mutex mutex;
    static std::map<std::string, std::shared_ptr<const ptx::Program>> known;
    const std::scoped_lock lock(mutex);
    auto& found = known[std::string(source)];
    if (!found) found = ptx::load_program(ptx_of(source), source);
    return found;
}

std::string entry(const ptx::Program& program, std::string_view source_name) {
    for (const ptx::Function& function : program.module.functions) {
        if (function.is_kernel && signature_of(function.name).starts_with(std::string(source_name) + "(")) {
            return function.name;
        }
    }
    throw std::runtime_error("there is no kernel named " + std::string(source_name));
}

Argument pointer(std::size_t buffer) { return {buffer, scalar(buffer_address(buffer)).bytes}; }

Buffer floats(std::string name, std::vector<u64> shape, Fill fill) {
    return {std::move(name), scalar_type("float", ScalarKind::Float, 4), std::move(shape), fill};
}

Buffer ints(std::string name, std::vector<u64> shape, Fill fill) {
    return {std::move(name), scalar_type("int", ScalarKind::Signed, 4), std::move(shape), fill};
}

}  // namespace gridlens::test
