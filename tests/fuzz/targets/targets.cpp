#include "tests/fuzz/targets/targets.h"

#include <algorithm>
#include <array>

#include "tests/fuzz/targets/checks.h"

namespace gridlens::fuzz {

std::span<const Target> targets() {
    static constexpr std::array<Target, 9> all = {{{"ptx", check_ptx, ptx_seeds},
                                                   {"dwarf", check_dwarf, dwarf_seeds},
                                                   {"elf", check_elf, elf_seeds},
                                                   {"source", check_source, source_seeds},
                                                   {"python", check_python, python_seeds},
                                                   {"expression", check_expression, expression_seeds},
                                                   {"scene", check_scene, scene_seeds},
                                                   {"figure", check_figure, figure_seeds},
                                                   {"capture", check_capture, capture_seeds}}};
    return all;
}

const Target& target_named(std::string_view name) {
    const auto found = std::ranges::find(targets(), name, &Target::name);
    if (found == targets().end()) throw BadInput("There is no target named " + std::string(name));
    return *found;
}

bool accepts(const Target& target, std::string_view bytes) {
    try {
        target.check(bytes);
        return true;
    } catch (const Error& refusal) {
        require(*refusal.what() != '\0', "a refusal has a message");
        return false;
    }
}

}  // namespace gridlens::fuzz
