#include "gpu/source/compile_input.h"

#include <fmt/format.h>

#include "gpu/base/hash.h"

namespace gridlens::source {

std::string content_key(const CompileInput& input) {
    // Each text has its length in front, so that no two inputs run together into the same key.
    std::string key = fmt::format("{}:{}", input.text.size(), input.text);
    for (const auto& [name, value] : input.defines)
        key += fmt::format("{}:{}{}:{}", name.size(), name, value.size(), value);
    return digest(key);
}

std::string optimised_key(const CompileInput& input) { return content_key(input) + "-optimised"; }

std::string usage_key(std::string_view ptx, int capability) { return fmt::format("{}-sm_{}", digest(ptx), capability); }

}  // namespace gridlens::source
