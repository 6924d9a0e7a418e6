// Taking a lesson in the window: the step's words, its question or exercise, and the way from step to step.
#pragma once

#include "app/course/exercise.h"
#include "app/course/paragraphs.h"
#include "gpu/base/worker.h"

namespace gridlens::ui {

struct App;

struct Feedback {
    std::string text;
    bool good = false;
};

struct LessonPanel {
    explicit LessonPanel(std::function<void()> wake) : worker(std::move(wake)) {}

    scene::Slide step;  ///< as the lesson has it, with the question's numbers drawn; the rest is about this
    u64 identity = 0;
    course::Passage passage;
    std::string problem;  ///< why its question cannot be asked
    float height = 0;     ///< it only grows within a step, so that the picture stays put
    picture::Point room;  ///< the window's width and scale for that height
    bool shows_pins = false;

    std::string typed;
    bool unchecked = false;  ///< it was given before the question's run had ended
    Feedback feedback;
    std::shared_ptr<const scene::Scene> judged;  ///< the code that the feedback is about

    Worker worker;
    /// A question has a run of its own, so that looking around does not change its answer.
    Latest<std::pair<std::shared_ptr<const scene::Scene>, scene::Slide>, course::FactSources> asked;
    std::unique_ptr<Task> judging;
};

/// Goes to the first step, if the scene is a lesson that has no saved state to come back to.
void start_lesson(App& app, bool built_in);
void show_step(App& app, std::size_t pin);
/// Call it after anything that may have shown another step, and before the next undo step is made.
void settle_step(App& app);
/// Call it every frame, after the pictures have followed the document.
void follow_lesson(App& app);

/// Whether the student has moved away from the step's own state, or changed the lesson's code.
bool has_strayed(App& app);
void reset_step(App& app);

void check_answer(App& app);
void reveal_answer(App& app);
void ask_anew(App& app);

/// Starts judging the code in the background, or stops that.
void check_exercise(App& app);
/// Shows the solution, or goes back to the student's code.
void toggle_solution(App& app);

/// Which built-in lesson is open, counted from 0.
std::optional<std::size_t> lesson_number(const App& app);

/// These take their room from the top of `area`, and none where the slide is no step.
void draw_lesson(App& app, picture::Rect& area, float left_width, float right_width);
void draw_lesson_words(App& app, picture::Rect& area);

}  // namespace gridlens::ui
