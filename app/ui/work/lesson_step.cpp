#include "app/ui/work/lesson_step.h"

#include "app/course/question.h"
#include "app/native/tools.h"
#include "app/run/lessons.h"

namespace gridlens::ui {

std::optional<std::size_t> lesson_number(const scene::Scene& scene) {
    const std::vector<run::Lesson>& all = run::lessons();
    const auto open = std::ranges::find(all, scene.text, &run::Lesson::text);
    return open == all.end() ? std::nullopt : std::optional<std::size_t>(open - all.begin());
}

/// The pin that the current slide is a step of.
const scene::Slide* LessonStep::step_pin() const {
    const auto pin = document_.pin();
    if (!pin || !scene::teaches(document_.slide())) return nullptr;
    const scene::Slide& slide = document_.deck().pins[*pin];
    return scene::teaches(slide) && slide.caption == document_.slide().caption ? &slide : nullptr;
}

void LessonStep::pose_afresh(const scene::Slide& step) {
    // A question with few values to draw from would often come back the same.
    constexpr int most_draws = 8;
    scene::Slide slide;
    for (int draws = 0; draws < most_draws; ++draws) {
        slide = course::posed(step, static_cast<u32>(random_()));
        if (slide.teaching != step_.teaching) break;
    }
    if (slide != document_.slide()) pictures_.main.reveal();
    document_.slide() = std::move(slide);
}

void LessonStep::settle() {
    scene::Slide& slide = document_.slide();
    const scene::Slide* pin = step_pin();
    scene::Slide step;
    std::string problem;
    try {
        const auto& question = slide.teaching.question;
        if (question && (!course::is_posed(*question) || (pin != nullptr && *pin == slide))) pose_afresh(slide);
        if (scene::teaches(slide)) step = pin != nullptr ? *pin : slide;
        step.teaching = slide.teaching;
        step = course::posed(std::move(step), 0);
    } catch (const Error& error) {
        step = slide;
        problem = error.what();
    }
    if (step.teaching != step_.teaching || step.caption != step_.caption || identity_ != document_.identity()) {
        ++serial_;
        identity_ = document_.identity();
        problem_ = problem;
        passage_ = course::passage_of(step, std::nullopt);
        answer_.clear();
        unchecked_ = false;
        feedback_ = {};
        judging_.reset();
        navigator_.visited_finding.reset();
        redraw_.now();
    }
    step_ = std::move(step);
    // The other steps speak of the lesson's code, so the solution stays with its exercise.
    const auto& exercise = document_.slide().teaching.exercise;
    if (!exercise || exercise->solution != document_.scene()->code) document_.hide_solution(true);
}

/// None while the picture is catching up, or shows what the mouse is merely passing over.
std::optional<course::FactSources> LessonStep::facts_on_screen() const {
    const auto source = [&](const LiveView& view, const scene::State& state) -> std::optional<views::ShownDiagram> {
        const run::Frame& frame = view.frame();
        const bool current = frame.outcome && frame.outcome->scene == document_.scene() &&
                             frame.outcome->setup == state.setup && frame.view.kind == state.view.kind;
        if (!current || !view.settled() || (view.pointed && frame.selection != state.selection)) return std::nullopt;
        return views::ShownDiagram{frame, view.shown_diagram()};
    };
    const scene::Slide& slide = document_.slide();
    const auto main = source(pictures_.main, slide.state);
    const auto beside = slide.beside ? source(pictures_.beside, *slide.beside) : std::nullopt;
    if (!main || (slide.beside && !beside)) return std::nullopt;
    return course::FactSources{*main, beside};
}

/// Null until the question's run has ended well.
const course::FactSources* LessonStep::question_run() const {
    return asked_.has({document_.scene(), step_}) ? asked_.answer()->value.get() : nullptr;
}

void LessonStep::follow_question() {
    const std::pair key(document_.scene(), step_);
    asked_.want(key, queue_, [key](Control& control) {
        run::Runner runner(native::tools());
        auto facts =
            std::make_shared<course::FactSources>(course::SlideRunner(runner).show(key.first, key.second, control));
        course::add_question_names(*key.second.teaching.question, *facts);
        return facts;
    });
    if (!asked_.has(key)) return;
    problem_ = asked_.answer()->error;
    if (unchecked_) check_answer();
    scene::Slide slide = step_;
    slide.state.view.hidden = document_.state().view.hidden;
    if (const course::FactSources* run = question_run()) passage_ = course::passage_of(slide, *run);
}

void LessonStep::follow_judging() {
    if (judged_ != document_.scene()) {
        judging_.reset();
        feedback_ = {};
    }
    if (!judging_) return;
    if (!judging_->wait({})) return redraw_.in(0.1);
    const auto task = std::move(judging_);
    const auto result = task->value();
    feedback_ = result ? Feedback{(result->passed ? "Right. " : "") + result->text, result->passed}
                       : Feedback{"It cannot be judged: " + task->error()};
    if (!result || !result->failure) return;
    document_.state() = *result->failure;
    pictures_.main.reveal();
    redraw_.now();
}

void LessonStep::follow(bool held) {
    const auto& question = step_.teaching.question;
    if (question && course::is_posed(*question)) {
        if (!held) follow_question();
        return;
    }
    asked_.want_nothing();
    if (question || !scene::teaches(step_)) return;
    if (step_.teaching.exercise) follow_judging();
    const auto facts = facts_on_screen();
    if (!facts) return;
    passage_ = course::passage_of(step_, facts);
    if (step_.teaching.exercise && feedback_.good)
        passage_.working = course::rich_text(step_.teaching.exercise->working, &*facts);
}

void LessonStep::show(std::size_t pin) {
    player_.stop();
    document_.show_pin(pin);
}

void LessonStep::walk(int direction, bool presenting) {
    const bool hidden = document_.state().view.hidden;
    if (document_.deck().pins.empty() && !hidden) return player_.step(direction);
    player_.stop();
    const bool to_solve = step_.teaching.exercise && !hidden && !document_.has_unsaved_code();
    if (presenting && direction > 0 && to_solve && !document_.shows_solution()) return toggle_solution();
    navigator_.visited_finding.reset();
    document_.walk(direction);
}

bool LessonStep::has_strayed() const {
    scene::Slide slide = document_.slide();
    if (step_.teaching.question) {
        slide.state.view = step_.state.view;
        if (slide.beside && step_.beside) slide.beside->view = step_.beside->view;
    }
    return slide != step_ || document_.has_unsaved_code();
}

bool LessonStep::reset() {
    const bool revealed = step_.teaching.question && !document_.state().view.hidden;
    document_.hide_solution();
    const bool edited = document_.has_unsaved_code();
    if (edited) document_.edit(scene::with_code(*document_.scene(), document_.saved_code()), false);
    player_.stop();
    document_.slide() = step_;
    if (revealed) reveal_answer();
    return edited;
}

void LessonStep::set_answer(std::string typed) {
    if (typed != answer_) feedback_ = {};
    answer_ = std::move(typed);
}

void LessonStep::check_answer() {
    const course::FactSources* run = question_run();
    unchecked_ = run == nullptr;
    if (unchecked_) return;
    try {
        const bool right = course::is_right(answer_, run->names.at("answer"));
        feedback_ = {right ? "Right." : "Not quite. Try again, or see the working.", right};
        if (right) reveal_answer();
    } catch (const BadInput& error) {
        feedback_ = {error.what()};
    }
}

void LessonStep::reveal_answer() {
    if (document_.state().view.hidden) document_.walk(1);
}

void LessonStep::ask_anew() {
    if (const scene::Slide* pin = step_pin()) pose_afresh(*pin);
    answer_.clear();
    feedback_ = {};
}

void LessonStep::check_exercise() {
    if (std::exchange(judging_, nullptr) || !step_.teaching.exercise) return;
    feedback_ = {};
    judged_ = document_.scene();
    judging_ =
        std::make_unique<Future<course::ExerciseResult>>(queue_, [scene = judged_, step = step_](Control& control) {
            return std::make_shared<course::ExerciseResult>(course::judge(scene, step, native::tools(), control));
        });
    redraw_.now();
}

void LessonStep::toggle_solution() {
    if (const auto& exercise = step_.teaching.exercise)
        document_.shows_solution() ? document_.hide_solution() : document_.show_solution(exercise->solution);
}

}  // namespace gridlens::ui
