#include "app/viewer/session.h"

#include "app/course/exercise.h"
#include "app/course/question.h"

namespace gridlens::viewer {

constexpr u32 largest_seed = 9999;

Session::Session(scene::Scene scene, const run::Tools& tools, const ProgressListener& listener, u32 seed)
    : scene_(std::make_shared<const scene::Scene>(std::move(scene))),
      shown_scene_(scene_),
      random_(seed),
      service_(
          [&tools, listener] { return std::make_unique<run::Runner>(tools, std::make_unique<PageEngine>(listener)); },
          {}, {}),
      question_runner_(tools, std::make_unique<PageEngine>(listener)) {
    random_.discard(1);  // the first number grows with the seed
    std::ranges::any_of(pins(), scene::teaches) ? show_pin(0) : ask_anew();
}

void Session::follow() {
    do {
        main.live.follow(shown_scene_, slide.state, main.pointed);
        if (std::string refusal = main.live.take_notice(); !refusal.empty()) {
            player.pause();
            tell(std::move(refusal));
        }
    } while (main.live.moving());
    slide.beside ? beside.live.follow(shown_scene_, *slide.beside, beside.pointed) : beside.live.forget();
    for (explore::LiveView* view : {&main, &beside}) {
        // A page's stopwatch runs nothing. It refuses with the true reason, where the view would otherwise offer to
        // measure.
        view->diagram.allow_timing(shown_scene_);
        view->diagram.follow(view->frame());
    }
}

Address Session::address() const {
    Address address;
    if (!pins().empty()) address.emplace_back("step", std::to_string(pin_ ? *pin_ + 1 : 0));
    if (step_.teaching.question) address.emplace_back("numbers", std::to_string(seed_));
    if (shows_solution()) address.emplace_back("solution", "1");
    const scene::Slide& opening = pin_ || step_.teaching.question ? step_ : scene_->deck.current;
    if (slide.state != opening.state || slide.beside != opening.beside) add_states(address, slide, *scene_);
    return address;
}

void Session::go_to(Address address) {
    if (const auto step = take_number(address, "step", 0, static_cast<u32>(pins().size()))) {
        pin_ = *step > 0 ? std::optional<std::size_t>(*step - 1) : std::nullopt;
        ask_anew();
    }
    if (const auto seed = take_number(address, "numbers", 1, largest_seed)) pose(*seed);
    show_solution(take_number(address, "solution", 0, 1) == 1U);
    if (!address.empty()) read_states(address, slide, *scene_);
}

void Session::pose(u32 seed) {
    const scene::Slide& written = pin_ ? pins()[*pin_] : scene_->deck.current;
    seed_ = seed;
    try {
        step_ = course::posed(written, seed);
    } catch (const Error&) {
        step_ = written;  // passage() says why
    }
    if (!pin_ && !pins().empty()) step_ = {step_.state, step_.beside, scene::teaches(step_) ? "" : step_.caption};
    question_run_.reset();
    passage_.reset();
    answered_.reset();
    navigator.visited_finding.reset();
    reset();
}

void Session::ask_anew() {
    // A question with few values to draw from would often come back the same.
    constexpr int most_draws = 8;
    const scene::Teaching before = step_.teaching;
    for (int draws = 0; draws < most_draws; ++draws) {
        pose(static_cast<u32>(random_() % largest_seed) + 1);
        if (!step_.teaching.question || step_.teaching != before) break;
    }
}

void Session::show_pin(std::size_t pin) {
    pin_ = pin;
    ask_anew();
}

void Session::leave_pins() {
    show_solution(false);
    slide = {slide.state, slide.beside};
    scene::hide_answers(slide, false);
    step_ = slide;
    pin_.reset();
    answered_.reset();
}

void Session::walk(int direction) {
    if (direction > 0 && slide.state.view.hidden) return scene::hide_answers(slide, false);
    const i64 next = pin_ ? static_cast<i64>(*pin_) + direction : 0;
    if (next >= 0 && next < std::ssize(pins())) show_pin(static_cast<std::size_t>(next));
}

bool Session::has_strayed() const {
    scene::Slide now = slide;
    scene::hide_answers(now, step_.state.view.hidden);
    return now != step_ || shows_solution();
}

void Session::reset() {
    player.stop();
    shown_scene_ = scene_;
    slide = step_;
    main.pointed.reset();
    beside.pointed.reset();
    if (answered_ == true) scene::hide_answers(slide, false);
    if (step_.teaching.question) main.reveal();
}

const course::FactSources& Session::question_run() {
    if (!question_run_) {
        Control control;
        const scene::Slide asked = course::posed(step_, seed_);
        course::FactSources facts = course::SlideRunner(question_runner_).show(scene_, asked, control);
        course::add_question_names(*asked.teaching.question, facts);
        question_run_ = std::move(facts);
    }
    return *question_run_;
}

course::Passage Session::passage() {
    scene::Slide said = step_;
    said.state.view.hidden = slide.state.view.hidden;
    if (step_.teaching.question) return course::passage_of(said, question_run());
    const auto failed = [](const explore::LiveView& view) {
        return view.outcome() == nullptr || !view.live.error().empty();
    };
    if (!scene::teaches(said) || failed(main) || (slide.beside && failed(beside)))
        return course::passage_of(said, std::nullopt);
    // The words are about what is selected, so they stay while the pointer passes over other cells.
    if ((main.pointed || beside.pointed) && passage_) return *passage_;
    course::FactSources facts = {{main.frame(), main.shown_diagram()}};
    if (slide.beside) facts.beside = {beside.frame(), beside.shown_diagram()};
    return passage_.emplace(course::passage_of(said, std::move(facts)));
}

void Session::check_answer(const std::string& typed) {
    answered_.reset();
    answered_ = course::is_right(typed, question_run().names.at("answer"));
    if (*answered_) scene::hide_answers(slide, false);
}

void Session::show_solution(bool shown) {
    const auto& exercise = step_.teaching.exercise;
    shown_scene_ = shown && exercise && !exercise->solution.empty() ? course::solved(*scene_, *exercise) : scene_;
}

}  // namespace gridlens::viewer
