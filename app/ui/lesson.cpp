#include "app/ui/lesson.h"

#include "app/course/question.h"
#include "app/native/tools.h"
#include "app/run/lessons.h"
#include "app/ui/player.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

/// The pin that the current slide is a step of.
const scene::Slide* step_pin(App& app) {
    const auto pin = app.document.pin();
    if (!pin || !scene::teaches(app.document.slide())) return nullptr;
    const scene::Slide& slide = app.document.deck().pins[*pin];
    return scene::teaches(slide) && slide.caption == app.document.slide().caption ? &slide : nullptr;
}

void pose_afresh(App& app, const scene::Slide& step) {
    // A question with few values to draw from would often come back the same.
    constexpr int most_draws = 8;
    scene::Slide slide;
    for (int draws = 0; draws < most_draws; ++draws) {
        slide = course::posed(step, static_cast<u32>(app.random()));
        if (slide.teaching != app.lesson.step.teaching) break;
    }
    app.main.reveal = app.main.reveal || slide != app.document.slide();
    app.document.slide() = std::move(slide);
}

void put_code(App& app, std::string code) {
    const scene::State state = app.state();
    app.document.edit(scene::with_code(app.scene(), std::move(code)), false);
    app.state() = state;  // an edit lets go of the time, which belongs to the step
}

void begin_step(App& app, scene::Slide step) {
    LessonPanel& panel = app.lesson;
    panel.step = std::move(step);
    panel.identity = app.document.identity();
    panel.passage = course::passage_of(panel.step, std::nullopt);
    panel.typed.clear();
    panel.unchecked = false;
    panel.feedback = {};
    panel.height = 0;
    panel.judging.reset();
    app.next_finding = 0;
    app.wake_in(0);
}

/// None while the picture is catching up, or shows what the mouse is merely passing over.
std::optional<course::FactSources> readings_on_screen(App& app) {
    const auto reading = [&](const Side& side, const scene::State& state) -> std::optional<course::FactSource> {
        const run::Frame& frame = side.live.frame();
        const bool current = frame.outcome && frame.outcome->scene == app.document.scene() &&
                             frame.outcome->setup == state.setup && frame.view.subject == state.view.subject;
        if (!current || !side.settled() || (side.pointed && frame.selection != state.selection)) return std::nullopt;
        return course::FactSource{frame, side.exhibit.shown() != nullptr ? side.exhibit.shown()->diagram : nullptr};
    };
    const scene::Slide& slide = app.document.slide();
    const auto main = reading(app.main, slide.state);
    const auto beside = slide.beside ? reading(app.beside, *slide.beside) : std::nullopt;
    if (!main || (slide.beside && !beside)) return std::nullopt;
    return course::FactSources{*main, beside};
}

/// Null until the question's run has ended well.
const course::FactSources* question_run(App& app) {
    const LessonPanel& panel = app.lesson;
    return panel.asked.has({app.document.scene(), panel.step}) ? panel.asked.answer()->value.get() : nullptr;
}

void follow_question(App& app) {
    LessonPanel& panel = app.lesson;
    if (typing(app)) return;
    const std::pair key(app.document.scene(), panel.step);
    panel.asked.want(key, panel.worker, [key](Control& control) {
        auto readings = std::make_shared<course::FactSources>(
            course::SlideRunner(native::tools()).show(key.first, key.second, control));
        course::add_question_names(*key.second.teaching.question, *readings);
        return readings;
    });
    if (!panel.asked.has(key)) return;
    panel.problem = panel.asked.answer()->error;
    if (panel.unchecked) check_answer(app);
    scene::Slide slide = panel.step;
    slide.state.view.hidden = app.state().view.hidden;
    if (const course::FactSources* run = question_run(app)) panel.passage = course::passage_of(slide, *run);
}

void follow_judging(App& app) {
    LessonPanel& panel = app.lesson;
    if (panel.judged != app.document.scene()) {
        panel.judging.reset();
        panel.feedback = {};
    }
    if (!panel.judging) return;
    if (!panel.judging->wait({})) return app.wake_in(0.1);
    const auto task = std::move(panel.judging);
    const auto judgement = std::static_pointer_cast<const course::ExerciseResult>(task->value());
    if (!judgement) {
        panel.feedback = {"It cannot be judged: " + task->error()};
        return;
    }
    panel.feedback = {(judgement->passed ? "Right. " : "") + judgement->text, judgement->passed};
    if (!judgement->failure) return;
    app.state() = *judgement->failure;
    app.main.reveal = true;
    app.wake_in(0);
}

}  // namespace

void show_step(App& app, std::size_t pin) {
    stop_playing(app);
    app.document.show_pin(pin);
}

void start_lesson(App& app, bool built_in) {
    const std::vector<scene::Slide>& pins = app.document.deck().pins;
    const bool has_state =
        !built_in && app.scene().deck.current != scene::Slide{.state = scene::initial_state(app.scene())};
    if (!has_state && !pins.empty() && scene::teaches(pins[0])) app.document.start_at_pin(0);
}

void settle_step(App& app) {
    LessonPanel& panel = app.lesson;
    scene::Slide& slide = app.document.slide();
    const scene::Slide* pin = step_pin(app);
    scene::Slide step;
    std::string problem;
    try {
        const auto& question = slide.teaching.question;
        if (question && (!course::is_posed(*question) || (pin != nullptr && *pin == slide))) pose_afresh(app, slide);
        if (scene::teaches(slide)) step = pin != nullptr ? *pin : slide;
        step.teaching = slide.teaching;
        step = course::posed(std::move(step), 0);
    } catch (const Error& error) {
        step = slide;
        problem = error.what();
    }
    if (step.teaching != panel.step.teaching || step.caption != panel.step.caption ||
        panel.identity != app.document.identity()) {
        panel.problem = problem;
        begin_step(app, std::move(step));
    } else {
        panel.step = std::move(step);
    }
    // The other steps speak of the lesson's code, so the solution stays with its exercise.
    const auto& exercise = app.document.slide().teaching.exercise;
    if (!exercise || exercise->solution != app.scene().code) app.document.hide_solution(true);
}

void follow_lesson(App& app) {
    LessonPanel& panel = app.lesson;
    const auto& question = panel.step.teaching.question;
    if (question && course::is_posed(*question)) return follow_question(app);
    panel.asked.want_nothing();
    if (question || !scene::teaches(panel.step)) return;
    if (panel.step.teaching.exercise) follow_judging(app);
    const auto readings = readings_on_screen(app);
    if (readings) panel.passage = course::passage_of(panel.step, readings);
    if (readings && panel.step.teaching.exercise && panel.feedback.good)
        panel.passage.working = course::rich_text(panel.step.teaching.exercise->working, &*readings);
}

bool has_strayed(App& app) {
    scene::Slide slide = app.document.slide();
    const scene::Slide& step = app.lesson.step;
    if (step.teaching.question) {
        slide.state.view = step.state.view;
        if (slide.beside && step.beside) slide.beside->view = step.beside->view;
    }
    return slide != step || app.document.has_unsaved_code();
}

void reset_step(App& app) {
    const bool revealed = app.lesson.step.teaching.question && !app.state().view.hidden;
    app.document.hide_solution();
    const bool edited = app.document.has_unsaved_code();
    if (edited) put_code(app, app.document.saved_code());
    if (edited) app.tell("The lesson's code is back. Ctrl+Z brings back yours.");
    stop_playing(app);
    app.document.slide() = app.lesson.step;
    if (revealed) reveal_answer(app);
}

void reveal_answer(App& app) {
    if (app.state().view.hidden) app.document.walk(1);
}

void check_answer(App& app) {
    LessonPanel& panel = app.lesson;
    const course::FactSources* run = question_run(app);
    panel.unchecked = run == nullptr;
    if (panel.unchecked) return;
    try {
        const bool right = course::is_right(panel.typed, run->names.at("answer"));
        panel.feedback = {right ? "Right." : "Not quite. Try again, or see the working.", right};
        if (right) reveal_answer(app);
    } catch (const BadInput& error) {
        panel.feedback = {error.what()};
    }
}

void ask_anew(App& app) {
    if (const scene::Slide* pin = step_pin(app)) pose_afresh(app, *pin);
    app.lesson.typed.clear();
    app.lesson.feedback = {};
}

void check_exercise(App& app) {
    LessonPanel& panel = app.lesson;
    if (std::exchange(panel.judging, nullptr) || !panel.step.teaching.exercise) return;
    panel.feedback = {};
    panel.judged = app.document.scene();
    panel.judging = std::make_unique<Task>(panel.worker, [scene = panel.judged, step = panel.step](Control& control) {
        return std::make_shared<course::ExerciseResult>(course::judge(scene, step, native::tools(), control));
    });
    app.wake_in(0);
}

void toggle_solution(App& app) {
    const auto& exercise = app.lesson.step.teaching.exercise;
    if (!exercise) return;
    app.document.shows_solution() ? app.document.hide_solution() : app.document.show_solution(exercise->solution);
}

std::optional<std::size_t> lesson_number(const App& app) {
    const std::vector<run::Lesson>& all = run::lessons();
    const auto open = std::ranges::find(all, app.scene().text, &run::Lesson::text);
    return open == all.end() ? std::nullopt : std::optional<std::size_t>(open - all.begin());
}

}  // namespace gridlens::ui
