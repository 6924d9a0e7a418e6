#include "app/run/lessons.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/guess/proposal.h"
#include "app/resources/resources.h"
#include "gpu/base/error.h"
#include "gpu/platform/input_files.h"

extern "C" const char gridlens_lesson_ptx[];

namespace gridlens::run {
namespace {

namespace fs = std::filesystem;

/// A title that is a plain string is read off its line, since parsing every lesson would hold up the first picture.
std::string lesson_title(std::string_view text, const std::string& id) {
    constexpr std::string_view key = "\ntitle = \"";
    if (const std::size_t at = text.find(key); at != std::string_view::npos) {
        const std::string_view rest = text.substr(at + key.size()), title = rest.substr(0, rest.find('"'));
        if (!title.empty() && title.find('\\') == std::string_view::npos) return std::string(title);
    }
    return scene::parse_scene(std::string(text), id, {}).title;
}

std::vector<Lesson> read_lessons() {
    std::vector<Lesson> result;
    for (const auto& [path, text] : resources::files()) {
        if (!path.starts_with("assets/lessons/")) continue;
        const std::string stem = fs::path(path).stem();
        const std::string id = stem.substr(stem.find('-') + 1);  // the number in front only gives the order
        result.push_back({id, lesson_title(text, id), text});
    }
    return result;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() + 1);
    return line;
}

}  // namespace

const std::vector<Lesson>& lessons() {
    static const std::vector<Lesson> all = read_lessons();
    return all;
}

bool names_lesson(const std::string& name) {
    std::error_code ignored;
    return !fs::is_regular_file(name, ignored) && std::ranges::find(lessons(), name, &Lesson::id) != lessons().end();
}

bool is_built_in(const scene::Scene& scene) {
    const auto lesson = std::ranges::find(lessons(), scene.name, &Lesson::id);
    if (lesson == lessons().end() || scene.text != lesson->text) return false;
    // Headers could stand in for those that the code includes.
    if (scene.from_figure || !scene.folder.empty() || !scene.headers.empty()) return false;
    return scene.code == scene::parse_scene(scene.text, scene.name, {}).code;
}

bool is_cuda_source(const fs::path& path) { return extension_of(path) == ".cu" || extension_of(path) == ".cuh"; }

scene::Scene open_scene(const std::string& name) {
    if (names_lesson(name)) {
        return scene::parse_scene(std::string(std::ranges::find(lessons(), name, &Lesson::id)->text), name, {});
    }
    const fs::path path = name;
    if (std::error_code ignored; !fs::exists(path, ignored) && !path.has_extension() && !path.has_parent_path()) {
        std::vector<std::string> ids(lessons().size());
        std::ranges::transform(lessons(), ids.begin(), &Lesson::id);
        throw BadInput(fmt::format("there is no file or lesson named {}{}", name, scene::suggestion(name, ids)));
    }
    if (is_cuda_source(path)) {
        Control control;
        return guess::propose_scene({name, read_text_file(path), path, fs::absolute(path).parent_path()}, control);
    }
    return scene::load_scene(path);
}

std::optional<std::string_view> precompiled_ptx(std::string_view content_key) {
    for (std::string_view pack = gridlens_lesson_ptx; !pack.empty();) {
        const std::string_view key = take_line(pack);
        const std::size_t size = std::stoul(std::string(take_line(pack)));
        if (key == content_key) return pack.substr(0, size);
        pack.remove_prefix(size);
    }
    return std::nullopt;
}

}  // namespace gridlens::run
