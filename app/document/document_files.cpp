// The document and its files: saving, and what other programs do to them meanwhile.
#include "app/document/document.h"
#include "app/document/edited_bytes.h"
#include "app/scene/fitting.h"
#include "app/scene/prose.h"
#include "app/scene_file/scene_file.h"
#include "gpu/base/error.h"
#include "gpu/platform/files.h"
#include "gpu/platform/input_files.h"
#include "gpu/platform/text_encoding.h"

namespace gridlens::document {
namespace {

namespace fs = std::filesystem;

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

bool Document::scene_file_changed() const {
    return !scene_file::is_cuda_source(path()) && differs_from(path(), now_.stored->text);
}

bool Document::code_file_changed() const { return differs_from(code_path(), now_.stored->code); }

void Document::note_bytes(bool of_scene, bool of_code) {
    FileBytes &last = now_.stored->bytes, loaded = *now_.loaded;
    if (of_scene && !scene_file::is_cuda_source(path())) loaded.scene = last.scene = bytes_in(path());
    if (of_code) loaded.code = last.code = bytes_in(code_path());
    now_.loaded = std::make_shared<FileBytes>(std::move(loaded));
}

bool Document::has_unknown_encoding() const { return is_unknown_encoding(now_.loaded->code); }

void Document::save_code(const fs::path& file) {
    const bool own = is_same_file(file, code_path());
    if (own && !has_unsaved_code()) return;
    if (own && code_file_changed()) throw changed_outside(file);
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
        // The file is a copy: the code and the pins are still to be saved.
        write_file(file, scene.launch_list->capture_file());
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
        .stated = scene.stated};
    return work;
}

void Document::restore(const UnsavedWork& work) {
    const Origin origin = work.origin.value_or(Origin());
    // Work that has no title goes by its file's name, and the recovery file's is a number.
    scene::Scene scene = scene_at_origin(scene::parse_scene(work.scene_text, "Untitled", {}), origin);
    scene.proposed = origin.proposed;
    scene.stated = origin.stated;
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
    const bool loses_code =
        code_path().empty() ? scene_changed : code_changed && differs_from(code_path(), now_.scene->code);
    if ((loses_code && has_unsaved_code()) || (scene_changed && has_unsaved_setup())) return Outside::Conflicting;
    return scene_changed || code_changed ? Outside::Changed : Outside::Unchanged;
}

void Document::reload() {
    Stored& stored = *now_.stored;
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
