#include "app/editor/proposer.h"

#include "app/guess/proposal.h"
#include "app/native/tools.h"

namespace gridlens::editor {

bool Proposer::follow(document::Document& document, const run::LiveFrame& live, bool held) {
    const std::shared_ptr<const scene::Scene> scene = document.scene();
    const bool bare = awaits_proposal(*scene);
    if (scene != seen_) {
        const bool same_work = std::exchange(identity_, document.identity()) == document.identity();
        // Whoever changes a written scene's code in another editor is about to change its setup there too.
        const bool edited = same_work && scene->code != seen_->code && (scene->proposed || document.has_unsaved_code());
        due_ = (bare || edited) && scene->launch_list->follows_code();
        seen_ = scene;
        proposal_.want_nothing();
        if (!same_work || !bare) error_.clear();
    }
    // The run comes first, so that the picture is not kept waiting and the compiled code is in the cache.
    if (!due_ || held || (!bare && live.tried() != scene)) return false;
    if (!scene->proposed && !bare && live.error().empty()) return due_ = false;

    const std::filesystem::path& file = document.code_path();
    const scene::SourceCode code = source_code_of(*scene, file.empty() ? file : absolute(file));
    proposal_.want(scene, queue_, [scene, bare, code](Control& control) {
        const run::Compiler& compiler = native::tools().compiler;
        std::optional<scene::Scene> proposal =
            bare ? guess::propose_scene(code, compiler, control) : guess::refit(*scene, compiler, control);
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
