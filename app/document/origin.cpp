#include "app/document/origin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/scene/hex.h"
#include "app/scene/toml/reader.h"
#include "gpu/base/text.h"

namespace gridlens::document {

constexpr i64 origin_format = 1;

std::string origin_text(const Origin& origin) {
    std::string text = fmt::format("format = {}\nproposed = {}\n", origin_format, origin.proposed);
    if (!origin.stated.empty()) text += fmt::format("stated = '{}'\n", fmt::join(origin.stated, " "));
    if (origin.part != 0) text += fmt::format("part = {}\n", origin.part);
    const auto add = [&](std::string_view key, std::string_view bytes) {
        text += fmt::format("{} = '''{}'''\n", key, scene::hex_lines(bytes));
    };
    add("path", origin.path.native());
    add("code_path", origin.code_path.native());
    add("scene_text", origin.scene_text);
    add("stored_scene", origin.stored.scene);
    add("stored_code", origin.stored.code);
    add("loaded_scene", origin.loaded.scene);
    add("loaded_code", origin.loaded.code);
    return text;
}

Origin parse_origin(std::string_view text, const std::string& name) {
    const scene::Field root = scene::parse_toml(text, name, "the origin");
    root.at("format").integer(1, origin_format);
    const auto bytes = [&](std::string_view key) {
        std::optional<std::string> value = scene::from_hex(root.at(key).text());
        if (!value) root.at(key).fail("must be hexadecimal");
        return std::move(*value);
    };
    const auto stated = root.find("stated"), part = root.find("part");
    return {.path = bytes("path"),
            .code_path = bytes("code_path"),
            .scene_text = bytes("scene_text"),
            .stored = {bytes("stored_scene"), bytes("stored_code")},
            .loaded = {bytes("loaded_scene"), bytes("loaded_code")},
            .proposed = root.at("proposed").boolean(),
            .stated = stated ? split(stated->text(), ' ') : std::vector<std::string>(),
            .part = part ? static_cast<u32>(part->integer(1, UINT32_MAX)) : 0};
}

}  // namespace gridlens::document
