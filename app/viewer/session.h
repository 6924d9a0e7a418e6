// One scene of a page while it is open: its state, the pictures that follow that, and the step of its lesson.
#pragma once

#include "app/course/passage.h"
#include "app/explore/navigator.h"
#include "app/explore/player.h"
#include "app/viewer/address.h"
#include "app/viewer/page_engine.h"

namespace gridlens::viewer {

/// The viewer runs without threads, so each function returns when its runs have ended.
class Session final : public explore::Host {
public:
    /// A lesson opens at its first step. `seed` decides the numbers of questions, and the shuffles.
    Session(scene::Scene scene, const run::Tools& tools, const ProgressListener& listener, u32 seed);

    /// The scene with the solution as its code, while that is shown.
    const std::shared_ptr<const scene::Scene>& scene() const override { return shown_scene_; }
    scene::State& state() override { return slide.state; }
    void tell(std::string text) override { notice = std::move(text); }
    double now() const override { return time; }
    void wake_in(double seconds) override { wake = std::min(wake.value_or(seconds), seconds); }

    /// Brings both pictures up to date with the slide, and carries out the moves that were asked for.
    void follow();
    /// Null before the first good run.
    const run::Outcome* outcome() const { return main.outcome(); }

    /// The step, its numbers, and whatever the student has changed.
    Address address() const;
    /// Throws BadInput, and stays where the address's step or the scene begins, if the address does not fit the scene.
    void go_to(Address address);

    const std::vector<scene::Slide>& pins() const { return scene_->deck.pins; }
    std::optional<std::size_t> pin() const { return pin_; }
    /// The shown step as the lesson has it, with its question's numbers drawn.
    const scene::Slide& step() const { return step_; }
    void show_pin(std::size_t pin);
    /// The picture stays, without the step's words.
    void leave_pins();
    /// Goes to the next or the previous step. Going forward first reveals what is hidden.
    void walk(int direction);
    bool has_strayed() const;
    void reset();

    /// The step's words, with the numbers of the run on the screen or of the question's own run. Call follow() first.
    /// Throws an Error where the question cannot be asked.
    course::Passage passage();
    /// Throws BadInput unless `typed` is a number or a sum. A right answer reveals the working.
    void check_answer(const std::string& typed);
    /// Whether the last answer to these numbers was right; none before the first.
    std::optional<bool> answered() const { return answered_; }
    /// Changes whenever another question is posed.
    u32 seed() const { return seed_; }
    void ask_anew();

    bool shows_solution() const { return shown_scene_ != scene_; }
    /// Does nothing unless the step is an exercise whose solution the page carries.
    void show_solution(bool shown);

private:
    void pose(u32 seed);
    const course::FactSources& question_run();

    std::shared_ptr<const scene::Scene> scene_, shown_scene_;
    std::minstd_rand random_;
    run::RunService service_;
    run::Runner question_runner_;  ///< looking around must not change a question's answer, so it has a run of its own
    std::optional<course::FactSources> question_run_;
    std::optional<course::Passage> passage_;  ///< the last that was read off the screen
    std::optional<std::size_t> pin_;
    scene::Slide step_;
    u32 seed_ = 0;
    std::optional<bool> answered_;

public:
    scene::Slide slide;
    explore::LiveView main{service_, {}}, beside{service_, {}};
    explore::Navigator navigator{*this, main};
    explore::Player player{*this, main, random_};

    // What explore::Host is told, and tells, during one request.
    double time = 0;
    std::string notice;
    std::optional<double> wake;
};

}  // namespace gridlens::viewer
