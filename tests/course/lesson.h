// A lesson with one of everything, for the tests to change and run.
#pragma once

#include "app/course/passage.h"
#include "app/native/tools.h"
#include "tests/app/scenes.h"

namespace gridlens::test {

inline std::string sample_text() { return read_file(source_folder() / "tests/data/lesson.toml"); }

inline std::shared_ptr<const scene::Scene> sample_lesson(const std::string& text = sample_text()) {
    use_build_cache();
    return std::make_shared<const scene::Scene>(scene::parse_scene(text, "lesson.toml", {}));
}

inline course::FactSources readings_of(const std::shared_ptr<const scene::Scene>& lesson, const scene::Slide& slide) {
    Control control;
    run::Runner runner(native::tools());
    return course::SlideRunner(runner).show(lesson, slide, control);
}

}  // namespace gridlens::test
