#include "app/scene/carried_images.h"

#include <fmt/format.h>

#include <set>

#include "app/scene/fills.h"
#include "app/scene/hex.h"
#include "gpu/base/error.h"

namespace gridlens::scene {
namespace {

std::string hex_bytes_in(const Field& field) {
    std::optional<std::string> bytes = from_hex(field.text());
    if (!bytes) field.fail("must be bytes in hexadecimal");
    return std::move(*bytes);
}

Pixels read_pixels(const Field& entry) {
    entry.allow_only({"width", "height", "rgba"});
    const auto side = [&](const char* key) { return static_cast<u32>(entry.at(key).integer(1, most_image_pixels)); };
    const std::string bytes = hex_bytes_in(entry.at("rgba"));
    Pixels pixels = {side("width"), side("height"), {bytes.begin(), bytes.end()}};
    if (bytes.size() != u64{pixels.width} * pixels.height * 4) entry.fail("needs four bytes for each pixel");
    return pixels;
}

std::string image_toml(const Image& image) {
    if (!image.file().empty()) return fmt::format("'''{}'''", hex_lines(image.file()));
    const auto& [width, height, rgba] = image.pixels();
    return fmt::format("{{ width = {}, height = {}, rgba = '''{}''' }}", width, height,
                       hex_lines({reinterpret_cast<const char*>(rgba.data()), rgba.size()}));
}

}  // namespace

ImageFill read_image(const Field& root, const Field& fill, const std::filesystem::path& folder,
                     const ImageReader& reader) {
    const std::string name = fill.text();
    const std::optional<Field> table = root.find("pictures"), entry = table ? table->find(name) : std::nullopt;
    if (entry && entry->kind() != Field::Kind::Text) return {name, {}, std::make_shared<Image>(read_pixels(*entry))};
    if (!entry && (folder.empty() || !reader.load))
        fill.fail(
            fmt::format("names the picture {}, which the scene does not carry, and no file can be read here", name));
    if (entry && !reader.decode) entry->fail("is a PNG or a JPEG, which only the Gridlens desktop app can read");
    const std::string bytes = entry ? hex_bytes_in(*entry) : "";
    try {
        if (entry) return {name, {}, reader.decode(bytes, name)};
        const std::filesystem::path path = (folder / name).lexically_normal();
        return {name, path, reader.load(folder / name)};
    } catch (const BadInput& error) {
        throw BadInput(fmt::format("{}: {}", fill.place(), error.what()));
    } catch (const Unsupported& error) {
        throw Unsupported(fmt::format("{}: {}", fill.place(), error.what()));
    }
}

std::string carry_images(TomlEditor& editor, const Scene& scene, bool all) {
    if (const auto table = editor.root().find("pictures")) editor.remove(*table);
    const auto is_carried = [all](const ImageFill& fill) { return all || fill.path.empty(); };
    std::set<std::string> taken;
    for (const BufferSpec& buffer : scene.buffers) {
        if (buffer.image && !is_carried(*buffer.image)) taken.insert(buffer.image->name);
    }
    std::map<const Image*, std::string> names;
    TomlEntries entries;
    for (const BufferSpec& buffer : scene.buffers) {
        if (!buffer.image || !is_carried(*buffer.image)) continue;
        std::string& name = names[buffer.image->image.get()];
        if (name.empty()) {
            const std::string plain = std::filesystem::path(buffer.image->name).filename().string();
            name = plain;
            for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", number, plain);
            entries.emplace_back(name, image_toml(*buffer.image->image));
        }
        if (name != buffer.image->name)
            editor.set_value(editor.root().at("buffers").at(buffer.name).at("fill"), toml_string(name));
    }
    return table_text("[pictures]", entries);
}

Scene with_least_images(Scene scene, std::span<const Job* const> jobs) {
    constexpr u64 most_plain_pixels = u64{1} << 20;  // more are smaller as a file
    std::map<std::shared_ptr<const Image>, std::set<std::pair<u32, u32>>> sizes;
    for (const BufferSpec& spec : scene.buffers) {
        if (!spec.image) continue;
        for (const Job* job : jobs) {
            const ImageLayout layout = image_layout(spec, *std::ranges::find(job->buffers, spec.name, &Buffer::name));
            sizes[spec.image->image].emplace(std::max(layout.width, 1U), std::max(layout.height, 1U));
        }
    }
    for (const auto& [image, used] : sizes) {
        const u32 width = used.rbegin()->first,
                  height = std::ranges::max(used, {}, &std::pair<u32, u32>::second).second;
        const Pixels& level = image->level_for(width, height);
        const u64 in_level = u64{level.width} * level.height, in_buffer = u64{width} * height;
        const bool is_scaled = used.size() == 1 && in_buffer <= in_level;
        const bool is_cut = (is_scaled ? in_buffer : in_level) <= most_plain_pixels;
        const auto least = is_cut ? std::make_shared<Image>(is_scaled ? image->scaled(width, height) : level) : image;
        for (BufferSpec& buffer : scene.buffers) {
            if (buffer.image && buffer.image->image == image) buffer.image = {buffer.image->name, {}, least};
        }
    }
    return scene;
}

}  // namespace gridlens::scene
