#include "app/editor/proposer.h"

#include "app/guess/proposal.h"

namespace gridlens::editor {

scene::Scene bare_scene(std::string code, const std::filesystem::path& file) {
    constexpr const char* no_setup = "format = 1\ncode = ''\n\n[[launch]]\nkernel = ''\ngrid = [1]\nblock = [1]\n";
    const std::string name = file.empty() ? "kernel.cu" : file.filename().string();
    scene::Scene scene = scene::with_code(scene::parse_scene(no_setup, name, file.parent_path()), std::move(code));
    scene.title = scene.source_name = name;
    return scene;
}

bool awaits_proposal(const scene::Scene& scene) { return scene.launches.front().kernel.empty(); }

bool Proposer::follow(document::Document& document, const run::Live& live, bool held) {
    const std::shared_ptr<const scene::Scene> scene = document.scene();
    const bool bare = awaits_proposal(*scene);
    if (scene != seen_) {
        const bool same_work = std::exchange(identity_, document.identity()) == document.identity();
        // Whoever changes a written scene's code in another editor is about to change its setup there too.
        const bool edited = same_work && scene->code != seen_->code && (scene->proposed || document.has_unsaved_code());
        due_ = (bare || edited) && !scene->capture;
        seen_ = scene;
        proposal_.want_nothing();
        if (!same_work || !bare) error_.clear();
    }
    // The run comes first, so that the picture is not kept waiting and the compiled code is in the cache.
    if (!due_ || held || (!bare && live.tried() != scene)) return false;
    if (!scene->proposed && !bare && live.error().empty()) return due_ = false;

    const guess::Code code = {scene->source_name, scene->code, document.code_path(), scene->folder};
    proposal_.want(scene, worker_, [scene, bare, code](Control& control) {
        std::optional<scene::Scene> proposal =
            bare ? guess::propose_scene(code, control) : guess::refit(*scene, control);
        return proposal ? std::make_shared<scene::Scene>(std::move(*proposal)) : nullptr;
    });
    if (!proposal_.has(scene)) return false;
    due_ = false;
    const auto& answer = *proposal_.answer();
    error_ = bare ? answer.error : "";
    tried_ = scene;
    if (!answer.value) return false;
    document.adopt(*answer.value);
    seen_ = document.scene();
    return true;
}

}  // namespace gridlens::editor
