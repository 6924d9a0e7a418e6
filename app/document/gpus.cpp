#include "app/document/gpus.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/resources/resources.h"
#include "app/scene/scene.h"
#include "app/scene/toml_reader.h"
#include "gpu/core/error.h"
#include "gpu/core/text.h"

namespace gridlens::document {

analysis::GpuModel gpu_named(std::string id) {
    id = lowered(id);
    const toml::table table = scene::parse_toml(std::string(resources::files().at("assets/gpus.toml")), "gpus.toml");
    std::vector<std::string> ids;
    for (const scene::Field& gpu : scene::Field(table, "the GPUs").entries()) {
        ids.push_back(gpu.key());
        if (gpu.key() != id) continue;
        const std::vector<scene::Field> capability = gpu.at("capability").items(2, 2);
        const auto bytes = [&gpu](std::string_view key) { return static_cast<u64>(gpu.at(key).integer(0)) << 10; };
        return {id,
                gpu.at("name").text(),
                static_cast<int>(capability[0].integer()),
                static_cast<int>(capability[1].integer()),
                static_cast<u32>(gpu.at("threads").integer(1)),
                bytes("shared"),
                bytes("opt_in"),
                bytes("reserved")};
    }
    throw BadInput(fmt::format("there is no GPU named {}{}", id, scene::suggestion(id, ids)));
}

}  // namespace gridlens::document
