// gridlens lessons
#include "app/document/lessons.h"

#include <fmt/format.h>

#include "app/cli/report.h"
#include "app/cli/subcommands.h"

namespace gridlens::cli {

int lessons(const Output& output) {
    std::string text;
    for (const document::Lesson& lesson : document::lessons())
        text += fmt::format("{:<18}{}\n", lesson.id, lesson.title);
    output.give(text, lessons_report());
    return 0;
}

}  // namespace gridlens::cli
