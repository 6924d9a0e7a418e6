// gridlens lessons
#include "app/run/lessons.h"

#include <fmt/format.h>

#include <ostream>

#include "app/cli/options.h"
#include "app/course/check.h"
#include "app/native/tools.h"
#include "app/scene_file/scene_file.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens::cli {
namespace {

struct LessonsOptions {
    bool check = false;
    std::vector<std::string> names;  ///< to check; empty for all that are built in
    u64 seeds = 25;
    std::vector<std::string> copy;  ///< an id and a file, or empty
};

int copy_lesson(const std::string& id, const std::string& file, Invocation& call) {
    const run::Lesson* const lesson = run::find_lesson(id);
    if (lesson == nullptr)
        throw BadInput(fmt::format("there is no lesson named {}{}", id, scene::suggestion(id, run::lesson_ids())));
    if (std::error_code ignored; std::filesystem::exists(std::filesystem::symlink_status(file, ignored)))
        throw BadInput(fmt::format("{} exists, and a lesson is never copied over a file", file));
    if (scene_file::is_cuda_source(file)) throw BadInput("a lesson is a scene file: give it a name that ends in .toml");
    call.add_output(file, native::FileKind::Scene);
    call.check_files();
    write_file(file, lesson->text);
    call.give(fmt::format("Wrote {}\n", file), {{"files", Json::array({file})}});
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

int check_lessons(const LessonsOptions& options, Invocation& call) {
    std::vector<std::pair<std::string, scene::Scene>> chosen;
    chosen.reserve(options.names.size());
    for (const std::string& name : options.names) chosen.emplace_back(name, call.open_scene(name));
    if (chosen.empty()) {
        for (const run::Lesson& lesson : run::lessons()) chosen.emplace_back(lesson.id, run::lesson_scene(lesson));
    }
    call.check_files();
    Json results = Json::array();
    bool right = true;
    for (const auto& [name, lesson] : chosen) {
        Control& control = call.begin_work({"Checking " + name});
        const auto checked =
            course::check_lesson(std::make_shared<scene::Scene>(lesson), options.seeds, native::tools(), control);
        if (call.report != "-") call.progress.print(call.out, checked_text(name, checked));
        Json problems = Json::array();
        for (const auto& [step, cause] : checked.problems) problems.push_back({{"step", step}, {"cause", cause}});
        results.push_back({{"id", name}, {"title", lesson.title}, {"steps", checked.steps}, {"problems", problems}});
        right = right && checked.problems.empty();
    }
    call.give("", {{"lessons", results}});
    return right ? 0 : 1;
}

void add_lessons_options(Parser& parser, LessonsOptions& options) {
    CLI::Option* check = parser.add_flag("--check", options.check, "Run every step, and check what it states and asks");
    parser.add_option("lessons", options.names, "The files or ids to check; none for all")->needs(check);
    parser.add_option("--seeds", options.seeds, "How many times each question is posed")
        ->check(CLI::Range(1, 100000, ""))
        ->needs(check)
        ->capture_default_str();
    parser.add_option("--copy", options.copy, "Write a lesson to a new file, to change it")
        ->type_name("ID FILE")
        ->expected(2)
        ->excludes(check);
}

int lessons(const LessonsOptions& options, Invocation& call) {
    if (!options.copy.empty()) return copy_lesson(options.copy[0], options.copy[1], call);
    if (options.check) return check_lessons(options, call);
    std::size_t width = 16;
    for (const run::Lesson& lesson : run::lessons()) width = std::max(width, lesson.id.size());
    std::string text;
    Json list = Json::array();
    for (const run::Lesson& lesson : run::lessons()) {
        text += fmt::format("{:<{}}  {}\n", lesson.id, width, lesson.title);
        list.push_back({{"id", lesson.id}, {"title", lesson.title}});
    }
    call.give(text, {{"lessons", list}});
    return 0;
}

}  // namespace

Action add_lessons(Parser& parser) { return action_of(parser, add_lessons_options, lessons); }

}  // namespace gridlens::cli
