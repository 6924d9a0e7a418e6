#include "app/document/document.h"

#include <algorithm>

#include "app/scene/fitting.h"
#include "app/scene/prose.h"
#include "app/scene_file/scene_file.h"

namespace gridlens::document {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_undo_steps = 1000, most_undo_bytes = std::size_t{256} << 20;

void stop_looking(scene::State& state) {
    state.selection = {};
    state.cursor = {};
    state.setup.launch = 0;
    state.view.thread_camera = state.view.memory_camera = std::nullopt;
}

bool same_work(scene::Deck a, scene::Deck b) {
    for (scene::Slide* slide : {&a.current, &b.current}) {
        stop_looking(slide->state);
        if (slide->beside) stop_looking(*slide->beside);
    }
    return a == b;
}

}  // namespace

Document::Document(scene::Scene scene, fs::path path) {
    open(std::move(scene), std::move(path));
    past_.clear();
}

void Document::open(scene::Scene scene, fs::path path, bool saved) {
    checkpoint();
    const scene::Deck deck = scene.deck;
    const auto stored =
        std::make_shared<Stored>(Stored{.deck = saved ? std::optional(deck) : std::nullopt,
                                        .text = scene.text,
                                        .code = scene.code,
                                        .code_path = scene_file::is_cuda_source(path) ? path : scene.source_path,
                                        .identity = ++serial_});
    stored->path = std::move(path);
    auto shown = std::ranges::find(deck.pins, deck.current);
    // A step is still that step when its sliders have moved, or its question has been posed.
    if (shown == deck.pins.end() && scene::teaches(deck.current)) {
        shown = std::ranges::find_if(deck.pins, [&](const scene::Slide& pin) {
            const scene::Teaching& words = deck.current.teaching;
            return pin.caption == deck.current.caption && pin.teaching.text == words.text &&
                   pin.teaching.question.has_value() == words.question.has_value() &&
                   pin.teaching.exercise == words.exercise;
        });
    }
    now_ = {std::make_shared<scene::Scene>(std::move(scene)),
            0,
            deck,
            shown == deck.pins.end() ? std::nullopt : std::optional<std::size_t>(shown - deck.pins.begin()),
            stored,
            std::make_shared<FileBytes>()};
    note_bytes(true, true);
    checkpoint();
}

void Document::change_scene(scene::Scene scene) {
    if (scene.code != now_.scene->code) now_.own_code.reset();
    now_.deck = fitted_deck(*now_.scene, scene, std::move(now_.deck));
    now_.scene = std::make_shared<scene::Scene>(std::move(scene));
}

void Document::revise(scene::Scene scene) {
    checkpoint();
    change_scene(std::move(scene));
    now_.setup = ++serial_;
    checkpoint();
}

void Document::edit(scene::Scene scene, bool same_step) {
    checkpoint();
    change_scene(std::move(scene));
    if (same_step) checkpoint_ = now_;
    ++revision_;
    checkpoint();
}

void Document::show_solution(std::string solution) {
    std::string own = now_.own_code.value_or(now_.scene->code);
    const scene::State shown = state();
    edit(scene::with_code(*now_.scene, std::move(solution)), false);
    state() = shown;  // an edit lets go of the time, which belongs to the step
    now_.own_code = std::move(own);
    checkpoint_ = now_;
}

void Document::hide_solution(bool same_step) {
    if (!now_.own_code) return;
    const scene::State shown = state();
    edit(scene::with_code(*now_.scene, *now_.own_code), same_step);
    state() = shown;
    now_.own_code.reset();
    checkpoint_ = now_;
}

void Document::adopt(scene::Scene proposal) {
    checkpoint();
    Stored& stored = *now_.stored;
    if (!path().empty() && !scene_file::is_cuda_source(path())) {
        now_.setup = ++serial_;
    } else if (stored.deck) {
        fit_slide(*now_.scene, stored.deck->current);
        stored.deck->current = fitted_deck(*now_.scene, proposal, *stored.deck).current;
    }
    change_scene(std::move(proposal));
    checkpoint_ = now_;
    ++revision_;
}

void Document::refresh() {
    checkpoint();
    checkpoint_.scene = now_.scene = std::make_shared<scene::Scene>(*now_.scene);
}

void Document::show_pin(std::size_t pin) {
    slide() = deck().pins.at(pin);
    now_.pin = pin;
}

void Document::start_at_pin(std::size_t pin) {
    show_pin(pin);
    checkpoint_ = now_;
}

void Document::leave_pins() {
    slide() = {.state = state(), .beside = slide().beside};
    scene::hide_answers(slide(), false);
    now_.pin.reset();
}

bool Document::walk(int direction) {
    if (direction > 0 && state().view.hidden) {
        scene::hide_answers(slide(), false);
        return true;
    }
    const i64 next = now_.pin ? static_cast<i64>(*now_.pin) + direction : 0;
    if (next < 0 || next >= std::ssize(deck().pins)) return false;
    show_pin(next);
    return true;
}

void Document::add_pin(std::string caption) {
    slide().caption = std::move(caption);
    slide().teaching = {};
    now_.pin = now_.pin ? *now_.pin + 1 : deck().pins.size();
    deck().pins.insert(deck().pins.begin() + static_cast<i64>(*now_.pin), slide());
}

void Document::update_pin() {
    if (!now_.pin) return;
    scene::Slide& pin = deck().pins[*now_.pin];
    pin = {slide().state, slide().beside, slide().caption, pin.teaching};
    if (pin.teaching.question) scene::hide_answers(pin, true);
}

void Document::remove_pin() {
    if (!now_.pin) return;
    deck().pins.erase(deck().pins.begin() + static_cast<i64>(*now_.pin));
    if (deck().pins.empty()) {
        now_.pin.reset();
        slide().caption.clear();
        slide().teaching = {};
    } else {
        show_pin(std::min(*now_.pin, deck().pins.size() - 1));
    }
}

void Document::move_pin(std::size_t from, std::size_t to) {
    std::vector<scene::Slide>& pins = deck().pins;
    if (from >= pins.size() || to >= pins.size()) return;
    const scene::Slide moved = pins[from];
    pins.erase(pins.begin() + static_cast<i64>(from));
    pins.insert(pins.begin() + static_cast<i64>(to), moved);
    if (now_.pin == from) {
        now_.pin = to;
    } else if (now_.pin) {
        if (*now_.pin > from) --*now_.pin;
        if (*now_.pin >= to) ++*now_.pin;
    }
}

void Document::checkpoint() {
    if (now_.scene) fit_slide(*now_.scene, slide());  // a click on a stale picture can name what is gone
    if (checkpoint_.scene && (checkpoint_.scene != now_.scene || !same_work(checkpoint_.deck, now_.deck))) {
        // Each step may hold a copy of the code.
        if (past_.size() >= most_undo_steps || past_.size() * now_.scene->code.size() > most_undo_bytes)
            past_.erase(past_.begin());
        past_.push_back(checkpoint_);
        future_.clear();
        ++revision_;
    }
    checkpoint_ = now_;
}

bool Document::travel(std::vector<Version>& from, std::vector<Version>& to) {
    checkpoint();
    if (from.empty()) return false;
    to.push_back(now_);
    checkpoint_ = now_ = from.back();
    from.pop_back();
    ++revision_;
    return true;
}

bool Document::undo() { return travel(past_, future_); }

bool Document::redo() { return travel(future_, past_); }

bool Document::modified() const {
    // Taking a lesson is looking around too.
    return has_unsaved_class() || (!scene::teaches(now_.deck.current) && !same_work(*now_.stored->deck, now_.deck));
}

bool Document::has_unsaved_class() const {
    return (now_.own_code ? *now_.own_code : now_.scene->code) != now_.stored->code || has_unsaved_setup();
}

bool Document::has_unsaved_setup() const {
    if (!now_.stored->deck || now_.setup != now_.stored->setup) return true;
    const scene::Deck& saved = *now_.stored->deck;
    const scene::Slide& current = now_.deck.current;
    const auto has_caption = [&](const scene::Slide& slide) { return slide.caption == current.caption; };
    const bool new_caption =
        !current.caption.empty() && !has_caption(saved.current) && std::ranges::none_of(saved.pins, has_caption);
    return saved.pins != now_.deck.pins || saved.presented != now_.deck.presented || new_caption;
}

}  // namespace gridlens::document
