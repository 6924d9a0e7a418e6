// gridlens lessons
#include "app/run/lessons.h"

#include <fmt/format.h>

#include <ostream>

#include "app/cli/command_files.h"
#include "app/cli/report.h"
#include "app/cli/subcommands.h"
#include "app/course/check.h"
#include "app/native/tools.h"
#include "app/scene_file/scene_file.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens::cli {
namespace {

int copy_lesson(const std::string& id, const std::string& file, const Output& output) {
    const run::Lesson* const lesson = run::find_lesson(id);
    if (lesson == nullptr)
        throw BadInput(fmt::format("there is no lesson named {}{}", id, scene::suggestion(id, run::lesson_ids())));
    if (std::error_code ignored; std::filesystem::exists(std::filesystem::symlink_status(file, ignored)))
        throw BadInput(fmt::format("{} exists, and a lesson is never copied over a file", file));
    if (scene_file::is_cuda_source(file)) throw BadInput("a lesson is a scene file: give it a name that ends in .toml");
    write_file(file, lesson->text);
    output.give(fmt::format("Wrote {}\n", file), files_report({file}));
    return 0;
}

std::string checked_text(const std::string& name, const course::LessonReport& checked) {
    std::string text;
    for (const auto& [step, cause] : checked.problems)
        text += step == 0 ? fmt::format("{}: {}\n", name, cause) : fmt::format("{}, step {}: {}\n", name, step, cause);
    if (!text.empty()) return text;
    return fmt::format("{}: right, with {}, {}, {} and {}\n", name, counted(checked.steps, "step"),
                       counted(checked.numbers, "stated number"), counted(checked.questions, "question"),
                       counted(checked.exercises, "exercise"));
}

int check_lessons(const LessonsOptions& options, CommandFiles& files, const Output& output) {
    std::vector<std::pair<std::string, scene::Scene>> chosen;
    chosen.reserve(options.names.size());
    for (const std::string& name : options.names) chosen.emplace_back(name, files.open_scene(name));
    if (chosen.empty()) {
        for (const run::Lesson& lesson : run::lessons()) chosen.emplace_back(lesson.id, run::lesson_scene(lesson));
    }
    Control control;
    std::vector<CheckedLesson> results;
    bool right = true;
    for (const auto& [name, lesson] : chosen) {
        const auto checked =
            course::check_lesson(std::make_shared<scene::Scene>(lesson), options.seeds, native::tools(), control);
        if (output.report != "-") output.out << checked_text(name, checked) << std::flush;
        results.push_back({name, lesson.title, checked});
        right = right && checked.problems.empty();
    }
    output.give("", checked_lessons_report(results));
    return right ? 0 : 1;
}

}  // namespace

int lessons(const LessonsOptions& options, CommandFiles& files, const Output& output) {
    if (!options.copy.empty()) return copy_lesson(options.copy[0], options.copy[1], output);
    if (options.check) return check_lessons(options, files, output);
    std::size_t width = 16;
    for (const run::Lesson& lesson : run::lessons()) width = std::max(width, lesson.id.size());
    std::string text;
    for (const run::Lesson& lesson : run::lessons())
        text += fmt::format("{:<{}}  {}\n", lesson.id, width, lesson.title);
    output.give(text, lessons_report());
    return 0;
}

}  // namespace gridlens::cli
