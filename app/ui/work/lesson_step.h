// The step of a lesson that is shown: its words, its question or exercise, and the way from step to step.
#pragma once

#include <random>

#include "app/course/exercise.h"
#include "app/course/paragraphs.h"
#include "app/document/document.h"
#include "app/ui/work/pictures.h"
#include "gpu/base/task.h"

namespace gridlens::ui {

/// Which built-in lesson the scene is, counted from 0.
std::optional<std::size_t> lesson_number(const scene::Scene& scene);

/// The caption without the marks of a step's prose.
inline std::string plain_caption(const scene::Slide& pin) {
    return scene::teaches(pin) ? plain_text(course::rich_text(pin.caption)) : pin.caption;
}

class LessonStep {
public:
    struct Feedback {
        std::string text;
        bool good = false;
    };

    LessonStep(document::Document& document, Pictures& pictures, Player& player, Navigator& navigator, Redraw& redraw,
               std::minstd_rand& random)
        : document_(document),
          pictures_(pictures),
          player_(player),
          navigator_(navigator),
          redraw_(redraw),
          random_(random) {}

    /// Call it after anything that may have shown another step, and before the next undo step is made.
    void settle();
    /// Call it every frame, after the pictures have followed the document. `held`: more edits are on their way.
    void follow(bool held);

    /// The step as the lesson has it, with the question's numbers drawn.
    const scene::Slide& slide() const { return step_; }
    /// Changes whenever another step begins.
    u64 serial() const { return serial_; }
    const course::Passage& passage() const { return passage_; }
    /// Why the step's question cannot be asked; empty if it can.
    const std::string& problem() const { return problem_; }
    const Feedback& feedback() const { return feedback_; }

    void show(std::size_t pin);
    /// One click of a clicker: through the pins or, with none, through time. A presented exercise shows its solution.
    void walk(int direction, bool presenting);
    /// Whether the student has moved away from the step's own state, or changed the lesson's code.
    bool has_strayed() const;
    /// Goes back to the step's own state and code. True if that replaced the student's code.
    bool reset();

    const std::string& answer() const { return answer_; }
    void set_answer(std::string typed);
    void check_answer();
    void reveal_answer();
    void ask_anew();
    /// Whether the question's own run is under way.
    bool asking() const { return asked_.task() != nullptr; }

    /// Starts judging the code in the background, or stops that.
    void check_exercise();
    /// Null unless the code is being judged.
    const Task* judging() const { return judging_.get(); }
    /// Shows the solution, or goes back to the student's code.
    void toggle_solution();

private:
    const scene::Slide* step_pin() const;
    void pose_afresh(const scene::Slide& step);
    std::optional<course::FactSources> facts_on_screen() const;
    const course::FactSources* question_run() const;
    void follow_question();
    void follow_judging();

    document::Document& document_;
    Pictures& pictures_;
    Player& player_;
    Navigator& navigator_;
    Redraw& redraw_;
    std::minstd_rand& random_;

    scene::Slide step_;
    u64 identity_ = 0, serial_ = 0;
    course::Passage passage_;
    std::string problem_, answer_;
    bool unchecked_ = false;  ///< the answer was given before the question's run had ended
    Feedback feedback_;
    std::shared_ptr<const scene::Scene> judged_;  ///< the code that the feedback is about

    TaskQueue queue_{wake_window};
    /// A question has a run of its own, so that looking around does not change its answer.
    Latest<std::pair<std::shared_ptr<const scene::Scene>, scene::Slide>, course::FactSources> asked_;
    std::unique_ptr<Future<course::ExerciseResult>> judging_;
};

}  // namespace gridlens::ui
