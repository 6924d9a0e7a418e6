#include "app/document/document.h"

#include <algorithm>
#include <utility>

#include "app/scene/fitting.h"
#include "app/scene/prose.h"
#include "app/scene_file/scene_file.h"
#include "gpu/base/error.h"
#include "gpu/capture/format/file.h"
#include "gpu/platform/edited_bytes.h"
#include "gpu/platform/file_pieces.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"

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

/// A file that is gone has not changed: some editors move it away for a moment as they save.
bool differs_from(const fs::path& file, const std::string& text) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) && decode_text(read_file(file)) != text;
}

BadInput changed_outside(const fs::path& file) {
    return BadInput{file.string() + " has been changed by another program. Save under another name to keep both."};
}

/// Empty for a file that is gone.
std::string bytes_in(const fs::path& file) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) ? read_file(file) : "";
}

/// Whether the scene has what the part has besides its code.
bool has_surroundings(const scene::Scene& scene, const scene_file::Part& part) {
    return scene.headers == part.headers && scene.part == part.place &&
           (scene.capture() || scene.source_name == part.name);
}

/// The scene of unsaved work, naming its source file and finding its headers as it did before.
scene::Scene scene_at_origin(const scene::Scene& whole, const Origin& origin) {
    if (origin.scene_text.empty()) return whole;
    try {
        return scene::with_code(scene_file::parse(origin.scene_text, origin.path.string(), origin.path.parent_path()),
                                whole.code);
    } catch (const BadInput&) {
        return whole;  // the source file is gone
    }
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
    stored->part = scene.part.number;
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
    now_ = {.scene = std::make_shared<scene::Scene>(std::move(scene)), .deck = deck, .stored = stored};
    if (shown != deck.pins.end()) now_.pin = shown - deck.pins.begin();
    now_.loaded = std::make_shared<FileBytes>();
    note_bytes(true, true);
    checkpoint();
}

void Document::change_scene(scene::Scene scene) {
    if (scene.code != now_.scene->code) now_.own_code.reset();
    now_.deck = fitted_deck(*now_.scene, scene, std::move(now_.deck));
    now_.scene = std::make_shared<scene::Scene>(std::move(scene));
}

void Document::revise(scene::Scene scene, std::optional<scene::Colouring> colouring) {
    checkpoint();
    if (colouring) state().view.colouring = *colouring;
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

void Document::show_solution(const std::string& solution) {
    std::string own = now_.own_code.value_or(now_.scene->code);
    const scene::State shown = state();
    edit(scene::with_code(*now_.scene, solution), false);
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

void Document::reload_images() {
    checkpoint();
    checkpoint_.scene = now_.scene = std::make_shared<scene::Scene>(scene_file::with_present_images(*now_.scene));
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
    if (!deck().pins.empty()) return show_pin(std::min(*now_.pin, deck().pins.size() - 1));
    now_.pin.reset();
    slide().caption.clear();
    slide().teaching = {};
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

bool Document::scene_file_changed() const {
    return !scene_file::is_cuda_source(path()) && differs_from(path(), now_.stored->text);
}

/// None unless the code is from a notebook or a Python file that is still there.
std::optional<scene_file::Part> Document::part_in_file() const {
    if (std::error_code ignored; !scene_file::has_parts(code_path()) || !fs::is_regular_file(code_path(), ignored))
        return std::nullopt;
    const std::vector<scene_file::Part> parts = scene_file::parts_in(code_path());
    const Stored& stored = *now_.stored;
    if (stored.part - 1 < parts.size() && parts[stored.part - 1].code == stored.code) return parts[stored.part - 1];
    // Its number changes when a part is added or removed above it.
    const auto moved = std::ranges::find(parts, stored.code, &scene_file::Part::code);
    return moved != parts.end() ? *moved : part_numbered(parts, stored.part);
}

bool Document::code_file_differs(const std::string& code) const {
    const std::optional<scene_file::Part> part = part_in_file();
    return part ? part->code != code : differs_from(code_path(), code);
}

void Document::note_bytes(bool of_scene, bool of_code) {
    FileBytes &last = now_.stored->bytes, loaded = *now_.loaded;
    if (of_scene && !scene_file::is_cuda_source(path())) loaded.scene = last.scene = bytes_in(path());
    if (of_code)
        loaded.code = last.code = scene_file::has_parts(code_path()) ? now_.stored->code : bytes_in(code_path());
    now_.loaded = std::make_shared<FileBytes>(std::move(loaded));
}

bool Document::has_unknown_encoding() const { return is_unknown_encoding(now_.loaded->code); }

/// The edits go into the file as it is now, as its Python code and its outputs may have changed since it was opened.
void Document::save_part() {
    const std::string name = code_path().filename(), old = read_file(code_path(), most_text_bytes);
    const u32 number = part_in_file().value_or(scene_file::Part{.place = {now_.stored->part}}).place.number;
    const std::string text =
        scene_file::with_part_edited(decode_source(old, name), code_path(), number, now_.scene->code);
    write_file(code_path(), edited_bytes(old, text, name));
    reload_part(part_numbered(scene_file::parts_of(text, name, code_path().parent_path()), number));
}

/// Unsaved edits stay, unless the part's code has changed.
void Document::reload_part(const scene_file::Part& part) {
    Stored& stored = *now_.stored;
    scene::Scene scene = with_part(*now_.scene, part);
    if (std::exchange(stored.code, part.code) == part.code) scene = with_code(scene, now_.scene->code);
    stored.part = part.place.number;
    if (const bool same_code = scene.code == now_.scene->code; !same_code || !has_surroundings(*now_.scene, part))
        edit(std::move(scene), same_code);
    note_bytes(false, true);
    checkpoint_ = now_;
}

void Document::save_code(const fs::path& file) {
    const bool own = is_same_file(file, code_path());
    if (own && !has_unsaved_code()) return;
    if (own && code_file_changed()) throw changed_outside(file);
    if (own && scene_file::has_parts(code_path())) return save_part();
    if (scene_file::has_parts(file)) {
        throw BadInput(
            "Gridlens writes code only into the notebook or the Python file that it came from. Save it as a .cu or a "
            ".toml file.");
    }
    std::string bytes = edited_bytes(now_.loaded->code, now_.scene->code, file.filename().string());
    write_file(file, bytes);
    now_.stored->bytes.code = std::move(bytes);
    now_.stored->code = now_.scene->code;
    now_.stored->code_path = file;
}

void Document::save(const fs::path& path) {
    const fs::path file = fs::absolute(path);
    hide_solution();
    const scene::Scene& scene = *now_.scene;
    Stored& stored = *now_.stored;
    if (extension_of(file) == scene_file::capture_extension) {
        const std::shared_ptr<const capture::Capture> run = scene.capture();
        if (!run)
            throw BadInput("A capture file holds the run of a whole program, and there is none. Press F6 to run it.");
        // The file is a copy: the code and the pins are still to be saved.
        write_pieces(file, [&run](const PieceSink& sink) { capture::write_capture(*run, sink); });
        return;
    }
    // Another program may have given the same text another encoding, or other line ends.
    const auto recoded = [](const std::string& now, const std::string& last) {
        return now != last && decode_text(now) == decode_text(last);
    };
    note_bytes(recoded(bytes_in(stored.path), stored.bytes.scene), recoded(bytes_in(code_path()), stored.bytes.code));
    const bool own = is_same_file(file, stored.path);
    if (scene_file::is_cuda_source(file)) {
        save_code(file);
        // The rest is in no file now, so pins and a changed setup count as unsaved.
        stored.deck = {.current = {.state = now_.deck.current.state}};
        stored.setup = 0;
    } else {
        if (own && scene_file_changed()) throw changed_outside(file);
        // Under a new name, the code goes into the scene file where its own has changed: that keeps both.
        const fs::path source = scene.launch_list->named_source(scene);
        const bool names_code =
            is_same_file(source, stored.code_path) && is_same_file(file.parent_path() / scene.source_name, source);
        const bool apart = names_code && (own || !code_file_changed());
        if (apart) save_code(source);
        const bool carry = !apart && !source.empty();
        std::string text = scene_file::text(scene, now_.deck, carry ? fs::path() : file.parent_path());
        std::string bytes = edited_bytes(now_.loaded->scene, text, file.filename().string());
        write_file(file, bytes);
        stored.bytes.scene = std::move(bytes);
        if (!apart) stored.code_path.clear();
        stored.deck = now_.deck;
        stored.text = std::move(text);
        stored.code = scene.code;
        stored.setup = now_.setup;
    }
    stored.path = file;
    ++revision_;
    checkpoint();
}

UnsavedWork Document::unsaved_work() const {
    const scene::Scene scene = now_.own_code ? scene::with_code(*now_.scene, *now_.own_code) : *now_.scene;
    UnsavedWork work = {scene_file::text(scene, now_.deck)};
    // A copy that leaves something out must not replace the scene file that has it all.
    const bool is_whole = scene.launch_list->embeds_whole();
    if (!is_whole && !scene_file::is_cuda_source(path())) return work;
    work.origin = {
        .path = path(),
        .code_path = code_path(),
        .scene_text = !is_whole || path().empty() ? "" : scene_file::text(scene, now_.deck, path().parent_path()),
        .stored = now_.stored->bytes,
        .loaded = *now_.loaded,
        .proposed = scene.proposed,
        .stated = scene.stated,
        .part = scene_file::has_parts(code_path()) ? now_.stored->part : 0};
    return work;
}

void Document::restore(const UnsavedWork& work) {
    const Origin origin = work.origin.value_or(Origin());
    // Work that has no title goes by its file's name, and the recovery file's is a number.
    scene::Scene scene = scene_at_origin(scene_file::parse(work.scene_text, "Untitled", {}), origin);
    scene.proposed = origin.proposed;
    scene.stated = origin.stated;
    scene.part.number = origin.part;
    if (scene_file::is_cuda_source(origin.path)) {
        scene.folder = origin.path.parent_path();
        if (scene.source_path.empty()) scene.source_name = origin.path.filename().string();
        if (scene::awaits_proposal(scene)) scene.title = scene.source_name;
    }
    const bool own_setup =
        (!scene.proposed || !scene.stated.empty()) && scene.launch_list->no_setup_because(scene).empty();
    open(std::move(scene), origin.path, false);
    Stored& stored = *now_.stored;
    stored.code_path = origin.code_path;
    stored.bytes = origin.stored;
    if (!origin.path.empty()) stored.text = decode_text(origin.stored.scene);
    if (!origin.code_path.empty()) stored.code = decode_text(origin.stored.code);
    now_.loaded = std::make_shared<FileBytes>(origin.loaded);
    if (own_setup) now_.setup = ++serial_;
    checkpoint_ = now_;
}

Document::Outside Document::outside_change() const {
    const bool scene_changed = scene_file_changed(), code_changed = code_file_changed();
    const bool loses_code = code_path().empty() ? scene_changed : code_changed && code_file_differs(now_.scene->code);
    if ((loses_code && has_unsaved_code()) || (scene_changed && has_unsaved_setup())) return Outside::Conflicting;
    const std::optional<scene_file::Part> part = part_in_file();
    return scene_changed || code_changed || (part && !has_surroundings(*now_.scene, *part)) ? Outside::Changed
                                                                                            : Outside::Unchanged;
}

void Document::reload() {
    Stored& stored = *now_.stored;
    if (const std::optional<scene_file::Part> part = part_in_file()) return reload_part(*part);
    if (!scene_file_changed()) {
        if (!code_file_changed()) return;
        stored.code = read_text_file(stored.code_path);
        edit(scene::with_code(*now_.scene, stored.code), stored.code == now_.scene->code);
        note_bytes(false, true);
        checkpoint_ = now_;
        return;
    }
    scene::Scene loaded = scene_file::load(stored.path);
    const bool same_code = is_same_file(loaded.source_path, stored.code_path) && loaded.code == stored.code;
    const scene::Deck theirs = loaded.deck;
    // What is on the screen stays, unless the file now asks for a state of its own.
    const bool same_state = theirs.current == scene::Slide{.state = scene::initial_state(loaded)} ||
                            (stored.deck && fitted_deck(*now_.scene, loaded, *stored.deck).current == theirs.current);
    stored.deck = theirs;
    stored.text = loaded.text;
    stored.code = loaded.code;
    stored.code_path = loaded.source_path;
    revise(same_code ? scene::with_code(loaded, now_.scene->code) : std::move(loaded));
    note_bytes(true, !same_code);
    stored.setup = now_.setup;
    now_.deck = {same_state ? now_.deck.current : theirs.current, theirs.pins, theirs.presented};
    if (now_.pin >= theirs.pins.size()) now_.pin.reset();
    if (same_state && now_.pin && scene::teaches(slide())) show_pin(*now_.pin);  // its author wants to see it
    checkpoint_ = now_;
}

void Document::overrule() {
    const Version mine = now_;
    reload();
    now_ = mine;
    checkpoint();
}

}  // namespace gridlens::document
