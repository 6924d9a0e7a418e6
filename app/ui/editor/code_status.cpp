#include "app/ui/editor/code_status.h"

namespace gridlens::ui {

void CodeStatus::follow() {
    const bool written = !document_.scene()->proposed && !scene::awaits_proposal(*document_.scene());
    if (proposer_.follow(document_, pictures_.main.live, editor_.typing())) {
        pictures_.main.live.drop_error();
        pictures_.beside.live.drop_error();
        if (written)
            notices_.tell("The kernel has changed, so its launch is now a proposed one. Ctrl+Z takes both back.");
        redraw_.now();
    }
    editor_.sync();
    if (editor_.typing()) redraw_.in(editor_.seconds_to_pause());

    const bool bare = scene::awaits_proposal(*document_.scene());
    const std::string& problem = bare ? proposer_.error() : pictures_.main.live.error();
    const auto& tried = bare ? proposer_.tried() : pictures_.main.live.tried();
    if (problem == problem_ && tried == diagnosed_) return;
    problem_ = problem;
    diagnosed_ = tried;
    errors_.clear();
    if (problem.empty() || !tried) return;
    errors_ = editor::diagnostics_of(problem, tried->source_name, tried->code);
    if (bare) editor_.open = true;  // the code is all that there is to see
}

std::vector<u32> CodeStatus::error_lines() const {
    std::vector<u32> lines;
    if (errors_.empty()) return lines;
    const editor::LineMap map(diagnosed_->code, editor_.buffer.text());
    const auto last = static_cast<u32>(editor_.buffer.line_count());
    for (const editor::Diagnostic& error : errors_) lines.push_back(std::min(map.now(error.source_line), last));
    return lines;
}

void CodeStatus::go_to_next_error() {
    std::vector<u32> lines = error_lines();
    std::erase(lines, 0);
    if (lines.empty()) return notices_.tell("No line of the code has a compile error.");
    std::ranges::sort(lines);
    const auto next = std::ranges::upper_bound(lines, editor_.buffer.line_of(editor_.buffer.caret()) + 1);
    editor_.go_to_line(next == lines.end() ? lines.front() : *next);
}

}  // namespace gridlens::ui
