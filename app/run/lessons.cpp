#include "app/run/lessons.h"

#include <algorithm>

#include "app/resources/resources.h"

namespace gridlens::run {
namespace {

/// A title that is a plain string is read off its line, since parsing every lesson would hold up the first picture.
std::string lesson_title(std::string_view text, const std::string& id) {
    constexpr std::string_view key = "\ntitle = \"";
    if (const std::size_t at = text.find(key); at != std::string_view::npos) {
        const std::string_view rest = text.substr(at + key.size()), title = rest.substr(0, rest.find('"'));
        if (!title.empty() && title.find('\\') == std::string_view::npos) return std::string(title);
    }
    return scene::parse_scene(text, id).title;
}

}  // namespace

const std::vector<Lesson>& lessons() {
    static const std::vector<Lesson> all = [] {
        std::vector<Lesson> result;
        for (const auto& [path, text] : resources::files()) {
            if (!path.starts_with("assets/lessons/")) continue;
            const std::string stem = std::filesystem::path(path).stem();
            const std::string id = stem.substr(stem.find('-') + 1);  // the number in front only gives the order
            result.push_back({id, lesson_title(text, id), text});
        }
        return result;
    }();
    return all;
}

std::vector<std::string> lesson_ids() {
    std::vector<std::string> ids(lessons().size());
    std::ranges::transform(lessons(), ids.begin(), &Lesson::id);
    return ids;
}

const Lesson* find_lesson(std::string_view id) {
    const auto found = std::ranges::find(lessons(), id, &Lesson::id);
    return found == lessons().end() ? nullptr : &*found;
}

scene::Scene lesson_scene(const Lesson& lesson) { return scene::parse_scene(lesson.text, lesson.id); }

bool is_built_in(const scene::Scene& scene) {
    const Lesson* const lesson = find_lesson(scene.name);
    if (lesson == nullptr || scene.text != lesson->text) return false;
    // Headers could stand in for those that the code includes.
    if (scene.from_figure || !scene.folder.empty() || !scene.headers.empty()) return false;
    return scene.code == lesson_scene(*lesson).code;
}

}  // namespace gridlens::run
